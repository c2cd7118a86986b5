"""Phrases that say which way an object, or a part of it, must point."""

from sofar_agent.language import lexicon
from sofar_agent.language.lexicon import TABLE
from sofar_agent.language.names import read_side_selector, runs_on
from sofar_agent.language.patterns import Cursor, all_or_nothing
from sofar_agent.planners.offline.commands.grammar.objects import read_object
from sofar_agent.planners.offline.commands.grammar.places import ME
from sofar_agent.planners.offline.refusals import refusal
from sofar_agent.scene.arguments import ObjectRef
from sofar_agent.skills.place.goal_spec import DirectionSpec
from sofar_agent.spatial.words import Heading

POINTING = """
    pointing|points|pointed|point|facing|faces|faced|face|aimed|aiming|aims|aim|oriented|orientated|directed
    |turned|looking|looks|look|angled|sticking [out]|sticks [out]
"""
_ITS = "(its|it 's|the|one of its|one|a)"
_ONTO = "(on to|onto|on)"
_POSTURES: dict[Heading, str] = {
    "up": f"""
        [back] [nice and] (
            [straight] [up] upright|up right [.] $|[the] (right|correct|proper) (way|side) up
            |straight up|up straight|vertical|vertically|erect
            |[up] {_ONTO} [its|it 's] (base|bottom|feet)|[up] on [its] end
        )
    """,
    "down": f"""
        [over] (upside down|up side down|inverted|[the] wrong (way|side) up|bottoms up|topsy turvy
        |{_ONTO} {_ITS} top)
    """,
    "horizontal": f"""
        [over] [down] ([flat] {_ONTO} [{_ITS}] (side|sides)|sideways|side ways|horizontal|horizontally)
    """,
}
_TO = "[to|towards|at|on|in] [the|my]"
_HEADINGS: dict[Heading, str] = {
    "left": f"{_TO} left [hand] [side]",
    "front": f"""
        [forward [,]|back] [to|towards|at|(closest|nearest|closer|nearer) [to]] ({ME})|{_TO} front|forward
        |my way|in my direction|(on|to) my side
    """,
    "back": f"""
        [back|backward] ([farthest|farther] away|farthest|farther) from ({ME})|{_TO} (back|rear)|backward|away
    """,
    "right": f"{_TO} right [hand] [side]",
    "up": "[up|upward] [to|towards|at] the (ceiling|sky)|upward|up [in the air]|(on|at the) top",
    "down": f"""
        [down|downward] [to|towards|at] ({TABLE}|the (floor|ground))|downward|down|(at|on) the bottom
        |(touching|against|in [full] contact with) {TABLE}
    """,
    "horizontal": "horizontal|horizontally|level|sideways",
}


@all_or_nothing
def read_posture(cursor: Cursor) -> Heading | None:
    """Where the top points, from words such as "upright" and "on its side"."""
    cursor.take("[to|into|in] [a|an] [completely|fully|totally|perfectly]")
    posture = cursor.choose(_POSTURES)
    cursor.take("position|orientation|pose")
    cursor.take("again")
    return None if cursor.sees("of") or (cursor.behind in ("side", "top") and runs_on(cursor)) else posture


def _starts_name(cursor: Cursor) -> bool:
    is_unlisted = cursor.behind in ("left", "right", "table", "desk", "floor", "ceiling") and runs_on(cursor)
    return is_unlisted or cursor.peek() in lexicon.NOUNS


@all_or_nothing
def read_heading(cursor: Cursor, phrase: str, is_facing: bool) -> DirectionSpec | None:
    """Where `phrase` points. After "facing", a bare name is enough."""
    cursor.take("[straight|directly|exactly] [out|off|over]")
    if cursor.sees("right (at|towards)"):
        cursor.pop()
    start = cursor.at
    heading = cursor.choose(_HEADINGS)
    # In "at the left mug", the side only starts a name.
    if heading is not None and not cursor.sees("of|from|most") and not _starts_name(cursor):
        cursor.take(f"[,] (like|i mean|as in|that is [,]|i . e .) ({_HEADINGS[heading]})")
        return DirectionSpec(phrase=phrase, target=heading)
    cursor.at = start
    is_away = bool(cursor.take("away from"))
    if not (is_away or cursor.take("towards|at|to|in the direction of") or is_facing):
        return None
    name = read_object(cursor)
    if name is None:
        return None
    if str(name) == "camera":
        raise refusal(
            '"the camera" may be an object or the viewer, so say "towards me" or describe the object'
        )
    reference = ObjectRef(name=str(read_side_selector(cursor, name) or name))
    return DirectionSpec(phrase=phrase, target="away_from" if is_away else "towards", reference=reference)
