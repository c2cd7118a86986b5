"""Toy vehicles. Each is written one unit long, and drives along +x."""

import numpy as np

from sofar_agent.sim.generators.kit import *

DRIVING: Labels = {
    UP: "top, roof",
    DOWN: "bottom, wheels",
    AHEAD: "front, headlights, drive",
    BEHIND: "back, rear",
}


def _wheels(places: tuple[float, ...], track: float, r: float, width: float) -> list[Part]:
    tyre = lathe([(0, 0.85 * r), (0.2 * width, r), (0.8 * width, r), (width, 0.85 * r)], sides=14).painted(
        BLACK
    )
    hub = disc(0.55 * r, 0.1 * width, sides=10).at(z=width).painted(STEEL).detail()
    wheel = [p.sideways().at(0, track - width, r) for p in (tyre, hub)]
    return [side.at(x=x) for part in wheel for side in part.pair() for x in places]


def _shell(rows: list[tuple[float, float, float, float]], power: float, smooth: bool = False) -> Part:
    """A body from rows of (x, half width, underside, top)."""
    return bar(
        [(x, w, (top - low) / 2, (top + low) / 2) for x, w, low, top in rows], power=power, smooth=smooth
    )


def toy_car(d: Draw) -> Design:
    half, r, power = d(0.19, 0.27, 0.205), d(0.075, 0.13, 0.1), d(3.5, 8)
    low, belt = r * d(0.55, 0.9), r * d(2, 2.6)
    roof, nose = belt + d(0.1, 0.2), d(0.68, 0.92)
    rows = [(-0.5, 0.85 * half, 1.3 * low, 0.92 * belt), (-0.45, half, low, belt), (0.2, half, low, belt)]
    rows += [
        (0.44, 0.96 * half, low, belt * (0.3 + 0.7 * nose)),
        (0.5, 0.78 * half, 1.15 * low, belt * nose * 0.9),
    ]
    rear, back = d.style((-0.38, -0.22), (-0.48, -0.42), (-0.46, -0.15), (-0.48, -0.3), (-0.14, -0.11))
    screen = d(0.16, 0.3)
    brow, w, base = screen - d(0.1, 0.19), 0.86 * half, 0.75 * belt
    cabin = _shell(
        [(rear, w, base, belt), (back, w, base, roof), (brow, w, base, roof), (screen, w, base, belt)], power
    )
    colour = d.any(RED, BLUE, YELLOW, GREEN)
    parts = [_shell(rows, power).painted(colour), cabin.painted((70, 110, 140))]
    parts.append(
        block((back - 0.005, brow + 0.005), 1.55 * w, (roof - 0.02, roof + 0.006), 0.4)
        .painted(colour)
        .detail()
    )
    pillar = block((-0.015, 0.015), 2.02 * w, (base, roof - 0.015)).at(x=(back + brow) / 2)
    parts.append(pillar.painted(colour).detail())
    parts += (
        blob(0.015, 0.04, 0.022, sides=8)
        .at(0.495, 0.52 * half, 0.68 * belt * nose)
        .painted(WHITE)
        .detail()
        .pair()
    )
    parts += _wheels((-d(0.26, 0.32), d(0.28, 0.34)), half + d(0.005, 0.04), r, d(0.06, 0.1))
    if d.chance(0.2):
        parts.append(block((-0.51, -0.42), 2 * half, (belt + 0.05, belt + 0.07)).painted(BLACK))
        parts += block((-0.48, -0.45), 0.02, (belt - 0.02, belt + 0.06)).at(y=half / 2).detail().pair()
    return Design(d.style("toy car", "car", "race car"), resized(d(0.07, 0.22, 0.115), *parts), DRIVING, 500)


def toy_truck(d: Draw) -> Design:
    half, r, cab = d(0.17, 0.26), d(0.08, 0.14), d(0.08, 0.24)
    deck, bonnet = r * d(1.6, 2.1), d.style(d(0.08, 0.16), 0.02)
    roof, hood = deck + d(0.2, 0.32), deck + d(0.08, 0.14)
    rows = [
        (cab, half, r, roof),
        (0.44 - bonnet, half, r, roof),
        (0.49 - bonnet, half, r, hood),
        (0.5, 0.9 * half, r, hood - 0.01),
    ]
    parts = [
        _shell(rows, 8).painted(d.colour()),
        block((-0.5, 0.52), 1.6 * half, (0.8 * r, deck)).painted(IRON),
    ]
    long, load = (cab + 0.48) / 2, d.style("tipper", "box", "tank", "ladder")
    if load == "tipper":
        bed = vessel(
            [(deck, 0.85 * half), (deck + d(0.1, 0.26), 1.05 * half)], 0.02, depth=long / half, power=10
        ).convex()
    elif load == "tank":
        bed = blob(long, half, 0.17, 2.8).at(z=deck + 0.15)
    else:
        bed = cuboid(2 * long, 2.05 * half, roof - deck + d(0, 0.14) * (1 if load == "box" else -1)).at(
            z=deck
        )
    parts.append(bed.at(x=long - 0.5).painted(d.colour()))
    if load == "ladder":
        parts += rod((-0.42, 0.06, roof - 0.08), (0.35, 0.06, roof + d(0.03, 0.15)), 0.018).pair()
    parts += _wheels(d.style((-0.3, 0.32), (-0.37, -0.37 + 2.1 * r, 0.32)), half + 0.03, r, d(0.07, 0.11))
    name = "fire truck" if load == "ladder" else d.style("toy truck", "truck")
    return Design(name, resized(d(0.1, 0.3, 0.125), *parts), DRIVING, 350)


def toy_train(d: Draw) -> Design:
    half, r, boiler, cab = d(0.16, 0.22), d(0.09, 0.13), d(0.13, 0.17), d(0.28, 0.4)
    deck = 1.8 * r
    roof = deck + 2 * boiler + d(0.06, 0.18)
    parts = [
        disc(boiler, 0.9).forward().at(-0.45, 0, deck + 0.9 * boiler),
        block((-0.5, cab - 0.5), 2 * half, (deck, roof)),
    ]
    stack = lathe([(0, 0.05), (d(0.12, 0.22), d(0.05, 0.1))], sides=12).at(0.32, 0, deck + 1.75 * boiler)
    parts = coloured(d.colour(), *parts, ball(0.06).at(0.1, 0, deck + 1.9 * boiler))
    parts += coloured(BLACK, stack, block((-0.5, 0.52), 1.8 * half, (0.7 * r, deck + 0.02)))
    parts.append(block((-0.53, cab - 0.47), 2.2 * half, (roof, roof + 0.035), 0.4).painted(RED))
    parts += _wheels(d.style((-0.3, 0, 0.3), (-0.27, 0.27)), half + 0.04, r, 0.06)
    return Design(d.style("toy train", "locomotive"), resized(d(0.08, 0.22, 0.12), *parts), DRIVING, 500)


def _wing(span: float, chord: float, tip: float, swept: float, thick: float) -> Part:
    """Reaches along +y from the origin."""
    rows = [(0, chord / 2, thick), (0.92 * span, tip * chord / 2, 0.7 * thick, 0, 0.92 * swept)]
    return bar([*rows, (span, tip * chord / 3.5, 0.4 * thick, 0, swept)], power=2.5, sides=10).turned("z", 90)


def _toddler_gear(d: Draw, place: float, belly: float) -> list[Part]:
    """Fat wheels on a block, under the wings and under the tail or the nose."""
    r, track, other = d(0.06, 0.13), d(0.12, 0.24), d.any(-0.38, -0.38, 0.38)
    ground = -belly - r * d(1.3, 2.2)
    wheels = _wheels((place,), track, r, d(0.06, 0.1)) + _wheels((other,), d(0.06, 0.14), 0.7 * r, 0.055)
    struts = [
        block((x - 0.05, x + 0.05), w, (ground + 0.6 * r, 0)) for x, w in ((place, track), (other, 0.06))
    ]
    return [*(wheel.at(z=ground) for wheel in wheels), *struts]


def toy_airplane(d: Draw) -> Design:
    jet = d.chance(0.4)
    count = 0 if jet else d.style(2, 3, 4, 0)
    r = d(0.05, 0.1) if jet else d(0.08, 0.18)
    tall, lift, thick = d(1, 1.25), r * d(0, 0.7), d(0.01, 0.028)
    girths = [(-0.5, d(0.15, 0.4), lift), (-0.25, d(0.5, 0.9), 0.4 * lift), (0.05, 1, 0), (0.35, 1, 0)]
    girths += [(0.46, 0.55 if jet else 0.85, 0), (0.5, 0.1 if jet else 0.45, 0)]
    parts = [
        bar([(x, g * r, g * r * tall, z) for x, g, z in girths], smooth=True, power=d(2, 3)).painted(
            d.colour()
        )
    ]
    span, place, level = d(0.38, 0.62), d(0, 0.1) if jet else d(0.08, 0.22), r * d.style(-0.6, 0, 0.9)
    shape = (d(0.2, 0.4), d(0.12, 0.3)) if jet else (d(0.6, 1), d(0, 0.05))
    wing = _wing(span, d(0.18, 0.32), *shape, thick).turned("x", d(0, 6)).at(place, 0, level)
    tail = _wing(d(0.15, 0.25), d(0.12, 0.18), 0.6, 0.3 * shape[1] + 0.01, thick).at(-0.41, 0, lift)
    fin = _wing(d(0.16, 0.28), d(0.14, 0.22), 0.55, d(0.03, 0.1), thick).turned("x", 90).at(-0.39, 0, lift)
    parts += coloured(d.colour(), *wing.pair(), *tail.pair(), fin)
    if jet:
        parts += disc(0.03, 0.12, sides=10).forward().at(place, 0.35 * span, level - 0.035).pair()
    else:
        blade, phase = _wing(d(0.13, 0.24), 0.055, 1.2, 0, 0.01).turned("y", 70).painted(BLACK), d(0, 180)
        parts += [p.at(x=0.51) for p in blade.around("x", count, phase)]
        parts.append(
            blob(d(0.1, 0.18), 0.65 * r, r * d(0.4, 0.8)).at(d(0, 0.18), 0, 0.85 * r * tall).painted(GLASS)
        )
        if level < 0 and d.chance(0.3):
            parts += wing.at(z=2.2 * r).pair()
    if not jet and d.chance(0.7):
        ground, track = -r * tall - d(0.05, 0.14), d(0.12, 0.22)
        parts += [p.at(z=ground) for p in _wheels((place + 0.05,), track, d(0.045, 0.08), 0.04)]
        parts += rod(
            (place + 0.05, 0.4 * r, -0.5 * r), (place + 0.05, track - 0.04, ground + 0.06), 0.018
        ).pair()
    if not jet and d.chance(0.45):
        parts += _toddler_gear(d, place, r * tall)
        if level <= 0 and d.chance(0.5):
            parts += wing.at(z=r * d(1.2, 2) - level).pair()
    labels = {
        **STANDING,
        AHEAD: "front, nose, fly" + when(count, "propeller"),
        BEHIND: "back, tail",
        LEFT + RIGHT: "wing",
    }
    return Design(d.style("toy airplane", "airplane", "plane"), resized(d(0.12, 0.3), *parts), labels, 450)


def toy_helicopter(d: Draw) -> Design:
    r, long, phase, count = d(0.11, 0.18), d(0.22, 0.3), d(0, 180), d.style(2, 3, 4)
    parts = [
        blob(long, 0.85 * r, r, d(2, 2.8), sides=16).at(x=0.5 - long),
        rod((0.1, 0, 0.03), (-0.5, 0, 0.08), 0.06, 0.025),
    ]
    parts = coloured(
        d.colour(), *parts, _wing(0.15, 0.1, 0.6, 0.05, 0.012).turned("x", 90).at(-0.46, 0, 0.06)
    )
    blade = _wing(d(0.35, 0.5), 0.06, 1, 0, 0.008)
    parts += [p.at(0.2, 0, r + 0.07) for p in blade.around("z", count, phase)]
    parts += [
        disc(0.025, 0.1).at(0.2, 0, r - 0.01),
        *rod((0.03, r, -r - 0.05), (0.45, r, -r - 0.05), 0.015).pair(),
    ]
    parts += [
        p.at(x=x) for x in (0.14, 0.33) for p in rod((0, 0.4 * r, -0.6 * r), (0, r, -r - 0.05), 0.012).pair()
    ]
    labels = {UP: "top, rotor", DOWN: "bottom", AHEAD: "front, nose, fly", BEHIND: "back, tail"}
    return Design(d.style("toy helicopter", "helicopter"), resized(d(0.12, 0.28), *parts), labels, 450)


def toy_boat(d: Draw) -> Design:
    half, h, sheer = d(0.15, 0.26), d(0.12, 0.22), d(1, 1.4)
    rows = [
        (-0.5, d(0.6, 0.9), 1),
        (-0.2, 1, 1),
        (0.15, 0.95, 1),
        (0.38, 0.5, (1 + sheer) / 2),
        (0.5, 0.04, sheer),
    ]
    hull = _shell([(x, w * half, 0.7 * h * max(0, x / 0.5) ** 3, top * h) for x, w, top in rows], 6).convex()
    parts = [
        hull.warped(lambda p: p * (1 - np.outer(0.45 * np.clip(1 - p[:, 2] / h, 0, 1), [0, 1, 0]))).painted(
            d.colour()
        )
    ]
    if d.chance(0.65):
        roof = h + d(0.1, 0.22)
        parts.append(block((-d(0.15, 0.35), d(0.02, 0.18)), 1.2 * half, (0.9 * h, roof), 0.2).painted(WHITE))
        parts.append(disc(0.05, d(0.03, 0.14)).at(-0.08, 0, roof).painted(RED))
    else:
        top = h + d(0.6, 0.9)
        sail = slab([(-0.4, h + 0.07, h + 0.09), (0.1, h + 0.07, top), (0.42, h + 0.07, h + 0.09)], 0.012)
        parts += coloured(WHITE, sail.turned("x", 90), rod((0.1, 0, 0.9 * h), (0.1, 0, top), 0.014))
    labels = {**STANDING, AHEAD: "front, bow", BEHIND: "back, stern"}
    return Design(d.style("toy boat", "boat"), resized(d(0.1, 0.25, 0.13), *parts), labels, 400)


def toy_rocket(d: Draw) -> Design:
    r, count, span = d(0.07, 0.17), d.style(3, 4), d(0.1, 0.2)
    body = lathe([(0.08, r * d(0.6, 1)), (0.35, r), (d(0.6, 0.8), r), (1, 0.005)], smooth=True, sides=16)
    fin = (
        slab([(0.5 * r, 0.1, d(0.3, 0.45)), (r + span, 0, d(0.06, 0.18))], 0.02).turned("x", 90).painted(RED)
    )
    parts = [body.painted(WHITE), *fin.around("z", count)]
    labels = {UP: "top, nose, tip, fly", DOWN: "bottom, tail"}
    return Design(d.style("toy rocket", "rocket"), resized(d(0.1, 0.25), *parts), labels, 400)
