"""Telling a question from a command, where a chat mixes them."""

from sofar_agent.language.patterns import Cursor, Words, after, fits, splits
from sofar_agent.language.tokens import tokenise
from sofar_agent.planners.offline.context import MAX_CHARS
from sofar_agent.planners.offline.questions.options import split_options
from sofar_agent.planners.offline.questions.wordings import OPENING

_ASKING_TO = "(can|could|would|will) you|i (want|would like|need) you to"
_POLITE_COMMAND = """
    how about|what about (you|putting|moving|turning|placing|standing|flipping)|what if you
    |why [do] not|is it (possible|ok)|is there (any|a) (way|chance)|are you able
    |do you (mind|think you)|do (me|it|that|not|the same)|(can|could|would|will|should) (you|we|i)
    |where possible
"""
_SIZES = "(distance|height|length|width|size|angle|number|gap)"
_ASKING = f"""
    what|whats|which|where|wheres|who|whose|why|how|is|are|aren't|was|were|does|do|did|has|have (you|we|i)
    |anything|take a look around
    |tell (me|us)|count|counting|measure|estimate|describe|compare|list
    |calculate|compute|(work|figure|find) out|check (if|whether|how)|let me know|any idea
    |i (wonder|was wondering) (what|which|where|how|whether)|i (want|need|would like) to know
    |(in|on|at|to|towards|from|by) (which|what|how)|(about|roughly|approximately) (how|what)
    |[give me|find|get] [the] {_SIZES} (between|from|of|to)
"""
_SEEING = "(can|could|do) you (see|spot|tell|say|know)"
_LATER_CLAUSE = "how (many|far|much|tall|long|wide|high|big)|(what|where) (is|are)|(what|which) (way|side)"


def is_question(text: str) -> bool:
    """Whether it asks for an answer, and not for a move. "Can you put the mug down?" asks for a move."""
    stem, options = split_options(text)
    if options and "?" in stem:
        return True
    words = tokenise(stem[:MAX_CHARS])
    cursor = Cursor([word for word in words if word not in ",.?"])
    cursor.take(f"[{OPENING}] [robot|sofar]")
    if cursor.sees(_SEEING):
        return True
    if cursor.sees("(will|would|can|could) (the|it|this|that|my|a)") and "fit" in words:
        return True
    is_request = bool(cursor.take(_ASKING_TO))
    if cursor.sees(_POLITE_COMMAND):
        return False
    if cursor.sees(_ASKING) or _asks_for_size(cursor.rest):
        return True
    # "Relative to the bowl, where is the mug?" asks; "move the mug, which is red" does not.
    has_mark = "?" in stem and not is_request
    for before, rest in splits(words):
        later = Cursor(rest)
        is_clause = before[-1] in ",." and not later.sees(_POLITE_COMMAND)
        if (later.sees(_LATER_CLAUSE) and (is_clause or has_mark)) or (
            later.sees(_ASKING) and is_clause and has_mark
        ):
            return True
    return False


def _asks_for_size(words: Words) -> bool:
    """Whether the words are only "mug height" or "give me the mug's height"."""
    named = after("give me the", words)
    return fits("['s] (height|length|width)", named[1:])
