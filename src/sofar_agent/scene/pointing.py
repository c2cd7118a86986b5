"""`Pointer`: takes an object or a part that was missed from someone who can see it."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from scipy.ndimage import maximum_filter, minimum_filter

from sofar_agent.errors import NotFoundError, TaskError
from sofar_agent.perception import spots
from sofar_agent.perception.photo.regions import Region
from sofar_agent.perception.tabletop.foreground import VOXEL_M, Cloud
from sofar_agent.scene.observer import Observer
from sofar_agent.scene.picture.proposer import PictureProposer
from sofar_agent.spatial.clouds import clusters, distances, voxel_indices
from sofar_agent.spatial.poses import Array, unit

if TYPE_CHECKING:
    from sofar_agent.perception.models.sam import Sam

SLIP_SHARE = 0.012
"""Of the picture's width: by how much a pixel may miss the object whose part it means."""
ON_OBJECT_M, THINNEST_M = 0.006, 0.001
MIN_PIECE_SHARE = 0.08
"""A cut that leaves less of an object than this on either side has found a speck, or the whole."""
RIM_PX, LINK_M = 5, 0.008
MIN_POINTS, MIN_MEASURED_SHARE = 20, 0.5
MAX_MISSED_HEIGHT_M, MAX_MISSED_LENGTH_M = 0.03, 0.45
"""What is higher would have been found, unless it is the robot. What is longer is the table."""


class Pointer:
    """A pixel is a column and a row of the scene's marked picture."""

    def __init__(self, observer: Observer, load_sam: Callable[[], "Sam"] | None) -> None:
        self._observer, self._scene, self._load_sam = observer, observer.scene, load_sam
        self._marks: dict[tuple[int, int], Array] = {}
        """The spots that were last drawn, by their object's id and its count of moves."""

    def object_at(self, pixel: Sequence[float], *, apart: bool) -> int:
        """The id of what is at a pixel, which becomes an object if it was none.

        With `apart`, it is cut from the object that it was taken for a piece of. Raises TaskError if the
        pixel shows nothing that could be an object.
        """
        at, proposer = self._in_frame(pixel), self._scene.proposer
        key = self._owner(at)
        if key is not None and not apart:
            return key
        if self._load_sam is None:
            raise TaskError("No model is loaded that could outline it. Give the id of a numbered box.")
        with self._observer.log.stage("perception"):
            regions = spots.outlines_at(self._load_sam(), self._scene.overview.color, at)
        if isinstance(proposer, PictureProposer):
            return self._added_to_picture(proposer, regions, key)
        return self._added_to_table(regions) if key is None else self._cut_from(key, regions)

    def spot_at(self, key: int, pixel: Sequence[float]) -> Array:
        """The point of an object that a pixel shows. Raises TaskError if the pixel is not on it."""
        at, frame, track = self._in_frame(pixel), self._scene.overview, self._scene.track(key)
        points = track.cloud.points[frame.sees(track.cloud.points)]
        misses_px = np.linalg.norm(frame.project(points)[0] - at, axis=1)
        if misses_px.min(initial=np.inf) > SLIP_SHARE * frame.intrinsics.width:
            raise TaskError(f"That pixel is not on the {track.label}. Leave it out, to choose among marks.")
        return points[misses_px.argmin()]

    def show_marks(self, key: int) -> tuple[Image.Image, int]:
        """Look closely, and draw numbered spots all over an object. Returns the picture and their count."""
        self._observer.inspect(key)
        track = self._scene.track(key)
        picture, marks = spots.marked_spots(self._scene.fresh_views(key), track.body)
        self._marks = {(key, track.moves): marks}
        return picture, len(marks)

    def spot_marked(self, key: int, mark: int) -> Array:
        """The point that a number of `show_marks` stands for. Raises TaskError if there is no such mark."""
        track = self._scene.track(key)
        marks = self._marks.get((key, track.moves))
        if marks is None:
            raise TaskError(f"The {track.label} has no marks as it lies now. Leave `mark` out, to get some.")
        if not 1 <= mark <= len(marks):
            raise TaskError(f"The marks on the {track.label} go from 1 to {len(marks)}. Give one of those.")
        return marks[mark - 1]

    def _in_frame(self, pixel: Sequence[float]) -> Array:
        self._observer.look_if_new()
        (width, height), lens = self._scene.marked().size, self._scene.overview.intrinsics
        if not (0 <= pixel[0] < width and 0 <= pixel[1] < height):
            raise TaskError(
                f"The scene's picture is {width} by {height} pixels. Give an x and a y within it."
            )
        return (np.array(pixel) * (lens.width / width, lens.height / height)).astype(int)

    def _owner(self, at: Array) -> int | None:
        """The object that a pixel of the frame shows, if any."""
        frame, proposer, (column, row) = self._scene.overview, self._scene.proposer, at
        if isinstance(proposer, PictureProposer):
            covering = [key for key in self._scene.objects if proposer.regions[key].mask[row, column]]
            return min(covering, key=lambda key: proposer.regions[key].area, default=None)
        if frame.depth[row, column] == 0:
            raise TaskError(
                "The camera gets no depth at that pixel, as on glass. Point at a part of it that is not "
                "clear or shiny."
            )
        point = frame.unproject(at[1:], at[:1])
        gaps_m = {key: distances(point, one.cloud.points)[0] for key, one in self._scene.objects.items()}
        near = [key for key, gap_m in gaps_m.items() if gap_m < ON_OBJECT_M + frame.tolerance_m]
        return min(near, key=gaps_m.__getitem__, default=None)

    def _added_to_picture(self, picture: PictureProposer, regions: list[Region], whole: int | None) -> int:
        most = np.inf if whole is None else (1 - MIN_PIECE_SHARE) * picture.regions[whole].area
        for region in regions:
            if region.area < most:
                key = picture.take_up(picture.add(region)).id
                picture.things = list(dict.fromkeys([*picture.things, key]))
                return key
        raise NotFoundError("I find no outline of its own at that pixel. Point at the middle of it.")

    def _added_to_table(self, regions: list[Region]) -> int:
        """What depth misses is nearly flat, such as a card or a coaster."""
        scene, frame = self._scene, self._scene.overview
        table_z_m = scene.graph().main_support.z_m
        for region in regions:
            rows, columns = np.nonzero(region.mask & (frame.depth > 0))
            points = frame.unproject(rows, columns)
            points[:, 2] = points[:, 2].clip(min=table_z_m + THINNEST_M)
            cloud = Cloud(points, frame.color[rows, columns], unit(frame.camera_to_world[:3, 3] - points))
            cloud = cloud[voxel_indices(points, VOXEL_M)] if len(points) else cloud
            for track in scene.objects.values():
                cloud = cloud[~cloud.is_covered_by(track.cloud, ON_OBJECT_M)]
            is_measured = len(rows) > MIN_MEASURED_SHARE * region.area and len(cloud) >= MIN_POINTS
            if is_measured and self._lies_on_table(cloud.points, table_z_m):
                return scene.tracker.add(_with_underside(cloud, table_z_m), [frame])
        raise NotFoundError("I find nothing lying on the table at that pixel. Point at the middle of it.")

    def _lies_on_table(self, points: Array, table_z_m: float) -> bool:
        is_inside = self._scene.tracker.workspace.contains(points).mean() > 0.5
        is_low = points[:, 2].max() < table_z_m + MAX_MISSED_HEIGHT_M
        return bool(is_inside and is_low and np.ptp(points, axis=0).max() < MAX_MISSED_LENGTH_M)

    def _cut_from(self, key: int, regions: list[Region]) -> int:
        frame, track = self._scene.overview, self._scene.track(key)
        seen = track.cloud.points[frame.sees(track.cloud.points)]
        columns, rows = np.rint(frame.project(seen)[0]).astype(int).T
        for region in regions:
            # An outline is a few pixels off, and a stray rim would stretch one piece across the other.
            inside = minimum_filter(region.mask, RIM_PX)[rows, columns]
            outside = ~maximum_filter(region.mask, RIM_PX)[rows, columns]
            if min(inside.sum(), outside.sum()) > max(MIN_PIECE_SHARE * len(seen), MIN_POINTS):
                # Every point goes with the nearer core, those that this camera does not see too.
                gaps_m = [distances(track.cloud.points, _core(seen[side])) for side in (inside, outside)]
                is_piece = gaps_m[0] < gaps_m[1]
                return self._scene.tracker.split(key, [track.cloud[~is_piece], track.cloud[is_piece]])[1]
        raise TaskError(f"At that pixel I find only the whole {track.label}. Leave `apart` out.")


def _core(points: Array) -> Array:
    return points[clusters(points, LINK_M)[0]]


def _with_underside(top: Cloud, table_z_m: float) -> Cloud:
    """Points in one plane have no volume, and so no centre."""
    both = top[np.tile(np.arange(len(top)), 2)]
    underside = top.points * (1, 1, 0) + (0, 0, table_z_m)
    return replace(both, points=np.concatenate([top.points, underside]))
