"""Requests to walk somewhere: "go to the front of the microwave", "stand behind the chair"."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.planners.offline.talk.words import Context, bare, name_of, plain, typed, with_names
from sofar_agent.tools.navigating import FARTHEST_M, NAVIGATE_TO, NEAREST_M

GO = (
    "(?:go|walk|move|head|navigate|drive|run|trot|come|get|step|travel|proceed|return|make your way"
    "|(?:move|take|get|bring) yourself)(?: (?:on|back|over|up|a?round|across|straight))*"
)
STAND = "(?:stand|wait|stop|park|stay|(?:position|place|put|park|station) yourself)"
UNITS_M = {"m": 1.0, "cm": 0.01, "mm": 0.001, "inch": 0.0254, "foot": 0.3048, "feet": 0.3048, "ft": 0.3048}
NUMBERS = {"a": 1, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5, "half a": 0.5, "one and a half": 1.5}
SIDES = {"rear": "back", "behind": "back", "backside": "back", "side": "any"}

_LENGTH = (
    rf"(?:about |around |roughly )?(?P<number>\d*\.?\d+|{'|'.join(NUMBERS)}) (?P<unit>{'|'.join(UNITS_M)})"
)
_SIDE = r"(?P<side>front|back|rear|backside|left|right|side)(?: hand)?(?: side| face| end)?"
_PART = r"(?P<side>doors?|handles?|drawers?|opening|screen|backrest)(?: side)?|(?P<other>[a-z]+) side"
_TO = "(?:to|towards|at|facing)"
_AT = f"(?:{_TO}|on|by|in front of)"
"""Before a side. One stands on a chair's left, and not on a chair."""
_NAME = "(?P<name>.+?)"
_ITS = "(?:its|the)"
_THEN = "(?: ,)? (?:and(?: then)? |then )?"
_FACING = re.compile(
    rf"{_THEN}(?:(?:turn to |stop |stand )?(?:face|facing|look at|looking at) it|(?:stop|wait)(?: there)?)$"
)
_DISTANCE = re.compile(
    rf"(?: ,)?(?: and)?(?: stop| stopping| stay| keep| keeping)?(?: at| to(?: within)?)?"
    rf"(?: a distance of)? {_LENGTH}"
    r"(?P<from> (?:away |out |back )?from(?! it\b)| (?:away|out|back|off)(?: from it)?| from it)?(?= |$)"
)
_START = rf"(?:{GO}(?: (?:and|to))? {STAND}|{GO}|{STAND})"
_SEEK = "(?:go (?:and )?)?(?:find|look for|search for|locate)"
_FIND = rf"(?:{_SEEK}|{GO} to) {_NAME}{_THEN}{_START}(?: right| directly)?"
_RULES: list[tuple[str, str | None]] = [
    (rf"{_FIND} (?:to |at )?in front of it", "front"),
    (rf"{_FIND} (?:to )?behind it", "back"),
    (rf"{_FIND} {_AT} {_ITS} (?:{_SIDE})(?: of it)?", None),
    (rf"{_FIND} (?:next to|beside|near|by) it", "any"),
    (rf"{_FIND} to it", None),
    (rf"{_START}(?: right| directly)? (?:to )?(?:in front of|before) {_NAME}", "front"),
    (rf"{_START}(?: right| directly)? (?:to )?(?:behind|in back of) {_NAME}", "back"),
    (rf"{_START}(?: right)? (?:next to|beside|near(?: to)?|by|close(?:r)? to|alongside) {_NAME}", "any"),
    *(
        (pattern, None)
        for side in (_SIDE, _PART)
        for pattern in (
            rf"(?:{_START}(?: {_AT})?|approach|face)(?: the)? (?:{side}) of {_NAME}",
            rf"(?:{_START} {_AT}|approach|face) {_NAME} 's (?:{side})",
            rf"(?:{_START} {_AT}|approach|face) its (?:{side})",
            rf"(?:{_START} {_TO}|approach|face|reach) {_NAME} (?:from|at) {_ITS} (?:{side})",
        )
    ),
    (rf"(?:{_START} {_TO}|approach|face|reach) {_NAME} from behind", "back"),
    (rf"(?:{_START} {_TO}|approach|face) (?P<name>the .+?) (?P<side>door|front)", None),
    (rf"(?:{_START} {_TO}|approach|visit|reach|face|{GO} (?:and )?(?:face|find|look at)) {_NAME}", None),
]


_BREAK = re.compile(
    r" (?:[.?,] )?(?:and )?(?:then|after that|afterwards|finally)(?: ,)? | [.?] | (?:, and|and|,) "
)
_SURFACE = re.compile(r"\b(?:table|desk|counter|countertop|worktop|workbench|bench)\b")
MAX_STEPS = 20
LATER = 999
"""What "it" stands for in a step that is read before its turn."""

Call = tuple[str, dict[str, Any]]


def navigation_calls(text: str, context: Context, remaining: Sequence[str]) -> list[Call]:
    """For a whole request to a robot that walks. Raises NotUnderstoodError unless every word is read."""
    words = bare(with_names(plain(text), context.names))
    if call := read_navigation(words, context):
        return [call]
    if not (steps := _steps(words, context)):
        raise NotUnderstoodError(
            "The offline planner cannot take this: this robot has no arm, and only walks to a side of a "
            'named object. Try wording like "Go to the front of the microwave", or connect a VLM with '
            "--model for free wording."
        )
    return [("plan_subtasks", {"steps": [*map(typed, steps), *remaining]})]


def _steps(words: str, context: Context, room: int = MAX_STEPS) -> list[str]:
    """The longest clause that reads comes first, since one may hold an "and" of its own."""
    if read_navigation(words, context):
        return [words]
    for joint in reversed(list(_BREAK.finditer(words))) if room > 1 else ():
        if read_navigation(first := words[: joint.start()], context):
            rest = bare(words[joint.end() :])
            rest = f"go {rest}" if re.match("(back )?to |behind |in front of ", rest) else rest
            later = _steps(rest, replace(context, focus=LATER), room - 1)
            return [first, *later] if later else []
    return []


def read_navigation(words: str, context: Context) -> Call | None:
    """The tool call, if the whole clause asks to walk to an object."""
    words, arguments = _FACING.sub("", words), dict[str, Any]()
    if length := _DISTANCE.search(words):
        number = NUMBERS.get(length["number"]) or float(length["number"])
        arguments["distance_m"] = round(number * UNITS_M[length["unit"]], 3)
        joint = " to" if (length["from"] or "").endswith("from") else ""
        before, after = words[: length.start()], words[length.end() :]
        if not joint and re.match(" (to|towards|close|closer|nearer) ", after):
            return None  # "Go 1 m towards the sofa" says how far to walk, and not where to end.
        words = _FACING.sub("", before + joint + after)
    for pattern, side in _RULES:
        if (match := re.fullmatch(pattern, words)) and (
            name := _name(match.groupdict().get("name"), context)
        ):
            said = side or match.groupdict().get("side") or match.groupdict().get("other")
            arguments |= {"side": SIDES.get(said, said)} if said else {}
            if not NEAREST_M <= arguments.get("distance_m", NEAREST_M) <= FARTHEST_M:
                raise NotUnderstoodError(
                    f"The robot's middle stops {NEAREST_M:g} to {FARTHEST_M:g} m from an object. "
                    "Give a distance in that range."
                )
            return NAVIGATE_TO.name, {"object": {"name": name}, **arguments}
    return None


def _name(words: str | None, context: Context) -> str | None:
    """To an arm a table is the ground and no object, so it is read as any other furniture would be."""
    if not (surface := _SURFACE.search(words or "")):
        return name_of(words, context)
    name = name_of(_SURFACE.sub("cabinet", surface.string, count=1), context)
    return name and name.replace("cabinet", surface[0], 1)
