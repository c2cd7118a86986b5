"""What moves nothing: teaching a name, asking about the past, and replying to the robot's question."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from sofar_agent.language import lexicon
from sofar_agent.language.names import one_object
from sofar_agent.language.patterns import Words, after, fits, meaning, replaced
from sofar_agent.language.phrases import named, parse_referent
from sofar_agent.language.referent import IT, Referent
from sofar_agent.language.templates import Rule, Slots, first_reading
from sofar_agent.language.tokens import as_typed, written_words
from sofar_agent.planners.local import Call, Response, Turn
from sofar_agent.planners.offline.commands.grammar.joints import bare
from sofar_agent.planners.offline.context import Context, limited_words

MAX_NAME_WORDS = 4

_DROPPING = "no|neither|none|cancel|never mind|nevermind|forget (it|that)|skip it"
_AGREEING = "yes|yeah|yep|correct|right|ok|that one"
_TELL_ME = "[tell me|do you (remember|know)]"
_DEEDS = f"""
    {_TELL_ME} what (did you (do|move)|you did|have you (done|moved|been doing))
    [so far|last|earlier|today|before]
"""
_WHEREABOUTS = f"""
    {_TELL_ME} where (was|were) <a> [before|earlier|originally|at first|at the (start|beginning)]
        [you moved it];
    {_TELL_ME} where (is|'s) <a> [at]; {_TELL_ME} where <a> (was|is);
    {_TELL_ME} where did (you|i) (put|leave|move|find) <a>; {_TELL_ME} where did <a> (go|start|come from);
    what (is|'s) <a> (sitting|standing|resting|lying) (on|in);
    {_TELL_ME} what (happened to|did you do with) <a>
"""


@dataclass(frozen=True)
class Remark:
    calls: list[Call]
    answer: Callable[[dict[str, Any]], dict[str, Any]] | None = None
    """From the first call's result to the arguments of the closing `answer`."""
    teaches: str | None = None

    def respond(self, turn: Turn) -> Response:
        if self.answer and turn.results:
            return Response([("answer", self.answer(turn.results[0]))])
        return Response(self.calls)


def read_teaching(text: str, context: Context) -> Remark | None:
    """Read "the red mug is my cup", "call it Bob" or "never move the riser"."""
    slots: Slots = {
        "a": lambda words: one_object(context.numbered(words)),
        "definite": lambda words: slots["a"](words) if fits("the|this|that|it|object", words[:1]) else None,
        "owned": lambda words: words if _owned_kind(words) else None,
        "word": lambda words: words if len(words) == 1 and words[0].isalnum() else None,
        "words": lambda words: words if len(words) <= MAX_NAME_WORDS and "".join(words).isalnum() else None,
    }
    rules: list[Rule[Remark]] = [
        ("[remember [that]] <a> (is|'s) <owned>", lambda a, owned: _stated(a, owned, context)),
        (
            "[remember [that]] <owned> is <definite>",
            lambda owned, definite: _stated(definite, owned, context),
        ),
        ("<a> (is|'s) (called|named) <words>", lambda a, words: _teaching(context.name(a), words)),
        ("(call|name) <definite> <owned>", lambda definite, owned: _stated(definite, owned, context, False)),
        ("(never|do not [ever]) (move|touch) <a>", lambda a: _mobility(context.name(a), movable=False)),
        ("<a> (may|can) be moved [again|now]", lambda a: _mobility(context.name(a), movable=True)),
        ("(call|name) <definite> <word>", lambda definite, word: _teaching(context.name(definite), word)),
    ]
    return first_reading(rules, slots, bare(limited_words(text)))


def read_recall(text: str, context: Context) -> Remark | None:
    """Read "what did you do?" or "where was the mug?"."""
    words = bare(context.words(text))
    asked = first_reading([(_WHEREABOUTS, lambda a: a)], {"a": one_object}, words)
    if asked is None and not fits(_DEEDS, words):
        return None
    arguments = {"object": {"name": context.name(asked)}} if asked else {}
    return Remark([("recall", arguments)], lambda told: {"text": told["text"], "measurements": [told["id"]]})


def read_reply(text: str, context: Context) -> Remark | None:
    """Read a reply to the robot's question, which drops the request or says which object it meant."""
    pending = context.pending
    if pending and fits(_DROPPING, written_words(text)):
        return Remark([("answer", {"text": "All right. I have dropped that request."})])
    if not pending or pending["phrase"] is None:
        return None
    key = _chosen_id(written_words(text), pending["ids"])
    words = after("[no [,]] [i mean|i meant] [use|take]", bare(context.words(text)))
    chosen = named(("object", key)) if key else _chosen(words, parse_referent(pending["phrase"]))
    if chosen in (None, IT):
        return None
    meant = {"name": pending["phrase"], "object": {"name": str(chosen)}, "lasting": False}
    return Remark([("remember", meant), ("plan_subtasks", {"steps": pending["steps"]})])


def _owned_kind(words: Words) -> Words:
    """The "red cup" of "my red cup" or of "Anna's red cup"."""
    kind = words[1:] if words[0] in ("my", "our") else words[2:] if words[1:2] == ("'s",) else ()
    return kind if len(kind) < MAX_NAME_WORDS and "".join(kind).isalnum() else ()


def _stated(referent: Referent, name: Words, context: Context, may_be_new: bool = True) -> Remark:
    """Teach a name such as "my cup". "This is my cup" means the cup last spoken of, or else the only one."""
    kind = one_object(("the", *_owned_kind(name))) if referent == IT else None
    focus_kind = parse_referent(context.focus_name or "").head
    is_other = kind is not None and kind.head in lexicon.NOUNS and kind.head != focus_kind
    if kind and (context.focus is None or (is_other and may_be_new)):
        referent = kind
    return _teaching(context.name(referent), name)


def _teaching(object_name: str, name: Words) -> Remark:
    call = ("remember", {"name": as_typed(name), "object": {"name": object_name}})
    return Remark([call], _confirmation, teaches=as_typed(name))


def _mobility(object_name: str, *, movable: bool) -> Remark:
    call = ("remember", {"name": object_name, "object": {"name": object_name}, "movable": movable})
    words = "may move" if movable else "will never move"
    return Remark([call], lambda told: {"text": f"I {words} the {told['name']}."})


def _confirmation(remembered: dict[str, Any]) -> dict[str, Any]:
    return {"text": f'I will call object {remembered["id"]} "{remembered["name"]}".'}


def _chosen_id(written: Words, ids: list[int]) -> str | None:
    """The id that a bare "3" or "yes" gives. The tokenizer would take such words for courtesy."""
    if len(ids) == 1 and fits(_AGREEING, written):
        return str(ids[0])
    return written[0] if len(written) == 1 and written[0].isdecimal() else None


def _chosen(words: Words, asked: Referent) -> Referent | None:
    """The object that a reply such as "number 3", "the left one" or "the red one" picks."""
    number = after("[object|number|no .] [#]", words)
    if len(number) == 1 and number[0].isdecimal():
        return named(("object", *number))
    which = after("[the] [one] [(on|to|at) the]", words)
    if selector := meaning(lexicon.SELECTORS, which[:-1] if which[-1:] == ("one",) else which):
        return replace(named((*asked.attributes, asked.head)), selector=selector)
    return one_object(replaced(words, "one", asked.head))
