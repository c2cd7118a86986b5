"""Where an object is now, as a way to say which one is meant: "the bowl that is on the stove"."""

from sofar_agent.language import lexicon
from sofar_agent.language.patterns import Cursor, all_or_nothing
from sofar_agent.planners.offline.commands.names import DESCRIBED, IT, read_name

MAX_NAME_CHARS = 120

_RELATIONS = {
    "left of": "[to the|on the] left of",
    "right of": "[to the|on the] right of",
    "in front of": "in front of",
    "behind": "behind",
    "between": "[in] between",
    "next to": "next to|beside|near|close to",
    "nearest": "(nearest|closest) [to]",
    "on": "on top of|on",
    "in": "inside [of]|in",
}
_CENTRAL = """
    (in|at|from) [the] ((middle|centre) of the (table|desk)|(table|desk) ['s] (middle|centre))
"""
_IS_SET_DOWN = "[,|.] [and] [then] (put|place|set|drop|move|stand|lay|stack|leave) it"
_PART_OF = "the [open] [top|upper|middle|bottom|lower|left|right] (drawer|shelf|compartment) of"


@all_or_nothing
def read_described(cursor: Cursor, name: str, *, is_taken: bool = False) -> str | None:
    """`name` narrowed by a following "that is ...".

    Those two words may be left out where it is picked up, and the next clause says where it goes.
    """
    is_marked = bool(cursor.take("(that|which) (is|'s) [standing|sitting|lying]"))
    if name == IT or name.startswith("object ") or not (is_marked or is_taken):
        return None
    place = "in the middle of the table" if cursor.take(_CENTRAL) else _place(cursor)
    described = f"{name}{DESCRIBED}{place}"
    is_whole = is_marked or cursor.sees(_IS_SET_DOWN)
    return described if place and is_whole and len(described) <= MAX_NAME_CHARS else None


def _place(cursor: Cursor) -> str | None:
    relation = cursor.choose(_RELATIONS)
    part = cursor.take(_PART_OF)
    names = [read_name(cursor) if relation else None]
    if relation == "between":
        names.append(read_name(cursor) if cursor.take("and") else None)
    if any(name in (None, IT) or name in lexicon.PARTS for name in names):
        return None
    return " ".join(filter(None, [relation, part, " and ".join(map(_with_article, map(str, names)))]))


def _with_article(name: str) -> str:
    return name if name.startswith("object ") else f"the {name}"
