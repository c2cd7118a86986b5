"""A named part of a thing in a picture."""

import numpy as np

from sofar_agent.perception.orientation.pictures.weighing import ENDS
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.perception.photo.regions import Region
from sofar_agent.scene.naming import Candidates
from sofar_agent.scene.picture.proposer import PictureProposer
from sofar_agent.scene.picture.scoring import RegionScorer
from sofar_agent.spatial.poses import UP, Array

MAX_PART_SHARE, MIN_PART_SHARE = 0.7, 0.004
END_SHARE = 0.4
"""Where no mask fits, a part is this much of the object's reach in the part's direction."""
SIDE_SHARE = 0.08
AT_END = 0.5
CLOSE_UP_SHARE = 0.7
"""A thing narrower than this share of the picture is segmented again, enlarged."""


class PartFinder:
    def __init__(self, picture: PictureProposer, scorer: RegionScorer, orientation: OrientationModel) -> None:
        self._picture, self._scorer, self._orientation = picture, scorer, orientation
        self._pieces: dict[int, list[int]] = {}

    def find(self, owner: int, part: str, *, several: bool) -> Candidates:
        picture, track = self._picture, self._picture.take_up(owner)
        if part in ENDS:
            return self._end(owner, UP if part == "top" else -UP, SIDE_SHARE, [])
        pieces = self._pieces_of(owner)
        self._scorer.score([part], pieces)
        named = self._scorer.candidates(part, self._pieces_of(owner), several=several)
        if named.likely or not picture.is_measured(owner):
            return named
        (way,) = self._orientation.predict(
            track.cloud.points, [part], colors=track.cloud.colors, name=track.name
        )
        return self._end(owner, way.vector, END_SHARE, pieces) if way.sure else named

    def _end(self, owner: int, direction: Array, share: float, pieces: list[int]) -> Candidates:
        """The piece that lies at one end of the object, or else that end itself."""
        picture, frame = self._picture, self._picture.layout.frame
        region, shape = picture.regions[owner], picture.take_up(owner).body.shape
        rows, columns = np.nonzero(region.mask & (frame.depth > 0))
        along = (frame.unproject(rows, columns) - shape.center) @ direction
        reach = shape.extent(direction)
        mask = np.zeros_like(region.mask)
        mask[rows, columns] = np.abs(along - reach) < max(share * reach, frame.tolerance_m)
        if not mask.any():
            return Candidates()
        end = Region(mask)
        best = max(pieces, key=lambda key: picture.regions[key].iou(end), default=None)
        fits = best is not None and picture.regions[best].shared(end) > AT_END * end.area
        return Candidates.certain([best if best is not None and fits else picture.add(end, same_iou=1.0)])

    def _pieces_of(self, owner: int) -> list[int]:
        picture, whole = self._picture, self._picture.regions[owner]
        if owner not in self._pieces:
            if np.ptp(whole.box.reshape(2, 2), axis=0).max() < CLOSE_UP_SHARE * max(whole.mask.shape):
                for region in self._close_up(whole):
                    picture.add(region)
            else:
                picture.segment()
        self._pieces[owner] = [key for key, region in picture.regions.items() if _is_piece(region, whole)]
        return self._pieces[owner]

    def _close_up(self, whole: Region) -> list[Region]:
        self._picture.log.note("Segmenting a close-up")
        with self._picture.log.stage("perception"):
            return [r for r in self._picture.segmenter.pieces(whole) if _is_piece(r, whole)]


def _is_piece(region: Region, whole: Region) -> bool:
    return MIN_PART_SHARE < region.area / whole.area < MAX_PART_SHARE and region.is_within(whole)
