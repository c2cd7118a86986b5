"""Word classes, and the patterns that commands, questions and names share.

Names are open: the lists only say where a name must stop and what a noun implies.
"""

from sofar_agent.spatial.selectors import ORDINALS


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


VESSELS = word_set("""
    bowl cup mug glass wineglass teacup tumbler jar pot pan skillet saucepan pitcher jug kettle teapot vase
    bucket basket bin beaker goblet tub container
""")
SURFACES = word_set("""
    plate tray saucer dish book coaster mat placemat board napkin notebook towel platter mousepad trivet shelf
""")
HOLDERS = VESSELS | SURFACES | word_set("box crate bag")

POINTING_PART = {
    **dict.fromkeys(
        word_set("knife screwdriver pen pencil marker highlighter crayon scissors pliers chisel fork"), "tip"
    ),
    **dict.fromkeys(word_set("hammer mallet"), "head"),
}
"""What "point the knife at" aims. Every other object aims its front."""

LYING_THINGS = (
    frozenset(POINTING_PART)
    | SURFACES
    | word_set("""
    spoon spatula ladle wrench spanner banana phone remote control card key ruler toothbrush brush wallet
    keyboard calculator chopstick cloth envelope tablet apple orange pear lemon ball cleaver pin tongs
    tweezers magazine newspaper folder comb razor paintbrush trowel saw file cable rag carrot cucumber whisk
    peeler
""")
)
"""Things that lie already, so to "lay" one somewhere is only to put it there."""

STANDING_THINGS = VESSELS | word_set("""
    bottle can tin carton box flask thermos canister candle candlestick lamp lantern trophy statue statuette
    figurine figure doll shaker grinder mill dispenser extinguisher cylinder cone tower speaker carafe
    decanter hourglass shampoo conditioner ketchup deodorant lotion sanitizer
""")
"""Things that usually stand, so to "lay" one somewhere is to put it on its side."""

PAIRS = word_set("""
    scissors glasses sunglasses eyeglasses spectacles goggles pliers tongs tweezers calipers headphones shears
    earphones binoculars clippers jeans pants shorts stairs lens canvas atlas thermos pringles cheerios chips
    crisps
""")
"""One object, although its name ends in s."""
BUNCHES = word_set(
    "keys tissues clips cards chopsticks crackers cookies beans pills bits shelves bookshelves"
)
"""Plurals that are moved as one object."""

POURED = word_set("water coffee tea milk juice soda wine beer oil soup sugar salt cereal rice flour sauce")

CONTENTS = POURED | word_set("""
    apple orange banana pear peach plum lemon lime strawberry grape cherry mango tomato potato carrot onion
    egg pepper mustard ketchup tuna meat fish bean cracker cookie chip pudding gelatin jello jam honey candy
    chocolate coke cola pepsi spam bread cheese butter fruit bleach soap shampoo glue paint tape tissue paper
    pill medicine spice toothpaste plant drink snack tool glass
""")
"""Nouns that also start longer names, such as "tomato soup can"."""

TAILS = word_set("""
    box case holder rack cap lid cover opener sharpener dispenser shaker grinder maker cutter peeler cleaner
    cleanser warmer charger cable adapter block brush pad bag control controller clip bit drive set roll tin
    can stick slice measure gun base driver pen tray mat jar toy figurine ring key bat lens peel core puzzle
""")
"""Nouns that may follow a whole object's name, as in "bottle opener"."""

THINGS = (HOLDERS | LYING_THINGS | PAIRS | BUNCHES | TAILS | word_set("""
    bottle carton cube drill clamp sponge mouse laptop camera clock watch lamp flashlight torch stapler eraser
    shoe hat candle plant flask tube packet pack dice die duck bear car truck airplane plane doll figurine
    battery lighter speaker microphone whisk brick cylinder cone sphere baseball bar thing object item
""")) - CONTENTS - {"toy"}  # fmt: skip
NOUNS = THINGS | CONTENTS | {"toy"}

PACKAGES = VESSELS | word_set(
    "can tin box bottle carton bag pack packet roll tube bar piece slice deck stick block"
)
"""Nouns that take their contents after "of"."""

COLOURS = word_set(
    "red green blue yellow purple pink black white grey gray brown silver gold golden beige teal"
)
ADJECTIVES = COLOURS | word_set("""
    dark light big small large little tiny tall short long wide narrow thin round square wooden wood metal
    steel plastic ceramic cardboard rubber striped toy power spray tennis golf rubik rubiks 's kitchen cell
    mobile tv teddy travel measuring cutting frying mixing potted canned claw dinner salad new old
""")  # fmt: skip
"""Words that cannot be a verb at the start of a terse request such as "red mug in bowl"."""

NEVER_HEADS = ADJECTIVES - word_set("toy tv teddy mobile salad rubber spray light square cardboard")

STATES = word_set("""
    flat open closed shut empty full flush snug tight loose clear clean dry wet dead smack due tall high low
    deep steady nice neat erect facedown faceup safe ready handy slow quick fast hard soft free upside topsy
    bang bottoms crooked crosswise aslant midair overhead underfoot adrift afloat asunder nigh round square
""")
"""Words that may start a name, but after one say how or where it is put: "the box flat on the tray"."""

STARTERS = word_set("""
    desk table floor ground ceiling sky air hand arm fire face time hour minute contact line spot level corner
    edge end side slow quick stop pick gripper reverse state fashion order row turning moving standing
""")
"""Grammar words that are part of a name when more of it follows: "hand sanitizer"."""

ENDERS = word_set("stand rest level pick stop arm hand line")
"""Grammar words that may end a name: "cake stand"."""

COMPOUNDS = """
    first aid|salt and pepper (shaker|grinder|mill|set)|mac and cheese|half and half|post it|to go (cup|mug
    |box)
    |take (out|away) (box|container|cup)|pick up truck|make up|(wind|pop) up (toy|book|car)|ball point
    |flip (flop|phone)|spinning top|top hat|(top|bottom) (shelf|drawer|rack|tray)|(front|back) door
    |stand mixer|centre punch
    |back (scratcher|brush|pack)|half (empty|full)|straight (edge|razor)|place (mat|card)|turn table
    |(two|three) hole|six pack|(needle|long) nose|inner tube|all purpose|(set|try|speed|combination) square
    |rear view|non stick|one way valve|(tape|cd|record) deck|dry erase|push pin|lip (balm|gloss)
    |jack in the box
"""
"""Names, or starts of names, whose words would each mean something else alone."""

OTHER_ACTIONS = word_set("""
    wash rinse clean wipe dry scrub soak dunk pour fill refill empty drain spill dump tip cut chop slice peel
    mince grate crush smash squeeze squash mash break crack snap tear rip bend fold unfold wrap unwrap stir
    mix shake blend beat cook bake boil fry heat reheat warm cool chill freeze melt burn open shut lock unlock
    seal cover uncover unscrew tighten loosen attach detach connect unplug plug charge hang hold hide show
    give pass send serve feed eat bite taste sip smell touch tap poke press click hit strike kick swap switch
    exchange replace remove discard delete destroy sort separate gather collect count weigh check inspect
    examine scan read write draw sketch describe identify search seek spot use try throw toss fling hurl
    launch bounce catch lean tilt raise hoist hover dangle wave wiggle jiggle rub polish sweep avoid skip
    ignore forget cancel undo redo repeat add join align load unload pack unpack buy sell steal repair build
    assemble apply spread sprinkle scatter bury submerge knock walk run jump come climb dance screw tidy hurry
    calm speed quit cease say tell ask think imagine pretend suppose assume saw found left kept dropped
    spilled broke lost look peek peer glance gaze stare reach feel dig rummage hunt listen breathe blow
""")
"""Verbs that must not be taken for the start of a name in "wash mug in bowl"."""

ROBOT_PARTS = word_set("wrist elbow shoulder forearm effector finger fingers fingertip fingertips grippers")
"""The robot's own, and never the name of an object. After "your", a part of any kind is its own too."""

PART_QUALITIES = ADJECTIVES | word_set(
    "sharp pointy pointed blunt open closed flat thick printed larger smaller"
)
PART_SELECTORS = word_set("""
    largest biggest smallest longest shortest widest narrowest broadest thinnest thickest flattest sharpest
    bigger longer shorter heavier upper lower inner outer left right
""")
FIXED_PARTS = word_set("""
    handle handles blade blades tip spout opening mouth rim neck nozzle nose point top bottom front back rear
    underside face edge logo text writing prong prongs tine tines jaw jaws grip stem toe heel sole spine nib
    bristle bristles buttons barrel chuck trigger tail lip claw shaft end scoop teeth beak snout eyes feet
    legs tips keypad keyhole zipper clasp hinge barcode slot port ports eyelet
""")
SOLD_APART = word_set("blade handle nozzle grip claw barrel shaft scoop")
"""Fixed parts that name an object where no direction follows: "razor blade"."""
FACES = word_set("screen display label")
"""Loose parts that are seldom moved alone."""
LOOSE_PARTS = word_set("""
    cap lid label head base screen display lens plug cover cork bit button bulb antenna dial knob switch lever
    wheels knobs clicker plunger stopper
""")
"""Parts that are also objects, or that end an object's name: "bottle cap"."""
PARTS = FIXED_PARTS | LOOSE_PARTS

NOT_NAMES = word_set("""
    a an the this that these those my our your its his her their it them they he she him me us we i you itself
    myself yourself one ones some any all both each every either neither other another same such several many
    few more most less least much lot couple pair half whole rest everything something anything nothing stuff
    none two three four five six seven eight nine ten twice once first second third last next previous former
    latter and or but nor so then than if unless when whenever while until because since though although as
    whether where wherever which whichever who whose what whatever why how not no never yes also too only even
    again instead rather else otherwise maybe perhaps almost quite very really well still already yet ever now
    soon later today tomorrow tonight yesterday always often sometimes afterwards afterward earlier here there
    somewhere anywhere everywhere nowhere elsewhere away aside apart together ahead around about above across
    after against along alongside amid among amongst at atop before behind below beneath beside between beyond
    by despite down during except for from in inside into like near nearby nearer nearest of off on onto
    opposite out outside over past per plus minus through to towards under underneath up upon versus via with
    within without adjacent close closer closest far farther farthest left right front back rear forward
    backward upward downward top bottom side sides sideways upright upside vertical horizontal level straight
    parallel perpendicular diagonal askew centre centred middle midway halfway corner edge end way direction
    north south east west clockwise counterclockwise anticlockwise higher lower upper inner outer faster
    slower fast slow quick is are was were be been being am do does did done has have had having will would
    shall should could may might must ought need needs want wants go goes going gone get gets got let make
    makes making keep keeps keeping put puts putting place placed placing move moved moving turn turned turns
    turning rotate rotated rotating flip flipped flipping stand stands standing stood lay lays laying laid lie
    lies lying sit sits sitting rest rests resting face faces facing point points pointing pointed aim aims
    aimed aiming oriented orientated directed positioned stacked inverted tilted tipped angled leaning
    touching holding containing belongs belong stay stays ends looks looking take grab pick bring leave stop
    wait sorry ok mean cm mm m inch degrees table desk floor ground ceiling sky air hand gripper arm viewer
    user position spot location line row order reverse time minute minutes moment hour pieces fire wrong
    correct bigger smaller larger taller shorter longer heavier best worst someplace pronto alone anyway
    anyways kinda sorta somehow oops whoops someone somebody different remaining original usual non pose
    manner orientation fashion contact state seems comes moves falls fell leans touches lands hangs fits
    remains nope nah cannot onward inward outward amidst aboard astride throughout provided providing assuming
    supposing real equidistant abreast afar yonder aft overtop unto outta offa headfirst northeast southeast
    leftish rightish nearish closeish lengthways longways edgeways crossways wont didnt mustnt neednt arent
    aint nvm dozen eleven twelve twenty multiple various numerous fourth fifth whilst excluding sans
""")
"""Words that end a name, because swallowing one would hide a part of the request."""

NOUNS_LIKE_MODIFIERS = word_set("""
    jelly butterfly dragonfly fly lily chilly holly dolly lolly doily supply assembly family belly curly
    woolly ply poly chest nest vest test forest zest guest crest pest armrest headrest footrest award string
    spring earring keyring dressing seasoning icing frosting filling stuffing drawing painting carving bearing
    bushing fitting tubing housing casing coupling stocking dumpling seedling sapling duckling wing sling
    swing bed seed sled seaweed reed led
""")
"""Exceptions to "-ly is an adverb, -est a superlative, and -ed or -ing a verb"."""

ATTRIBUTES = COLOURS | word_set("""
    orange violet dark light big small large little tiny tall short long wide narrow thin round old new empty
    full wooden metal steel plastic ceramic cardboard
""")
"""Colours, sizes and materials, where they come before a kind."""

DETERMINER = "the|that|this|my|our|your|a|an"
PRONOUN = "it|(the|that|this) (object|thing|item)|(that|this) one"
THAT_IS = "(that|which) (is|'s|are)"
TABLE = "[the|my|this] (table|desk|workspace) [top|surface]"
PICTURE = "(the|this|that|my|your) (picture|image|photo|photograph|scene|frame|view|shot|room)"
NEAR = "next to|beside|alongside|adjacent to|close to|near [to]|by"
TABLE_CENTRE = """
    (in|at|from) [the] ((middle|centre|center) of the (table|desk)|(table|desk) ['s] (middle|centre|center))
"""

_SUFFIXES = {1: "st", 2: "nd", 3: "rd"}
RANKS = {
    rank: f"{rank}|{number}{_SUFFIXES.get(number, 'th')}|{number} {_SUFFIXES.get(number, 'th')}"
    for number, rank in enumerate(ORDINALS, 1)
}

SELECTORS = {
    "leftmost": "leftmost|[far] left [most|hand]",
    "rightmost": "rightmost|[far] right [most|hand]",
    "nearest": "nearest|closest|nearer|closer|near|frontmost|front [most]",
    "farthest": "farthest|furthest|farther|further|far|rearmost|backmost|(rear|back) [most]",
    "top": "topmost|uppermost|(top|upper) [most]|highest|higher",
    "bottom": "bottommost|bottom [most]|lowest|lower",
    "tallest": "tallest|taller",
    "shortest": "shortest|shorter",
    "largest": "largest|biggest|larger|bigger",
    "smallest": "smallest|smaller|tiniest|littlest",
    "longest": "longest|longer",
    "middle": "middle|centre|center|central",
}
"""The wordings of each selector in `spatial.selectors`."""

RELATIONS = {
    "left": "[to the|on the] left of",
    "right": "[to the|on the] right of",
    "front": "in front of",
    "behind": "behind",
    "up": "above|over",
    "down": "below|under|underneath|beneath",
    "between": "[in] between",
    "near": NEAR,
    "nearest": "(nearest|closest) [to]",
    "farthest": "(farthest|furthest) [away] from",
    "on": "on top of|on",
    "in": "inside [of]|in",
}
"""The wordings of each `Referent.relation` that has references."""
