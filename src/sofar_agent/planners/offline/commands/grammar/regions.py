"""Phrases that name a part of the table or of a holder: "in the back left corner", "on the top shelf"."""

from typing import cast

from sofar_agent.language.furniture import is_shelving
from sofar_agent.language.lexicon import TABLE
from sofar_agent.language.patterns import Cursor, all_or_nothing
from sofar_agent.language.referent import IT, Referent
from sofar_agent.planners.offline.commands.grammar.objects import read_object
from sofar_agent.scene.arguments import ObjectRef
from sofar_agent.skills.place.goal_spec import PositionSpec, Region

_LEAD = f"""
    [on {TABLE} [,]] [all the way [over]] (in to|into|in|on to|onto|on|at|to|towards|near|by|along|close to
    |closer to)
    (the|my|a) [very]
"""
_DEPTHS = {"front": "front|near|nearest|closest", "back": "back|rear|far|farthest"}
_WIDTHS = {"left": "left [hand]", "right": "right [hand]"}
_AS_FAR = "as far [to the] {} as (you can|possible|it (goes|will go))"
_WHOLE_PHRASES = {
    "front": f"""
        (in front of|next to|near|beside|by) me|(on|to) my side [of {TABLE}]|where i can reach it
        |within my reach|{_AS_FAR.format("forward")}
    """,
    "back": _AS_FAR.format("(back|away)"),
    "left": _AS_FAR.format("left"),
    "right": _AS_FAR.format("right"),
}
_ENDS = ",|.|?|and|then|with|so|upright|upside|standing|lying|on its|$"
_ON, _IN = "[up|down] (on to|onto|on)", "(in to|into|inside [of]|in)"
_LEVELS = {
    "upper": "topmost|uppermost|(top|upper) [most]|highest|higher",
    "lower": "bottommost|bottom [most]|lowest|lower",
    "middle": "middle|centre|central",
}
_SHELF = "shelf|level|tier|rack|layer"
_COMPARTMENT = "compartment|section|slot|pocket|cubby|half|part|corner|end"


@all_or_nothing
def read_region(cursor: Cursor) -> PositionSpec | None:
    """Read a side, an edge or a corner of the table. What follows must show that no name runs on."""
    region = cursor.choose(_WHOLE_PHRASES) or _named_region(cursor)
    return PositionSpec(relation="on", region=cast(Region, region)) if region and cursor.sees(_ENDS) else None


@all_or_nothing
def read_part_of_holder(cursor: Cursor) -> PositionSpec | None:
    """Read one shelf, compartment or half of an object."""
    return _shelf(cursor) or _compartment(cursor) or _over_or_under_shelves(cursor)


@all_or_nothing
def _shelf(cursor: Cursor) -> PositionSpec | None:
    if not cursor.take(f"{_ON}|{_IN}"):
        return None
    owner = _possessor(cursor)
    level = cursor.choose(_LEVELS)
    noun = cursor.take(_SHELF) if level else ""
    owner = owner or _owner(cursor)
    if level is None or not noun or (owner is None and noun not in ("shelf", "rack")):
        return None
    return _within("on", level, str(owner or noun))


@all_or_nothing
def _compartment(cursor: Cursor) -> PositionSpec | None:
    lead = cursor.take(f"{_ON}|{_IN}")
    owner = _possessor(cursor) if lead else None
    is_middle = cursor.sees(f"({_LEVELS['middle']}) (compartment|section|slot|pocket|cubby)") and cursor.pop()
    depth, width = cursor.choose(_DEPTHS), cursor.choose(_WIDTHS)
    region = "middle" if is_middle else " ".join(filter(None, (depth, width)))
    noun = cursor.take(f"[most] ({_COMPARTMENT})")
    owner = owner or _owner(cursor)
    if not (lead and region and noun) or (owner is None and not noun.endswith("compartment")):
        return None
    is_on = "on" in lead and not noun.endswith("compartment")
    return _within("on" if is_on else "in", region, str(owner or "organiser"))


@all_or_nothing
def _over_or_under_shelves(cursor: Cursor) -> PositionSpec | None:
    region = cursor.choose(
        {"top": "[up] (on|onto|to) [the] top of", "lower": "under|underneath|beneath|below"}
    )
    name = read_object(cursor) if region else None
    return _within("on", region, str(name)) if region and name and is_shelving(name.name) else None


def _possessor(cursor: Cursor) -> Referent | None:
    """Read "the caddy's", or else step over the article."""
    start = cursor.at
    if "'s" in cursor.rest and (owner := read_object(cursor)) and cursor.take("'s"):
        return owner
    cursor.at = start
    return IT if cursor.take("the|its") == "its" else None


@all_or_nothing
def _owner(cursor: Cursor) -> Referent | None:
    return read_object(cursor) if cursor.take("of|in") else None


def _within(relation: str, region: str, name: str) -> PositionSpec:
    return PositionSpec.model_validate(
        {"relation": relation, "references": [ObjectRef(name=name)], "region": region}
    )


def _named_region(cursor: Cursor) -> str | None:
    lead = cursor.take(_LEAD).split()
    if not lead:
        return None
    # "The far left" is well to the left, and "the far left corner" is at the back.
    is_far = not cursor.sees("far (left|right) [hand] corner") and cursor.sees("far (left|right)")
    cursor.skip(is_far)
    depth, width = cursor.choose(_DEPTHS), cursor.choose(_WIDTHS)
    sides = [side for side in (depth or cursor.choose(_DEPTHS), width) if side]
    noun = cursor.take("corner|side|edge|end|half|part")
    is_of_table = bool(cursor.take(f"of {TABLE}"))
    if not sides:
        return noun if noun in ("corner", "edge") else None
    if noun == "corner" and len(sides) == 1:
        return None
    is_plain = not (noun or is_far or sides[1:] or "way" in lead)
    # "Towards the back" and "to the left" are shifts.
    is_shift = is_plain and ("towards" in lead or (lead[-2] == "to" and width and not is_of_table))
    return None if is_shift else " ".join(sides)
