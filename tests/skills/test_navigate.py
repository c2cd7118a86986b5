import re

import numpy as np
import pytest
from rooms import go2, piece, walking_agent
from support import Scripted

from sofar_agent import Agent
from sofar_agent.evals.benchmarks.navigation import faults, wanted_stance
from sofar_agent.sim import room_truth

TASK = "Go to the front of the microwave"
MICROWAVE = piece("microwave", 2.2, 0.3, 170)


def test_a_run_stopped_on_its_way_holds_still_and_resumes_in_a_new_agent(tmp_path):
    agent = walking_agent(go2(MICROWAVE))
    room = agent.robot.clock
    room.on_step.append(lambda: room.stance[0] > 0.4 and agent.stop())
    result = agent.run(TASK, out=tmp_path)
    assert result.status == "stopped" and result.resumable
    assert np.abs(room.velocity).max() < 0.05 and room.stance[0] < 0.6

    agent = walking_agent(go2(MICROWAVE))
    result = agent.resume(tmp_path)
    assert (result.status, [goal.attempts for goal in result.goals]) == ("success", [2])
    assert faults(agent.robot.clock, wanted_stance(MICROWAVE, "front")) == []


def test_success_is_measured_so_an_object_that_was_moved_is_followed():
    agent = walking_agent(go2(MICROWAVE))
    room = agent.robot.clock
    room.on_step.append(
        lambda: 0.4 < room.stance[0] < 0.5 and room_truth.carry(room, "microwave", np.array([3.2, -0.6, 3]))
    )
    result = agent.run(TASK)
    assert (result.status, len(result.goals)) == ("success", 1)
    assert faults(room, wanted_stance(room.objects[0], "front")) == []


def test_a_dry_run_and_a_refused_approval_move_nothing():
    asked = []
    agent = walking_agent(go2(MICROWAVE), approve=asked.append)
    assert agent.run(TASK, dry_run=True).status == "planned" and not asked
    assert agent.run(TASK).status == "stopped" and [motion.kind for motion in asked] == ["look"]
    assert not agent.robot.clock.stance.any()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Stand behind the fridge", "no room"),
        ("Go to the sofa", "no sofa"),
        ("Put the mug on the fridge", "no arm"),
    ],
)
def test_what_cannot_be_done_is_refused_with_its_cause(text, cause):
    result = walking_agent(go2(piece("fridge", 3.6, 0))).run(text, dry_run=True)
    assert result.status == "refused" and cause in result.message


def test_steps_follow_each_other_and_a_thing_without_a_front_is_gone_next_to():
    agent = walking_agent(go2(MICROWAVE, piece("table", 0.5, -1.6)), extra_views=False)
    result = agent.run("Go to the microwave, then stand next to the table")
    assert result.status == "success"
    assert ["front" in goal.text for goal in result.goals] == [True, False]
    assert 0.9 < np.hypot(*agent.robot.clock.stance[:2] - (0.5, -1.6)) < 1.6


def test_a_model_is_told_of_a_room_and_only_of_tools_that_the_base_has():
    model = Scripted(replies=["Done.", "Done."])
    with Agent(robot=go2(MICROWAVE), model=model) as agent:
        agent.run(TASK, dry_run=True)
    system, *_, nudge = model.requests[-1]
    assert "navigate_to" in system.text and "navigate_to" in nudge.text
    told = " ".join(message.text for message in model.requests[-1])
    assert not re.search(r"\b(arm|table|compute_transform|execute_motion)\b", told)
