"""Clauses that use one object on another: pouring, cutting and hanging up."""

from sofar_agent.language import lexicon
from sofar_agent.language.lexicon import DETERMINER
from sofar_agent.language.patterns import Cursor, all_or_nothing
from sofar_agent.language.phrases import named
from sofar_agent.language.plurals import looks_plural
from sofar_agent.language.referent import Referent
from sofar_agent.planners.offline.commands.grammar.objects import read_object
from sofar_agent.planners.offline.refusals import refusal
from sofar_agent.scene.arguments import ObjectRef
from sofar_agent.skills.place.goal_spec import UseSpec

_POUR = "pour|pouring|empty|emptying|dump|dumping"
_CUT = "cut|cutting|slice|slicing"
_BY_HANDLE = "[,] by (its|the) (handle|loop|hole|ring)"
_THROUGH = "[across|through|into]"
_INTO = "[out] (into|in to|in)"
_SOURCE = "out of|from|of|[(that|which) (is|are)] (in|inside)"
_WHATEVER = "what (is|'s)|whatever (is|'s)|everything|[all] [of] the contents"
_LOOSE = frozenset(["candy", "pasta", "popcorn", "gravel", "sand"])
_SHARES = frozenset(["half", "some", "part", "bit", "little", "few", "one", "two", "most"])
_MAX_CONTENT_WORDS = 3


@all_or_nothing
def read_use(cursor: Cursor) -> tuple[Referent, UseSpec] | None:
    """The object to take hold of, and what to do with it."""
    if cursor.take(_POUR):
        action, source = "pour", _poured_from(cursor)
        target = _object_after(_INTO, cursor)
    elif cursor.take(f"({_CUT}) {_THROUGH}"):
        action, target = "cut", read_object(cursor)
        source = _object_after("with|using", cursor)
    elif cursor.take("(hang|hanging|hook) [up]"):
        action, source = "hang", read_object(cursor)
        target = source and _hook(cursor)
    elif cursor.take("use"):
        action, source = "cut", read_object(cursor)
        target = _object_after(f"(to|and) ({_CUT}) {_THROUGH}", cursor)
    else:
        action, source = "cut", _object_after("draw|run", cursor)
        target = source and _object_after("across", cursor)
    if not source or not target:
        return None
    return source, UseSpec.model_validate({"action": action, "target": ObjectRef(name=str(target))})


def _hook(cursor: Cursor) -> Referent | None:
    """Read "up on the hook, by its handle". If no hook is named, any will do."""
    cursor.take(f"[back] [up] [{_BY_HANDLE}]")
    hook = read_object(cursor) if cursor.take("on to|onto|on|from|over") else named(("hook",))
    cursor.take(_BY_HANDLE)
    return hook


def _object_after(pattern: str, cursor: Cursor) -> Referent | None:
    return read_object(cursor) if cursor.take(pattern) else None


def _poured_from(cursor: Cursor) -> Referent | None:
    cursor.take("out")
    has_contents = _skip_contents(cursor)
    source = read_object(cursor)
    if source and not has_contents and (source.head in lexicon.POURED | _LOOSE or looks_plural(source.head)):
        raise refusal(f"I pour from a container, so name the one that holds the {source}")
    return source


def _skip_contents(cursor: Cursor) -> bool:
    """Step over "the beans out of", which adds nothing to the container's name."""
    start = cursor.at
    if cursor.take(f"({_WHATEVER}) ({_SOURCE})"):
        return True
    cursor.take(DETERMINER)
    for _ in range(_MAX_CONTENT_WORDS):
        word = cursor.pop()
        if not word.isalpha() or word in _SHARES:
            break
        if cursor.take("out of|from"):
            return True
    cursor.at = start
    return False
