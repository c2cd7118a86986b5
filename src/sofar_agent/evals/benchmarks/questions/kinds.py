"""Each kind of question, with its exact answer from a simulated scene's truth.

The arithmetic is written apart from the agent's, so that a fault in one shows against the other. A kind gives
every question that the scene settles beyond dispute, with the right option at `slot`.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, permutations

import numpy as np
from scipy.spatial import KDTree

from sofar_agent.evals.benchmarks.questions.choice import Choice
from sofar_agent.evals.benchmarks.rearrange import AIMED_PARTS
from sofar_agent.evals.tabletop.pool import surface_points
from sofar_agent.evals.tabletop.scoring import FRONT_VIEWER
from sofar_agent.evals.tabletop.task import HEADING_WORDS
from sofar_agent.sim.sensors.cameras import FIXED_CAMERAS
from sofar_agent.sim.truth import TrueObject
from sofar_agent.spatial.poses import UP, Array, angle_between, transform

OPTIONS = 4
LENGTH_RATIO = 1.25
"""From one option to the next."""
MIN_LENGTH_M = 0.03
PART_STEP_DEG, AXIS_STEP_DEG = 30, 15
CLEAR_RAD = np.radians(25)
"""How near to an axis a direction must be for one word to describe it."""
AIMED_RAD, RIVAL_RAD = np.radians(15), np.radians(35)
LEVEL = np.sin(np.radians(20))
CLEAR_PLACE_M, CLEAR_HEIGHT_M = 0.04, 0.015
SLENDER = 3.0
SIDE_WORDS = {"left": "to the left of", "right": "to the right of", "front": "in front of", "back": "behind"}


@dataclass(frozen=True, eq=False)
class Known:
    name: str
    truth: TrueObject

    @property
    def center(self) -> Array:
        return self.truth.shape.center

    @property
    def height_m(self) -> float:
        return self.truth.shape.top - self.truth.shape.bottom

    @cached_property
    def points(self) -> Array:
        return transform(self.truth.mesh_to_world, surface_points(self.truth.model))

    @cached_property
    def parts(self) -> dict[str, Array]:
        """The parts that point one way only, and about level."""
        labels = {
            part: self.truth.labels(part) for part in AIMED_PARTS if part in self.truth.model.directions
        }
        return {part: v[0] for part, v in labels.items() if len(v) == 1 and abs(v[0] @ UP) < LEVEL}

    @cached_property
    def long_axis(self) -> Array | None:
        """The longest axis of a slender object, or None for any other."""
        variances, axes = np.linalg.eigh(np.cov(self.points.T))
        return axes[:, 2] if variances[2] > SLENDER**2 * variances[1] else None


@dataclass(frozen=True)
class Stage:
    singles: Sequence[Known]
    """Each is the only one of its kind. The first may be upturned or on its side."""
    copies: Sequence[Known]
    absent: str

    @property
    def pointers(self) -> list[tuple[Known, str, Array]]:
        return [(known, part, vector) for known in self.singles for part, vector in known.parts.items()]


Kind = Callable[[Stage, int], Iterator[Choice]]


def _worded(question: str, right: str, options: Sequence[str], slot: int) -> Choice:
    others = [option for option in options if option != right]
    return Choice(question, (*others[:slot], right, *others[slot:]), slot)


def _length(question: str, value_m: float, slot: int) -> Iterator[Choice]:
    """Options rise evenly, so that neither their size nor their spacing gives the answer away."""
    if value_m >= MIN_LENGTH_M:
        values = [100 * value_m * LENGTH_RATIO ** (index - slot) for index in range(OPTIONS)]
        yield Choice(question, tuple(f"{value:.1f} cm" for value in values), slot)


def _angle(question: str, value_rad: float, step: int, most: int, slot: int) -> Iterator[Choice]:
    values = [round(np.degrees(value_rad)) + step * (index - slot) for index in range(OPTIONS)]
    if values[0] >= 0 and values[-1] <= most:
        yield Choice(question, tuple(f"{value} degrees" for value in values), slot)


def _count(question: str, value: int, slot: int) -> Iterator[Choice]:
    if value < OPTIONS:
        yield _worded(question, str(value), [str(n) for n in range(OPTIONS)], slot)


def _heading(vector: Array, words: Sequence[str]) -> str | None:
    return next((word for word in words if angle_between(vector, FRONT_VIEWER.axis(word)) < CLEAR_RAD), None)


def _level(vector: Array) -> Array:
    return vector * (1, 1, 0)


def _least(
    question: str, group: Sequence[Known], score: Callable[[Known], float], margin: float, slot: int
) -> Iterator[Choice]:
    first, second, *_ = sorted(group, key=score)
    if score(second) - score(first) > margin:
        yield _worded(question, f"the {first.name}", [f"the {known.name}" for known in group], slot)


def side(stage: Stage, slot: int) -> Iterator[Choice]:
    options = [f"{words} it" for words in SIDE_WORDS.values()]
    for one, other in permutations(stage.singles, 2):
        if word := _heading(_level(one.center - other.center), list(SIDE_WORDS)):
            question = f"Where is the {one.name} relative to the {other.name}?"
            yield _worded(question, f"{SIDE_WORDS[word]} it", options, slot)


def nearest_to_viewer(stage: Stage, slot: int) -> Iterator[Choice]:
    eye = FIXED_CAMERAS["front"][:3, 3]
    for group in combinations(stage.singles, OPTIONS):
        for words, sign in (("closest to", 1), ("farthest from", -1)):
            ranges = {known: sign * float(np.linalg.norm(known.center - eye)) for known in group}
            yield from _least(
                f"Which of these is {words} me?", group, ranges.__getitem__, CLEAR_PLACE_M, slot
            )


def nearest_to_object(stage: Stage, slot: int) -> Iterator[Choice]:
    for one in stage.singles:
        ranges = {k: float(np.linalg.norm(k.center - one.center)) for k in stage.singles if k is not one}
        question = f"Which of these is closest to the {one.name}, centre to centre?"
        yield from _least(question, list(ranges), ranges.__getitem__, CLEAR_PLACE_M, slot)


def tallest(stage: Stage, slot: int) -> Iterator[Choice]:
    for group in combinations(stage.singles, OPTIONS):
        yield from _least(
            "Which of these is the tallest?", group, lambda k: -k.height_m, CLEAR_HEIGHT_M, slot
        )


def ordinal(stage: Stage, slot: int) -> Iterator[Choice]:
    for group in combinations(stage.singles, OPTIONS):
        for word in ("left", "right"):
            places = sorted((-float(k.center @ FRONT_VIEWER.axis(word)), k.name) for k in group)
            if np.diff([place for place, _ in places[:3]]).min() > CLEAR_PLACE_M:
                question = f"Which of these is second from the {word}?"
                options = [f"the {k.name}" for k in group]
                yield _worded(question, f"the {places[1][1]}", options, slot)


def distance(stage: Stage, slot: int) -> Iterator[Choice]:
    for one, other in combinations(stage.singles, 2):
        question = f"How far is the {one.name} from the {other.name}, centre to centre?"
        yield from _length(question, float(np.linalg.norm(one.center - other.center)), slot)


def gap(stage: Stage, slot: int) -> Iterator[Choice]:
    for one, other in combinations(stage.singles, 2):
        value = float(KDTree(one.points[::4]).query(other.points[::4])[0].min())
        yield from _length(f"How wide is the gap between the {one.name} and the {other.name}?", value, slot)


def height(stage: Stage, slot: int) -> Iterator[Choice]:
    for known in stage.singles[1:]:
        yield from _length(f"How tall is the {known.name}?", known.height_m, slot)


def length(stage: Stage, slot: int) -> Iterator[Choice]:
    for known in stage.singles:
        if known.long_axis is not None:
            value = float(np.ptp(known.points @ known.long_axis))
            yield from _length(f"How long is the {known.name}?", value, slot)


def count_of_kind(stage: Stage, slot: int) -> Iterator[Choice]:
    """Half of the scenes have two or three copies, and in the others none and one are as likely."""
    counts = [(stage.absent, 0), (stage.singles[1].name, 1)]
    for name, value in [(stage.copies[0].name, len(stage.copies))] if stage.copies else counts:
        yield from _count(f"How many {_plural(name)} are there?", value, slot)


def _plural(name: str) -> str:
    if name.endswith(("ss", "x", "ch", "sh")):
        return f"{name}es"
    if name.endswith("fe") or (name.endswith("y") and name[-2:-1] not in "aeiou"):
        return name[:-2] + "ves" if name.endswith("fe") else name[:-1] + "ies"
    return name if name.endswith("s") else f"{name}s"


def count_on_side(stage: Stage, slot: int) -> Iterator[Choice]:
    """Every other object is past the reference's edge, or clearly not on that side."""
    for one in stage.singles:
        others = [known for known in (*stage.singles, *stage.copies) if known is not one]
        for word in ("left", "right"):
            axis = FRONT_VIEWER.axis(word)
            offsets = np.array([(known.center - one.center) @ axis for known in others])
            if not np.any((offsets > -0.01) & (offsets < one.truth.shape.extent(axis) + 0.01)):
                question = f"How many objects are {SIDE_WORDS[word]} the {one.name}?"
                yield from _count(question, int(np.sum(offsets > 0)), slot)


def heading(stage: Stage, slot: int) -> Iterator[Choice]:
    for known, part, vector in stage.pointers:
        if word := _heading(vector, list(HEADING_WORDS)):
            question = f"Which way is the {part} of the {known.name} pointing?"
            yield _worded(question, HEADING_WORDS[word], list(HEADING_WORDS.values()), slot)


def stance(stage: Stage, slot: int) -> Iterator[Choice]:
    """The options are up, down and the two ends of one level axis."""
    known, words = stage.singles[0], {"up": "up", "down": "down", **HEADING_WORDS}
    for level in (("left", "right"), ("front", "back")):
        if word := _heading(known.truth.labels("top")[0], ("up", "down", *level)):
            question = f"Which way is the top of the {known.name} pointing?"
            yield _worded(question, words[word], [words[way] for way in ("up", "down", *level)], slot)


def aimed_at(stage: Stage, slot: int) -> Iterator[Choice]:
    for one, part, vector in stage.pointers:
        others = [known for known in stage.singles if known is not one]
        misses = {k: angle_between(_level(vector), _level(k.center - one.center)) for k in others}
        first, second, *_ = sorted(misses.values())
        if first < AIMED_RAD and second > RIVAL_RAD:
            question = f"Which of these is the {part} of the {one.name} pointing at?"
            yield from _least(question, others, misses.__getitem__, 0, slot)


def angle_of_parts(stage: Stage, slot: int) -> Iterator[Choice]:
    for (one, first, a), (other, second, b) in combinations(stage.pointers, 2):
        if one is not other:
            both = f"the {first} of the {one.name} and the {second} of the {other.name}"
            question = f"What is the angle between {both}?"
            yield from _angle(question, angle_between(a, b), PART_STEP_DEG, 180, slot)


def angle_of_axes(stage: Stage, slot: int) -> Iterator[Choice]:
    for one, other in combinations(stage.singles, 2):
        if one.long_axis is not None and other.long_axis is not None:
            question = f"What is the angle between the long axes of the {one.name} and the {other.name}?"
            value = float(np.arccos(min(abs(float(one.long_axis @ other.long_axis)), 1.0)))
            yield from _angle(question, value, AXIS_STEP_DEG, 90, slot)


def turn(stage: Stage, slot: int) -> Iterator[Choice]:
    for one, part, vector in stage.pointers:
        for other in (known for known in stage.singles if known is not one):
            way = other.center - one.center
            value = float(np.arctan2(way[1], way[0]) - np.arctan2(vector[1], vector[0]))
            for sense, sign in (("counterclockwise", 1), ("clockwise", -1)):
                question = (
                    f"Seen from above, how many degrees must the {part} of the {one.name} turn {sense} to "
                    f"point at the {other.name}?"
                )
                yield from _angle(question, sign * value % (2 * np.pi), PART_STEP_DEG, 180, slot)


CLASSES: dict[str, Sequence[Kind]] = {
    "position-relative": (side, nearest_to_viewer, tallest, nearest_to_object, side, ordinal),
    "position-absolute": (distance, count_of_kind, height, gap, length, count_on_side),
    "orientation-relative": (heading, stance, aimed_at),
    "orientation-absolute": (angle_of_parts, turn, angle_of_axes),
}
"""Each class takes its kinds in turn."""
