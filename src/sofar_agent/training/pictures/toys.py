"""Toys with more detail than the simulator's, in varied poses. They are only looked at, and never handled."""

import numpy as np

from sofar_agent.sim.generators.kit import *

STANDING_FIGURE: Labels = {UP: "top, head", DOWN: "bottom, feet", AHEAD: "front, face", BEHIND: "back"}
ANIMAL: Labels = {UP: "top", DOWN: "bottom, belly", AHEAD: "front, head, face", BEHIND: "back, tail"}
SKINS = ((240, 200, 170), (200, 150, 110), (120, 80, 55))
FURS = (BROWN, WOOD, GREY, WHITE, BLACK, ORANGE, GREEN)


def _fine(x: float, y: float, z: float, power: float = 2) -> Part:
    return blob(x, y, z, power, sides=20)


def _eyes(x: float, y: float, z: float, r: float) -> list[Part]:
    white, pupil = ball(r).at(x, y, z), ball(0.55 * r).at(x + 0.55 * r, y + 0.25 * r, z)
    return [*white.painted(WHITE).pair(), *pupil.painted(BLACK).pair()]


def character(d: Draw) -> Design:
    """From a big-headed mascot to a slim hero."""
    head = d.any(d(0.1, 0.14), d(0.14, 0.32))
    leg, half = d(0.35, 0.6) if head > 0.18 else d(0.65, 1), d(0.17, 0.26)
    skin, shirt, trousers, boots = d.any(*SKINS, d.colour()), d.colour(), d.colour(), d.any(BROWN, BLACK, RED)
    limb, deep, z = half * d(0.28, 0.42), half * d(0.55, 0.95), leg + 0.6 + 0.85 * head
    trunk = lathe(
        [(0, 0.75 * half), (0.2, half * d(0.65, 1.1)), (0.5, half), (0.6, 0.3 * half)],
        depth=deep / half,
        smooth=True,
    )
    parts = [trunk.at(z=leg).painted(shirt), _fine(deep, 0.9 * half, 0.11).at(z=leg + 0.03).painted(trousers)]
    parts.append(
        _fine(0.4 * deep, half * d(0.25, 0.7), d(0.05, 0.18))
        .at(0.7 * deep, 0, leg + 0.38)
        .painted(d.colour())
    )
    if d.chance(0.35):
        parts.append(
            _fine(deep * d(0.2, 0.8), half * d(0.7, 1.3), d(0.2, 0.45))
            .at(-deep, 0, leg + 0.25)
            .painted(d.colour())
        )
    stance = d(0.5, 1.5)
    for side in (1, -1):
        elbow = np.array([d(-0.08, 0.12), side * (half + d(0.04, 0.18)), leg + d(0.2, 0.4)])
        hand = elbow + d.any(
            (0.03, 0.02 * side, -0.27), (0.25, d(-0.1, 0.1), d(-0.1, 0.2)), (0.08, 0.1 * side, 0.24)
        )
        arm = [(0, side * 0.85 * half, leg + 0.5), elbow.tolist(), hand.tolist()]
        parts.append(
            sweep(arm, [limb, 0.8 * limb, 0.6 * limb], smooth=False).painted(d.any(shirt, shirt, skin))
        )
        parts.append(ball(0.95 * limb).at(*hand).painted(skin))
        if d.chance(0.15):
            parts.append(rod(hand.tolist(), np.add(hand, (d(0, 0.3), 0, 0.4)).tolist(), 0.015).painted(STEEL))
        step, y = d(-0.08, 0.08), side * half * stance
        bones = [(0, 0.45 * side * half, leg), (step + d(0, 0.08), 0.8 * y, 0.5 * leg), (step, y, 0.05)]
        parts.append(sweep(bones, [1.35 * limb, limb, 0.75 * limb], smooth=False).painted(trousers))
        parts.append(_fine(limb * d(1.6, 2.2), limb, 0.06).at(step + 0.8 * limb, y, 0.04).painted(boots))

    parts += coloured(
        skin, _fine(head, 0.9 * head, 1.08 * head).at(z=z), ball(head * d(0.12, 0.3)).at(head, 0, z)
    )
    parts += _eyes(0.78 * head, 0.36 * head, z + 0.25 * head, head * d(0.13, 0.22))
    parts.append(
        _fine(0.2 * head, 0.4 * head, 0.08 * head).at(0.78 * head, 0, z - 0.45 * head).painted(BROWN)
    )
    if d.chance(0.7):
        hair = d.any(BROWN, BLACK, YELLOW, shirt)
        parts.append(_fine(head, head, head * d(0.7, 1)).at(-0.22 * head, 0, z + 0.35 * head).painted(hair))
        if d.chance(0.3):
            parts.append(
                _fine(0.7 * head, 0.7 * head, 0.1 * head).at(0.7 * head, 0, z + 0.6 * head).painted(hair)
            )
    return Design(d.any("action figure", "doll", "figurine", "figure", "toy"), parts, STANDING_FIGURE)


def _animal_head(d: Draw, size: float, fur: Colour) -> list[Part]:
    """About the origin, with its muzzle along +x."""
    muzzle, droop = size * d(0.9, 2), d(0, 50)
    parts = coloured(
        fur,
        _fine(1.1 * size, 0.85 * size, size),
        rod((0, 0, 0), (muzzle, 0, -0.2 * size), 0.75 * size, 0.45 * size),
    )
    parts.append(ball(0.45 * size).at(muzzle, 0, -0.2 * size).painted(d.any(fur, BLACK, SKINS[0])))
    parts += _eyes(0.55 * size, 0.58 * size, 0.35 * size, size * d(0.12, 0.22))
    ear = blob(0.12 * size, 0.28 * size, size * d(0.35, 0.9)).at(z=1.2 * size).turned("x", -d(15, 90))
    parts += ear.at(x=-0.4 * size).painted(fur).pair()
    if d.chance(0.35):
        y = d.any(0, 0.4, 0.4) * size
        horn = [
            (0.2 * size, y, 0.7 * size),
            (size * d(0, 1), 2.5 * y, 1.5 * size),
            (size * d(0, 1.6), 2.5 * y, size * d(1.6, 3)),
        ]
        parts += sweep(horn, [0.2 * size, 0.13 * size, 0.03 * size]).painted(d.any(WOOD, WHITE)).pair()
    return [part.turned("y", droop) for part in parts]


def beast(d: Draw) -> Design:
    r, leg, neck, rise = d(0.18, 0.32), d(0.25, 0.7), d(0.15, 0.6), np.radians(d(0, 75))
    fur, trim, head = d.any(*FURS), d.any(*FURS), d(0.11, 0.22)
    x, z, limb = 0.38 + neck * np.cos(rise), 0.3 * r + neck * np.sin(rise), r * d(0.18, 0.36)
    body = bar(
        [
            (-0.55, 0.3 * r, 0.4 * r),
            (-0.42, r, r),
            (0, 0.8 * r, r * d(0.8, 1.15)),
            (0.4, 0.9 * r, 1.1 * r),
            (0.52, 0.3 * r, 0.4 * r),
        ],
        smooth=True,
    )
    parts = coloured(fur, body, rod((0.3, 0, 0), (x, 0, z), 0.85 * r, 0.75 * head))
    parts.append(_fine(0.36, 0.7 * r, 0.6 * r).at(z=-0.42 * r).painted(d.any(fur, WHITE)))
    turn = d(-30, 30)
    parts += [part.turned("z", turn).at(x, 0, z) for part in _animal_head(d, head, fur)]
    if d.chance(0.45):
        parts.append(
            rod((0.18, 0, 0.8 * r), (x - 0.7 * head, 0, z + 0.5 * head), head * d(0.4, 1)).painted(trim)
        )
    for hip, y in ((0.33, 0.5 * r), (0.33, -0.5 * r), (-0.36, 0.55 * r), (-0.36, -0.55 * r)):
        step, knee = d(-0.1, 0.1), 0.03 if hip > 0 else -0.09
        bones = [(hip, y, 0), (hip + knee + step / 2, y, -r - 0.4 * leg), (hip + step, y, -r - leg)]
        parts.append(sweep(bones, [2.4 * limb, limb, 0.85 * limb], smooth=False).painted(fur))
        parts.append(blob(1.4 * limb, 1.1 * limb, limb, 3).at(hip + step + 0.01, y, -r - leg).painted(trim))
    length, bushy = d(0.15, 0.8), d.any(0.025, 0.04, 0.1)
    end = (-0.6 - d(0, 0.4) * length, d(-0.1, 0.1), 0.5 * r + d.any(-1, -1, 0.6) * length)
    parts.append(
        sweep([(-0.48, 0, 0.5 * r), (-0.68, 0, 0.5 * r), end], [0.04, bushy, 0.6 * bushy]).painted(trim)
    )
    name = d.any("toy animal", "toy horse", "toy cow", "toy dog", "toy", "toy deer", "toy tiger")
    return Design(name, parts, {**ANIMAL, DOWN: "bottom, feet, belly"})


def bird(d: Draw) -> Design:
    r, head, plumage, trim = d(0.17, 0.3), d(0.11, 0.2), d.any(*FURS, BLUE, RED), d.any(*FURS)
    parts = [
        bar(
            [(-0.5, 0.04, 0.03), (-0.2, 0.8 * r, 0.8 * r), (0.2, 1.1 * r, 1.1 * r), (0.42, 0.4 * r, 0.4 * r)],
            smooth=True,
        ).painted(plumage)
    ]
    parts.append(
        slab([(-d(0.7, 1), -d(0.08, 0.25), d(0.08, 0.25)), (-0.35, -0.06, 0.06)], 0.04).painted(trim)
    )
    span, lift = d(0.7, 1.3), d.any(None, d(-10, 80))
    if lift is None:
        parts += _fine(0.38, 0.06, 0.7 * r).at(-0.12, 0.85 * r, 0.03).painted(plumage).pair()
    else:
        for share in np.linspace(0, 1, 6):
            feather = (
                blob(0.09, span * (0.5 - 0.2 * share), 0.025)
                .at(y=span * (0.5 - 0.2 * share))
                .turned("z", 35 * share - 10)
            )
            parts += (
                feather.turned("x", lift).at(0.2 - 0.25 * share, 0.4 * r, 0.4 * r).painted(plumage).pair()
            )
    pitch = d(0, 55)
    parts = [part.turned("y", -pitch) for part in parts]
    x, z = 0.48 * np.cos(np.radians(pitch)), 0.48 * np.sin(np.radians(pitch)) + d(0, 0.15)
    parts += coloured(
        trim,
        _fine(1.15 * head, head, head).at(x, 0, z),
        rod((0.5 * x, 0, 0.5 * z), (x, 0, z), 0.8 * r, 0.8 * head),
    )
    parts += _eyes(x + 0.55 * head, 0.72 * head, z + 0.3 * head, 0.2 * head)
    beak = rod((x + 0.8 * head, 0, z), (x + head + d(0.08, 0.25), 0, z - d(0, 0.08)), 0.45 * head, 0.01)
    floor = -r - d(0.15, 0.45)
    feet = [
        *rod((0, 0.4 * r, 0), (0, 0.45 * r, floor), 0.035, 0.02).pair(),
        *blob(0.11, 0.06, 0.02).at(0.05, 0.45 * r, floor).pair(),
    ]
    parts += coloured(d.any(YELLOW, ORANGE), beak, *feet)
    if d.chance(0.3):
        parts.append(_fine(d(0.15, 0.3), d(0.15, 0.3), d(0.05, 0.15)).at(z=floor - 0.05).painted(BROWN))
    labels = {**ANIMAL, AHEAD: "front, head, face, beak", DOWN: "bottom, feet"}
    return Design(d.any("toy bird", "bird", "toy parrot", "toy owl", "toy"), parts, labels)


def swimmer(d: Draw) -> Design:
    h, skin, bend = d(0.1, 0.2), d.any(BLACK, GREY, BLUE, TEAL, ORANGE), d(-0.12, 0.12)
    rows = [
        (-0.42, 0.15, bend),
        (-0.15, 0.7, 0.3 * bend),
        (0.15, 1.05, 0),
        (0.4, d(0.6, 1), 0),
        (0.52, 0.15, 0),
    ]
    parts = [bar([(x, 0.9 * g * h, g * h, 0, y) for x, g, y in rows], smooth=True).painted(skin)]
    parts.append(_fine(0.33, 0.72 * h, 0.6 * h).at(0.14, 0, -0.42 * h).painted(WHITE))
    fluke = blob(0.05, d(0.1, 0.15), 0.018).at(y=0.09).turned("z", 35)
    roll = d.any(0, 90)
    parts += [half.turned("x", roll).at(-0.42, bend, 0).painted(skin) for half in fluke.pair()]
    parts.append(blob(0.055, 0.015, d(0.08, 0.16)).turned("y", -30).at(0, 0, h).painted(skin))
    parts += (
        blob(0.06, 0.13, 0.015)
        .turned("z", 35)
        .turned("x", -25)
        .at(0.18, h + 0.03, -0.5 * h)
        .painted(skin)
        .pair()
    )
    parts += _eyes(0.37, 0.62 * h, 0.15 * h, 0.16 * h)
    return Design(d.any("toy whale", "toy shark", "toy dolphin", "plush toy", "fish"), parts, ANIMAL)


def rider(d: Draw) -> Design:
    """A toddler's vehicle, with a creature's head or a driver on top, and at times wings."""
    half, wheel, paint = d(0.18, 0.3), d(0.12, 0.24), d.colour()
    parts = [_fine(0.5, half, d(0.15, 0.25), d(2, 3.5)).painted(paint)]
    tyre = disc(wheel, d(0.08, 0.16), sides=20).sideways().at(0.3, 0.9 * half, -0.14)
    parts += [
        *tyre.painted(d.any(BLACK, d.colour())).four(),
        *ball(0.4 * wheel).at(0.3, half + 0.08, -0.14).painted(GREY).four(),
    ]
    size, flies = d(0.14, 0.28), d.chance(0.4)
    parts += [
        part.at(d(0.1, 0.12) if flies else 0.28, 0, 0.2 + 0.8 * size)
        for part in _animal_head(d, size, d.any(*FURS))
    ]
    if flies:
        wing = _fine(0.16, d(0.5, 0.75), 0.035).at(0.12, 0, d(-0.08, 0.2))
        parts += coloured(
            d.colour(),
            wing,
            _fine(0.08, 0.25, 0.025).at(-0.5, 0, 0.05),
            _fine(0.1, 0.025, 0.18).at(-0.5, 0, 0.15),
        )
        parts.append(blob(0.02, 0.04, 0.22).turned("x", d(0, 180)).at(x=0.53).painted(GREY))
    labels = {UP: "top", DOWN: "bottom, wheels", AHEAD: "front, nose", BEHIND: "back, tail"}
    return Design("toy airplane" if flies else d.any("toy car", "toy"), parts, labels)
