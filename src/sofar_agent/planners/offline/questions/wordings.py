"""Other ways to say the same question, so that the rules need know only the direct one."""

from collections.abc import Iterator

from sofar_agent.language.amounts import UNITS_M
from sofar_agent.language.lexicon import PARTS, PICTURE
from sofar_agent.language.patterns import Words, fits, replaced, trimmed
from sofar_agent.planners.offline.questions.options import UNITS
from sofar_agent.planners.offline.questions.subjects import VIEWS

MAX_WORDINGS = 60

_LENGTHS = f"({'|'.join(UNITS_M)})"
_ALWAYS = {
    "what 's|whats": "what is",
    "where 's|wheres": "where is",
    "how 's": "how is",
    "which one 's": "which one is",
    "there 's": "there is",
    "r there": "are there",
    "(piece|pieces) of (fruit|food|cutlery)": "{last}",
    "anywhere $|anywhere (here|around)|around here": "",
    "about how": "how",
    "(bottom|top) most": "{first}most",
    f"[shown|visible|seen] (in|within) {PICTURE}|in total|altogether|in all|currently|at the moment": "",
    "approximately|roughly|approximate|exactly|actually|more or less|do you (think|reckon)|would you say": "",
    f"(from|in) (your|our|the (camera|viewer|observer) 's) ({VIEWS})": "",
    f"from the ({VIEWS}) of the (camera|viewer)|[as] (seen|viewed) from (above|the (camera|viewer))": "",
    "(answer|reply|respond) with (the|a|one) [option 's|single|correct|right] letter [only]": "",
    "(choose|pick|select) one|(options|choices) [,] $": "",
    f"[answer|measured] in ({'|'.join(UNITS)})": "",
    f"how many {_LENGTHS} (tall|high|long|wide|deep|thick|apart|away)": "how {last}",
    "how (apart|away)": "how far",
    f"how many {_LENGTHS} (are [there]|is it) between": "how far between",
    f"how many {_LENGTHS}": "how far",
}
_AT_TIMES = {
    "(on|upon) the (table|desk) $": "",
    "on the (table|desk) (is|are)": "{last}",
    "(now|directly|here) $": "",
    "anywhere": "",
    "that ('s|is|are) on the (table|desk)": "",
    "or (to|at|towards|from) the": "or the",
    f"({'|'.join(sorted(PARTS))}) on the": "{first} of the",
    "the (direction|orientation) of the": "the",
}
"""Right only where the words as they stand mean nothing: the table may be the point of the question."""
OPENING = "hey|hi|hello|ok|so|and|now|well|also|then|but|sorry|[quick] question|robot|sofar"
_LEAD_IN = """
    tell (me|us)|let me know|say|check|(work|figure|find) out|calculate|compute|determine|measure|count
    |estimate|do you know|any idea|i (wonder|was wondering|am wondering)
    |i (want to|need to|would like to) know
"""
_TAG = "is not it|are not they|is that (right|correct)|correct|true or false"
_BEING = {"point": "pointing", "face": "facing", "aim": "aiming", "look": "looking", "sit": "", "lie": ""}


def without_asides(words: Words) -> Words:
    for pattern, plain in _ALWAYS.items():
        words = replaced(words, pattern, plain)
    return words


def wordings(words: Words) -> Iterator[Words]:
    """The words as they stand, and then with ever more changed."""
    found = [words]
    for wording in found:
        yield wording
        fresh = dict.fromkeys(trimmed(other) for other in _rephrased(wording))
        found += [other for other in fresh if other and other not in found][: MAX_WORDINGS - len(found)]


def _rephrased(words: Words) -> Iterator[Words]:
    for at in range(1, min(len(words), 7)):
        if fits(f"{OPENING}|(can|could|would|will) you", words[:at]):
            yield words[at:]
        if fits(_LEAD_IN, words[:at]):
            yield from _direct(trimmed(words[at:]))
        if words[-at - 1] == "," and fits(_TAG, words[-at:]):
            yield from _direct(("whether", *words[: -at - 1]))
    yield from (replaced(words, pattern, plain) for pattern, plain in _AT_TIMES.items())
    yield from _with_is(words)
    if "than" in words and words[-1] in ("is", "are"):
        yield words[:-1]


def _with_is(words: Words) -> Iterator[Words]:
    """Reword "does the knife point left" as "is the knife pointing left"."""
    for at in (at for at, word in enumerate(words) if word in _BEING):
        verb = tuple(_BEING[words[at]].split())
        for helper in (n for n, word in enumerate(words[:at]) if word in ("do", "does")):
            yield (
                *words[:helper],
                "is" if words[helper] == "does" else "are",
                *words[helper + 1 : at],
                *verb,
                *words[at + 1 :],
            )
        if words[:2] == ("how", "many"):
            yield (*words[:at], "are", *verb, *words[at + 1 :])


def _direct(words: Words) -> Iterator[Words]:
    """Reword "how tall the mug is" and "whether the mug is upright" as direct questions."""
    is_yes_or_no = words[:1] in (("if",), ("whether",))
    words = words[is_yes_or_no:]
    if not is_yes_or_no:
        yield words
    for at, word in enumerate(words):
        if word in ("is", "are") or word.removesuffix("s") in _BEING:
            verb = tuple(_BEING.get(word.removesuffix("s"), "").split())
            being = "are" if word == "are" or word in _BEING else "is"
            for to in [0] if is_yes_or_no else range(1, min(at, 5)):
                yield (*words[:to], being, *words[to:at], *verb, *words[at + 1 :])
