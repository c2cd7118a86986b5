"""Opening and closing: "shut the microwave", "put the can in the drawer and close it"."""

import re
from typing import Any

from sofar_agent.planners.offline.talk.words import Context, name_of

OPENS = "open up|open|pull open|slide open|swing open|lift open"
CLOSES = "close up|close|shut|push shut|slide shut"
SHIFTS = "pull|push|slide|swing|lift|flip|draw"
ARTICULATING_VERBS = f"open|close|shut|{SHIFTS}"
PLACES = {
    "top": "top|top most|topmost|upper|uppermost|highest|first",
    "middle": "middle|centre|center|central",
    "bottom": "bottom|bottom most|bottommost|lower|lowest|last",
    "left": "left|left hand|leftmost|left most",
    "right": "right|right hand|rightmost|right most",
}
PART = rf"(?:(?:open|closed) )?(?:(?P<which>{'|'.join(PLACES.values())}) )?"
KIND = "(?P<part>drawer|door|lid)"
END = r"(?= (?:[.,?]|and|then|again|afterwards|after|now|please)(?!\S)|$)"

_ACTIONS = (
    (rf"(?:{OPENS}) (?P<what>.+?)(?: up)?", "open"),
    (rf"(?:{CLOSES}) (?P<what>.+?)(?: up)?", "close"),
    (rf"(?:{SHIFTS}) (?P<what>.+) open", "open"),
    (rf"(?:{SHIFTS}) (?P<what>.+) (?:shut|closed)", "close"),
    (r"(?:pull|slide|draw) (?:out (?P<what>.*drawer\b.*)|(?P<same>.*drawer\b.*) out)", "open"),
    (r"(?:push|slide) (?:in (?P<what>.*drawer\b.*)|(?P<same>.*drawer\b.*?)(?: back)? in)", "close"),
)
_PARTS = (
    rf"(?:the |its )?{PART}{KIND}(?: (?:of|on|in) (?P<owner>.+))?",
    rf"(?P<owner>.+) 's {PART}{KIND}",
    rf"(?:the )?{PART}(?P<owner>.+) {KIND}",
)
_STOWING = re.compile(
    r"(?<!\S)(?P<put>(?:put|place|drop|set|move|stand|lay|store) (?:(?!(?:[.,?]|and|then) )\S+ )+?)"
    r"(?:(?:in|into|inside) (?:(?P<drawer>the (?!open )(?:\S+ ){0,4}?drawer(?: of the \S+)?)|it)|inside)"
    + END
)
_DRAWER = re.compile(r"(?<!\S)the (?:(?!the )\S+ ){0,4}?drawer(?: of the \S+)?(?!\S)")
_CLOSING_IT = re.compile(rf"(?<!\S)(?:close|shut) (?:it|the drawer){END}")


def read_articulation(words: str, context: Context) -> tuple[str, dict[str, Any]] | None:
    """The tool call that one clause asks for, if it opens or closes something."""
    for pattern, action in _ACTIONS:
        if match := re.fullmatch(f"(?:{pattern})(?: again| fully| completely| all the way)?", words):
            what = match["what"] or match["same"]
            # What was last handled may be what went into the drawer, so "it" is whatever stands open.
            target = {} if (action, what) == ("close", "it") else _target(what, context)
            if target is not None:
                return "articulate", {"action": action, **target}
    return None


def spelled_out(words: str) -> str:
    """The request, with a drawer opened before anything goes into it, and named when it is closed."""
    done, rest = "", words
    while match := _STOWING.search(rest):
        done, rest = done + rest[: match.start()], rest[match.end() :]
        earlier = [found[0] for found in _DRAWER.finditer(done) if not found[0].startswith("the open ")]
        drawer = match["drawer"] or (earlier[-1] if earlier else None)
        target = drawer and _target(drawer, Context())
        if not drawer or not target:
            done += match[0]
            continue
        is_open = f"open {drawer}" in done.rpartition("close ")[2].rpartition("shut ")[2]
        which = f"{target['which']} " if "which" in target else ""
        done += f"open {drawer} , then " * (not is_open) + f"{match['put']}in the open {which}drawer"
        rest = _CLOSING_IT.sub(f"close {drawer}", rest, count=1)
    return done + rest


def _target(words: str, context: Context) -> dict[str, Any] | None:
    match = next(filter(None, (re.fullmatch(pattern, words) for pattern in _PARTS)), None)
    said = match.groupdict() if match else {"owner": words}
    target: dict[str, Any] = {"part": said["part"]} if match else {}
    for place, synonyms in PLACES.items():
        if said.get("which") in synonyms.split("|"):
            target["which"] = place
    if said["owner"] is None:
        return target
    name = name_of(said["owner"], context)
    return None if name is None else target | {"object": {"name": name}}
