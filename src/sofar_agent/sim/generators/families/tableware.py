"""Things to drink and eat from."""

import numpy as np

from sofar_agent.sim.generators.kit import *


def mug(d: Draw) -> Design:
    r = d(0.032, 0.052, 0.036)
    h = r * d(1.4, 3.4, 2.5)
    foot, belly = r * d.style(1, 1, d(0.55, 1), d(0.8, 1.15)), r * d.style(1, d(0.9, 1.15))
    profile = [(0, 0.88 * foot), (0.04 * h, foot), (0.4 * h, belly), (h, r)]
    if d.chance(0.3):
        profile[-1:] = [(h * d(0.88, 0.96), r), (h, r * d(1.04, 1.18))]
    wall = d(0.002, 0.006)
    low, high = h * d(0.15, 0.4, 0.22), h * d(0.72, 0.88)
    ends = [(z, float(np.interp(z, *np.transpose(profile))) - wall / 2) for z in (low, high)]
    handle = side_handle(d, ends[0], ends[1], r * d(0.55, 1.05, 0.85))
    parts = coloured(d.any(WHITE, *BRIGHT), vessel(profile, wall, floor=d(0.004, 0.009)), handle)
    if d.chance(0.25):
        ring = d(0.002, 0.008)
        parts.append(disc(foot * d(0.6, 0.95), ring + 0.001).at(z=-ring).painted(parts[0].colour))
    return Design(d.style("mug", "coffee mug", "cup"), parts, {**OPEN, BEHIND: "handle"}, CERAMIC_KG_M3)


def cup(d: Draw) -> Design:
    r = d(0.025, 0.048, 0.034)
    h, foot, lip = r * d(1.7, 3.8, 2.8), r * d(0.55, 0.92, 0.68), d.style(1.05, 1, 1.03)
    straight = [(0, foot), (0.96 * h, r), (0.965 * h, r * lip), (h, r * lip)]
    tulip = [(0, foot), (0.15 * h, (foot + r) / 2), (0.45 * h, r), (h, r * d(0.88, 1.1))]
    colour = d.any(RED, BLUE, GREEN, TEAL)
    body = vessel(d.style(straight, straight, tulip), d(0.001, 0.004), floor=d(0.002, 0.012, 0.004))
    body = body.painted(colour, banded(colour, (0.485, 1, WHITE)))
    return Design(d.style("cup", "glass", "paper cup", "tumbler"), [body], OPEN, 1200)


def stacking_cup(d: Draw) -> Design:
    r = d(0.022, 0.055)
    h, foot, step, lip = r * d(1.2, 2.6), r * d(0.75, 0.95), d(0.08, 0.85), d(1, 1.12)
    waist = foot + (r - foot) * step
    profile = [(0, foot * 0.94), (step * h, waist * 0.94), (step * h + 0.001, waist), (0.93 * h, r)]
    body = vessel([*profile, (0.94 * h, r * lip), (h, r * lip)], d(0.001, 0.003))
    return Design(d.style("cup", "stacking cup"), coloured(d.colour(), body), OPEN, 950)


def wine_glass(d: Draw) -> Design:
    r, stem, stalk = d(0.025, 0.05), d(0.025, 0.1), d(0.003, 0.007)
    h = d(0.06, 0.12)
    round_bowl = [(0, stalk * 1.5), (0.1 * h, 0.8 * r), (0.45 * h, 1.1 * r), (h, r * d(0.7, 1))]
    bowl = vessel(d.style(round_bowl, round_bowl, [(0, stalk * 1.5), (0.7 * h, 1.2 * r)]), 0.002, smooth=True)
    foot = r * d(0.75, 1.05)
    base = lathe([(0, foot), (0.003, foot), (0.008, 2 * stalk), (0.016, stalk), (stem + 0.001, stalk)])
    parts = coloured(GLASS, base, bowl.at(z=stem))
    return Design(d.style("wine glass", "glass", "goblet"), parts, OPEN, 2400)


def bowl(d: Draw) -> Design:
    r = d(0.05, 0.13, 0.075)
    h, foot, full = r * d(0.45, 1.05, 0.76), r * d(0.35, 0.7, 0.48), d(0.4, 1, 0.62)
    heights = np.array([0, 0.08, 0.2, 0.35, 0.55, 0.75, 0.95])
    profile = [(t * h, foot + (r - foot) * np.sin(t * np.pi / 2) ** full) for t in heights]
    profile.append((h, r * d.style(1, 1, d(1, 1.12))))
    ring = h * d.style(0, d(0.04, 0.14))
    colour = d.any(RED, BLUE, TEAL, GREEN, WHITE)
    body = vessel(profile, d(0.002, 0.006), depth=d.style(1, 1, 1, d(0.7, 1)), power=d.style(2, 2, 2, 3.5))
    parts = [body.at(z=ring).painted(colour, banded(colour, (0.56, 1, WHITE)))]
    if ring:
        parts.append(disc(0.7 * foot, ring * 1.1).painted(colour))
    return Design("bowl", parts, OPEN, CERAMIC_KG_M3)


def plate(d: Draw) -> Design:
    r = d(0.07, 0.15, 0.1)
    h, well = r * d(0.11, 0.28, 0.19), r * d(0.5, 0.8, 0.6)
    rimmed = [(0, well), (0.7 * h, well + 0.35 * (r - well)), (0.88 * h, r), (h, r)]
    coupe = [(0, well), (0.4 * h, well + 0.65 * (r - well)), (0.88 * h, r), (h, r)]
    depth, power = d.style(1, 1, 1, d(0.65, 1)), d.style(2, 2, 2, 2, 5)
    body = vessel(d.style(rimmed, coupe), d(0.002, 0.004), depth=depth, power=power)
    body = body.painted(WHITE, banded(WHITE, (0.5, 0.59, d.any(BLUE, TEAL, RED))))
    parts = [body]
    if d.chance(0.4):
        ring = d(0.002, 0.006)
        parts.append(arc(0.85 * well * depth, 0.85 * well, ring).convex().at(z=0.002 - ring).painted(WHITE))
    return Design(d.style("plate", "dish", "saucer"), parts, STANDING, CERAMIC_KG_M3)


def pitcher(d: Draw) -> Design:
    r = d(0.04, 0.075)
    h, foot, neck, mouth = r * d(2, 4), r * d(0.7, 1.05), r * d(0.6, 1.05), r * d(0.75, 1.1)
    body = vessel([(0, foot), (0.3 * h, r), (0.8 * h, neck), (h, mouth)], d(0.002, 0.005), smooth=True)
    beak, start = d(0.12, 0.55), d(0.6, 0.88)
    ends = (h * d(0.2, 0.4), 0.25 * foot + 0.65 * r), (0.86 * h, 0.65 * neck + 0.3 * mouth)
    parts = coloured(d.colour(), with_lip(body, r, h, beak, start, 0.4), side_handle(d, *ends, r * d(0.6, 1)))
    labels = {**OPEN, AHEAD: "spout, pour out", BEHIND: "handle"}
    return Design(d.style("pitcher", "jug", "measuring cup"), parts, labels, 1200)


def teapot(d: Draw) -> Design:
    r = d(0.05, 0.09)
    h, mouth = r * d(1.1, 2), r * d(0.4, 0.65)
    profile = [(0, r * d(0.55, 0.9)), (0.25 * h, 1.05 * r), (0.7 * h, r * d(0.85, 1.1)), (h, mouth)]
    lid = lathe([(h, mouth * 1.05), (h + 0.1 * r, 0.7 * mouth), (h + 0.15 * r, 0.1 * r)])
    reach = r * d(1.45, 1.9)
    path = [
        (0.75 * r, 0, 0.35 * h),
        (0.8 * reach, 0, 0.4 * h),
        (0.85 * reach, 0, 0.8 * h),
        (reach, 0, 0.95 * h),
    ]
    spout = sweep(path, [r * d(0.2, 0.3), 0.18 * r, 0.12 * r, 0.08 * r])
    overhead = d.chance(0.25)
    bail = hoop(0.7 * r, r * d(0.9, 1.3), 0.06 * r).at(z=0.8 * h)
    handle = bail if overhead else side_handle(d, (0.28 * h, 0.85 * r), (0.78 * h, 0.75 * r), r * d(0.6, 0.9))
    knob = blob(0.13 * r, 0.13 * r, 0.12 * r).at(z=h + 0.22 * r)
    parts = coloured(d.any(WHITE, *BRIGHT), lathe(profile, smooth=True), lid, knob, spout, handle)
    labels = {
        UP: "top, lid" + when(overhead, "handle"),
        DOWN: "bottom",
        AHEAD: "spout, pour out, front",
        BEHIND: "back" + when(not overhead, "handle"),
    }
    return Design("teapot", parts, labels, 450)


def vase(d: Draw) -> Design:
    r = d(0.035, 0.08)
    h, neck = r * d(2.5, 5), r * d(0.25, 0.7)
    profile = [(0, r * d(0.45, 0.85)), (h * d(0.2, 0.55), 1.2 * r), (h * d(0.68, 0.85), neck)]
    body = vessel([*profile, (h, neck * d(1, 1.8))], 0.004, smooth=True, power=d.style(2, 2, 4))
    return Design("vase", coloured(d.colour(), body), OPEN, CERAMIC_KG_M3)
