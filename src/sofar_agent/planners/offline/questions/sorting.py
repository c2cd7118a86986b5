"""Telling a question from a command, where a chat mixes them."""

import re

from sofar_agent.language.patterns import compiled
from sofar_agent.planners.offline.questions.options import split_options

_FILLER = """
    [hey|hi|hello|ok|okay|so|and|now|well|um|also|then|but|sorry|quick question|question] [robot|sofar]
    [please|just] [(can|could|would|will) you [please|just]|i (want|would like|need) you to|i'd like you to]
"""
_POLITE_COMMAND = """
    how about|what about (you|putting|moving|turning|placing|standing|flipping)|what if you
    |why (don't|dont|do not|not)|is it (possible|ok|okay|alright)|is there (any|a) (way|chance)|are you able
    |do you (mind|think you)|do (me|it|that|not|the same)|(can|could|would|will|should) (you|we|i)
    |where possible
"""
_SIZES = "(distance|height|length|width|size|angle|number|gap)"
_ASKING = f"""
    what|what's|whats|which|where|where's|wheres|who|who's|whose|why|how|how's|is|isn't|are|aren't|was|were
    |does|doesn't|do|did|has|have you|tell (me|us)|count|counting|measure|estimate|describe|compare|list
    |calculate|compute|(work|figure|find) out|check (if|whether|how)|let me know|any idea
    |i (wonder|was wondering) (what|which|where|how|whether)|i (want|need|would like) to know
    |i'd like to know|(in|on|at|to|towards|from|by) (which|what|how)|(about|roughly|approximately) (how|what)
    |[give me|find|get] [the] {_SIZES} (between|from|of|to)
"""
_SEEING = "(can|could|do) you (see|spot|tell|say|know)"
_LATER_CLAUSE = "how (many|far|much|tall|long|wide|high|big)|(what|where) (is|are)|(what|which) (way|side)"
MAX_READ_CHARS = 4000


def is_question(text: str) -> bool:
    """Whether it asks for an answer, and not for a move. "Can you put the mug down?" asks for a move."""
    stem, options = split_options(text[:MAX_READ_CHARS])
    clauses = [
        "".join(f"{word} " for word in re.findall(r"[\w']+", clause))
        for clause in re.split(r"[,.:;!\n]", stem.lower().replace("’", "'"))
    ]
    whole = "".join(clauses)
    if compiled(f"{_FILLER} ({_SEEING})").match(whole) or (options and "?" in stem):
        return True
    opening = compiled(_FILLER).match(whole)
    rest = whole[opening.end() if opening else 0 :]
    if compiled(_POLITE_COMMAND).match(rest):
        return False
    if compiled(_ASKING).match(rest) or re.fullmatch(r"(give me the \w+'s|\w+) (height|length|width) ", rest):
        return True
    # "Relative to the bowl, where is the mug?" asks; "move the mug, which is red" does not.
    is_request = bool(opening and "you" in opening.group().split())
    later = _ASKING if "?" in stem and not is_request else _LATER_CLAUSE
    return any(
        compiled(later).match(c) and not compiled(_POLITE_COMMAND).match(c) for c in clauses[1:]
    ) or bool("?" in stem and not is_request and compiled(_LATER_CLAUSE).search(whole))
