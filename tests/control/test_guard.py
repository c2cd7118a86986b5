"""The arm stops for what no camera showed, and leaves alone what is not its to move."""

from dataclasses import replace

import numpy as np
import pytest
from support import centers, oracle_agent, thing, true_state

from sofar_agent.control.caution import CAUTIOUS_M_S, LOW_M
from sofar_agent.errors import CollisionError, NoGraspError
from sofar_agent.evals.benchmarks.hazards import _hazard
from sofar_agent.sim import truth
from sofar_agent.sim.robots.arms import named_body
from sofar_agent.skills.place.skill import Place
from sofar_agent.spatial.poses import make_pose

DOWN = np.diag([1.0, -1.0, -1.0])
MIDDLE = np.array([0.5, 0.0, 0.0])


def hazard(kind, spot=MIDDLE):
    return _hazard(kind, spot, np.random.default_rng(0))


@pytest.mark.parametrize("stereo", [False, True])
def test_the_arm_backs_off_from_an_unseen_post_and_then_goes_round_it(stereo):
    robot = named_body("panda", [hazard("missed")], stereo=stereo)
    with oracle_agent(None, robot=robot) as agent:
        cell, world, forces = agent._cell, truth.world_of(robot), []
        cell.observer.look()
        cell.arm.move_to(make_pose(DOWN, (0.35, 0, 0.08)), cell.scene.graph())
        world.on_step.append(lambda: forces.append(np.linalg.norm(truth.push_on(world, "hazard"))))
        with pytest.raises(CollisionError, match="met something"):
            cell.arm.move_line((0.3, 0, 0))
        assert max(forces) > 10 and forces[-1] == 0
        (obstacle,) = cell.scene.graph().obstacles
        assert obstacle.covers(MIDDLE) > 0
        forces.clear()
        cell.arm.go_home(cell.scene.graph())
        assert max(forces) == 0


def test_a_load_that_meets_something_is_not_dropped():
    post = hazard("missed")
    with oracle_agent([thing("can", 0.5, -0.25), thing("box", 0.5, 0.33), post]) as agent:
        world, falls = truth.world_of(agent.robot), []
        world.on_step.append(
            lambda: agent.robot.effector.state().holding or falls.append(-world.velocity_of(0)[2])
        )
        result = agent.run("Put the can to the left of the box")
        can = true_state(agent)["can"]
    assert max(falls) < 0.3 and can.touches == {"table"}
    assert (result.status == "success") == (can.shape.center[1] > 0.1), result.message


@pytest.mark.parametrize("spot", [(0.5, 0.0), (0.62, 0.25), (0.35, -0.3)])
def test_a_glass_that_gives_no_depth_is_an_obstacle_until_it_has_gone(spot):
    glass = hazard("glass", np.array(spot))
    robot = named_body("panda", [glass, thing("can", 0.65, -0.15)], stereo=True)
    with oracle_agent(None, robot=robot) as agent:
        cell, world = agent._cell, truth.world_of(robot)
        cell.observer.look()
        corners = truth.snapshot(world)["hazard"].shape.vertices
        obstacles = cell.scene.graph().obstacles
        assert np.min([shape.outside(corners) for shape in obstacles], axis=0).max() < 0.01
        assert max(shape.level_radius for shape in obstacles) < 0.12
        truth.put(world, "hazard", np.array([0.95, 0.6]))
        world.sleep(0.1)
        cell.observer.look()
        assert not cell.scene.graph().obstacles


def test_holes_on_gloss_and_at_edges_are_no_obstacles():
    objects = [
        replace(thing("can", 0.5, -0.1), finish="glossy"),
        thing("box", 0.5, 0.15),
        thing("mug", 0.65, 0),
    ]
    with oracle_agent(None, robot=named_body("panda", objects, stereo=True)) as agent:
        cell = agent._cell
        cell.observer.look()
        cell.observer.inspect(1)
        assert not cell.scene.graph().obstacles


@pytest.mark.parametrize("kind", ["heavy", "bolted"])
def test_what_is_in_the_way_stays_if_it_proves_heavy_or_fixed(kind):
    with oracle_agent([thing("apple", 0.45, -0.25), hazard(kind)]) as agent:
        result = agent.run("Put the apple in the middle of the table")
        state = true_state(agent)
    assert result.status == "failed" and "fixed, or heavier than 1 kg" in result.message
    assert state["hazard"].mesh_to_world[:3, 3] == pytest.approx(MIDDLE, abs=0.01)


def test_what_the_user_said_never_to_move_is_neither_cleared_away_nor_moved():
    with oracle_agent([thing("apple", 0.45, -0.25), thing("can", 0.5, 0)]) as agent:
        chat = agent.converse()
        assert "never move" in chat.say("Never move the can").message
        for request in ("Put the apple in the middle of the table", "Move the can 10 cm to the left"):
            assert "never to move" in chat.say(request).message
        assert true_state(agent)["can"].shape.center[:2] == pytest.approx(MIDDLE[:2], abs=0.005)
        assert "may move" in chat.say("The can may be moved again").message
        assert not agent._cell.memory.fixed


def test_a_vacuum_does_not_show_in_the_force():
    robot = named_body("panda-suction", [thing("box", 0.5, 0)])
    with oracle_agent(None, robot=robot) as agent:
        free_n = robot.arm.force()
        assert agent.run("Pick up the box").status == "success"
        weight_n = 9.81 * truth.world_of(robot).objects[0].model.mass_kg
        assert np.linalg.norm(robot.arm.force() - free_n) == pytest.approx(weight_n, abs=1)


def test_what_the_workspace_lists_as_fixed_stays():
    robot = named_body("panda", [thing("apple", 0.45, -0.25), thing("can", 0.5, 0)])
    with oracle_agent(
        None, robot=replace(robot, workspace=replace(robot.workspace, fixed=("can",)))
    ) as agent:
        result = agent.run("Put the apple in the middle of the table")
    assert result.status == "refused" and "never to move" in result.message


@pytest.mark.episodes
def test_a_neighbour_that_leaves_the_fingers_no_room_is_moved_and_put_back():
    ring = [(0.5 + 0.071 * np.cos(turn), 0.071 * np.sin(turn)) for turn in np.arange(4) * np.pi / 2]
    cans = [thing("can", *place, id=f"can {index}") for index, place in enumerate(ring)]
    with oracle_agent([thing("apple", 0.5, 0), *cans]) as agent:
        before = centers(agent)
        result = agent.run("Move the apple 20 cm to the left")
        after = centers(agent)
    assert result.status == "success" and "back where it was" in result.message, result.message
    assert after[1:] == pytest.approx(before[1:], abs=0.02)


@pytest.mark.episodes
def test_a_neighbour_that_cannot_go_back_fails_the_goal(monkeypatch):
    def refuse(skill, cell, goal):
        raise NoGraspError("There is no grasp.")

    monkeypatch.setattr(Place, "undo", refuse)
    ring = [(0.5 + 0.071 * np.cos(turn), 0.071 * np.sin(turn)) for turn in np.arange(4) * np.pi / 2]
    cans = [thing("can", *place, id=f"can {index}") for index, place in enumerate(ring)]
    with oracle_agent([thing("apple", 0.5, 0), *cans]) as agent:
        result = agent.run("Move the apple 20 cm to the left")
    assert result.status == "failed" and "back where it was" in result.message, result.message


def test_the_hand_is_slow_while_it_is_low_and_quick_above_that():
    with oracle_agent([]) as agent:
        cell, world, tool = agent._cell, truth.world_of(agent.robot), []
        cell.observer.look()
        world.on_step.append(lambda: tool.append((world.now(), *cell.arm.tcp_to_world()[:3, 3])))
        for place in ((0.5, -0.3, 0.5), (0.5, -0.3, 0.1), (0.5, 0.1, 0.1)):
            cell.arm.move_to(make_pose(DOWN, place), cell.scene.graph())
    steps = np.diff(tool, axis=0)
    speeds, is_low = np.linalg.norm(steps[:, 1:], axis=1) / steps[:, 0], np.array(tool)[1:, 3] < LOW_M - 0.02
    assert speeds[is_low].max() < 1.15 * CAUTIOUS_M_S < speeds[~is_low].max() / 2


def test_a_push_on_the_forearm_is_felt():
    robot = named_body("panda", [])
    world, free_n = truth.world_of(robot), robot.arm.force()
    world.data.body("link5").xfrc_applied[1] = 30.0
    world.sleep(0.5)
    assert np.linalg.norm(robot.arm.force() - free_n) == pytest.approx(30, abs=2)
