"""`LinkedJaw`: a jaw whose opening, pads and bulk are measured from its links.

Its fingers may slide or swing. Those of a Robotiq 2F-85 swing, and reach 13 mm further closed than open.
One of them may be fixed, as an SO-101's is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import mujoco
import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.motion.robots.hands import Box, EffectorCommand, ParallelJaw
from sofar_agent.motion.robots.linkage import SAMPLES, Linkage
from sofar_agent.motion.robots.links import Link, add_links
from sofar_agent.motion.robots.mujoco_parts import posed, world_pose
from sofar_agent.spatial.poses import Array, invert, make_pose, transform
from sofar_agent.spatial.shapes import convex_hull

TIP_M = 0.0095
"""The closed fingers reach this far past the tool frame."""
PAD_M, SHANK_M = 0.02, 0.045
"""Back from its tip, a finger is cut here into three boxes. The opening is measured on the first."""
CLOSING_M = 0.03
"""Fingers close by about this much from where they came in, and their boxes cover what that adds ahead."""
OPENINGS_M = (0.01, 0.3)
MIN_STEP_M = 1e-4
BODY_BOXES = 3
FIXED_FINGER_GAP_M = 0.007
"""A fixed finger comes in this far from the object, which the other finger then pushes against it."""
MAX_SWING_BACK_M = 0.025
"""A lone finger whose tip has swung back by more than this no longer faces the fixed one."""
TWO_FINGERS = (
    "The gripper needs two fingers with collision shapes. Both move, or one moves and the other is a link of "
    "its own. Check its `root`: if that is the fixed finger itself, name the link before it."
)


@dataclass(frozen=True, eq=False)
class LinkedJaw(ParallelJaw):
    """A command has a value for each joint of the linkage. The tables run from closed to open."""

    widths_m: Array
    postures: Array
    """(S, J)."""
    fingers: Array
    """(S, 6, 2, 3): both fingers' boxes."""
    setbacks_m: Array
    drive: int
    """The joint that the others follow."""

    @property
    def closed(self) -> EffectorCommand:
        return EffectorCommand(tuple(self.postures[0].tolist()), grip=True)

    def opened(self, width_m: float) -> EffectorCommand:
        return EffectorCommand(tuple(self._at(width_m, self.postures).tolist()))

    def width_m(self, joints: Sequence[float]) -> float:
        closed, opened = self.postures[[0, -1], self.drive]
        return self.width_at((joints[self.drive] - closed) / (opened - closed))

    def width_at(self, travel: float) -> float:
        return float(np.interp(travel, self._travels, self.widths_m))

    def travel_for(self, width_m: float) -> float:
        return float(np.interp(width_m, self.widths_m, self._travels))

    def setback_m(self, width_m: float) -> float:
        return float(self._at(width_m, self.setbacks_m))

    def boxes(self, command: EffectorCommand) -> Array:
        return np.concatenate([self._at(self.width_m(command.joints), self.fingers), np.array(self.body)])

    @property
    def _travels(self) -> Array:
        driven = self.postures[:, self.drive]
        return (driven - driven[0]) / (driven[-1] - driven[0])

    def _at(self, width_m: float, table: Array) -> Array:
        return _between(table, float(np.interp(width_m, self.widths_m, np.arange(len(table)))))


@dataclass(frozen=True, eq=False)
class OneSidedJaw(LinkedJaw):
    """Only the finger on +y moves. The tool frame lies on the face of the other."""

    share: float

    @property
    def stroke_share(self) -> float:
        return self.share

    def setback_m(self, width_m: float) -> float:
        return 0.0

    def aside_m(self, width_m: float) -> float:
        return width_m / 2 + min(FIXED_FINGER_GAP_M, (self.max_width_m - width_m) / 2)


@lru_cache(maxsize=8)
def measure_jaw(linkage: Linkage) -> tuple[LinkedJaw, Array]:
    """The jaw, and its tool frame on its mount. Raises InputError unless two fingers open and close."""
    shape = _Shape(linkage.links)
    sweep = max(linkage.sweeps, key=shape.spread_m)
    axes, sides = shape.fingers(sweep)
    swept = [shape.parts(row, axes, sides) for row in sweep]
    gaps_m, is_one_sided = np.array([_gap_m(parts) for parts in swept]), shape.is_one_sided(sweep)
    lags_m = np.array([right[..., 2].max() - left[..., 2].max() for _, left, right in swept])
    facing = (np.abs(lags_m) < MAX_SWING_BACK_M) | (not is_one_sided)
    if facing.sum() < 2:
        raise InputError(TWO_FINGERS)
    postures = _closed_to_open(sweep[facing], gaps_m[facing])
    pads = np.array([_finger_boxes(finger)[0] for finger in shape.parts(postures[0], axes, sides)[1:]])
    centre = pads[:, :, 0].mean(), (pads[0, 0, 1] + pads[1, 1, 1]) / 2, pads[:, 1, 2].max() - TIP_M
    tool = axes @ make_pose(None, centre)
    parts = [shape.parts(row, tool, sides) for row in postures]
    widths_m = np.maximum([_gap_m(part) for part in parts], 0)
    fingers = np.array([[*_finger_boxes(left), *_finger_boxes(right)] for _, left, right in parts])
    tips_m = fingers[:, :, 1, 2].max(axis=1)
    fingers[:, (0, 3), 1, 2] = np.maximum(tips_m, np.interp(widths_m - CLOSING_M, widths_m, tips_m))[:, None]
    finger, body = _as_boxes(fingers[0, :3]), _as_boxes(_body_boxes(parts[0][0]))
    tables = widths_m, postures, fingers, tips_m[0] - tips_m
    if is_one_sided:
        share = float(np.ptp(postures[:, linkage.drive]) / np.ptp(sweep[:, linkage.drive]))
        return OneSidedJaw(float(widths_m[-1]), finger, body, *tables, linkage.drive, share), tool
    return LinkedJaw(float(widths_m[-1]), finger, body, *tables, linkage.drive), tool


class _Shape:
    """The edges of a linkage's solids, as (E, 2, 3) arrays, in any posture."""

    def __init__(self, links: Sequence[Link]) -> None:
        spec = mujoco.MjSpec()
        spec.compiler.degree = False
        try:
            add_links(spec, spec.worldbody, links)
            self._model = spec.compile()
        except ValueError as error:
            raise InputError(f"The gripper cannot be built: {' '.join(str(error).split())}") from error
        self._edges = {
            link.name: np.concatenate([_edges(solid.corners) for solid in link.solids])
            for link in links
            if link.solids
        }
        self._moving = [name for name in self._edges if self._model.body(name).weldid[0]]
        if not self._moving or len(self._edges) < 2:
            raise InputError(TWO_FINGERS)

    def spread_m(self, sweep: Array) -> float:
        """How differently its moving links go in a sweep. Fingers that go the same way give 0."""
        return float(np.ptp(self._centres(sweep[-1]) - self._centres(sweep[0]), axis=0).max())

    def fingers(self, sweep: Array) -> tuple[Array, dict[str, int]]:
        """The tool's axes among the root's, and the side of y that each moving link is on."""
        first, last = self._centres(sweep[0]), self._centres(sweep[-1])
        if self.is_one_sided(sweep):
            return self._fixed_and_moving(sweep)
        middles, across = (first + last) / 2, np.ptp(last - first, axis=0).argmax()
        ahead = middles.mean(axis=0) * (np.arange(3) != across)
        y, z = np.eye(3)[across], _main_axis(ahead)
        offsets = middles[:, across] - (middles[:, across].min() + middles[:, across].max()) / 2
        if not z.any():
            raise InputError(TWO_FINGERS)
        sides = dict(zip(self._moving, np.where(offsets > 0, 1, -1).tolist(), strict=True))
        return make_pose(np.column_stack([np.cross(y, z), y, z])), sides

    def is_one_sided(self, sweep: Array) -> bool:
        """Whether no two of its links move in opposite ways."""
        shifts = self._centres(sweep[-1]) - self._centres(sweep[0])
        along = shifts[:, np.ptp(shifts, axis=0).argmax()]
        return bool(along.min() * along.max() >= 0)

    def _fixed_and_moving(self, sweep: Array) -> tuple[Array, dict[str, int]]:
        """Like `fingers`. The fixed finger is the still link that lies furthest from the root."""
        placed = self._placed(sweep[0], make_pose())
        still = {name: placed[name].mean(axis=(0, 1)) for name in placed if name not in self._moving}
        if len(still) < 2:
            raise InputError(TWO_FINGERS)
        fixed = max(still, key=lambda name: float(np.linalg.norm(still[name])))
        z = _main_axis(still[fixed])
        moving = np.mean([self._centres(row) for row in sweep], axis=(0, 1))
        y = _main_axis((moving - still[fixed]) * (z == 0))
        return make_pose(np.column_stack([np.cross(y, z), y, z])), dict.fromkeys(self._moving, 1) | {
            fixed: -1
        }

    def parts(self, joints: Array, frame: Array, sides: dict[str, int]) -> list[Array]:
        """In a frame: the edges of what is fixed, of the finger on +y, and of the one on -y."""
        placed = self._placed(joints, invert(frame))
        return [
            np.concatenate(
                [np.zeros((0, 2, 3)), *(placed[name] for name in placed if sides.get(name, 0) == side)]
            )
            for side in (0, 1, -1)
        ]

    def _centres(self, joints: Array) -> Array:
        placed = self._placed(joints, make_pose())
        return np.array([placed[name].mean(axis=(0, 1)) for name in self._moving])

    def _placed(self, joints: Array, to_frame: Array) -> dict[str, Array]:
        data = posed(self._model, joints)
        return {
            name: transform(to_frame @ world_pose(data.body(name)), edges.reshape(-1, 3)).reshape(-1, 2, 3)
            for name, edges in self._edges.items()
        }


def _main_axis(vector: Array) -> Array:
    return np.sign(vector) * (np.arange(3) == np.abs(vector).argmax())


def _closed_to_open(sweep: Array, gaps_m: Array) -> Array:
    """Even steps through the part of a sweep in which the pads part."""
    if gaps_m.argmin() > gaps_m.argmax():
        sweep, gaps_m = sweep[::-1], gaps_m[::-1]
    if not OPENINGS_M[0] <= gaps_m.max() - max(gaps_m.min(), 0) <= OPENINGS_M[1]:
        raise InputError(
            f"The gripper's fingertips go from {gaps_m.min():.3f} to {gaps_m.max():.3f} m apart. They must "
            f"open by {OPENINGS_M[0]} to {OPENINGS_M[1]} m: check its `root`, its limits and its units."
        )
    rising = [int(gaps_m.argmin())]
    for index in range(rising[0], len(gaps_m)):
        if gaps_m[index] > gaps_m[rising[-1]] + MIN_STEP_M:
            rising.append(index)
    start = float(np.interp(0, gaps_m[rising], np.arange(len(rising))))
    return np.array(
        [_between(sweep[rising], place) for place in np.linspace(start, len(rising) - 1, SAMPLES)]
    )


def _between(table: Array, place: float) -> Array:
    """A table's row at a fractional index."""
    row = min(int(place), len(table) - 2)
    return table[row] + (place - row) * (table[row + 1] - table[row])


def _gap_m(parts: list[Array]) -> float:
    left, right = (_finger_boxes(finger)[0] for finger in parts[1:])
    return float(left[0, 1] - right[1, 1])


def _finger_boxes(edges: Array) -> Array:
    """(3, 2, 3), from the tip back. A short finger's last box is just its end."""
    base, tip = edges[..., 2].min(), edges[..., 2].max()
    cuts = np.maximum([tip, tip - PAD_M, tip - SHANK_M, base], base)
    return np.array([_slab_box(edges, low, high) for high, low in pairwise(cuts)])


def _body_boxes(edges: Array) -> Array:
    if not len(edges):
        return np.zeros((0, 2, 3))
    cuts = np.linspace(edges[..., 2].min(), edges[..., 2].max(), BODY_BOXES + 1)
    return np.array([_slab_box(edges, low, high) for low, high in pairwise(cuts)])


def _slab_box(edges: Array, low: float, high: float) -> Array:
    """The corners of a box round what lies between two heights, or else round what is nearest to them."""
    start, rise = edges[:, 0], edges[:, 1] - edges[:, 0]
    outside = np.maximum(low - edges[..., 2].max(axis=1), edges[..., 2].min(axis=1) - high)
    crossing = outside <= max(outside.min(), 0) + 1e-9
    start, rise = start[crossing], rise[crossing]
    is_level = np.abs(rise[:, 2]) < 1e-9
    shares = (np.array([[low], [high]]) - start[:, 2]) / np.where(is_level, 1, rise[:, 2])
    shares = np.where(is_level, [[0], [1]], shares.clip(0, 1))
    points = (start + shares[..., None] * rise).reshape(-1, 3)
    return np.array([points.min(axis=0), points.max(axis=0)])


def _edges(corners: Array) -> Array:
    triangles = convex_hull(corners).simplices
    pairs = np.sort(triangles[:, [(0, 1), (1, 2), (2, 0)]].reshape(-1, 2), axis=1)
    return corners[np.unique(pairs, axis=0)]


def _as_boxes(boxes: Array) -> tuple[Box, ...]:
    return tuple((tuple(low), tuple(high)) for low, high in boxes.tolist())
