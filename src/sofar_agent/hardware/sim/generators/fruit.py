"""Fruit and vegetables."""

from sofar_agent.hardware.sim.generators.design import DOWN, UP, Design, Draw
from sofar_agent.hardware.sim.generators.paint import BROWN, GREEN, RED, YELLOW, mottled
from sofar_agent.hardware.sim.generators.part import resized
from sofar_agent.hardware.sim.generators.shapes import blob, lathe, rod


def apple(d: Draw) -> Design:
    h, foot, dimple = d(1.65, 2.05), d(0.72, 0.95), d(0.12, 0.3)
    profile = [(0.12, 0.03), (0, 0.25), (0, 0.55 * foot), (0.25 * h, 1.02 * foot), (0.65 * h, 1.06)]
    profile += [(0.98 * h, 0.75), (1.02 * h, 0.3), (h - dimple, 0.03)]
    skin = d.style(RED, RED, (140, 184, 60))
    parts = [lathe(profile, smooth=True).painted(skin, mottled(skin, YELLOW, 30, 4, 0.3)).convex()]
    if d.chance(0.7):
        tip = (d(0, 0.2), 0, h + d(0.05, 0.35, 0.3))
        parts.append(rod((0, 0, h - dimple), tip, 0.04, 0.06).painted(BROWN).detail())
    if d.typical:
        parts.append(blob(0.3, 0.15, 0.02).turned("y", 20).at(-0.25, 0, h + 0.15).painted(GREEN).detail())
    return Design("apple", resized(d(0.03, 0.045, 0.033), *parts), {UP: "top, stem", DOWN: "bottom"}, 800)


FAMILIES = (apple,)
