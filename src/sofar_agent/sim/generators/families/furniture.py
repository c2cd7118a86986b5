"""Furniture, facing +x."""

import numpy as np

from sofar_agent.sim.generators.kit import *


def _legs(d: Draw, deep: float, wide: float, h: float) -> list[Part]:
    r, splay = d(0.012, 0.03), d.style(0, 0, d(0, 0.12)) * h
    leg = lathe([(0, r * d(0.6, 1)), (h, r)], power=d.style(12, 2), sides=8)
    leg = leg.warped(lambda p: p + np.outer(1 - p[:, 2] / h, [splay, splay, 0]))
    return leg.at(deep / 2 - 1.3 * r, wide / 2 - 1.3 * r).four()


def chair(d: Draw) -> Design:
    deep, wide, seat, tall, thick = d(0.38, 0.5), d(0.38, 0.52), d(0.4, 0.48), d(0.3, 0.6), d(0.02, 0.07)
    parts = [cuboid(deep, wide, thick, 0.35).at(z=seat - thick)]
    if d.chance(0.8):
        parts += _legs(d, deep, wide, seat - thick / 2)
    else:
        spoke = rod((0, 0, 0.09), (0.3, 0, 0.03), 0.022)
        parts += [disc(0.028, seat - 0.08).at(z=0.07), *spoke.around("z", 5)]
    back = block((0, 0.03), 0.035, (-0.02, tall)).at(y=wide / 2 - 0.02).pair()
    low = tall * d.style(0.55, 0, 0.8)
    back.append(block((0, max(0.02, thick)), wide, (low, tall), 0.35))
    if low > 0.7 * tall:
        back += [block((0.005, 0.02), 0.035, (0, low)).at(y=y * wide) for y in (-0.22, 0, 0.22)]
    lean = d(0, 14)
    parts += [p.turned("y", -lean).at(-deep / 2, 0, seat) for p in back]
    if d.chance(0.3):
        path = [
            (-deep / 2, wide / 2, seat + 0.2),
            (0.35 * deep, wide / 2, seat + 0.2),
            (0.35 * deep, wide / 2, seat - thick),
        ]
        parts += sweep(path, 0.02, smooth=False).pair()
    return Design(
        "chair",
        coloured(WOOD, *parts),
        {**FACING, AHEAD: "front, sit", BEHIND: "back, backrest", DOWN: "bottom, legs"},
        450,
    )


def sofa(d: Draw) -> Design:
    seats, deep, seat, h, arm = d.style(2, 1, 3), d(0.75, 0.95), d(0.38, 0.46), d(0.7, 0.95), d(0.1, 0.24)
    each, lift, soft = d(0.52, 0.65), d(0.03, 0.15), d(0.15, 0.45)
    wide = seats * each + 2 * arm
    parts = [
        cuboid(deep, wide, seat - 0.1 - lift).at(z=lift),
        block((-deep / 2, 0.22 - deep / 2), wide, (lift, h), soft),
    ]
    parts += cuboid(deep, arm, seat + d(0.1, 0.25) - lift, soft).at(0, (wide - arm) / 2, lift).pair()
    parts += [
        cuboid(deep - 0.2, each, 0.13, soft).at(0.11, (i - (seats - 1) / 2) * each, seat - 0.12)
        for i in range(seats)
    ]
    parts = coloured(d.colour(), *parts) + coloured(BROWN, *_legs(d, deep, wide, lift + 0.01))
    labels = {**FACING, AHEAD: "front, sit", BEHIND: "back, backrest"}
    return Design("armchair" if seats == 1 else d.style("sofa", "couch"), parts, labels, 55)


def table(d: Draw) -> Design:
    stool = d.chance(0.3)
    deep, h, thick = d(0.3, 0.4) if stool else d(0.5, 0.9), d(0.4, 0.76), d(0.02, 0.05)
    if d.chance(0.65):
        wide = deep * (1 if stool else d(1, 2))
        parts = [cuboid(deep, wide, thick).at(z=h), *_legs(d, 0.92 * deep, 0.92 * wide, h + 0.005)]
    else:
        pedestal = lathe([(0, 0.3 * deep), (0.02, 0.3 * deep), (0.05, 0.03), (h, 0.03)])
        parts = [
            disc(deep / 2, thick, sides=24).at(z=h),
            *d.style([pedestal], _legs(d, 0.65 * deep, 0.65 * deep, h + 0.005)),
        ]
    return Design(
        "stool" if stool else d.style("table", "desk"),
        coloured(WOOD, *parts),
        {UP: "top", DOWN: "bottom, legs"},
        500,
    )


def cabinet(d: Draw) -> Design:
    deep, wide, h, lift = d(0.35, 0.55), d(0.4, 1), d(0.45, 1.2), d(0.03, 0.14)
    parts = [cuboid(deep, wide, h, 0.01).at(z=lift), cuboid(deep + 0.03, wide + 0.03, 0.02).at(z=lift + h)]
    parts += _legs(d, deep, wide, lift + 0.005)
    drawers, x = d.style(3, 2, 4, 0, 0), deep / 2
    if drawers:
        step = h / drawers
        front = block((x, x + 0.018), 0.93 * wide, (0.06 * step, 0.94 * step))
        pull = block((x, x + 0.05), d.style(0.14, 0.035), (0.5 * step, 0.5 * step + 0.025), 0.3)
        fronts, pulls = ([p.at(z=lift + i * step) for i in range(drawers)] for p in (front, pull))
    else:
        fronts = block((x, x + 0.018), 0.47 * wide, (lift + 0.02, lift + h - 0.02)).at(y=0.245 * wide).pair()
        pulls = block((x, x + 0.05), 0.02, (lift + 0.55 * h, lift + 0.55 * h + 0.12), 0.3).at(y=0.05).pair()
    labels = {**FACING, AHEAD: "front, handle, open, " + ("drawer, pull out" if drawers else "door")}
    name = d.style("cabinet", "dresser", "nightstand") if drawers else d.style("cabinet", "cupboard")
    return Design(name, coloured(WOOD, *parts, *fronts) + coloured(IRON, *pulls), labels, 130)


def bookshelf(d: Draw) -> Design:
    deep, wide, h, shelves = d(0.22, 0.4), d(0.5, 1), d(0.7, 1.9), d.style(4, 3, 5)
    board = cuboid(deep, wide, 0.02)
    parts = [board.at(z=z) for z in np.linspace(0.07, h - 0.02, shelves + 1)]
    parts += [*cuboid(deep, 0.02, h).at(y=wide / 2).pair(), cuboid(0.01, wide, h).at(x=-deep / 2)]
    return Design(
        d.style("bookshelf", "shelf"), coloured(WOOD, *parts), {**FACING, AHEAD: "front, opening"}, 500
    )


def picture_frame(d: Draw) -> Design:
    h, lean, rim = d(0.13, 0.26), d(8, 20), d(0.012, 0.028)
    wide = h * d.style(0.75, 1.3)
    face = [block((0, 0.012), wide, (z, z + rim)) for z in (0, h - rim)]
    face = coloured(BROWN, *face, *block((0, 0.012), rim, (0, h)).at(y=(wide - rim) / 2).pair())
    face.append(block((0, 0.004), wide - rim, (rim / 2, h - rim / 2)).painted(GLASS))
    prop = sweep([(-0.6 * h * np.tan(np.radians(lean)), 0, 0.6 * h), (-0.5 * h, 0, 0.002)], 0.004, power=4)
    parts = [*(p.turned("y", -lean) for p in face), prop.scaled(1, 4, 1).painted(BLACK)]
    return Design(d.style("picture frame", "photo frame"), parts, {**FACING, AHEAD: "front, picture"}, 600)
