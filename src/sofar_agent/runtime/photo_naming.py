"""The things in a picture that answer to a name. SAM runs only where depth leaves a doubt."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sofar_agent.perception.boxes import BoxDetector
from sofar_agent.perception.detection import Detector, MarkDetector, Proposal
from sofar_agent.perception.photo.drawing import portrait
from sofar_agent.perception.photo.instances import instances, log_odds
from sofar_agent.perception.photo.lifting import lift
from sofar_agent.perception.photo.salience import MAX_MARKS
from sofar_agent.perception.separation import lumps
from sofar_agent.runtime.photo_sight import PhotoSight

LIKELY, POSSIBLE = 0.5, 0.2


@dataclass(frozen=True)
class Kind:
    """What answers to one name."""

    odds: dict[int, float]
    """Each thing's log odds, likeliest first."""
    guess: int | None = None
    """If there is none: what might be one after all."""


class PhotoNamer:
    def __init__(self, sight: PhotoSight, detector: Detector) -> None:
        self._sight, self._detector = sight, detector
        self._proposals: dict[int, Proposal] = {}
        self._chances: dict[str, dict[int, float]] = {}

    def search(self, names: Sequence[str]) -> None:
        """Look for all the names of one request together."""
        sight = self._sight
        if isinstance(self._detector, BoxDetector):
            for name in names:
                self._ground(self._detector, name)
            return
        if sight.layout.is_tabletop:
            self.score(names, sight.things)
        if doubtful := [name for name in names if not self._depth_suffices(name)]:
            sight.segment()
            self.score(doubtful, list(sight.regions))

    def score(self, names: Sequence[str], keys: Sequence[int]) -> None:
        if isinstance(self._detector, BoxDetector):
            self.search(names)
            return
        asks_vlm = isinstance(self._detector, MarkDetector)
        # A VLM reads only so many marks at once, and sees the parts only if no whole will do.
        marks = [key for key in keys if key in self._sight.tracker.tracks]
        rest = [key for key in keys if key not in marks]
        sheets = [marks, *(rest[i : i + MAX_MARKS] for i in range(0, len(rest), MAX_MARKS))]
        for sheet in sheets if asks_vlm else [list(keys)]:
            known = {name: self._chances.setdefault(name, {}) for name in names}
            wanted = [name for name in known if set(sheet) - set(known[name])]
            if asks_vlm:
                wanted = [name for name in wanted if not self.kind(name, keys).odds]
            if wanted:
                proposals = [self._proposal(key) for key in sheet]
                chances = np.asarray(self._detector.score(wanted, proposals, self._sight.marked(sheet)))
                for name, row in zip(wanted, chances.tolist(), strict=True):
                    known[name] |= dict(zip(sheet, row, strict=True))

    def kind(self, name: str, among: Sequence[int] | None = None, *, several: bool = False) -> Kind:
        chances = {k: c for k, c in self._chances.get(name, {}).items() if among is None or k in among}
        odds = {key: log_odds(chance) for key, chance in chances.items() if chance >= LIKELY}
        if odds:
            return Kind({key: odds[key] for key in instances(odds, self._sight.regions, several=several)})
        best = max(chances, key=lambda key: chances[key], default=None)
        return Kind({}, best if best is not None and chances[best] > POSSIBLE else None)

    def _depth_suffices(self, name: str) -> bool:
        """It is on the table, and no crease suggests that it touches something else."""
        tracks = [self._sight.track(key) for key in self.kind(name, self._sight.things).odds]
        return (
            self._sight.layout.is_tabletop
            and bool(tracks)
            and all(len(lumps(track.cloud, track.frames)) < 2 for track in tracks)
        )

    def _ground(self, detector: BoxDetector, name: str) -> None:
        if name not in self._chances:
            found = sorted(detector.locate(self._sight.photo.color, name), key=lambda one: one.chance)
            self._chances[name] = {
                self._sight.add(self._sight.segmenter.within(one.box)): one.chance for one in found
            }

    def _proposal(self, key: int) -> Proposal:
        if key not in self._proposals:
            frame, region = self._sight.layout.frame, self._sight.regions[key]
            track = self._sight.tracker.tracks.get(key)
            cloud = track.cloud if track else lift(frame, region)
            self._proposals[key] = Proposal(key, (portrait(frame.color, region),), cloud.points, frame)
        return self._proposals[key]
