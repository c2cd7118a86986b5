# Model-written wording for the generators' labels. Lists are separated by commas.

# Other ways to ask for a label. Every sixth of a list is kept back from training, to evaluate on.
paraphrases:
  top: >-
    up, upright, upper side, top side, upward, upper end, top end, right side up, topmost part, upper surface,
    top surface, highest part, side that faces up, top face, upper part, upwards, side that should be up,
    way up, uppermost side, above, upside, facing up, stand upright, very top, upright direction, crown,
    side facing the ceiling, highest point, end that points up, top part, upper face, skyward, summit,
    tallest point, part that goes on top, uppermost end, correct way up, surface on top, vertical,
    up direction, highest side, topside, the end that is normally up, upper portion
  bottom: >-
    base, underside, down, lower side, bottom side, lower end, downward, bottom end, underneath, foot,
    bottom surface, side it stands on, lowest part, side that faces down, bottom face, lower part,
    what it rests on, under side, side that touches the table, below, downwards, lower surface, facing down,
    very bottom, side it sits on, standing surface, side that rests on the table, lowest point, bottom part,
    end it stands on, surface it rests on, side facing the floor, base side, flat base,
    part that goes on the table, lowermost end, resting surface, down direction, what it stands on,
    lowest side, supporting side, lower portion, where it sits, part that touches the ground
  front: >-
    forward, front side, front face, facing direction, front end, forward direction, way it faces, ahead,
    frontal side, forwards, fore, front part, leading end, side that faces you, frontside, heading, facing,
    forward-facing side, direction it is facing, head-on, front surface, side at the front, where it faces,
    direction it points, forward end, front-facing side, way it is pointing, face side, front panel,
    foremost part, straight ahead, end that goes first
  back: >-
    rear, back side, backward, rear end, behind, rear side, backside, back end, reverse side, backwards,
    rear face, back part, hind side, side that faces away, rearward, trailing end, back face, rear part,
    rear part of it, side at the back, back surface, opposite of the front, rear-facing side, hind end,
    back panel, rear surface, rearmost part, reverse, end that goes last
  handle: >-
    handle end, where you hold it, hold, holding end, grab, part you hold, grasp, handgrip, haft,
    where to grab it, gripping end, end you hold, place to hold, hand hold, part to grasp, holding part,
    pick up, grab handle, where the hand goes, part you grip, carrying handle, hand it over, handle side,
    where to hold, graspable part, hilt, part held in the hand, end to pick it up by, where your fingers go,
    grabbing end, handle part, part for holding, grasping end, held end, where you pick it up,
    bit you hold on to, carry, side you grab, part you carry it by, grasping point, holding side, hand end,
    part to hold, end for the hand
  grip: grip end, hand grip, gripping part, holding grip, where it is gripped, grip area, rubber grip
  handles: >-
    grips, both handles, two handles, handle ends, levers, hand grips, arms you squeeze, ends you squeeze,
    part you squeeze, squeezing end, pair of handles, lever arms, both grips
  opening: >-
    open end, open side, open top, fill, where you fill it, open mouth, aperture, hollow side, cavity,
    open face, pour in, open part, inside, side that is open, put things in, orifice, intake,
    where things go in, concave side, top opening, interior, fill it up, entrance, hollow end,
    hole at the top, where you put things, side you fill, where the liquid goes in, open top side, way in,
    filling side, hollow part, inlet, side you can look into, opening side, end that is open,
    where you pour into it, uncovered side, fill opening, scooped-out side, container opening,
    where stuff is put in
  rim: brim, upper rim, drink, drinking edge, drink from, open rim, sip
  mouth: open mouth end, mouth end, mouth side
  cap: >-
    bottle cap, cap end, screw cap, stopper, cork, capped end, screw top, twist off, closure, bottle top,
    unscrew, twist cap, end with the cap, flip cap, uncap, end cap, open the cap, screw-on cap,
    end that unscrews, part you twist off, cap side, plastic cap, removable cap, end that is capped,
    cap on top, take the cap off, screw-off top, protective cap, pen cap, side with the cap on
  lid: >-
    top cover, lid side, cover on top, take the lid off, screw lid, top lid, open the lid, lidded end,
    cover that comes off, lid end, removable top, jar lid, closed top, lift the lid, part that covers it,
    pot cover
  neck: bottleneck, bottle neck, narrow neck, neck end
  pour out: >-
    pour, pouring, pouring direction, pour from, where it pours, pouring side, pour water, pouring end,
    tip out, where the liquid comes out, dispense, pour it out, empty it, outflow, pour a drink, decant,
    where water comes out, pouring out, side you pour from, where the drink comes out, direction of pouring,
    pour tea, where it empties, liquid outlet, pour into a cup, way the water flows out, serve a drink,
    end that pours
  spout: >-
    pouring spout, beak, pouring lip, spout tip, outlet, pour spout, spout end, pourer, tea spout,
    part that pours, lip for pouring, spout side, water outlet, jug lip, pouring tube, spout opening,
    narrow outlet
  nozzle: >-
    spray nozzle, nozzle tip, jet, sprayer, spray head, nozzle end, outlet nozzle, dispenser tip,
    where the spray comes out, squirting end, spray outlet, dispensing end, nozzle opening, part that squirts
  spray: spraying direction, squirt, where it sprays, spritz, mist, spray out, spraying, aim the spray
  tip: >-
    tip end, pointy end, sharp end, sharp tip, very tip, pointed tip, pointing direction, tapered end, apex,
    sharp point, pointy part, end that points, narrow tip, way it points, spike, far tip, pointy tip,
    thin tip, end that is sharp, pointy bit, sharpest point, front tip, extreme tip, end that tapers,
    fine point, sharp bit, tip part, pointiest end, thinnest end, end that pokes
  point: pointy point, sharp pointed end, pointed part, tip point
  pointed end: >-
    pointier end, tapering end, narrow end, pointed side, thin end, more pointed end, nipple,
    end with the point, end that narrows, peaked end, sharper end, tapered tip, conical end, nub
  working end: >-
    business end, tool end, functional end, end you use, use, active end, end opposite the handle, tool tip,
    useful end, tool head, end that does the work, operating end, effector
  head: >-
    head end, head side, head part, heavy end, big head, its head end, head piece, metal head,
    end with the head on, head portion, heavier end, big end
  blade: >-
    blade end, metal blade, blade side, blade tip, flat blade, steel blade, cutting blade, sharp blade,
    blade part, end with the blade, sharp part, metal end, cutting part, blade portion, cutting end,
    flat working part, knife blade, thin metal part
  blades: >-
    both blades, cutting blades, two blades, shearing end, blade tips, sharp blades, snip, end that cuts,
    sharp ends, scissor blades, cutting ends, metal blades, pair of blades
  cutting edge: sharp edge, edge, sharp side, blade edge, knife edge, sharpened edge, edge that cuts, keen edge
  cut: cutting, slice, chop, cutting direction, cut with, slicing, cutting side, chopping, part that cuts
  spine: spine side, spine edge, backbone
  stab: pierce, poke, stabbing, prick, jab, piercing, skewer
  tines: >-
    fork tines, fork end, fork teeth, spikes, pronged end, fork prongs, forked end, end that stabs food,
    points of the fork, fork tips, pointy prongs, spiked end, fork head, eating end
  prongs: pins, metal prongs, metal pins, prong end, two prongs, prong tips, contacts
  plug-in: >-
    plug in, plugging in, plug, connector, plug end, insert into the socket, into the outlet, connect,
    plug it in, plugging direction, connector end, end that plugs in, male end, end that goes into the socket,
    into the wall, plug into the outlet, side that plugs in, insert into the port, plugging end,
    goes in the socket, connecting end
  insert: insertion direction, push in, inserting, put in, stick in, insertion end, end that goes in
  jaws: >-
    jaw, gripping jaws, jaw end, pincers, clamping end, open jaws, clamp jaws, nippers, biting end,
    end that clamps, clamping jaws, part that grips things, mouth of the clamp, jaw tips, pinching tips,
    clamping side, end that bites
  pinch: clamping, pinching end, nip, squeeze shut, clamp on, pinching, clip on
  striking face: >-
    hammer face, hit, strike, hitting face, hammering, striking surface, pound, hit a nail, impact face,
    striking side, hammering face, side that hits, poll, drive a nail, knock, face that hits the nail,
    hitting surface, flat face of the head, hammering end, pounding face, part that strikes, impact surface,
    hitting side, nail driving face
  claw: nail puller, pull nails, claw end, claw side, pry, nail claw, split claw
  chuck: >-
    drill chuck, bit holder, chuck end, collet, keyless chuck, chuck side, where the bit goes,
    end that holds the bit, drilling end, spinning end, drill nose, rotating end, bit clamp
  drill bit: bit, drill tip, bit end, boring bit
  drill: drilling, drilling direction, bore, drill a hole, make a hole, boring
  battery: >-
    battery pack, power pack, battery end, battery base, accumulator, rechargeable battery, power source,
    battery side, battery block, where the battery sits, cell pack, battery compartment
  bristles: >-
    brush head, bristle, brush end, hairs, brushing, bristle side, brush, bristle tips, scrub,
    end that brushes, brushing side, bristled end, scrubbing side, brush hairs, cleaning end, tufts
  write: >-
    writing end, writing tip, nib, draw, writing, end that writes, ink end, drawing tip, lead,
    end you write with, writing point, end that draws, marking end, pen point, part that touches the paper
  eraser: rubber, erase, eraser end, rub out, erasing
  scoop: >-
    scooping, scooping end, scoop up, dip, scoop end, scooping part, end that holds food, part that scoops,
    ladle out, spoon up, scoop side
  bowl: spoon bowl, spoon end, spoon head, round end, bowl end, bowl part
  stem: >-
    stalk, stem end, stalk end, stem side, where it was picked, fruit stem, pedicel,
    where it hung from the tree, stalk side, little stalk, end with the stalk on, twig, stem tip
  leaves: leaf, leafy end, greens, green top, calyx, leafy top, foliage
  largest face: >-
    biggest face, large face, broad side, widest face, big flat side, largest side, broad face, wide side,
    biggest side, largest surface, main face, big face, flat side, broadest side, flat face, large flat face,
    face with the most area, wide face, face with the biggest area, largest flat surface, widest side,
    biggest surface, greatest face, broadest face, large side, big side, biggest panel, widest surface,
    largest flat side, main side
  smallest face: >-
    small face, smallest side, short end, small end, end face, littlest face, smallest surface, tiniest face,
    small side, smallest end, short side, smaller face, long axis, lengthwise, face with the least area,
    face with the smallest area, tiniest side, narrowest end, least face, little side, small end face,
    smallest flat side, smallest panel, tiny face, shortest side, smaller end
  flat end: >-
    round face, circular face, either end, flat circular end, end of the cylinder, circular end, axis,
    flat ends, flat round end, circular side, round end face, flat circle, disc face, one of the ends,
    round flat side, flat top or bottom
  cover: book cover, front cover, cover side, jacket
  shackle: loop, hasp, metal loop, hoop, u-shaped bar, lock loop, bow
  keyhole: key hole, key slot, keyway, lock cylinder, where the key goes, key opening
  finger holes: finger loops, loops, rings, finger rings, thumb hole, handle loops
  trigger: trigger side, squeeze trigger, trigger lever, pull the trigger
  press: push down, pressing, push, press down
  pump: pump head, plunger, pump top, dispenser pump
  button: push button, clicker, button end
  hinge: hinged end, pivot, hinge end, joint
  thread: threads, threaded end, screw thread, screw in, threading, threaded part
  teeth: toothed edge, serrated edge, tooth side, serration, saw teeth, toothed side
  hole: centre hole, through hole, bore hole, hole through it
  tighten: turn a nut, loosen, tightening, turn a bolt, fasten, wrench end
  flip: flipping, turn over food, flipping end
  stir: mix, beat, stirring, mixing end
  dig: digging, digging end, dig with
  paint: painting, painting end, apply paint
  nose: >-
    nose end, snout, nose cone, nose tip, muzzle, front nose, pointed nose, front tip of the plane,
    cockpit end, nose side, nose part, cockpit, forward tip, propeller end
  tail: >-
    tail end, tail fin, tail side, tail section, tail part, rudder, rump, back fin, tail at the back,
    rear fin, tailplane, vertical stabilizer, tail piece, empennage
  face: >-
    its face side, eyes, looking direction, gaze, where it looks, facial side, look, way it is looking,
    side with the eyes, face direction, eye side, looking
  wheels: >-
    tyres, tires, wheel side, undercarriage, casters, wheel base, side it rolls on, rolling side, four wheels,
    side with the tyres, rollers
  legs: leg side, leg ends, its four legs, supports
  feet: paws, foot side, hooves
  drive: driving direction, direction of travel, drive forward, driving, moving direction, travel
  fly: flying direction, flight direction, flying, take off
  roof: roof side, rooftop, car roof
  studs: >-
    stud side, bumps, knobs on top, pegs, studded face, studded side, nubs, stud face, bumpy side,
    side with the bumps, round knobs, connector studs, side with studs on, knobbly side, little pegs,
    stud surface
  screen: >-
    display, screen side, monitor face, display side, display panel, touchscreen, viewing side, watch,
    side you look at, display face, glass side, picture side, screen face, lcd
  lens: camera lens, lens side, objective, optics, lens end, take a photo, shoot, viewing lens
  light: >-
    beam, shine, illuminate, lighting direction, light beam, where the light comes out, illumination,
    lamp head, glow, end that shines, direction of the beam, light source, lit end, shining end, light output
  take photo: take a picture, photograph, shooting direction, film, capture
  bulb: light bulb end, glass bulb, globe, bulb end
  shade: lampshade, lamp shade, shade side
  keys: keycaps, key side, typing side, type, keypad
  buttons: button side, controls, control panel, button face
  door: door side, front door, open the door, door panel, hatch
  drawer: drawer front, pull out, open the drawer, drawer side
  sit: sitting direction, sit down, sit on it
  backrest: seat back, chair back, back rest, back support
  toe: >-
    toe end, toes, toe cap, toe box, toe side, shoe tip, front of the shoe, where the toes go, toe tip,
    front of the foot, toe part, forefoot
  heel: >-
    heel end, heel side, back of the foot, heel part, back of the shoe, where the heel goes, heel counter,
    rear of the shoe
  sole: >-
    outsole, tread, shoe sole, sole side, bottom of the shoe, side you walk on, shoe bottom, rubber sole,
    underside of the shoe
  blow: blowing direction, air outlet, airflow, where the air comes out, blow air, hot air, wind
  slots: slot, slot side, bread slots, toast slots
  bow: prow, ship's nose, boat front
  stern: aft, boat rear, transom
  visor: peak, bill, cap visor
  wing: wings, wingtip, wing tips
  wick: flame, candle wick, burning end
  knob: lid knob, top knob, finial
  connector: USB connector, USB plug, USB end, metal connector, jack, port end
  screw in: threaded base, screw base, metal base, fitting
  needle: needle tip, needle point, needle end
  straps: shoulder straps, strap side, harness
  headband: band, head band, arch
  ear cups: earpads, ear pads, earpieces, speakers
  beak: duck bill, bird's beak
  headlights: headlamps, bonnet, hood, front bumper, grille, windshield, cab
  sealed end: crimped end, flat sealed end, crimp
  positive end: plus end, positive terminal, plus pole
  negative end: minus end, negative terminal, minus pole
  pull out: pulling direction, slide out, draw out

# What else an object with this label may be asked, unless it has that label itself. Earlier rules win.
implies:
  spout: pour out
  nozzle: spout
  cap: lid, neck
  lid: cap
  opening: mouth, rim, pour out
  handles: handle, grip
  handle: grip
  grip: handle
  blades: blade
  tines: prongs, teeth
  drill bit: working end
  jaws: working end, head
  blade: working end
  write: working end
  nose: front
  toe: front
  heel: back
  tail: back
  screen: front
  lens: front
  door: front
  sole: bottom
  studs: top
  pointed end: tip, point
  tip: point, pointed end, working end
  stir: working end
  scoop: working end
  head: working end
  chuck: head
  headlights: nose
  wick: tip

# An object with one of these phrases is never taught that it lacks another of them.
kin:
  - tip, point, pointed end, head, working end, front, end, stab, insert
  - opening, hole, drink, brim
  - spout, nozzle, spray, beak
  - handle, handles, grip, knob
  - back, end, grip
  - back, rear, end
  - front, face, nose, head
  - blade, blades, cut, cutting edge
  - tines, prongs, teeth
  - plug-in, insert, prongs, pins, socket
  - largest face, smallest face, flat end, cover
  - legs, feet, wheels, sole
  - button, buttons, press, keys
  - stem, leaves
  - drawer, door, open, opening
  - light, illumination, bulb, shade, lens
  - jaws, pinch, mouth, claw

# Asked of every object, with no right answer: what only texture tells, handedness, and nonsense.
unrelated: >-
  left, right, left side, right side, side, label, logo, brand, printed side, text, barcode, sticker,
  writing on it, name, price tag, nutrition facts, red face, blue side, green side, white face, yellow part,
  black side, dirty side, scratch, stain, crack, shiny side, pattern, north, east, middle, centre, corner,
  antenna, zipper, sleeve, pocket, window, chimney, horn, feather, mirror, pedal,
  happiness, hello, yesterday, music, weather, banana peel, elephant, idea, seven, quickly, colour, smell, asdf

# Other names for things of the same shape.
names:
  apple: red apple, green apple, fruit
  axe: tomahawk, chopper
  banana: plantain, fruit
  bolt: machine screw, nail, fastener
  book: novel, textbook, diary, hardback, paperback
  bottle: >-
    plastic bottle, glass bottle, beer bottle, milk bottle, drink bottle, cola bottle, flask, thermos, water,
    soda, juice, wine, beer, drink, sauce bottle, baby bottle, vial, oil bottle, medicine, lotion,
    nail polish, perfume
  bowl: >-
    soup bowl, cereal bowl, salad bowl, mixing bowl, basin, dish, rice bowl, ramekin, dog bowl, pet bowl,
    pet dish, fruit bowl
  box: >-
    cardboard box, carton, cracker box, sugar box, snack box, packet, pack, parcel, cereal, crackers, cookies,
    tissue box, shoe box, case, gelatin box, pudding box, tea box, cereal box, gift box, board game,
    ink cartridge, cartridge
  can: >-
    tin, food can, canned food, coffee can, tuna can, soup, beans, canister, cylinder, fish can, tomato can,
    chips can, pringles can, cat food, paint can
  soda can: coke can, cola can, beer can, drink can, pop can, coke, cola, soda, energy drink
  carrot: parsnip, vegetable, radish
  clamp: hand clamp, peg, clothespin, clothes peg
  cup: >-
    plastic cup, beaker, drinking cup, drinking glass, toy cup, pen holder, flowerpot, espresso cup,
    glass cup, pencil cup
  drill: cordless drill, electric drill, hand drill, impact driver, driver
  fork: dinner fork, table fork, plastic fork, cutlery, utensil
  hammer: claw hammer, tool, sledgehammer
  jar: jam jar, glass jar, mason jar, honey jar, peanut butter, jam, container, medicine bottle
  knife: butter knife, chef's knife, steak knife, paring knife, bread knife, dagger, cutlery, utensil
  lemon: citrus, fruit
  marker: marker pen, sharpie, whiteboard marker, felt-tip, permanent marker, dry erase marker
  milk carton: milk, milk box
  mug: teacup, tea cup, coffee cup, tea mug, tankard, stein, coffee, tea
  orange: tangerine, mandarin, grapefruit, fruit
  pen: ballpoint, ballpoint pen, biro, stylus, fountain pen
  pitcher: water jug, water pitcher, carafe, creamer, ewer, milk pitcher
  plate: dinner plate, platter, side plate, frisbee, tray, plant saucer
  pliers: pincers, wire cutters, cutters, tool
  scissors: shears, snips
  screwdriver: flat screwdriver, phillips screwdriver, awl, chisel, tool
  spatula: flipper, fish slice, scraper, utensil
  spoon: tablespoon, soup spoon, wooden spoon, cutlery, utensil
  spray bottle: window cleaner, glass cleaner, sprayer, cleaning spray, mister, cleaner, windex
  squeeze bottle: mustard bottle, sauce bottle, condiment bottle, mayonnaise bottle, ketchup, mustard
  cleanser bottle: bleach bottle, bleach, cleanser, detergent, cleaner
  shampoo bottle: shampoo, conditioner, lotion, body wash, sunscreen
  strawberry: berry, fruit
  teapot: tea pot, coffee pot, pot
  airplane: aeroplane, jet, aircraft, toy plane, model plane, toy
  alarm clock: timer, desk clock
  ball: tennis ball, softball, soccer ball, football, sphere, marble
  basket: crate, bin, tub, caddy, organizer, dish rack
  blender: mixer, juicer, food processor
  block: wood block, cuboid, bar, plank
  boat: ship, sailboat, toy ship, tugboat
  boot: rain boot, ankle boot, hiking boot, wellington
  bucket: pail, bin, garbage can, wastebasket
  cabinet: chest of drawers, wardrobe, drawer, drawers, locker
  camera: digital camera, webcam, camcorder
  car: sports car, police car, taxi, jeep, suv, vehicle, automobile, model car, toy
  chair: dining chair, office chair, seat
  charger: adapter, phone charger, power supply, wall charger
  cube: die, rubik's cube
  figurine: statue, statuette, figure, robot, toy soldier, character, toy
  flashlight: electric torch, penlight
  flower pot: plant pot, plant container, pot
  hat: sun hat, fedora, cowboy hat, helmet
  kettle: tea kettle, water boiler
  lego brick: lego, duplo, lego block, duplo brick, brick
  monitor: screen, display, computer monitor, computer screen
  pan: wok, fry pan, griddle, frying pan, skillet, saucepan
  phone: cell phone, mobile phone, tablet, iphone
  pill bottle: vitamin bottle, supplement bottle, vitamins, pills, supplement
  pot: stockpot, casserole, dutch oven
  shoe: >-
    trainer, running shoe, loafer, moccasin, cleat, flat, boat shoe, footwear, sandal, slipper, tennis shoe,
    sports shoe
  sponge: scrubber, scouring pad, soap bar, bar of soap
  stuffed animal: soft toy, plushie, teddy, bear, bunny, rabbit, toy
  toy animal: >-
    animal, horse, dog, cat, lion, tiger, zebra, rhino, hippo, elephant, goat, deer, wolf, fox, donkey, unicorn,
    toy horse, animal figure, toy
  toy duck: duck, bird, duckling, goose, chicken
  toy fish: shark, whale, dolphin, orca
  toy train: train, steam engine, engine
  truck: lorry, van, bus, school bus, dump truck, fire engine, pickup, tractor, ambulance, vehicle
  tub: container, pot, yogurt, butter tub
  vase: urn, flower vase
  wine glass: champagne glass, flute, chalice, cocktail glass
  wrench: monkey wrench, crescent wrench, tool
