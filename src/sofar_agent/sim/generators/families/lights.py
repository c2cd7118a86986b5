"""Things that give light."""

import numpy as np

from sofar_agent.sim.generators.kit import *


def desk_lamp(d: Draw) -> Design:
    foot, h, reach = d(0.055, 0.09), d(0.22, 0.42), d(0.05, 0.2)
    r, deep, pitch = d(0.04, 0.075), d(0.07, 0.12), d(15, 85, 50)
    path = [(-0.4 * foot, 0, 0.01), (-0.4 * foot - d(0, 0.08), 0, h * d(0.55, 0.95)), (reach, 0, h)]
    shade = vessel([(0, 0.35 * r), (0.3 * deep, 0.42 * r), (0.55 * deep, r * d(0.65, 0.9)), (deep, r)], 0.002)
    head = [shade.convex().painted(d.colour()), ball(0.4 * r).at(z=0.65 * deep).painted(WHITE).detail()]
    parts = [lathe([(0, foot), (0.012, foot), (d(0.016, 0.035), 0.4 * foot)], power=d.style(2, 2, 5))]
    parts = coloured(IRON, *parts, sweep(path, d(0.005, 0.01), smooth=d.chance(0.5)))
    parts += [p.at(z=-0.15 * deep).turned("y", 90 + pitch).at(reach, 0, h) for p in head]
    beam = towards(np.cos(np.radians(pitch)), 0, -np.sin(np.radians(pitch)))
    labels = {**FACING, DOWN: "bottom, base", beam: "light, illumination, bulb"}
    return Design(d.style("desk lamp", "lamp"), parts, labels, 2000)


def table_lamp(d: Draw) -> Design:
    r, h = d(0.08, 0.16), d(0.15, 0.32)
    foot, tall = r * d(0.4, 0.7), r * d(1, 1.7)
    pole = [(0, foot), (0.015, foot), (0.025, 0.008), (h + 0.5 * tall, 0.008)]
    urn = [
        (0, 0.7 * foot),
        (0.3 * h, 1.2 * foot),
        (0.7 * h, 0.6 * foot),
        (0.85 * h, 0.012),
        (h + 0.5 * tall, 0.012),
    ]
    shade = vessel([(0, r * d(0.5, 0.95)), (tall, r)], 0.002).convex().turned("x", 180).at(z=h + tall)
    parts = [lathe(d.style(urn, pole)).painted(d.colour()), shade.painted(WHITE)]
    return Design(d.style("table lamp", "lamp"), parts, {UP: "top, shade", DOWN: "bottom, base"}, 900)


def flashlight(d: Draw) -> Design:
    r = d(0.01, 0.021, 0.016)
    length, head, flare = r * d(5.5, 10), r * d(1.2, 2), r * d(0.5, 2.2)
    end, tail = length + flare + r * d(0.8, 1.8), r * d(1, 1.12)
    rows = [
        (0, 0.8 * r),
        (0.2 * r, tail),
        (r, tail),
        (1.1 * r, r),
        (length, r),
        (length + flare, head),
        (end, head),
    ]
    body = lathe([*rows, (end, 0.88 * head), (end - 0.25 * r, 0.85 * head)], sides=16).forward()
    parts = [
        body.painted(d.any(BLACK, RED, BLUE)),
        blob(0.6 * r, 0.4 * r, 0.25 * r).at(0.8 * length, 0, r).detail(),
    ]
    parts.append(disc(0.84 * head, 0.05 * r).at(z=end - 0.25 * r).forward().painted(WHITE).detail())
    labels = {AHEAD: "front, head, lens, light, illumination", BEHIND: "back, handle, grip"}
    return Design(d.style("flashlight", "torch"), parts, labels, 1200)


def light_bulb(d: Draw) -> Design:
    r, neck = d(0.02, 0.036, 0.03), d(0.4, 0.5)
    h = d(2.4, 3.2)
    glass = lathe(
        [(0, neck), (0.25 * h, 1.15 * neck), (h - 1.3, 1.05), (h - 0.5, 1.02), (h, 0.5), (h, 0.03)],
        smooth=True,
    )
    thread = [(z, neck * (0.95 - 0.1 * (i % 2))) for i, z in enumerate(np.linspace(-0.7, 0, 9))]
    parts = [glass.painted(WHITE), lathe([(-0.95, 0.12), *thread], sides=12).convex().painted(STEEL)]
    labels = {UP: "top, light, illumination", DOWN: "bottom, base, socket, screw in, plug-in"}
    return Design(d.style("light bulb", "bulb"), resized(r, *parts), labels, 300)


def candle(d: Draw) -> Design:
    r, h = d(0.012, 0.04, 0.028), d(0.06, 0.16)
    parts = [
        lathe([(0, r), (h, r * d(0.85, 1)), (h, 0.75 * r), (h - 0.003, 0.4 * r)]).convex().painted(WHITE)
    ]
    parts.append(rod((0, 0, h - 0.004), (0.001, 0, h + d(0.008, 0.015)), 0.0012).painted(BLACK).detail())
    if r < 0.022:
        foot = d(0.035, 0.055)
        parts.append(
            lathe([(-0.04, foot), (-0.034, foot), (-0.025, 0.6 * r), (0, 1.4 * r), (0.012, 1.4 * r)]).painted(
                BRASS
            )
        )
    return Design("candle", parts, {UP: "top, wick, light", DOWN: "bottom, base"}, 900)
