"""The tuned planner, with its model's replies scripted."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import block, can_and_box, graph_of, oracle_agent, thing

from sofar_agent import Agent, InputError
from sofar_agent.agent import agent as agent_module
from sofar_agent.agent.settings import load_settings
from sofar_agent.errors import NotUnderstoodError, TaskError
from sofar_agent.planners.tuned.dialogue import findings, opening, read_findings, read_goal, read_search

FOUND = {"mug": [1, 3], "bowl": [2]}


@pytest.fixture
def planning(monkeypatch, tmp_path):
    def make(objects, *replies):
        def reply(picture, turns):
            heard.append(turns)
            return replies[len(turns) // 2]

        heard = []
        monkeypatch.setattr(agent_module, "load_tuned", lambda *_: reply)
        monkeypatch.setenv("SOFAR_MODEL", str(tmp_path))
        return oracle_agent(objects), heard

    return make


def test_the_model_chooses_between_twins_that_perception_named(planning, tmp_path):
    objects = [*can_and_box(), thing("can", 0.45, -0.25, id="twin")]
    agent, heard = planning(objects, "find every can", "which can")
    result = agent.run("Words that no grammar reads")
    assert (result.status, result.planner) == ("needs_input", f"the tuned model in {tmp_path}")
    cans = [key for key, body in agent.seen().items() if body.shape.level_radius < 0.04]
    left, right = sorted(cans, key=lambda key: _y(agent, key))
    assert heard[0][0].endswith("\nWords that no grammar reads")
    assert f"{left} left" in heard[1][2] and f"{right} right" in heard[1][2]


def _y(agent, key):
    return agent.seen()[key].shape.center[1]


def test_its_goal_is_planned_by_the_usual_tools(planning):
    agent, heard = planning(can_and_box(), "find can, box", "move 2; place left 1")
    result = agent.run("Can, box, left", dry_run=True)
    assert heard[1][2] == "can: 2; box: 1"
    assert result.status == "planned" and "can" in result.goals[0].text and "left" in result.goals[0].text


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        (["Sure! import os"], "no goal that I can use: 'Sure! import os'"),
        (["find can, hammer", "missing hammer"], "I see no hammer"),
    ],
)
def test_a_reply_that_is_no_goal_is_a_refusal_even_if_the_grammar_knows_the_words(planning, replies, cause):
    result = planning(can_and_box(), *replies)[0].run("Put the can left of the box")
    assert result.status == "refused" and cause in result.message
    assert "compute_transform" not in result.tool_calls


def test_a_path_chooses_a_local_planner_unless_there_is_a_server(tmp_path):
    assert not load_settings(model=tmp_path).uses_vlm
    assert load_settings(model=tmp_path, base_url="http://127.0.0.1:8000/v1").tuned_folder is None
    assert load_settings(model="Qwen/Qwen3-VL-8B").uses_vlm
    assert load_settings(model="./tuned").stored()["model"].endswith("/tuned")
    with pytest.raises(InputError, match=r"has no planner\.json"):
        Agent(model=str(tmp_path / "mistyped"))


def test_the_scene_graph_is_in_the_viewers_terms():
    graph = graph_of(block((0.61, -0.2)), block((0.4, 0)), block((0.41, 0.3), size=(0.05, 0.05, 0.2)))
    assert opening(graph, " Do\nit ").endswith(": 1: -20 10 10; 2: 0 -11 10; 3: 30 -10 20\nDo it")
    told = findings(graph, FOUND | {"7 up can": []})
    assert told == "mug: 1 left near small short, 3 right far big tall; bowl: 2; 7 up can: none"
    assert read_findings(told) == FOUND | {"7 up can": []}


def test_each_clause_becomes_its_part_of_the_goal():
    goal = read_goal("Move 3; place behind 2 gap 8 cm; point pour spout away 2.", FOUND)
    assert (goal.object.id, goal.object.name, goal.position[0].distance_m) == (3, "mug", 0.08)
    assert (goal.directions[0].phrase, goal.directions[0].target) == ("pour spout", "away_from")
    goal = read_goal("move 2; shift back 5 cm; turn 30 clockwise", {"bowl": [2]})
    assert (goal.position[0].relation, goal.position[0].direction, goal.turn_deg) == ("offset", "back", -30)


@pytest.mark.parametrize(
    "reply",
    [
        *(
            "move 1",
            "move 4; place left 2",
            "move 1; place under 2",
            "move 1; place between 2",
            "missing mug",
        ),
        *("move 1; place on 2; point top", "move 1; point top up", "move 2; place between 2 1", "which bowl"),
    ],
)
def test_a_goal_must_be_whole_and_about_what_was_found(reply):
    with pytest.raises(NotUnderstoodError):
        read_goal(reply, FOUND)


WORDS = [
    "find",
    "every",
    "move",
    "place",
    "point",
    "turn",
    "left",
    "mug",
    "1",
    "2",
    "0",
    "gap",
    "cm",
    ";",
    ",",
]


@given(st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=8), st.sampled_from(["", "move 1; "]))
def test_any_reply_is_read_or_refused(words, start):
    for read in (read_search, lambda reply: read_goal(reply, FOUND)):
        try:
            assert read(start + " ".join(words))
        except TaskError as error:
            assert len(str(error)) < 1500
