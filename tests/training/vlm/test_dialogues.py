import json
import shutil

import numpy as np
import pytest
from support import block, graph_of

from sofar_agent import InputError
from sofar_agent.app.cli import main
from sofar_agent.evals.benchmarks.goals import check_gradable, figures, grade
from sofar_agent.evals.datasets.dialogues import Row, read_rows
from sofar_agent.planners.tuned.dialogue import read_findings, read_search
from sofar_agent.training.vlm import dialogues as building
from sofar_agent.training.vlm.requests import draw_dialogue
from sofar_agent.training.vlm.scenes import Scene, Thing
from sofar_agent.training.vlm.wordings import Speaker, wordings

MUG = Thing("mug", ("top", "handle"))
SCENE = Scene(
    None,
    graph_of(*(block(xy) for xy in ((0.4, -0.2), (0.6, 0.2), (0.4, 0), (0.6, 0)))),
    {1: MUG, 2: MUG, 3: Thing("bowl", ("top",), "red"), 4: Thing("fork", ("tines",))},
)


def drawn(held_out, count=300):
    speaker = Speaker(np.random.default_rng(0), held_out)
    return [draw_dialogue(SCENE, speaker) for _ in range(count)]


@pytest.mark.parametrize("held_out", [False, True])
def test_the_planner_can_read_every_reply_that_is_taught(held_out, tmp_path):
    every = drawn(held_out)
    check_gradable([Row("", tmp_path, one.turns, one.kind) for one in every], tmp_path)
    assert {one.kind for one in every} == {"position", "orientation", "both", "twins", "refusal"}
    for first, names, found, _ in (one.turns for one in every if len(one.turns) == 4):
        assert [sought.name for sought in read_search(names)] == list(read_findings(found))
        assert all(name in first.lower() for name in read_findings(found)) and "{" not in first


def test_a_twin_is_the_one_that_the_words_choose():
    goals = {"leftmost mug": "1", "rightmost mug": "2", "nearest mug": "2", "farthest mug": "1"}
    twins = [
        one.turns for one in drawn(False) if one.kind == "twins" and one.turns[1].startswith("find every")
    ]
    chosen = [(key, turns[3]) for turns in twins for words, key in goals.items() if words in turns[0]]
    assert len(chosen) > 5 and all(goal.startswith(f"move {key};") for key, goal in chosen)


def test_no_held_out_wording_is_trained_on():
    trained = {text for texts in wordings(False).values() for text in texts}
    assert all(texts and not trained & set(texts) for texts in wordings(True).values())


def test_a_build_that_was_cut_off_makes_only_what_is_missing(dialogues, tmp_path, monkeypatch, capsys):
    folder, made, draw = shutil.copytree(dialogues, tmp_path / "copy"), [], building.draw_scene
    for name in ("dialogues.json", "scenes/train-00001.json"):
        (folder / name).unlink()
    monkeypatch.setattr(building, "draw_scene", lambda rng: made.append(1) or draw(rng))
    command = ["data", "dialogues", "--count", "4", "--per-scene", "2", "--out", str(folder), "--json"]
    assert main(command) == 0 and len(made) == 1
    assert json.loads(capsys.readouterr().out)["rows"] == str(folder / "dialogues.json")
    rows = json.loads((folder / "dialogues.json").read_text())
    assert rows == json.loads((dialogues / "dialogues.json").read_text()) and len(rows) == 4
    assert (folder / rows[0]["image"]).is_file() and rows[0]["conversations"][0]["value"].startswith(
        "<image>\n"
    )
    assert main([*command, "--seed", "1"]) == 2 and "--seed 0" in capsys.readouterr().out


def test_rows_from_elsewhere_are_read_or_refused_by_cause(dialogues, tmp_path):
    shutil.copy(dialogues / "scenes/train-00000.jpg", tmp_path / "a.JPG")
    turns = [{"from": "human", "value": "What?\n<image>"}, {"from": "gpt", "value": "That."}]

    def read(**row):
        text = json.dumps([{"image": "a.JPG", "conversations": turns} | row], indent=1)
        (tmp_path / "rows.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
        return read_rows(tmp_path / "rows.json")

    assert read()[0].turns == ("What?", "That.")
    with pytest.raises(InputError, match=r"b\.jpg, which does not exist"):
        read(image="b.jpg")
    with pytest.raises(InputError, match="must take turns"):
        read(conversations=turns[::-1])


def test_grading_forgives_order_and_nothing_else(dialogues):
    turns = (
        "Do it",
        "find mug, fork, bowl",
        "mug: 1; fork: 4; bowl: 3",
        "move 1; place between 4 3; point top up",
    )
    row = Row("0", dialogues / "scenes/train-00000.jpg", turns, "both")
    replies = {
        None: ("find bowl, mug, fork", "move 1; point top up; place between 3 4"),
        "names": ("find mug", turns[3]),
        "object": (turns[1], "move 3; place between 4 1; point top up"),
        "direction": (turns[1], "move 1; place between 4 3"),
        "refusal": (turns[1], "cannot"),
        "unreadable": (turns[1], "The mug is red."),
    }
    records = [grade(lambda _, told, pair=pair: pair[len(told) // 2], row) for pair in replies.values()]
    assert [record["stage"] for record in records] == list(replies)
    assert (figures(records)["successes"], figures(records)["given_names"]["successes"]) == (1, 2)
