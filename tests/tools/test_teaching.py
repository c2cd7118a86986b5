"""What the user teaches in a conversation is kept, and what a model says of its own is not."""

import numpy as np
import pytest
from support import oracle_agent, thing

from sofar_agent import TaskError
from sofar_agent.agent.settings import load_settings
from sofar_agent.app.web.board import matrix
from sofar_agent.app.web.camera import world_to_clip
from sofar_agent.app.web.pointing import Spot
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.sim.robots.panda import simulated_panda

HAMMER = {"name": "hammer"}


def agent_with(folder, yaw=0.0):
    """With no yaw, the hammer's head points along +x, which is to the front. The arm stays at home."""
    robot = simulated_panda([thing("hammer", 0.5, 0.1, yaw=yaw)])
    conditions = Conditions(load_settings(cameras="front"), ("masks", "names", "orientation"))
    return EvaluatedAgent(robot, conditions, lessons=folder)


def head_of(agent):
    return agent.call("predict_semantic_orientation", object=HAMMER, phrases=["head"]).directions["head"]


@pytest.mark.episodes
def test_a_correction_in_a_chat_holds_for_a_new_agent_and_pose_until_it_is_forgotten(tmp_path):
    with agent_with(tmp_path) as agent, agent.converse() as chat:
        chat.say("Which way does the head of the hammer point?")
        reply = chat.say("No, the other end is the head")
        assert reply.status == "success" and "points away from you" in reply.message
        assert "I have kept that" in reply.message
    with agent_with(tmp_path, yaw=np.pi / 2) as agent, agent.converse() as chat:
        assert head_of(agent).sure and head_of(agent).vector == pytest.approx([0, -1, 0], abs=0.2)
        assert "the head of the hammer" in chat.say("What have I taught you?").message
        assert "forgotten" in chat.say("Forget what I taught you about the head").message
        assert head_of(agent).vector == pytest.approx([0, 1, 0], abs=0.2)
    assert not any(tmp_path.iterdir())


def test_a_click_teaches_and_a_model_s_own_correction_is_not_kept(tmp_path):
    box = agent_with(tmp_path)._engine.box
    box.call("set_direction", {"object": HAMMER, "phrase": "head", "reverse": True})
    assert not any(tmp_path.iterdir())

    view, grip = world_to_clip(box.cell.scene.overview), np.array([0.42, 0.1, 0.02])
    x, y, _, depth = view @ [*grip, 1]
    point = Spot(at=(x / depth, y / depth), projection=matrix(view)).point_among(box.cell.scene.all_points())
    assert point == pytest.approx(grip, abs=0.02)
    with pytest.raises(TaskError, match="not on the hammer"):
        box.call("teach_direction", {"object": HAMMER, "phrase": "hilt", "at": [0, 0, 1]})
    taught = box.call("teach_direction", {"object": HAMMER, "phrase": "hilt", "at": point.tolist()})
    assert taught.vector == pytest.approx([-1, 0, 0], abs=0.2) and len(list(tmp_path.iterdir())) == 1


def test_an_evaluated_agent_has_no_lessons(tmp_path):
    box = oracle_agent([thing("hammer", 0.5, 0.1)], cameras="front", lessons=tmp_path)._engine.box
    box.call("teach_direction", {"object": HAMMER, "phrase": "head", "points": ["left"]})
    assert "only until this run ends" in box.cell.learned[0] and not any(tmp_path.iterdir())
