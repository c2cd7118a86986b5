"""Kitchen and household machines, facing +x."""

from sofar_agent.sim.generators.kit import *


def _knob(y: float, z: float, r: float) -> Part:
    return disc(r, 1.1 * r, sides=10).forward().at(-0.001, y, z).painted(STEEL).detail()


def _pull(start: tuple[float, float], end: tuple[float, float], reach: float) -> Part:
    """A bar handle on the face x = 0, between two places given as (y, z)."""
    path = [(0, *start), (reach, *start), (reach, *end), (0, *end)]
    return sweep(path, 0.25 * reach, smooth=False, sides=6).convex().painted(STEEL)


def _feet(deep: float, wide: float, h: float) -> list[Part]:
    return [
        p.at(x=-deep / 2)
        for p in disc(1.3 * h, h, sides=8).at(0.4 * deep, 0.41 * wide, -h).painted(BLACK).four()
    ]


def microwave(d: Draw) -> Design:
    wide = d(0.42, 0.58)
    deep, h, split = wide * d(0.65, 0.85), wide * d(0.52, 0.65), wide * d(0.2, 0.28)
    parts = [block((-deep, 0), wide, (0, h), 0.04).painted(d.any(WHITE, STEEL)), *_feet(deep, wide, 0.012)]
    door = block((0, d(0.004, 0.015)), wide / 2 + split - 0.02, (0.05 * h, 0.95 * h)).at(
        y=(split - wide / 2) / 2
    )
    parts += [door.painted(BLACK), _pull((split - 0.03, 0.18 * h), (split - 0.03, 0.82 * h), d(0.03, 0.045))]
    parts += [
        _knob((split + wide / 2) / 2, z * h, d(0.014, 0.022))
        for z in d.style((0.3, 0.6), (0.3,), (0.2, 0.5, 0.8))
    ]
    return Design(
        d.style("microwave", "toaster oven", "oven"),
        parts,
        {**FACING, AHEAD: "front, door, handle, open"},
        250,
    )


def fridge(d: Draw) -> Design:
    wide, deep, h = d(0.5, 0.8), d(0.55, 0.7), d(0.85, 1.9)
    split, side = h * d.style(0.66, 0.36), wide * d.style(0.4, -0.4)
    parts = [block((-deep, -0.05), wide, (0, h), 0.02)]
    parts += [block((-0.048, 0), wide, z, 0.35) for z in ((0.06, split - 0.008), (split + 0.008, h))]
    pulls = [_pull((side, split + s * 0.05), (side, split + s * 0.22 * h), 0.05) for s in (1, -1)]
    return Design(
        d.style("fridge", "refrigerator"),
        coloured(WHITE, *parts) + pulls,
        {**FACING, AHEAD: "front, door, handle, open"},
        110,
    )


def washing_machine(d: Draw) -> Design:
    deep, h, r = d(0.5, 0.65), d(0.8, 0.9), d(0.17, 0.23)
    parts = [block((-deep, 0), 0.6, (0, h), 0.04).painted(WHITE), *_feet(deep, 0.6, 0.02)]
    parts.append(
        lathe([(0, r), (0.035, 0.93 * r), (0.035, 0.75 * r), (0.005, 0.6 * r)])
        .convex()
        .forward()
        .at(z=0.48 * h)
    )
    parts += [
        _knob(d(0, 0.2), 0.9 * h, 0.03),
        block((0, 0.012), 0.17, (0.85 * h, 0.96 * h)).at(y=-0.18).detail(),
    ]
    return Design(d.style("washing machine", "dryer"), parts, {**FACING, AHEAD: "front, door, open"}, 220)


def toaster(d: Draw) -> Design:
    length, wide, h = d(0.22, 0.32), d(0.14, 0.19), d(0.15, 0.2)
    colour, drop, gap = d.any(STEEL, RED, WHITE), 0.3 * h, 0.028
    rail = (wide - 2 * gap) / 3
    parts = [block((-length, 0), wide, (0, h - 0.8 * drop), d(0.08, 0.2))]
    parts += [
        block((-length + 0.005, -0.005), rail, (0.4 * h, h), 0.35).at(y=y)
        for y in (0, rail + gap, -rail - gap)
    ]
    parts += [block((x, x + 0.05), wide, (0.4 * h, h), 0.35) for x in (-length, -0.05)]
    lever = block((0, 0.025), 0.04, (0.65 * h, 0.65 * h + 0.014), 0.3).painted(BLACK)
    parts = [*coloured(colour, *parts), lever, _knob(0, 0.25 * h, 0.016), *_feet(length, wide, 0.007)]
    return Design(
        "toaster",
        parts,
        {UP: "top, slots, opening", DOWN: "bottom", AHEAD: "front, lever", BEHIND: "back"},
        200,
    )


def coffee_maker(d: Draw) -> Design:
    wide, deep, h = d(0.13, 0.22), d(0.22, 0.32), d(0.25, 0.36)
    bay, hood, rounding = deep * d(0.4, 0.6), h * d(0.6, 0.75), d(0.1, 0.4)
    parts = [block((-deep, -bay), wide, (0, h), rounding), block((-deep, 0), wide, (0, 0.1 * h), 0.3)]
    parts += [
        block((-deep, -bay * d(0, 0.3)), wide, (hood, h), rounding),
        disc(0.015, 0.02).at(-bay / 2, 0, hood - 0.018),
    ]
    parts = coloured(BLACK, *parts)
    if d.chance(0.5):
        r, top = 0.46 * min(wide, bay), hood - 0.025
        carafe = lathe([(0.1 * h, 0.85 * r), (0.25 * h, r), (top, 0.7 * r)]).painted(GLASS)
        handle = side_handle(d, (0.2 * h, 0.9 * r), (0.92 * top, 0.7 * r), 0.04).painted(BLACK)
        turn = d(120, 240)
        parts += [p.turned("z", turn).at(x=-bay / 2) for p in (carafe, handle)]
    return Design(d.style("coffee maker", "coffee machine"), parts, FACING, 280)


def blender(d: Draw) -> Design:
    r, base, h, power = d(0.07, 0.1), d(0.11, 0.17), d(0.17, 0.24), d.style(2, 4)
    parts = [lathe([(0, r), (0.3 * base, r), (base, 0.65 * r)], power=power).painted(IRON)]
    parts.append(lathe([(base, 0.55 * r), (base + h, 0.82 * r)], power=power).painted(GLASS))
    lid = lathe([(0, 0.85 * r), (0.015, 0.85 * r), (0.016, 0.3 * r), (0.03, 0.3 * r)], power=power).at(
        z=base + h
    )
    parts += coloured(
        BLACK, lid, side_handle(d, (base + 0.25 * h, 0.58 * r), (base + 0.88 * h, 0.75 * r), 0.05)
    )
    return Design("blender", parts, {UP: "top, lid", DOWN: "bottom, base", BEHIND: "handle"}, 450)


def clothes_iron(d: Draw) -> Design:
    length, half, h = d(0.22, 0.3), d(0.05, 0.062), d(0.11, 0.15)
    rows = [(0, 0.85, 0.55), (0.3, 1.05, 0.45), (0.65, 0.85, 0.45), (0.9, 0.35, 0.3), (1, 0.04, 0.08)]
    body = bar([(t * length, w * half, z * h) for t, w, z in rows], power=2.8, smooth=True).convex()
    path = [
        (0.06 * length, 0, 0.3 * h),
        (0.02 * length, 0, 0.9 * h),
        (0.65 * length, 0, h),
        (0.8 * length, 0, 0.25 * h),
    ]
    parts = [body.floored(), sweep(path, d(0.014, 0.019))]
    labels = {UP: "top, handle", DOWN: "bottom, soleplate, press", AHEAD: "front, tip", BEHIND: "back"}
    return Design("iron", coloured(d.colour(), *parts), labels, 550)


def desk_fan(d: Draw) -> Design:
    r, count = d(0.08, 0.18), d.style(3, 4, 5)
    z = r * d(1.35, 1.9)
    blade = blob(0.03 * r, 0.28 * r, 0.42 * r, sides=8).turned("z", 25).at(z=0.48 * r)
    head = [arc(r, r, 0.05 * r, flat=d(2, 5)).forward(), *blade.around("x", count)]
    head.append(blob(0.42 * r, 0.28 * r, 0.28 * r, 2.6).at(x=-0.32 * r))
    stand = lathe([(0, r * d(0.55, 0.75)), (0.1 * r, 0.55 * r), (0.2 * r, 0.1 * r), (z, 0.09 * r)]).at(
        x=-0.38 * r
    )
    parts = coloured(WHITE, stand, *(p.at(z=z) for p in head))
    return Design(
        d.style("fan", "desk fan"), parts, {**FACING, AHEAD: "front, blow", DOWN: "bottom, base"}, 600
    )
