"""From the user's words to ids in a picture: kinds, selectors, parts and relations."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sofar_agent.perception.naming.detection import Detector
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.perception.photo.phrases import ANY_THING, Query, read_phrase
from sofar_agent.scene.grounder import Match
from sofar_agent.scene.picture.naming import Kind, PhotoNamer
from sofar_agent.scene.picture.parts import PartFinder
from sofar_agent.scene.picture.proposer import PhotoSight
from sofar_agent.spatial.selectors import select

CLEAR_ODDS = 1.25
"""In log odds: how much likelier the best must be than another for that one to be no rival."""
SURE_ODDS = 3.0
BY_SIZE = {"big": "largest", "large": "largest", "small": "smallest", "little": "smallest", "tall": "tallest"}
RESTING_SHARE = 0.15


class PhotoFinder:
    def __init__(self, sight: PhotoSight, detector: Detector, orientation: OrientationModel) -> None:
        self._sight, self._namer = sight, PhotoNamer(sight, detector)
        self._parts = PartFinder(sight, self._namer, orientation)

    def find(self, phrases: Sequence[str]) -> list[Match]:
        queries = [read_phrase(phrase) for phrase in phrases]
        matches: list[Match] = []
        with self._sight.log.stage("naming"):
            self._namer.search(list(dict.fromkeys(name for query in queries for name in query.names)))
            for index, (phrase, query) in enumerate(zip(phrases, queries, strict=True)):
                if query.noun == "one" and matches and len(matches[-1].every) > 1:
                    # After "the mugs", "the left one" is a mug.
                    before = queries[index - 1]
                    query = queries[index] = replace(query, noun=before.noun, owner=before.owner)
                matches.append(replace(self._match(query), phrase=phrase))
        return matches

    def accept(self, picks: Sequence[tuple[int, str]]) -> list[int]:
        for key, phrase in picks:
            self._sight.track(key)
            self._name(key, read_phrase(phrase))
        return [key for key, _ in picks]

    def part(self, key: int, phrase: str) -> Match:
        return replace(self._match(replace(read_phrase(phrase), owner=Query(f"object {key}"))), phrase=phrase)

    def _match(self, query: Query) -> Match:
        sight, kind = self._sight, self._kind(query)
        for key in kind.odds or ([] if kind.guess is None else [kind.guess]):
            sight.take_up(key)
        if not kind.odds:
            return Match(query.noun, (), kind.guess)
        keys = every = self._related(query, list(kind.odds))
        if query.selector and keys:
            keys = select(query.selector, keys, sight.graph())
        elif keys and not query.plural:
            keys = [
                key
                for key in keys
                if kind.odds[key] > min(max(kind.odds[k] for k in keys) - CLEAR_ODDS, SURE_ODDS)
            ]
            if size := BY_SIZE.get(query.noun.split()[0]):
                keys = select(size, keys, sight.graph())
        for key in keys:
            self._name(key, query)
        return Match(query.noun, tuple(keys), every=tuple(sorted(every)))

    def _kind(self, query: Query) -> Kind:
        sight, several = self._sight, bool(query.selector or query.plural or query.relation)
        if query.number is not None:
            return Kind({query.number: 0.0} if query.number in sight.tracker.tracks else {})
        if query.owner is not None:
            parts = [
                self._parts.find(key, query.noun, several=several) for key in self._match(query.owner).ids
            ]
            guess = next((part.guess for part in parts if part.guess is not None), None)
            return Kind({key: odds for part in parts for key, odds in part.odds.items()}, guess)
        if query.noun in ANY_THING:
            if not sight.layout.is_tabletop:
                sight.segment()
            return Kind(dict.fromkeys(sight.things, 0.0))
        return self._namer.kind(query.noun, several=several)

    def _related(self, query: Query, keys: list[int]) -> list[int]:
        """Those that stand as the phrase says to one of its references."""
        if query.reference is None or query.relation is None:
            return keys
        references = self._match(query.reference).ids
        pairs = [(key, other) for key in keys if key not in references for other in references]
        if query.relation in ("near", "nearest", "farthest"):
            shapes = {key: body.shape for key, body in self._sight.graph().bodies.items()}
            pairs.sort(
                key=lambda pair: float(np.linalg.norm(shapes[pair[0]].center - shapes[pair[1]].center))
            )
            return [key for key, _ in (pairs[-1:] if query.relation == "farthest" else pairs[:1])]
        return list(dict.fromkeys(key for key, other in pairs if self._stands(key, query.relation, other)))

    def _stands(self, key: int, relation: str, other: int) -> bool:
        graph = self._sight.graph()
        if relation != "on":
            offset = graph.bodies[key].shape.center - graph.bodies[other].shape.center
            return bool(offset @ graph.viewer.axis(relation) > 0)
        # In the picture, its foot is within the other's box. That holds on a shelf, in a bin and on a wall.
        (left, _, right, foot), box = self._sight.regions[key].box, self._sight.regions[other].box
        slack = RESTING_SHARE * (box[3] - box[1])
        return bool(box[0] < (left + right) / 2 < box[2] and box[1] - slack < foot < box[3] + slack / 3)

    def _name(self, key: int, query: Query) -> None:
        if query.number is None and query.noun not in ANY_THING:
            self._sight.track(key).name = query.noun
