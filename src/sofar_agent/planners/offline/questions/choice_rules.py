"""Questions that ask for a direction, an object, or yes or no."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sofar_agent.language.templates import Rule
from sofar_agent.planners.offline.questions.amount_rules import THERE, WHAT, counted
from sofar_agent.planners.offline.questions.query import Query
from sofar_agent.planners.offline.questions.slots import (
    AIMED,
    AT,
    POINTING,
    PUT,
    Condition,
    Rank,
    measured_from,
)
from sofar_agent.planners.offline.questions.subjects import ANYTHING, VIEWER, Named

_WHICH_WAY = "([in|to|towards] (which|what) (way|direction|side)|where)"
_RELATIVE = "((relative|in relation|with respect|compared|in comparison) (to|with)|from)"
_OF_THESE = """[one] [of (these|those|them|the following|the two|the (objects|items|things|options))
    [objects|items|things|two|four]|(object|item|thing) (from|in|on) the list]"""
_IS = "(is|are|lies|sits|stands)"
_POSTURES = {"upright", "upside down", "lying on its side"}
_BETWEEN_TWO = {"left", "right", "in front", "behind", "above", "below"}


def _relation(a: Named, b: Named = VIEWER, ways: tuple[str, ...] = ()) -> Query | None:
    if a == b or a.is_fixture or not set(ways) <= _BETWEEN_TWO:
        return None
    return Query("way", "relation", [a], [b], ways=ways)


def _direction(a: Named, ways: tuple[str, ...] = ()) -> Query | None:
    if a.is_fixture or set(ways) & _POSTURES:
        return None
    return Query("way", "direction", [a.aimed()], ways=ways)


def _posture(a: Named, ways: tuple[str, ...] = ()) -> Query | None:
    if a.is_fixture or a.part or not set(ways) <= _POSTURES:
        return None
    return Query("way", "direction", [replace(a, part="top")], ways=ways or tuple(sorted(_POSTURES)))


def _side(a: Named, ways: tuple[str, ...] = ()) -> Query | None:
    """A part's side is the side of its object, and an object's the side of the view."""
    return _direction(a, ways) if a.part else _relation(a, ways=ways)


def _ranked(
    rank: Rank, sort: Named = ANYTHING, kind: Named | None = None, several: Sequence[Named] = ()
) -> Query:
    return Query("pick", "order", several or [kind or sort], rank.references, {"by": rank.by}, rank.place)


def _compared(a: Named, rank: Rank, b: Named = ANYTHING) -> Query | None:
    return None if a == b else replace(_ranked(rank, several=[a, b]), form="wins")


def _closer(a: Named, more: Rank, several: Sequence[Named]) -> Query | None:
    return _ranked(replace(more, references=(a,)), several=several) if more.by == "distance" else None


def _faced(a: Named, sort: Named = ANYTHING, several: Sequence[Named] = ()) -> Query | None:
    return None if a.is_fixture else Query("pick", "facing", [a.aimed()], several or [sort])


def _checked(a: Named, condition: Condition) -> Query | None:
    if a.is_fixture or a in condition.references:
        return None
    if a.part and condition.name in ("left", "right") and not condition.references:
        condition = Condition(f"pointing_{condition.name}")
    return counted("truth", a, condition)


def _mutual(pair: tuple[Named, Named], name: str) -> Query:
    return counted("truth", pair[0], Condition(name, (pair[1].aimed() if name in AIMED else pair[1],)))


def _members(
    condition: Condition, sort: Named = ANYTHING, kind: Named | None = None, several: Sequence[Named] = ()
) -> Query:
    queries = [counted("members", thing, condition) for thing in several or [kind or sort]]
    return replace(queries[0], objects=[query.objects[0] for query in queries])


def _exists(
    sort: Named = ANYTHING, kind: Named | None = None, condition: Condition | None = None
) -> Query | None:
    return counted("exists", kind or sort, condition)


def _ranks_with(ending: str) -> str:
    starts = (f"(which|what) {_OF_THESE}", "(which|what) <sort>", "which [one] of (the|these) [two] <kind>")
    return ";".join(f"{start} {ending}" for start in starts)


CHOICE_RULES: list[Rule[Query]] = [
    (
        f"""{_WHICH_WAY} (is|are) <a> {POINTING} [in|to|towards]; how (is|are) <a> (oriented|turned);
        {WHAT} (direction|orientation|heading) of <a>; what is <a> 's (direction|orientation|heading);
        [{_WHICH_WAY}] (is|are) <a> {POINTING} <ways>""",
        _direction,
    ),
    ("which way up is <a>; is <a> <ways>", _posture),
    (
        f"""where (is|are) <a> {PUT} {_RELATIVE} <b>; where does <a> stand {_RELATIVE} <b>;
        {_RELATIVE} <b> where (is|are) <a> {PUT}; (is|are) <a> {PUT} <ways> <b>;
        how (is|are) <a> (positioned|placed|located) {_RELATIVE} <b>;
        {WHAT} [relative] (position|location) of <a> ({_RELATIVE}|to) <b>;
        what is <a> 's (position|location) {_RELATIVE} <b>;
        [on|to] (which|what) side of <b> (is|are) <a> {PUT} [on];
        [in] (which|what) (direction|way) is <a> {PUT} {_RELATIVE} <b>""",
        _relation,
    ),
    (
        f"(is|are) <a> {PUT} <way> <b> or <other_way> [it]",
        lambda a, way, b, other_way: _relation(a, b, (way, other_way)),
    ),
    (
        f"{WHAT} [spatial] (relation|relationship) between <pair>",
        lambda pair: _relation(*pair),
    ),
    (
        "(is|are) <a> (on|to) <b> 's [own] <ways>",
        lambda a, b, ways: (query := _relation(a, b, ways)) and replace(query, settings={"own_side": True}),
    ),
    (
        f"""where (is|are) <a> {PUT}; [on] (which|what) (side|way) (is|are) <a> [on];
        {WHAT} (position|location) of <a>; (is|are) <a> {PUT} <ways>""",
        _side,
    ),
    (
        f"""(what|which) {_OF_THESE} (is|are) <a> {POINTING} {AT};
        (what|which) <sort> (is|are) <a> {POINTING} {AT};
        (at|to|towards) (what|which) [object|item|thing] (is|are) <a> {POINTING};
        [(what|which) [one|object]] (is|are) <a> {POINTING} {AT} <several>""",
        _faced,
    ),
    (
        f"""{_ranks_with(f"{_IS} {PUT} <rank> [one]")};
        (which|what) {_OF_THESE} {_IS} <rank> [one] [of|between] <several>;
        (which|what) (object|item|thing) {_IS} <rank> <several>; which of <several> {_IS} <rank>;
        (of|between|among|out of) <several> which [one] {_IS} <rank>; is <several> <rank>""",
        _ranked,
    ),
    (
        "(what|which) is the <rank> <sort>; (which|what) <sort> is the <rank> (one|object|item|thing)",
        _ranked,
    ),
    (
        "(what|which) is the <most> <sort> (to|from) <b>",
        lambda most, sort, b: _ranked(rank, sort) if (rank := measured_from(most, b)) else None,
    ),
    ("is <a> <more> (to|from) <several>", _closer),
    (
        f"(which|what) {_OF_THESE} is <a> <rank> (to|from)",
        lambda a, rank: _closer(a, rank, [ANYTHING]),
    ),
    ("(is|are) <a> <rank> than <b>; is <a> <rank> (object|item|thing|one)", _compared),
    ("is <a> <most>; is <a> the <most>", lambda a, most: _compared(a, most)),
    (
        "is <a> <more> (to|from) <b> than [it is] (to|from) <c>",
        lambda a, more, b, c: (query := _closer(a, more, [b, c])) and replace(query, form="wins"),
    ),
    ("(is|are) <a> <condition>; (does|do) <a> stand <condition>", _checked),
    ("are <pair> parallel [(to|with) each other]", partial(_mutual, name="parallel")),
    ("are <pair> (perpendicular|at right angles) [to each other]", partial(_mutual, name="perpendicular")),
    ("are <pair> (near|next to|close to|beside) (each other|one another)", partial(_mutual, name="near")),
    (f"are <pair> {POINTING} {AT} (each other|one another)", partial(_mutual, name="facing_each_other")),
    (f"are <pair> {POINTING} [in] the same (way|direction)", partial(_mutual, name="same_way")),
    (f"are <pair> {POINTING} [in] opposite (ways|directions)", partial(_mutual, name="opposite_way")),
    (
        f"""{_ranks_with(f"{_IS} [there] <condition>")}; (which|what) <kind> are <condition>;
        which [one] is <condition> <several>""",
        _members,
    ),
    (
        """what [objects|items|things] ((can|do) you|you [can]) see;
        what [objects|items|things] (is|are) (there|visible|here|in front of you);
        (list|name|describe) ([all] [of] [the] (objects|items|things)|everything) [you [can] see];
        describe (the (scene|table|desk|picture)|what you [can] see)""",
        lambda: counted("members", ANYTHING),
    ),
    ("what is (that|this) [thing|object] <condition>", _members),
    (
        "(what|which) (colour|color) (is|are) <a>; what is the (colour|color) of <a>",
        lambda a: None if a.is_fixture or a.part else Query("way", "colour", [a]),
    ),
    (
        f"""({THERE}) (a|an|any) <sort>; ({THERE}) [any] <kind>; ({THERE}) anything <condition>;
        ({THERE}) (a|an|any) <sort> <condition>; ({THERE}) any <kind> <condition>;
        (can|do) you see the <sort>""",
        _exists,
    ),
]
