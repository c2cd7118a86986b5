"""The example's skill gets everything from the executor, with no code of its own for any of it."""

import ast
import asyncio
import json
import runpy
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from pydantic import BaseModel
from support import Scripted, calls, centers, thing

from sofar_agent import Agent, InputError, TaskError, plugins
from sofar_agent.app.inside import recording_calls
from sofar_agent.sim import truth
from sofar_agent.sim.robots.panda import simulated_panda

EXAMPLE = Path(__file__).parents[2] / "examples/04_own_skill.py"
Push = runpy.run_path(str(EXAMPLE))["Push"]
PUSH = {"object": {"name": "object 1"}, "direction": "front", "distance_m": 0.08}


def pushing_agent(skill=Push, **keywords):
    robot = simulated_panda([thing("can", 0.45, 0.1)])
    model = Scripted(replies=[calls(("push", PUSH)), *keywords.pop("then", ()), "Done."])
    return Agent(robot=robot, model=model, detector="support:SizeDetector", skills=[skill()], **keywords)


def test_the_example_is_short_and_imports_only_public_names():
    source = EXAMPLE.read_text()
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.ImportFrom)]
    ours = {node.module: {name.name for name in node.names} for node in imports if "sofar" in node.module}
    assert len(source.splitlines()) <= 100
    assert ours.pop("sofar_agent") == {"Agent"}
    assert ours.pop("sofar_agent.plugins") <= set(plugins.__all__)
    assert not ours


def test_it_is_offered_to_a_vlm_approved_verified_and_reported(tmp_path):
    asked = []
    with pushing_agent(approve=lambda motion: not asked.append(motion)) as agent:
        result = agent.run("Push the can towards me", out=tmp_path)
        assert centers(agent)[0, :2] == pytest.approx([0.53, 0.1], abs=0.02)
        recalled = agent.call("recall", object={"name": "object 1"})
    assert result.status == "success", result.message
    assert result.message.startswith("Done: ") and "distance from the target" in str(result.goals[0].checks)
    (motion,) = asked
    assert motion.text == result.goals[0].text and len(motion.path) > 10
    assert motion.ghost[:, 0].mean() == pytest.approx(0.53, abs=0.02)
    assert "before I moved it" in recalled.text
    assert json.loads((tmp_path / "run.json").read_text())["result"]["goals"][0]["met"]


def test_a_plan_that_is_not_approved_moves_nothing():
    with pushing_agent(approve=lambda motion: False) as agent:
        before = centers(agent)
        assert agent.run("Push the can").status == "stopped"
        assert centers(agent) == pytest.approx(before, abs=1e-3)


def test_a_stopped_push_resumes_in_another_agent_towards_the_same_point(tmp_path):
    with pushing_agent() as agent:
        world = truth.world_of(agent.robot)
        world.on_step.append(lambda: centers(agent)[0, 0] > 0.48 and agent.stop())
        assert agent.run("Push the can", out=tmp_path).status == "stopped"
    with (
        Agent(robot=simulated_panda([thing("can", 0.45, 0.1)])) as without,
        pytest.raises(InputError, match="'push'"),
    ):
        without.resume(tmp_path)
    with pushing_agent() as agent:
        result = agent.resume(tmp_path)
        assert centers(agent)[0, 0] == pytest.approx(0.53, abs=0.02)
    assert (result.status, result.attempts) == ("success", 2), result.message


class FallsShort(Push):
    """Its first push goes nowhere."""

    tries = 0

    def execute(self, cell, goal, plan):
        self.tries += 1
        return super().execute(cell, goal, plan) if self.tries > 1 else None


def test_a_push_that_falls_short_is_tried_again_by_a_model_and_by_a_program():
    with pushing_agent(FallsShort, then=[calls(("push", PUSH))]) as agent:
        result = agent.run("Push the can")
    assert (result.status, result.attempts, len(result.goals)) == ("success", 2, 1)
    with pushing_agent(FallsShort) as agent:
        outcome = agent.call("push", **PUSH)
    assert (outcome.success, outcome.attempt) == (True, 2)


def test_it_is_served_over_mcp(tmp_path):
    client = pytest.importorskip("mcp").Client
    from sofar_agent.app.mcp.server import ToolServer
    from sofar_agent.app.mcp.station import Station

    async def push(server):
        async with client(server) as session:
            assert "push" in [tool.name for tool in (await session.list_tools()).tools]
            return await session.call_tool("push", PUSH)

    with (
        pushing_agent() as agent,
        recording_calls(agent, tmp_path) as kept,
        closing(ToolServer(Station(agent, *kept))) as served,
    ):
        assert json.loads(asyncio.run(push(served.server)).content[0].text)["success"]


class MovesTooEarly(Push):
    def plan(self, cell, goal):
        cell.arm.move_line((0, 0, 0.05))


def test_a_skill_cannot_move_while_it_plans():
    with pushing_agent(MovesTooEarly) as agent, pytest.raises(TaskError, match="while it was planning"):
        agent.call("push", **PUSH)


class Lift(Push):
    """Takes the can from above and sets it down at the target, with the builder's grip and release."""

    def plan(self, cell, goal):
        shape, steps = cell.scene.track(goal.subject).body.shape, cell.planner()
        steps.move_to("reach", plugins.make_pose(np.diag([1, -1, -1]), (*shape.center[:2], shape.top + 0.04)))
        steps.move_line("descend", (0, 0, -0.06), touching=[goal.subject])
        steps.grip(goal.subject)
        steps.move_line("lift", (0, 0, 0.04))
        steps.move_line("carry", (*(goal.target_xy - shape.center[:2]), 0))
        steps.move_line("lower", (0, 0, -0.039))
        steps.release()
        steps.move_line("retreat", (0, 0, 0.08), touching=[goal.subject])
        steps.go_home()
        return steps.build()


def test_what_a_skill_holds_at_a_stop_is_set_down_and_not_dropped(tmp_path):
    with pushing_agent(Lift, then=[calls(("push", PUSH))]) as agent:
        world, heights = truth.world_of(agent.robot), []
        start_m = centers(agent)[0, 2]
        world.on_step.append(lambda: centers(agent)[0, 2] > start_m + 0.03 and agent.stop())
        assert agent.run("Move the can", out=tmp_path).status == "stopped"
        world.on_step[-1] = lambda: heights.append((world.now(), centers(agent)[0, 2]))
        agent.reset()
        assert agent.resume(tmp_path).status == "success"
    times_s, heights_m = np.transpose(heights)
    assert np.min(np.diff(heights_m) / np.diff(times_s)) > -0.3


class Nothing(BaseModel):
    pass


def test_a_tool_that_moves_the_robot_finishes_a_run_and_says_that_nothing_was_measured():
    def nod(box, arguments):
        box.cell.arm.move_line((0, 0, 0.02))
        return arguments

    tool = plugins.Tool("nod", "Nod.", Nothing, Nothing, nod, ports=("arm",), moves=True)
    model = Scripted(replies=[calls(("nod", {})), "Done."])
    with Agent(robot=simulated_panda([]), model=model, tools=[tool]) as agent:
        result = agent.run("Nod")
    assert result.status == "success" and "nothing was measured" in result.message


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ([object()], "not a sofar_agent.plugins.Skill"),
        ([plugins.Skill], "lacks name"),
        ([Push, Push], "Two tools"),
    ],
)
def test_a_bad_skill_is_named(given, words):
    with pytest.raises(InputError, match=words):
        Agent(robot=simulated_panda([]), skills=given)
