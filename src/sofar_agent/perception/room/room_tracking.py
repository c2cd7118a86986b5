"""The objects in a room: what is neither floor nor wall, grouped as seen from above.

Every view adds to one cloud, which is grouped anew. So pieces join once the side between them is seen, and
neighbours part once the gap between them is.
"""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sofar_agent.perception.room.floor_map import MAX_NOISE_M, frame_points, is_raised, without_strays
from sofar_agent.perception.room.walls import WallFinder
from sofar_agent.perception.tabletop.foreground import Cloud
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.perception.tabletop.tracking import Tracker
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most, voxel_downsample, voxel_indices
from sofar_agent.spatial.poses import Array, unit
from sofar_agent.spatial.scene_graph import Body, Workspace
from sofar_agent.spatial.shapes import Shape

SAMPLED_PX = 320
"""Points are taken from about this many columns of a frame."""
VOXEL_M, LINK_M = 0.012, 0.08
REACH_M = 5.0
TALL_BAND_M, CUT_OFF_ABOVE_M = 0.2, 0.95
HIDDEN_TOP_M = 0.55
"""A low camera cannot see a seat, so a backrest may stand this far behind the front edge that hides it."""
NEARER = 1.4
"""Points give way to those of a view that is this many times nearer."""
NOISE_SIGMAS = 3.0
MIN_POINTS, MIN_SIZE_M = 80, 0.12
KEPT_VIEWS = 48
XYZ, COLOUR, EYE, RANGE = slice(0, 3), slice(3, 6), slice(6, 9), 9
"""The columns of a point's row."""


@dataclass(frozen=True, eq=False)
class View:
    frame: Frame
    stride: int
    solid: Array
    """Which of every `stride`th pixel show an object."""
    points: Array
    """(N, 3) of those pixels."""


class RoomTracker(Tracker):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.views: list[View] = []
        self.walls = WallFinder()
        self._rows, self._bridges = np.zeros((0, RANGE + 1)), np.zeros((0, 3))
        self._owners, self._corner = np.zeros((1, 1), int), np.zeros(2)

    def take_in(self, frame: Frame) -> None:
        """Add a frame. Objects change only at `regroup`."""
        stride = max(frame.intrinsics.width // SAMPLED_PX, 1)
        grid, eye = frame_points(frame, stride), frame.camera_to_world[:3, 3]
        ranges_m = np.hypot(grid[..., 0] - eye[0], grid[..., 1] - eye[1])
        heights_m, top_m = grid[..., 2] - self.workspace.table_z_m, self.workspace.height_m
        tall = (heights_m > top_m) & (heights_m < top_m + TALL_BAND_M)
        # What reaches above all furniture is wall all the way down, however little of its width is in view.
        to_wall_m = np.where(tall, ranges_m, np.inf).min(axis=0)
        tall[:2] |= (heights_m[:2] > CUT_OFF_ABOVE_M) & (heights_m[:2] < top_m)
        self.walls.sensor, reach_m = frame.sensor, min(REACH_M, frame.sensor.reach_m(MAX_NOISE_M))
        self.walls.add(grid[tall][:, :2])
        solid = is_raised(heights_m, ranges_m) & (heights_m < top_m) & (ranges_m < reach_m)
        solid &= np.abs(ranges_m - to_wall_m) > self.walls.thickness_m(ranges_m)
        solid[solid] = ~self.walls.contains(grid[solid], ranges_m[solid]) & self.workspace.contains(
            grid[solid]
        )
        solid = without_strays(solid, grid, frame)
        points = grid[solid]
        fresh = np.zeros((len(points), RANGE + 1))
        fresh[:, XYZ], fresh[:, COLOUR] = points, frame.color[::stride, ::stride][solid]
        fresh[:, EYE], fresh[:, RANGE] = eye, ranges_m[solid]
        rows = np.vstack([self._rows[self._stays(frame)], fresh])
        self._rows = rows[voxel_indices(rows[:, XYZ], VOXEL_M)]
        bridges = _bridges(grid, solid, ranges_m)
        for view in self.views:
            bridges = bridges[~view.frame.sees_through(bridges)]
        self._bridges = np.vstack([self._bridges[~frame.sees_through(self._bridges)], bridges])
        self.views = [*self.views, View(frame, stride, solid, points)][-KEPT_VIEWS:]

    def regroup(self) -> None:
        places = np.vstack([self._rows[:, :2], self._bridges[:, :2], self.workspace.center[:2]])
        corner = places.min(axis=0) - 2 * LINK_M
        cells = ((places - corner) / LINK_M).astype(int)
        filled = np.zeros(cells.max(axis=0) + 3, bool)
        filled[tuple(cells[:-1].T)] = True
        groups, count = ndimage.label(filled, np.ones((3, 3)))
        group_of = groups[tuple(cells[: len(self._rows)].T)]
        sizes, keys = np.bincount(group_of, minlength=count + 1), np.zeros(count + 1, int)
        before, self.tracks = self.tracks, {}
        for group in np.argsort(-sizes)[: np.count_nonzero(sizes >= MIN_POINTS)]:
            rows = self._rows[group_of == group]
            if (
                np.sort(np.ptp(rows[:, XYZ], axis=0))[1] > MIN_SIZE_M / 2
                and np.ptp(rows[:, 2]) > MIN_SIZE_M / 2
            ):
                keys[group] = key = self._key_for(rows, before)
                self.tracks[key] = self._track(key, rows, before.get(key))
        owners = keys[groups]
        self._owners, self._corner = np.where(owners > 0, owners, ndimage.maximum_filter(owners, 3)), corner
        self.lost |= {key: track for key, track in before.items() if key not in self.tracks}
        self.revision += before.keys() != self.tracks.keys()

    def owners(self, points: Array) -> Array:
        """The id of the object that stands at each point, or 0."""
        cells = np.floor((points[:, :2] - self._corner) / LINK_M).astype(int)
        return self._owners[tuple(cells.clip(0, np.subtract(self._owners.shape, 1)).T)]

    def _stays(self, frame: Frame) -> Array:
        points, ranges_m = self._rows[:, XYZ], self._rows[:, RANGE]
        nearer = ranges_m > NEARER * np.linalg.norm(points - frame.camera_to_world[:3, 3], axis=1)
        # Noise may have put a far point behind the surface that it came from.
        to_eye = unit(frame.camera_to_world[:3, 3] - points)
        lifted = points + NOISE_SIGMAS * frame.sensor.noise_at(ranges_m)[:, None] * to_eye
        gone = frame.sees_through(points) | (nearer & (frame.sees(points) | frame.sees(lifted)))
        return ~(gone | self.walls.contains(points, ranges_m))

    def _key_for(self, rows: Array, before: dict[int, Track]) -> int:
        """The id of an object that stood there, unless a larger group has it. One with a name comes first."""
        votes = np.bincount(self.owners(rows[:, XYZ]))
        if free := [
            key for key in np.flatnonzero(votes).tolist() if key in before and key not in self.tracks
        ]:
            return max(free, key=lambda key: (before[key].name is not None, votes[key]))
        self.last_id += 1
        return self.last_id

    def _track(self, key: int, rows: Array, old: Track | None) -> Track:
        points = rows[:, XYZ]
        cloud = Cloud(points, rows[:, COLOUR].astype(np.uint8), unit(rows[:, EYE] - points))
        outline = at_most(points, 2000)
        footing = np.append(outline[outline[:, 2].argmin(), :2], self.workspace.table_z_m)
        body = Body(f"object {key}", points, Shape.of(np.vstack([outline, footing])))
        track, sample = old or Track(key, cloud, [], body), outline[:: len(outline) // 60]
        shown = [view.frame for view in self.views if view.frame.sees(sample).mean() > 0.1]
        track.cloud, track.body, track.frames = cloud, body, shown or track.frames or [self.views[-1].frame]
        return track


def _bridges(grid: Array, solid: Array, ranges_m: Array) -> Array:
    """Points just under each line of sight that passes over one surface and meets another close behind."""
    jumps_m = ranges_m[:-1] - ranges_m[1:]
    over = solid[:-1] & solid[1:] & (jumps_m > LINK_M) & (jumps_m < HIDDEN_TOP_M)
    near, far = grid[1:][over], grid[:-1][over]
    shares = np.linspace(0, 1, int(HIDDEN_TOP_M / LINK_M) + 3)[:, None, None]
    return voxel_downsample((near + shares * (far - near)).reshape(-1, 3) - (0, 0, VOXEL_M), LINK_M / 2)
