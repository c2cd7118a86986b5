"""Cutlery and kitchen utensils, lying with the working end at +x."""

import numpy as np

from sofar_agent.sim.generators.kit import *


def _haft(d: Draw, length: float, half: float, neck: float, lift: float) -> list[Part]:
    """A handle from x = -length to 0: moulded, or stamped from sheet. It arches up by `lift`."""
    moulded = d.chance(0.55)
    thick = half * d(0.4, 0.8, 0.62) if moulded else d(0.001, 0.0025)
    waist, butt, rise = d(0.5, 1, 0.8), d(0.4, 0.9), lift * d(0, 1.5, 0.15)
    start = -length * d(0.12, 0.35, 0.3)
    rows = [
        (-length, butt * half, 0.7 * thick, rise),
        (-0.95 * length, half, thick, rise),
        (-0.7 * length, half, thick, 0.6 * rise + 0.3 * lift),
        (start, waist * half if moulded else neck, thick, lift),
    ]
    thin = min(thick, 0.002)
    throat = [(start - 0.004, neck, thin, lift), (0.5 * start, neck, thin, lift), (0.004, 1.2 * neck, thin)]
    colour = d.any(BLACK, RED, BLUE) if moulded else STEEL
    return [bar(rows, smooth=True, power=3).painted(colour), bar(throat, smooth=True, power=4).painted(STEEL)]


def knife(d: Draw) -> Design:
    length, half = d(0.08, 0.13, 0.1), d(0.007, 0.014, 0.011)
    reach, wide = length * d(0.7, 1.9, 1.15), half * d(1.4, 4, 2.6)
    pointed = [(0, -wide, 0), (0.45, -wide, 0), (0.75, -0.75 * wide, 0), (0.92, -0.4 * wide, -0.05 * wide)]
    pointed.append((1, -0.18 * wide, -0.14 * wide))
    wide_end = min(wide, 2.3 * half)
    rounded: list[tuple[float, float, float]] = [
        (0, -1.3 * half, 0),
        (0.3, -wide_end, 0),
        (0.75, -wide_end, 0),
        (0.94, -0.7 * wide_end, 0),
    ]
    rounded.append((1, -0.35 * wide_end, -0.15 * wide_end))
    sheepsfoot: list[tuple[float, float, float]] = [
        (0, -wide, 0),
        (0.8, -wide, 0),
        (0.94, -wide, -0.35 * wide),
        (1, -0.95 * wide, -0.8 * wide),
    ]
    outline = d.style(pointed, pointed, rounded, rounded, sheepsfoot)
    blade = slab([(t * reach - 0.002, low, high) for t, low, high in outline], d(0.0015, 0.004, 0.003))
    handle = grip(d, length, half, d(0.25, 0.8, 0.7)).painted(d.any(BLACK, BROWN))
    parts = [handle, blade.at(y=0.75 * half).painted(STEEL)]
    labels = {
        AHEAD: "blade, tip, point, stab",
        BEHIND: "handle, grip",
        RIGHT: "cutting edge, cut",
        LEFT: "spine",
    }
    return Design(d.style("knife", "knife", "kitchen knife", "table knife"), parts, labels, 2200)


def fork(d: Draw) -> Design:
    half, palm, reach = d(0.01, 0.016, 0.015), d(0.015, 0.03), d(0.028, 0.055, 0.045)
    dip, thin, count = d(0.002, 0.009, 0.003), d(0.001, 0.002, 0.0017), d.style(4, 4, 4, 3)
    rows = [(0, 0.3 * half, thin), (0.5 * palm, 0.9 * half, thin, -0.7 * dip), (palm, half, thin, -dip)]
    w = half / count * d(0.55, 0.95, 0.58)
    tine = [(palm, w, thin, -dip), (palm + 0.5 * reach, 0.85 * w, thin, -0.8 * dip)]
    prong = bar([*tine, (palm + reach, 0.3 * w, 0.6 * thin, 0.5 * dip)], power=4, sides=8)
    head = [bar(rows, power=6), *(prong.at(y=y) for y in np.linspace(w - half, half - w, count))]
    parts = _haft(d, d(0.09, 0.15), d(0.005, 0.011, 0.009), 0.3 * half, d(0.002, 0.01, 0.003))
    labels = {AHEAD: "tines, prongs, tip, head, stab", BEHIND: "handle, grip"}
    return Design("fork", [*parts, *coloured(STEEL, *head)], labels, 2500)


def spoon(d: Draw) -> Design:
    half, long = d(0.013, 0.028, 0.021), d(1.1, 1.7, 1.45)
    deep, egg = half * d(0.3, 0.55, 0.4), d(0, 0.22)
    profile = [(0, 0.2 * half), (0.25 * deep, 0.58 * half), (0.6 * deep, 0.85 * half), (deep, half)]
    cupped = vessel(profile, d(0.001, 0.002), depth=long).convex()
    cupped = cupped.bent("y", lambda p: -egg * p[:, 0] * p[:, 1] / (half * long))
    parts = _haft(d, half * d(4.5, 8.5, 5.8), half * d(0.25, 0.5, 0.42), 0.17 * half, d(0.002, 0.012, 0.002))
    parts.append(cupped.at(half * long, 0, -deep).painted(STEEL))
    labels = {AHEAD: "bowl, head, tip, scoop", BEHIND: "handle, grip", UP: "top, opening", DOWN: "bottom"}
    return Design(d.style("spoon", "spoon", "teaspoon", "serving spoon"), parts, labels, 2500)


def spatula(d: Draw) -> Design:
    half, reach, thin = d(0.022, 0.048), d(0.07, 0.12), d(0.001, 0.0035)
    heel, length = d(0.55, 1), d(0.16, 0.25)
    if d.chance(0.5):
        count = d.style(4, 3, 5)
        w = half / count * d(0.6, 0.85)
        slat = bar([(0.2 * reach, w, thin), (0.85 * reach, w, thin)], power=8, sides=8)
        ends = [[(0, 0.4 * half, thin), (0.08 * reach, 0.9 * half, thin), (0.22 * reach, half, thin)]]
        ends.append([(0.83 * reach, half, thin), (reach, half, 0.5 * thin)])
        head = [slat.at(y=y) for y in np.linspace(w - half, half - w, count)]
        head += [bar(rows, power=10) for rows in ends]
    else:
        outline = [(0, 0.25), (0.12, heel), (0.5, (1 + heel) / 2), (0.92, 1), (1, d(0.6, 1))]
        head = [bar([(t * reach, w * half, thin) for t, w in outline], power=8)]
    tilt = d.style(d(0, 30, 12), 0)
    parts = [p.turned("y", -tilt) for p in coloured(BLACK, *head)]
    parts += _haft(d, length, d(0.008, 0.016), d(0.004, 0.011), d(0, 0.02))
    labels = {AHEAD: "blade, head, tip, flip", BEHIND: "handle, grip"}
    return Design(d.style("spatula", "spatula", "turner"), parts, labels, 1100)


def ladle(d: Draw) -> Design:
    r, length, slope = d(0.025, 0.048, 0.031), d(0.1, 0.28), np.radians(d(0, 35, 12))
    deep = r * d(0.6, 1.2)
    cupped = vessel([(0, 0.35 * r), (0.3 * deep, 0.9 * r), (deep, r)], 0.002, smooth=True).painted(STEEL)
    haft = _haft(d, length, d(0.007, 0.013), d(0.003, 0.007), 0.001)
    parts = [cupped, *(p.turned("y", np.degrees(slope)).at(-r - 0.002, 0, deep - 0.002) for p in haft)]
    back = towards(-np.cos(slope), 0, np.sin(slope))
    labels = {**OPEN, back: "handle, grip", towards(np.cos(slope), 0, -np.sin(slope)): "bowl, head, scoop"}
    return Design(d.style("ladle", "ladle", "scoop", "measuring spoon"), parts, labels, 2000)


def whisk(d: Draw) -> Design:
    reach, wide, count = d(0.1, 0.17), d(0.022, 0.04), d.style(4, 3, 5)
    side = [(0, 0.004, 0), (0.75 * reach, 1.3 * wide, 0), (reach, 0.6 * wide, 0)]
    wire = sweep([*side, *((x, -y, z) for x, y, z in side[::-1])], d(0.001, 0.002), sides=4).convex()
    wires = [wire.turned("x", 180 * i / count).painted(STEEL) for i in range(count)]
    handle = grip(d, d(0.09, 0.14), d(0.008, 0.015)).painted(d.colour())
    return Design("whisk", [handle, *wires], {AHEAD: "head, wires, stir", BEHIND: "handle, grip"}, 1500)


def tongs(d: Draw) -> Design:
    length, gape, half = d(0.18, 0.32), d(0.015, 0.05, 0.025), d(0.007, 0.013)
    rows = [(0, 0.004, half, 0, 0.003), (0.7 * length, 0.002, half, 0, 0.85 * gape)]
    rows += [(0.85 * length, 0.002, half * d(1.3, 2.2), 0, gape), (length, 0.002, half, 0, 0.85 * gape)]
    parts = coloured(STEEL, *bar(rows, power=5).pair(), disc(0.008, 2 * half).at(z=-half))
    return Design("tongs", parts, {AHEAD: "jaws, tip, pinch", BEHIND: "handle, hinge"}, 2500)
