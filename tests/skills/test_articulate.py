from dataclasses import replace

import numpy as np
import pytest
from support import oracle_agent, thing, true_state

from sofar_agent.sim import truth
from sofar_agent.sim.objects.cabinets import jointed
from sofar_agent.sim.robots.arms import named_body
from sofar_agent.sim.scenes import SceneObject, load_scene
from sofar_agent.sim.sensors import cameras
from sofar_agent.skills.recovery import recover
from sofar_agent.spatial.poses import UP, make_pose, spin


@pytest.fixture(autouse=True)
def coarse_cameras(monkeypatch):
    """Pictures take most of the time."""
    monkeypatch.setattr(cameras, "FIXED_LENS", cameras.FIXED_LENS.resized(520))
    monkeypatch.setattr(cameras, "WRIST_LENS", cameras.WRIST_LENS.resized(320))


def chest(**changes):
    model = jointed("chest", 0)
    model = replace(model, parts=(replace(model.parts[0], **changes),))
    return [SceneObject("chest", model, make_pose(spin(UP, 0.3), (0.52, 0, 0)))]


def test_a_can_is_put_in_a_shut_drawer_which_is_then_closed():
    with oracle_agent(load_scene("drawers")) as agent:
        result = agent.run("Put the can in the top drawer and close it")
        state = true_state(agent)
    assert result.status == "success", result.message
    assert max(state["cabinet"].openings.values()) < 0.01
    assert state["cabinet"].shape.outside(state["can"].shape.vertices).max() < 0
    assert state["can"].shape.bottom > 0.18


def test_after_a_stop_in_mid_pull_recovery_lets_go_and_leaves_the_lid_as_it_is():
    robot = named_body("panda-suction", chest())
    world = truth.world_of(robot)
    angle = world.joint_value(world.part_bodies[0]["lid"])
    with oracle_agent([], robot=robot) as agent:
        world.on_step.append(lambda: angle[0] > 0.5 and agent.stop())
        assert agent.run("Open the lid").status == "stopped"
        assert robot.effector.state().holding
        world.on_step.pop()
        agent.reset()
        stopped_at = angle[0]
        recover(agent._cell)
        assert agent._cell.arm.is_home
    assert angle[0] == pytest.approx(stopped_at, abs=0.03)
    assert not robot.effector.state().holding


def test_a_locked_lid_ends_the_pull_at_the_force_limit(monkeypatch):
    monkeypatch.setattr(
        "sofar_agent.skills.ledger.GoalRecord.may_retry", property(lambda self: not self.attempts)
    )
    objects = chest(travel=1e-4)
    with oracle_agent(objects) as agent:
        result = agent.run("Open the lid")
        state = true_state(agent)["chest"]
    assert result.status == "failed"
    assert "did not give way to 35 N" in result.message
    assert state.touches == {"table"}
    assert state.mesh_to_world == pytest.approx(objects[0].mesh_to_world, abs=0.003)


def test_a_lid_that_falls_shut_during_a_later_step_is_measured_again_and_reopened():
    with oracle_agent([*chest(), thing("can", 0.4, 0.35)]) as agent:
        world, slams = truth.world_of(agent.robot), [0.0]
        angle = world.joint_value(world.part_bodies[0]["lid"])

        def slam(stage, line):
            if "Setting down" in line and slams:
                angle[0] = slams.pop()

        agent._cell.log.progress = slam
        result = agent.run("Open the lid, then move the can 6 cm towards me")
    assert (result.status, [goal.attempts for goal in result.goals]) == ("success", [2, 1]), result.message
    assert angle[0] > np.radians(60)
