"""Things for washing and grooming."""

import numpy as np

from sofar_agent.sim.generators.kit import *


def toothbrush(d: Draw) -> Design:
    length, r, head = d(0.13, 0.17), d.style(d(0.005, 0.008), d(0.005, 0.008), d(0.01, 0.014)), d(0.016, 0.03)
    flat, wave = d(0.55, 1), d(0, 0.006)
    rows = [
        (-1, 0.5 * r, 0),
        (-0.95, r, 0),
        (-0.65, 1.1 * r, wave),
        (-0.4, 0.9 * r, wave),
        (-0.25, 0.003, 0),
        (0, 0.0028, 0),
    ]
    body = bar([(t * length, w, w * flat, z) for t, w, z in rows], smooth=True)
    parts = coloured(d.colour(), body, blob(0.6 * head, 0.0065, 0.0026, 3).at(x=0.5 * head))
    parts.append(block((0.05 * head, head), 0.01, (0.001, d(0.01, 0.014)), 0.2).painted(WHITE))
    return Design(
        "toothbrush", parts, {AHEAD: "head, tip", BEHIND: "handle, grip", UP: "bristles, brush"}, 1000
    )


def tube(d: Draw) -> Design:
    r = d(0.012, 0.025, 0.017)
    length, cap, fat = r * d(5, 10), d(0.014, 0.028), d.style(d(0.45, 0.7), d(0.8, 1))
    rows = [
        (-length, 1.5 * r, 0.0008),
        (-0.95 * length, 1.5 * r, 0.0015),
        (-0.55 * length, 1.28 * r, 0.62 * r),
    ]
    rows += [(-0.2 * length, 1.08 * r, 0.92 * r), (0, r, r), (0.25 * r, 0.4 * r, 0.4 * r)]
    colour = d.colour()
    parts = [bar(rows).painted(WHITE, banded(WHITE, (0.3, 0.75, colour)))]
    parts.append(
        lathe([(0.15 * r, fat * r), (cap, fat * r * d(0.85, 1.1))], sides=16).forward().painted(colour)
    )
    labels = {AHEAD: "cap, top, opening, nozzle, squeeze out", BEHIND: "bottom, sealed end"}
    return Design(d.style("toothpaste", "tube", "hand cream", "glue tube"), parts, labels, 1000)


def hairbrush(d: Draw) -> Design:
    long, half, tall = d(0.035, 0.06), d(0.015, 0.04), d(0.012, 0.028)
    back = blob(long, half, d(0.005, 0.009), d(2, 4), sides=16).at(x=0.9 * long)
    parts = coloured(d.colour(), back, grip(d, d(0.1, 0.18), d(0.009, 0.015), d(0.5, 0.9)).at(x=0.005))
    tuft = lathe([(0, 0.75 * half), (tall, half * d(0.75, 1.05))], depth=long / half, power=d(2, 4), sides=16)
    parts.append(tuft.at(0.9 * long, 0, 0.002).painted(BLACK, mottled(BLACK, GREY, 64, 2)))
    labels = {AHEAD: "head", BEHIND: "handle, grip", UP: "bristles, brush"}
    return Design(d.style("hairbrush", "brush", "dish brush"), parts, labels, 500)


def comb(d: Draw) -> Design:
    length, deep, handled = d(0.1, 0.16), d(0.018, 0.035), d.chance(0.5)
    count = int(d(14, 26))
    tooth = block((0, 0.6 * length / count), deep, (-0.001, 0.001), 0.3).at(y=-deep / 2).detail()
    spine = slab([(0, 0, 0.007), (0.5 * length, 0, d(0.008, 0.014)), (length, 0, 0.007)], 0.004, smooth=True)
    teeth = [tooth.at(x=x) for x in np.linspace(0, length * (1 - 0.6 / count), count)]
    parts = [joined([spine, *teeth]).convex()]
    if handled:
        parts.append(grip(d, d(0.07, 0.1), 0.01, 0.25).at(0.003, 0.001))
    return Design(
        "comb", coloured(d.colour(), *parts), {RIGHT: "teeth", LEFT: "spine", BEHIND: when(handled, "handle")}
    )


def razor(d: Draw) -> Design:
    drop = d(0.005, 0.018)
    parts = [grip(d, d(0.085, 0.11), d(0.004, 0.008)), rod((-0.003, 0, 0), (0.018, 0, -drop), 0.003, 0.005)]
    head = cuboid(d(0.01, 0.018), 0.04, 0.006, 0.3).turned("y", -d(10, 45)).at(0.021, 0, -drop - 0.005)
    labels = {AHEAD: "head, blade, shave", BEHIND: "handle, grip"}
    return Design("razor", [*coloured(d.colour(), *parts), head.painted(STEEL)], labels, 1100)


def hair_dryer(d: Draw) -> Design:
    r, reach, h = d(0.033, 0.048), d(0.08, 0.15), d(0.12, 0.16)
    mouth, rear = r * d(0.55, 0.8), r * d(1, 1.7)
    barrel = vessel(
        [(-rear, 0.5 * r), (-0.8 * rear, r), (0.2 * reach, r), (0.8 * reach, mouth), (reach, mouth)],
        0.003,
        smooth=True,
        floor=rear + reach,
    )
    handle = grip(d, h, d(0.015, 0.02), 1.15).turned("y", -90 + d(0, 15))
    labels = {AHEAD: "front, nozzle, blow", BEHIND: "back", UP: "top", DOWN: "bottom, handle, grip"}
    return Design("hair dryer", coloured(d.colour(), barrel.convex().forward(), handle), labels, 600)


def sponge(d: Draw) -> Design:
    x = d(0.08, 0.14, 0.1)
    y, z = x * d(0.55, 0.8, 0.62), x * d(0.12, 0.4)
    name, colour = d.style(("sponge", YELLOW), ("sponge", BLUE), ("soap", WHITE), ("eraser", RED))
    body = cuboid(x, y, z, d(0.1, 0.45)).painted(colour, mottled(colour, BROWN, 64, 32, 0.2))
    return Design(name, [body], box_labels((x, y, z), ends=False), 100 if name == "sponge" else 900)


def paper_roll(d: Draw) -> Design:
    r, core, h = d(0.04, 0.062), d(0.018, 0.023), d.style(0.1, 0.1, d(0.2, 0.28))
    wall = (r - core) / 2
    roll = reel(core + wall, wall, h / 2, 20).painted(WHITE)
    name = "toilet paper" if h < 0.15 else "paper towel roll"
    return Design(name, [roll], {UP + DOWN: "top, bottom, hole, flat end"}, 130)
