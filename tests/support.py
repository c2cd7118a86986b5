"""Small scenes, scripted models and stand-in plugins that several tests share."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult

from sofar_agent.agent.assembly import robot_cell
from sofar_agent.agent.settings import load_settings
from sofar_agent.agent.wiring import build_models
from sofar_agent.control.gate import Gate
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.memory.run_log import RunLog
from sofar_agent.motion.robots.hands import box_corners
from sofar_agent.sim import truth
from sofar_agent.sim.generators import generate
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.spatial.poses import UP, make_pose, spin
from sofar_agent.spatial.scene_graph import Body, SceneGraph, Workspace
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.words import Viewer

SHARED = Path(__file__).parents[2] / "shared"
needs_scans = pytest.mark.skipif(not (SHARED / "data/objects").is_dir(), reason="the real scans are absent")
LYING = spin((1, 0, 0), np.pi / 2)


def thing(kind, x, y, *, yaw=0.0, lying=False, z=0.0, id=None):
    rotation = spin(UP, yaw) @ (LYING if lying else np.eye(3))
    return SceneObject(id or kind, generate(kind, 0, typical=True), make_pose(rotation, (x, y, z)))


def can_and_box():
    return [thing("can", 0.45, 0.15), thing("box", 0.55, -0.05)]


def oracle_agent(objects, *, oracles=("masks", "names", "orientation"), model=None, robot=None, **settings):
    """Naming and orientation are answered from truth, so that a test is quick and about the rest."""
    robot = robot or simulated_panda(objects)
    return EvaluatedAgent(robot, Conditions(load_settings(**settings), oracles), model)


def arm_cell(robot, **changes):
    """A workcell that has had its first look. Keywords replace its models. Directions are by shape alone."""
    settings, gate, log = load_settings(read_print=False), Gate(), RunLog()
    models = replace(build_models(settings, None, gate, log), **changes)
    cell = robot_cell(robot, settings, models, gate, log)
    cell.observer.look()
    return cell


def true_state(agent):
    return truth.watch(truth.world_of(agent.robot), 0.3)


def centers(agent):
    return np.array([item.shape.center for item in truth.snapshot(truth.world_of(agent.robot)).values()])


def calls(*pairs):
    return AIMessage(
        "", tool_calls=[{"name": n, "args": a, "id": f"call{i}"} for i, (n, a) in enumerate(pairs)]
    )


def goal(name, relation, reference):
    return {
        "object": {"name": name},
        "position": [{"relation": relation, "references": [{"name": reference}]}],
    }


def move(name, relation, reference):
    return [("compute_transform", goal(name, relation, reference)), ("execute_motion", {"goal": "latest"})]


class Scripted(BaseChatModel):
    """Gives its replies in order, and the last one for ever."""

    replies: list
    requests: list = []  # noqa: RUF012 (Pydantic copies it)

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        reply = self.replies[min(len(self.requests), len(self.replies) - 1)]
        self.requests.append(messages)
        message = AIMessage(reply) if isinstance(reply, str) else reply.model_copy()
        return ChatResult(generations=[ChatGeneration(message=message)])


class SizeDetector:
    """A plugin for tests of the command line: the box is the tall thing, and the can the short one."""

    def score(self, phrases, proposals, marked):
        names = ["box" if proposal.points[:, 2].max() > 0.12 else "can" for proposal in proposals]
        return np.array([[float(phrase == name) for name in names] for phrase in phrases])


def block(center_xy, size=(0.05, 0.05, 0.1), bottom=0.0, label="block"):
    """A perceived box: points all over its surface."""
    rng, half = np.random.default_rng(0), np.array(size) / 2
    points = rng.uniform(-1, 1, (2500, 3))
    points[np.arange(2500), rng.integers(3, size=2500)] = rng.choice([-1, 1], 2500)
    points = np.concatenate([points * half, box_corners(np.array([[-half, half]]))])
    points += (*center_xy, bottom + half[2])
    return Body(label, points, Shape.of(points))


def graph_of(*bodies):
    return SceneGraph(dict(enumerate(bodies, 1)), Workspace((0.16, 0.86), (-0.5, 0.5)), Viewer(np.eye(3)[0]))
