"""Pans, pots and other containers. A single handle is at -x."""

import numpy as np

from sofar_agent.sim.generators.kit import *

SHEET_METAL_KG_M3 = 2700


def _lid(d: Draw, r: float) -> list[Part]:
    dome = r * d(0.06, 0.3)
    shell = vessel([(0, 0.2 * r), (0.35 * dome, 0.65 * r), (dome, r), (dome + 0.005, r)], 0.003)
    knob = lathe([(0, 0.008), (0.012, 0.007), (0.015, d(0.014, 0.024)), (d(0.022, 0.03), 0.015)], sides=12)
    strap = hoop(0.035, 0.028, 0.004, flat=2).at(z=-0.003)
    cover = shell.convex().turned("x", 180).at(z=dome + 0.005).painted(STEEL)
    return [cover, d.style(knob, knob, strap).at(z=dome + 0.004).painted(BLACK)]


def pan(d: Draw) -> Design:
    r, deep = d(0.07, 0.15, 0.1), not d.chance(0.65)
    h, foot = r * (d(0.7, 1.3) if deep else d(0.25, 0.48)), r * (d(0.85, 0.95) if deep else d(0.65, 0.88))
    body = vessel(
        [(0, foot), (0.3 * h, (foot + 2 * r) / 3), (h, r)], d(0.002, 0.004), power=d.style(2, 2, 2, 2, 4)
    )
    length, half, rise = d(0.11, 0.21), d(0.011, 0.018), d(0, 0.035)
    rows = [(-1, 0.5), (-0.95, 1), (-0.65, 1.1), (-0.25, 0.75), (0, 0.8)]
    thick = half * d(0.3, 0.7)
    handle = bar([(t * length, g * half, thick, -t * rise) for t, g in rows], smooth=True, power=3)
    parts = [body.painted(IRON), handle.at(-r + 0.003, 0, h - thick - 0.004).painted(BLACK)]
    lidded = d.chance(0.2)
    if lidded:
        parts += [p.at(z=h) for p in _lid(d, r)]
    if d.chance(0.2):
        parts.append(arc(0.03, 0.035, 0.005, -90, 90).at(0.94 * r, 0, h - 0.007).painted(BLACK))
    labels = {UP: "top, lid" if lidded else "top, opening", DOWN: "bottom", BEHIND: "handle, grip"}
    name = d.style("saucepan", "pot", "pan") if deep else d.style("pan", "frying pan", "skillet")
    return Design(name, parts, labels, 1500 if lidded else SHEET_METAL_KG_M3)


def pot(d: Draw) -> Design:
    r = d(0.07, 0.14, 0.085)
    h = r * d(0.7, 1.7)
    body = vessel([(0, r * d(0.75, 0.95)), (0.15 * h, 0.96 * r), (h, r)], 0.003).painted(d.any(STEEL, RED))
    ear = arc(d(0.025, 0.04), d(0.025, 0.04), d(0.004, 0.008), 0, 180).at(0, 0.93 * r, h * d(0.75, 0.92))
    lidded = d.chance(0.45)
    parts = [body, *ear.painted(BLACK).pair(), *(p.at(z=h) for p in _lid(d, r) if lidded)]
    labels = {UP: "top, lid" if lidded else "top, opening", DOWN: "bottom", LEFT + RIGHT: "handle, handles"}
    return Design(d.style("pot", "cooking pot"), parts, labels, SHEET_METAL_KG_M3)


def pot_lid(d: Draw) -> Design:
    return Design(
        d.style("lid", "pot lid"), _lid(d, d(0.06, 0.15)), {UP: "top, handle, knob", DOWN: "bottom"}, 2400
    )


def kettle(d: Draw) -> Design:
    r = d(0.06, 0.085)
    h, top = r * d(2, 3), r * d(0.62, 0.95)
    belly = (r + top) / 2 * d(1, 1.15)
    body = lathe(
        [(0, r), (0.08 * h, r), (0.5 * h, belly), (0.96 * h, top), (h, 0.9 * top), (1.05 * h, 0.2 * top)]
    )
    beak = bar([(0.7 * top, 0.4 * top, 0.13 * h, 0.85 * h), (top + d(0.015, 0.03), 0.006, 0.005, 0.965 * h)])
    neck = [(0.9 * r, 0, 0.15 * h), (1.5 * r, 0, 0.15 * h), (1.4 * r, 0, 0.9 * h), (1.9 * r, 0, 0.9 * h)]
    parts = coloured(STEEL, body, d.style(beak, beak, beak, sweep(neck, 0.006)))
    parts.append(side_handle(d, (0.18 * h, 0.9 * r), (0.9 * h, 0.9 * top), r * d(0.6, 0.85)).painted(BLACK))
    if d.chance(0.5):
        parts.append(disc(0.012, 0.015).at(z=1.04 * h).painted(BLACK))
    labels = {UP: "top, lid", DOWN: "bottom", AHEAD: "spout, pour out, front", BEHIND: "handle, back"}
    return Design(d.style("kettle", "electric kettle", "coffee pot"), parts, labels, 350)


def watering_can(d: Draw) -> Design:
    r = d(0.055, 0.1)
    h, top, reach = r * d(1.6, 2.6), r * d(0.8, 1), r * d(2.3, 3.5)
    body = vessel([(0, r), (h, top)], 0.003, depth=d(0.65, 1)).turned("z", 90)
    end = np.array([reach, 0, h * d(0.9, 1.15)])
    parts = [body, rod((0.9 * r, 0, 0.2 * h), tuple(end), 0.2 * r, 0.08 * r)]
    parts.append(side_handle(d, (0.2 * h, 0.96 * r), (0.9 * h, 0.96 * top), r * d(0.6, 0.9)))
    if d.chance(0.5):
        parts.append(rod(tuple(end), tuple(end + 0.25 * r * np.array([1, 0, 0.7])), 0.08 * r, 0.3 * r))
    labels = {**OPEN, AHEAD: "spout, nozzle, pour out, front", BEHIND: "handle, back"}
    return Design("watering can", coloured(d.colour(), *parts), labels, 950)


def bucket(d: Draw) -> Design:
    r, handled = d(0.06, 0.15, 0.08), d.chance(0.5)
    h = r * d(1.5, 2.6)
    rim = r * d(1, 1.08)
    parts = [vessel([(0, r * d(0.62, 0.88)), (0.88 * h, r), (0.89 * h, rim), (h, rim)], 0.003)]
    if handled:
        parts.append(hoop(rim, r * d(0.9, 1.2), 0.004).at(z=0.92 * h))
    name = "bucket" if handled else d.style("flower pot", "planter", "waste bin", "trash can")
    return Design(
        name,
        coloured(d.colour(), *parts),
        {UP: "top, opening" + when(handled, "handle"), DOWN: "bottom"},
        950,
    )


def basket(d: Draw) -> Design:
    r, depth = d(0.09, 0.2, 0.12), d(0.6, 0.9)
    h = r * d.style(d(0.5, 1.1), d(0.5, 1.1), d(0.12, 0.4))
    profile = [(0, r * d(0.75, 0.95)), (0.85 * h, 0.96 * r), (0.87 * h, r), (h, r)]
    body = vessel(profile, d(0.003, 0.006), depth=depth, power=d(3, 9)).painted(
        WOOD, mottled(WOOD, BROWN, 60, 24)
    )
    name = d.style("tray", "baking dish") if h < 0.45 * r else d.style("basket", "storage bin", "container")
    return Design(name, [body], OPEN, 600)


def cutting_board(d: Draw) -> Design:
    length, thick = d(0.2, 0.35), d(0.008, 0.02)
    half, neck = length * d(0.27, 0.38), d(0.016, 0.025)
    outline = [
        (-d(0.07, 0.11), 0.6 * neck),
        (-0.06, 1.2 * neck),
        (-0.01, neck),
        (0.015, 0.9 * half),
        (0.04, half),
    ]
    outline += [(length - 0.015, half), (length, 0.85 * half)]
    board = slab([(x, -w, w) for x, w in outline], thick).painted(WOOD, GRAIN)
    return Design("cutting board", [board], {BEHIND: "handle", UP + DOWN: "largest face"})
