"""From the user's words to objects in a room. A name that nothing fits sends the robot searching."""

from collections.abc import Mapping, Sequence

import numpy as np

from sofar_agent.motion.paths.base_viewpoints import WALK_COST_PER_M
from sofar_agent.perception.naming.detection import Detector, Proposal
from sofar_agent.perception.room.room_pictures import Crop, Shot
from sofar_agent.perception.track import Track
from sofar_agent.scene.grounder import Match, are_rivals, object_number
from sofar_agent.scene.room.proposer import SEEN_SIDE_RAD, WELL_SEEN, RoomSight
from sofar_agent.scene.table.splitting import LIKELY
from sofar_agent.spatial.selectors import select, split_selector
from sofar_agent.spatial.stances import bearing, wrapped

CERTAIN, HOPEFUL, POSSIBLE = 0.9, 0.2, 0.002
CLEAR, PART_HIDDEN = 0.75, 0.8
"""With less of an object in view, no name is certain: a chair in front leaves its outline on the crop."""
MUCH_UNSEEN_M2 = 2.5
SIDES = 3
"""Views of a rival, after which it has shown what it is."""
MAX_LOOKOUTS = 14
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
            if object_number(noun) is None:
                sight.look_round()
                while self._lookouts.get(noun, 0) < MAX_LOOKOUTS and self._search(noun):
                    self._lookouts[noun] = self._lookouts.get(noun, 0) + 1
        return [self._match(phrase) for phrase in phrases]

    def accept(self, picks: Sequence[tuple[int, str]]) -> list[int]:
        for key, phrase in picks:
            track, noun = self._sight.track(key), split_selector(phrase)[1]
            track.name = noun if object_number(noun) is None else track.name
        return [key for key, _ in picks]

    def _search(self, noun: str) -> bool:
        """One more look, if the name is in doubt. From behind, a fridge or a microwave is a plain box."""
        sight, chances = self._sight, self._chances_of(noun)
        best = max(chances.values(), default=0.0)
        if best >= CERTAIN:
            doubts = [key for key, chance in chances.items() if chance < CERTAIN and are_rivals(best, chance)]
            return self._look_at_one({key: chances[key] for key in doubts if len(sight.shots[key]) < SIDES})
        return (
            self._look_at_one({key: chance for key, chance in chances.items() if chance >= HOPEFUL})
            or sight.explore(MUCH_UNSEEN_M2)
            or self._look_at_one({key: chance for key, chance in chances.items() if chance >= POSSIBLE})
            or sight.explore()
            or (best < LIKELY and self._look_at_one(chances))
            or (best < LIKELY and any(map(sight.view_between, sorted(chances, key=lambda k: -chances[k]))))
        )

    def _look_at_one(self, chances: Mapping[int, float]) -> bool:
        """A blank side's chance says little, so what is near and little seen counts for much."""
        sight = self._sight

        def promise(key: int) -> float:
            walk_m = np.linalg.norm(sight.track(key).body.shape.center[:2] - sight.walker.stance()[:2])
            sides = sum(shot.whole > WELL_SEEN for shot in sight.shots[key])
            return float(np.log(chances[key] + 1e-6) / 3 - WALK_COST_PER_M * walk_m - sides / 2)

        return any(sight.view(key, None) is not None for key in sorted(chances, key=promise, reverse=True))

    def _chances_of(self, noun: str) -> dict[int, float]:
        """For each object the chance that the noun names it, as seen from its most telling side."""
        sight = self._sight
        current = {shot.crop for shots in sight.shots.values() for shot in shots}
        self._chances = {pair: chance for pair, chance in self._chances.items() if pair[1] in current}
        crops = {key: _telling(shots, sight.track(key)) for key, shots in sight.shots.items() if shots}
        known = {key: [self._chances.get((noun, crop)) for crop in some] for key, some in crops.items()}
        best = {key: max((c for c in some if c is not None), default=None) for key, some in known.items()}
        # Once the thing is found, more pictures of what is plainly something else are not worth their time.
        least = HOPEFUL if any((chance or 0) >= CERTAIN for chance in best.values()) else 0.0
        hopes = [key for key, chance in best.items() if chance is None or chance >= least]
        self._score(noun, [(key, crop) for key in hopes for crop in crops[key]])
        most = {
            s.crop: 1.0 if s.whole > CLEAR else PART_HIDDEN for some in sight.shots.values() for s in some
        }
        return {
            key: max(min(self._chances.get((noun, crop), 0.0), most[crop]) for crop in some)
            for key, some in crops.items()
        }

    def _score(self, noun: str, crops: Sequence[tuple[int, Crop]]) -> None:
        new = [(key, crop) for key, crop in crops if (noun, crop) not in self._chances]
        if not new:
            return
        with self._sight.log.stage("naming"):
            proposals = [Proposal(key, (c.image,), c.view.points[c.own], c.view.frame) for key, c in new]
            scores = np.asarray(self._detector.score([noun], proposals, self._sight.marked()), float)[0]
        self._chances |= {(noun, crop): score for (_, crop), score in zip(new, scores.tolist(), strict=True)}

    def _match(self, phrase: str) -> Match:
        selector, noun = split_selector(phrase)
        if (number := object_number(noun)) is not None:
            return Match(phrase, (number,) if number in self._sight.tracker.tracks else ())
        chances = self._chances_of(noun)
        best = max(chances.values(), default=0.0)
        if best < LIKELY:
            return Match(phrase, (), max(chances, key=chances.__getitem__) if best > LIKELY / 2 else None)
        least = CERTAIN if best >= CERTAIN else LIKELY
        rivals = sorted(
            key for key, chance in chances.items() if chance >= least and are_rivals(best, chance)
        )
        ids = select(selector, rivals, self._sight.graph()) if selector else rivals
        if len(ids) == 1:
            self._sight.track(ids[0]).name = noun
        return Match(phrase, tuple(ids), every=tuple(rivals))


def _telling(shots: Sequence[Shot], track: Track) -> list[Crop]:
    """A part of a thing, or its side, can look like another thing: a sofa's end is an armchair's."""
    whole, front = [shot for shot in shots if shot.whole > WELL_SEEN], track.directions.get("front")
    ahead = [s for s in whole if front and abs(wrapped(s.side_rad - bearing(front.vector))) < SEEN_SIDE_RAD]
    return [shot.crop for shot in ahead or whole or shots[:1]]
