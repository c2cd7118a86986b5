"""Naming the objects in a room. A name that nothing fits sends the robot searching."""

from collections.abc import Mapping, Sequence

import numpy as np

from sofar_agent.language.referent import Referent
from sofar_agent.motion.paths.base_viewpoints import WALK_COST_PER_M
from sofar_agent.perception.naming.detection import Detector, Proposal
from sofar_agent.perception.room.room_pictures import Crop, Shot
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.scene.naming import LIKELY, Candidates, Namer, are_rivals, best_guess, nouns_in
from sofar_agent.scene.room.observer import SEEN_SIDE_RAD, WELL_SEEN, RoomObserver
from sofar_agent.spatial.stances import bearing, wrapped

CERTAIN, HOPEFUL, POSSIBLE = 0.9, 0.2, 0.002
CLEAR, PART_HIDDEN = 0.75, 0.8
"""With less of an object in view, no name is certain: a chair in front leaves its outline on the crop."""
MUCH_UNSEEN_M2 = 2.5
SIDES = 3
"""Views of a rival, after which it has shown what it is."""
MAX_SEARCHES = 14
"""For one name in one request."""


class RoomNamer(Namer):
    def __init__(self, observer: RoomObserver, detector: Detector) -> None:
        self._observer, self._scene, self._detector = observer, observer.scene, detector
        self._chances: dict[tuple[str, Crop], float] = {}

    def search(self, referents: Sequence[Referent]) -> None:
        searches = self._observer.searches
        for noun in nouns_in(referents, self):
            self._observer.look_round()
            while searches[noun] < MAX_SEARCHES and self._search(noun):
                searches[noun] += 1

    def candidates(self, referent: Referent) -> Candidates:
        chances = self._chances_of(referent.name)
        best = max(chances.values(), default=0.0)
        least = CERTAIN if best >= CERTAIN else LIKELY
        rivals = sorted(
            key for key, chance in chances.items() if chance >= least and are_rivals(best, chance)
        )
        return Candidates(chances, rivals, rivals, None if rivals else best_guess(chances))

    def everything(self) -> Sequence[int]:
        self._observer.look_round()
        return sorted(self._scene.objects)

    def _search(self, noun: str) -> bool:
        """One more look, if the name is in doubt. From behind, a fridge or a microwave is a plain box."""
        observer, chances = self._observer, self._chances_of(noun)
        best = max(chances.values(), default=0.0)
        if best >= CERTAIN:
            doubts = [key for key, chance in chances.items() if chance < CERTAIN and are_rivals(best, chance)]
            return self._look_at_one(
                {key: chances[key] for key in doubts if len(observer.room.shots[key]) < SIDES}
            )
        return (
            self._look_at_one({key: chance for key, chance in chances.items() if chance >= HOPEFUL})
            or observer.explore(MUCH_UNSEEN_M2)
            or self._look_at_one({key: chance for key, chance in chances.items() if chance >= POSSIBLE})
            or observer.explore()
            or (best < LIKELY and self._look_at_one(chances))
            or (best < LIKELY and any(map(observer.view_between, sorted(chances, key=lambda k: -chances[k]))))
        )

    def _look_at_one(self, chances: Mapping[int, float]) -> bool:
        """A blank side's chance says little, so what is near and little seen counts for much."""
        observer = self._observer

        def promise(key: int) -> float:
            walk_m = np.linalg.norm(self._scene.track(key).body.shape.center[:2] - observer.base.stance()[:2])
            sides = sum(shot.whole > WELL_SEEN for shot in observer.room.shots[key])
            return float(np.log(chances[key] + 1e-6) / 3 - WALK_COST_PER_M * walk_m - sides / 2)

        return any(observer.view(key, None) is not None for key in sorted(chances, key=promise, reverse=True))

    def _chances_of(self, noun: str) -> dict[int, float]:
        """For each object the chance that the noun names it, as seen from its most telling side."""
        observer = self._observer
        current = {shot.crop for shots in observer.room.shots.values() for shot in shots}
        self._chances = {pair: chance for pair, chance in self._chances.items() if pair[1] in current}
        crops = {
            key: _telling(shots, self._scene.track(key))
            for key, shots in observer.room.shots.items()
            if shots
        }
        known = {key: [self._chances.get((noun, crop)) for crop in some] for key, some in crops.items()}
        best = {key: max((c for c in some if c is not None), default=None) for key, some in known.items()}
        # Once the thing is found, more pictures of what is plainly something else are not worth their time.
        least = HOPEFUL if any((chance or 0) >= CERTAIN for chance in best.values()) else 0.0
        hopes = [key for key, chance in best.items() if chance is None or chance >= least]
        self._score(noun, [(key, crop) for key in hopes for crop in crops[key]])
        most = {
            s.crop: 1.0 if s.whole > CLEAR else PART_HIDDEN
            for some in observer.room.shots.values()
            for s in some
        }
        return {
            key: max(min(self._chances.get((noun, crop), 0.0), most[crop]) for crop in some)
            for key, some in crops.items()
        }

    def _score(self, noun: str, crops: Sequence[tuple[int, Crop]]) -> None:
        new = [(key, crop) for key, crop in crops if (noun, crop) not in self._chances]
        if not new:
            return
        with self._observer.log.stage("naming"):
            proposals = [Proposal(key, (c.image,), c.view.points[c.own], c.view.frame) for key, c in new]
            scores = np.asarray(self._detector.score([noun], proposals, self._scene.marked()), float)[0]
        self._chances |= {(noun, crop): score for (_, crop), score in zip(new, scores.tolist(), strict=True)}


def _telling(shots: Sequence[Shot], track: Track) -> list[Crop]:
    """A part of a thing, or its side, can look like another thing: a sofa's end is an armchair's."""
    whole, front = [shot for shot in shots if shot.whole > WELL_SEEN], track.directions.get("front")
    ahead = [s for s in whole if front and abs(wrapped(s.side_rad - bearing(front.vector))) < SEEN_SIDE_RAD]
    return [shot.crop for shot in ahead or whole or shots[:1]]
