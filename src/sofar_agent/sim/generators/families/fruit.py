"""Fruit and vegetables."""

import numpy as np

from sofar_agent.sim.generators.kit import *
from sofar_agent.spatial.poses import Array


def apple(d: Draw) -> Design:
    h, foot, dimple = d(1.65, 2.05), d(0.72, 0.95), d(0.12, 0.3)
    profile = [(0.12, 0.03), (0, 0.25), (0, 0.55 * foot), (0.25 * h, 1.02 * foot), (0.65 * h, 1.06)]
    profile += [(0.98 * h, 0.75), (1.02 * h, 0.3), (h - dimple, 0.03)]
    skin = d.style((132, 186, 48), RED, RED)
    parts = [lathe(profile, smooth=True).painted(skin, mottled(skin, YELLOW, 6, 4, 0.25)).convex()]
    if d.chance(0.7):
        tip = (d(0, 0.2), 0, h + d(0.05, 0.35, 0.3))
        parts.append(rod((0, 0, h - dimple), tip, 0.04, 0.06).painted(BROWN).detail())
    return Design("apple", resized(d(0.03, 0.045, 0.031), *parts), {UP: "top, stem", DOWN: "bottom"}, 800)


def banana(d: Draw) -> Design:
    length, r, bend = d(0.15, 0.22, 0.18), d(0.015, 0.02, 0.0175), np.radians(d(50, 125, 90))
    stalk = d(0.06, 0.15, 0.13)
    body = np.array([0, 0.03, 0.12, 0.28, 0.5, 0.72, 0.88, 0.97]) * (1 - stalk)
    angles = (np.concatenate([body, [1 - 0.8 * stalk, 1]]) - 0.5) * bend
    path = np.column_stack([np.sin(angles), np.cos(angles), 0 * angles]) * length / bend
    girths = r * np.array([0.2, 0.42, 0.82, 1, 1.03, 1, 0.8, 0.4, 0.27, 0.3])
    peel = banded(YELLOW, (0, 0.025, BROWN), (0.88, 0.97, (150, 160, 50)), (0.97, 1, BROWN))
    part = sweep(path, girths, flat=d(0.9, 1.05), sides=d.style(10, 5, 6), smooth=False).painted(YELLOW, peel)
    return Design("banana", [part], {AHEAD: "stem", BEHIND: "tip"}, 900)


def orange(d: Draw) -> Design:
    r = d(0.028, 0.045, 0.0315)
    h = r * d(0.85, 1.02)
    peel = blob(r, r, h, d(2, 2.25), sides=24).painted(ORANGE, mottled(ORANGE, (214, 96, 12), 64, 48, 0.6))
    parts = [peel, disc(0.1 * r, 0.04 * r, sides=5).at(z=0.98 * h).painted(GREEN).detail()]
    if d.typical:
        parts.append(blob(0.32 * r, 0.16 * r, 0.02 * r).at(0.33 * r, 0, h).painted(GREEN).detail())
    return Design(d.style("orange", "orange", "peach", "plum", "tomato"), parts, {}, 900, {UP: "top, stem"})


def lemon(d: Draw) -> Design:
    r, long, nib = d(0.022, 0.034, 0.027), d(1.03, 1.45), d(0.08, 0.32)
    profile = [(-long, 0.08), (-0.93 * long, 0.5), (-0.45 * long, 1.02), (0.35 * long, 1.04)]
    profile += [(0.85 * long, 0.6), (long, d(0.2, 0.32)), (long + 0.7 * nib, 0.17), (long + nib, 0.04)]
    name, colour = d.style(("lemon", YELLOW), ("lemon", YELLOW), ("lime", GREEN))
    body = lathe(profile, smooth=True, depth=d(0.93, 1)).forward().convex()
    parts = resized(r, body.painted(colour, mottled(colour, ORANGE, 48, 48, 0.2)))
    return Design(name, parts, {AHEAD: "pointed end, tip", BEHIND: "stem"}, 950)


def pear(d: Draw) -> Design:
    h, neck, lean = d(2.4, 3.4), d(0.38, 0.65), d(0, 0.025)
    profile = [(0.05, 0.05), (0, 0.55), (0.22 * h, 1.12), (0.5 * h, 0.9), (0.68 * h, neck)]
    body = lathe([*profile, (0.95 * h, 0.85 * neck), (h, 0.06)], smooth=True)
    body = body.bent("x", lambda p: lean * p[:, 2] ** 2)
    colour, x = (170, 186, 66), lean * h * h
    parts = [body.painted(colour, mottled(colour, BROWN, 24, 16, 0.25))]
    if d.chance(0.6):
        parts.append(rod((x, 0, h - 0.1), (x + 0.15, 0, h + d(0.2, 0.6)), 0.05).painted(BROWN).detail())
    return Design("pear", resized(d(0.027, 0.038, 0.03), *parts), {UP: "top, stem", DOWN: "bottom"}, 950)


def strawberry(d: Draw) -> Design:
    h, full = d(1.8, 2.7), d(0.5, 0.95)
    profile = [(0.05, 0.05), (0, 0.65), (0.25 * h, 1.12), (0.65 * h, full), (0.95 * h, 0.32), (h, 0.05)]
    body = lathe(profile, smooth=True, depth=d(0.85, 1)).convex()
    parts = [body.painted(RED, mottled(RED, YELLOW, 40, 30, 0.35))]
    leaf = blob(0.4, 0.17, 0.04, sides=6).at(x=0.4).turned("y", d(-10, 25, 8)).painted(GREEN)
    if d.chance(0.7):
        parts.append(joined(leaf.around("z", 6)).convex())
    parts = resized(d(0.014, 0.024), *(p.forward() for p in parts))
    return Design("strawberry", parts, {AHEAD: "tip, pointed end", BEHIND: "leaves, stem"}, 800)


def carrot(d: Draw) -> Design:
    length, r, bow = d(0.11, 0.22), d(0.011, 0.02), d(0, 0.008)
    girths = ((0, 0.5), (0.03, 1), (0.3, 1), (0.7, d(0.55, 0.8)), (0.96, d(0.2, 0.45)), (1, 0.08))
    rows = [(t * length, g * r, g * r, 0, bow * np.sin(np.pi * t)) for t, g in girths]
    parts = [bar(rows, smooth=True).painted(ORANGE, mottled(ORANGE, BROWN, 3, 40, 0.2))]
    if d.chance(0.6):
        parts += rod((0.002, 0, 0), (-d(0.01, 0.05), 0.4 * r, 0), 0.2 * r).painted(GREEN).pair()
    return Design("carrot", parts, {AHEAD: "tip, pointed end", BEHIND: "stem, leaves"}, 1000)


def bell_pepper(d: Draw) -> Design:
    h, lobes, bulge = d(1.9, 2.8), d.style(4, 3), d(0.04, 0.1)
    profile = [
        (0.15, 0.05),
        (0, 0.3),
        (0, d(0.6, 0.9)),
        (0.7 * h, 1.05),
        (h, 0.9),
        (h, 0.4),
        (h - 0.25, 0.05),
    ]

    def lobed(points: Array) -> Array:
        swell = bulge * np.cos(lobes * np.arctan2(points[:, 1], points[:, 0]))
        return points * (1 + np.outer(swell, [1, 1, 0.25]))

    body = lathe(profile, smooth=True).convex().warped(lobed).painted(d.any(RED, GREEN, YELLOW))
    stem = rod((0, 0, h - 0.3), (d(0, 0.25), 0, h + d(0.2, 0.6)), 0.15, 0.11).painted(GREEN)
    parts = resized(d(0.028, 0.042, 0.029), body, stem)
    return Design(d.style("bell pepper", "pepper"), parts, {UP: "top, stem", DOWN: "bottom"}, 500)
