from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.planners.offline.context import Context
from sofar_agent.planners.offline.questions.reading import read_query
from sofar_agent.planners.offline.questions.sorting import is_question
from sofar_agent.scene.measuring.spec import MeasureArguments


def _cases():
    meant = None
    for line in (Path(__file__).parent / "readings.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("= "):
            meant = line[2:]
        elif line and not line.startswith("#"):
            yield line, meant


CASES = dict(_cases())
UNDERSTOOD = [text for text, meant in CASES.items() if meant != "declined"]


def reading(text):
    try:
        query = read_query(text, Context())
    except NotUnderstoodError:
        return "declined"
    MeasureArguments.model_validate(query.arguments({}))

    def listed(things):
        return " + ".join(thing.name + (f"/{thing.part}" if thing.part else "") for thing in things)

    parts = [
        query.form,
        query.kind,
        listed(query.objects),
        query.references and f"> {listed(query.references)}",
    ]
    parts += [f"{name}={value}" for name, value in query.settings.items()]
    return " ".join(filter(None, [*parts, query.place and f"place={query.place}", "|".join(query.ways)]))


def test_every_wording_is_read_as_it_is_meant_or_declined():
    assert {text: got for text, meant in CASES.items() if (got := reading(text)) != meant} == {}


def test_a_name_of_several_words_stays_whole():
    def renamed(text):
        return text.replace("mug", "pudding box").replace("bowl", "red tennis ball")

    cases = {renamed(text): renamed(meant) for text, meant in CASES.items() if "bowl" in text}
    assert {text: got for text, meant in cases.items() if (got := reading(text)) != meant} == {}


def test_every_wording_is_taken_for_a_question():
    assert [text for text in CASES if not is_question(text)] == []


@pytest.mark.parametrize(
    "text",
    [
        "Can you put the mug left of the bowl?",
        "could you please stand the bottle upright?",
        "Put the mug where the bowl is",
        "Move the can to the left, would you?",
        "How about putting the apple in the bowl?",
        "Why don't you flip the cup?",
        "Is it possible to move the mug behind the bowl?",
        "Do you mind moving the mug to the left?",
        "Hey, can you move the mug, which is on the left, to the plate?",
        "Put the mug, which is red, on the plate",
        "mug on the plate?",
        "a) put the mug on the plate b) flip the cup",
        "the left one",
        "",
    ],
)
def test_a_command_is_no_question_however_politely_it_is_put(text):
    assert not is_question(text)


@given(st.sampled_from(UNDERSTOOD), st.sampled_from(["not", "never", "if", "except", "yesterday"]), st.data())
def test_a_word_that_changes_the_meaning_is_never_dropped(text, word, data):
    words = text.split()
    words.insert(data.draw(st.integers(1, len(words))), word)
    assert reading(" ".join(words)) == "declined"


@given(st.text(max_size=80) | st.lists(st.sampled_from(" ".join(CASES).split()), max_size=12).map(" ".join))
def test_any_text_is_read_or_declined(text):
    assert isinstance(is_question(text), bool)
    assert reading(text).split()[0] in (
        "declined",
        "number",
        "way",
        "truth",
        "pick",
        "wins",
        "members",
        "exists",
    )
