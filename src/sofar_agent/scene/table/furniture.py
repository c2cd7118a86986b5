"""Looking a piece of furniture over, and keeping its body and its open parts as separate objects."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from sofar_agent.hardware.ports import Camera
from sofar_agent.language.furniture import parse_open_part
from sofar_agent.perception.furniture.panels import Furniture, Panel, find_furniture
from sofar_agent.perception.furniture.planes import Plane
from sofar_agent.perception.tabletop.foreground import Cloud
from sofar_agent.perception.tabletop.proposals import MIN_POINTS, groups
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.perception.tabletop.tracking import Tracker
from sofar_agent.scene.table.observer import FACING_THE_ARM, ArmObserver
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import clusters, distances, voxel_downsample
from sofar_agent.spatial.poses import Array, unit

MIN_SIZE_M = (0.14, 0.11, 0.07)
OFF_THE_TABLE_M = 0.012
JOINED_M, PART_REACH_M = 0.016, 0.25
OWN_OBJECT_M = 0.05
"""A part that stands open by more is an object of its own."""
WALL_M, TRAY_FLOOR_M = 0.03, 0.008
MAX_VIEWS = 4
SAME_VIEW_COS = 0.9


def is_open_part(name: str) -> bool:
    """Whether an object's name is one such as "open top drawer"."""
    return parse_open_part(name) is not None


def large_things(tracker: Tracker) -> list[int]:
    """Those that stand on the table and could hold a drawer, a door or a lid.

    Seen from above, an open drawer hides all below it, so that the furniture too seems to hang in the air.
    """
    tracks = [
        track
        for _, track in sorted(tracker.tracks.items())
        if np.all(track.body.shape.size > MIN_SIZE_M) and not is_open_part(track.name or "")
    ]
    standing = [track for track in tracks if not _may_be_part(track, tracker)]
    bulkiest = sorted(tracks, key=lambda track: -track.body.shape.size.prod())[:1]
    return [track.id for track in standing or bulkiest]


def holder_of(key: int, tracker: Tracker) -> int:
    """The furniture that an open part belongs to, or else the object itself."""
    track, large = tracker.tracks[key], large_things(tracker)
    if key in large or not large or not _may_be_part(track, tracker):
        return key
    return min(large, key=lambda other: float(track.body.shape.gap(tracker.tracks[other].body.shape)))


def _may_be_part(track: Track, tracker: Tracker) -> bool:
    hangs = track.cloud.points[:, 2].min() > tracker.workspace.table_z_m + OFF_THE_TABLE_M
    is_unclaimed = track.name is None or track.name.endswith(("drawer", "door", "lid"))
    return is_open_part(track.name or "") or bool(hangs and is_unclaimed and not _is_boxy(track))


def _is_boxy(track: Track) -> bool:
    """Furniture whose feet no camera has seen reaches down to the table by what it hides."""
    shape = track.body.shape
    return bool(np.all(shape.size > MIN_SIZE_M) and np.ptp(track.cloud.points[:, 2]) > 0.75 * shape.top)


class FurnitureSurvey:
    """Fresh views of furniture that stands still. Nothing that was seen before counts."""

    def __init__(self, observer: ArmObserver, key: int) -> None:
        self._observer, self.key = observer, key
        self._scene, self._arm = observer.scene, observer.arm
        self._level_z_m = self._scene.graph().level_under(key).z_m
        self._frames: list[Frame] = []
        self._clouds: list[Cloud] = []
        self._viewed: list[Array] = []
        self.furniture: Furniture | None = None
        self._take(observer.cameras.values())

    def seek(
        self, choose: Callable[[Furniture], Sequence[Panel]], first: Plane | None = None
    ) -> Sequence[Panel]:
        """Look at one side after another, until what `choose` finds has been seen from the front."""
        for _ in range(MAX_VIEWS):
            if self.furniture is None:
                break
            planes = [first] if first else [panel.plane for panel in choose(self.furniture)]
            planes, first = planes or self._sides(self.furniture), None
            unseen = [p for p in planes if all(p.normal @ seen < SAME_VIEW_COS for seen in self._viewed)]
            if not unseen:
                break
            self._view(unseen[0])
        return [] if self.furniture is None else choose(self.furniture)

    def _sides(self, furniture: Furniture) -> list[Plane]:
        """Those that the arm could work at. The ones with something on them are first."""
        base, points = self._arm.kinematics.base, furniture.cloud.points
        facing = {
            face: float(face.normal @ unit((base - face.point) * (1, 1, 0)))
            for face in furniture.cabinet_body.faces
        }
        near = [face for face, cosine in facing.items() if cosine > FACING_THE_ARM]
        return sorted(
            near, key=lambda face: (np.sum(face.heights(points) > 0.02) < MIN_POINTS, -facing[face])
        )

    def _view(self, plane: Plane) -> None:
        self._viewed.append(plane.normal)
        if self._observer.wrist is not None and self._observer.face(plane.point, plane.normal):
            self._take([self._observer.wrist])

    def _take(self, cameras: Iterable[Camera]) -> None:
        """Add a frame from each camera, and find the furniture's parts again."""
        tracker = self._scene.tracker
        with self._observer.log.stage("perception"):
            frames, seen = tracker.aligned([camera.capture() for camera in cameras], self._arm.is_robot)
            self._frames += frames
            # The nearer view is the finer, and where clouds overlap the earlier is kept.
            self._clouds.insert(0, seen)
            own = self._scene.track(self.key)
            parts = [
                track
                for track in tracker.tracks.values()
                if track is not own
                and _may_be_part(track, tracker)
                and holder_of(track.id, tracker) == self.key
                if track.body.shape.gap(own.body.shape) < PART_REACH_M
            ]
            cloud = self._own_points(own, [t for t in tracker.tracks.values() if t not in (own, *parts)])
            self.furniture = find_furniture(cloud, self._level_z_m) if len(cloud) > 10 * MIN_POINTS else None
            if self.furniture is not None:
                _file(self.furniture, own, parts, self._frames, tracker)

    def _own_points(self, own: Track, others: Sequence[Track]) -> Cloud:
        """What hangs together with it, or hangs in the air near it, and is no other object."""
        cloud, shape = Cloud.fused(self._clouds), own.body.shape
        cloud = cloud[shape.covers(cloud.points) > -2 * PART_REACH_M]
        for other in others:
            if not other.has_left(self._frames):
                near = np.flatnonzero(
                    np.linalg.norm(cloud.points - other.body.shape.center, axis=1)
                    < 2 * other.body.shape.radius
                )
                cloud = cloud[
                    np.delete(
                        np.arange(len(cloud)), near[other.body.shape.outside(cloud.points[near]) < 0.005]
                    )
                ]
        coarse = voxel_downsample(cloud.points, JOINED_M / 2)
        pieces = [coarse[indices] for indices in clusters(coarse, JOINED_M)]
        kept = [
            piece
            for piece in pieces
            if shape.covers(piece).max()
            > (-PART_REACH_M if piece[:, 2].min() > self._level_z_m + 2 * OFF_THE_TABLE_M else 0)
        ]
        return cloud[distances(cloud.points, np.concatenate([shape.center[None], *kept]), JOINED_M) < 1]


def _file(
    furniture: Furniture, own: Track, old_parts: Sequence[Track], frames: list[Frame], tracker: Tracker
) -> None:
    """So that the arm can reach between a door and its cupboard, and a drawer takes things as a bowl does."""
    rest, pieces, names = furniture.cloud, list[Cloud](), list[str]()
    loose: list[Cloud] = []
    for panel in furniture.panels:
        carried = panel.carries(rest.points)
        if panel.gap_m > OWN_OBJECT_M and carried.sum() > MIN_POINTS:
            part, *contents = _emptied(panel, rest[carried])
            rest, pieces = rest[~carried], [*pieces, part]
            names.append(f"open {furniture.name_of(panel)}")
            loose += contents
    old_ids = {track.name: tracker.tracks.pop(track.id).id for track in old_parts}
    own.frames = list(frames)
    _, *keys = tracker.split(own.id, [rest, *pieces])
    body = tracker.tracks[own.id]
    body.name, body.crops = own.name, own.crops
    for key, name in zip(keys, names, strict=True):
        kept_id = old_ids.pop(name, key)
        tracker.tracks[kept_id] = replace(tracker.tracks.pop(key), id=kept_id, name=name)
    for track in list(tracker.tracks.values()):
        # What a drawer took in with it has left its place, and is found again when that opens.
        if track.name and track.id != own.id and not is_open_part(track.name) and track.has_left(frames):
            tracker.lost[track.id] = tracker.tracks.pop(track.id)
    tracker.add_contents(loose, frames)


def _emptied(panel: Panel, cloud: Cloud) -> list[Cloud]:
    """A drawer, then each thing that lies in it."""
    depths, aside = -panel.plane.heights(cloud.points), (cloud.points - panel.plane.point) @ panel.axes[0]
    within = (
        (np.abs(aside) < panel.size_m[0] / 2 - WALL_M)
        & (depths > WALL_M)
        & (depths < panel.opening - WALL_M / 2)
    )
    if panel.kind != "drawer" or within.sum() < MIN_POINTS:
        return [cloud]
    floor_z_m = np.quantile(cloud.points[within, 2], 0.05)
    loose = within & (cloud.points[:, 2] > floor_z_m + TRAY_FLOOR_M)
    things = [thing for thing in groups(cloud[loose]) if len(thing) > 2 * MIN_POINTS]
    return [cloud[~loose], *things]
