"""From the user's words to objects in a room. A name that nothing fits sends the robot searching."""

from collections.abc import Sequence

import numpy as np

from sofar_agent.perception.detection import Detector, Proposal
from sofar_agent.perception.room_pictures import Crop, Shot
from sofar_agent.runtime.finder import Match, _number, _rivals
from sofar_agent.runtime.room_sight import WELL_SEEN, RoomSight
from sofar_agent.runtime.splitting import LIKELY
from sofar_agent.spatial.selectors import select, split_selector

CERTAIN, HOPEFUL, POSSIBLE = 0.9, 0.2, 0.002
MUCH_UNSEEN_M2 = 2.5
MAX_LOOKOUTS = 12
"""For one name in one request."""


class RoomFinder:
    def __init__(self, sight: RoomSight, detector: Detector) -> None:
        self._sight, self._detector = sight, detector
        self._chances: dict[tuple[str, Crop], float] = {}
        self._lookouts: dict[str, int] = {}
        self._run = sight.log

    def find(self, phrases: Sequence[str]) -> list[Match]:
        sight = self._sight
        if self._run is not sight.log:
            self._run, self._lookouts = sight.log, {}
        for noun in dict.fromkeys(split_selector(phrase)[1] for phrase in phrases):
            if _number(noun) is None:
                sight.look_round()
                while self._lookouts.get(noun, 0) < MAX_LOOKOUTS and self._search(noun):
                    self._lookouts[noun] = self._lookouts.get(noun, 0) + 1
        return [self._match(phrase) for phrase in phrases]

    def accept(self, picks: Sequence[tuple[int, str]]) -> list[int]:
        for key, phrase in picks:
            track, noun = self._sight.track(key), split_selector(phrase)[1]
            track.name = noun if _number(noun) is None else track.name
        return [key for key, _ in picks]

    def _search(self, noun: str) -> bool:
        """One more look, if the name is in doubt. From behind, a fridge or a microwave is a plain box."""
        sight, ranked = self._sight, self._ranked(noun)
        if ranked and ranked[0][1] >= CERTAIN:
            return False

        def look_at_one_above(least: float) -> bool:
            return any(sight.view(key, None) is not None for key, chance in ranked if chance >= least)

        return (
            look_at_one_above(HOPEFUL)
            or sight.explore(MUCH_UNSEEN_M2)
            or look_at_one_above(POSSIBLE)
            or sight.explore()
            or look_at_one_above(0.0)
        )

    def _ranked(self, noun: str) -> list[tuple[int, float]]:
        """Objects by the chance that the noun names them, as seen from their most telling side."""
        sight = self._sight
        crops = {key: [shot.crop for shot in _telling(shots)] for key, shots in sight.shots.items() if shots}
        current = {crop for some in crops.values() for crop in some}
        self._chances = {pair: chance for pair, chance in self._chances.items() if pair[1] in current}
        new = [
            (key, crop) for key, some in crops.items() for crop in some if (noun, crop) not in self._chances
        ]
        if new:
            with sight.log.stage("naming"):
                proposals = [
                    Proposal(key, (crop.portrait,), crop.view.points[crop.own], crop.view.frame)
                    for key, crop in new
                ]
                scores = np.asarray(self._detector.score([noun], proposals, sight.marked()))[0]
            self._chances |= {
                (noun, crop): float(score) for (_, crop), score in zip(new, scores, strict=True)
            }
        best = {key: max(self._chances[noun, crop] for crop in some) for key, some in crops.items()}
        return sorted(best.items(), key=lambda pair: -pair[1])

    def _match(self, phrase: str) -> Match:
        selector, noun = split_selector(phrase)
        if (number := _number(noun)) is not None:
            return Match(phrase, (number,) if number in self._sight.tracker.tracks else ())
        ranked = self._ranked(noun)
        likely = [key for key, chance in ranked if chance >= LIKELY]
        if not likely:
            return Match(phrase, (), ranked[0][0] if ranked and ranked[0][1] > LIKELY / 2 else None)
        rivals = [key for key, chance in ranked if chance >= LIKELY and _rivals(ranked[0][1], chance)]
        ids = select(selector, rivals, self._sight.graph()) if selector else sorted(rivals)
        if len(ids) == 1:
            self._sight.track(ids[0]).name = noun
        return Match(phrase, tuple(ids), every=tuple(sorted(rivals)))


def _telling(shots: Sequence[Shot]) -> Sequence[Shot]:
    """A part of a thing can look like any other thing, so it counts only while there is nothing better."""
    return [shot for shot in shots if shot.whole > WELL_SEEN] or shots[:1]
