"""`Lessons`: teaching a direction, finding it again on the same object or a like one, and forgetting it."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sofar_agent.errors import TaskError
from sofar_agent.language.plurals import singular
from sofar_agent.perception.orientation.lessons.folder import LessonFolder, Title
from sofar_agent.perception.orientation.lessons.lesson import Lesson, Match, Patches
from sofar_agent.perception.orientation.scorer.wording import bare_phrase, plain
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array, unit
from sofar_agent.spatial.words import OPPOSITES

if TYPE_CHECKING:
    from sofar_agent.perception.orientation.pictures.model import PictureModel, Sighting

ALIKE = 0.8
"""The likeness from which a lesson counts. Among generated objects, no two families came above 0.75."""
SAME_NAME_GAIN = 0.13
SAME_SIZE_SHARE = 0.12
"""Of the longest side. Like objects whose sides differ by less than this are taken to be the same thing."""
SYNONYMS = {"rear": "back", "underside": "bottom", "up": "top", "down": "bottom"}
VAGUE_NAMES = ("object", "item", "thing", "one", "toy", "tool")


class Lessons:
    """The picture model is loaded only to teach, or when a phrase that has a lesson is asked for."""

    def __init__(self, folder: Path, patch_model: str, load_pictures: Callable[[], "PictureModel"]) -> None:
        self.folder, self._patch_model, self._load_pictures = LessonFolder(folder), patch_model, load_pictures

    def taught(self, phrases: Iterable[str], name: str | None) -> list[str]:
        """Those of the phrases about which, or about whose opposites, there is a lesson."""
        known = [title.phrase for title in self._usable().values()]
        return [phrase for phrase in phrases if any(sense(one, phrase, name) for one in known)]

    def teach(self, seen: "Sighting", phrase: str, vector: Array) -> Title:
        """Keep a direction of an object, in place of any older lesson on the same thing.

        Raises TaskError if no picture shows the object well enough.
        """
        pictures, cutouts = self._load_pictures(), seen.cutouts()
        if not cutouts:
            raise TaskError("I see too little of it to know it again. Bring it nearer to a camera.")
        title = Title(
            phrase=bare_phrase(phrase, seen.name, (), ()),
            name=seen.name,
            size=tuple(seen.shape.size.tolist()),
            patch_model=self._patch_model,
        )
        patches, titles = Patches.of(cutouts, seen.shape, pictures.encoders, rolls=4), self._usable()
        upright = Patches.of(cutouts, seen.shape, pictures.encoders)
        older = [
            path
            for path in self._matches(upright, phrase, seen.name, titles)
            if np.abs(seen.shape.size - titles[path].size).max() < SAME_SIZE_SHARE * title.size[0]
        ]
        self.folder.add(title, Lesson.of(patches, unit(vector), pictures.probes.means.mean(axis=0)), older)
        return title

    def recall(self, seen: "Sighting", by_shape: Mapping[str, Direction]) -> dict[str, Direction]:
        """The directions that were taught on this object or a like one. The other phrases are left out."""
        cutouts, titles, found = seen.cutouts(), self._usable(), {}
        if not cutouts:
            return {}
        patches = Patches.of(cutouts, seen.shape, self._load_pictures().encoders)
        for phrase, direction in by_shape.items():
            if matches := self._matches(patches, phrase, seen.name, titles):
                best = max(matches.values(), key=lambda match: match.likeness)
                if seen.plane is not None:
                    best = Match(best.likeness, best.pull - (best.pull @ seen.plane) * seen.plane)
                found[phrase] = best.direction(direction, seen.shape)
        return found

    def titles(self, phrase: str | None = None, name: str | None = None) -> dict[Path, Title]:
        """The lessons on a phrase or its opposite, and on objects whose name has the words of `name`."""
        return {
            path: title
            for path, title in self.folder.titles().items()
            if (phrase is None or sense(title.phrase, phrase, name))
            and (name is None or set(_words(name)) <= set(_words(title.name)))
        }

    def forget(self, phrase: str | None = None, name: str | None = None) -> list[Title]:
        """Delete the lessons that `titles` gives, and return what they were about."""
        titles = self.titles(phrase, name)
        self.folder.remove(list(titles))
        return list(titles.values())

    def _usable(self) -> dict[Path, Title]:
        """One model's features mean nothing to another."""
        return {
            path: one for path, one in self.folder.titles().items() if one.patch_model == self._patch_model
        }

    def _matches(
        self, patches: Patches, phrase: str, name: str | None, titles: Mapping[Path, Title]
    ) -> dict[Path, Match]:
        """What each lesson on a phrase says of an object, if it was taught on a like one."""
        matches = {}
        for path, title in titles.items():
            if sign := sense(title.phrase, phrase, name):
                match = self.folder.read(path, patches.features.shape[1]).match(patches)
                if match.likeness + SAME_NAME_GAIN * _is_same_kind(name, title.name) >= ALIKE:
                    matches[path] = match if sign > 0 else match.reversed()
        return matches


def sense(taught: str, asked: str, name: str | None = None) -> int:
    """1 if two phrases mean the same direction, -1 if opposite ones, and else 0."""
    first, second = (" ".join(_words(bare_phrase(phrase, name, (), ()))) for phrase in (taught, asked))
    first, second = SYNONYMS.get(first, first), SYNONYMS.get(second, second)
    return 1 if first == second else -1 if OPPOSITES.get(first) == second else 0


def _is_same_kind(name: str | None, other: str | None) -> bool:
    words, others = _words(name), _words(other)
    if not words or words[-1].isdecimal() or words[-1] in VAGUE_NAMES:
        return False
    return words[-1:] == others[-1:]


def _words(text: str | None) -> list[str]:
    return [singular(word) for word in plain(text).split()] if text else []
