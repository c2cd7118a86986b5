"""Questions about what there is and how it is: what is open, empty or edible, and what would fit."""

from sofar_agent.language.furniture import parse_panel
from sofar_agent.language.lexicon import ATTRIBUTES, COLOURS
from sofar_agent.language.patterns import Words, after, fits
from sofar_agent.language.plurals import singular
from sofar_agent.language.templates import Rule, Slots
from sofar_agent.planners.offline.questions.amount_rules import THERE, counted
from sofar_agent.planners.offline.questions.query import Query
from sofar_agent.planners.offline.questions.slots import Condition
from sofar_agent.planners.offline.questions.subjects import ANYTHING, Named, read_kind, read_sort

_OPEN = "[still|left|fully] (open|closed|shut) [or (open|closed|shut|not)]"
_HAVE = "(do (we|i|you) have|have (we|i|you) got)"
_ANY = """
    ((what|which) [of (these|those|the)] [things|objects|items|one|ones] [here]
    |[is there] (anything|something))
"""
_ALL = """
    (list|name|tell me|show me) ([all] [of] [the] (objects|items|things)|everything) [that (is|'s|are) there]
"""
_USES = {
    "food": "(can|could) (i|we|you) eat|[that] (i|we|you) (can|could) eat|[is|are] edible|[is there] to eat",
    "cup": "(can|could) (i|we|you) drink (from|out of)|[that] (i|we|you) (can|could) drink (from|out of)",
}


def _panel(words: Words) -> Named | None:
    """Read one drawer, door or lid, or all of them."""
    words = tuple(map(singular, after("[any|all|both|either] [of] [the|a]", words)))
    return Named(" ".join(words)) if parse_panel(words) else None


def _opening(panel: Named, a: Named | None = None) -> Query:
    """The reply tells how each part stands, which answers "open?" and "shut?" alike."""
    return Query("members", "opening", [Named(f"{panel.name} of the {a.name}") if a else panel])


def _fit(a: Named, b: Named) -> Query | None:
    return None if a == b or a.is_fixture or b.is_fixture else Query("truth", "fit", [a], [b])


def _colour(a: Named) -> Query | None:
    return None if a.is_fixture or a.part else Query("way", "colour", [a])


def _unknown(words: Words) -> Named | None:
    """Read "yellow thing"."""
    is_described = words[0] in ATTRIBUTES and fits("thing|object|item", words[1:])
    return Named(f"{words[0]} thing") if is_described else None


def _listing(name: str) -> Rule[Query]:
    return f"{_ANY} ({_USES[name]})", lambda: counted("members", Named(name))


STATE_SLOTS: Slots = {
    "panel": _panel,
    "unknown": _unknown,
    "group": lambda words: read_kind(words) or read_sort(words),
}
STATE_RULES: list[Rule[Query]] = [
    (
        f"""(is|are) <panel> {_OPEN}; (which|what|how many) <panel> (is|are) {_OPEN};
        (is|are) there <panel> {_OPEN}; did (i|you|we) (leave|close|shut) <panel> [open];
        how far (open|out) is <panel>; how many <panel> (does|do) <a> have;
        how many <panel> (are [there]|is there) (in|on) <a>""",
        _opening,
    ),
    (
        """(will|would|does|do|can|could) <a> fit (in|into|inside) <b>;
        is there [enough] (room|space) (in|inside) <b> for <a>; is there [enough] (room|space) for <a> in <b>;
        is <b> (big|large|wide) enough (for|to hold) <a>;
        is <a> small enough (for|to (fit|go) (in|into)) <b>""",
        _fit,
    ),
    (
        "is <b> empty [or not]; what does <b> (hold|contain|have in it)",
        lambda b: counted("members", ANYTHING, Condition("in", (b,))),
    ),
    (f"is <a> ({'|'.join(sorted(COLOURS))})", _colour),
    ("what is (the|that|this) <unknown>", lambda unknown: counted("members", unknown)),
    *map(_listing, _USES),
    (
        f"""(what|which) [(kind|kinds|sort|sorts|type|types) of] <group> ({THERE}|{_HAVE});
        which [of (these|those|them)] [things|objects|items|ones] are <kind>;
        (list|name) [all] [the] <kind>""",
        lambda group=None, kind=None: counted("members", group or kind),
    ),
    (f"{_HAVE} (a|an|any) <group>", lambda group: counted("exists", group)),
    (
        "(anything|is anything|is something|is there something) <condition>",
        lambda condition: counted("exists", ANYTHING, condition),
    ),
    (
        f"{_ALL} [you [can] see]; [(take a|have a) look|look] [around] and tell me what you [can] see",
        lambda: counted("members", ANYTHING),
    ),
    (
        f"({_ALL} [you [can] see]|what (do|can) you see|what is there) [in order] [from] left to right",
        lambda: Query("members", "order", [ANYTHING], settings={"by": "left_to_right"}),
    ),
]
