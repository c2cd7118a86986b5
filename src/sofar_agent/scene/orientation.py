"""Which way an object's parts point, and what the robot does when the model is unsure."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sofar_agent.errors import UnsureDirectionError
from sofar_agent.perception.arrows import arrows
from sofar_agent.perception.naming.detection import Chooser
from sofar_agent.perception.orientation.lettering import Legibility, printed_top
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.scene.models import Models
from sofar_agent.scene.observer import Observer
from sofar_agent.scene.stating import OPPOSITES
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import UP, Array, angle_between
from sofar_agent.spatial.relations import direction_error_rad
from sofar_agent.spatial.shapes import Shape

AGREE_RAD = np.radians(25)
DISTINCT_RAD = np.radians(35)
MAX_ARROWS = 8
ENDS = {"top": 1, "bottom": -1}
PART_SHARE = 0.4
"""A part is taken to be this much of the object's reach in the part's direction."""
ROUND_RATIO, SQUARE_RATIO, LONG_RATIO = 1.2, 1.08, 1.27


class OrientationEstimator:
    """Sure directions are kept on the object's track, which turns them along with it."""

    def __init__(self, observer: Observer, models: Models) -> None:
        self._observer, self._scene, self._log = observer, observer.scene, observer.log
        self._models = models

    def guess(self, key: int, phrases: Sequence[str]) -> dict[str, Direction]:
        """The best that is known without moving or asking."""
        track, phrases = self._scene.track(key), list(dict.fromkeys(phrases))
        if not phrases:
            return {}
        with self._log.stage("orientation"):
            fresh = self._predict(track, phrases)
            found = {
                phrase: self._reconcile(track, phrase, _unless_printed(phrase, seen, track.body.shape))
                for phrase, seen in zip(phrases, fresh, strict=True)
            }
        track.directions |= {phrase: direction for phrase, direction in found.items() if direction.sure}
        if not self._models.use_symmetry:
            return {phrase: replace(direction, equivalents=()) for phrase, direction in found.items()}
        return found

    def seek(self, key: int, phrases: Sequence[str]) -> dict[str, Direction]:
        """Like `guess`, but where it is unsure it takes more views, then asks the VLM or reads the print."""
        found, models = self.guess(key, phrases), self._models
        if models.extra_views and not all(direction.sure for direction in found.values()):
            self._observer.inspect(key, again=self._scene.track(key).inspected)
            found = self.guess(key, phrases)
        for phrase in [phrase for phrase, direction in found.items() if not direction.sure]:
            if models.chooser is not None and models.vlm_arrows:
                found[phrase] = self._ask(models.chooser, self._scene.track(key), phrase, found[phrase])
            elif phrase in ENDS and models.legibility is not None and self._scene.has_lengths:
                found[phrase] = self._read(models.legibility, self._scene.track(key), phrase, found[phrase])
        return found

    def require(self, key: int, phrases: Sequence[str], *, seek: bool = True) -> dict[str, Direction]:
        """Sure directions, or an error. Without `seek`, the aids have been tried already."""
        found = self.seek(key, phrases) if seek else self.guess(key, phrases)
        advice = "" if self._models.chooser else ", or connect a VLM with --model to read its markings"
        for phrase, direction in found.items():
            if not direction.sure:
                raise UnsureDirectionError(
                    f"I cannot tell which way the {phrase} of the {self._scene.track(key).label} points "
                    f"(confidence {direction.confidence:.2f}). Name a part that its shape shows"
                    f"{advice}."
                )
        return found

    def confirms(self, key: int, phrases: Sequence[str]) -> bool:
        """Whether the object, as it is seen now, shows the directions that were carried through its move."""
        track = self._scene.track(key)
        if any(phrase not in track.directions for phrase in phrases):
            return False
        by_shape = [phrase for phrase in phrases if phrase not in track.chosen]
        with self._log.stage("orientation"):
            fresh = self._predict(track, by_shape) if by_shape else []
        return all(
            seen.sure and direction_error_rad(track.directions[phrase].options, seen.vector) < AGREE_RAD
            for phrase, seen in zip(by_shape, fresh, strict=True)
        )

    def end_points(self, key: int, part: str) -> Array:
        """The points of the end of an object at which a part lies."""
        direction = self.require(key, [part])[part]
        body = self._scene.track(key).body
        offsets = body.points - body.shape.center
        ends = [offsets @ way > (1 - PART_SHARE) * body.shape.extent(way) for way in direction.options]
        return body.points[np.any(ends, axis=0)]

    def pin_upper_end(self, key: int, phrase: str, sign: float) -> None:
        """Of two like ends, take the one that is up now (`sign` 1) or down now (-1) to be the one meant."""
        track = self._scene.track(key)
        direction = track.directions[phrase]
        upright = direction.options[np.argmax(sign * direction.options @ UP)]
        if direction.equivalents and angle_between(sign * upright, UP) < AGREE_RAD:
            track.directions[phrase] = replace(direction, vector=upright, equivalents=())
            track.chosen.add(phrase)

    def _predict(self, track: Track, phrases: Sequence[str]) -> list[Direction]:
        return self._models.orientation.predict(
            track.cloud.points, phrases, colors=track.cloud.colors, name=track.name
        )

    def _reconcile(self, track: Track, phrase: str, seen: Direction) -> Direction:
        """Weigh what is seen now against what was carried along from before a move."""
        carried = track.directions.get(phrase)
        if carried is None:
            return seen
        if phrase in track.chosen or not seen.sure:
            return carried
        if min(angle_between(option, carried.vector) for option in seen.options) < AGREE_RAD:
            # A partial view can look symmetric where the fuller one did not.
            return carried if seen.equivalents and not carried.equivalents else seen
        if len(track.remembered) == 0:
            return seen
        both = np.concatenate([track.cloud.points, track.remembered])
        track.directions.pop(phrase)
        return self._models.orientation.predict(both, [phrase], name=track.name)[0]

    def _read(self, legibility: Legibility, track: Track, phrase: str, unsure: Direction) -> Direction:
        shape, log = track.body.shape, self._log
        if not shape.is_boxy:
            return unsure
        log.note(f"Reading the print on the {track.label}")
        with log.stage("orientation"):
            top = printed_top(shape, track.frames, legibility)
        return unsure if top is None else _chosen(track, phrase, unsure, [ENDS[phrase] * top])

    def _ask(self, chooser: Chooser, track: Track, phrase: str, unsure: Direction) -> Direction:
        opposite = track.directions.get(OPPOSITES.get(phrase, ""))
        if opposite is not None:
            return _chosen(track, phrase, unsure, list(-opposite.options))
        axes = track.body.shape.box[0]
        vectors: list[Array] = []
        for vector in (unsure.vector, *axes, *-axes, *unsure.candidates):
            if len(vectors) < MAX_ARROWS and all(
                angle_between(vector, other) > DISTINCT_RAD for other in vectors
            ):
                vectors.append(vector)
        numbered = {str(n): vector for n, vector in enumerate(vectors, 1)}
        picture = arrows(self._scene.fresh_views(track.id), track.body, numbered)
        self._log.picture(f"Which arrow is the {phrase} of the {track.label}?", picture)
        picked = [
            vectors[n - 1] for n in chooser.arrows(track.label, phrase, picture, range(1, len(vectors) + 1))
        ]
        return _chosen(track, phrase, unsure, picked) if picked else unsure


def _chosen(track: Track, phrase: str, unsure: Direction, vectors: list[Array]) -> Direction:
    """Keep an answer that shape alone does not give."""
    track.directions[phrase] = replace(unsure, vector=vectors[0], equivalents=tuple(vectors[1:]), sure=True)
    track.chosen.add(phrase)
    return track.directions[phrase]


def _unless_printed(phrase: str, direction: Direction, shape: Shape) -> Direction:
    """Either end of a can or a long box may be its top. Of a squarish box, only the print can tell."""
    if phrase not in ENDS or not direction.equivalents:
        return direction
    axes, size = shape.box
    along = int(np.argmax(np.abs(axes @ direction.vector)))
    wide, narrow = np.delete(size, along)
    even_ratio = SQUARE_RATIO if shape.is_boxy else ROUND_RATIO
    told = wide < even_ratio * narrow or size[along] > LONG_RATIO * wide
    return direction if told else replace(direction, sure=False, confidence=min(direction.confidence, 0.5))
