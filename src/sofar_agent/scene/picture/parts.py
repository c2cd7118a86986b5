"""A named part of a thing in a picture."""

import numpy as np

from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.perception.photo.phrases import SIDES
from sofar_agent.perception.photo.regions import Region
from sofar_agent.scene.picture.naming import Kind, PhotoNamer
from sofar_agent.scene.picture.proposer import PhotoSight
from sofar_agent.spatial.poses import UP, Array

MAX_PART_SHARE, MIN_PART_SHARE = 0.7, 0.004
END_SHARE = 0.4
"""Where no mask fits, a part is this much of the object's reach in the part's direction."""
SIDE_SHARE = 0.08
AT_END = 0.5
CLOSE_UP_SHARE = 0.7
"""A thing narrower than this share of the picture is segmented again, enlarged."""


class PartFinder:
    def __init__(self, sight: PhotoSight, namer: PhotoNamer, orientation: OrientationModel) -> None:
        self._sight, self._namer, self._orientation = sight, namer, orientation
        self._pieces: dict[int, list[int]] = {}

    def find(self, owner: int, part: str, *, several: bool) -> Kind:
        sight, track = self._sight, self._sight.take_up(owner)
        if part in SIDES:
            return self._end(owner, UP if part == "top" else -UP, SIDE_SHARE, [])
        pieces = self._pieces_of(owner)
        self._namer.score([part], pieces)
        named = self._namer.kind(part, self._pieces_of(owner), several=several)
        if named.odds or not sight.is_measured(owner):
            return named
        (way,) = self._orientation.predict(
            track.cloud.points, [part], colors=track.cloud.colors, name=track.name
        )
        return self._end(owner, way.vector, END_SHARE, pieces) if way.sure else named

    def _end(self, owner: int, direction: Array, share: float, pieces: list[int]) -> Kind:
        """The piece that lies at one end of the object, or else that end itself."""
        sight, frame = self._sight, self._sight.layout.frame
        region, shape = sight.regions[owner], sight.take_up(owner).body.shape
        rows, columns = np.nonzero(region.mask & (frame.depth > 0))
        along = (frame.unproject(rows, columns) - shape.center) @ direction
        reach = shape.extent(direction)
        mask = np.zeros_like(region.mask)
        mask[rows, columns] = np.abs(along - reach) < max(share * reach, frame.tolerance_m)
        if not mask.any():
            return Kind({})
        end = Region(mask)
        best = max(pieces, key=lambda key: sight.regions[key].iou(end), default=None)
        fits = best is not None and sight.regions[best].shared(end) > AT_END * end.area
        return Kind({best if best is not None and fits else sight.add(end, same_iou=1.0): 0.0})

    def _pieces_of(self, owner: int) -> list[int]:
        sight, whole = self._sight, self._sight.regions[owner]
        if owner not in self._pieces:
            if np.ptp(whole.box.reshape(2, 2), axis=0).max() < CLOSE_UP_SHARE * max(whole.mask.shape):
                for region in self._close_up(whole):
                    sight.add(region)
            else:
                sight.segment()
        self._pieces[owner] = [key for key, region in sight.regions.items() if _is_piece(region, whole)]
        return self._pieces[owner]

    def _close_up(self, whole: Region) -> list[Region]:
        self._sight.log.note("Segmenting a close-up")
        with self._sight.log.stage("perception"):
            return [r for r in self._sight.segmenter.pieces(whole) if _is_piece(r, whole)]


def _is_piece(region: Region, whole: Region) -> bool:
    return MIN_PART_SHARE < region.area / whole.area < MAX_PART_SHARE and region.is_within(whole)
