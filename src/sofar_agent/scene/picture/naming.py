"""Naming the things in a picture, and their parts."""

from collections.abc import Sequence

from sofar_agent.language.referent import Referent
from sofar_agent.scene.models import Models
from sofar_agent.scene.naming import Candidates, Namer
from sofar_agent.scene.picture.parts import PartFinder
from sofar_agent.scene.picture.proposer import PictureProposer
from sofar_agent.scene.picture.scoring import RegionScorer


class PictureNamer(Namer):
    def __init__(self, picture: PictureProposer, models: Models) -> None:
        self._picture = picture
        self._scorer = RegionScorer(picture, models.detector)
        self._parts = PartFinder(picture, self._scorer, models.orientation)

    def noun(self, referent: Referent) -> str:
        """In the singular, because a plural fits the outline of a whole group best."""
        return referent.singular

    def search(self, referents: Sequence[Referent]) -> None:
        nouns = [noun for referent in referents for noun in _whole_things(referent)]
        with self._picture.log.stage("naming"):
            self._scorer.search(list(dict.fromkeys(nouns)))

    def candidates(self, referent: Referent) -> Candidates:
        return self._taken_up(self._scorer.candidates(referent.singular, several=_expects_several(referent)))

    def parts(self, owner: int, part: Referent) -> Candidates:
        with self._picture.log.stage("naming"):
            return self._taken_up(self._parts.find(owner, part.singular, several=_expects_several(part)))

    def everything(self) -> Sequence[int]:
        if not self._picture.instances:
            self._picture.segment()
        return self._picture.things

    def _taken_up(self, found: Candidates) -> Candidates:
        """Make the regions objects of the scene."""
        for key in found.likely if found.guess is None else [found.guess]:
            self._picture.take_up(key)
        return found


def _expects_several(referent: Referent) -> bool:
    return bool(referent.selector or referent.plural or referent.relation)


def _whole_things(referent: Referent) -> list[str]:
    """The names to look for in the whole picture. A part is looked for only on its owner."""
    is_named = referent.id is None and referent.owner is None and not referent.is_anything
    others = [referent.owner, *referent.references] if referent.owner else referent.references
    return [referent.singular] * is_named + [noun for other in others for noun in _whole_things(other)]
