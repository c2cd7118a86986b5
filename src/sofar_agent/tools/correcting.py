"""Tools by which a model that can see corrects what the robot has made of the scene."""

from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, Field, model_validator

from sofar_agent.errors import TaskError
from sofar_agent.language.phrases import plain_name
from sofar_agent.scene.arguments import Arguments, ObjectRef, Phrase
from sofar_agent.scene.reports import Bearing, Orientations, rounded
from sofar_agent.scene.stating import nearest_axis, state_direction, state_part
from sofar_agent.skills.workcell import Workcell
from sofar_agent.tools.base import Tool, Toolbox

Way = Literal["up", "down", "left", "right", "front", "back"]
OPPOSED = ({"up", "down"}, {"left", "right"}, {"front", "back"})


class PointArguments(Arguments):
    name: Phrase = Field(description="The object or the part, such as 'card' or 'handle'.")
    pixel: Annotated[list[float], Field(min_length=2, max_length=2)] | None = Field(
        default=None, description="x and y from the top left of the scene picture."
    )
    part_of: ObjectRef | None = None
    mark: int | None = None
    apart: bool = Field(default=False, description="The object shares a box with another.")

    @model_validator(mode="after")
    def _points_in_one_way(self) -> "PointArguments":
        if self.part_of is None and (self.pixel is None or self.mark is not None):
            raise ValueError("an object needs a pixel, and only a part takes a mark")
        if self.part_of is not None and (self.apart or None not in (self.pixel, self.mark)):
            raise ValueError("a part takes a pixel or a mark, and is never apart")
        return self


class Pointed(BaseModel):
    id: int
    """The object's, or that of the one whose part it is."""
    text: str
    center: list[float] | None = None
    direction: list[float] | None = None


def _mark_missed(box: Toolbox, arguments: PointArguments) -> Pointed:
    cell, name = box.cell, plain_name(arguments.name)
    if arguments.part_of is not None:
        return _mark_part(cell, cell.find(arguments.part_of), arguments)
    assert arguments.pixel is not None
    if arguments.apart:
        # A cut changes a shape, and a begun goal could then be met by the piece that happens to be in place.
        for key in cell.scene.objects:
            cell.ledger.refuse_if_frozen(key)
    key = cell.perceiver.pointer.object_at(arguments.pixel, apart=arguments.apart)
    cell.scene.track(key).name = name
    center = cell.perceiver.show_mask(key).center
    return Pointed(id=key, text=f"The {name} is object {key}. Check its mask in the picture.", center=center)


def _mark_part(cell: Workcell, key: int, arguments: PointArguments) -> Pointed:
    pointer, track, part = cell.perceiver.pointer, cell.scene.track(key), arguments.name
    cell.ledger.refuse_if_frozen(key)
    if arguments.pixel is not None:
        spot = pointer.spot_at(key, arguments.pixel)
    elif arguments.mark is not None:
        spot = pointer.spot_marked(key, arguments.mark)
    else:
        picture, count = pointer.show_marks(key)
        cell.log.picture(f"Marks on the {track.label}, in two views", picture)
        return Pointed(id=key, text=f"Call again with the `mark`, of 1 to {count}, that is on the {part}.")
    state_part(track, part, spot, cell.orientation.guess(key, [part])[part])
    cell.scene.tracker.revision += 1
    center = cell.perceiver.show_mask(key, part).center
    if part not in track.stated:
        return Pointed(id=key, text=f"The {part} is in the middle, so it points no way.", center=center)
    vector = rounded(_shown(cell, key, part).directions[part].vector, 2)
    return Pointed(id=key, text=f"The {part} is kept, with its direction.", center=center, direction=vector)


class DirectionArguments(Arguments):
    object: ObjectRef
    phrase: Phrase
    points: list[Way] = Field(
        default_factory=list, max_length=2, description="In the scene picture, now. Two for a diagonal."
    )
    reverse: bool = False

    @model_validator(mode="after")
    def _says_one_thing(self) -> "DirectionArguments":
        if bool(self.points) == self.reverse or set(self.points) in OPPOSED:
            raise ValueError("give `reverse`, or else `points` that do not cancel")
        return self


def _set_direction(box: Toolbox, arguments: DirectionArguments) -> Orientations:
    cell, phrase = box.cell, arguments.phrase
    key = cell.find(arguments.object)
    # Otherwise a goal that was missed could be met by calling another side the top.
    cell.ledger.refuse_if_frozen(key)
    cell.observer.inspect(key)
    track, guess = cell.scene.track(key), cell.orientation.guess(key, [phrase])[phrase]
    if not cell.scene.proposer.is_measured(key):
        raise TaskError(
            f"There is no depth on the {track.label}, so it has no axes. Answer from the picture."
        )
    viewer = cell.scene.graph().viewer
    way = np.sum([viewer.axis(word) for word in arguments.points], axis=0)
    state_direction(
        track, phrase, -guess.vector if arguments.reverse else nearest_axis(track, guess, way), guess
    )
    # No plan or check that rests on the old direction may be used again.
    cell.scene.tracker.revision += 1
    return _shown(cell, key, phrase)


def _shown(cell: Workcell, key: int, phrase: str) -> Orientations:
    direction = cell.scene.track(key).directions[phrase]
    cell.perceiver.show_directions(key, {phrase: direction})
    return Orientations(id=key, directions={phrase: Bearing.of(direction)})


MARK_MISSED = Tool(
    "mark_missed",
    "Show the robot an object that has no box of its own, by a pixel. With part_of, show it a part: by a "
    "pixel, or give none, get numbered marks, and call again with a mark.",
    PointArguments,
    Pointed,
    _mark_missed,
    needs_pictures=True,
)
SET_DIRECTION = Tool(
    "set_direction",
    "Correct a wrong or unsure arrow: say which way a side or part points now, or reverse it. Moves nothing.",
    DirectionArguments,
    Orientations,
    _set_direction,
    needs_pictures=True,
)
