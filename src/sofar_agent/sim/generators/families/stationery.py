"""Things from a desk. What writes lies with its writing end at +x."""

from sofar_agent.sim.generators.kit import *


def _slim_cap(d: Draw, joint: float, length: float, r: float) -> list[tuple[float, float]]:
    """A cap no fatter than its barrel, past a groove. It tapers or flares, and may end in a peg."""
    waist, end = r * d(0.72, 0.95), r * d(0.7, 1.12)
    rows = [(joint, r), (joint + 0.3 * r, waist), (joint + length * d(0.3, 0.7), (waist + end) / 2)]
    rows.append((joint + length, end))
    if d.chance(0.4):
        peg = end * d(0.3, 0.7)
        rows += [(joint + length + 0.0002, peg), (joint + length + r * d(0.3, 1), peg)]
    return rows


def marker(d: Draw) -> Design:
    length, r, share = d(0.11, 0.15, 0.125), d(0.005, 0.012, 0.0095), d(0.25, 0.42)
    colour, flat, joint = d.any(BLACK, BLUE, RED, GREEN), d.style(1, 1, 1, 0.65), length * (1 - share)
    fat, taper = r * d(1.04, 1.22, 1.14), d(0.65, 1, 0.85)
    rows = [(0, r * d(0.7, 0.95)), (0.06 * length, r * d(0.85, 1)), (0.1 * length, r), (joint, r)]
    barrel = lathe(rows, depth=flat, sides=16)
    parts = [barrel.painted(WHITE, banded(WHITE, (0, 0.14, colour), (0.4, 0.72, colour), (0.47, 0.65, GREY)))]
    capped = d.chance(0.8)
    if capped:
        rows = [(joint, fat), (joint + 0.3 * share * length, fat), (length, fat * taper)]
        if d.chance(0.45):
            rows = _slim_cap(d, joint, length * share * d(0.55, 1), r)
        parts.append(lathe(rows, depth=flat, sides=16).painted(colour))
        if d.chance(0.5):
            clip = cuboid(0.5 * r, 0.35 * r, 0.85 * share * length).at(0, 1.1 * fat, joint - 0.003)
            parts.append(clip.painted(colour).detail())
    else:
        rows = [(0, 0.8), (1.6, 0.7), (2.2, 0.35), (3, 0.28), (3.4, 0.1)]
        parts.append(lathe([(joint + z * r, g * r) for z, g in rows], depth=flat, sides=12).painted(colour))
    labels = {AHEAD: "tip, write" + when(capped, "cap, top"), BEHIND: "end" + when(capped, "bottom")}
    name = d.style("marker", "marker", "highlighter", "felt pen")
    return Design(name, [p.forward() for p in parts], labels, 600)


def pen(d: Draw) -> Design:
    length, r, cone = d(0.12, 0.15), d(0.004, 0.007), d(0.012, 0.025)
    rows = [(0, 0.5 * r), (0.008, 0.5 * r), (0.009, 0.95 * r), (0.6 * length, r)]
    rows += [(length - cone, r * d(0.85, 1.15)), (length, 0.0006)]
    clip = cuboid(0.003, 0.002, d(0.03, 0.045)).at(0, r + 0.001, 0.011).painted(STEEL).detail()
    parts = [lathe(rows, sides=12).painted(d.colour()).forward(), clip.forward()]
    return Design("pen", parts, {AHEAD: "tip, point, write", BEHIND: "end, button, clip"}, 900)


def pencil(d: Draw) -> Design:
    length, r, cone = d(0.08, 0.18, 0.15), d(0.0035, 0.0055), d(0.012, 0.024)
    parts = [disc(r, length, sides=d.style(6, 12)).painted(YELLOW)]
    point = lathe([(length, 0.9 * r), (length + cone, 0.0004)], sides=12)
    parts.append(point.painted(WOOD, banded(WOOD, (0.7, 1, BLACK))))
    eraser = d.chance(0.6)
    if eraser:
        parts.append(disc(r, 0.012).at(z=-0.012).painted((226, 130, 140)))
    labels = {AHEAD: "tip, point, write", BEHIND: "end" + when(eraser, "eraser")}
    return Design(d.style("pencil", "pencil", "crayon"), [p.forward() for p in parts], labels)


def stapler(d: Draw) -> Design:
    length, half, h = d(0.08, 0.17), d(0.012, 0.02), d(0.035, 0.06)
    rear, thick = h * d(0.45, 0.7), h * d(0.14, 0.22)
    rows = [(0, 0.8 * half, 0.7 * thick, rear), (0.1 * length, half, thick, rear)]
    rows += [(0.85 * length, half, thick, h - thick), (0.97 * length, 0.8 * half, 0.6 * thick, h - thick)]
    parts = [block((0, length), 2.2 * half, (0, 0.18 * h), 0.4), bar(rows, power=3.5, smooth=True)]
    parts = coloured(d.any(BLACK, RED, BLUE), *parts, block((0, 0.25 * length), 1.9 * half, (0.1 * h, rear)))
    rail = [
        (0.1 * length, 0.55 * half, 0.004, rear - thick),
        (0.92 * length, 0.55 * half, 0.005, h - 2.3 * thick),
    ]
    parts.append(bar(rail, power=8).painted(STEEL))
    return Design("stapler", parts, {**STANDING, AHEAD: "front, mouth, staple", BEHIND: "back, hinge"}, 1500)


def book(d: Draw) -> Design:
    tall = d(0.16, 0.28)
    wide, thick, board = tall * d(0.62, 0.8), d(0.012, 0.05), d(0.001, 0.003)
    colour, inset = d.colour(), d(0.002, 0.006)
    cover = cuboid(tall, wide, board).painted(colour)
    bulge = thick * d(0.08, 0.3)
    spine = bar([(-tall / 2, bulge, thick / 2), (tall / 2, bulge, thick / 2)], power=3).at(
        0, wide / 2, thick / 2
    )
    pages = (
        cuboid(tall - 2 * inset, wide - inset, thick - board, 0.02).at(0, inset / 2, board / 2).painted(WHITE)
    )
    parts = [cover, cover.at(z=thick - board), spine.painted(colour), pages]
    labels = {UP + DOWN: "cover, largest face", LEFT: "spine", AHEAD + BEHIND: "smallest face, top, bottom"}
    return Design(d.style("book", "notebook"), parts, labels, 650)


def tape_dispenser(d: Draw) -> Design:
    length, wide, h = d(0.1, 0.16), d(0.035, 0.06), d(0.04, 0.06)
    outline = [(0, 0.7), (0.1, 1), (0.4, 1), (0.62, d(0.4, 0.6)), (0.85, 0.6), (0.95, 1), (1, 1)]
    body = (
        slab([(t * length, 0, z * h) for t, z in outline], wide, smooth=True).turned("x", 90).painted(BLACK)
    )
    roll = (
        disc(h * d(0.45, 0.6), 0.4 * wide).sideways().at(0.28 * length, -0.2 * wide, 0.9 * h).painted(WHITE)
    )
    return Design("tape dispenser", [body, roll], {**STANDING, AHEAD: "front, cutter", BEHIND: "back"}, 1400)


def binder_clip(d: Draw) -> Design:
    w = d(0.02, 0.05, 0.035)
    deep, half = w * d(0.5, 0.7), w * d(0.2, 0.28)
    body = bar([(0, w / 2, half), (deep, w / 2, 0.04 * w)], power=14).painted(BLACK)
    side = [(deep, 0.25 * w, 0.06 * w), (-0.2 * w, 0.1 * w, 1.4 * half), (-0.65 * w, 0.25 * w, 1.9 * half)]
    wire = sweep([*side, *((x, -y, z) for x, y, z in side[::-1])], 0.025 * w, sides=6).convex().painted(STEEL)
    labels = {AHEAD: "jaws, mouth, pinch", BEHIND: "handle, handles"}
    return Design(d.style("binder clip", "clip"), [body, wire, wire.scaled(1, 1, -1)], labels, 1500)
