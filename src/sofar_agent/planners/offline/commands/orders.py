"""Direct orders: "let go", "go home", "lift it 10 cm", "hand me the mug", "point at it", "look at it"."""

from dataclasses import replace
from functools import partial
from typing import Any

from sofar_agent.errors import NotFoundError
from sofar_agent.language import lexicon
from sofar_agent.language.amounts import UNITS_M
from sofar_agent.language.lexicon import TABLE
from sofar_agent.language.names import one_object
from sofar_agent.language.patterns import Cursor, Words, fits, meaning, read_whole
from sofar_agent.language.referent import IT, LOAD, Referent
from sofar_agent.language.templates import Rule, Slots, first_reading
from sofar_agent.language.tokens import as_typed
from sofar_agent.planners.offline.commands.grammar.objects import located_object
from sofar_agent.planners.offline.commands.grammar.places import (
    DEFAULT_OFFSET_M,
    OFFSETS,
    SMALL_OFFSET_M,
    read_amount_m,
)
from sofar_agent.planners.offline.commands.steps import Step
from sofar_agent.planners.offline.context import Context
from sofar_agent.planners.offline.refusals import refusal
from sofar_agent.skills.orders.carrying import MAX_SHIFT_M

VERBS = "let|release|drop|go|raise|lower|hold|hand|give|pass|point|look|show|hover|come"
CARRYING = ("move_hand", "hold_out")
TOOLS = ("gripper", "go_home", *CARRYING, "point_at", "look_at")

_FINGERS = "[the|your] (gripper|grippers|hand|fingers|jaws|jaw|claw|claws|grip)"
_ARM = "([the|your] [robot] (arm|hand|gripper|claw|wrist|end effector)|yourself)"
_HOME = "(home|[the|your] (home|start|starting|rest|resting|initial|default|neutral) (position|pose|posture))"
_MOVE = "(move|bring|take|shift|go)"
_RAISE = "(raise|lift|hoist)"
_GIVE = "(give|hand|pass|bring|fetch|get)"
_TO_ME = "(to|towards) (me|us)"
_TO_SHOW = (
    f"{_TO_ME}|to show me|so [that] (i|we) can (see|look|(have|take|get) a [good|better] look) [at] [it]"
)
_CLEAR = "(out of (the|my) (way|view)|aside|away [from the table])"
_UNTOUCHED = "[[but|and] (do not touch|without touching) [it|anything]]"
BACK_DOWN = """
    (put|set|place) it (back [down] [again]|down again|[back] [down]
    ((in|on) the same (spot|place)|where it was))
"""
_VERTICAL = {"up": "up|upward|higher [up]", "down": "down|downward|lower [down]"}


def read_order(words: Words) -> Step | None:
    """The step that one clause asks for, if it is a direct order."""
    step = first_reading(_RULES, _SLOTS, words)
    return step and replace(step, text=as_typed(words))


def read_sequel(words: Words, last: Step | None) -> Step | None:
    """An order that only the step before explains: "then down 3 cm", "and put it back down"."""
    if last is None:
        return None
    if last.tool == "move_hand" and (shift := read_whole(_read_shift, words)):
        step = _shift("", shift)
    elif last.arguments.get("hold") or last.tool in CARRYING:
        is_still_over_it = last.tool not in CARRYING or last.arguments.get("direction") == "up"
        step = _release() if is_still_over_it and fits(BACK_DOWN, words) else None
    else:
        step = None
    return step and replace(step, text=as_typed(words))


def with_units_repeated(words: Words) -> Words:
    """Give the "3" of "forward 10 cm, then down 3" the unit that came before it."""
    spelt: list[str] = []
    for word, following in zip(words, [*words[1:], "."], strict=False):
        units = [earlier for earlier in spelt if earlier in UNITS_M]
        is_bare = word.isdecimal() and following in (".", ",", "and", "then")
        is_shift = fits("up|down|left|right|forward|back|backward", spelt[-1:])
        spelt += [word, *units[-1:]] if is_bare and is_shift else [word]
    return tuple(spelt)


def with_load(step: Step, context: Context) -> Step:
    """Fit an order to what the hand holds when its turn comes. To carry "it" is to carry the load."""
    if step.tool in TOOLS and not context.has_arm:
        raise refusal("I have no arm to do that with")
    if step.releases is not None and not context.may_be_load(step.releases):
        raise NotFoundError(f"I am not holding the {step.releases}.")
    if LOAD in step.names and context.load is None:
        raise NotFoundError("I am not holding anything.")
    if step.arguments.get("from_above") and context.load is not None:
        raise refusal('I hover only with an empty hand, so say "let go" first')
    step = step.renamed(LOAD, f"object {context.load}")
    is_about_load = step.tool in CARRYING and context.load is not None
    return step.renamed(IT.name, f"object {context.load}") if is_about_load else step


def _order(tool: str, a: Referent | None = None, **arguments: Any) -> Step:
    return Step("", tool, arguments | ({"object": {"name": str(a)}} if a else {}))


def _release(a: Referent = IT) -> Step:
    return replace(_order("gripper", action="open"), releases=None if a.name in (IT.name, LOAD) else str(a))


def _shift(way: str, shift: tuple[str | None, float | None], a: Referent | None = None) -> Step | None:
    """`way` is the direction that the verb implies, or "" if it implies none."""
    direction, distance_m = shift[0] or way, shift[1]
    # An object that is only moved sideways is put down there, which is no order.
    if not direction or way not in ("", direction) or (a and direction not in _VERTICAL):
        return None
    if distance_m is not None and distance_m > MAX_SHIFT_M:
        raise refusal(f"I move my hand by at most {100 * MAX_SHIFT_M:g} cm at a time")
    usual_m = SMALL_OFFSET_M if direction == "down" else DEFAULT_OFFSET_M
    return _order("move_hand", a, direction=direction, distance_m=distance_m or usual_m)


def _read_shift(cursor: Cursor) -> tuple[str | None, float | None]:
    """Read a way and an amount in either order: "up by 3 cm", "a bit higher". One of them may be missing."""
    cursor.take("another")
    distance_m = read_amount_m(cursor)
    cursor.take("[straight] [more|farther]")
    direction = cursor.choose(_VERTICAL) or cursor.choose(OFFSETS)
    cursor.take("[by] another")
    distance_m = distance_m or read_amount_m(cursor)
    cursor.take(f"more|farther|{_VERTICAL.get(direction or '', 'more')}")
    return direction, distance_m


def _wanted(words: Words) -> Referent | None:
    """A thing to be handed over. "A minute" and "a coffee" are none."""
    referent = located_object(words)
    is_definite = referent == IT or fits("the|my|that|this|object", words[:1])
    return referent if referent and (is_definite or referent.head in lexicon.NOUNS - lexicon.POURED) else None


_SLOTS: Slots = {
    "a": located_object,
    "wanted": _wanted,
    "unplaced": lambda words: one_object(words) and _wanted(words),
    "shift": partial(read_whole, _read_shift),
    "action": partial(meaning, {"open": "open [up]|unclench", "close": "close|shut|clench"}),
}
_RULES: list[Rule[Step]] = [
    (
        f"<action> {_FINGERS} [up|again|fully|wide|all the way]; {_FINGERS} <action>",
        partial(_order, "gripper"),
    ),
    (
        """let go; release [the|your] (grip|gripper); release; let go of <a>; let <a> go;
        (release|drop) <a>; (put|set) down the held thing; (put|set) the held thing down""",
        _release,
    ),
    (
        f"""[go|head|get|come|move|return] [back] [to] {_HOME} [again];
        (move|send|bring|take|return|put) {_ARM} [back] [to|in] {_HOME};
        (park|reset|home|retract|stow) {_ARM}; (move|get|take|pull) {_ARM} {_CLEAR};
        (move|get) out of (the|my) (way|view); retract; park""",
        partial(_order, "go_home"),
    ),
    (
        f"""(lower [{_ARM}]|{_MOVE} [{_ARM}] down) [down]
        (until (it|you) ('s|is|are) (above|over)|to (above|over)|(almost|nearly|close) to) {TABLE}""",
        partial(_order, "move_hand", direction="down"),
    ),
    (
        f"""(hover [{_ARM}]|(move|position|hold|put|bring|place) {_ARM}|move|go) [directly|right]
        (over|above) <a>
        {_UNTOUCHED}""",
        partial(_order, "point_at", from_above=True),
    ),
    (f"{_RAISE} {_ARM} [up]", partial(_shift, "up", (None, None))),
    (f"lower {_ARM}", partial(_shift, "down", (None, None))),
    (f"{_RAISE} [{_ARM}] <shift>; {_RAISE} [up] <a> <shift>; hold <a> <shift>", partial(_shift, "up")),
    (f"lower [{_ARM}] <shift>; lower <a> <shift>", partial(_shift, "down")),
    ("lower <a>", partial(_shift, "down", (None, None))),
    (f"{_MOVE} {_ARM} <shift>; (move|bring|shift) <a> <shift>", partial(_shift, "")),
    ("back (up|off) <shift>", partial(_shift, "back")),
    (f"(move|go|come) <shift>; {_ARM} <shift>", partial(_shift, "")),
    ("<shift>", lambda shift: _shift("", shift) if shift[0] in _VERTICAL else None),
    (
        f"""(hold|reach) <wanted> out [{_TO_ME}]; (hold out|hand over) <wanted> [{_TO_ME}];
        (hold|lift) <wanted> up ({_TO_SHOW}); (hold|lift) up <wanted> ({_TO_SHOW});
        {_GIVE} (me|us) <wanted>; (give|hand|pass|bring) <wanted> [over] (to (me|us)|here);
        (hand|pass) <wanted> [over]; fetch <wanted>;
        (i need|(can|could|may) i (get|have)|let me have) <wanted>""",
        lambda wanted: _order("hold_out", wanted),
    ),
    # "I want the mug on the left" says where it is to go.
    ("i (want|would like) <unplaced>", lambda unplaced: _order("hold_out", unplaced)),
    (
        f"""point [{_ARM}] (at|to|towards|out) <a>; point <a> out; show (me|us) <a>; (find|locate) <a>;
        show (me|us) which [one|object] is <a>; show (me|us) where <a> is""",
        partial(_order, "point_at"),
    ),
    (
        """(look [closely|closer]|(have|take) (a|another) [closer|close|good|quick] look)
        (at|in|into|inside) <a>; (inspect|examine|check out) <a>; check <a> out""",
        lambda a: None if a.head == "drawer" else _order("look_at", a),  # A shut one is no object to aim at.
    ),
]
