"""Things to wear and carry."""

import numpy as np

from sofar_agent.sim.generators.kit import *
from sofar_agent.spatial.poses import Array


def shoe(d: Draw) -> Design:
    style = d.style("sneaker", "shoe", "shoe", "boot", "slipper", "sandal", "high heel")
    half, toe, sole, spring = d(0.16, 0.2), d(0.1, 0.16), d(0.03, 0.08), d(0, 0.05)
    collar = {"boot": d(0.5, 1.1), "slipper": 0.03, "sandal": 0.02, "high heel": 0.2}.get(style, d(0.2, 0.36))
    heel = d(0.15, 0.32) if style == "high heel" else d.style(0, d(0, 0.06))
    instep = min(max(collar, 0.22), 0.36)
    outline = [
        (0, 0.3),
        (0.03, 0.62),
        (0.14, 0.8),
        (0.4, 0.8),
        (0.66, 1.03),
        (0.85, 0.85),
        (0.96, d(0.35, 0.6)),
        (1, 0.15),
    ]
    base = bar([(x, w * half, sole / 2, sole / 2) for x, w in outline], power=7, smooth=True)
    rows = [
        (0.42, 0.76, instep),
        (0.55, 0.9, 0.75 * instep),
        (0.7, 0.98, 1.15 * toe),
        (0.86, 0.8, toe),
        (0.98, 0.25, 0.5 * toe),
    ]
    if style in ("sandal", "high heel"):
        rows = (
            [(0.55, 0.9, 0.17), (0.75, 0.95, 0.12)] if style == "sandal" else [(0.65, 0.95, 0.12), *rows[3:]]
        )
    vamp = bar([(x, w * half, z, sole) for x, w, z in rows], power=2.4, smooth=True)
    upper = [vamp.floored(sole / 2)]
    if collar > 0.1:
        top = d(0.6, 0.75) if collar < 0.4 else d(0.75, 0.95)
        quarter = vessel(
            [(sole / 2, 0.8 * half), (sole + collar, top * half)], 0.02, depth=0.25 / (0.8 * half), power=2.5
        )
        upper.append(quarter.at(x=0.255))

    if collar > 0.1 and d.chance(0.45):
        # One smooth upper with laces, and a hollow that a scanner or a stuffing leaves shallow.
        high = min(collar, 0.4)
        heights = (0.6 * high, high * d(0.75, 0.95), high * d(0.5, 0.85), high * d(0.8, 1.15), 1.3 * toe, toe)
        shell = [
            (x, w * half, z, sole)
            for (x, w), z in zip(outline, (*heights, 0.7 * toe, 0.2 * toe), strict=True)
        ]
        upper[0] = bar(shell, power=d(2.3, 3.5), smooth=True).floored(sole / 2)
        upper.append(blob(0.1, 0.5 * half, 0.025).turned("y", d(25, 60)).at(0.48, 0, sole + 0.95 * high))

    def rise(points: Array) -> Array:
        return np.interp(points[:, 0], [0.15, 0.65, 0.8, 1], [heel, 0, 0, spring])

    parts = [
        p.bent("z", rise) for p in (base.painted(WHITE), *coloured(d.any(BROWN, BLACK, *BRIGHT), *upper))
    ]
    if heel:
        foot = half * (d(0.12, 0.45) if heel > 0.1 else 0.7)
        parts.append(lathe([(0, foot), (heel + 0.01, 0.7 * half)], sides=12).at(x=0.125).painted(BLACK))
    labels = {UP: "top, opening", DOWN: "bottom, sole", AHEAD: "front, toe, tip", BEHIND: "back, heel"}
    return Design(d.style(style, "shoe"), resized(d(0.17, 0.31), *parts), labels, 300)


def hat(d: Draw) -> Design:
    r, peaked = d(0.08, 0.1), d.chance(0.6)
    h = r * d(0.95, 1.35)
    crown = vessel(
        [(0, r * d(0.2, 0.4 if peaked else 0.85)), (0.2 * h, 0.85 * r), (0.6 * h, r), (h, r)],
        0.003,
        smooth=True,
    )
    if peaked:
        brim = blob(r * d(0.8, 1), 0.9 * r, 0.003, 2.6, sides=16).at(x=r)
        curl = d(0.5, 4)
        brim = brim.bent("z", lambda p: -curl * p[:, 1] ** 2).at(z=0.005)
    else:
        wide = r * d(0.15, 0.4)
        brim = arc(r + 0.9 * wide, r + 0.9 * wide, wide, flat=0.003 / wide)
    parts = coloured(d.colour(), crown.turned("x", 180).at(z=h), brim)
    labels = {
        UP: "top",
        DOWN: "bottom, opening",
        AHEAD: when(peaked, "front, brim, visor"),
        BEHIND: when(peaked, "back"),
    }
    return Design(d.style("cap", "baseball cap", "hat") if peaked else "hat", parts, labels, 350)


def glasses(d: Draw) -> Design:
    half, tall, r, length = d(0.024, 0.03), d(0.014, 0.025), d(0.0015, 0.0035), d(0.12, 0.15)
    edge = 2 * half + 0.008
    lens = blob(r, half, tall, d(2, 3.5), sides=14).at(y=half + 0.008).painted(IRON)
    path = [
        (0, edge, 0.5 * tall),
        (-0.75 * length, edge * d(0.9, 1.05), 0.5 * tall),
        (-length, 0.85 * edge, 0.5 * tall - d(0.005, 0.025)),
    ]
    frame = [
        *sweep(path, r, smooth=False, sides=6).pair(),
        rod((0, -0.012, 0.5 * tall), (0, 0.012, 0.5 * tall), r),
    ]
    labels = {**FACING, AHEAD: "front, lens, lenses", BEHIND: "back, arms"}
    return Design(d.style("glasses", "sunglasses"), [*lens.pair(), *coloured(BLACK, *frame)], labels, 1300)


def handbag(d: Draw) -> Design:
    half, depth = d(0.11, 0.2), d(0.25, 0.5)
    h, top = half * d(1.1, 2), d(0.8, 1.1)
    rows = [
        (0, 0.92 * half, 0.9 * half * depth),
        (0.1 * h, half, half * depth),
        (h, top * half, half * depth * d(0.3, 0.9)),
    ]
    strap = hoop(half * d(0.35, 0.6), half * d(0.4, 1.1), d(0.004, 0.008)).turned("z", 90)
    parts = [
        bar(rows, power=d(3.5, 8)).turned("y", -90),
        *(strap.at(s * 0.2 * half * depth, 0, 0.97 * h) for s in (1, -1)),
    ]
    labels = {UP: "top, handle, opening", DOWN: "bottom", AHEAD + BEHIND: "largest face"}
    return Design(d.style("handbag", "bag"), coloured(d.colour(), *parts), labels, 100)


def backpack(d: Draw) -> Design:
    h = d(0.3, 0.48)
    half, deep = h * d(0.32, 0.42), d(0.4, 0.62)
    rows = [(0, 0.1), (0, 0.95), (0.3, 1.03), (0.8, d(0.85, 1)), (1, d(0.5, 0.8)), (1, 0.05)]
    body = lathe([(z * h, g * half) for z, g in rows], depth=deep, power=d(3, 5), smooth=True)
    pocket = blob(d(0.03, 0.055), 0.75 * half, h * d(0.18, 0.3), 4).at(0.95 * deep * half, 0, 0.33 * h)
    x, slack = -0.8 * deep * half, d(0.05, 0.11)
    path = [
        (x, 0.35 * half, 0.88 * h),
        (x - slack, 0.4 * half, 0.85 * h),
        (x - slack, 0.55 * half, 0.35 * h),
        (x, 0.65 * half, 0.08 * h),
    ]
    loop = hoop(0.035, 0.045, 0.005).turned("z", 90).at(0.3 * x, 0, 0.98 * h)
    parts = coloured(d.colour(), body, pocket) + coloured(BLACK, loop, *sweep(path, 0.006, flat=4).pair())
    return Design(
        d.style("backpack", "bag"), parts, {**FACING, UP: "top, handle", BEHIND: "back, straps"}, 60
    )
