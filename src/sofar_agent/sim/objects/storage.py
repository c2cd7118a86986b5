"""Generated things that hold others: shelves, bins, trays, caddies and hooks.

Each stands on z = 0 and faces +x.
"""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from sofar_agent.sim.generators.design import Draw
from sofar_agent.sim.generators.paint import BLACK, BRASS, BRIGHT, BROWN, GREY, STEEL, WHITE, WOOD, Colour
from sofar_agent.sim.object_model import ObjectModel
from sofar_agent.sim.objects.carpentry import AHEAD, PAINTS, Solids, Span, box, rod, shapes
from sofar_agent.spatial.poses import UP, Array, spin

LEVELS = {1: ("lower",), 2: ("lower", "upper"), 3: ("lower", "middle", "upper")}


@dataclass(frozen=True, eq=False)
class Storage:
    """An object, and the truth of where it holds things, in its mesh frame."""

    model: ObjectModel
    spaces: Mapping[str, Array] = field(default_factory=dict)
    """(2, 3) for each shelf or compartment: the lowest and the highest corner of the room in it."""
    pegs: tuple[Array, ...] = ()
    """(2, 3) for each: its root and its tip."""


def storage(kind: str, seed: int) -> Storage:
    rng = np.random.default_rng([zlib.crc32(kind.encode()), seed])
    return STORAGE_KINDS[kind](Draw(rng, typical=False))


def _shelves(d: Draw) -> Storage:
    """With side panels or corner posts, and with or without a back."""
    count, deep, wide, board = d.any(1, 2, 2, 2), d(0.15, 0.22), d(0.3, 0.4), d(0.008, 0.018)
    pitch, base, paint = d(0.19, 0.22) + board, d.any(board, d(0.03, 0.06)), d.any(WOOD, WOOD, *PAINTS)
    x, y, frame = (-deep / 2, deep / 2), (-wide / 2, wide / 2), d.any(paint, paint, BLACK, STEEL)
    tops = base + pitch * np.arange(count + 1)
    solids = [box(x, y, (0 if top == base else top - board, top), paint) for top in tops]
    heights, outer = (0.0, tops[-1] - 1e-4), ((y[0] - board, y[0]), (y[1], y[1] + board))
    runs = [x] if d.chance(0.7) else [(x[0], x[0] + 0.02), (x[1] - 0.02, x[1])]
    solids += [box(run, side, heights, frame) for run in runs for side in outer]
    if d.chance(0.75):
        solids.append(box((x[0] - 0.006, x[0]), y, heights, paint))
    spaces = {
        level: _room(x, y, (low, high - board))
        for level, (low, high) in zip(LEVELS[count], pairwise(tops), strict=True)
    }
    return Storage(_model("shelves", solids, 6.0), spaces)


def _storage_bin(d: Draw) -> Storage:
    solids, room = _open_box(
        d(0.2, 0.26), d(0.25, 0.32), d(0.08, 0.12), d(0.003, 0.006), d.any(GREY, *BRIGHT)
    )
    return Storage(_model("bin", solids, 0.8), {"inside": room})


def _tray(d: Draw) -> Storage:
    solids, room = _open_box(
        d(0.17, 0.23), d(0.25, 0.33), d(0.025, 0.045), d(0.005, 0.01), d.any(WOOD, *PAINTS)
    )
    return Storage(_model("tray", solids, 0.6), {"inside": room})


def _caddy(d: Draw) -> Storage:
    """Two or three compartments in a row along y."""
    count, wall, paint = d.any(2, 3), d(0.004, 0.008), d.any(BROWN, *PAINTS)
    solids, room = _open_box(d(0.12, 0.15), count * d(0.115, 0.135), d(0.045, 0.07), wall, paint)
    x, y, z = ((low, high) for low, high in room.T)
    cuts = np.linspace(*y, count + 1)
    solids += [box(x, (cut - wall / 2, cut + wall / 2), z, paint) for cut in cuts[1:-1]]
    spaces = {str(index): _room(x, span, z) for index, span in enumerate(pairwise(cuts))}
    return Storage(_model("caddy", solids, 0.9), spaces)


def _mug_tree(d: Draw) -> Storage:
    high, post, paint = d(0.26, 0.32), d(0.009, 0.014), d.any(WOOD, BROWN, BLACK, STEEL, WHITE)
    solids = [
        rod(0 * UP, UP * d(0.012, 0.02), d(0.06, 0.075), paint, 24),
        rod(0 * UP, UP * high, post, paint, 12),
    ]
    count, pegs = d.any(2, 3, 4), []
    for turn in np.arange(count) * 2 * np.pi / count:
        pegs.append(_peg(d, UP * (high - d(0.03, 0.07)), spin(UP, turn) @ AHEAD, post))
    return Storage(_model("mug tree", solids + _rods(d, pegs, paint), 2.0), pegs=tuple(pegs))


def _hook_board(d: Draw) -> Storage:
    """An upright board on a foot, with hooks in a row."""
    wide, high, paint, count = d(0.2, 0.32), d(0.24, 0.3), d.any(*PAINTS), d.any(1, 2)
    y = (-wide / 2, wide / 2)
    solids = [box((-0.07, 0.05), y, (0, 0.014), paint), box((-0.014, 0), y, (0, high), paint)]
    level = high - d(0.025, 0.05)
    pegs = [_peg(d, np.array([0, at, level]), AHEAD, 0) for at in np.linspace(*y, 2 * count + 1)[1::2]]
    return Storage(_model("hook", solids + _rods(d, pegs, d.any(STEEL, BRASS, BLACK)), 3.0), pegs=tuple(pegs))


def _peg(d: Draw, root: Array, outward: Array, sunk_m: float) -> Array:
    slope_rad = np.radians(d(12, 30))
    way = outward * np.cos(slope_rad) + UP * np.sin(slope_rad)
    return np.array([root, root + way * (sunk_m + d(0.085, 0.11))])


def _rods(d: Draw, pegs: list[Array], colour: Colour) -> Solids:
    radius_m = d(0.003, 0.005)
    return [rod(root, tip, radius_m, colour, 10) for root, tip in pegs]


def _open_box(deep: float, wide: float, high: float, wall: float, paint: Colour) -> tuple[Solids, Array]:
    x, y, z = (-deep / 2, deep / 2), (-wide / 2, wide / 2), (0, high)
    inner_x, inner_y = (x[0] + wall, x[1] - wall), (y[0] + wall, y[1] - wall)
    solids = [box(inner_x, inner_y, (0, wall), paint)]
    solids += [box(side, y, z, paint) for side in zip((x[0], inner_x[1]), (inner_x[0], x[1]), strict=True)]
    solids += [
        box(inner_x, side, z, paint) for side in zip((y[0], inner_y[1]), (inner_y[0], y[1]), strict=True)
    ]
    return solids, _room(inner_x, inner_y, (wall, high))


def _room(x: Span, y: Span, z: Span) -> Array:
    return np.array([x, y, z]).T


def _model(name: str, solids: Solids, mass_kg: float) -> ObjectModel:
    return ObjectModel(name, *shapes(solids), mass_kg)


STORAGE_KINDS: dict[str, Callable[[Draw], Storage]] = {
    "shelves": _shelves,
    "storage_bin": _storage_bin,
    "tray": _tray,
    "caddy": _caddy,
    "mug_tree": _mug_tree,
    "hook_board": _hook_board,
}
