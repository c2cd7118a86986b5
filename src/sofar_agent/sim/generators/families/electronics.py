"""Plugs, gadgets and computer parts."""

import numpy as np

from sofar_agent.sim.generators.kit import *
from sofar_agent.spatial.poses import Array

PLUG_LABELS: Labels = {AHEAD: "plug-in, insert, front, tip, plug, connector", BEHIND: "back, grip"}


def _keys(rows: Array, columns: Array, size: float, z: float, colour: Colour) -> list[Part]:
    """A grid of buttons on a level face, as one part for each row."""
    key = lathe([(z - 0.001, 0.7 * size), (z + 0.3 * size, 0.6 * size)], sides=4).turned("z", 45).skin()
    row = joined([key.at(y=y) for y in columns]).painted(colour)
    return [row.at(x=x) for x in rows]


def plug(d: Draw) -> Design:
    charger = d.chance(0.5)
    length, wide, tall = (
        (d(0.028, 0.06), d(0.026, 0.05), d(0.022, 0.04))
        if charger
        else (d(0.025, 0.04), d(0.024, 0.038), d(0.015, 0.035))
    )
    taper = [(-length, 0.005, 0.005), (-0.55 * length, 0.42 * wide, 0.42 * tall), (0, wide / 2, tall / 2)]
    body = block((-length, 0), wide, (-tall / 2, tall / 2), d(0.1, 0.3)) if charger else bar(taper, power=3)
    parts = [body.painted(d.any(WHITE, BLACK))]
    reach = d(0.016, 0.02)
    blade = block((-0.001, reach), 0.0018, (-0.0032, 0.0032)).at(y=0.0064)
    pins = d.style(blade, rod((-0.001, 0.0095, 0), (reach, 0.0095, 0), 0.0022)).pair()
    if tall > 0.026 and d.chance(0.35):
        pins = [p.at(z=-0.004) for p in pins] + [rod((-0.001, 0, 0.008), (reach + 0.003, 0, 0.008), 0.0024)]
    if not charger:
        parts.append(
            rod((-length + 0.002, 0, 0), (-length - d(0.01, 0.05), d(0, 0.01), 0), 0.004, 0.003).painted(
                BLACK
            )
        )
    name = d.style("charger", "power adapter", "plug") if charger else d.style("plug", "power plug")
    return Design(
        name,
        parts + coloured(STEEL, *pins),
        {**PLUG_LABELS, AHEAD: PLUG_LABELS[AHEAD] + ", prongs, pins"},
        1100,
    )


def usb_stick(d: Draw) -> Design:
    length, half, thick = d(0.02, 0.055, 0.045), d(0.008, 0.011), d(0.0035, 0.0055)
    rows = [(-length, half * d(0.4, 0.95), 0.8 * thick), (-0.88 * length, half, thick), (0, half, thick)]
    parts = [
        bar(rows, power=d(3, 8)).painted(d.colour()),
        block((-0.001, 0.0125), 0.012, (-0.0023, 0.0023)).painted(STEEL),
    ]
    cable = d.chance(0.25)
    if cable:
        parts.append(
            rod((-length + 0.001, 0, 0), (-length - d(0.015, 0.05), d(0, 0.008), 0), 0.0028, 0.002).painted(
                BLACK
            )
        )
    return Design(
        "USB cable" if cable else d.style("USB stick", "flash drive", "USB"), parts, PLUG_LABELS, 1300
    )


def battery(d: Draw) -> Design:
    r, h = d.style((0.007, 0.049), (0.0052, 0.043), (0.013, 0.048), (0.017, 0.059))
    h *= d(0.95, 1.05)
    body = lathe([(0, 0.9 * r), (0.001, r), (h - 0.001, r), (h, 0.9 * r)]).painted(
        BLACK, banded(BLACK, (0.65, 1, BRASS))
    )
    parts = [body, disc(r * d(0.28, 0.42), d(0.0013, 0.0025)).at(z=h).painted(STEEL)]
    return Design("battery", parts, {UP: "top, positive end", DOWN: "bottom, negative end"}, 2800)


def computer_mouse(d: Draw) -> Design:
    length, half, h = d(0.09, 0.125), d(0.026, 0.036, 0.03), d(0.028, 0.042)
    nose = d(0.3, 0.5)
    rows = [
        (0, 0.3, 0.2),
        (0.06, 0.75, 0.6),
        (0.3, 1.05, 1.05),
        (0.6, 0.95, 0.95),
        (0.93, d(0.75, 0.95), nose),
        (1, 0.5, 0.6 * nose),
    ]
    body = bar([(t * length, w * half, z * h) for t, w, z in rows], smooth=True, power=2.4).convex()
    body = body.floored()
    wheel = disc(0.01, 0.006).sideways().at(0.78 * length, -0.003, h * (0.43 + 0.55 * nose) - 0.005).detail()
    labels = {**FACING, AHEAD: "front, buttons, scroll wheel"}
    return Design(d.style("computer mouse", "mouse"), [body.painted(d.any(BLACK, WHITE)), wheel], labels, 350)


def keyboard(d: Draw) -> Design:
    deep, columns, h = d(0.11, 0.16), int(d(13, 22)), d(0.008, 0.02)
    pitch, slope = deep / 6.3, d(2, 6)
    ys = (np.arange(columns) - (columns - 1) / 2) * pitch
    parts = [cuboid(deep, (columns + 0.8) * pitch, h, 0.3).painted(BLACK)]
    parts += _keys((np.arange(5) - 2.5) * pitch, ys, 0.88 * pitch, h, GREY)
    parts.append(cuboid(0.85 * pitch, 6 * pitch, 0.25 * pitch).at(2.5 * pitch, -pitch, h).detail())
    parts = [p.warped(lambda q: q * (1 + np.outer((deep / 2 - q[:, 0]) * slope, [0, 0, 1]))) for p in parts]
    return Design("keyboard", parts, {**FACING, UP: "top, keys, buttons"})


def remote_control(d: Draw) -> Design:
    length, half, h = d(0.13, 0.22), d(0.019, 0.028), d(0.014, 0.025)
    rows = [(0, 0.55, 0.7), (0.06, d(0.8, 1), 1), (0.4, d(0.85, 1), 1), (0.97, 1, 0.7), (1, 0.85, 0.6)]
    body = bar([(t * length, w * half, z * h / 2, -z * h / 2) for t, w, z in rows], power=4.5).painted(BLACK)
    keys = _keys(np.linspace(0.58, 0.92, 5) * length, np.array([-0.52, 0, 0.52]) * half, 0.38 * half, 0, GREY)
    parts = [body, *keys, disc(0.6 * half, 0.003).at(0.42 * length, 0, -0.001).detail()]
    labels = {UP: "top, buttons", DOWN: "bottom", AHEAD: "front, point", BEHIND: "back"}
    return Design(d.style("remote control", "remote"), parts, labels, 800)


def phone(d: Draw) -> Design:
    length, h = d(0.125, 0.165, 0.135), d(0.007, 0.011)
    wide = length * d(0.45, 0.5)
    parts = [cuboid(length, wide, h, 0.45).painted(IRON)]
    parts.append(cuboid(0.95 * length, 0.9 * wide, 0.0006).at(z=h - 0.0004).painted(BLUE).skin())
    parts.append(
        cuboid(d(0.015, 0.035), 0.02, 0.003, 0.3).at(0.35 * length, -0.25 * wide, -0.0015).painted(BLACK)
    )
    labels = {UP + DOWN: "largest face"}
    seen = {UP: "screen, front", DOWN: "back, camera", AHEAD: "top", BEHIND: "bottom, charging port"}
    return Design(d.style("phone", "smartphone"), parts, labels, 1900, seen)


def laptop(d: Draw) -> Design:
    deep, h, lean = d(0.19, 0.26), d(0.008, 0.02), d(0, 32)
    wide = deep * d(1.35, 1.55)
    lid = [block((-0.006, 0), wide, (0, deep), 0.3).painted(STEEL)]
    lid.append(block((0, 0.0006), 0.93 * wide, (0.07 * deep, 0.95 * deep)).painted(BLACK).skin())
    parts = [
        block((0, deep), wide, (0, h), 0.3).painted(STEEL),
        *(p.turned("y", -lean).at(0.003, 0, 0.8 * h) for p in lid),
    ]
    parts += _keys(
        np.linspace(0.15, 0.52, 5) * deep, np.linspace(-0.41, 0.41, 12) * wide, 0.06 * wide, h - 0.002, BLACK
    )
    facing = towards(np.cos(np.radians(lean)), 0, np.sin(np.radians(lean)))
    return Design("laptop", parts, {**FACING, facing: "screen, display"}, 1000)


def monitor(d: Draw) -> Design:
    wide = d(0.35, 0.8)
    tall, lift, thick = wide * d(0.55, 0.75), wide * d(0.08, 0.25), d(0.012, 0.035)
    parts = [block((-thick, 0), wide, (lift, lift + tall), 0.2)]
    parts.append(
        block((-thick - d(0.01, 0.04), -thick / 2), 0.7 * wide, (lift + 0.1 * tall, lift + 0.8 * tall), 0.45)
    )
    parts.append(block((-thick - 0.04, -thick - 0.015), wide * d(0.07, 0.18), (0.005, lift + 0.4 * tall)))
    foot = wide * d(0.18, 0.28)
    parts.append(lathe([(0, foot), (0.012, 0.95 * foot)], depth=0.75, power=d(2, 8)).at(x=-thick - 0.005))
    screen = block((0, 0.001), 0.95 * wide, (lift + 0.06 * tall, lift + 0.96 * tall)).painted(BLUE).skin()
    labels = {**FACING, AHEAD: "front, screen, display", DOWN: "bottom, base"}
    return Design(d.style("monitor", "television", "TV"), [*coloured(BLACK, *parts), screen], labels, 450)


def camera(d: Draw) -> Design:
    wide = d(0.095, 0.14)
    tall, deep, reflex = wide * d(0.55, 0.68), wide * d(0.22, 0.42), d.chance(0.6)
    r, reach = tall * d(0.3, 0.46), wide * (d(0.3, 0.8) if reflex else d(0.08, 0.3))
    lens = lathe(
        [
            (0, r),
            (0.5 * reach, r),
            (0.52 * reach, r * d(0.8, 1.05)),
            (reach, 0.92 * r),
            (0.93 * reach, 0.7 * r),
        ]
    )
    parts = [
        block((-deep, 0), wide, (0, tall), d(0.15, 0.3)),
        lens.convex().forward().at(0, 0.08 * wide, 0.48 * tall),
    ]
    parts.append(disc(0.07 * wide, 0.006).at(-deep / 2, -0.33 * wide, tall - 0.001).detail())
    if reflex:
        parts.append(blob(0.6 * deep, 0.18 * wide, 0.25 * tall, 3).at(-0.45 * deep, 0.08 * wide, tall))
        parts.append(blob(0.5 * deep, 0.12 * wide, 0.48 * tall, 3).at(0, -0.38 * wide, tall / 2))
    labels = {**STANDING, AHEAD: "front, lens, take photo", BEHIND: "back, screen"}
    return Design("camera", coloured(BLACK, *parts), labels, 1000)


def headphones(d: Draw) -> Design:
    half, h, r = d(0.06, 0.085), d(0.09, 0.13), d(0.03, 0.048)
    band = hoop(half + 0.012, h, d(0.004, 0.008), flat=d(1.8, 3)).turned("z", 90)
    cup = lathe(
        [(-0.022, 0.8 * r), (-0.015, r), (0.005, r), (d(0.012, 0.022), 0.6 * r)], depth=d(0.75, 1), sides=16
    )
    parts = [band, *cup.sideways().turned("x", -d(0, 18)).at(0, half - 0.005, -0.4 * r).pair()]
    return Design(
        d.style("headphones", "headset"),
        coloured(BLACK, *parts),
        {UP: "top, headband", DOWN: "bottom, ear cups"},
    )


def microphone(d: Draw) -> Design:
    r, length = d(0.02, 0.028), d(0.11, 0.19)
    parts = [lathe([(-length, r * d(0.4, 0.55)), (-0.5 * r, 0.72 * r)], sides=16).painted(BLACK)]
    parts.append(blob(r, r, r * d(1, 1.35), d(2, 3), sides=16).painted(STEEL))
    return Design(
        "microphone",
        [p.forward() for p in parts],
        {AHEAD: "head, top, speak", BEHIND: "handle, bottom"},
        1500,
    )


def game_controller(d: Draw) -> Design:
    half, h = d(0.06, 0.075), d(0.012, 0.018)
    horn = blob(d(0.04, 0.055), 0.021, 1.25 * h).turned("z", -d(10, 28)).at(-0.022, 0.8 * half, -0.4 * h)
    stick = lathe([(0, 0.005), (0.01, 0.004), (0.011, 0.009), (0.015, 0.009)], sides=10).at(
        -0.012, 0.33 * half, 0.9 * h
    )
    parts = coloured(d.any(BLACK, WHITE), blob(0.031, half, h, 3.5, sides=16), *horn.pair(), *stick.pair())
    parts += _keys(np.array([0.002, 0.015]), np.array([-0.72, -0.52, 0.52, 0.72]) * half, 0.009, 0.9 * h, RED)
    labels = {UP: "top, buttons", DOWN: "bottom", AHEAD: "front", BEHIND: "back, handles, grip"}
    return Design(d.style("game controller", "gamepad"), parts, labels, 600)


def alarm_clock(d: Draw) -> Design:
    r = d(0.035, 0.06)
    deep = r * d(0.7, 1.1)
    case = (
        lathe([(-deep, 0.75 * r), (-0.85 * deep, r), (0, r), (0, 0.9 * r), (-0.12 * r, 0.88 * r)])
        .convex()
        .forward()
    )
    bell = (
        lathe([(1.08 * r, 0.42 * r), (1.25 * r, 0.33 * r), (1.35 * r, 0.06 * r)], sides=12)
        .turned("x", 32)
        .at(x=-deep / 2)
    )
    legs = rod((-0.2 * deep, 0.4 * r, -0.8 * r), (-0.2 * deep, 0.65 * r, -1.15 * r), 0.07 * r).pair()
    legs.append(rod((-0.8 * deep, 0, -0.8 * r), (-1.2 * deep, 0, -1.15 * r), 0.07 * r))
    parts = coloured(d.colour(), case, *legs, *bell.pair())
    parts.append(disc(0.87 * r, 0.02 * r).forward().at(x=-0.12 * r).painted(WHITE).skin())
    hand = block((-0.1 * r, -0.06 * r), 0.06 * r, (0, 0.65 * r)).painted(BLACK).detail()
    parts += [hand.turned("x", d(0, 360, 60)), hand.turned("x", d(0, 360, 300))]
    return Design(d.style("alarm clock", "clock"), parts, {**FACING, AHEAD: "front, face, display"}, 600)
