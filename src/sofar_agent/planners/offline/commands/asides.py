"""What is said around a request: a preamble, a reason, a purpose, or the choice that is not wanted.

Such a clause may hold any words, so it is known by how it opens. It is set aside only if none of its words
could change the goal, or whether and when to act.
"""

from collections.abc import Iterator

from sofar_agent.language import lexicon
from sofar_agent.language.furniture import read_drawer
from sofar_agent.language.names import read_referent
from sofar_agent.language.patterns import Cursor, Words, after, fits, replaced, splits, trimmed
from sofar_agent.language.plurals import singular
from sofar_agent.planners.offline.commands.grammar.clause import VERBS
from sofar_agent.planners.offline.commands.grammar.joints import bare
from sofar_agent.planners.offline.commands.grammar.objects import located_object

MAX_ASIDE_WORDS = 16

_PARTS = "|".join(sorted(lexicon.PARTS | {"side"}))
_QUALITIES = "|".join(sorted(lexicon.ATTRIBUTES))
_HOLDERS = "|".join(sorted(lexicon.HOLDERS | {"drawer", "cabinet", "table"}))
_SO_I_CAN = "[around|round] [,] (so [that]|until) (i|we) can"
_SHOWN_PARTS = {
    f"{_SO_I_CAN} (read|see|grab|reach|hold|take|get at|get to) (the|its) ({_PARTS})": "{last}",
    f"{_SO_I_CAN} (read it|(read|see) what it says)": "label",
}
"""Purposes that are goals: the part is to face the speaker."""

_IS = """
    is|'s|are|was|were|looks|look|seems|keeps|keep|has|have|fell|rolled|got|might|could|will|does|do
    |worries|scares|bothers|annoys|blocks|makes|takes|wobbles|smells|gets
"""
_STATEMENT = f"""
    (i|we) (am|are|was|were|have|had|will|can not|do not|keep|hate|love|spilled|spilt|finished|forgot|bought
        |dropped|made|got|feel|(need|want|could use) [some|more|a bit of|a little|the] (room|space)
        |(need|want|would like) to (eat|drink|work|write|read|clean|wipe|tidy|cook|use|sit|make (room|space)))
    |(it|that|this|they|there|things|everything|you) ({_IS})|(what|such) a|someone|somebody|too much
    |(time for|[it 's] time to) (lunch|dinner|breakfast|a snack|tidy|clean)|(good|great|nice) (job|work)
"""
_PURPOSE = """
    so [that] (i|we|you|nobody|no one|nothing|my|people|there|the (cat|dog|kids|baby))
    |so [that] (it|they) (does not|do not|will not|can not|(is|'s|are)
    (safe|tidy|easier|out of|not in (the|my)))
    |because|since|as (i|we|it)|before (i|we|it|they|someone|somebody|anyone|my|the (cat|dog|kids|baby))
    |to (make|free up|clear|save|give me) [some|more] (room|space)|to (tidy|clean) up
    |for (later|safety|safekeeping|my|lunch|breakfast|dinner)
"""
_NO_MATTER = f"""
    [but|and] (be careful [with it]|careful|take your time|(do not|try not to) (drop|break) it
        |without (dropping|breaking) it
        |(let me know|tell me) (when|once) (you are|it 's|it is) (done|finished))
    |(rather than|instead of|[and|but] not) [in|into|on|onto] the
        (({_QUALITIES}|other|left|right|top|bottom) (one|{_HOLDERS})|{_HOLDERS})
"""
_CHANGES_THE_ORDER = lexicon.word_set("""
    if unless when whenever until once only except but instead rather mean meant should must ought supposed
    wait stop kidding joking never mind cancel forget no or then first after yet allowed forbidden say tell
    goes belongs prefer better wrong other one ones also count find
""")
_STATES_A_GOAL = (lexicon.ATTRIBUTES | lexicon.PARTS | lexicon.word_set("""
    left right behind between beside next near closer farther inside onto under upright upside side sideways
    facing faces pointing points cm mm inch degrees way flat lying standing open closed shut
"""))  # fmt: skip
_FIGURES_OF_SPEECH = "(in|out of) (the|my) way|(left|right) handed|long day|a little"
_POSTURES = lexicon.word_set("upside upright lying fell fallen over side down")
_ORDER = f"""
    ((,|.|and) [can you|could you]|you to) ({"|".join(VERBS.values())}|open|close|shut|give|hand|pass|do not)
    |(need|want|would like) (the|it)
"""


def with_parts_shown(words: Words) -> Words:
    """Spell out "so I can read the label" as the goal that it is."""
    for purpose, part in _SHOWN_PARTS.items():
        words = replaced(words, purpose, f"so that its {part} faces me")
    return words


def without_asides(words: Words) -> Iterator[Words]:
    """Each way to leave out an aside at the start, at the end or at both, the shortest aside first."""
    for request in (words, *_without_preamble(words)):
        if request != words:
            yield request
        yield from _without_ending(request)


def _without_preamble(words: Words) -> Iterator[Words]:
    for before, rest in splits(words):
        if rest[0] not in (",", ".", "so") or not rest[1:] or Cursor(rest[1:]).sees("[and] then"):
            continue
        remarks = [_remark(part) for part in " ".join(before).replace(" . ", " , ").split(" , ")]
        remarks = [remark for remark in remarks if remark]
        is_idle = remarks and all(_is_statement(remark) and _is_idle(remark) for remark in remarks)
        if is_idle and (request := _with_topic(after("[,|.] [so]", rest), remarks)):
            yield request


def _remark(text: str) -> Words:
    """A part of a preamble without its greeting. A part that is only a greeting gives no words."""
    words = after("[ok|ugh|oh|well] [so|because|since|as|and]", tuple(text.split()))
    return words if bare(words) and Cursor(words).sees(_STATEMENT) else bare(words)


def _without_ending(words: Words) -> Iterator[Words]:
    words = words[:-1] if words[-1:] in ((".",), ("?",)) else words
    for request, rest in reversed(list(splits(words))):
        aside = after(",|.", rest)
        is_reason = Cursor(aside).sees(_PURPOSE) or (aside != rest and _is_statement(aside))
        is_apart = _STATES_A_GOAL.isdisjoint(replaced(aside, _FIGURES_OF_SPEECH, ""))
        if fits(_NO_MATTER, aside) or (is_reason and is_apart and _is_idle(aside)):
            yield trimmed(request)


def _is_statement(words: Words) -> bool:
    return Cursor(words).sees(_STATEMENT) or bool(_subject(words))


def _subject(words: Words) -> Words:
    """The "the red mug" of "the red mug is dirty". "The mug is" alone may repeat a request, and has none."""
    for name, rest in splits(words):
        has_verb = fits("the|my|that|this|our", name[:1]) and rest[1:] and Cursor(rest).sees(_IS)
        if has_verb and (len(name) == 2 or located_object(name)):
            return name
    return ()


def _is_idle(words: Words) -> bool:
    """Whether a clause holds no order of its own, and no word that could limit one."""
    plain = replaced(words, "no (one|room|space)|do not (need|want|like|forget)|wrong (way|place|spot)", "")
    has_order = any(Cursor(rest).sees(_ORDER) for _, rest in splits(plain))
    return len(words) <= MAX_ASIDE_WORDS and not has_order and _CHANGES_THE_ORDER.isdisjoint(plain)


def _with_topic(request: Words, remarks: list[Words]) -> Words:
    """The request with its first "it" as the object that the preamble brought up. Nothing, if in doubt."""
    said = {singular(word) for remark in remarks for word in remark}
    topics = list(dict.fromkeys(name for remark in remarks for name in _topics(remark)))
    if said & _POSTURES and ({"flip", "invert"} & set(request) or {"turn", "over"} <= set(request)):
        return ()  # What a flip is for depends on how the thing lies.
    if any(topic[0] != "my" for topic in topics) and {"everything", "rest", "all"} & set(request):
        return ()  # The preamble may make an exception.
    at = next((at for at, word in enumerate(request) if word in ("it", "them", "its", "that")), None)
    if at is None or not (topics or said & lexicon.NOUNS):
        return request
    if _names(request[:at]) and {"and", "then", "so"} & set(request[:at]):
        return request  # It means what the request itself has named.
    is_about_part = said & lexicon.PARTS - {"edge", "top", "bottom"}
    if len(topics) != 1 or request[at] not in ("it", "them") or is_about_part:
        return ()
    return (*request[:at], *topics[0], *request[at + 1 :])


def _topics(words: Words) -> list[Words]:
    """The objects that a clause is about: its subject, or else all that it names."""
    if subject := _subject(words):
        return [] if fits(lexicon.TABLE, subject) else [subject]
    names = _names(words)
    return names[:1] if Cursor(words).sees("i do not (want|like)") else names


def _names(words: Words) -> list[Words]:
    cursor, names = Cursor(words), []
    while rest := cursor.rest:
        is_name = cursor.sees("the|my|this") and (read_drawer(cursor) or read_referent(cursor))
        if is_name and len(name := rest[: len(rest) - len(cursor.rest)]) > 1:
            names.append(name)
        elif not is_name:
            cursor.pop()
    return names
