"""Generated furniture and appliances with drawers, doors and lids. Each stands on z = 0 and faces +x."""

import zlib
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import trimesh

from sofar_agent.sim.generators.design import Draw
from sofar_agent.sim.generators.paint import (
    BLACK,
    BRASS,
    GREEN,
    GREY,
    IRON,
    RED,
    STEEL,
    WHITE,
    WOOD,
    Colour,
)
from sofar_agent.sim.object_model import MovingPart, ObjectModel
from sofar_agent.sim.objects.appliances import control_box, stove
from sofar_agent.sim.objects.carpentry import AHEAD, LEFT, PAINTS, Solids, Span, box, painted, rod, shapes
from sofar_agent.spatial.poses import UP, Array

BOARD_M, TRAY_M, SEAM_M = 0.014, 0.007, 0.002
MASS_KG = 15.0
"""With whatever is kept in it. A hard pull still drags it."""
SWING_RAD = np.radians(110)
LEVELS = {1: ("",), 2: ("bottom ", "top "), 3: ("bottom ", "middle ", "top ")}


@dataclass(frozen=True)
class _Handle:
    is_knob: bool
    length_m: float
    radius_m: float
    reach_m: float
    sides: int
    colour: Colour

    @classmethod
    def drawn(cls, d: Draw, *, knobs: float = 0.3) -> "_Handle":
        shape = (d(0.07, 0.12), d(0.005, 0.008), d(0.028, 0.04))
        return cls(d.chance(knobs), *shape, d.any(12, 12, 4), d.any(STEEL, BRASS, BLACK))

    def at(self, foot: Array, out: Array, along: Array) -> tuple[Solids, Array]:
        """Its solids on a panel, and the middle of its grip."""
        grip = foot + out * self.reach_m
        if self.is_knob:
            head = rod(grip - 0.009 * out, grip + 0.007 * out, 2 * self.radius_m + 0.002, self.colour, 16)
            return [rod(foot, grip, 0.006, self.colour), head], grip
        half = along * self.length_m / 2
        posts = [rod(foot + side * half, grip + side * half, 0.004, self.colour) for side in (-0.85, 0.85)]
        if self.sides == 4:
            corner = np.abs(half) + self.radius_m * (1 - np.abs(along))
            bar = trimesh.creation.box(bounds=(grip - corner, grip + corner))
            return [*posts, painted(bar, self.colour)], grip
        return [*posts, rod(grip - half, grip + half, self.radius_m, self.colour, self.sides)], grip


def jointed(kind: str, seed: int) -> ObjectModel:
    rng = np.random.default_rng([zlib.crc32(kind.encode()), seed])
    name, solids, parts = JOINTED_KINDS[kind](Draw(rng, typical=False))
    facing = {"top": UP[None], "bottom": -UP[None], "front": AHEAD[None], "back": -AHEAD[None]}
    return ObjectModel(name, *shapes(solids), MASS_KG, facing, parts=tuple(parts))


def _drawer_cabinet(d: Draw) -> tuple[str, Solids, list[MovingPart]]:
    count, deep, wide, base = d.any(1, 2, 2, 3), d(0.26, 0.31), d(0.26, 0.36), d(0.05, 0.09)
    pitch, paint = d(0.085, 0.1) if count == 3 else d(0.12, 0.15), d.any(*PAINTS)
    face, handle, is_inset = d.any(paint, *PAINTS), _Handle.drawn(d), d.chance(0.5)
    front, half = deep / 2 + BOARD_M * (not is_inset), wide / 2 - BOARD_M * is_inset - SEAM_M
    back, inner, parts = BOARD_M + SEAM_M - deep / 2, wide / 2 - BOARD_M - SEAM_M, []
    for level, word in enumerate(LEVELS[count]):
        low, high = base + level * pitch + SEAM_M, base + (level + 1) * pitch - SEAM_M
        pull, grip = handle.at(np.array([front, 0, (low + high) / 2]), AHEAD, LEFT)
        run, walls = (back, front - BOARD_M), (low, high - 0.02)
        solids = [
            box((front - BOARD_M, front), (-half, half), (low, high), face),
            box(run, (-inner, inner), (low, low + TRAY_M), WOOD),
            box((back, back + TRAY_M), (-inner, inner), walls, WOOD),
            *(box(run, side, walls, WOOD) for side in ((-inner, TRAY_M - inner), (inner - TRAY_M, inner))),
        ]
        built = shapes([*solids, *pull])
        parts.append(MovingPart(f"{word}drawer", *built, 0.6, AHEAD, None, deep - 0.04, d(2, 7), None, grip))
    return "cabinet", _cabinet_body(deep, wide, base, base + count * pitch + BOARD_M, paint), parts


def _cupboard(d: Draw) -> tuple[str, Solids, list[MovingPart]]:
    is_double, deep, high, base = d.chance(0.25), d(0.18, 0.26), d(0.26, 0.36), d(0.02, 0.06)
    wide, paint = d(0.38, 0.44) if is_double else d(0.2, 0.3), d.any(*PAINTS)
    face, handle = d.any(paint, *PAINTS), _Handle.drawn(d)
    heights, level = (base, high - d.any(0.0, BOARD_M)), d(0.55, 0.7)
    # Left and right are those of someone who faces it.
    if is_double:
        leaves = [("left door", -wide / 2, -SEAM_M), ("right door", wide / 2, SEAM_M)]
    else:
        side = d.any(-1, 1)
        leaves = [("door", side * wide / 2, -side * wide / 2)]
    doors = [_door(d, name, deep / 2, (a, b), heights, level, face, handle, []) for name, a, b in leaves]
    shelf = box(
        (-deep / 2, deep / 2 - 0.02),
        (BOARD_M - wide / 2, wide / 2 - BOARD_M),
        (0.5 * high, 0.53 * high),
        WOOD,
    )
    return "cupboard", [*_cabinet_body(deep, wide, base, high, paint), shelf], doors


def _microwave_oven(d: Draw) -> tuple[str, Solids, list[MovingPart]]:
    deep, wide, high, paint = d(0.22, 0.28), d(0.33, 0.39), d(0.23, 0.28), d.any(WHITE, STEEL, IRON, RED)
    split, front = wide / 2 - d(0.07, 0.09), deep / 2 + BOARD_M
    controls = box((BOARD_M - deep / 2, front), (split + SEAM_M, wide / 2 - 1e-4), (0.02, high - 1e-4), paint)
    spots = [np.array([front, (split + wide / 2) / 2, share * high]) for share in (0.35, 0.65)]
    dials = [rod(spot, spot + AHEAD * d(0.008, 0.015), 0.016, BLACK, 16) for spot in spots]
    glass = box((front - 0.002, front + 2e-4), (0.03 - wide / 2, split - 0.06), (0.06, high - 0.04), BLACK)
    handle = _Handle.drawn(d, knobs=0)
    door = _door(d, "door", deep / 2, (-wide / 2, split), (0.02, high), 0.6, paint, handle, [glass])
    return "microwave", [*_cabinet_body(deep, wide, 0.02, high, paint), controls, *dials], [door]


def _chest(d: Draw) -> tuple[str, Solids, list[MovingPart]]:
    return "chest", *_lidded(d, d(0.17, 0.24), d(0.22, 0.32), d(0.1, 0.17), d.any(*PAINTS))


def _lidded_bin(d: Draw) -> tuple[str, Solids, list[MovingPart]]:
    return "bin", *_lidded(d, d(0.16, 0.21), d(0.16, 0.21), d(0.18, 0.25), d.any(STEEL, GREY, GREEN, WHITE))


def _lidded(d: Draw, deep: float, wide: float, high: float, paint: Colour) -> tuple[Solids, list[MovingPart]]:
    x, y, lip = deep / 2, wide / 2, d.any(0.0, 0.005)
    walls = [
        box((-x, x), (-y, y), (0, BOARD_M), paint),
        *(box(side, (-y, y), (BOARD_M, high), paint) for side in ((-x, BOARD_M - x), (x - BOARD_M, x))),
        *(box((BOARD_M - x, x - BOARD_M), side, (BOARD_M, high), paint) for side in _sides(wide)),
    ]
    pull, grip = _Handle.drawn(d).at(np.array([x - d(0.025, 0.04), 0, high + BOARD_M]), UP, LEFT)
    lid = box((-x, x + lip), (-y - lip, y + lip), (high, high + BOARD_M), d.any(paint, *PAINTS))
    hinge, built = np.array([-x, 0, high]), shapes([lid, *pull])
    return walls, [MovingPart("lid", *built, 0.3, -LEFT, hinge, SWING_RAD, d(0.2, 0.7), None, grip)]


def _door(
    d: Draw, name: str, x: float, y: Span, z: Span, level: float, paint: Colour, handle: _Handle, trim: Solids
) -> MovingPart:
    """`y` runs from its hinge to its free edge. `level` is the handle's share of the way up."""
    side = float(np.sign(y[0] - y[1]))
    foot = np.array([x + BOARD_M, y[1] + side * d(0.028, 0.04), z[0] + level * (z[1] - z[0])])
    pull, grip = handle.at(foot, AHEAD, UP)
    built = shapes([box((x, x + BOARD_M), (min(y), max(y)), z, paint), *trim, *pull])
    hinge = np.array([x + d(0, BOARD_M), y[0], 0])
    return MovingPart(name, *built, 0.5, side * UP, hinge, SWING_RAD, d(0.2, 0.8), None, grip)


def _cabinet_body(deep: float, wide: float, base: float, high: float, paint: Colour) -> Solids:
    """A box that is open at the front, on a plinth."""
    x, y, between = (-deep / 2, deep / 2), (-wide / 2, wide / 2), (base, high - BOARD_M)
    return [
        box(x, y, (0, base), paint),
        box(x, y, (high - BOARD_M, high), paint),
        box((x[0], x[0] + BOARD_M), (y[0] + BOARD_M, y[1] - BOARD_M), between, paint),
        *(box(x, side, between, paint) for side in _sides(wide)),
    ]


def _sides(wide: float) -> tuple[Span, Span]:
    return (-wide / 2, BOARD_M - wide / 2), (wide / 2 - BOARD_M, wide / 2)


JOINTED_KINDS: dict[str, Callable[[Draw], tuple[str, Solids, list[MovingPart]]]] = {
    "drawer_cabinet": _drawer_cabinet,
    "cupboard": _cupboard,
    "microwave_oven": _microwave_oven,
    "chest": _chest,
    "lidded_bin": _lidded_bin,
    "stove": stove,
    "control_box": control_box,
}
