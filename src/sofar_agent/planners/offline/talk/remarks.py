"""What moves nothing: teaching a name, asking about the past, and replying to the robot's question."""

import re
from typing import Any

from sofar_agent.graphs.state import Pending
from sofar_agent.language import lexicon
from sofar_agent.planners.offline.commands.names import head
from sofar_agent.planners.offline.talk.words import Context, bare, name_of, noun_of, plain, typed, with_names

Call = tuple[str, dict[str, Any]]

OWNED = r"(?:my|our|\w+ 's)(?: [\w-]+){1,3}"
THIS = "(?:this|that|it)(?: one)?"
_TEACHINGS = (
    rf"(?:remember (?:that )?)?(?P<object>.+?) (?:is|'s) (?P<name>{OWNED})",
    rf"(?:remember (?:that )?)?(?P<name>{OWNED}) is (?P<object>the .+|object \d+|{THIS})",
    r"(?P<object>.+?) (?:is|'s) (?:called|named) (?P<name>\w+(?: \w+){0,3})",
    rf"(?:call|name) (?P<object>{THIS}|object \d+|the .+?) (?P<name>{OWNED}|\w+)",
)
_PAST = (
    r"where (?:was|were) (?P<a>.+?)(?: before| earlier| originally| at first| at the (?:start|beginning))?"
    r"(?: you moved it)?|where did (?:you (?:put|leave|move|find) (?P<b>.+)|(?P<c>.+) (?:go|start|come from))"
    r"|where (?:is|'s) (?P<d>.+?)|what (?:happened to|did you do with) (?P<e>.+)"
)
_DEEDS = (
    r"what (?:did you (?:do|move)|have you (?:done|moved|been doing))"
    r"(?: so far| last| earlier| today| before)?"
)


def read_teaching(text: str, context: Context) -> Call | None:
    words = bare(plain(text))
    for match in filter(None, (re.fullmatch(rule, words) for rule in _TEACHINGS)):
        name, pointed = typed(match["name"]), re.fullmatch(THIS, match["object"])
        # "This is my cup" means the cup last spoken of, or else the only one.
        kind = noun_of(f"the {re.sub(r'^(my|our|.* .s) ', '', match['name'])}") if pointed else None
        is_other = kind and head(kind) in lexicon.NOUNS and head(kind) != head(context.focus_name or "it")
        if (
            kind
            and re.fullmatch(OWNED, match["name"])
            and (context.focus is None or (is_other and " is " in words))
        ):
            return "remember", {"name": name, "object": {"name": kind}}
        if thing := name_of("it" if pointed else with_names(match["object"], context.names), context):
            return "remember", {"name": name, "object": {"name": thing}}
    return None


def read_recall(text: str, context: Context) -> Call | None:
    words = re.sub("^(tell me|do you (remember|know)) ", "", bare(with_names(plain(text), context.names)))
    words = re.sub("^where (.+) (was|is)$", r"where \2 \1", words).replace("what you did", "what did you do")
    if re.fullmatch(_DEEDS, words):
        return "recall", {}
    match = re.fullmatch(_PAST, words)
    name = match and name_of(next(filter(None, match.groups())), context)
    return ("recall", {"object": {"name": name}}) if name else None


def is_dropping(text: str) -> bool:
    return bool(
        re.fullmatch(r"\W*(no|neither|none|cancel|never ?mind|forget (it|that)|skip it)\W*", text.lower())
    )


def read_choice(text: str, pending: Pending, context: Context) -> str | None:
    """The name of the object that a reply such as "the left one" or "3" picks."""
    words = re.sub("^(no ,? ?|i meant? |use |take )+", "", bare(with_names(plain(text), context.names)))
    if pending["phrase"] is None:
        return None
    if (
        re.fullmatch(r"\W*(yes|yeah|yep|correct|right|ok|that one)\W*", text.lower())
        and len(pending["ids"]) == 1
    ):
        return f"object {pending['ids'][0]}"
    if number := re.fullmatch(r"(?:(?:object|number|no \.) )?(?:# )?(\d+)", words) or re.fullmatch(
        r"\s*(\d+)\W*", text
    ):
        return f"object {number[1]}"
    noun = pending["phrase"].split()[-1]
    words = re.sub(r"^(?:the )?(?:one )?(?:on|to|at) the (left|right)$", r"the \1 one", words)
    words = re.sub(
        r"\b(?:(big)ger|(small|tall|short|near)er)\b", lambda m: "biggest" if m[1] else f"{m[2]}est", words
    )
    words = re.sub(
        r"^(?:the )?(left|right|\w+est|\w+ most)$", r"the \1 one", words.replace("larger", "largest")
    )
    return noun_of(re.sub(r"\bone\b", noun, words))
