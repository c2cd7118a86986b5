"""Hand tools, lying flat with the working end at +x."""

from sofar_agent.sim.generators.kit import *


def hammer(d: Draw) -> Design:
    length, r = d(0.2, 0.36, 0.25), d(0.01, 0.017, 0.0125)
    nose, tail, half = d(0.035, 0.06), d(0.04, 0.075), r * d(0.85, 1.2)
    neck, sleeve = d(0.55, 0.9, 0.75), d(0.3, 0.6)
    rows = [(-length, 1.2), (-length * (1 - sleeve), 1.1), (-0.25 * length, neck), (half * 1.05, neck)]
    shaft = bar([(x, r * g, 0.8 * r * g) for x, g in rows], power=2.8).painted(WOOD, GRAIN)
    face = half * d(0.95, 1.25)
    poll = lathe(
        [(0, half), (0.55 * nose, half * d(0.6, 1, 0.7)), (0.65 * nose, face), (nose, face)], sides=16
    )
    head = [cuboid(2.2 * half, 2.6 * half, 1.9 * half).at(z=-0.95 * half), poll.sideways()]
    back = d.style("claw", "claw", "claw", "wedge", "ball")
    if back == "claw":
        path = [
            (0, 0, 0.4 * half),
            (0.2 * half, -0.6 * tail, 0.5 * half),
            (-tail * d(0.2, 0.55), -tail, 0.6 * half),
        ]
        claw = sweep(path, [0.9 * half, 0.6 * half, 0.15 * half], flat=0.6, power=4)
        head += [claw, claw.scaled(1, 1, -1)]
    elif back == "wedge":
        head.append(
            bar([(0, half, half), (0.4 * tail, half, half), (tail, 0.1 * half, half)], power=8).turned(
                "z", -90
            )
        )
    else:
        head.append(blob(half, half, half).at(y=-2 * half))
    labels = {AHEAD: "head", BEHIND: "handle", LEFT: "striking face", RIGHT: when(back == "claw", "claw")}
    return Design("hammer", [shaft, *coloured(IRON, *head)], labels, 1800)


def screwdriver(d: Draw) -> Design:
    length, r = d(0.06, 0.125, 0.1), d(0.008, 0.019, 0.014)
    reach, thin = length * d(0.45, 1.7, 0.95), r * d(0.14, 0.28, 0.24)
    tip = d.style((1.3 * thin, 0.2 * thin), (0.2 * thin, 0.2 * thin))
    shaft = bar([(-0.002, thin, thin), (reach - 4 * thin, thin, thin), (reach, *tip)], sides=8)
    colour = d.any(RED, YELLOW, BLUE)
    handle = grip(d, length, r).painted(colour, banded(colour, (0.25, 0.6, BLACK)))
    return Design("screwdriver", [handle, shaft.painted(STEEL)], {AHEAD: "tip", BEHIND: "handle"}, 1400)


def wrench(d: Draw) -> Design:
    length = d(0.12, 0.28, 0.18)
    r, half, thick = length * d(0.08, 0.14), length * d(0.035, 0.06), length * d(0.03, 0.06)
    style = d.style("adjustable", "adjustable", "combination")
    butt = half * d(1, 1.35)
    parts = [
        slab([(-length + butt, -butt, butt), (-0.3 * length, -half, half), (-0.6 * r, -half, half)], thick)
    ]
    if style == "adjustable":
        gap = r * d(0.02, 0.4)
        cheek = slab([(-1.7 * r, -half, half), (-0.6 * r, -r, 0.85 * r), (0.1 * r, -r, r)], 1.4 * thick)
        jaw = slab([(0, gap, r), (0.6 * r, gap, 0.85 * r), (1.15 * r, gap, gap + 0.2 * r)], 1.1 * thick)
        head = [cheek, *(p.turned("z", 18) for p in jaw.pair())]
        hole = 0.7 * butt
    else:
        horns = arc(0.85 * r, 0.7 * r, 0.3 * r, 42, 318, flat=thick / (0.55 * r))
        head, hole = [horns.turned("z", d(0, 18))], 0.55 * r
    eye = arc(hole, hole, 0.4 * hole, flat=thick / (0.8 * hole)).convex().at(x=-length + butt - 0.9 * hole)
    labels = {AHEAD: "head, jaws, opening, tighten", BEHIND: "handle, grip"}
    name = d.style("wrench", "wrench", "spanner", f"{style} wrench")
    return Design(name, coloured(STEEL, *parts, *head, eye), labels, 6000)


def pliers(d: Draw) -> Design:
    length, reach, r = d(0.09, 0.15), d(0.025, 0.075), d(0.009, 0.015)
    spread, nose, gape = d(0.018, 0.04, 0.025), d(0.1, 0.5), d.style(0, 0, d(0, 12))
    path = [(0, 0.3 * r, 0), (-0.3 * length, 0.8 * spread, 0), (-0.7 * length, spread, 0)]
    path.append((-length, spread * d(0.8, 1.15), 0))
    arm = sweep(path, d(0.004, 0.007), flat=d(1, 1.5)).painted(d.colour())
    rows = [(0, r / 2, 0.4 * r, 0, r / 2), (0.35 * reach, r / 2, 0.4 * r, 0, r / 2)]
    jaw = bar([*rows, (reach, nose * r / 2, 0.25 * r, 0, nose * r / 2)], power=5).painted(IRON)
    parts = [*arm.pair(), *jaw.turned("z", gape).pair(), disc(r, 0.9 * r).at(z=-0.45 * r).painted(IRON)]
    return Design("pliers", parts, {AHEAD: "jaws, tip, head, pinch", BEHIND: "handle, handles, grip"}, 3500)


def spring_clamp(d: Draw) -> Design:
    reach, spread, bow = d(0.55, 1.05), d(0.3, 0.75, 0.42), d(0.15, 0.52)
    r, deep = d(0.05, 0.11), d(1, 2.6)
    lever = [(0.1, 0.12, 0), (-0.3, 0.2 + 0.2 * spread, 0), (-0.7, 0.85 * spread, 0), (-1, spread, 0)]
    jaw = [(-0.1, 0.14, 0), (0.35 * reach, bow, 0), (0.8 * reach, 0.85 * bow, 0), (reach, r, 0)]
    half = [sweep(lever, [1.3 * r, 1.2 * r, r, 0.7 * r], flat=deep, power=4)]
    half.append(sweep(jaw, [1.4 * r, 1.2 * r, r, 0.7 * r], flat=0.9 * deep, power=4))
    parts = coloured(
        BLACK, *half[0].pair(), *half[1].pair(), disc(d(0.15, 0.25), 2.4 * r * deep).at(z=-1.2 * r * deep)
    )
    parts += blob(0.12, 0.05, r * deep, 4).at(reach, 0.05).painted(ORANGE).pair()
    labels = {AHEAD: "jaws, tip, pinch", BEHIND: "handle, handles, grip"}
    return Design(
        d.style("clamp", "clamp", "spring clamp", "clip"), resized(d(0.035, 0.11, 0.06), *parts), labels, 1200
    )


def scissors(d: Draw) -> Design:
    reach, wide = d(0.055, 0.13), d(0.005, 0.011)
    shank, gape, r = reach * d(0.15, 0.45), d.style(0, 0, 0, d(2, 18)), d(0.0025, 0.0055)
    outline = [(-0.015, -0.6 * wide, 0.6 * wide), (0.1 * reach, -0.4 * wide, wide)]
    outline += [(0.7 * reach, -0.25 * wide, 0.6 * wide), (reach, -0.0005, 0.001)]
    blade, colour = slab(outline, 0.0025).at(z=0.001).painted(STEEL), d.colour()
    long, across = reach * d(0.14, 0.24), reach * d(0.1, 0.15)
    parts = []
    for flip, stretch in ((0, 1), (180, d.style(1.4, 1, d(1, 1.7)))):
        centre = -shank - long * stretch, -across - r
        loop = arc(long * stretch, across, r, flat=1.2).turned("z", 12).at(*centre)
        neck = rod((-0.005, 0, 0), (-shank - 0.3 * long, -0.55 * across, 0), 1.15 * r)
        parts += [p.turned("z", gape).turned("x", flip) for p in (blade, *coloured(colour, loop, neck))]
    labels = {AHEAD: "blade, blades, tip, cut", BEHIND: "handle, handles, finger holes, grip"}
    return Design("scissors", parts, labels, 2500)


def drill(d: Draw) -> Design:
    r, h, rake = d(0.023, 0.034, 0.028), d(0.11, 0.17), d(0, 0.03)
    rear, nose, chuck = d(0.04, 0.085), d(0.04, 0.09), d(0.028, 0.055)
    rows = [(-rear, 0.6), (-0.9 * rear, 1), (0.4 * nose, 1.05), (0.9 * nose, 0.9), (nose, 0.75)]
    body = bar([(x, g * r, g * r * 1.08) for x, g in rows], power=d(2, 3.2), smooth=True).at(z=h)
    jaws = lathe([(0, 0.72 * r), (0.7 * chuck, 0.68 * r), (chuck, r * d(0.25, 0.5))]).forward().at(nose, 0, h)
    column = lathe(
        [(0.01, 0.62 * r), (0.35 * h, 0.55 * r), (0.65 * h, 0.62 * r), (h, 0.6 * r)], depth=1.4, power=2.6
    )
    column = column.bent("x", lambda p: (p[:, 2] / h - 1) * rake)
    parts = coloured(d.any(YELLOW, RED, TEAL, ORANGE), body, column)
    parts += coloured(BLACK, jaws, block((0.4 * r, 1.3 * r), 0.5 * r, (h - 2 * r, h - r), 0.3))
    cordless = d.chance(0.85)
    if cordless:
        span = (-rake - d(0.025, 0.04), -rake + d(0.04, 0.08))
        parts.append(block(span, r * d(1.8, 2.7, 2.2), (-d(0.005, 0.035), 0.022), d(0.1, 0.3)).painted(BLACK))
    if d.chance(0.4):
        parts.append(rod((nose, 0, h), (nose + chuck + d(0.02, 0.08), 0, h), 0.003).painted(STEEL))
    labels = {AHEAD: "front, chuck, tip, drill bit, drill", BEHIND: "back", UP: "top"}
    labels[DOWN] = "bottom, handle, grip" + when(cordless, "battery")
    return Design(d.style("drill", "power drill", "electric screwdriver"), parts, labels, 1300)


def saw(d: Draw) -> Design:
    length, deep = d(0.25, 0.45), d(0.07, 0.12)
    if d.chance(0.6):
        frame = [slab([(0, -deep / 2, deep / 2), (length, -deep / 2, deep * d(-0.25, 0.2))], 0.003)]
    else:
        path = [
            (0, 0.4 * deep, 0),
            (0.9 * length, 0.4 * deep, 0),
            (length, 0.2 * deep, 0),
            (length, -deep / 2, 0),
        ]
        edge = slab([(0, -deep / 2, -deep / 2 + 0.013), (length, -deep / 2, -deep / 2 + 0.013)], 0.002)
        frame = [sweep(path, 0.007, smooth=False), edge]
    handle = arc(d(0.03, 0.042), 0.48 * deep, d(0.009, 0.014)).turned("z", -d(0, 20)).at(x=-0.025)
    labels = {AHEAD: "blade, tip", BEHIND: "handle, grip", RIGHT: "teeth, cutting edge, cut"}
    return Design("saw", [*coloured(STEEL, *frame), handle.painted(d.colour())], labels, 2000)


def axe(d: Draw) -> Design:
    length, r, reach = d(0.28, 0.45), d(0.013, 0.019), d(0.07, 0.12)
    rows = [(-length, 1.3 * r, 0.8 * r, 0, r * d(0, 1)), (-0.8 * length, r, 0.7 * r), (0.025, r, 0.6 * r)]
    head = bar([(-0.03, 0.022, 0.013), (0.02, 0.021, 0.013), (reach, d(0.035, 0.06), 0.001)], power=8)
    parts = [bar(rows, smooth=True).painted(WOOD, GRAIN), head.turned("z", 90).painted(IRON)]
    labels = {AHEAD: "head", BEHIND: "handle, grip", LEFT: "blade, cutting edge, cut"}
    return Design(d.style("axe", "hatchet"), parts, labels, 2200)


def mallet(d: Draw) -> Design:
    r = d(0.02, 0.035, 0.027)
    half = r * d(1.4, 2.2)
    head = lathe(
        [(-half, 0.85 * r), (-0.9 * half, r), (0.9 * half, r), (half, 0.85 * r)], power=d.style(2, 2, 6)
    )
    parts = [head.sideways().painted(BLACK), grip(d, d(0.22, 0.33), d(0.011, 0.016)).painted(WOOD, GRAIN)]
    labels = {AHEAD: "head", BEHIND: "handle, grip", LEFT + RIGHT: "striking face"}
    return Design(d.style("mallet", "hammer"), parts, labels, 1000)


def trowel(d: Draw) -> Design:
    reach, half, drop, dish = d(0.1, 0.17), d(0.025, 0.045), d(0, 0.025), d.style(d(3, 10), 0)
    outline = [(0, 0.5), (0.08, 1), (0.5, d(0.7, 1)), (0.85, d(0.3, 0.7)), (1, d(0.04, 0.3))]
    blade = bar([(t * reach, w * half, 0.002) for t, w in outline]).convex()
    blade = blade.bent("z", lambda p: dish * p[:, 1] ** 2).at(0.03, 0, -drop)
    parts = coloured(STEEL, blade, rod((-0.003, 0, 0), (0.04, 0, -drop), 0.004))
    parts.append(grip(d, d(0.1, 0.14), d(0.012, 0.017)).painted(WOOD, GRAIN))
    return Design(
        d.style("trowel", "shovel"), parts, {AHEAD: "blade, tip, dig", BEHIND: "handle, grip"}, 1500
    )
