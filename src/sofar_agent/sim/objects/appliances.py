"""Generated appliances with knobs and buttons. Each stands on z = 0 and faces +x."""

import numpy as np
import trimesh

from sofar_agent.sim.generators.design import Draw
from sofar_agent.sim.generators.paint import BLACK, BLUE, GREEN, GREY, IRON, RED, STEEL, WHITE, YELLOW, Colour
from sofar_agent.sim.object_model import MovingPart
from sofar_agent.sim.objects.carpentry import AHEAD, LEFT, Solids, box, painted, rod, shapes
from sofar_agent.spatial.poses import UP, Array, make_pose

KNOB_TRAVEL_RAD = np.radians(300)
BUTTON_COLOURS = {"red": RED, "green": GREEN, "blue": BLUE, "yellow": YELLOW}


def stove(d: Draw) -> tuple[str, Solids, list[MovingPart]]:
    """One burner, with its knob on top or in front. The knob is off at its clockwise stop."""
    is_on_top, wide, paint = d.chance(0.6), d(0.2, 0.26), d.any(STEEL, WHITE, GREY)
    deep, high = (wide + 0.07, d(0.035, 0.07)) if is_on_top else (wide, d(0.17, 0.2))
    middle = np.array([(wide - deep) / 2, 0, high])
    solids = [
        box((-deep / 2, deep / 2), (-wide / 2, wide / 2), (0, high), paint),
        rod(middle, middle + UP * d(0.006, 0.014), wide * d(0.3, 0.38), d.any(BLACK, IRON), 32),
    ]
    aside = wide * d(-0.3, 0.3)
    foot = np.array([deep / 2 - 0.04, aside, high] if is_on_top else [deep / 2, aside, high - 0.04])
    return "stove", solids, [_knob(d, "knob", foot, UP if is_on_top else AHEAD)]


def control_box(d: Draw) -> tuple[str, Solids, list[MovingPart]]:
    """A knob and buttons of different colours in a row, on its top or its front."""
    is_on_top, count, paint = d.chance(0.5), d.any(2, 3), d.any(STEEL, WHITE, GREY, IRON)
    pitch, deep, high = d(0.06, 0.075), d(0.12, 0.16), d(0.05, 0.1) if is_on_top else d(0.18, 0.22)
    wide, out = pitch * (count + 1.4), UP if is_on_top else AHEAD
    middle = UP * high if is_on_top else np.array([deep / 2, 0, high - 0.05])
    feet = [middle + LEFT * pitch * place for place in d.rng.permutation(count + 1) - count / 2]
    colours = d.rng.permutation(list(BUTTON_COLOURS))[:count]
    buttons = [_button(d, str(colour), foot, out) for colour, foot in zip(colours, feet[1:], strict=True)]
    body = box((-deep / 2, deep / 2), (-wide / 2, wide / 2), (0, high), paint)
    return "control box", [body], [_knob(d, "knob", feet[0], out), *buttons]


def _knob(d: Draw, name: str, foot: Array, out: Array) -> MovingPart:
    """A drum with a line on its face, or a disc with a fin."""
    radius, (colour, mark) = (
        d(0.015, 0.023),
        d.any((BLACK, WHITE), (IRON, WHITE), (WHITE, BLACK), (BLACK, RED)),
    )
    turn = d(0, 2 * np.pi)
    across = np.cos(turn) * LEFT + np.sin(turn) * np.cross(out, LEFT)
    pose = make_pose(np.column_stack([across, np.cross(out, across), out]), foot)
    if d.chance(0.5):
        high = d(0.018, 0.028)
        solids = [rod(0 * UP, UP * high, radius, colour, 24)]
    else:
        disc, half = d(0.004, 0.008), d(0.004, 0.006)
        high = disc + d(0.014, 0.02)
        solids = [
            rod(0 * UP, UP * disc, radius, colour, 24),
            box((-radius, radius), (-half, half), (disc, high), colour),
        ]
    line = box((0.2 * radius, 0.95 * radius), (-0.0015, 0.0015), (high - 0.001, high + 0.0002), mark)
    surfaces, pieces = shapes([solid.apply_transform(pose) for solid in (*solids, line)])
    return MovingPart(
        name, surfaces, pieces[:-1], 0.03, out, foot, KNOB_TRAVEL_RAD, d(0.02, 0.08), None, foot + out * high
    )


def _button(d: Draw, colour: str, foot: Array, out: Array) -> MovingPart:
    """Round or square. A spring brings it back out."""
    half, high, travel = d(0.009, 0.014), d(0.006, 0.01), d(0.003, 0.005)
    cap = _cap(foot, out, half, high, BUTTON_COLOURS[colour], is_round=d.chance(0.7))
    spring = d(2, 5) / travel
    return MovingPart(
        f"{colour} button", *shapes([cap]), 0.01, -out, None, travel, 0.2, None, foot + out * high, spring
    )


def _cap(
    foot: Array, out: Array, half: float, high: float, colour: Colour, *, is_round: bool
) -> trimesh.Trimesh:
    if is_round:
        return rod(foot, foot + out * high, half, colour, 20)
    corner = half * (1 - np.abs(out))
    return painted(trimesh.creation.box(bounds=(foot - corner, foot + corner + out * high)), colour)
