"""Goals that lean on what went before: "a bit further left", "turn it round", "put it back"."""

import re
from collections.abc import Callable

from sofar_agent.memory.history import Since
from sofar_agent.planners.offline.commands import parse
from sofar_agent.planners.offline.commands.refusals import refusal
from sofar_agent.planners.offline.talk.words import Context, name_of
from sofar_agent.scene.arguments import ObjectRef
from sofar_agent.skills.place.goal_spec import GoalSpec, PositionSpec

PUT = "(?:put|place|move|set|bring|take)"
WAS = "(?:was|were|stood|lay|used to be|came from|had been|started|began)"
FIRST = "(?P<first>originally|at first|at the (?:start|beginning)|to (?:begin|start) with|in the first place)"
OLD_PLACE = (
    "(?:(?P<original>original|starting|first|initial)|old|previous|former) (?:place|position|spot|pose)"
)
AMOUNT = r"(?:(?:a (?:tiny |little )?bit|a little|a touch|a tad|slightly|even|(?:another )?[\d.]+ [cm]?m) )"
WAYS = {
    "left": "left",
    "right": "right",
    "front": "towards me",
    "behind": "away from me",
    "back": "away from me",
}

Reader = Callable[[re.Match[str], Context], GoalSpec | None]


def read_followup(words: str, context: Context) -> GoalSpec | None:
    for pattern, read in _RULES:
        if (match := re.fullmatch(pattern, words)) and (goal := read(match, context)):
            return goal
    return None


def _goal(match: re.Match[str], context: Context, **parts: object) -> GoalSpec | None:
    name = name_of(match.groupdict().get("name"), context)
    return None if name is None else GoalSpec.model_validate({"object": {"name": name}, **parts})


def _back(match: re.Match[str], context: Context) -> GoalSpec | None:
    said = match.groupdict()
    at_first = said.get("first") or said.get("original") or re.search("started$|began$|originally", match[0])
    since: Since = "last_move" if said.get("undo") else "start" if at_first else "last_handled"
    whose = said.get("other") if said.get("other") not in ("it", "they") else None
    other = whose and name_of(whose, context)
    if whose and not other:
        return None
    references = [ObjectRef(name=other)] if other and other != name_of(said.get("name"), context) else []
    return _goal(match, context, position=[PositionSpec(relation="back", references=references, since=since)])


def _aside(match: re.Match[str], context: Context) -> GoalSpec | None:
    room_m = float(match["cm"]) / 100 if match["cm"] else None
    return _goal(match, context, position=[PositionSpec(relation="aside", distance_m=room_m or None)])


def _down(match: re.Match[str], context: Context) -> GoalSpec | None:
    return _goal(match, context, position=[PositionSpec(relation="on")])


def _turn(match: re.Match[str], context: Context) -> GoalSpec | None:
    said = match.groupdict()
    degrees = float(said["degrees"]) if said.get("degrees") else 90.0 if said.get("quarter") else 180.0
    if not 0 < degrees < 360:
        return None
    if degrees != 180 and not said.get("way"):
        raise refusal("it was not told whether to turn clockwise or anticlockwise")
    return _goal(match, context, turn_deg=-degrees if said.get("way") == "clockwise" else degrees)


def _further(match: re.Match[str], context: Context) -> GoalSpec | None:
    amount, way = (match["amount"] or "a bit ").replace("another ", ""), match["way"]
    if not (match["amount"] or match["more"]) or (name := name_of(match["name"], context)) is None:
        return None
    if way is None and (not match["more"] or name != context.it or context.heading is None):
        return None
    amount = amount if amount[0].isdigit() else "a bit "
    way = {"away": "away from me", "back": "away from me"}.get(way, way) or WAYS[context.heading or ""]
    return parse(f"move the {name} {amount}{way}")[0].goal


_TURN = "(?:turn|rotate|spin|twist) (?P<name>.+?)"
_RULES: list[tuple[str, Reader]] = [
    (rf"{PUT} (?P<name>.+?) back(?: again)?", lambda m, c: None if m[0].startswith("move") else _back(m, c)),
    (r"(?:put|bring) back (?P<name>.+)|return (?:it|that)", _back),
    (
        rf"(?:{PUT}|return) (?P<name>.+?)(?: back)?(?: to)? where (?P<other>.+?)(?: originally)? {WAS}"
        rf"(?: before| earlier| {FIRST})?",
        _back,
    ),
    (rf"(?:{PUT}|return) (?P<name>.+?)(?: back)? (?:to|in|into|at) its (?:{OLD_PLACE}|place)", _back),
    (r"(?:put|set) (?P<name>it|that)(?: back)? down(?: again)?", _down),
    (r"(?P<undo>undo)(?: that| it| this| the last (?:move|step))?", _back),
    (rf"(?:{PUT}|get) (?P<name>.+?) (?:aside|out of the way)(?: to leave (?P<cm>[\d.]+) cm free)?", _aside),
    (rf"{_TURN} (?:a?round|the other way(?: a?round)?|back to front)", _turn),
    (
        rf"{_TURN}(?: a?round)?(?: by| through)? "
        r"(?:(?P<degrees>\d+(?:\.\d+)?) degrees|(?P<quarter>a quarter turn)"
        r"|half a turn|a half turn)(?: (?P<way>clockwise|(?:anti|counter) ?clockwise))?",
        _turn,
    ),
    (
        rf"(?:(?:move|shift|slide|nudge|push) (?P<name>.+?) |go |no , )?(?P<amount>{AMOUNT})?"
        r"(?P<more>(?:farther|more)(?: |$))?(?:to the |towards the )?"
        r"(?P<way>left|right|forward|back|closer|towards me|away from me|away)?",
        _further,
    ),
]
