"""Brushes, locks, fasteners and other small hardware."""

import numpy as np

from sofar_agent.sim.generators.kit import *


def paintbrush(d: Draw) -> Design:
    half, thick, length = d(0.008, 0.04, 0.025), d(0.004, 0.009), d(0.11, 0.17)
    narrow, band, hair = min(half, d(0.007, 0.013)), d(0.02, 0.035), d(0.03, 0.06)
    rows = [
        (-1, 0.4 * narrow),
        (-0.9, narrow),
        (-0.6, 1.15 * narrow),
        (-0.28, 0.6 * narrow),
        (-0.12, half),
        (0, half),
    ]
    handle = bar([(t * length, w, 0.85 * thick) for t, w in rows], power=4, smooth=True).painted(WOOD, GRAIN)
    ferrule = bar([(0, half * 1.03, thick), (band, half * 1.03, thick)], power=5).painted(STEEL)
    tuft = [
        (band, half, 0.9 * thick),
        (band + 0.7 * hair, 1.08 * half, thick),
        (band + hair, 1.05 * half, 0.4 * thick),
    ]
    labels = {AHEAD: "bristles, head, tip, paint", BEHIND: "handle, grip"}
    return Design(
        d.style("paintbrush", "brush"), [handle, ferrule, bar(tuft, power=5).painted(BROWN)], labels
    )


def padlock(d: Draw) -> Design:
    w = d(0.03, 0.065, 0.045)
    h, thick, r, bow = w * d(0.65, 1.1), w * d(0.3, 0.6), w * d(0.06, 0.11), w * d(0.25, 0.36)
    if d.chance(0.8):
        body = lathe(
            [(0, 0.47 * w), (0.05 * h, w / 2), (0.95 * h, w / 2), (h, 0.47 * w)],
            depth=thick / w,
            power=d(2.5, 9),
        )
    else:
        h, body = w, disc(w / 2, thick, sides=24).at(z=-thick / 2).forward().at(z=w / 2)
    top = h + w * d.style(d(0.05, 0.35), d(0.05, 0.35), d(0.3, 0.9))
    shackle = [hoop(bow, bow, r).turned("z", 90).at(z=top)]
    shackle += rod((0, bow, 0.7 * h), (0, bow, top + 0.2 * r), r).pair()
    barrel = disc(0.3 * thick, 0.002).at(z=-0.001).painted(IRON).detail()
    labels = {UP: "top, shackle", DOWN: "bottom, keyhole"}
    return Design(
        d.style("padlock", "lock"), [body.painted(BRASS), barrel, *coloured(STEEL, *shackle)], labels, 6000
    )


def key(d: Draw) -> Design:
    r, reach, half, thick = d(0.01, 0.016), d(0.028, 0.05), d(0.003, 0.0048), d(0.002, 0.0035)
    plain = blob(r, r, thick * d(0.7, 1.6), d(2, 4.5), sides=16)
    bow = d.style(plain, arc(0.7 * r, 0.7 * r, 0.35 * r, flat=thick / (0.6 * r)).convex())
    cuts = [(0.7 * r + t * reach, -half * d.rng.uniform(0.1, 1), half) for t in np.linspace(0.25, 0.9, 7)]
    outline = [(0.7 * r, -1.2 * half, 1.2 * half), *cuts, (0.7 * r + reach, 0, 0.3 * half)]
    labels = {AHEAD: "tip, blade, insert, unlock", BEHIND: "head, handle, grip"}
    return Design("key", coloured(d.any(BRASS, STEEL), bow, slab(outline, thick).convex()), labels, 7000)


def bolt(d: Draw) -> Design:
    r = d(0.003, 0.008, 0.006)
    length, pointed = r * d(5, 16), d.chance(0.4)
    cone = lathe([(-1.2 * r, 2 * r), (-r, 2 * r), (0, r)], sides=16)
    dome = lathe([(-1.3 * r, 0.6 * r), (-0.8 * r, 1.7 * r), (0, 2 * r)], sides=16)
    head = d.style(cone, dome) if pointed else disc(1.9 * r, 1.4 * r, sides=d.style(6, 6, 16)).at(z=-1.4 * r)
    thread = [(z * length, r * (1 - 0.15 * (i % 2))) for i, z in enumerate(np.linspace(0, 0.85, 17))]
    shank = lathe([*thread, (length, r * (0.08 if pointed else 0.9))], sides=10).convex()
    parts = coloured(STEEL, head.forward(), shank.forward())
    return Design("screw" if pointed else "bolt", parts, {AHEAD: "tip, thread, insert", BEHIND: "head"}, 7000)


def funnel(d: Draw) -> Design:
    r = d(0.03, 0.075, 0.031)
    stem, thin = r * d(0.6, 1.3), r * d(0.12, 0.22)
    profile = [(0, 0.7 * thin), (stem, thin), (stem + r * d(0.8, 1.1), r), (stem + r * d(1.2, 1.5), r)]
    labels = {UP: "top, opening, mouth", DOWN: "bottom, spout, tip"}
    return Design("funnel", coloured(d.colour(), vessel(profile, 0.0015)), labels, 1000)


def tape_roll(d: Draw) -> Design:
    r, wall, half = d(0.025, 0.06, 0.04), d(0.003, 0.011), d(0.007, 0.025)
    roll = reel(r, wall, half, 12).painted(d.colour())
    return Design(
        d.style("tape roll", "tape"), [roll], {UP + DOWN: "hole, opening, flat end, top, bottom"}, 900
    )


def dustpan(d: Draw) -> Design:
    deep, half, h = d(0.13, 0.22), d(0.08, 0.13), d(0.035, 0.07)
    side = slab([(0, 0, h), (0.4 * deep, 0, 0.8 * h), (deep, 0, 0.004)], 0.003).turned("x", 90).at(y=half)
    parts = [block((0, deep), 2 * half, (0, 0.003)), block((0, 0.003), 2 * half, (0, h)), *side.pair()]
    parts.append(grip(d, d(0.09, 0.13), 0.015, 0.6).at(0.002, 0, 0.8 * h))
    labels = {**STANDING, AHEAD: "front, lip, scoop", BEHIND: "back, handle, grip"}
    return Design("dustpan", coloured(d.colour(), *parts), labels, 900)


def c_clamp(d: Draw) -> Design:
    span, throat, r = d(0.06, 0.13), d(0.035, 0.07), d(0.005, 0.009)
    path = [
        (0, 0, 0),
        (0, throat, 0),
        (0.1 * span, 1.1 * throat, 0),
        (0.9 * span, 1.1 * throat, 0),
        (span, throat, 0),
        (span, 0, 0),
    ]
    closed = span * d(0.2, 0.85)
    end = closed - 1.25 * span
    screw = [rod((end, 0, 0), (closed, 0, 0), 0.6 * r), disc(1.3 * r, 0.005).forward().at(x=closed)]
    screw.append(rod((end + r, -0.03, 0), (end + r, 0.03, 0), 0.0028).turned("x", d(0, 180)))
    parts = [sweep(path, r, power=4, smooth=False).painted(RED), *coloured(STEEL, *screw)]
    return Design(d.style("C-clamp", "clamp"), parts, {BEHIND: "handle, screw", RIGHT: "jaws, opening"}, 6000)


def utility_knife(d: Draw) -> Design:
    length, half, reach = d(0.12, 0.16), d(0.008, 0.018), d(0.015, 0.035)
    rows = [(-1, 0.6, 0), (-0.93, 1, 0), (-0.5, d(0.85, 1.15), d(0, 0.006)), (-0.15, 1, 0), (0, 0.6, 0)]
    body = bar([(t * length, g * half, 0.5 * half, 0, y) for t, g, y in rows], power=4).painted(d.colour())
    blade = slab(
        [
            (-0.002, -0.5 * half, 0.5 * half),
            (0.4 * reach, -0.5 * half, 0.5 * half),
            (reach, -0.5 * half, -0.45 * half),
        ],
        0.001,
    )
    parts = [
        body,
        blade.painted(STEEL),
        cuboid(0.02, 0.6 * half, 0.004).at(-0.4 * length, 0, 0.45 * half).detail(),
    ]
    labels = {AHEAD: "blade, tip", BEHIND: "handle, grip", RIGHT: "cutting edge, cut"}
    return Design(d.style("utility knife", "box cutter"), parts, labels, 1300)


def chisel(d: Draw) -> Design:
    reach, half, scraper = d(0.08, 0.14), d(0.005, 0.014), d.chance(0.4)
    wide, thick = (d(0.02, 0.05), 0.001) if scraper else (half, 0.0025)
    rows = [(-0.002, 0.005, 1.5 * thick), (0.2 * reach, 0.007, thick), (0.6 * reach, 0.9 * wide, thick)]
    blade = bar([*rows, (0.88 * reach, wide, thick), (reach, wide, 0.0004)], power=8).painted(STEEL)
    handle = grip(d, d(0.09, 0.13), d(0.011, 0.017), d(0.6, 1)).painted(WOOD, GRAIN)
    name = d.style("scraper", "putty knife") if scraper else "chisel"
    return Design(name, [handle, blade], {AHEAD: "blade, tip", BEHIND: "handle, grip"}, 1500)


def scrub_brush(d: Draw) -> Design:
    long, half, tall, handled = d(0.05, 0.09), d(0.022, 0.033), d(0.018, 0.032), d.chance(0.5)
    tuft = lathe([(0, 0.14 * half), (tall + 0.004, 0.1 * half)], sides=5)
    spots = [
        (x * long, y * half * (1 - 0.3 * x * x))
        for x in np.linspace(-0.85, 0.85, 10)
        for y in (-0.75, -0.25, 0.25, 0.75)
    ]
    back = [blob(long, half, 0.009, 3.5, sides=16).at(z=tall + 0.008)]
    if handled:
        back.append(hoop(0.7 * long, d(0.035, 0.05), 0.008, flat=1.4).at(z=tall + 0.01))
    parts = [joined([tuft.at(*spot) for spot in spots]).convex().painted(WHITE), *coloured(d.colour(), *back)]
    return Design(
        d.style("scrub brush", "brush"), parts, {UP: "top, handle", DOWN: "bottom, bristles, brush"}, 600
    )


def syringe(d: Draw) -> Design:
    r, length = d(0.005, 0.014), d(0.06, 0.11)
    drawn = length * d(0.12, 0.7)
    rows = [(-drawn, 1.3 * r), (0.002 - drawn, 1.3 * r), (0.0021 - drawn, 0.6 * r), (0, 0.6 * r), (0.0001, r)]
    rows += [(length, r), (length + 0.4 * r, 0.002), (length + d(0.012, 0.04), 0.001)]
    parts = coloured(WHITE, lathe(rows, sides=12).forward(), blob(0.0012, 2.3 * r, 1.15 * r, 3))
    return Design("syringe", parts, {AHEAD: "tip, needle, nozzle, inject", BEHIND: "plunger, press"}, 800)
