# Ways to word a request. A name in braces is another list here, or is filled in from the scene.
# Every fourth entry of each list is held out: only test prompts use it, and they use no other.

position:
  - "Place {object} {place}"
  - "Put {object} {place}"
  - "Move {object} {place}"
  - "Position {object} {place}"
  - "Pick up {object} and put it {place}"
  - "Set {object} down {place}"
  - "I want {object} {place}"
  - "Get {object} and leave it {place}"
  - "{object} should go {place}"
  - "{place}, put {object}"
  - "Take {object} and set it {place}"
  - "I'd like {object} to end up {place}"
  - "Bring {object} {place}"
  - "Grab {object}, then place it {place}"
  - "Make sure {object} is {place}"
  - "{object} belongs {place}"
  - "{place} is where I need {object}"
stance:
  - "Place {object} {pose}"
  - "Turn {object} {pose}"
  - "Put {object} {pose}"
  - "Leave {object} {pose}"
  - "Set {object} {pose}"
  - "I want {object} {pose}"
  - "Pick up {object} and put it down {pose}"
  - "Reorient {object} so it ends up {pose}"
  - "Rotate {object} so that it is {pose}"
  - "{object} should be {pose}"
  - "{pose_verb}"
pose_verb_up:
  - "Stand {object} up"
  - "Stand {object} upright"
  - "Upright {object}"
  - "Make {object} stand"
pose_verb_down:
  - "Flip {object} upside down"
  - "Invert {object}"
  - "Turn {object} over"
  - "Flip {object} over"
pose_verb_horizontal:
  - "Lay {object} down"
  - "Lay {object} on its side"
  - "Tip {object} onto its side"
  - "Make {object} lie down"
aim:
  - "Place {object} {aiming}"
  - "Turn {object} {aiming}"
  - "Point the {part} of {object} {heading}"
  - "Swivel {object} {aiming}"
  - "Rotate {object} {aiming}"
  - "Make the {part} of {object} face {heading}"
  - "Turn {owner} {part} {heading}"
  - "Aim {owner} {part} {heading}"
  - "Orient {object} {aiming}"
  - "The {part} of {object} should point {heading}"
  - "I want {object} {aiming}"
  - "Have the {part} of {object} directed {heading}"
  - "Make {owner} {part} point {heading}"
position_stance:
  - "Place {object} {pose} {place}"
  - "Put {object} {place}, {pose}"
  - "{pose_verb} {place}"
  - "Position {object} {pose} {place}"
  - "Move {object} {place} and turn it {pose}"
  - "Set {object} {pose}, {place}"
  - "I want {object} {place} and {pose}"
  - "Get {object} {place} and leave it {pose}"
  - "{pose_verb} and put it {place}"
  - "Pick up {object} and put it {pose} {place}"
position_aim:
  - "Place {object} {place} {aiming}"
  - "Put {object} {place}, {aiming}"
  - "Move {object} {place} and point its {part} {heading}"
  - "Position {object} {place}, {aiming}"
  - "Set {object} {place} {aiming}"
  - "Turn {object} {aiming}, and put it {place}"
  - "I want {object} {place} {aiming}"
  - "Get {object} {place} and aim the {part} {heading}"
  - "Pick up {object} and put it {place} {aiming}"
shift:
  - "Move {object} {length} {way}"
  - "Slide {object} {way} by {length}"
  - "Push {object} {length} {way}"
  - "Nudge {object} {way} by {length}"
  - "Shift {object} {length} {way}"
turn:
  - "Turn {object} {angle} {sense}"
  - "Rotate {object} {sense} by {angle}"
  - "Spin {object} by {angle} {sense}"
  - "Twist {object} {angle} {sense}"
  - "Give {object} a turn of {angle}, {sense}"
beyond:
  - "Where is {object}?"
  - "Put {object} {place}, and then move {other} away"
  - "Do not move {object}"
  - "What colour is {object}?"
  - "Pour {object} into {other}"
  - "Cut {other} with {object}"
  - "Is {object} {place}?"
  - "Don't put {object} {place}"
  - "Swap {object} and {other}"
  - "How far is {object} from {other}?"
  - "Open the drawer"
  - "Wash {object}"
  - "Tell me a joke"
  - "Never place {object} {place}"
  - "Put {object} and {other} in a row"
  - "Move {object} {place}. After that, turn {other} round"
  - "Throw {object} at {other}"
  - "Tidy the table"
  - "First turn {other} over, then put {object} {place}"

manner: ["{request}.", "{request}", "Please {request}.", "Would you {request}?", "Could you {request}?",
         "{request}, please.", "Now {request}.", "Kindly {request}.", "Can you {request}?"]

place_left: ["to the left of {a}", "left of {a}", "on the left side of {a}", "on the left-hand side of {a}",
             "on the left of {a}", "at the left of {a}", "beside {a}, on its left", "just left of {a}"]
place_right: ["to the right of {a}", "right of {a}", "on the right side of {a}",
              "on the right-hand side of {a}", "on the right of {a}", "at the right of {a}",
              "beside {a}, on its right", "just right of {a}"]
place_front: ["in front of {a}", "at the front of {a}", "before {a}", "just in front of {a}",
              "on my side of {a}", "on the near side of {a}", "to the front of {a}", "on the front side of {a}"]
place_behind: ["behind {a}", "at the back of {a}", "in back of {a}", "directly behind {a}", "beyond {a}",
               "on the far side of {a}", "at the rear of {a}", "to the rear of {a}"]
place_on: ["on top of {a}", "on {a}", "onto {a}", "upon {a}", "atop {a}", "on the top of {a}", "on to {a}",
           "up on {a}"]
place_in: ["in {a}", "into {a}", "inside {a}", "within {a}", "inside of {a}", "in to {a}", "down into {a}",
           "down inside {a}"]
place_near: ["near {a}", "next to {a}", "beside {a}", "alongside {a}", "close to {a}", "by {a}", "near to {a}",
             "close by {a}"]
place_between: ["between {a} and {b}", "in between {a} and {b}", "halfway from {a} to {b}",
                "midway between {a} and {b}", "halfway between {a} and {b}", "in the gap between {a} and {b}",
                "with {a} on one side and {b} on the other", "in the space that separates {a} and {b}"]
place_centre: ["in the middle of the table", "at the centre of the table", "in the center of the table",
               "at the table's centre"]
spaced: ["{length} {side}", "{side}, {length} away", "{side} with a gap of {length}", "{side}, {length} from it"]

pose_up: ["upright", "standing up", "the right way up", "right side up", "standing", "on its base", "top up",
          "standing upright"]
pose_down: ["upside down", "inverted", "bottom up", "upside-down", "the wrong way up", "top down", "on its top",
            "with its top down"]
pose_horizontal: ["on its side", "lying down", "sideways", "lying on its side", "horizontal", "lying flat",
                  "flat", "horizontally"]

aiming:
  - "with its {part} pointing {heading}"
  - "so that its {part} faces {heading}"
  - "so the {part} points {heading}"
  - "such that the {part} is facing {heading}"
  - "with the {part} {heading}"
  - "leaving its {part} turned {heading}"
  - "with the {part} facing {heading}"
  - "with its {part} aimed {heading}"
  - "until its {part} points {heading}"
heading_left: ["to the left", "left", "towards the left", "leftwards", "to my left", "leftward"]
heading_right: ["to the right", "right", "towards the right", "rightwards", "to my right", "rightward"]
heading_front: ["towards me", "forward", "at me", "toward me", "to the front", "to me", "towards the viewer",
                "forwards"]
heading_back: ["away from me", "backward", "to the back", "backwards", "away", "to the rear",
               "away from the viewer", "towards the back"]
heading_up: ["up", "upward", "at the ceiling", "upwards", "straight up"]
heading_down: ["down", "downward", "at the table", "downwards", "straight down"]
heading_towards: ["towards {c}", "at {c}", "to {c}", "toward {c}", "in the direction of {c}"]
heading_away: ["away from {c}", "opposite to {c}", "directly away from {c}", "facing away from {c}"]

way_left: ["to the left", "left", "leftward", "leftwards"]
way_right: ["to the right", "right", "rightward", "rightwards"]
way_front: ["towards me", "forward", "closer", "forwards", "to the front"]
way_back: ["away from me", "back", "backward", "backwards", "farther away"]
length: ["{cm} cm", "{cm} centimetres", "{cm}cm", "{cm} centimeters"]
angle: ["{degrees} degrees", "{degrees}°", "{degrees} deg", "about {degrees} degrees"]
sense_clockwise: ["clockwise", "to the right", "in the clockwise direction", "going clockwise"]
sense_anticlockwise: ["anticlockwise", "counterclockwise", "to the left", "counter-clockwise", "anti-clockwise"]

twin_left: ["the left {name}", "the leftmost {name}", "the {name} on the left", "the left-hand {name}"]
twin_right: ["the right {name}", "the rightmost {name}", "the {name} on the right", "the right-hand {name}"]
twin_near: ["the nearest {name}", "the closer {name}", "the front {name}", "the nearer {name}",
            "the {name} closest to me"]
twin_far: ["the farthest {name}", "the far {name}", "the back {name}", "the farther {name}",
           "the {name} furthest from me"]
twin_big: ["the larger {name}", "the big {name}", "the biggest {name}", "the bigger {name}", "the large {name}"]
twin_small: ["the smaller {name}", "the small {name}", "the little {name}", "the smallest {name}"]
twin_tall: ["the taller {name}", "the tall {name}", "the highest {name}", "the tallest {name}"]
twin_short: ["the shorter {name}", "the short {name}", "the lowest {name}", "the shortest {name}"]
