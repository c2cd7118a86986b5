"""The supports that an object offers, from its points: its top, its shelves and each compartment's floor.

Only floor that a camera has seen counts, and whatever is not a bay is taken to be solid.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sofar_agent.spatial.clouds import at_most, clusters, distances, voxel_downsample
from sofar_agent.spatial.poses import UP, Array, spin
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.supports import Bay, Support, box_shape, without

VOXEL_M, CELL_M, SIDE_CELL_M = 0.004, 0.008, 0.02
LEVEL_M = 0.004
"""Half the thickness of a level surface in noisy depth."""
MIN_CELLS = 20
"""About 13 square centimetres."""
MAX_LEVELS = 10
STEP_M = 0.012
"""What rises less from a floor does not divide it."""
BOARD_M, SAME_BOARD_M = 0.022, 0.035
"""The thickness assumed of a board whose underside was not seen, and the most that one may have."""
MIN_FLOOR_M, MIN_BAY_M = 0.04, 0.06
ROOFED_SHARE, WALLED_SHARE, OPEN_SHARE = 0.5, 0.5, 0.25
HIDDEN_WEIGHT = 0.3
"""How much a side that no camera could see counts as a wall, beside one that was seen."""
PROUD_M = 0.03
"""What stands further before an opening, such as a door, is a solid of its own."""
_WAYS = np.array([(1.0, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])


@dataclass(frozen=True, eq=False)
class _Floor:
    """A level patch, along the object's own axes."""

    z_m: float
    points: Array

    @property
    def corners(self) -> Array:
        """(2, 2): the lowest and the highest, seen from above."""
        return np.quantile(self.points[:, :2], [0.002, 0.998], axis=0)

    def share_under(self, other: "_Floor") -> float:
        gaps_m = distances(at_most(self.points, 500)[:, :2], other.points[:, :2], 2 * CELL_M)
        return float(np.isfinite(gaps_m).mean())


def find_supports(points: Array, hidden: Array, bottom_z_m: float) -> list[Support]:
    """An object's supports, from the top down. `hidden` is as much of its hull as no camera could see."""
    points = voxel_downsample(points, VOXEL_M)
    axes = upright_axes(points)
    seen, hidden = points @ axes.T, hidden @ axes.T
    floors: list[_Floor] = []
    supports: list[Support] = []
    for z_m in _levels(seen[:, 2]):
        for floor in _floors_at(z_m, seen, floors):
            above = [other for other in floors if floor.share_under(other) > ROOFED_SHARE]
            floors.append(floor)
            if not above:
                supports.append(Support(floor.z_m, Shape.of(floor.points @ axes)))
            elif bay := _bay(floor, above[-1], axes, seen, hidden):
                supports.append(_floor_of(bay))
    if floors and floors[-1].z_m > bottom_z_m + MIN_BAY_M and seen[:, 2].min() < bottom_z_m + STEP_M:
        # A board on legs has the table for a floor. Only its open sides can show that.
        table = _Floor(bottom_z_m, floors[-1].points)
        if bay := _bay(table, floors[-1], axes, np.concatenate([seen, hidden]), hidden[:0], OPEN_SHARE):
            supports.append(_floor_of(_between_legs(bay, seen)))
    return supports


def solids_round(points: Array, bays: Sequence[Bay], bottom_z_m: float) -> list[Shape]:
    """Convex solids that fill an object but for its bays."""
    axes, is_proud = bays[0].axes, np.zeros(len(points), bool)
    is_beside = np.all([bay.wall_margins(points) < 0 for bay in bays], axis=0)
    for opening in (opening for bay in bays for opening in bay.openings):
        depths_m = np.max([bay.depths(points, opening) for bay in bays], axis=0)
        is_proud |= depths_m < -np.where(is_beside, CELL_M, PROUD_M)
    local = points[~is_proud] @ axes.T
    boxes = [(np.append(local[:, :2].min(axis=0), bottom_z_m), local.max(axis=0))]
    for bay in bays:
        boxes = [piece for box in boxes for piece in without(box, bay.passage())]
    proud = voxel_downsample(points[is_proud], 2 * VOXEL_M)
    extras = [Shape.of(proud[group]) for group in clusters(proud, 5 * VOXEL_M) if len(group) > 8]
    return [*(box_shape(axes, *box) for box in boxes), *extras]


def unwalled_sides(points: Array, bottom_z_m: float) -> list[tuple[Array, Array]]:
    """The middle and the outward normal of each side of an object that was not seen to be a wall."""
    axes = upright_axes(points)
    seen = voxel_downsample(points, VOXEL_M) @ axes.T
    top = seen[seen[:, 2] > seen[:, 2].max() - SAME_BOARD_M]
    # An open door is thin, so it adds little to the points of the top.
    low, high = np.column_stack(
        [np.quantile(top[:, :2], [0.04, 0.96], axis=0), (bottom_z_m, top[:, 2].max())]
    )
    sides = []
    for way in _WAYS:
        middle = (low + high) / 2 + way * (high - low) / 2
        if _walled_share(seen[(seen - middle) @ way > -PROUD_M], low, high, way) < WALLED_SHARE:
            sides.append((middle @ axes, way @ axes))
    return sides


def upright_axes(points: Array) -> Array:
    """In rows: the two level axes to which most walls are square, then up."""
    sample, turns = at_most(points, 4000)[:, :2], np.radians(np.arange(0, 180, 1.0))
    along = sample @ np.array([np.cos(turns), np.sin(turns)])
    bins = ((along - along.min(axis=0)) / VOXEL_M).astype(int)
    # Seen edge on, a wall's points fall in one bin.
    sharpness = np.array([np.square(np.bincount(column)).sum() for column in bins.T])
    return spin(UP, turns[np.argmax(sharpness[:90] + sharpness[90:])]).T


def _levels(heights_m: Array) -> list[float]:
    """The heights at which points crowd, from the top down."""
    edges = np.arange(heights_m.min() - 3 * LEVEL_M, heights_m.max() + 3 * LEVEL_M, LEVEL_M / 2)
    counts = ndimage.uniform_filter1d(np.histogram(heights_m, edges)[0].astype(float), 4) * 4
    excess = counts - ndimage.median_filter(counts, 15)
    peaks = np.flatnonzero((counts == ndimage.maximum_filter1d(counts, 7)) & (excess > 2 * MIN_CELLS))
    peaks = peaks[np.diff(peaks, prepend=-9) > 3]
    peaks = np.sort(peaks[np.argsort(-excess[peaks])[:MAX_LEVELS]])[::-1]
    return [float(np.median(heights_m[np.abs(heights_m - edges[peak]) < 1.5 * LEVEL_M])) for peak in peaks]


def _floors_at(z_m: float, seen: Array, higher: Sequence[_Floor]) -> Iterator[_Floor]:
    """The patches at one height that walls keep apart."""
    cells = ((seen[:, :2] - seen[:, :2].min(axis=0)) / CELL_M).astype(int) + 2
    heights_m = seen[:, 2] - z_m
    is_level = np.abs(heights_m) < LEVEL_M

    def marked(chosen: Array) -> Array:
        grid = np.zeros(cells.max(axis=0) + 3, bool)
        grid[tuple(cells[chosen].T)] = True
        return grid

    level = _Floor(z_m, seen[is_level])
    roofs_m = [other.z_m - z_m for other in higher if level.share_under(other) > ROOFED_SHARE / 2]
    headroom_m = min((roof_m for roof_m in roofs_m if roof_m > MIN_BAY_M), default=np.inf) - SAME_BOARD_M
    walls, block = marked((heights_m > STEP_M) & (heights_m < headroom_m)), np.ones((3, 3), bool)
    flat = ndimage.binary_opening(ndimage.binary_closing(marked(is_level), block) & ~walls, block)
    if flat.sum() < MIN_CELLS:
        return
    # Floor that something hides still joins what is seen on either side of it.
    within = np.zeros_like(flat)
    within[ndimage.find_objects(flat.astype(int))[0]] = True
    rooms = ndimage.label(within & ~walls)[0] * flat
    for room in np.flatnonzero(np.bincount(rooms.ravel())[1:] >= MIN_CELLS) + 1:
        yield _Floor(z_m, seen[is_level & (rooms[tuple(cells.T)] == room)])


def _bay(
    floor: _Floor, roof: _Floor, axes: Array, seen: Array, hidden: Array, walled_share: float = WALLED_SHARE
) -> Bay | None:
    """The space between two floors. None if it is too small, or walled all round."""
    low, high = np.column_stack([floor.corners, (floor.z_m, roof.z_m - BOARD_M)])
    if np.any(high - low < (MIN_FLOOR_M, MIN_FLOOR_M, MIN_BAY_M)):
        return None
    walled = np.array([_walled_share(seen, low, high, way) for way in _WAYS])
    closed = walled + np.array([_walled_share(hidden, low, high, way) for way in _WAYS])
    # The floor was seen through some side, though the view that showed it may no longer be kept.
    is_likeliest = np.arange(4) == np.argmin(walled + HIDDEN_WEIGHT * (closed - walled))
    is_open = (closed < OPEN_SHARE / 2) | (is_likeliest & (walled < walled_share))
    openings = tuple(way @ axes for way, chosen in zip(_WAYS, is_open, strict=True) if chosen)
    return Bay(axes, low, high, openings) if openings else None


def _walled_share(points: Array, low: Array, high: Array, way: Array) -> float:
    """How much of the view from a box's middle through one side is blocked by points."""
    across = [1 - int(np.abs(way).argmax()), 2]
    first, last = low[across] + STEP_M, high[across] - STEP_M
    beyond = points[(points - (low + high) / 2) @ way > 0][:, across]
    counts = np.maximum((last - first) // SIDE_CELL_M, 1).astype(int)
    spans = [(start, max(end, start + CELL_M)) for start, end in zip(first, last, strict=True)]
    return float(np.mean(np.histogramdd(beyond, counts, spans)[0] > 0))


def _between_legs(bay: Bay, seen: Array) -> Bay:
    """A bay as wide as its roof, narrowed to the room between the legs or walls that bear that."""
    legs = seen[(seen[:, 2] > bay.low[2] + STEP_M) & (seen[:, 2] < bay.high[2] - STEP_M)]
    low, high, middle = bay.low.copy(), bay.high.copy(), (bay.low + bay.high) / 2
    for axis in (0, 1):
        other = 1 - axis
        is_across = np.abs(legs[:, other] - middle[other]) < (bay.high - bay.low)[other] / 2 - SAME_BOARD_M
        places = legs[is_across, axis]
        low[axis] = places[places < middle[axis]].max(initial=low[axis]) + VOXEL_M
        high[axis] = places[places > middle[axis]].min(initial=high[axis]) - VOXEL_M
    for axis in (0, 1):
        if any(abs(opening @ bay.axes[1 - axis]) > 0.5 for opening in bay.openings):
            low[axis], high[axis] = (
                max(low[axis], bay.low[axis] + BOARD_M),
                min(high[axis], bay.high[axis] - BOARD_M),
            )
    return Bay(bay.axes, low, high, bay.openings)


def _floor_of(bay: Bay) -> Support:
    outline = box_shape(bay.axes, bay.low, np.append(bay.high[:2], bay.low[2] + VOXEL_M))
    return Support(float(bay.low[2]), outline, bay=bay)
