"""Why a sentence is refused, in words that tell the user what to do next."""

import re

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language.patterns import Cursor, Words, fits
from sofar_agent.language.tokens import as_typed

EXAMPLE = "Stand the bottle upright to the left of the mug"
MAX_QUOTED_CHARS = 48

_QUESTION = "what|which|where|who|why|how|is|are|does|did|was|should i|tell me"
_KINDS = {
    "not|never|no|without|except|avoid|neither|nor|instead": "I do not read negations or corrections",
    "if|unless|when|whenever|otherwise|whether": "I do not read conditions",
    "or|either": "I do not choose between alternatives",
    "all|every|everything|each|both|them|these|those": "I move one named object at a time",
    "degrees|degree|clockwise|counterclockwise|anticlockwise": (
        "I do not read relative turns, so say where a part must point"
    ),
}


def refusal(reason: str) -> NotUnderstoodError:
    """The error for a command that is not taken. A reason may speak of an object that is only called "it"."""
    reason = re.sub(r"\bthe it\b", "the object", reason)
    return NotUnderstoodError(
        f'{reason[:1].upper()}{reason[1:]}. Try wording like "{EXAMPLE}", or ask "What can you do?" '
        "With a VLM, connected by --model, I take any wording."
    )


def unclear_pronoun() -> NotUnderstoodError:
    return refusal('I cannot tell which object "it" is, so name the object')


def unread(words: Words, rest: Words) -> NotUnderstoodError:
    """The refusal for a sentence of `words` whose `rest` fits no rule."""
    quoted = as_typed(rest).strip(",.? ")
    if len(quoted) > MAX_QUOTED_CHARS:
        quoted = quoted[:MAX_QUOTED_CHARS] + "..."
    reason = f'I did not understand "{quoted}"'
    if Cursor(words).sees(_QUESTION):
        return refusal(f"{reason}; I answer questions one at a time, in a chat or with `sofar ask`")
    for pattern, why in _KINDS.items():
        if any(fits(pattern, [word]) for word in rest):
            return refusal(f"{reason}; {why}")
    return refusal(reason)
