"""The things in a picture that answer to a name. SAM runs only where depth leaves a doubt."""

from collections.abc import Sequence

import numpy as np
from PIL import Image
from scipy.special import expit, logit

from sofar_agent.perception import pictures
from sofar_agent.perception.naming.boxes import BoxDetector
from sofar_agent.perception.naming.detection import Detector, MarkDetector, Proposal
from sofar_agent.perception.photo.drawing import crop_of
from sofar_agent.perception.photo.instances import instances
from sofar_agent.perception.photo.lifting import lift
from sofar_agent.perception.photo.salience import MAX_MARKS, is_backdrop
from sofar_agent.perception.tabletop.separation import CREASE_RISE_M, solid_clusters
from sofar_agent.scene.naming import Candidates
from sofar_agent.scene.picture.proposer import PictureProposer
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape

# All odds are log odds, so a region answers to a name above 0.
POSSIBLE_ODDS, HOPELESS_ODDS = -1.5, -4.0
ALONE_WEIGHT, ALONE_ALLOWANCE = 0.4, 0.5
"""A cut-out looks less like its name than a photograph does, which the allowance makes up for."""
BACKDROP_ODDS = 2.0
CLEAR_ODDS, SURE_ODDS = 1.25, 3.0
"""A region is a rival if it is this near to the best, or this likely in itself."""
LEADERS = 4
"""So many of the best for a name get a second look even if they are unlikely."""
CREASE_SHARE = 0.02
CERTAINTY = 1 - 1e-6


class RegionScorer:
    """Keeps the odds that each name fits each region."""

    def __init__(self, picture: PictureProposer, detector: Detector) -> None:
        self._picture, self._detector = picture, detector
        self._proposals: dict[tuple[int, bool], Proposal] = {}
        self._odds: dict[str, dict[int, float]] = {}
        self._sheets: dict[tuple[int, ...], Image.Image] = {}
        self._is_one_solid: dict[int, bool] = {}

    def search(self, names: Sequence[str]) -> None:
        """Look for all the names of one request together."""
        picture = self._picture
        if isinstance(self._detector, BoxDetector):
            self.score(names, [])
            return
        if picture.layout.is_tabletop:
            self.score(names, picture.things)
        if doubtful := [name for name in names if not self._depth_suffices(name)]:
            picture.segment()
            self.score(doubtful, picture.candidates)

    def score(self, names: Sequence[str], keys: Sequence[int]) -> None:
        if isinstance(self._detector, BoxDetector):
            for name in names:
                self._ground(self._detector, name)
        elif isinstance(self._detector, MarkDetector):
            for name in names:
                self._ask(name, keys)
        elif fresh := [key for key in keys if any(key not in self._odds.get(name, {}) for name in names)]:
            self._judge(names, fresh)

    def candidates(
        self, name: str, among: Sequence[int] | None = None, *, several: bool = False
    ) -> Candidates:
        """The separate things that answer to a name, among regions that may overlap. Best first."""
        picture = self._picture
        odds = {
            key: value for key, value in self._odds.get(name, {}).items() if among is None or key in among
        }
        fitting = {key: value for key, value in odds.items() if value >= 0}
        if not fitting:
            best = max(odds, key=odds.__getitem__, default=None)
            return Candidates(guess=best if best is not None and odds[best] > POSSIBLE_ODDS else None)
        likely = list(instances(fitting, picture.regions, picture.lesser, several=several))
        least = min(max(odds[key] for key in likely) - CLEAR_ODDS, SURE_ODDS)
        chances = {key: float(expit(odds[key])) for key in likely}
        return Candidates(chances, likely, [key for key in likely if odds[key] > least])

    def _depth_suffices(self, name: str) -> bool:
        """It is on the table or may be, and no crease suggests that it touches something else."""
        picture = self._picture
        found = self.candidates(name, picture.things if picture.layout.is_tabletop else [])
        keys = found.likely if found.guess is None else [found.guess]
        for track in (picture.take_up(key) for key in keys if key not in self._is_one_solid):
            self._is_one_solid[track.id] = (
                _is_convex(track.cloud.points) or len(solid_clusters(track.cloud, track.frames)) < 2
            )
        return bool(keys) and all(self._is_one_solid[key] for key in keys)

    def _judge(self, names: Sequence[str], keys: list[int]) -> None:
        """In place, a patch of wall passes for the lamp beside it. Cut out, a drawer is any box."""
        picture, odds = self._picture, self._detect(names, keys, alone=False)
        crowded = np.array([not picture.stands_apart(key) for key in keys])
        leading = odds >= np.sort(odds, axis=1)[:, -LEADERS:].min(axis=1, keepdims=True)
        worth = crowded & (odds > np.where(leading, HOPELESS_ODDS, POSSIBLE_ODDS))
        hopeful = np.flatnonzero(worth.any(axis=0))
        if len(hopeful):
            alone = self._detect(names, [keys[index] for index in hopeful], alone=True)
            placed = odds[:, hopeful]
            both = placed + ALONE_WEIGHT * (alone - placed) + ALONE_ALLOWANCE
            # So that a name's odds do not hang on the names that were asked with it.
            odds[:, hopeful] = np.where(worth[:, hopeful], both, placed)
        odds -= BACKDROP_ODDS * (
            crowded & [is_backdrop(picture.regions[k], picture.layout.backdrop) for k in keys]
        )
        for name, row in zip(names, odds.tolist(), strict=True):
            self._odds.setdefault(name, {}).update(zip(keys, row, strict=True))

    def _ask(self, name: str, keys: Sequence[int]) -> None:
        """A VLM reads only so many marks at once, and sees the lesser regions only if no whole will do."""
        known, tracks = self._odds.setdefault(name, {}), self._picture.tracker.tracks
        rest = [key for key in keys if key not in known and key not in tracks]
        marks = [key for key in keys if key not in known and key in tracks]
        for sheet in (marks, *(rest[start : start + MAX_MARKS] for start in range(0, len(rest), MAX_MARKS))):
            if sheet:
                known.update(zip(sheet, self._detect([name], sheet, alone=False)[0].tolist(), strict=True))
            if self.candidates(name, keys).likely:
                return

    def _ground(self, detector: BoxDetector, name: str) -> None:
        if name not in self._odds:
            picture = self._picture
            found = sorted(detector.locate(picture.photo.color, name), key=lambda one: one.chance)
            masks = [picture.layout.unloaded(picture.segmenter.within(one.box)) for one in found]
            self._odds[name] = {
                picture.add(m): float(_odds(one.chance)) for m, one in zip(masks, found, strict=True)
            }

    def _detect(self, names: Sequence[str], keys: Sequence[int], *, alone: bool) -> Array:
        for key in keys:
            if (key, alone) not in self._proposals:
                self._proposals[key, alone] = self._proposal(key, alone=alone)
        if (shown := tuple(keys)) not in self._sheets:
            self._sheets[shown] = self._picture.marked(keys=keys)
        return _odds(
            self._detector.score(names, [self._proposals[key, alone] for key in keys], self._sheets[shown])
        )

    def _proposal(self, key: int, *, alone: bool) -> Proposal:
        picture, frame, region = self._picture, self._picture.layout.frame, self._picture.regions[key]
        if picture.stands_apart(key):
            points = picture.take_up(key).cloud.points
            others = np.concatenate([picture.take_up(other).cloud.points for other in picture.things])
            return Proposal(key, (pictures.crop_of(frame, points, others),), points, frame)
        points = self._proposals[key, False].points if alone else lift(frame, region, exact=True).points
        return Proposal(key, (crop_of(frame.color, region, alone=alone),), points, frame)


def _is_convex(points: Array) -> bool:
    points = at_most(points, 1500)
    return bool(np.mean(Shape.of(points).outside(points) < -CREASE_RISE_M) < CREASE_SHARE)


def _odds(chances: Array | float) -> Array:
    return logit(np.clip(np.asarray(chances, dtype=float), 1 - CERTAINTY, CERTAINTY))
