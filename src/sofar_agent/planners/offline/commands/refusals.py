"""Why a sentence is refused, in words that tell the user what to do next."""

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language.patterns import compiled

EXAMPLE = "Stand the bottle upright to the left of the mug"
MAX_QUOTED_CHARS = 48

_QUESTION = "what|which|where|who|why|how|is|are|does|did|was|should i|tell me"
_KINDS = {
    "not|never|no|without|except|avoid|neither|nor|instead": "it does not read negations or corrections",
    "if|unless|when|whenever|otherwise|whether": "it does not read conditions",
    "or|either": "it does not choose between alternatives",
    "all|every|everything|each|both|them|these|those": "it moves one named object at a time",
    "degrees|degree|clockwise|counterclockwise|anticlockwise": (
        "it does not read relative turns, so say where a part must point"
    ),
}


def refusal(reason: str) -> NotUnderstoodError:
    return NotUnderstoodError(
        f'The offline planner cannot take this: {reason}. Try wording like "{EXAMPLE}", '
        "or connect a VLM with --model for free wording."
    )


def unread(words: list[str], rest: list[str]) -> NotUnderstoodError:
    """The refusal for a sentence of `words` whose `rest` fits no rule."""
    quoted = " ".join(rest).replace(" '", "'").replace(" ,", ",").replace(" .", ".").strip(",.? ")
    if len(quoted) > MAX_QUOTED_CHARS:
        quoted = quoted[:MAX_QUOTED_CHARS] + "..."
    reason = f'it did not understand "{quoted}"'
    if compiled(_QUESTION).match(" ".join(words) + " "):
        return refusal(f"{reason}; it does not answer questions")
    for pattern, why in _KINDS.items():
        if any(compiled(pattern).fullmatch(f"{word} ") for word in rest):
            return refusal(f"{reason}; {why}")
    return refusal(reason)
