"""A request as its pieces, in order: single goals and groups."""

import re
from dataclasses import replace

from sofar_agent.agent.grammar import Step, parse
from sofar_agent.agent.talk.followups import read_followup
from sofar_agent.agent.talk.groups import GATHER, Group, read_group, sortings
from sofar_agent.agent.talk.words import Context, bare, plain, typed, with_names
from sofar_agent.errors import NotUnderstoodError

VERBS = f"put|place|move|turn|rotate|stand|lay|flip|stack|swap|line|arrange|return|bring|set|{GATHER}"
BREAK = re.compile(
    rf"( (?:[.?,] )?(?:and )?(?:then|after that|afterwards|finally)(?: ,)? | [.?] | (?:, and|and|,) (?=(?:{VERBS}) ))"
)
PRONOUN = re.compile(
    r"(?<!\S)(its|it|(?:that|this)(?: one)?(?= (?:to|on|in|into|onto|next|behind|left|right)\b))(?!\S)"
)
SOMETHING = 999
"""What "it" stands for in a piece that is read before its turn."""

Piece = Step | Group


def read_request(text: str, context: Context) -> list[Piece]:
    """Raises NotUnderstoodError unless every word is read. Each piece's text can be read again alone."""
    words = plain(text)
    named = with_names(words, context.names)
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
    return pieces + _ordinary(ordinary, context, later=bool(pieces))


def _special(words: str, context: Context) -> Piece | None:
    if not words:
        return None
    goal = read_followup(words, context)
    return Step(typed(words), goal) if goal else read_group(words, context)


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
