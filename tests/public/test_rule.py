"""The rule itself: additions pass, and whatever would fail an old caller is named."""

from typing import Literal

import pytest
from public import snapshots
from pydantic import BaseModel, Field, create_model


class Thing(BaseModel):
    name: str


class ThingWithId(Thing):
    id: int


FIELDS = {
    "side": (Literal["left", "right"], ...),
    "count": (int, Field(1, ge=1, le=9)),
    "note": (str | None, None),
    "things": (list[Thing], []),
}


def surface(**changes):
    fields = {name: field for name, field in (FIELDS | changes).items() if field is not None}
    return {"tool": snapshots.fields_of(create_model("Arguments", **fields).model_json_schema())}


@pytest.mark.parametrize(
    "change",
    [
        {"extra": (int, 0)},
        {"extra": (ThingWithId | None, None)},
        {"side": (Literal["left", "right", "top"], "left")},
        {"side": (str, Field(description="Any side."))},
        {"count": (float, Field(1, ge=0))},
        {"things": (list[Thing | str], [])},
    ],
)
def test_an_addition_passes(change):
    assert snapshots.breaks(surface(), surface(**change)) == []


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"note": None}, "note is gone"),
        ({"extra": (int, ...)}, "extra is new and required"),
        ({"things": (list[ThingWithId], [])}, "things[].id is new and required"),
        ({"side": (Literal["left"], ...)}, "side had enum"),
        ({"count": (int, Field(2, ge=1, le=9))}, "count had default"),
        ({"count": (int, Field(1, ge=1, le=5))}, "count had maximum"),
        ({"note": (str | None, ...)}, "note had required"),
        ({"note": (str | None, "hello")}, "note had default"),
        ({"note": (str, None)}, "note had nullable"),
        ({"note": (int | None, None)}, "note had type"),
        ({"note": (str | None, Field(None, max_length=9))}, "note had maxLength"),
    ],
)
def test_a_break_is_named(change, named):
    (line,) = snapshots.breaks(surface(), surface(**change))
    assert named in line


def test_a_snapshot_reads_back_as_it_was_written(tmp_path):
    written = surface() | {"other": surface(note=None)["tool"] | snapshots.names(["a[]"]), "bare": {}}
    snapshots.write(tmp_path / "commands.yaml", written)
    assert snapshots.read(tmp_path / "commands.yaml") == written
