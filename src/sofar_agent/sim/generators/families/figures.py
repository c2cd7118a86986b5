"""Toy animals and people, written in body lengths and facing +x."""

import numpy as np

from sofar_agent.sim.generators.kit import *

WALKING: Labels = {UP: "top", DOWN: "bottom, feet", AHEAD: "front, head, face, nose", BEHIND: "back, tail"}
UPRIGHT: Labels = {UP: "top, head", DOWN: "bottom, feet", AHEAD: "front, face", BEHIND: "back"}

# Girth, leg, neck, the neck's rise in degrees, head, muzzle, ear and tail, in body lengths.
_BUILDS = {
    "dog": (0.2, 0.38, 0.25, 50, 0.16, 0.16, 0.1, 0.35),
    "cat": (0.18, 0.33, 0.18, 45, 0.16, 0.04, 0.08, 0.6),
    "horse": (0.21, 0.58, 0.48, 52, 0.11, 0.24, 0.06, 0.45),
    "cow": (0.26, 0.38, 0.25, 20, 0.14, 0.16, 0.08, 0.4),
    "pig": (0.3, 0.18, 0.12, 5, 0.22, 0.12, 0.09, 0.12),
    "sheep": (0.3, 0.28, 0.22, 40, 0.14, 0.1, 0.07, 0.1),
    "bear": (0.29, 0.3, 0.2, 12, 0.18, 0.11, 0.05, 0.05),
    "lion": (0.2, 0.36, 0.2, 35, 0.22, 0.08, 0.05, 0.55),
    "giraffe": (0.23, 0.9, 1.1, 65, 0.11, 0.2, 0.08, 0.4),
    "elephant": (0.34, 0.38, 0.15, 25, 0.25, 0.3, 0.24, 0.3),
    "rhino": (0.29, 0.24, 0.2, 0, 0.18, 0.22, 0.08, 0.2),
}


def _eyes(x: float, y: float, z: float, r: float) -> list[Part]:
    return ball(r, sides=6).at(x, y, z).painted(BLACK).detail().pair()


def toy_animal(d: Draw) -> Design:
    species = d.style(*_BUILDS)
    r, leg, neck, rise, head, muzzle, ear, tail = (value * d(0.8, 1.2) for value in _BUILDS[species])
    wide, limb, stride = d(0.75, 1), r * d(0.24, 0.42), d(0, 0.1)
    x, z = 0.38 + neck * np.cos(np.radians(rise)), 0.3 * r + neck * np.sin(np.radians(rise))
    head *= d.style(1, 1, 1.4)
    parts = [blob(0.52, wide * r, r, d(2.2, 3), sides=14), blob(1.15 * head, 0.9 * head, head).at(x, 0, z)]
    parts.append(rod((0.3, 0, 0.1 * r), (x, 0, z), 0.75 * r, 0.7 * head))
    snout = [(x, 0, z), (x + 0.8 * head + muzzle, 0, z - muzzle * d(0.2, 0.8))]
    if species == "elephant":
        parts.append(
            sweep([*snout, (x + head + muzzle * d(0.6, 1.6), 0, z - d(0.1, 0.65))], [0.16, 0.08, 0.04])
        )
        parts += blob(0.03, 0.8 * ear, ear).at(x - 0.4 * head, head + 0.4 * ear, z).pair()
    else:
        parts.append(sweep(snout, [0.75 * head, 0.42 * head]))
        parts += (
            blob(0.3 * ear, 0.55 * ear, ear, sides=8)
            .at(z=head)
            .turned("x", -d(20, 70))
            .at(x - 0.3 * head, 0, z)
            .pair()
        )
    for hip, side in ((0.32, 1), (0.32, -1), (-0.33, 1), (-0.33, -1)):
        y, step = side * 0.55 * wide * r, stride * side * np.sign(hip)
        rows = [
            (0, 1.1 * limb, limb, step + 0.02),
            (0.4 * leg, limb, 0.9 * limb, 0.8 * step - 0.02),
            (leg + 0.7 * r, 1.9 * limb, 1.3 * limb, 0),
        ]
        column = bar([(up, across, along, -shift) for up, along, across, shift in rows], sides=8)
        parts.append(column.turned("y", -90).at(hip, y, -leg - 0.7 * r))
    droop = np.radians(d(-75, 60, -40))
    end = (-0.52 - tail * np.cos(droop), 0, 0.5 * r + max(tail * np.sin(droop), -leg))
    parts.append(
        sweep([(-0.42, 0, 0.4 * r), (-0.55 - 0.3 * tail, 0, 0.5 * r), end], [0.05, 0.035, 0.02], sides=6)
    )
    parts = coloured(d.any(BROWN, WOOD, GREY, WHITE), *parts) + _eyes(
        x + 0.75 * head, 0.55 * head, z + 0.4 * head, 0.14 * head
    )
    return Design(
        d.style(f"toy {species}", species, "toy animal"), resized(d(0.05, 0.16, 0.08), *parts), WALKING, 700
    )


def toy_dinosaur(d: Draw) -> Design:
    biped, r, leg = d.chance(0.5), d(0.2, 0.28), d(0.3, 0.5)
    x, z, head = (d(0.6, 0.75), d(0.3, 0.6), d(0.14, 0.2)) if biped else (d(0.7, 1), d(0, 0.9), d(0.07, 0.14))
    spine = [
        (-d(1, 1.5), d(0, 0.25), d(-0.25, 0.2)),
        (-0.65, 0, -0.05),
        (-0.25, 0, 0),
        (0.25, 0, 0.2 * z),
        (0.55, 0, 0.4 * z),
        (x, 0, z),
    ]
    parts = [sweep(spine, [0.015, 0.45 * r, 1.1 * r, 1.05 * r, 0.5 * r, 0.7 * head], sides=12)]
    parts.append(blob(1.7 * head, 0.8 * head, head, 2.6).at(x + 0.7 * head, 0, z))
    path = [(0, 0.6 * r, 0), (0.1 * biped, 0.8 * r, -0.6 * leg), (0, 0.8 * r, -leg - 0.5 * r)]
    limb = sweep(path, [0.65 * r, 0.4 * r, 0.28 * r], smooth=False)
    parts += limb.at(x=-0.15).pair() + blob(0.14, 0.08, 0.04).at(-0.1, 0.8 * r, -leg - 0.5 * r).pair()
    parts += (
        rod((0.35, 0.6 * r, 0.2 * z), (0.55, 0.8 * r, 0.2 * z - 0.17), 0.04, 0.025)
        if biped
        else limb.at(x=0.28)
    ).pair()
    return Design(
        d.style("toy dinosaur", "dinosaur"), resized(d(0.05, 0.12), *coloured(GREEN, *parts)), WALKING, 800
    )


def rubber_duck(d: Draw) -> Design:
    half, r, head = d(0.3, 0.42, 0.36), d(0.25, 0.33), d(0.17, 0.28)
    rows = [
        (-0.55, 0.1, r * d(0.5, 1.1)),
        (-0.38, 0.65, 0.3 * r),
        (-0.05, 1.08, 0),
        (0.35, 0.95, 0),
        (0.45, 0.3, 0),
    ]
    body = bar([(x, g * half, g * r, z) for x, g, z in rows], smooth=True, power=2.5).floored(-0.75 * r)
    x, z = d(0.18, 0.3), r + head * d(0.55, 1.1)
    wing = blob(0.24, 0.07, 0.14).at(-0.03, 0.88 * half, 0.05)
    parts = coloured(
        YELLOW, body, ball(head, sides=16).at(x, 0, z), rod((x, 0, 0), (x, 0, z), 0.6 * head), *wing.pair()
    )
    parts.append(
        blob(d(0.1, 0.17), head * d(0.25, 0.55), 0.045).at(x + head, 0, z - 0.2 * head).painted(ORANGE)
    )
    parts += _eyes(x + 0.75 * head, 0.5 * head, z + 0.3 * head, 0.14 * head)
    labels = {**STANDING, AHEAD: "front, head, face, beak", BEHIND: "back, tail"}
    return Design(
        d.style("rubber duck", "toy duck", "toy bird"), resized(d(0.06, 0.12, 0.08), *parts), labels, 300
    )


def toy_fish(d: Draw) -> Design:
    h, thin = d(0.11, 0.26), d(0.4, 0.9)
    rows = [(-0.35, 0.2), (-0.15, 0.7), (0.15, 1.1), (0.42, 0.7), (0.5, 0.12)]
    parts = [bar([(x, g * h * thin, g * h) for x, g in rows], smooth=True)]
    fan = d(0.12, 0.22)
    tail = slab([(-0.55, -fan, fan), (-0.32, -0.02, 0.02)], 0.025).turned("x", d.style(90, 90, 0))
    fin = slab([(-0.1, 0, h + d(0.06, 0.16)), (0.2, 0, 0.9 * h)], 0.025).turned("x", 90)
    parts += [
        tail,
        fin,
        *blob(0.05, 0.12, 0.012).turned("z", 35).turned("x", -25).at(0.18, h * thin + 0.03, -0.45 * h).pair(),
    ]
    labels = {**STANDING, AHEAD: "front, head, mouth", BEHIND: "back, tail"}
    name = d.style("toy fish", "fish", "toy shark", "toy dolphin")
    return Design(name, resized(d(0.1, 0.22), *coloured(d.colour(), *parts)), labels, 600)


def teddy_bear(d: Draw) -> Design:
    r, head, limb = d(0.34, 0.46), d(0.3, 0.43), d(0.12, 0.18)
    rabbit, z = d.chance(0.25), 0.45 + 0.7 * head
    ear = blob(0.05, 0.1, d(0.25, 0.38)) if rabbit else blob(0.06, 0.36 * head, 0.36 * head)
    parts = [
        blob(0.9 * r, r, 0.52, 2.3, sides=14),
        blob(0.92 * head, 1.05 * head, 0.92 * head, sides=14).at(0.04, 0, z),
    ]
    parts += ear.at(z=head * (1.4 if rabbit else 1)).turned("x", -14 if rabbit else -d(32, 48)).at(z=z).pair()
    parts += (
        blob(0.33, 0.85 * limb, 0.85 * limb)
        .at(x=0.25)
        .turned("y", d(10, 55))
        .turned("z", d(10, 80))
        .at(0, 0.7 * r, 0.3)
        .pair()
    )
    leg = [blob(0.36, limb, limb, 2.5).at(x=0.3), blob(0.1, limb, 1.35 * limb).at(0.6, 0, 0.35 * limb)]
    splay = d(10, 35)
    parts += [side for p in leg for side in p.turned("z", splay).at(0.05, 0.45 * r, limb - 0.52).pair()]
    parts = coloured(d.any(BROWN, WOOD), *parts) + _eyes(
        0.85 * head, 0.36 * head, z + 0.25 * head, 0.09 * head
    )
    parts.append(blob(0.4 * head, 0.42 * head, 0.33 * head).at(0.9 * head, 0, z - 0.2 * head).painted(WHITE))
    name = "toy rabbit" if rabbit else d.style("teddy bear", "plush toy", "stuffed animal")
    return Design(name, resized(d(0.06, 0.18), *parts), {**UPRIGHT, DOWN: "bottom"}, 120)


def toy_figure(d: Draw) -> Design:
    power, half, leg, head = d.style(2.5, 2.5, 7), d(0.13, 0.22), d(0.3, 0.7), d(0.1, 0.24)
    limb, z = half * d(0.3, 0.45), leg + 0.5 + 0.85 * head
    parts = [blob(half * d(0.6, 0.9), half, 0.29, power).at(z=leg + 0.24)]
    for side in (1, -1):
        elbow = (d(-0.03, 0.08), side * (half + d(0.05, 0.15)), leg + 0.25)
        hand = (d(0.03, 0.26), elbow[1] + side * d(0, 0.08), leg + d(0.02, 0.35))
        parts.append(sweep([(0, side * 0.85 * half, leg + 0.44), elbow, hand], 0.8 * limb, smooth=False))
    stance = half * d(0.5, 1)
    parts = coloured(d.colour(), *parts)
    parts += rod((0, stance, 0.04), (0, 0.5 * half, leg + 0.08), limb, 1.2 * limb).painted(BLUE).pair()
    parts += block((-limb, limb * d(2, 3)), 2.2 * limb, (0, 0.08), 0.4).at(y=stance).painted(BLACK).pair()
    parts += coloured(
        WOOD,
        blob(head, 0.92 * head, head, power).at(z=z),
        ball(0.2 * head, sides=6).at(head, 0, z - 0.1 * head),
    )
    parts += _eyes(0.9 * head, 0.35 * head, z + 0.25 * head, 0.12 * head)
    name = "toy robot" if power > 4 else d.style("action figure", "doll", "figurine")
    return Design(name, resized(d(0.05, 0.16, 0.08), *parts), UPRIGHT, 800)
