"""What the review page shows: a sample of the meshes, and where their arrows go on the sheet."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import atan2, degrees
from pathlib import Path
from typing import get_args

from sofar_agent.perception.orientation.picture import COLOURS
from sofar_agent.training.labelling import sheet
from sofar_agent.training.labelling.export import Outcome, Status, lot
from sofar_agent.training.labelling.journal import Journal

MAX_SHOWN = 100
"""Of each status, which keeps the page under about 30 MB."""
PICTURED = ("kept", "filtered", "unanswered")


@dataclass(frozen=True)
class Side:
    """The phrases that one view was paired with."""

    view: int
    axis: str
    colour: str
    phrases: list[str]
    corner: list[float]
    arrows: list[tuple[float, float, int]]
    """For each view that sees it side on: that view's centre, and degrees clockwise from the right."""


@dataclass(frozen=True)
class Card:
    outcome: Outcome
    picture: Path | None
    sides: list[Side]


def cards(outcomes: Sequence[Outcome], journal: Journal) -> dict[str, list[Card]]:
    shown = {}
    for status in get_args(Status):
        # In the order of their lots, which has nothing to do with their names or labels.
        alike = sorted(
            (one for one in outcomes if one.status == status), key=lambda o: lot(o.id) if o.id else 0
        )
        shown[status] = [_card(one, journal) for one in sorted(alike[:MAX_SHOWN], key=lambda o: o.mesh)]
    return shown


def _card(outcome: Outcome, journal: Journal) -> Card:
    sides, up = [], sheet.likely_up(outcome.mesh)
    for view, direction in sheet.VIEWS.items():
        if phrases := [phrase for phrase, views in outcome.views.items() if view in views]:
            ways = ((sheet.centre_px(other), sheet.sides(other, up).get(view)) for other in sheet.VIEWS)
            arrows = [
                (float(centre[0]), float(centre[1]), round(degrees(atan2(way[1], way[0]))) % 360)
                for centre, way in ways
                if way is not None
            ]
            axis = next(f"{'+' if v > 0 else '–'}{x}" for x, v in zip("xyz", direction, strict=True) if v)
            corner = (sheet.centre_px(view) - sheet.TILE_PX / 2).tolist()
            sides.append(Side(view, axis, COLOURS[view - 1], phrases, corner, arrows))
    picture = journal.sheet(outcome.id)
    return Card(outcome, picture if outcome.status in PICTURED and picture.is_file() else None, sides)
