"""Things whose shape is plain, and whose markings tell which way they point."""

import numpy as np

from sofar_agent.sim.generators.kit import *


def keypad(d: Draw) -> Design:
    """A remote control or a calculator. A display or a red button is at the far end."""
    half, h, shell = d(0.11, 0.32), d(0.06, 0.12), d.any(BLACK, BLACK, GREY, WHITE, STEEL)
    rows = [(-0.5, 0.6), (-0.45, d(0.8, 1)), (0, d(0.85, 1)), (0.47, 1), (0.5, 0.8)]
    parts = [bar([(x, w * half, h / 2, -h / 2) for x, w in rows], power=5).painted(shell)]
    has_screen, columns = d.chance(0.45), np.linspace(-0.6, 0.6, d.any(2, 3, 3, 4)) * half
    key_colour, pitch = d.any(GREY, WHITE, IRON), d(0.06, 0.1)
    key = d.any(disc(0.3 * pitch, 0.015), cuboid(0.55 * pitch, 0.7 * half / len(columns), 0.015))
    dial_x = d(-0.15, 0.1) if not has_screen and d.chance(0.7) else 9
    for x in np.arange(d(-0.42, -0.1), 0.1 if has_screen else 0.36, pitch):
        colour = d.colour() if d.chance(0.15) else key_colour
        parts += [key.at(x, y, -0.005).painted(colour) for y in columns if abs(x - dial_x) > 0.7 * half]
    if dial_x < 1:
        parts += [
            disc(0.6 * half, 0.01).at(dial_x).painted(key_colour),
            disc(0.22 * half, 0.015).at(dial_x).painted(shell),
        ]
    if has_screen:
        parts.append(
            cuboid(d(0.15, 0.26), 1.4 * half, 0.006).at(0.3, 0, -0.003).painted(d.any((150, 165, 140), IRON))
        )
    else:
        parts.append(disc(0.024, 0.015).at(0.42, d.any(-0.55, 0.55) * half, -0.005).painted(RED))
    parts.append(cuboid(0.3, 1.2 * half, 0.004).at(-0.25, 0, -h - 0.001).painted(shell))
    labels = {
        UP: "top, buttons" + when(has_screen, "screen"),
        DOWN: "bottom",
        AHEAD: "front, front end, point",
        BEHIND: "back",
    }
    return Design("calculator" if half > 0.22 else d.any("remote control", "remote"), parts, labels)


def capped_pen(d: Draw) -> Design:
    r, joint, ink = d(0.04, 0.09), d(0.58, 0.75), d.any(BLACK, BLUE, RED, GREEN, WHITE)
    flat, fat = d.any(1, 1, 0.6), r * d(1, 1.2)
    body = d.any(WHITE, WHITE, GREY, BLACK, d.colour())
    barrel = lathe([(0, 0.85 * r), (0.03, r), (joint, r)], depth=flat)
    stripes = banded(body, (0.35, d(0.6, 0.9), d.any(GREY, ink)), (0.5, 0.55, WHITE))
    parts = [
        barrel.painted(body, stripes),
        lathe([(-d(0.01, 0.08), 0.75 * r), (0.01, 0.8 * r)], depth=flat).painted(ink),
    ]
    parts.append(lathe([(joint, fat), (joint + 0.05, fat), (1, fat * d(0.65, 1))], depth=flat).painted(ink))
    if d.chance(0.5):
        parts.append(cuboid(0.5 * r, 0.3 * r, 0.8 * (1 - joint)).at(0, 1.15 * fat, joint).painted(ink))
    return Design(d.any("marker", "pen", "highlighter"), parts, {UP: "cap, top, tip, lid", DOWN: "bottom"})


def zipped_bag(d: Draw) -> Design:
    half, h, cloth, trim = d(0.12, 0.3), d(0.25, 0.9), d.colour(), d.any(BLACK, GREY, d.colour())
    parts = [
        bar(
            [
                (-0.5, 0.8 * half, 0.45 * h),
                (-0.4, half, h / 2),
                (0.4, half, h / 2),
                (0.5, 0.8 * half, 0.45 * h),
            ],
            power=d(2, 6),
        ).painted(cloth)
    ]
    parts.append(cuboid(0.92, d(0.04, 0.08), 0.02).at(z=h / 2 - 0.012).painted(trim))
    parts += [
        cuboid(0.012, 0.025, 0.02).at(x, 0, h / 2 - 0.004).painted(STEEL)
        for x in np.arange(-0.44, 0.44, 0.022)
    ]
    parts.append(
        cuboid(0.1, 0.035, 0.015).turned("y", d(-60, 0)).at(d.any(-0.42, 0.42), 0, h / 2 + 0.02).painted(trim)
    )
    has_handle = h > 0.5 and d.chance(0.8)
    if has_handle:
        parts.append(
            hoop(d(0.15, 0.25), d(0.05, 0.2), 0.012, flat=3).at(0, d(0, 0.4) * half, 0.47 * h).painted(trim)
        )
    labels = {UP: "top, zipper, opening" + when(has_handle, "handle"), DOWN: "bottom"}
    return Design(d.any("lunch bag", "bag", "case") if has_handle else d.any("pouch", "case"), parts, labels)
