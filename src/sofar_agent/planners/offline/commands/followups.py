"""Goals that lean on what went before: "a bit further left", "turn it round", "put it back"."""

from dataclasses import replace
from functools import partial
from typing import Any

from sofar_agent.language.amounts import ROUGHLY, read_length_m, read_number
from sofar_agent.language.names import one_object
from sofar_agent.language.patterns import Cursor, Words, meaning, read_whole
from sofar_agent.language.referent import IT, Referent
from sofar_agent.language.templates import Rule, Slots, first_reading
from sofar_agent.language.tokens import as_typed
from sofar_agent.planners.offline.commands.grammar.places import OFFSETS, SMALL_OFFSET_M, read_amount_m
from sofar_agent.planners.offline.commands.steps import GOAL, Step
from sofar_agent.planners.offline.context import Context
from sofar_agent.planners.offline.refusals import refusal

Arguments = dict[str, Any]
SAME_WAY = "as before"
"""The direction of "a little more", until the step's turn comes."""

_PUT = "(put|place|move|set|bring|take|return)"
_TURN = "(turn|rotate|spin|twist)"
_WAS = "(was|were|stood|lay|used to be|came from|had been|started|began)"
_AT_FIRST = "originally|at first|at the (start|beginning)|to (begin|start) with|in the first place"
_PLACE = "(place|position|spot|pose)"
_TIMES = {
    "start": f"originally {_WAS} [before|earlier|{_AT_FIRST}]|{_WAS} ({_AT_FIRST})|started|began",
    "last_handled": f"{_WAS} [before|earlier]",
}
_ANGLES_DEG = {
    90.0: "a quarter [of a] turn",
    180.0: "half a turn|a half turn|(halfway|half way) (round|around)",
    30.0: "a little [bit]|a (bit|tad|touch)|slightly",
}
CLOCKWISE = -1
SENSES = {
    CLOCKWISE: "clockwise|cw|[to (the|my)] right",
    1: "anticlockwise|counterclockwise|(anti|counter) clockwise|ccw|[to (the|my)] left",
}


def read_followup(words: Words) -> Step | None:
    """The step that one clause asks for, if it is a follow-up."""
    goal = first_reading(_RULES, _SLOTS, words)
    return Step(as_typed(words), GOAL, goal) if goal else None


def with_heading(step: Step, context: Context) -> Step:
    """Fill in the direction of "a little more", which is that of the object's last move."""
    if not any(place.get("direction") == SAME_WAY for place in step.places):
        return step
    if context.heading is None or step.names != [context.name(IT)]:
        raise refusal('I cannot tell which way to go on, so give one, as in "a bit further left"')
    place = step.places[0] | {"direction": "back" if context.heading == "behind" else context.heading}
    return replace(step, arguments=step.arguments | {"position": [place]})


def _moved(relation: str, a: Referent = IT, **details: Any) -> Arguments:
    return {"object": {"name": str(a)}, "position": [{"relation": relation, **details}]}


def _back(a: Referent = IT, b: Referent = IT, since: str = "last_handled") -> Arguments:
    """Back to where `b` was, or to its own old place."""
    other = {} if b in (IT, a) else {"references": [{"name": str(b)}]}
    return _moved("back", a, since=since, **other)


def _turned(a: Referent, angle_deg: float = 180.0, sense: int | None = None) -> Arguments | None:
    """With no sense given, either will do, and the turn is clockwise."""
    if not 0 < angle_deg < 360:
        return None
    usual = 1 if angle_deg == 180 else CLOCKWISE
    return {"object": {"name": str(a)}, "turn_deg": float(angle_deg * (sense or usual))}


def _nudged(nudge: Arguments, a: Referent = IT) -> Arguments | None:
    has_last_move = a == IT or a.id is not None
    return _moved("offset", a, **nudge) if has_last_move or nudge["direction"] != SAME_WAY else None


def read_angle_deg(cursor: Cursor) -> float | None:
    cursor.take(ROUGHLY)
    if angle_deg := cursor.choose(_ANGLES_DEG):
        return angle_deg
    number = read_number(cursor)
    is_angle = cursor.take("degrees [or so]") or (number and number % 45 == 0)  # As in "spin it 180".
    return number if is_angle else None


def _read_nudge(cursor: Cursor) -> Arguments | None:
    """Read "a bit left", "further back" or "3 cm more": any two of an amount, "more" and a way."""
    cursor.take("even|another")
    distance_m = read_amount_m(cursor)
    is_more = bool(cursor.take("farther|more"))
    direction = cursor.choose(OFFSETS)
    distance_m = distance_m or read_amount_m(cursor)
    if not (is_more or (distance_m and direction)):
        return None
    return {"direction": direction or SAME_WAY, "distance_m": distance_m or SMALL_OFFSET_M}


_SLOTS: Slots = {
    "a": one_object,
    "b": lambda words: IT if words == ("they",) else one_object(words),
    "since": partial(meaning, _TIMES),
    "distance_m": lambda words: read_whole(read_length_m, words) or None,
    "angle_deg": partial(read_whole, read_angle_deg),
    "sense": partial(meaning, SENSES),
    "nudge": partial(read_whole, _read_nudge),
}
_RULES: list[Rule[Arguments]] = [
    (
        f"""(put|place|set|bring|take) <a> back [again]; (put|bring) back <a>; return (it|that);
        {_PUT} <a> [back] [to] where <b> <since>;
        {_PUT} <a> [back] (to|in|into|at) its ((old|previous|former) {_PLACE}|place)""",
        _back,
    ),
    (
        f"{_PUT} <a> [back] (to|in|into|at) its (original|starting|first|initial) {_PLACE}",
        partial(_back, since="start"),
    ),
    ("undo [that|it|this|the last (move|step)]", partial(_back, since="last_move")),
    (
        """(put|set) <a> [back] down [again|anywhere|somewhere]; (put|set) down <a>;
        (put|set|place|leave) <a> (anywhere|somewhere|wherever) [you (like|want)]""",
        partial(_moved, "on"),
    ),
    (
        f"""({_PUT}|get) <a> (aside|[somewhere] out of (the|my) way|[off] to (the|one) side|somewhere else);
        ({_PUT}|get) <a> (aside|out of the way) to leave <distance_m> free""",
        partial(_moved, "aside"),
    ),
    (
        f"""{_TURN} <a> (round|around|the other way [round|around]|back to front);
        {_TURN} <a> [round|around] [by|through] <angle_deg> <sense>;
        {_TURN} <a> <sense> [by|through] <angle_deg>;
        {_TURN} <a> [round|around] [by|through] <angle_deg>;
        give <a> <angle_deg> <sense>; give <a> <angle_deg>""",
        _turned,
    ),
    (
        "(slide|push|move|scoot) <a> [over] to (me|us)",
        partial(_moved, "on", region="front"),
    ),
    ("(move|shift|slide|nudge|push) <a> <nudge>; [go|no] <nudge>", _nudged),
]
