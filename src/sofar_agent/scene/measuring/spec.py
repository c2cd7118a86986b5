"""How a planner asks for a measurement, and what it gets back."""

from typing import Literal

from pydantic import BaseModel, Field, model_validator

from sofar_agent.memory.measurement import Unit
from sofar_agent.scene.arguments import Arguments, ObjectRef, Phrase
from sofar_agent.spatial.lengths import Along

Kind = Literal[
    "distance", "gap", "size", "order", "relation", "count", "check", "direction", "angle", "turn", "facing",
    "colour", "opening", "fit",
]  # fmt: skip
Quantity = Literal[
    "height", "length", "width", "depth", "thickness", "volume", "distance", "left_to_right", "elevation"
]
Condition = Literal[
    "left", "right", "front", "behind", "above", "below", "on", "in", "near", "between", "facing",
    "facing_away", "pointing_left", "pointing_right", "pointing_up", "pointing_down", "upright",
    "upside_down", "lying", "parallel", "perpendicular", "same_way", "opposite_way", "facing_each_other",
]  # fmt: skip

AXES = ("right", "front", "up")
PLACES = ("distance", "left_to_right", "elevation")
UNRELATED = (
    *("pointing_left", "pointing_right", "pointing_up", "pointing_down"),
    *("upright", "upside_down", "lying"),
)
"""Conditions that take no reference."""
_NUMBERS = {
    "distance": ((2,), "two things"),
    "gap": ((2,), "two things"),
    "angle": ((2,), "two things"),
    "turn": ((2,), "the thing that turns, and what it is to face"),
    "relation": ((1, 2), "one object, and at most one reference"),
    "size": ((1, 2), "one object, or two to compare"),
    "direction": ((1,), "one object"),
    "colour": ((1,), "one object"),
    "opening": ((1,), "one name, such as 'drawer' or 'top drawer'"),
    "fit": ((2,), "the object, and what it is to go into"),
}
_TAKEN_BY = {
    "along": ("distance", "gap"),
    "sense": ("turn",),
    "by": ("size", "order"),
    "condition": ("count", "check"),
    "own_side": ("relation", "count", "check"),
}


class Subject(ObjectRef):
    name: Phrase = Field(
        description="What it is, such as 'mug' or 'leftmost chair'. 'viewer' is the camera (me, the "
        "observer), 'floor' the level surface that things stand on, and 'object' anything at all."
    )
    part: Phrase | None = Field(
        default=None,
        description="For lengths: top, bottom, left, right, front or back for that edge, or a part such as "
        "'handle'. For directions: the side or part that points, such as 'front' or 'tip', or 'long axis' "
        "or 'flat face'.",
    )


class MeasureArguments(Arguments):
    kind: Kind = Field(
        description="distance: centre to centre, from an object to a reference; to 'floor' it is a height "
        "above it. gap: between their nearest points. size: of one object, or the difference of two. "
        "order: sorts objects `by` a quantity, for tallest, nearest, second from the left. relation: where "
        "an object lies from a reference. count: how many of each name, that meet `condition` if given; it "
        "also lists them. check: whether an object meets `condition`. direction: which way a part points. "
        "angle: between two objects' parts, long axes or faces, or with 'floor' or 'viewer'. turn: how far "
        "an object must turn to face a reference, or to line up with it if the reference has a `part`. "
        "facing: which of the references, or of all objects if none is given, an object points at. "
        "opening: which drawers or doors are open. fit: whether an object would go into a reference."
    )
    objects: list[Subject] = Field(
        min_length=1, max_length=20, description="For count and order, a name without id means all of a kind."
    )
    references: list[Subject] = Field(
        default_factory=list, max_length=20, description="What they are measured against. Default: viewer."
    )
    along: Along | None = Field(default=None, description="For distance and gap: only this component.")
    by: Quantity | None = Field(
        default=None,
        description="For size: which side is the value. For order: least first; distance is from the "
        "reference, and elevation how high up it is.",
    )
    condition: Condition | None = Field(
        default=None, description="For count and check. between takes two references."
    )
    sense: Literal["clockwise", "counterclockwise"] | None = Field(
        default=None, description="For turn: go this way round (right is clockwise). Default: the shorter."
    )
    own_side: bool = Field(
        default=False, description="Left, right, front and behind are the reference's own, not the viewer's."
    )

    @model_validator(mode="after")
    def _fields_fit_the_kind(self) -> "MeasureArguments":
        for field, kinds in _TAKEN_BY.items():
            if getattr(self, field) and self.kind not in kinds:
                raise ValueError(f"'{self.kind}' takes no {field}; only {' and '.join(kinds)} do")
        allowed, wanted = _NUMBERS.get(self.kind, (range(99), ""))
        given = len(self.objects) + len(self.references)
        if given not in allowed and not (given == 1 and allowed == (2,)):
            raise ValueError(f"'{self.kind}' takes {wanted}, and got {given}; call it once for each")
        if self.kind == "order" and (self.by is None or len(self.references) > (self.by == "distance")):
            raise ValueError("'order' needs `by`, and takes one reference only for distance")
        if self.kind == "size" and self.by in PLACES:
            raise ValueError(f"{self.by} is no size; use the kind 'distance' or 'order'")
        if self.kind in ("check", "facing") and len(self.objects) > 1:
            raise ValueError(f"'{self.kind}' takes one object; put the others in references, or use 'count'")
        if self.kind in _TAKEN_BY["condition"]:
            self._condition_has_its_references()
        return self

    def _condition_has_its_references(self) -> None:
        if self.condition is None and (self.kind == "check" or self.references):
            raise ValueError(f"this '{self.kind}' needs a condition, such as 'left' or 'facing'")
        allowed = (2,) if self.condition == "between" else (0,) if self.condition in UNRELATED else (0, 1)
        if len(self.references) not in allowed:
            raise ValueError(f"'{self.condition}' takes {' or '.join(map(str, allowed))} references")


class Listed(BaseModel):
    id: int | None = None
    name: str
    value: float | None = None


class Measured(BaseModel):
    id: str
    """To cite in the answer."""
    text: str
    value: float | None = None
    unit: Unit | None = None
    holds: bool | None = None
    sure: bool = True
    confidence: float | None = None
    """The orientation model's chance of being right, for the least certain direction that was used."""
    axes: dict[str, float] | None = None
    """An offset in metres or a direction, by its `right`, `front` and `up`. Without depth, no `front`."""
    either_way: bool | None = None
    """The opposite direction, or an angle's supplement, is as right."""
    objects: list[Listed] | None = None
