"""Tools by which the user teaches a direction once and for all, and lists or forgets such lessons."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, model_validator

from sofar_agent.errors import TaskError
from sofar_agent.scene.arguments import Arguments, ObjectRef, Phrase
from sofar_agent.scene.reports import rounded
from sofar_agent.scene.stating import nearest_axis, way_to
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.clouds import distances
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import UP, Array, unit
from sofar_agent.spatial.words import OPPOSITES
from sofar_agent.tools.base import Tool, Toolbox
from sofar_agent.tools.correcting import OPPOSED, Way

ON_OBJECT_M = 0.02
SAME_AXIS_COS = np.cos(np.radians(45))
WAYS = {
    "up": "up",
    "down": "down",
    "left": "to the left",
    "right": "to the right",
    "front": "towards you",
    "back": "away from you",
}
MIN_TOLD_COS = 0.45


class TeachArguments(Arguments):
    object: ObjectRef
    phrase: Phrase
    points: list[Way] = Field(
        default_factory=list, max_length=2, description="In the scene picture, now. Two for a diagonal."
    )
    reverse: bool = Field(default=False, description="It is at the other end than its arrow shows.")
    arrow_of: Phrase | None = Field(default=None, description="It is where this phrase's arrow points.")
    at: Annotated[list[float], Field(min_length=3, max_length=3)] | None = Field(
        default=None, description="The x, y and z at which the user says it is."
    )

    @model_validator(mode="after")
    def _says_one_thing(self) -> "TeachArguments":
        if sum(map(bool, (self.points, self.reverse, self.arrow_of, self.at))) != 1:
            raise ValueError("give exactly one of `points`, `reverse`, `arrow_of` and `at`")
        if set(self.points) in OPPOSED:
            raise ValueError("give `points` that do not cancel")
        return self


class Taught(BaseModel):
    id: int
    vector: list[float]
    text: str


def _teach(box: Toolbox, arguments: TeachArguments) -> Taught:
    cell, phrase = box.cell, arguments.phrase
    key = cell.find(arguments.object)
    # Otherwise a goal that was missed could be met by calling another side the top.
    cell.ledger.refuse_if_frozen(key)
    if key == cell.scene.held:
        raise TaskError("I cannot look it over while I hold it. Have me put it down, and tell me again.")
    label = cell.scene.track(key).label
    if not cell.scene.proposer.is_measured(key):
        raise TaskError(f"There is no depth on the {label}, so it has no axes to teach.")
    cell.observer.inspect(key)
    vector = _vector_meant(cell, key, arguments)
    cell.orientation.keep_lesson(key, phrase, vector)

    _unsettle(cell, phrase)
    track = cell.scene.track(key)
    for name, way in ((phrase, vector), (OPPOSITES.get(phrase), -vector)):
        if name is not None:
            track.pin(name, way)
            track.stated.discard(name)
            track.parts.pop(name, None)
    cell.memory.focus = key
    cell.perceiver.show_directions(key, {phrase: track.directions[phrase]})
    text = f"The {phrase} of the {label} points {_in_words(cell, vector)}, as the arrow shows."
    if cell.orientation.lessons is None:
        cell.learned.append(f"{text} The setting `lessons` is off, so I know that only until this run ends.")
    else:
        cell.learned.append(f"{text} I have kept that, for it and for things like it.")
    return Taught(id=key, vector=rounded(vector, 2), text="The user will be told that it is learned.")


def _vector_meant(cell: Workcell, key: int, arguments: TeachArguments) -> Array:
    track, phrase = cell.scene.track(key), arguments.phrase
    if arguments.reverse:
        return -_arrow(cell, key, phrase)
    if arguments.arrow_of:
        return _arrow(cell, key, arguments.arrow_of)
    guess = cell.orientation.guess(key, [phrase])[phrase]
    if arguments.at is None:
        viewer = cell.scene.graph().viewer
        way = unit(np.sum([viewer.axis(word) for word in arguments.points], axis=0))
        # A word is rough, and a sure guess usually has the right axis even when it has the wrong end.
        if guess.sure and abs(cosine := guess.vector @ way) > SAME_AXIS_COS:
            return np.sign(cosine) * guess.vector
        return nearest_axis(track, guess, way)
    spot = np.array(arguments.at)
    if distances(spot[None], track.cloud.points)[0] > ON_OBJECT_M:
        raise TaskError(f"That place is not on the {track.label}. Point at it again.")
    if (vector := way_to(track, spot, guess)) is None:
        raise TaskError(
            f"That is the middle of the {track.label}, which points no way. Point nearer to an end, or say "
            f'"its {phrase} is facing left".'
        )
    return vector


def _arrow(cell: Workcell, key: int, phrase: str) -> Array:
    """The direction as the user last saw it, even if that was only a guess."""
    track, shown = cell.scene.track(key), cell.memory.shown
    direction = track.directions.get(phrase)
    if (
        direction is None
        and shown
        and (shown.key, shown.moves) == (key, track.moves)
        and phrase in shown.arrows
    ):
        direction = Direction(np.array(shown.arrows[phrase]), 0.0, sure=False)
    direction = direction or cell.orientation.study(key, [phrase])[phrase]
    if not direction.equivalents:
        return direction.vector
    # Of a can's like ends, the upper one has served as its top.
    heights = direction.options @ UP * {"top": 1, "bottom": -1}.get(phrase, 0)
    if heights.max() > SAME_AXIS_COS:
        return direction.options[heights.argmax()]
    raise TaskError(
        f"I took more than one side of the {track.label} for its {phrase}, so I cannot tell which you mean. "
        f'Say which way it points, as in "its {phrase} is facing left".'
    )


def _in_words(cell: Workcell, vector: Array) -> str:
    viewer = cell.scene.graph().viewer
    return " and ".join(words for way, words in WAYS.items() if viewer.axis(way) @ vector > MIN_TOLD_COS)


def _unsettle(cell: Workcell, phrase: str) -> None:
    """Have a direction of every object told afresh, and drop the plans and checks that rest on it."""
    for track in cell.scene.objects.values():
        for name in {phrase, OPPOSITES.get(phrase, phrase)} - track.stated:
            track.directions.pop(name, None)
            track.chosen.discard(name)
    cell.scene.tracker.revision += 1


class LessonsArguments(Arguments):
    phrase: Phrase | None = Field(default=None, description="Only those on this direction.")
    name: Phrase | None = Field(default=None, description="Only those on objects of this name.")
    forget: bool = Field(default=False, description="Delete them. Only if the user says to.")

    @model_validator(mode="after")
    def _forgets_by_name(self) -> "LessonsArguments":
        if self.forget and not (self.phrase or self.name):
            raise ValueError("say which to forget. Only the command `sofar lessons --forget-all` drops all")
        return self


class LessonList(BaseModel):
    lessons: list[str]
    text: str


def _lessons(box: Toolbox, arguments: LessonsArguments) -> LessonList:
    cell, lessons = box.cell, box.cell.orientation.lessons
    if lessons is None:
        raise TaskError("The setting `lessons` is off, so I keep none.")
    phrase, name = arguments.phrase, arguments.name
    titles = lessons.titles(phrase, name)
    if not titles and name is None:
        phrase, name = None, phrase  # In "what I taught you about the whale", the word is a name.
        titles = lessons.titles(phrase, name)
    told = list(dict.fromkeys(map(str, titles.values())))
    if not told:
        about = f" about the {phrase or name}" if phrase or name else ""
        return LessonList(lessons=[], text=f"You have taught me no direction{about}.")
    if not arguments.forget:
        return LessonList(lessons=told, text=f"You have taught me {'; '.join(told)}.")
    for key in cell.scene.objects:
        cell.ledger.refuse_if_frozen(key)
    for title in lessons.forget(phrase, name):
        _unsettle(cell, title.phrase)
    cell.learned.append(f"I have forgotten {'; '.join(told)}.")
    return LessonList(lessons=told, text="The user will be told that they are forgotten.")


TEACH_DIRECTION = Tool(
    "teach_direction",
    "Only when the USER says which end is which: keep that for good, for this object and those like it. "
    "For a correction of your own, use set_direction.",
    TeachArguments,
    Taught,
    _teach,
    cues=(
        *("no,", "nope", "actually", "wrong", "not the", "remember", "teach"),
        *("other end", "that end", "this end", "is pointing", "is facing", "is at ("),
    ),
)
LESSONS = Tool(
    "taught_directions",
    "List the directions that the user has taught, or forget some.",
    LessonsArguments,
    LessonList,
    _lessons,
    cues=("taught", "lesson", "forget"),
)
