"""Bottles, cans and boxes."""

import numpy as np

from sofar_agent.sim.generators.kit import *


def bottle(d: Draw) -> Design:
    r = d(0.02, 0.048, 0.029)
    h = d(0.165, 0.195, 0.18) if d.typical else r * d(3.6, 9)
    neck, shoulder = r * d(0.25, 0.62, 0.42), h * d(0.45, 0.8, 0.62)
    cap = h * d(0.05, 0.13, 0.085)
    throat = shoulder + (h - cap - shoulder) * d(0.35, 0.95, 0.85)
    waist, power = d.style(1, 1, d(0.8, 0.95)), d.style(2, 2, 2, 4)
    profile = [
        (0, 0.9 * r),
        (0.02 * h, r),
        (0.2 * shoulder, r),
        (0.5 * shoulder, r * waist),
        (0.85 * shoulder, r),
    ]
    curve = d(0.5, 1.3, 0.75)
    for t in np.linspace(0, 1, 7):
        profile.append(
            (shoulder + t * (throat - shoulder), neck + (r - neck) * np.cos(t * np.pi / 2) ** (2 * curve))
        )
    name, word, colour = d.any(("water", "WATER", GLASS), ("juice", "JUICE", ORANGE), ("soda", "SODA", GREEN))
    parts = [
        lathe([*profile, (h - cap, neck)], power=power).painted(colour),
        disc(neck * d(1.03, 1.3), cap).at(z=h - cap).painted(d.any(BLUE, RED, WHITE)),
    ]
    if waist == 1:
        parts.append(sleeve(d, word, r, 0.3 * shoulder, 0.85 * shoulder, power=power))
    name = d.style("bottle", "bottle", f"{name} bottle", "wine bottle")
    return Design(name, parts, CAPPED, 500, PRINTED if waist == 1 else {})


def can(d: Draw) -> Design:
    r = d(0.025, 0.052, 0.031)
    h = r * d.style(d(2.3, 4.6, 3.3), d(2.3, 3.6), d(0.65, 1.6))
    sink, edge = d(0.001, 0.004), d(0.94, 0.98)
    end = [(sink, 0.9 * r * edge), (0, r * edge), (0, r * 1.025), (0.003, r * 1.025), (0.0035, r)]
    word = d.any("SOUP", "BEANS", "CORN", "TOMATO")
    parts = [
        lathe([*end, *((h - z, radius) for z, radius in reversed(end))]).painted(STEEL).convex(),
        sleeve(d, word, r, 0.005, h - 0.005),
        arc(0.28 * r, 0.2 * r, 0.001).at(0.4 * r, 0, h - sink).painted(WHITE).detail(),
    ]
    name = d.style("can", "tin can", "tuna can" if h < 2 * r else "soup can")
    return Design(name, parts, {UP + DOWN: "top, bottom, flat end"}, 800, {**STANDING, **PRINTED})


def box(d: Draw) -> Design:
    z = d(0.07, 0.3, 0.14)
    y = z * d(0.3, 0.95, 0.68)
    x = y * d(0.2, 0.9, 0.46)
    word, colour = d.any("CEREAL", "CRACKERS", "PASTA", "COOKIES", "TEA"), d.any(RED, BLUE, GREEN, ORANGE)
    painter = label(word, colour, colour, 2 * (x + y) / z, 0.44 * y / (x + y))
    body = cuboid(x, y, z, d(0.01, 0.08, 0.02)).painted(colour, painter)
    name = d.style("box", "box", f"{word.lower().removesuffix('s')} box", "package")
    return Design(name, [body], box_labels((x, y, z)), 300, {**STANDING, **PRINTED})


def squeeze_bottle(d: Draw) -> Design:
    r, depth = d(0.028, 0.055, 0.042), d(0.5, 0.85, 0.62)
    h, neck = r * d(2.8, 5), r * depth * d(0.4, 0.9)
    foot, waist, chest, shoulder = d(0.8, 1), d(0.8, 1.05), d(0.75, 1.05), d(0.65, 0.88)
    profile = [(0, 0.85 * foot), (0.02, foot), (0.2, 1), (0.5 * shoulder, waist), (shoulder, chest)]
    profile += [(0.5 + shoulder / 2, d(0.55, 0.9) * chest), (1, neck / r)]
    body = lathe([(z * h, g * r) for z, g in profile], depth=depth, power=d(2.2, 4), smooth=True)
    cap, nozzle = d(0.012, 0.028), d.chance(0.55)
    top = [(h - 0.004, neck), (h + cap, neck * d(0.85, 1))]
    if nozzle:
        top += [(h + cap + 0.001, neck * d(0.35, 0.6)), (h + cap + d(0.01, 0.035), neck * d(0.12, 0.3))]
    name = d.style("mustard", "ketchup", "glue", "shampoo", "dish soap", "cleanser", "squeeze", "sauce")
    parts = [body.painted(d.style(YELLOW, RED, WHITE, BLUE)), lathe(top, sides=16).painted(d.colour())]
    if d.chance(0.25):
        aside = (r - neck) * d(0.15, 0.6)
        parts = [p.bent("y", lambda q: aside * np.clip(q[:, 2] / h, 0, 1) ** 2) for p in parts]
    labels = {UP: "top, cap, opening, pour out" + when(nozzle, "nozzle, tip"), DOWN: "bottom"}
    return Design(
        d.style(f"{name} bottle", f"{name} bottle", "bottle"),
        parts,
        {**labels, AHEAD + BEHIND: "largest face"},
        850,
    )


def spray_bottle(d: Draw) -> Design:
    r, h, neck = d(0.035, 0.058), d(0.15, 0.22), d(0.012, 0.016)
    flat, shift = d.style(d(0.5, 0.75), d(0.5, 0.75), 0.9), d.style(0, d(-0.015, 0.015))
    profile = [
        (0, 0.85 * r),
        (0.03 * h, r),
        (h * d(0.4, 0.65), r * d(0.9, 1.1)),
        (h * d(0.72, 0.88), 1.5 * neck),
    ]
    body = lathe([*profile, (h, 1.3 * neck)], depth=flat, power=d(2, 3.5), smooth=True).turned("z", 90)
    body = body.bent("x", lambda p: (p[:, 2] / h - 1) * shift)
    reach, rear, z = d(0.04, 0.06), d(0.02, 0.04), h + d(0.03, 0.042)
    rows = [(-rear, 0.008, 0.008, -0.006), (-0.5 * rear, 0.013, 0.016), (0.5 * reach, 0.012, 0.014)]
    head = bar([*rows, (0.8 * reach, 0.008, 0.009, 0.003), (reach, 0.008, 0.008, 0.003)], power=3.5).at(z=z)
    path = [(0.5 * reach, 0, z), (0.55 * reach, 0, z - 0.03), (0.85 * reach, 0, z - d(0.045, 0.062))]
    top = coloured(
        WHITE, head, sweep(path, [0.006, 0.004, 0.002], flat=1.6), disc(neck, z - h).at(z=h - 0.002)
    )
    labels = {**STANDING, AHEAD: "front, nozzle, trigger, spray", BEHIND: "back"}
    return Design(d.style("spray bottle", "cleaner bottle"), [body.painted(d.colour()), *top], labels, 800)


def pump_bottle(d: Draw) -> Design:
    r, h = d(0.025, 0.045, 0.031), d(0.08, 0.17)
    profile = [
        (0, 0.9 * r),
        (0.03 * h, r),
        (h * d(0.55, 0.9), r * d(0.8, 1.05)),
        (0.98 * h, r * d(0.5, 0.9)),
        (h, 0.012),
    ]
    body = lathe(profile, depth=d.style(1, d(0.55, 0.8)), power=d.style(2, 2, 4), smooth=True)
    z, reach = h + d(0.03, 0.055), d(0.028, 0.05)
    rows = [
        (h - 0.002, 0.014),
        (h + 0.014, 0.014),
        (h + 0.015, 0.005),
        (z - 0.006, 0.005),
        (z - 0.005, 0.011),
    ]
    spout = sweep(
        [(0, 0, z), (0.8 * reach, 0, z), (reach, 0, z - d(0.002, 0.01))], [0.005, 0.004, 0.003], flat=1.4
    )
    parts = [body.turned("z", d.style(0, 90)).painted(d.colour())]
    parts += coloured(WHITE, lathe([*rows, (z + 0.005, 0.013)], sides=12), spout)
    labels = {UP: "top, pump, press", DOWN: "bottom", AHEAD: "front, nozzle, spout", BEHIND: "back"}
    return Design(
        d.style("soap dispenser", "pump bottle", "lotion bottle", "hand sanitizer"), parts, labels, 850
    )


def spray_can(d: Draw) -> Design:
    r = d(0.02, 0.034, 0.028)
    h, capped = r * d(3.5, 7), d.chance(0.5)
    dome = [
        (0.005, 0.1 * r),
        (0, 0.9 * r),
        (0.002, r),
        (h, r),
        (h + 0.35 * r, 0.8 * r),
        (h + 0.55 * r, 0.45 * r),
    ]
    cap = lathe([(h + 0.002, r * 0.93), (h + 1.4 * r, r * d(0.8, 0.93)), (h + 1.55 * r, 0.65 * r)])
    top = cap if capped else disc(0.25 * r, 0.6 * r).at(z=h + 0.5 * r)
    parts = [lathe(dome).convex().painted(STEEL), sleeve(d, "SPRAY", r, 0.005, h), top.painted(WHITE)]
    labels = {UP: "top, cap" if capped else "top, nozzle, button", DOWN: "bottom"}
    return Design(d.style("spray can", "aerosol can", "deodorant"), parts, labels, 650, PRINTED)


def jar(d: Draw) -> Design:
    r = d(0.02, 0.055, 0.031)
    h, mouth, lid = r * d(1.4, 3.8), r * d(0.68, 0.92), r * d(0.25, 0.6)
    profile = [(0, 0.85 * r), (0.06 * h, r), (0.8 * h, r), (0.93 * h, 0.93 * mouth), (h, 0.93 * mouth)]
    if not d.chance(0.8):
        return Design("jar", [vessel(profile, 0.003).painted(GLASS)], OPEN, 2400)
    parts = [lathe(profile).painted(d.any(BROWN, WHITE, ORANGE)), sleeve(d, "JAM", r, 0.15 * h, 0.72 * h)]
    parts.append(disc(mouth * d(1, 1.12), lid, sides=24).at(z=0.98 * h).painted(d.colour()))
    labels = {UP: "top, lid, cap, opening", DOWN: "bottom"}
    return Design(d.style("jar", "jar", "pill bottle", "spice jar"), parts, labels, 900, PRINTED)


def milk_carton(d: Draw) -> Design:
    w = d(0.055, 0.095, 0.062)
    h, roof = w * d(1.1, 2.9), w * d(0.28, 0.5)
    body = cuboid(w, w, h, 0.03).painted(BLUE, label("MILK", BLUE, BLUE, 4 * w / h, 0.22))
    gable = bar([(0, w / 2, w / 2), (roof, w / 2, 0.0015), (roof + 0.18 * w, w / 2, 0.0015)], power=30)
    parts = [body, gable.turned("y", -90).at(z=h - 0.001).painted(WHITE)]
    capped = d.chance(0.6)
    if capped:
        cap = disc(0.17 * w, 0.16 * w).turned("y", np.degrees(np.arctan2(roof, w / 2)))
        parts.append(cap.at(w / 4, 0, h + 0.45 * roof).painted(RED))
    name = d.style("milk carton", "juice carton", "carton")
    return Design(
        name, parts, {UP: "top, opening", DOWN: "bottom", AHEAD: when(capped, "pour out")}, 900, PRINTED
    )


def tin(d: Draw) -> Design:
    half, depth, power = d(0.04, 0.06), d(0.48, 0.7, 0.56), d(3.5, 7)
    h = half * d.style(d(1.3, 1.9), d(1.3, 1.9), d(0.4, 0.7))
    foot = d(0.93, 1)
    rows = [
        (0.002, 0.85),
        (0, 0.93 * foot),
        (0.003, foot),
        (h - 0.004, 1),
        (h - 0.003, 1.03),
        (h, 1.03),
        (h, 0.98),
    ]
    body = lathe([(z, g * half) for z, g in (*rows, (h - 0.003, 0.95))], depth=depth, power=power).convex()
    parts = [body.painted(STEEL), sleeve(d, "HAM", half, 0.005, h - 0.005, depth, power)]
    parts.append(arc(0.008, 0.012, 0.001).at(0, half / 2, h - 0.002).painted(WHITE).detail())
    labels = dict(box_labels((2 * half * depth, 2 * half, h), ends=False))
    labels[UP + DOWN] = labels.get(UP + DOWN, "") + ", top, bottom, flat end"
    return Design(d.style("meat can", "tin", "can"), parts, labels, 950, {**STANDING, **PRINTED})


def flat_box(d: Draw) -> Design:
    x = d(0.07, 0.25, 0.1)
    y = x * d(0.6, 0.88)
    z = y * d(0.15, 0.55)
    name = d.style("box", "box", "candy box", "game box", "packet", "deck of cards")
    body = cuboid(x, y, z, d(0.01, 0.1)).painted(d.colour())
    return Design(name, [body], box_labels((x, y, z)), 500)


def tub(d: Draw) -> Design:
    r = d(0.03, 0.075, 0.031)
    h, depth, power = r * d(0.9, 2.6), d.style(1, 1, d(0.6, 0.85)), d.style(2, 2, 4)
    body = lathe([(0, r * d(0.68, 0.9)), (h, r * 0.94)], depth=depth, power=power).painted(WHITE)
    lid = lathe([(h, r), (h + d(0.002, 0.01), r)], depth=depth, power=power).painted(d.colour())
    name = d.style("yogurt cup", "tub", "food container", "coffee cup")
    return Design(name, [body, lid], {UP: "top, lid, opening", DOWN: "bottom"}, 700)


def jug(d: Draw) -> Design:
    r, h, flat = d(0.055, 0.085), d(0.18, 0.27), d(0.5, 0.9)
    profile = [
        (0, 0.9 * r),
        (0.04 * h, r),
        (0.55 * h, r),
        (0.62 * h, 0.62 * r),
        (0.88 * h, 0.55 * r),
        (h, 0.3 * r),
    ]
    body = lathe(profile, depth=flat, power=d(3, 5)).turned("z", 90)
    body = body.bent("x", lambda p: np.interp(p[:, 2], [0.55 * h, 0.62 * h], [0, 0.38 * r]))
    path = [(0.1 * r, 0, 0.9 * h), (-0.8 * r, 0, 0.9 * h), (-0.8 * r, 0, 0.5 * h)]
    parts = coloured(d.any(WHITE, *BRIGHT), body, sweep(path, d(0.011, 0.016)))
    parts.append(disc(d(0.017, 0.028), d(0.015, 0.04)).at(0.38 * r, 0, h - 0.002).painted(BLUE))
    labels = {UP: "top, cap, opening", DOWN: "bottom", BEHIND: "handle", AHEAD: "pour out"}
    return Design(d.style("detergent bottle", "milk jug", "oil bottle"), parts, labels, 600)


def drink_can(d: Draw) -> Design:
    r = d(0.026, 0.034, 0.031)
    h, lid = r * d(3, 5.2, 3.7), d(0.78, 0.88)
    rows = [(0.009, 0.05), (0.006, 0.45), (0, 0.7), (0, 0.76), (0.009, 1), (h - 0.016, 1), (h - 0.004, lid)]
    rows += [(h, lid + 0.02), (h, lid - 0.03), (h - 0.004, lid - 0.07)]
    parts = [
        lathe([(z, g * r) for z, g in rows]).convex().painted(STEEL),
        sleeve(d, "COLA", r, 0.01, h - 0.017),
    ]
    parts.append(blob(0.011, 0.006, 0.001, 3).at(-0.004, 0, h - 0.003).painted(WHITE).detail())
    labels = {UP + DOWN: "top, bottom, flat end"}
    return Design(d.style("soda can", "can"), parts, labels, 900, {**OPEN, **PRINTED})
