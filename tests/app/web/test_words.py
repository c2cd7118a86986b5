import json

import pytest
from support import block

from sofar_agent.app.chat.lines import Line
from sofar_agent.app.web import transcript as transcripts
from sofar_agent.app.web.board import Board
from sofar_agent.app.web.pointing import with_clicked
from sofar_agent.app.web.suggestions import suggest
from sofar_agent.planners.offline.planner import mode_of, why_unread


@pytest.mark.parametrize(
    ("typed", "clicked", "meant"),
    [
        ("this one", [3], "object 3"),
        ("Put this in that bowl.", [3, 1], "Put object 3 in object 1."),
        ("Put the apple next to this red can of soup", [3], "Put the apple next to object 3"),
        ("Move this left of the box", [3], "Move object 3 left of the box"),
        ("Turn it so that the handle points right", [3], "Turn object 3 so that the handle points right"),
        ("Put it in that", [3, 1], "Put object 3 in object 1"),
        ("Put it in that", [3], "Put it in object 3"),
        ("Take this and put it on that", [3, 1], "Take object 3 and put it on object 1"),
        ("Put the mug that is red behind that", [3], "Put the mug that is red behind object 3"),
        ("Put these in that", [3, 1, 2], "Put object 3 and object 1 in object 2"),
        ("Is that upright?", [3], "Is object 3 upright?"),
    ],
)
def test_a_click_takes_the_place_of_this(typed, clicked, meant):
    assert with_clicked(typed, clicked) == (meant, clicked)


@pytest.mark.parametrize("typed", ["Put the can in the bowl", "After that, turn the mug this way"])
def test_a_click_that_no_word_points_to_is_left_out(typed):
    assert with_clicked(typed, [3]) == (typed, [])


SIZES = {1: (0.2, 0.06, 0.06), 2: (0.1, 0.08, 0.09), 3: (0.07, 0.07, 0.07), 4: (0.16, 0.16, 0.06)}
SHAPES = {key: block((key, 0), size).shape for key, size in SIZES.items()}


@pytest.mark.parametrize(
    ("names", "walks", "among"),
    [
        ({1: "bottle", 2: "mug", 3: "apple", 4: "bowl"}, False, "Put the apple in the bowl"),
        ({1: "bottle", 2: "mug"}, False, "Stand the bottle upright"),
        ({2: "can", 3: "can"}, False, "Move object 1 10 cm to the left"),
        ({1: "sofa", 2: "chair"}, True, "Go to the front of the sofa"),
    ],
)
def test_suggestions_suit_the_scene_and_need_no_model(names, walks, among):
    texts = suggest(SHAPES, names, moves=not walks, walks=walks)
    assert among in texts
    for text in texts:
        is_question = mode_of(text) == "ask"
        assert why_unread(text, is_question=is_question, walks=walks, taught={}, has_arm=not walks) is None


def test_a_turns_steps_are_one_entry_and_old_entries_go(monkeypatch, tmp_path):
    monkeypatch.setattr(transcripts, "SHOWN_ENTRIES", 3)
    board, report = Board(), tmp_path / "001" / "report.html"
    transcript = transcripts.Transcript(board)
    for line in (
        Line("notice", "Hello"),
        Line("you", "Go"),
        Line("detail", "Looking"),
        Line("tool", "[grasp]"),
    ):
        transcript.add(line)
    assert json.loads(board.news({}))["entry/3"] == {
        "kind": "work",
        "text": "Looking",
        "steps": "Looking\n[grasp]",
    }
    transcript.add(Line("good", "It is done.", "success", report=report))
    entries = list(json.loads(board.news({})).values())
    assert [entry["text"] for entry in entries] == ["Go", "Steps", "It is done."]
    assert transcript.reports == {entries[-1]["report"]: report}
