"""An arm with no physics, and a skill and a planner to match, for tests of what lets a robot move."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from support import Scripted, calls

from sofar_agent import Agent
from sofar_agent.hardware.cameras import StillCamera
from sofar_agent.hardware.ports import EffectorState
from sofar_agent.motion.paths.plan import Plan, Step
from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.plugins import Arguments, Check, Skill, SkillGoal
from sofar_agent.sim.robots.panda import simulated_panda

NOD_RAD = 0.001
"""Nod number n turns the last joint by n times this, and back."""


@cache
def _bare_table():
    with simulated_panda([], cameras=["front"]) as robot:
        return replace(robot, cameras={"front": StillCamera(robot.cameras["front"].capture(64))})


class PaperArm:
    """Is the arm, its hand and its clock. It outlives an agent, as a real arm does."""

    def __init__(self):
        self.model = _bare_table().arm.model
        self.begun, self.finished, self.on_step = [], [], []
        self.on_begin = self.midway = self.on_finish = lambda number: None
        self.last_duration_s = None

    def joints(self):
        return self.model.home.copy()

    def follow(self, trajectory, keep_going):
        number = round(np.ptp(trajectory.joints[:, -1]) / NOD_RAD)
        self.begun.append(number)
        self.on_begin(number)
        self.last_duration_s = trajectory.duration_s
        self.midway(number)
        if keep_going():
            self.finished.append(number)
            self.on_finish(number)

    def force(self):
        return None

    def stop(self):
        pass

    def command(self, command):
        pass

    def state(self):
        return EffectorState(self.model.hand.rest.joints, holding=False)

    def now(self):
        return 0.0

    def sleep(self, seconds):
        pass

    def save(self):
        return b"{}"

    def restore(self, saved):
        pass

    def robot(self, address=None):
        """With an address it counts as real."""
        simulation = None if address else self
        ports = {"arm": self, "effector": self, "clock": self, "simulation": simulation}
        return replace(_bare_table(), address=address, close=lambda: None, **ports)


class NodArguments(Arguments):
    number: int


class Nod(Skill[NodArguments, SkillGoal]):
    name, description, arguments, goal = "nod", "Nod once.", NodArguments, SkillGoal
    moves_subject = False

    def bind(self, cell, arguments):
        return SkillGoal(subject=arguments.number, text=f"nod {arguments.number}")

    def plan(self, cell, goal):
        joints = np.tile(cell.arm.joints(), (3, 1))
        joints[1, -1] += goal.subject * NOD_RAD
        return Plan([Step("nod", Trajectory(np.array([0, 0.05, 0.1]), joints))])

    def verify(self, cell, goal):
        return [Check("it has nodded", goal.subject in cell.robot.arm.finished)]


class NodPlanner(Scripted):
    """Understands "nod 3", and nothing else."""

    replies: list = []  # noqa: RUF012 (Pydantic copies it)

    def _generate(self, messages, **_):
        brief = next(
            one.response_metadata
            for one in reversed(messages)
            if "brief" in one.response_metadata and one.response_metadata["brief"] != "pictures"
        )
        if brief["brief"] == "done":
            reply = AIMessage("Done.")
        elif brief["brief"] == "retry":
            reply = calls(brief["call"])
        elif nod := re.fullmatch(r"nod (\d+)", brief["sentence"]):
            reply = calls(("nod", {"number": int(nod[1])}))
        else:
            reply = calls(("report_problem", {"kind": "cannot", "message": "Not understood."}))
        return ChatResult(generations=[ChatGeneration(message=reply)])


def nodding_agent(arm, folder=None, *, address=None, **keywords):
    """With a folder, it is set up from that."""
    keywords = {"model": NodPlanner()} | keywords | {"robot": arm.robot(address), "skills": [Nod()]}
    keywords |= {"detector": "support:SizeDetector"}
    agent = Agent.from_folder(folder, **keywords) if folder else Agent(**keywords)
    agent._engine.films = False
    return agent
