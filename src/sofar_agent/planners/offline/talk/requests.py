"""A request as its pieces, in order: single goals and groups."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.planners.offline.commands import Step, parse
from sofar_agent.planners.offline.commands.refusals import refusal
from sofar_agent.planners.offline.talk.articulation import ARTICULATING_VERBS, read_articulation, spelled_out
from sofar_agent.planners.offline.talk.followups import read_followup
from sofar_agent.planners.offline.talk.groups import GATHER, Group, read_group, sortings
from sofar_agent.planners.offline.talk.words import Context, bare, plain, typed, with_names

VERBS = (
    "put|place|move|turn|rotate|stand|lay|flip|stack|swap|line|arrange|return|bring|set"
    f"|{GATHER}|{ARTICULATING_VERBS}"
)
BREAK = re.compile(
    rf"( (?:[.?,] )?(?:and )?(?:then|after that|afterwards|finally)(?: ,)? | [.?] "
    rf"| (?:, and|and|,) (?=(?:{VERBS}) ))"
)
PRONOUN = re.compile(
    r"(?<!\S)(its|it|(?:that|this)(?: one)?(?= (?:to|on|in|into|onto|next|behind|left|right)\b))(?!\S)"
)
SOMETHING = 999
"""What "it" stands for in a piece that is read before its turn."""


@dataclass(frozen=True)
class Action:
    """A step that is one call of a tool."""

    text: str
    call: tuple[str, dict[str, Any]]


Piece = Step | Group | Action


def read_request(text: str, context: Context) -> list[Piece]:
    """Raises NotUnderstoodError unless every word is read. Each piece's text can be read again alone."""
    words = plain(text)
    named = spelled_out(with_names(words, context.names))
    with suppress(NotUnderstoodError):
        return list(parse(text if named == words else typed(named)))
    pieces: list[Piece] = []
    ordinary, parts = "", BREAK.split(named)
    for joint, part in zip(["", *parts[1::2]], parts[::2], strict=True):
        now = replace(context, focus=SOMETHING, heading="left") if pieces or ordinary else context
        special = [_special(clause, now) for clause in sortings(bare(part))]
        if not any(special):
            ordinary += (joint if ordinary else "") + part
            continue
        pieces += _ordinary(ordinary, context, later=bool(pieces))
        for clause, piece in zip(sortings(bare(part)), special, strict=True):
            pieces += [piece] if piece else _ordinary(clause, context, later=bool(pieces))
        ordinary = ""
    if not pieces and named == words:
        return list(_ordinary(text, context, later=False) or parse(text))
    pieces += _ordinary(ordinary, context, later=bool(pieces))
    for piece in pieces[:-1]:
        if isinstance(piece, Step) and piece.goal.hold:
            raise refusal(f'it was not told where "{piece.goal.object.name}" goes')
    return pieces


def _special(words: str, context: Context) -> Piece | None:
    if not words:
        return None
    if call := read_articulation(words, context):
        return Action(typed(words), call)
    if goal := read_followup(words, context):
        return Step(typed(words), goal)
    try:
        parse(typed(words))
    except NotUnderstoodError:
        return read_group(words, context)
    return None


def _ordinary(text: str, context: Context, *, later: bool) -> list[Piece]:
    if not text.strip(" .?,"):
        return []
    try:
        return list(parse(typed(text)))
    except NotUnderstoodError:
        words = plain(text)
        if not PRONOUN.search(words) or not (later or context.focus):
            raise
    it = f"object {SOMETHING}" if later else context.it
    steps = parse(typed(PRONOUN.sub(lambda match: it + " 's" * (match[0] == "its"), words, count=1)))
    # Which object "it" is shows only when the pieces before have been done.
    return [Step(typed(words), steps[0].goal)] if later else list(steps)
