"""Bricks, blocks, balls and bats."""

from sofar_agent.sim.generators.kit import *


def toy_brick(d: Draw) -> Design:
    pitch = d.style(0.016, 0.016, 0.008) * d(0.97, 1.03)
    nx, ny = d.style((4, 2), (2, 2), (2, 2), (3, 2), (6, 2), (2, 1), (4, 1), (4, 4), (8, 2))
    x, y, h, wall = nx * pitch, ny * pitch, pitch * d.style(1.2, 1.2, 1.2, 0.6, 2.4), 0.1 * pitch
    stud = disc(0.3 * pitch, pitch * d(0.2, 0.3), sides=10)
    if d.chance(0.4):
        stud = vessel([(0, 0.31 * pitch), (pitch * d(0.2, 0.32), 0.31 * pitch)], 0.09 * pitch)
    if d.chance(0.2):
        h = pitch * d(1.2, 3.6)
    if d.chance(0.7):
        # A scanner reaches only part of the way into the hollow.
        roof = h * d(0.3, 0.9) if d.chance(0.45) else wall
        sides = cuboid(x, wall, h).at(y=(y - wall) / 2).pair() + [
            cuboid(wall, y, h).at(x=s * (x - wall) / 2) for s in (1, -1)
        ]
        tubes = [
            disc(0.4 * pitch, 0.9 * h, sides=10).at((i - nx / 2) * pitch, 0, 0.05 * h)
            for i in range(1, nx)
            if ny > 1
        ]
        body = joined([*sides, *tubes, cuboid(x, y, roof, 0.1 * (wall / roof)).at(z=h - roof)])
    else:
        body = cuboid(x, y, h, 0.04)
    spots = [((i + 0.5) * pitch - x / 2, (j + 0.5) * pitch - y / 2) for i in range(nx) for j in range(ny)]
    parts = coloured(d.colour(), body.convex(), joined([stud.at(*spot, h) for spot in spots]).convex())
    return Design(
        d.style("lego brick", "toy brick", "building block"), parts, {UP: "top, studs", DOWN: "bottom"}, 600
    )


def wooden_block(d: Draw) -> Design:
    x = d(0.025, 0.09, 0.045)
    size = x, x * d.style(1, 1, d(0.5, 0.85)), x * d(1.3, 3)
    body = cuboid(*size, d(0.01, 0.1)).painted(WOOD, GRAIN)
    return Design(d.style("wooden block", "block", "brick", "foam block"), [body], box_labels(size), 550)


def cube(d: Draw) -> Design:
    side = d(0.018, 0.07, 0.05)
    name = d.style("cube", "block", "dice", "puzzle cube")
    return Design(name, [cuboid(side, side, side, d(0.02, 0.18)).painted(d.colour())], {}, 550)


def sports_ball(d: Draw) -> Design:
    name, r, colour, density = d.style(
        ("tennis ball", 0.0315, (204, 226, 60), 400),
        ("baseball", 0.037, WHITE, 700),
        ("golf ball", 0.0215, WHITE, 1100),
        ("ball", d(0.02, 0.11), d.colour(), 120),
    )
    body = ball(r * d(0.97, 1.03), sides=24).painted(
        colour, banded(colour, (0.3, 0.32, WHITE), (0.68, 0.7, WHITE))
    )
    return Design(name, [body], {}, density)


def bat(d: Draw) -> Design:
    length = d(0.4, 0.85)
    r = length * d(0.035, 0.06)
    rows = [
        (0, 0.65),
        (0.02, 0.7),
        (0.035, 0.38),
        (d(0.25, 0.4), 0.42),
        (d(0.6, 0.75), 0.95),
        (0.98, 1),
        (1, 0.6),
    ]
    body = bar([(t * length, g * r, g * r) for t, g in rows]).painted(WOOD, GRAIN)
    return Design(d.style("baseball bat", "bat"), [body], {AHEAD: "head, tip", BEHIND: "handle, grip"})


def paddle(d: Draw) -> Design:
    r, long = d(0.04, 0.085), d(1, 1.3)
    name = d.style("paddle", "hand mirror", "magnifying glass", "racket")
    if name == "racket":
        head = arc(r * long, r, 0.006).convex()
    else:
        head = lathe([(-0.004, r), (0.004, r)], depth=long)
    parts = [
        head.at(x=r * long - 0.004).painted(RED),
        grip(d, d(0.09, 0.14), d(0.009, 0.015), 0.8).painted(WOOD),
    ]
    return Design(name, parts, {AHEAD: "head", BEHIND: "handle, grip", UP + DOWN: "face, largest face"}, 600)


def chess_piece(d: Draw) -> Design:
    h, head = d(2.8, 5.5), d(0.45, 0.65)
    rows = [(0, 1), (0.3, 1), (0.7, 0.6), (h - 1.3, 0.3), (h - 1.2, 0.65), (h - 1.05, 0.3), (h - 0.5, 0.3)]
    parts = coloured(
        d.any(BLACK, WHITE), lathe(rows, sides=16), blob(head, head, head * d(1, 1.4)).at(z=h - 0.5)
    )
    return Design(
        d.style("chess piece", "pawn"),
        resized(d(0.011, 0.02), *parts),
        {UP: "top, head", DOWN: "bottom, base"},
    )


def toy_gun(d: Draw) -> Design:
    reach, r, h = d(0.09, 0.18), d(0.012, 0.024), d(0.08, 0.11)
    rows = [
        (-0.035, 0.7 * r, r),
        (0.6 * reach, 0.75 * r, 1.1 * r),
        (0.85 * reach, 0.55 * r, 0.6 * r),
        (reach, 0.25 * r, 0.25 * r),
    ]
    handle = grip(d, h, 0.012, 1.5).turned("y", -90 + d(8, 22))
    parts = [bar(rows, power=d(2, 5)), handle, rod((0.03, 0, 0), (0.035, 0, -r - 0.025), 0.005, 0.003)]
    labels = {UP: "top", DOWN: "bottom, handle, grip", AHEAD: "front, nozzle, tip, spray", BEHIND: "back"}
    return Design(d.style("water pistol", "glue gun", "spray gun"), coloured(d.colour(), *parts), labels, 600)
