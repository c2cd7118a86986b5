"""Where a base should stand to see more: of the room, or of one object."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from scipy import ndimage

from sofar_agent.motion.paths.floor_paths import DISC_RADIUS_M, MARGINS_M, TURNING_RADIUS_M, FloorSpace
from sofar_agent.perception.room.floor_map import SEEN_CELL_M, FloorMap
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.stances import bearing, heading, wrapped

SIGHT_M = 3.6
RAYS_RAD = np.linspace(-np.pi, np.pi, 36, endpoint=False)
RAYS_IN_VIEW = 7
SPACING = 3
"""Every third place of the map's coarse grid is tried as a lookout."""
WORTHWHILE_M2 = 0.5
WALK_COST_PER_M = 0.15
SIDE_SLACK_RAD = np.radians(30)
NEAREST_M = 0.7
TRIED_M, TRIED_RAD = 0.8, np.radians(40)


class Lookouts:
    """Of one moment. Only floor that has been seen, and can be walked to, is stood on."""

    def __init__(self, floor: FloorMap, space: FloorSpace, here: Array, tried: Sequence[Array]) -> None:
        self._floor, self._space, self._here, self._tried = floor, space, here, np.reshape(tried, (-1, 3))

    def on_room(self) -> tuple[Array, float] | None:
        """The stance that shows the most unseen floor for the walk, and that area. None if all is seen."""
        places = self._floor.places[::SPACING, ::SPACING][self._standable[::SPACING, ::SPACING]]
        steps_m = np.arange(SEEN_CELL_M, SIGHT_M, SEEN_CELL_M)
        rays = places[:, None, None] + heading(RAYS_RAD)[:, None] * steps_m[:, None]
        cells = self._floor.cells(rays)
        clear = np.logical_and.accumulate(self._gaps_m[cells] > SEEN_CELL_M, axis=-1)
        unseen = clear & ~self._floor.seen[cells] & self._floor.workspace.contains(rays)
        areas = unseen @ steps_m * SEEN_CELL_M * 2 * np.pi / len(RAYS_RAD)
        areas = RAYS_IN_VIEW * ndimage.uniform_filter1d(areas, RAYS_IN_VIEW, mode="wrap")
        areas *= self._is_new(places[:, None], RAYS_RAD)
        if areas.max(initial=0) < WORTHWHILE_M2:
            return None
        worth = areas * np.exp(-WALK_COST_PER_M * self._walk_m(places))[:, None]
        place, ray = np.unravel_index(worth.argmax(), worth.shape)
        return np.append(places[place], RAYS_RAD[ray]), float(areas[place, ray])

    def on_object(self, shape: Shape, side_rad: float, distance_m: float) -> Array | None:
        """A stance on one side of an object, about this far from it, with nothing in between."""
        places = self._floor.places[self._standable]
        offsets, gaps_m = places - shape.center[:2], -shape.covers(places)
        off_rad = np.abs(wrapped(bearing(offsets) - side_rad))
        costs = off_rad / SIDE_SLACK_RAD + 2 * np.abs(np.log(gaps_m.clip(0.01) / distance_m))
        costs += WALK_COST_PER_M * self._walk_m(places)
        in_range = (gaps_m > NEAREST_M) & (gaps_m < SIGHT_M)
        fitting = np.flatnonzero(
            (off_rad < SIDE_SLACK_RAD) & in_range & self._is_new(places, bearing(-offsets))
        )
        for index in fitting[np.argsort(costs[fitting])]:
            line = places[index] - np.linspace(0, 1, 50)[:, None] * offsets[index]
            line = line[shape.covers(line) < -3 * SEEN_CELL_M]
            if np.all(self._gaps_m[self._floor.cells(line)] > 1.5 * SEEN_CELL_M):
                return np.append(places[index], bearing(-offsets[index]))
        return None

    def _is_new(self, places: Array, yaws_rad: Array) -> Array:
        """A stance that was tried before would show nothing more, or was out of reach."""
        near = np.linalg.norm(places[..., None, :] - self._tried[:, :2], axis=-1) < TRIED_M
        return ~np.any(near & (np.abs(wrapped(yaws_rad[..., None] - self._tried[:, 2])) < TRIED_RAD), axis=-1)

    def _walk_m(self, places: Array) -> Array:
        return np.linalg.norm(places - self._here[:2], axis=1)

    @cached_property
    def _gaps_m(self) -> Array:
        return self._space.obstacles.query(self._floor.places, distance_upper_bound=1.0)[0]

    @cached_property
    def _standable(self) -> Array:
        places = self._floor.places
        beside = np.linalg.norm(places - self._here[:2], axis=-1) < TURNING_RADIUS_M + SEEN_CELL_M
        known = (ndimage.binary_dilation(self._floor.seen) | beside) & self._space.contains(places)
        regions = ndimage.label(known & (self._gaps_m > DISC_RADIUS_M + MARGINS_M[-1]))[0]
        reached = np.isin(regions, regions[beside]) & (regions > 0)
        return reached & (self._gaps_m > TURNING_RADIUS_M + MARGINS_M[-1] + SEEN_CELL_M)
