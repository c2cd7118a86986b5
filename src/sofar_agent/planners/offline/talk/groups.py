"""Requests about several objects: all the cans, a row, a grid, a stack, a swap."""

import re
from dataclasses import dataclass
from typing import Any

from sofar_agent.planners.offline.commands import parse
from sofar_agent.planners.offline.commands.refusals import refusal
from sofar_agent.planners.offline.talk.words import Context, noun_of, typed
from sofar_agent.tools.arranging import EVERYTHING, ArrangeArguments

EACH = "object 999"
"""Stands for each member in a template."""
GATHER = "pack|sort|gather|collect|tidy|clear|throw|load|stow"
PUT = "(?:put|place|arrange|lay|set|move|organi[sz]e|order|sort|stand)(?: out)?"
ALL = r"everything(?: else)?|(?:all (?:of )?)?(?:the )?(?:other |remaining )?(?:objects|things|items)"
IRREGULAR = {"knives": "knife", "loaves": "loaf", "mice": "mouse", "tomatoes": "tomato", "potatoes": "potato"}
MASS_NOUNS = ("fruit", "food", "cutlery")
NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5}
COUNT = r"\d|two|three|four|five"
ORDERS = {
    "smallest_first": "by size|in order of size|(?:from )?small(?:est)? to (?:large|big|largest|biggest)",
    "largest_first": "(?:from )?(?:large|big|largest|biggest) to small(?:est)?",
    "shortest_first": "by height|in order of height|(?:from )?short(?:est)? to tall(?:est)?",
    "tallest_first": "(?:from )?tall(?:est)? to short(?:est)?",
    "given": "in (?:that|this) order",
}
_SHAPES = {
    "row": rf"line up (?P<a>.+)|line (?P<b>.+) up"
    rf"|(?:{PUT}|line up) (?P<c>.+) in(?:to)? (?:a|one) (?:\w+ )?(?:row|line)"
    r"|(?:make|form) a (?:row|line) (?:of|from|with) (?P<d>.+)",
    "grid": rf"{PUT} (?P<a>.+) in(?:to)? a "
    rf"(?:(?:{COUNT}) (?:by|x|×) (?P<columns>{COUNT}) )?(?:grid|square)",
    "stack": r"(?:stack|pile)(?: up)? (?P<a>.+?)(?: up)?(?: on top of (?:each other|one another))?"
    rf"|(?:make|build) a (?:stack|tower|pile) (?:of|from|with|out of) (?P<b>.+)"
    rf"|{PUT} (?P<c>.+) in(?:to)? a (?:stack|pile)",
    "swap": r"(?:swap|exchange|switch) (?:the (?:places|positions) of )?(?P<a>.+?)(?: a?round| over)?",
    "restore": r"(?:put|return) (?P<a>.+) back(?: (?:to )?where (?:it|they) (?:was|were|started))?",
}


@dataclass(frozen=True)
class Group:
    text: str
    arguments: ArrangeArguments
    template: str | None = None
    """For the pattern `list`: the step for each member."""


def read_group(words: str, context: Context) -> Group | None:
    rest, options = _options(words)
    if "order" in options and (match := re.fullmatch(rf"{PUT} (.+)", rest)) and _members(match[1], context):
        rest = f"line up {match[1]}"
    for pattern, rule in _SHAPES.items():
        match = re.fullmatch(rule, rest)
        said = {key: value for key, value in match.groupdict().items() if value} if match else {}
        phrase = next((said[key] for key in "abcd" if key in said), "")
        members = _members(re.sub(" (with|for) ", " and ", phrase) if pattern == "swap" else phrase, context)
        if members is None:
            continue
        if "columns" in said:
            options["columns"] = NUMBERS.get(said["columns"]) or int(said["columns"]) or None
        if pattern == "row" and "objects" in members and "kinds" not in members:
            options.setdefault("order", "given")
        if (
            pattern == "stack"
            and options.get("order") in ("smallest_first", "shortest_first")
            and " by " in words
        ):
            options["order"] = "largest_first"
        return Group(
            typed(words), ArrangeArguments.model_validate({"pattern": pattern, **members, **options})
        )
    return _each(words, context)


def sortings(words: str) -> list[str]:
    """ "Sort the fruit into the bowl and the cans into the box" is two requests."""
    match = re.fullmatch(rf"({GATHER}|put|place) (.+)", words)
    parts = (
        re.split(r" (?:, and|and|,) (?=(?:(?! and | , ).)+ (?:in|into|on|onto) )", match[2]) if match else []
    )
    whole = len(parts) > 1 and all(re.search(" (in|into|on|onto) ", part) for part in parts)
    return [f"{match[1]} {part}" for part in parts] if match and whole else [words]


def _options(words: str) -> tuple[str, dict[str, Any]]:
    """Take the order and the way of a row off the end."""
    options: dict[str, Any] = {}
    ways = {"left_to_right": "(?:from )?left to right", "front_to_back": "(?:from )?front to back"}
    for _ in range(2):
        for field, meanings in (("along", ways), ("order", ORDERS)):
            for value, rule in meanings.items():
                if match := re.fullmatch(rf"(.+?)(?: ,)?(?: sorted| ordered)? (?:{rule})", words):
                    words, options[field] = match[1], value
    return words, options


def _each(words: str, context: Context) -> Group | None:
    """The same goal for every member. The longest start of the sentence that names a group is taken."""
    if re.fullmatch("(clear|tidy|clean)( up| off)? the (desk|table)( up)?", words):
        raise refusal('it was not told where things go, as in "put everything in the box"')
    words = re.sub("^(?:clear|tidy) the (?:desk|table) (?=in|on)", "put everything ", words)
    verb, *rest = words.split()
    for end in range(len(rest) - 1, 0, -1):
        members = _members(" ".join(rest[:end]), context, loosely=bool(re.fullmatch(GATHER, verb)))
        if members is not None:
            onward = re.sub("^(away|up) (?=in|on)", "", " ".join(rest[end:]))
            onward = onward.replace("their handles", "its handle").replace("their sides", "its side")
            steps = parse(typed(f"{re.sub(f'^({GATHER})$', 'put', verb)} {EACH} {onward}"))
            if len(steps) > 1:
                raise refusal('it takes one goal for a group; say "then" before the next')
            others = [reference.model_dump() for reference in steps[0].goal.objects[1:]]
            members["leave_out"] = [*members.get("leave_out", []), *others]
            return Group(typed(words), ArrangeArguments(pattern="list", **members), steps[0].text)
    return None


def _members(phrase: str, context: Context, *, loosely: bool = False) -> dict[str, Any] | None:
    """None unless the words name several objects, and nothing else."""
    phrase, _, exceptions = re.sub(" (except for|but not|apart from|but) ", " except ", phrase).partition(
        " except "
    )
    members: dict[str, list[Any]] = {}
    for field, listed in (("objects", phrase), ("leave_out", exceptions)):
        for item in re.split(" , and | and | , ", listed.strip(" ,")) if listed else ():
            if field == "objects" and (kind := _kind(item, loosely)):
                members.setdefault("kinds", []).append(kind)
            elif name := noun_of(item):
                members.setdefault(field, []).append({"name": name})
            elif item in ("it", "that") and context.focus is not None:
                members.setdefault(field, []).append({"name": context.it})
            else:
                return None
    return members if "kinds" in members or len(members.get("objects", ())) > 1 else None


def _kind(words: str, loosely: bool) -> str | None:
    if re.fullmatch(rf"(?:{ALL})(?: on the (?:table|desk))?", words):
        return EVERYTHING
    match = re.fullmatch(rf"((?:all|both|each)(?: of)? |every )?(?:(?:the|my) (?:(?:{COUNT}) )?)?(.+)", words)
    if match is None or re.match(rf"({COUNT}|some|any|a few|several) ", match[2]):
        return None
    *describing, noun = match[2].split()
    is_one = noun_of(f"the {match[2]}") is not None
    if is_one and not (match[1] or (loosely and noun in MASS_NOUNS)):
        return None
    stems = [
        noun,
        IRREGULAR.get(noun),
        re.sub("(?<!ook)ies$", "y", noun),
        re.sub("(?<=[xh])es$|(?<=ss)es$|s$", "", noun),
    ]
    names = (noun_of(" ".join(["the", *describing, stem])) for stem in stems if stem)
    return next(filter(None, names), None)
