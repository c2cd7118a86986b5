"""Knobs and buttons: "turn on the stove", "turn the knob a quarter turn", "press the red button"."""

from functools import partial
from typing import Any

from sofar_agent.language import lexicon
from sofar_agent.language.names import one_object
from sofar_agent.language.patterns import Cursor, Words, after, meaning, read_whole
from sofar_agent.language.referent import Referent
from sofar_agent.language.templates import Rule, Slots, first_reading
from sofar_agent.language.tokens import as_typed
from sofar_agent.planners.offline.commands.followups import CLOCKWISE, SENSES, read_angle_deg
from sofar_agent.planners.offline.commands.steps import Step

Arguments = dict[str, Any]
VERBS = "press|switch|twist|tap|hit|click"
USUAL_DEG = 90.0

_TURN = "(turn|rotate|twist|spin)"
_PRESS = "(press|push|hit|tap|click|poke)"
_NOUNS = {"knob": ("knob", "dial"), "button": ("button",)}
_WHICH = {
    "top": lexicon.SELECTORS["top"],
    "middle": lexicon.SELECTORS["middle"],
    "bottom": lexicon.SELECTORS["bottom"],
    "left": lexicon.SELECTORS["leftmost"],
    "right": lexicon.SELECTORS["rightmost"],
}
_SENSES = {CLOCKWISE: f"{SENSES[CLOCKWISE]}|in a clockwise direction", 1: SENSES[1]}


def read_control(words: Words) -> Step | None:
    """The step that one clause asks for, if it works a knob or a button."""
    arguments = first_reading(_RULES, _SLOTS, words)
    return None if arguments is None else Step(as_typed(words), "articulate", arguments)


def with_buttons_pressed(words: Words) -> Words:
    """Reword "push the red button on the box", which would else send a button there."""
    is_press = [
        word == "push" and any(words[at : at + 2] == ("button", "on") for at in range(index, index + 5))
        for index, word in enumerate(words)
    ]
    return tuple("press" if presses else word for word, presses in zip(words, is_press, strict=True))


def _control(part: str, words: Words) -> Arguments | None:
    """Parse "the red button on the box", "the stove's left knob" or "the left stove knob"."""
    at = next((at for at, word in enumerate(words) if word in _NOUNS[part]), None)
    if at is None:
        return None
    possessor, _, before = " ".join(words[:at]).rpartition(" 's")
    cursor, behind = Cursor(before.split()), Cursor(words[at + 1 :])
    cursor.take(f"[{lexicon.DETERMINER}|its]")
    which = cursor.choose(_WHICH) or behind.choose({side: f"(on|at) the {side} $" for side in _WHICH})
    cursor.take("[big|little|small|large|round]")
    colour = cursor.pop() if cursor.peek() in lexicon.COLOURS | {"orange"} else None
    cursor.take("control")
    trailing = after("of|on", behind.rest)
    owners = [one_object(owner) for owner in (tuple(possessor.split()), cursor.rest, trailing) if owner]
    if (behind.rest and trailing == behind.rest) or len(owners) > 1 or None in owners:
        return None
    if cursor.rest and cursor.rest[-1] not in lexicon.NOUNS | _APPLIANCES:
        return None  # "The power button" is known by its print, which is not read.
    named = {"part": part, "which": which, "colour": colour, "object": owners and {"name": str(owners[0])}}
    return {key: value for key, value in named.items() if value}


def _turned(knob: Arguments, angle_deg: float = USUAL_DEG, sense: int = CLOCKWISE) -> Arguments | None:
    return {"action": "turn", **knob, "turn_deg": float(angle_deg * sense)} if 0 < angle_deg <= 360 else None


def _switched(state: str, appliance: Referent | None = None, knob: Arguments | None = None) -> Arguments:
    return {"action": f"turn_{state}", **(knob or {"object": {"name": str(appliance)}})}


_APPLIANCES = lexicon.word_set(
    "stove oven hob cooker burner radio microwave toaster fan lamp timer grill panel"
)
_SLOTS: Slots = {
    "knob": partial(_control, "knob"),
    "button": partial(_control, "button"),
    "appliance": one_object,
    "state": partial(meaning, {"on": "[back] on", "off": "[back] off"}),
    "angle_deg": lambda words: (
        meaning({360.0: "(a|one) (full|whole) turn"}, words) or read_whole(read_angle_deg, words)
    ),
    "sense": partial(meaning, _SENSES),
}
_RULES: list[Rule[Arguments]] = [
    (
        f"""{_TURN} <knob> [round|around] [by|through] <angle_deg> <sense>;
        {_TURN} <knob> <sense> [by|through] <angle_deg>; {_TURN} <knob> [by|through] <angle_deg>;
        {_TURN} <knob> <sense>; give <knob> <angle_deg> <sense>; give <knob> <angle_deg>""",
        _turned,
    ),
    (
        """(turn|switch) <state> <knob>; (turn|switch) <knob> [to] <state>;
        (turn|switch|shut) <state> <appliance> [again]; (turn|switch|shut) <appliance> <state> [again]""",
        _switched,
    ),
    (f"{_PRESS} [down] [on] <button> [down|in] [once|again]", lambda button: {"action": "press", **button}),
]
