"""Teaching a direction: "no, the other end is the head", and listing or forgetting what was taught."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language import lexicon
from sofar_agent.language.names import one_object
from sofar_agent.language.patterns import Cursor, Words, after, fits, meaning, trimmed
from sofar_agent.language.referent import IT, Referent
from sofar_agent.language.templates import Rule, Slots, first_reading
from sofar_agent.language.tokens import as_typed
from sofar_agent.planners.local import Call, Response, Turn
from sofar_agent.planners.offline.commands.grammar.joints import bare
from sofar_agent.planners.offline.commands.requests import read_request
from sofar_agent.planners.offline.context import Context, limited_words
from sofar_agent.spatial.words import OPPOSITES

MAX_PHRASE_WORDS = 3
TWO_ENDS = {
    "head": ("tail", "feet", "handle"),
    "nose": ("tail",),
    "handle": ("tip", "blade"),
    "toe": ("heel",),
    "front": ("rear",),
    "top": ("base", "underside"),
    "bottom": ("cap", "lid", "opening"),
}
"""Parts that lie opposite each other, beside `OPPOSITES`."""

_IS = "(is|'s|are)"
_END = "(end|side|face|part|bit)"
_NO = """
    (no|nope|nah|not quite|[(that|it) (is|'s)] [the] (wrong|not right) [end|side|way [round|around]] (,|.)
        |you (have|got) [got] it (wrong|backward|the wrong way (round|around))) [,|.]
"""
_YES = "(yes|yeah|yep|correct|[that (is|'s)] right) [,|.]"
_STATING = "(actually|in fact|remember [that]|note [that]|learn [that]|right now|currently|at the moment) [,]"
_POINTS = f"""
    (points|point|faces|face
        |{_IS} [now|currently|actually] [pointing|facing|the (end|side) [pointing|facing]])
"""
_SIDE = "[to|towards|on|at] [the|my]"
_WAYS = {
    "left": f"{_SIDE} left [side]",
    "right": f"{_SIDE} right [side]",
    "front": "[to|towards|at|(nearest|closest) [to]] (me|us)|(to|towards|at) the front|forward",
    "back": "away [from (me|us)]|farthest from (me|us)|(to|towards|at) the back|backward",
    "up": "[straight] (up|upward)|on top|at the top",
    "down": "[straight] (down|downward)|underneath|(at|on) the bottom",
}
_TAUGHT = "(what|everything|anything|all|the (lesson|lessons)) [that] i [have] (taught|told|showed) you"


@dataclass(frozen=True)
class Teaching:
    calls: list[Call]

    def respond(self, turn: Turn) -> Response:
        """The reply itself says what was learned or forgotten, whichever planner made the calls."""
        if not turn.results:
            return Response(self.calls)
        result, (_, arguments) = turn.results[-1], self.calls[-1]
        if "lessons" not in result:
            return Response([("answer", {"text": "I have moved nothing."})])
        has_forgotten = arguments.get("forget") and result["lessons"]
        return Response(
            [("answer", {"text": "You can teach me again." if has_forgotten else result["text"]})]
        )


def read_lesson(text: str, context: Context) -> Teaching | None:
    """Read a sentence that says which end is which, or that asks about such lessons."""
    if calls := first_reading(_ABOUT_LESSONS, _SLOTS, bare(limited_words(text))):
        return Teaching(calls)
    if text.rstrip().endswith("?"):
        return None
    mood, words = _opening(context.words(text))
    calls = _Reader(context, mood).read(words)
    if calls and mood is None and _is_an_order(context.words(text), calls[0][1]["phrase"], context):
        return None
    return Teaching(calls) if calls else None


def pointed_phrase(text: str) -> str | None:
    """The "head" of "this is the head", which needs a place to be pointed at."""
    rules: list[Rule[str]] = [
        (f"(this|that) {_END} [here] {_IS} (the|its) <p>; (this|that|here) {_IS} its <p>", lambda p: p),
        (
            f"""(this|that|here) {_IS} the <part>;
            (the|its) <part> {_IS} (here|there|[at|on] (this|that) {_END})""",
            lambda part: part,
        ),
    ]
    return first_reading(rules, _SLOTS, _opening(limited_words(text))[1])


def _opening(words: Words) -> tuple[str | None, Words]:
    """Whether the words deny, agree or state a fact, and the clause that follows."""
    cursor, moods = Cursor(after("[oh|ah|oops|hey|sorry|wait] [,]", words)), []
    while mood := cursor.choose({"no": _NO, "yes": _YES, "stating": _STATING}):
        moods.append(mood)
    if cursor.rest[-1:] == ("now",) or cursor.rest[-2:] == ("now", "."):
        moods.append("stating")
    rest = cursor.rest
    while rest[-1:] in ((".",), (",",), ("now",)):
        rest = rest[:-1]
    return next(iter(moods), None), trimmed(rest)


def _is_an_order(words: Words, phrase: str, context: Context) -> bool:
    """A bare "the mug's handle faces me" states a goal, unless that arrow has just been shown."""
    if phrase not in context.shown_phrases:
        with suppress(NotUnderstoodError):
            return bool(read_request(words))
    return False


@dataclass(frozen=True)
class _Reader:
    context: Context
    mood: str | None

    def read(self, words: Words) -> list[Call] | None:
        other, that = f"[the] (other|opposite) ({_END}|one)", f"(that|this) [{_END}|one]"
        rules: list[Rule[list[Call]]] = [
            (
                f"""{other} {_IS} <owned>; (it|that) {_IS} {other} [that|which] {_IS} <owned>;
                <owned> {_IS} [at|on] {other}; <owned> {_POINTS} the (other|opposite) way [round|around]""",
                self._other_end,
            ),
            # "The other one" and "the other side" may mean another object, or another place for it.
            (f"[(it|that) {_IS}] [the] (other|opposite|wrong) end", self._the_shown_is_wrong),
            (f"(it|that) {_IS} upside down", self._upside_down),
            (f"({that}|it) {_IS} <owned> [and] not (the|its) <p>", self._is_not),
            (f"{that} {_IS} <owned>", partial(self._that_end, is_end=fits(_END, words[1:2]))),
            (f"<owned> {_IS} at <xyz>", lambda owned, xyz: [self._teach(*owned, at=xyz)]),
            (
                f"<owned> {_POINTS} <ways>; the <ways> {_END} {_IS} <owned>",
                lambda owned, ways: self._pointing(owned, ways, words),
            ),
            (
                f"the {_END} [that {_IS}] [pointing|facing] <ways> {_IS} <owned>",
                lambda owned, ways: [self._teach(*owned, points=ways)],
            ),
        ]
        return first_reading(rules, _SLOTS, words)

    def _other_end(self, owned: tuple[Referent, str]) -> list[Call] | None:
        owner, phrase = owned
        shown = self._only_shown
        if shown and phrase != shown and _are_two_ends(phrase, shown):
            return None  # It may as well agree with the arrow.
        return [self._teach(owner, phrase, reverse=True)] if _is_part(phrase) or phrase == shown else None

    def _the_shown_is_wrong(self) -> list[Call] | None:
        shown = self._only_shown
        return [self._teach(IT, shown, reverse=True)] if shown else None

    def _upside_down(self) -> list[Call] | None:
        is_correction = self.mood == "no" and "top" in self.context.shown_phrases
        return [self._teach(IT, "top", points=["down"])] if is_correction else None

    def _is_not(self, owned: tuple[Referent, str], p: str) -> list[Call] | None:
        """Read "that is the tail, not the head", in which "that" is where the head was taken to be."""
        owner, phrase = owned
        if not (_is_part(p) or p in self.context.shown_phrases) or phrase == p:
            return None
        if p not in self.context.shown_phrases and phrase in self.context.shown_phrases:
            return None  # It may as well agree with the arrow.
        named, reversed_ = self._teach(owner, phrase, arrow_of=p), self._teach(owner, p, reverse=True)
        return [reversed_] if OPPOSITES.get(p) == phrase else [named, *[reversed_] * _are_two_ends(phrase, p)]

    def _that_end(self, owned: tuple[Referent, str], *, is_end: bool) -> list[Call] | None:
        owner, phrase = owned
        if not (is_end or _is_part(phrase) or phrase in self.context.shown_phrases):
            return None
        if phrase in self.context.shown_phrases and self.mood in ("no", "yes"):
            how = {"reverse": True} if self.mood == "no" else {"arrow_of": phrase}
            return [self._teach(owner, phrase, **how)]
        if self.mood == "no" and (shown := self._only_shown):
            return self._is_not(owned, shown)
        raise NotUnderstoodError(
            f'I cannot tell which end you mean. Say which way it points: "its {phrase} is facing left". '
            "In a browser, you can click on that end first."
        )

    def _pointing(self, owned: tuple[Referent, str], ways: list[str], words: Words) -> list[Call] | None:
        """With no owner, "the can is on the left" and "the lid is on top" may speak of objects."""
        owner, phrase = owned
        is_fixed = phrase.split()[-1] in {*lexicon.FIXED_PARTS, "side"}
        has_owner = owner != IT or "its" in words
        is_known = phrase in self.context.shown_phrases or is_fixed or (has_owner and _is_part(phrase))
        is_named = has_owner and (self.mood is not None or "its" in words)
        return [self._teach(owner, phrase, points=ways)] if is_known or is_named else None

    @property
    def _only_shown(self) -> str | None:
        phrases = self.context.shown_phrases
        return phrases[0] if len(phrases) == 1 else None

    def _teach(self, owner: Referent, phrase: str, **how: Any) -> Call:
        """With no owner named, it is the object whose arrow was shown, or else the one last spoken of."""
        shown = self.context.shown
        if (
            owner == IT
            and shown
            and (shown["is_latest"] or ("points" not in how and phrase in shown["phrases"]))
        ):
            name = f"object {shown['key']}"
        else:
            name = self.context.name(owner)
        return "teach_direction", {"object": {"name": name}, "phrase": phrase, **how}


def _are_two_ends(first: str, second: str) -> bool:
    return second in (OPPOSITES.get(first), *TWO_ENDS.get(first, ())) or first in TWO_ENDS.get(second, ())


def _is_part(phrase: str) -> bool:
    return phrase.split()[-1] in {*lexicon.PARTS, "side"}


def _phrase(words: Words) -> str | None:
    is_plain = len(words) <= MAX_PHRASE_WORDS and "".join(words).isalpha()
    has_stray = any(word in lexicon.NOT_NAMES and word not in lexicon.PARTS | {"side"} for word in words)
    return as_typed(words) if is_plain and not has_stray else None


def _owned(words: Words) -> tuple[Referent, str] | None:
    rules: list[Rule[tuple[Referent, str]]] = [
        ("the <p> (of|on) <a>; <a> 's <p>", lambda a, p: (a, p)),
        ("(the|its) <p>", lambda p: (IT, p)),
    ]
    return first_reading(rules, {"a": one_object, "p": _phrase}, words)


def _ways(words: Words) -> list[str] | None:
    halves = " ".join(words).split(" and ")
    ways = [meaning(_WAYS, half.split()) for half in halves]
    return [way for way in ways if way] if len(ways) <= 2 and all(ways) else None


def _xyz(words: Words) -> list[float] | None:
    numbers = [word for word in words if word != ","]
    is_place = len(numbers) == 3 and all(one.lstrip("-").replace(".", "", 1).isdecimal() for one in numbers)
    return [float(number) for number in numbers] if is_place else None


def _about(owned: tuple[Referent, str] | None = None, *, forget: bool = False) -> list[Call]:
    owner, phrase = owned or (IT, None)
    arguments = {"phrase": phrase, "name": None if owner == IT else owner.name, "forget": forget}
    return [("taught_directions", {key: value for key, value in arguments.items() if value})]


def _forget_all() -> None:
    raise NotUnderstoodError(
        'Name what to forget, as in "forget what I taught you about the head". To forget everything, run '
        "`sofar lessons --forget-all`."
    )


_SLOTS: Slots = {
    "p": _phrase,
    "part": lambda words: phrase if (phrase := _phrase(words)) and _is_part(phrase) else None,
    "owned": _owned,
    "ways": _ways,
    "xyz": _xyz,
}
_ABOUT_LESSONS: list[Rule[list[Call]]] = [
    (f"(forget|unlearn) ({_TAUGHT}|the (lesson|lessons)) (about|on) <owned>", partial(_about, forget=True)),
    (f"(forget|unlearn) ({_TAUGHT}|all [the|your] lessons)", _forget_all),
    ("(what|which directions) (have i taught|did i teach) you about <owned>", _about),
    (
        """(what|which directions) (have i taught|did i teach) you [so far];
        (list|show) [me] (the|your) lessons""",
        _about,
    ),
]
