"""Naming the objects on a table. A name in doubt earns close-ups, or a cut, before it is given up."""

from collections.abc import Mapping, Sequence

import numpy as np

from sofar_agent.language.furniture import HOOKS, has_inside, is_shelving, last_word
from sofar_agent.language.referent import Referent
from sofar_agent.perception import pictures
from sofar_agent.perception.naming.detection import Detector, Proposal
from sofar_agent.perception.naming.vocabulary import DEEP, head, is_qualified
from sofar_agent.perception.tabletop.separation import Separate
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.scene.naming import LIKELY, Candidates, Namer, are_rivals, best_guess, nouns_in, odds
from sofar_agent.scene.observer import Observer
from sofar_agent.scene.table.furnishings import is_built_like
from sofar_agent.scene.table.splitting import Splitter
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.descriptions import SUPPORTED

CERTAIN = 0.8
HOPELESS = 0.001
POSSIBLE = 0.03
"""Below this a closer look is not worth its time."""
HOPEFUL, NEARLY = 0.15, 0.38
FAINT, STANDING_OUT_ODDS = 0.01, 100.0
"""If the best match is weak but this far ahead of the rest, the wrist camera still takes close-ups."""
FLAT_RATIO = 0.2
"""From above a plate passes for a bowl, but it is thinner than this."""
CLOSER_LOOKS = 2
CLOSE_AZIMUTHS_RAD = np.radians([90, -90, 180])

Ranking = list[tuple[int, float]]
"""Objects with their chances, best first."""


class TableNamer(Namer):
    def __init__(self, observer: Observer, detector: Detector, separate: Separate) -> None:
        self._observer, self._scene, self._detector = observer, observer.scene, detector
        self._splitter = Splitter(observer.scene, observer.log, detector, separate)
        self._chances: dict[tuple[str, int], float] = {}
        self._sides_tried: dict[int, int] = {}
        self._nouns: list[str] = []
        """The names in the present request, which compete for the objects."""

    def search(self, referents: Sequence[Referent]) -> None:
        self._nouns = nouns_in(referents, self)
        if not self._nouns or not self._keys:
            return
        sought = [one for one in referents if one.name in self._nouns]
        stacked = [one.name for one in sought if one.relation in SUPPORTED]
        with self._observer.log.stage("naming"):
            if any(is_shelving(noun) for noun in self._nouns) or any(
                one.relation in SUPPORTED and has_inside(one.references[0].name) for one in sought
            ):
                self._look_into_furniture()
            self._score([noun for noun in self._nouns if not self._is_scored(noun)], self._keys)
            self._rejoin([one.name for one in sought if not (one.plural or one.selector or one.relation)])
            self._lift_off(stacked, self._keys)
            self._split_compounds([one.name for one in sought if one.plural or one.selector])
            self._split_twins([one.name for one in sought if one.plural or one.selector])
            doubtful = self._doubtful()
            for key in doubtful:
                self._look_closer(key)
            self._lift_off(stacked, doubtful)
            for noun in dict.fromkeys(one.name for one in sought):
                self._persist(noun)
            for one in sought:
                if not one.plural:
                    self._gather(one.name)
            if (
                any(self._ranked(noun)[0][1] < HOPEFUL for noun in self._nouns)
                and self._look_into_furniture()
            ):
                self.search(referents)

    def search_harder(self, referent: Referent) -> None:
        """It may be in one cluster with what it stands beside."""
        mixed = [key for key in self._keys if POSSIBLE < self._chance(referent.name, key) < LIKELY]
        with self._observer.log.stage("naming"):
            cuts = [self._split(key, self._nouns, insist=True) for key in mixed]
            self._score_again_if(any(cuts))

    def candidates(self, referent: Referent) -> Candidates:
        ranked = self._ranked(referent.name)
        chances = dict(ranked)
        if ranked and not referent.selector and self._wins_by_default(referent.name, ranked):
            return Candidates(chances, [ranked[0][0]], [ranked[0][0]])
        likely = sorted(key for key, chance in ranked if chance >= LIKELY)
        rivals = [key for key in likely if are_rivals(ranked[0][1], chances[key])]
        if head(referent.name) in DEEP:
            rivals = [key for key in rivals if not self._is_flat(key)] or rivals
        return Candidates(chances, likely, rivals, None if likely else best_guess(chances))

    def everything(self) -> Sequence[int]:
        return self._keys

    def separate(self, key: int, referents: Sequence[Referent]) -> Mapping[str, int]:
        if any(referent.id is not None for referent in referents):
            return {}
        nouns = list(dict.fromkeys(referent.name for referent in referents))
        with self._observer.log.stage("naming"):
            if len(nouns) == 1 and self._splitter.rejoin(key, nouns[0], nouns):
                self._forget(key)
                return {}
            return self._unstack(key, nouns, wary=True) or self._split(key, nouns, insist=len(nouns) > 1)

    # Scoring

    @property
    def _keys(self) -> list[int]:
        return sorted(self._scene.objects)

    def _chance(self, noun: str, key: int) -> float:
        return self._chances.get((noun, key), 0.0)

    def _is_scored(self, noun: str) -> bool:
        return all((noun, key) in self._chances for key in self._keys)

    def _score(self, nouns: list[str], keys: list[int]) -> None:
        """Ask the detector how well each noun fits each object's crops."""
        if not nouns or not keys:
            return
        tracks = [self._scene.track(key) for key in keys]
        for track in tracks:
            if not track.crops:
                self._add_crop(track, pictures.ranked_views(track.frames, track.cloud.points)[0])
        proposals = [Proposal(t.id, tuple(t.crops), t.cloud.points, t.frames[0]) for t in tracks]
        chances = np.asarray(self._detector.score(nouns, proposals, self._scene.marked()))
        for noun, row in zip(nouns, chances, strict=True):
            self._chances |= {(noun, key): float(chance) for key, chance in zip(keys, row, strict=True)}

    def _score_again_if(self, has_changed: bool) -> None:
        if has_changed:
            self._score(self._nouns, self._keys)

    def _add_crop(self, track: Track, frame: Frame) -> None:
        track.crops.append(pictures.crop_of(frame, track.cloud.points, self._scene.all_points()))

    def _forget(self, key: int) -> None:
        """Its crops have changed, and so may the chance of any name asked before."""
        self._chances = {pair: chance for pair, chance in self._chances.items() if pair[1] != key}

    def _ranked(self, noun: str) -> Ranking:
        """An object that is surely something else in the same request does not count."""
        keys = self._keys
        chances = np.array([self._chance(noun, key) for key in keys])
        if keys and chances.max() < LIKELY:
            is_built = np.array([is_built_like(noun, self._scene.track(key).body) for key in keys])
            chances = np.where(is_built, CERTAIN + (1 - CERTAIN) * chances, chances)
        for other in self._nouns:
            theirs = np.array([self._chance(other, key) for key in keys])
            if other != noun and len(keys) > 1 and theirs.max() > LIKELY:
                # The object goes to whichever name loses more without it.
                contested = int(theirs.argmax())
                if _lead(theirs, contested) > _lead(chances, contested):
                    chances[contested] = 0.0
        return sorted(zip(keys, chances.tolist(), strict=True), key=lambda pair: -pair[1])

    def _wins_by_default(self, noun: str, ranked: Ranking) -> bool:
        """Whether the best nearly passed from several sides, and nothing else comes close.

        The only can on a table always stands out as a "tuna can", so such a name has to pass outright.
        """
        if is_qualified(noun.lower()):
            return False
        (key, chance), *others = ranked
        is_alone = not any(are_rivals(chance, other) for _, other in others)
        least = HOPEFUL if _stands_out(ranked) else NEARLY
        return is_alone and least < chance < LIKELY and len(self._scene.track(key).crops) > 2

    def _is_flat(self, key: int) -> bool:
        length, _, thickness = self._scene.track(key).body.shape.size
        return bool(thickness < FLAT_RATIO * length)

    # Cutting objects that touch

    def _split_compounds(self, several: list[str]) -> None:
        """Try to cut the objects that the nouns point to, and all others too if a noun points nowhere.

        A noun among `several` points to all that it may fit.
        """
        best = {noun: max(self._keys, key=lambda key: self._chance(noun, key)) for noun in self._nouns}
        is_unplaced = any(self._chance(noun, key) < LIKELY for noun, key in best.items())
        is_homeless = any(self._ranked(noun)[0][1] < LIKELY for noun in self._nouns)
        claimed = [key for noun, key in best.items() if self._chance(noun, key) > LIKELY / 2]
        alike = {key for key in self._keys for noun in several if self._chance(noun, key) > HOPEFUL}
        suspects = [key for key in self._keys if is_unplaced or key in {*best.values(), *alike}]
        cuts = [
            self._split(key, self._nouns, insist=is_homeless and claimed.count(key) > 1) for key in suspects
        ]
        self._score_again_if(any(cuts))

    def _split_twins(self, nouns: list[str]) -> None:
        """Two cans that touch look as much like a can as one does, so only their shape gives them away."""
        for noun in nouns:
            for key in self._keys:
                if self._chance(noun, key) > HOPEFUL and self._splitter.split_twins(key, noun):
                    self._forget(key)
                    self._score(self._nouns, self._keys)

    def _rejoin(self, nouns: list[str]) -> None:
        """An outline may have cut a thing of several colours into its parts."""
        for noun in nouns:
            ranked = self._ranked(noun)
            # No part of a toy need look like the toy, so without a likely object every cut is in doubt.
            for key, _ in ranked if ranked[0][1] < LIKELY else ranked[:1]:
                if key in self._scene.objects and self._splitter.rejoin(key, noun, self._nouns):
                    self._forget(key)
                    self._score(self._nouns, [key])

    def _gather(self, noun: str) -> None:
        if whole := self._splitter.gather([key for key, chance in self._ranked(noun) if chance >= LIKELY]):
            self._forget(whole)
            self._score(self._nouns, [whole])

    def _lift_off(self, nouns: list[str], keys: list[int]) -> None:
        """Part stacks, for the nouns of things that are said to be on or in something."""
        cuts = [self._unstack(key, nouns, wary=False) for key in keys if nouns and key in self._scene.objects]
        self._score_again_if(any(cuts))

    def _is_whole(self, key: int) -> bool:
        """What has a name stays one object, as do hooks and furniture with bays."""
        track = self._scene.track(key)
        is_hook = any(last_word(noun) in HOOKS and is_built_like(noun, track.body) for noun in self._nouns)
        return bool(track.name or track.body.bays or is_hook)

    def _unstack(self, key: int, nouns: list[str], *, wary: bool) -> dict[str, int]:
        pieces = {} if self._is_whole(key) else self._splitter.unstack(key, nouns, wary=wary)
        if pieces:
            self._forget(key)
        return pieces

    def _split(self, key: int, nouns: list[str], *, insist: bool) -> dict[str, int]:
        pieces = {} if self._is_whole(key) else self._splitter.split(key, nouns, insist=insist)
        if pieces:
            self._forget(key)
        return pieces

    # Looking closer

    def _look_into_furniture(self) -> bool:
        """See what shelves and open cupboards hide. Returns whether there were any to look into."""
        before = {key: self._scene.track(key).looked_into_at for key in self._keys}
        for key in before:
            if key in self._scene.objects:
                self._observer.look_into(key)
        seen = [
            key
            for key in self._keys
            if key in before and self._scene.track(key).looked_into_at != before[key]
        ]
        hollow = [key for key in seen if self._scene.track(key).body.bays]
        for key in hollow:
            self._forget(key)
        return bool(hollow)

    def _doubtful(self) -> list[int]:
        """The objects that have had no close-up, and whose names one could settle."""
        doubts: list[int] = []
        for noun in self._nouns:
            ranked = self._ranked(noun)
            best = ranked[0][1]
            rivals = [key for key, chance in ranked if chance > POSSIBLE and are_rivals(best, chance)]
            if (best < CERTAIN or len(rivals) > 1) and best < 1:
                doubts += rivals[:CLOSER_LOOKS]
            # However sure the best is, there may be more of its kind.
            doubts += [key for key, chance in ranked if LIKELY / 2 < chance < CERTAIN]
        return [key for key in dict.fromkeys(doubts) if len(self._scene.track(key).crops) < 2]

    def _persist(self, noun: str) -> None:
        """Before a name is given up, see the likeliest object from its other sides, where a label may be."""
        for key, chance in self._ranked(noun)[:CLOSER_LOOKS]:
            # From afar a can may show only its lid, so even a poor fit is worth one look.
            is_lacking = self._ranked(noun)[0][1] < HOPEFUL
            if is_lacking and chance > HOPELESS and len(self._scene.last_known(key).crops) < 2:
                self._look_closer(key)
        for _ in CLOSE_AZIMUTHS_RAD:
            ranked = self._ranked(noun)
            least = FAINT if _stands_out(ranked) else HOPEFUL
            for key, chance in ranked[:1]:
                if least < chance < LIKELY and len(self._scene.track(key).crops) <= len(CLOSE_AZIMUTHS_RAD):
                    self._look_closer(key)

    def _look_closer(self, key: int) -> None:
        """Add a crop from the next side that the arm can reach. The object may turn out to have gone."""
        track = self._scene.objects.get(key)
        if track is None or not self._observer.can_look_closer:
            return
        first = max(self._sides_tried.get(key, 0), len(track.crops) - 1)
        if first < len(CLOSE_AZIMUTHS_RAD):
            self._observer.log.note(f"Looking closer at the {track.label} to be sure what it is")
        for index in range(first, len(CLOSE_AZIMUTHS_RAD)):
            self._sides_tried[key] = index + 1
            frame = self._observer.view(key, CLOSE_AZIMUTHS_RAD[index])
            if key not in self._scene.objects:
                return
            if frame is not None:
                self._add_crop(track, frame)
                self._forget(key)
                self._score(self._nouns, [key])
                return


def _lead(chances: np.ndarray, index: int) -> float:
    """How many times likelier one object is than the best of the rest."""
    return odds(chances[index]) / odds(np.delete(chances, index).max())


def _stands_out(ranked: Ranking) -> bool:
    return len(ranked) > 2 and odds(ranked[0][1]) > STANDING_OUT_ODDS * odds(ranked[1][1])
