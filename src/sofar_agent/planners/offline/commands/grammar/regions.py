"""Phrases that name a part of the table: "in the back left corner", "on the right side"."""

from typing import cast

from sofar_agent.language.lexicon import TABLE
from sofar_agent.language.patterns import Cursor, all_or_nothing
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


@all_or_nothing
def read_region(cursor: Cursor) -> PositionSpec | None:
    """Read a side, an edge or a corner of the table. What follows must show that no name runs on."""
    region = cursor.choose(_WHOLE_PHRASES) or _named_region(cursor)
    return PositionSpec(relation="on", region=cast(Region, region)) if region and cursor.sees(_ENDS) else None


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
