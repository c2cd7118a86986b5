"""Clauses that use one object on another: pouring and cutting."""

from sofar_agent.language import lexicon
from sofar_agent.language.patterns import Cursor, all_or_nothing
from sofar_agent.planners.offline.commands.names import DETERMINER, IT, head, is_plural, read_name
from sofar_agent.planners.offline.commands.refusals import refusal
from sofar_agent.scene.arguments import ObjectRef
from sofar_agent.skills.place.goal_spec import UseSpec

_POUR = "pour|pouring|empty|emptying|dump|dumping"
_CUT = "cut|cutting|slice|slicing"
_INTO = "[out] (into|in to|in)"
_SOURCE = "out of|from|of|[(that|which) (is|are)] (in|inside)"
_WHATEVER = "what (is|'s)|whatever (is|'s)|everything|[all] [of] the contents"
_LOOSE = frozenset(["candy", "pasta", "popcorn", "gravel", "sand"])
_MAX_CONTENT_WORDS = 3


@all_or_nothing
def read_use(cursor: Cursor) -> tuple[str, UseSpec] | None:
    """The object to take hold of, and what to do with it."""
    if cursor.take(_POUR):
        cursor.take("out")
        has_contents = _skip_contents(cursor)
        source, action, target = read_name(cursor), "pour", cursor.take(_INTO) and read_name(cursor)
        if (
            source
            and not has_contents
            and (head(source) in lexicon.POURED | _LOOSE or is_plural(head(source)))
        ):
            raise refusal(f"it pours from a container, so name the one that holds the {source}")
    elif cursor.take(_CUT):
        cursor.take("across|through|into")
        target = read_name(cursor)
        source, action = cursor.take("with|using") and read_name(cursor), "cut"
    elif cursor.take("use"):
        source, action = read_name(cursor), "cut"
        target = cursor.take(f"(to|and) ({_CUT}) [across|through|into]") and read_name(cursor)
    elif cursor.take("draw|run"):
        source, action = read_name(cursor), "cut"
        target = cursor.take("across") and read_name(cursor)
    else:
        return None
    if not source or not target or target == IT:
        return None
    return source, UseSpec.model_validate({"action": action, "target": ObjectRef(name=target)})


def _skip_contents(cursor: Cursor) -> bool:
    """Step over "the beans out of", which adds nothing to the container's name."""
    start = cursor.at
    if cursor.take(f"({_WHATEVER}) ({_SOURCE})"):
        return True
    cursor.take(DETERMINER)
    for _ in range(_MAX_CONTENT_WORDS):
        word = cursor.pop()
        if not word.isalpha() or word in (
            "half",
            "some",
            "part",
            "bit",
            "little",
            "few",
            "one",
            "two",
            "most",
        ):
            break
        if cursor.take("out of|from"):
            return True
    cursor.at = start
    return False
