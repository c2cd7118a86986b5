"""From the user's words to object ids. A name in doubt earns a closer look before it is given up."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from sofar_agent.errors import AmbiguousError, NotFoundError
from sofar_agent.perception import pictures
from sofar_agent.perception.naming.detection import Detector, Proposal
from sofar_agent.perception.naming.vocabulary import DEEP, head
from sofar_agent.perception.tabletop.separation import Separate
from sofar_agent.perception.track import Track
from sofar_agent.scene.scene import Scene
from sofar_agent.scene.table.splitting import LIKELY, Splitter
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.descriptions import SUPPORTED, Description, fitting, read_description, showing_shares
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.selectors import select, split_selector

CERTAIN = 0.8
POSSIBLE = 0.03
"""Below this a closer look is not worth its time."""
HOPEFUL, NEARLY = 0.15, 0.38
FAINT, STANDING_OUT_ODDS = 0.01, 100.0
"""A name that fits one object poorly, and all the others far worse, still earns it a look from each side."""
CLEAR_ODDS = 7.0
"""How much likelier the best must be than the next for that one to be no rival."""
FLAT_RATIO = 0.2
"""From above a plate passes for a bowl, but it is thinner than this."""
LEAST_SHOWING = 0.2
"""Even what is wholly covered shows its sides."""
CLOSER_LOOKS = 2
CLOSE_AZIMUTHS_RAD = np.radians([90, -90, 180])


@dataclass(frozen=True)
class Match:
    phrase: str
    ids: tuple[int, ...]
    """One if it was found, several if it is ambiguous, none if it is absent."""
    guess: int | None = None
    """For an absent one: an object that might be it after all."""
    every: tuple[int, ...] = ()
    """All objects of the kind, for counting and for "all the cans"."""

    def one(self, listing: str) -> int:
        if len(self.ids) > 1:
            raise AmbiguousError(
                f"Objects {' and '.join(map(str, self.ids))} could each be the {self.phrase}. Say which one, "
                f"such as 'the leftmost {self.phrase}' or 'object {self.ids[0]}'."
            )
        if self.guess is not None:
            raise AmbiguousError(
                f"I do not clearly see any {self.phrase}. If object {self.guess} is what you mean, call it "
                f"'object {self.guess}' or use another name for it."
            )
        if not self.ids:
            raise NotFoundError(
                f"I see no {self.phrase}. {listing} Put it in view, or use another name for it."
            )
        return self.ids[0]


class Finding(Protocol):
    def find(self, phrases: Sequence[str]) -> list[Match]: ...

    def accept(self, picks: Sequence[tuple[int, str]]) -> list[int]: ...


class Grounder:
    def __init__(self, sight: Scene, detector: Detector, separate: Separate) -> None:
        self._sight, self._detector = sight, detector
        self._splitter = Splitter(sight, detector, separate)
        self._chances: dict[tuple[str, int], float] = {}
        self._sides_tried: dict[int, int] = {}

    def find(self, phrases: Sequence[str]) -> list[Match]:
        keys, descriptions = list(self._sight.graph().bodies), [read_description(one) for one in phrases]
        nouns = [noun for description in descriptions for noun in description.nouns]
        unknown = list(dict.fromkeys(noun for noun in nouns if object_number(noun) is None))
        sought = [noun for noun in unknown if any(noun == one.noun for one in descriptions)]
        perched = [one.noun for one in descriptions if one.relation in SUPPORTED and one.noun in unknown]
        with self._sight.log.stage("naming"):
            self._score(
                [noun for noun in unknown if any((noun, key) not in self._chances for key in keys)], keys
            )
            if self._lift_off(perched, keys):
                keys = self._score_all(unknown)
            if self._split_compounds(unknown, keys):
                keys = self._score_all(unknown)
            for key in (doubts := self._doubtful(unknown, keys)):
                self._look_closer(key, unknown)
            if self._lift_off(perched, doubts):
                keys = self._score_all(unknown)
            for noun in sought if keys else ():
                self._persist(noun, unknown, keys)
            keys = [key for key in keys if key in self._sight.tracker.tracks]
            for one in descriptions:
                if one.relation and self._part_lumps(one, unknown, keys):
                    keys = self._score_all(unknown)
        matches = [
            self._described(one, unknown, keys) if one.relation else self._match(one.name, unknown, keys)
            for one in descriptions
        ]
        return [replace(match, phrase=phrase) for match, phrase in zip(matches, phrases, strict=True)]

    def accept(self, picks: Sequence[tuple[int, str]]) -> list[int]:
        """Take ids and names from someone who can see. An id changes if it stood for several objects."""
        pieces = {}
        for key in dict.fromkeys(key for key, _ in picks):
            nouns = list(
                dict.fromkeys(read_description(phrase).noun for other, phrase in picks if other == key)
            )
            if self._sight.track(key).name is None and not any(map(object_number, nouns)):
                with self._sight.log.stage("naming"):
                    pieces[key] = self._unstack(key, nouns, wary=True) or self._split(
                        key, nouns, insist=len(nouns) > 1
                    )
        keys = [pieces.get(key, {}).get(read_description(phrase).noun, key) for key, phrase in picks]
        for key, (_, phrase) in zip(keys, picks, strict=True):
            self._name(key, phrase)
        return keys

    def _split_compounds(self, nouns: list[str], keys: list[int]) -> bool:
        """Try the objects that the nouns point to, and all others too if a noun points nowhere."""
        best = [max(keys, key=lambda key: self._chances[noun, key]) for noun in nouns if keys]
        unplaced = any(self._chances[noun, key] < LIKELY for noun, key in zip(nouns, best, strict=False))
        suspects = [key for key in keys if (unplaced or key in best) and self._sight.track(key).name is None]
        shared = [
            key for noun, key in zip(nouns, best, strict=False) if self._chances[noun, key] > LIKELY / 2
        ]
        homeless = any(self._ranked(noun, nouns, keys)[0][1] < LIKELY for noun in nouns if keys)
        cuts = [self._split(key, nouns, insist=homeless and shared.count(key) > 1) for key in suspects]
        return any(cuts)

    def _lift_off(self, nouns: list[str], keys: list[int]) -> bool:
        """Part stacks, for the nouns of things that are said to be on or in something."""
        present = [key for key in keys if nouns and key in self._sight.tracker.tracks]
        cuts = [self._unstack(key, nouns, wary=False) for key in present]
        return any(cuts)

    def _part_lumps(self, description: Description, nouns: list[str], keys: list[int]) -> bool:
        """If none of its kind is in the right place, it may be in one lump with what it stands beside."""
        if self._fitting(description, nouns, keys):
            return False
        pieces = [key for key in keys if POSSIBLE < self._chances.get((description.noun, key), 0.0) < LIKELY]
        cuts = [self._split(key, nouns, insist=True) for key in pieces if not self._sight.track(key).name]
        return any(cuts)

    def _unstack(self, key: int, nouns: list[str], *, wary: bool) -> dict[str, int]:
        if pieces := {} if self._sight.track(key).name else self._splitter.unstack(key, nouns, wary=wary):
            self._forget(key)
        return pieces

    def _split(self, key: int, nouns: list[str], *, insist: bool) -> dict[str, int]:
        if pieces := self._splitter.split(key, nouns, insist=insist):
            self._forget(key)
        return pieces

    def _name(self, key: int, phrase: str) -> None:
        track, noun = self._sight.track(key), read_description(phrase).noun
        if object_number(noun) is None:
            track.name = noun

    def _score_all(self, nouns: list[str]) -> list[int]:
        self._score(nouns, keys := list(self._sight.graph().bodies))
        return keys

    def _score(self, nouns: list[str], keys: list[int]) -> None:
        if not nouns or not keys:
            return
        tracks = [self._sight.track(key) for key in keys]
        for track in tracks:
            if not track.crops:
                self._add_portrait(track, pictures.ranked_views(track.frames, track.cloud.points)[0])
        proposals = [
            Proposal(track.id, tuple(track.crops), track.cloud.points, track.frames[0]) for track in tracks
        ]
        chances = np.asarray(self._detector.score(nouns, proposals, self._sight.marked()))
        self._chances |= {
            (noun, key): float(chances[i, j]) for i, noun in enumerate(nouns) for j, key in enumerate(keys)
        }

    def _add_portrait(self, track: Track, frame: Frame) -> None:
        everything = np.concatenate([other.cloud.points for other in self._sight.tracker.tracks.values()])
        track.crops.append(pictures.crop_of(frame, track.cloud.points, everything))

    def _ranked(self, noun: str, nouns: list[str], keys: list[int]) -> list[tuple[int, float]]:
        """Objects by their chance. One that is surely something else in the same sentence hardly counts."""
        chances: Array = np.array([self._chances.get((noun, key), 0.0) for key in keys])
        for other in nouns:
            theirs = np.array([self._chances.get((other, key), 0.0) for key in keys])
            if other != noun and len(keys) > 1 and theirs.max() > LIKELY:
                taken = int(theirs.argmax())
                rest = np.arange(len(keys)) != taken
                # The object goes to whichever name loses more without it.
                if _odds(theirs[taken]) / _odds(theirs[rest].max()) > _odds(chances[taken]) / _odds(
                    chances[rest].max()
                ):
                    chances[taken] = 0.0
        return sorted(zip(keys, chances.tolist(), strict=True), key=lambda pair: -pair[1])

    def _doubtful(self, nouns: list[str], keys: list[int]) -> list[int]:
        doubts: list[int] = []
        for noun in nouns if keys else ():
            ranked = self._ranked(noun, nouns, keys)
            rivals = [key for key, chance in ranked if chance > POSSIBLE and are_rivals(ranked[0][1], chance)]
            if (ranked[0][1] < CERTAIN or len(rivals) > 1) and ranked[0][1] < 1:
                doubts += rivals[:CLOSER_LOOKS]
            # However sure the best is, there may be more of its kind.
            doubts += [key for key, chance in ranked if LIKELY / 2 < chance < CERTAIN]
        return [key for key in dict.fromkeys(doubts) if len(self._sight.track(key).crops) < 2]

    def _persist(self, noun: str, nouns: list[str], keys: list[int]) -> None:
        """Before a name is given up, see the likeliest object from its other sides, where a label may be."""
        for _ in CLOSE_AZIMUTHS_RAD:
            ranked = self._ranked(noun, nouns, keys)
            (key, chance), least = ranked[0], FAINT if _stands_out(ranked) else HOPEFUL
            track = self._sight.tracker.tracks.get(key)
            if track and least < chance < LIKELY and len(track.crops) <= len(CLOSE_AZIMUTHS_RAD):
                self._look_closer(key, nouns)

    def _look_closer(self, key: int, nouns: list[str]) -> None:
        """From the next side that the arm can reach. The object may turn out to have gone."""
        sight, track = self._sight, self._sight.tracker.tracks.get(key)
        if track is None or not sight.can_look_closer:
            return
        first = max(self._sides_tried.get(key, 0), len(track.crops) - 1)
        if first < len(CLOSE_AZIMUTHS_RAD):
            sight.log.note(f"Looking closer at object {key} to be sure what it is")
        for index in range(first, len(CLOSE_AZIMUTHS_RAD)):
            self._sides_tried[key] = index + 1
            frame = sight.view(key, CLOSE_AZIMUTHS_RAD[index])
            if key not in sight.tracker.tracks:
                return
            if frame is not None:
                self._add_portrait(track, frame)
                self._forget(key)
                self._score(nouns, [key])
                return

    def _forget(self, key: int) -> None:
        """Its pictures have changed, and so may the chance of any name asked before."""
        self._chances = {pair: chance for pair, chance in self._chances.items() if pair[1] != key}

    def _wins_by_default(self, ranked: list[tuple[int, float]]) -> bool:
        """It nearly passed from several sides, and nothing else on the table comes close."""
        (key, chance), *others = ranked
        alone = not any(are_rivals(chance, other) for _, other in others)
        least = HOPEFUL if _stands_out(ranked) else NEARLY
        return alone and least < chance < LIKELY and len(self._sight.track(key).crops) > 2

    def _described(self, description: Description, nouns: list[str], keys: list[int]) -> Match:
        ids = tuple(self._fitting(description, nouns, keys))
        if len(ids) == 1:
            self._name(ids[0], description.name)
        return Match(description.name, ids, every=ids)

    def _fitting(self, description: Description, nouns: list[str], keys: list[int]) -> list[int]:
        """Being in the right place is evidence too, so a name need only be hopeful."""
        assert description.relation is not None
        own, graph = self._hopefuls(description.name, nouns, keys, HOPEFUL, {}), self._sight.graph()
        # What bears a thing is partly hidden by it, so it need only fit its name as well as anything does.
        bears = description.relation in SUPPORTED
        least, showing = (0.0, showing_shares(own, graph)) if bears else (FAINT, {})
        others = [key for key in keys if self._chances.get((description.noun, key), 0.0) < CERTAIN]
        references = [
            self._hopefuls(
                name, nouns, keys if split_selector(name)[1] == description.noun else others, least, showing
            )
            for name in description.references
        ]
        return fitting(description.relation, own, references, graph)

    def _hopefuls(
        self, name: str, nouns: list[str], keys: list[int], least: float, showing: dict[int, float]
    ) -> list[int]:
        """The less of an object is `showing`, the less a poor fit counts against it."""
        selector, noun = split_selector(name)
        if selector or object_number(noun) is not None:
            return list(self._match(name, nouns, list(self._sight.tracker.tracks)).ids)

        def allowed(key: int, chance: float) -> float:
            return min(1.0, chance / max(showing.get(key, 1.0), LEAST_SHOWING))

        best = max((allowed(key, self._chances.get((noun, key), 0.0)) for key in keys), default=0.0)
        ranked = self._ranked(noun, nouns, keys)
        return [key for key, chance in ranked if allowed(key, chance) > max(least, best / 2)]

    def _match(self, phrase: str, nouns: list[str], keys: list[int]) -> Match:
        selector, noun = split_selector(phrase)
        if (number := object_number(noun)) is not None:
            return Match(phrase, (number,) if number in keys else ())
        ranked = self._ranked(noun, nouns, keys)
        if ranked and not selector and self._wins_by_default(ranked):
            self._name(ranked[0][0], noun)
            return Match(phrase, (ranked[0][0],), every=(ranked[0][0],))
        if not ranked or ranked[0][1] < LIKELY:
            return Match(phrase, (), ranked[0][0] if ranked and ranked[0][1] > LIKELY / 2 else None)
        likely = [key for key, chance in ranked if chance >= LIKELY]
        rivals = [key for key, chance in ranked if chance >= LIKELY and are_rivals(ranked[0][1], chance)]
        if head(noun) in DEEP:
            rivals = [key for key in rivals if not self._is_flat(key)] or rivals
        ids = select(selector, likely, self._sight.graph()) if selector else sorted(rivals)
        if len(ids) == 1:
            self._name(ids[0], noun)
        return Match(phrase, tuple(ids), every=tuple(sorted(likely)))

    def _is_flat(self, key: int) -> bool:
        length, _, thickness = self._sight.track(key).body.shape.size
        return bool(thickness < FLAT_RATIO * length)


def _stands_out(ranked: list[tuple[int, float]]) -> bool:
    return len(ranked) > 2 and _odds(ranked[0][1]) > STANDING_OUT_ODDS * _odds(ranked[1][1])


def _odds(chance: float) -> float:
    return (chance + 1e-6) / (1 - chance + 1e-6)


def are_rivals(best: float, other: float) -> bool:
    return _odds(best) < CLEAR_ODDS * _odds(other) or other > 0.97


def object_number(noun: str) -> int | None:
    """The id in 'object 3'."""
    word, _, digits = noun.partition(" ")
    return int(digits) if word == "object" and digits.isdecimal() else None
