"""Add a skill of your own. This one pushes an object along the table with the closed gripper.

It needs no more code to be approved, stopped, resumed, verified, retried and reported. With a VLM
(`model=...`), `agent.run("Push the can 8 cm to the left")` uses it too.
"""

from typing import Literal

import numpy as np
from pydantic import Field

from sofar_agent import Agent
from sofar_agent.plugins import Arguments, Check, ObjectRef, Plan, Skill, SkillGoal, Workcell, make_pose

FINGER_M = 0.013
"""From the middle of the closed fingertips to the side that touches."""
CLEARANCE_M, TIP_HEIGHT_M, TOLERANCE_M = 0.03, 0.02, 0.02
LEAN_RAD = np.radians(25)
"""The hand leans back, so that only its fingertips touch."""
UP = np.array([0.0, 0.0, 1.0])


class PushArguments(Arguments):
    """What a planner says. The tool's schema is made from this."""

    object: ObjectRef
    direction: Literal["left", "right", "front", "back"] = Field(description="As the viewer sees it.")
    distance_m: float = Field(gt=0.02, le=0.3)


class PushGoal(SkillGoal, frozen=True):
    """What must be true afterwards. A retry, or a resumed run, aims for this same point."""

    target_xy: tuple[float, float]


class Push(Skill[PushArguments, PushGoal]):
    name = "push"
    description = "Push an object along the table without lifting it."
    arguments = PushArguments
    goal = PushGoal

    def bind(self, cell: Workcell, arguments: PushArguments) -> PushGoal:
        key = cell.find(arguments.object)
        graph = cell.scene.graph()
        body = graph.bodies[key]
        target = body.shape.center + graph.viewer.axis(arguments.direction) * arguments.distance_m
        text = f"push the {body.label} {arguments.distance_m:g} m to the {arguments.direction}"
        return PushGoal(subject=key, text=text, target_xy=(target[0], target[1]))

    def plan(self, cell: Workcell, goal: PushGoal) -> Plan:
        shape = cell.scene.track(goal.subject).body.shape
        offset = np.append(goal.target_xy - shape.center[:2], 0.0)
        way = offset / np.linalg.norm(offset)
        behind = shape.center - way * (shape.extent(-way) + FINGER_M + CLEARANCE_M)
        hover_z = shape.top + CLEARANCE_M
        descent = UP * (shape.bottom + TIP_HEIGHT_M - hover_z)
        fingers = way * np.sin(LEAN_RAD) - UP * np.cos(LEAN_RAD)
        sideways = np.cross(UP, way)
        rotation = np.column_stack([np.cross(sideways, fingers), sideways, fingers])

        steps = cell.planner()
        steps.set_hand("close the fingers", cell.arm.model.hand.closed)
        steps.move_to("reach", make_pose(rotation, (behind[0], behind[1], hover_z)))
        steps.move_line("descend", descent)
        steps.move_line("push", offset + way * CLEARANCE_M, speed_m_s=0.025, touching=[goal.subject])
        steps.expect(goal.subject, make_pose(position=offset))
        steps.move_line("retreat", -way * CLEARANCE_M - descent, touching=[goal.subject])
        steps.go_home()
        steps.set_hand("open the fingers", cell.arm.model.hand.rest)
        return steps.build()

    def verify(self, cell: Workcell, goal: PushGoal) -> list[Check]:
        center = cell.scene.track(goal.subject).body.shape.center
        miss_m = float(np.linalg.norm(center[:2] - goal.target_xy))
        return [Check.at_most("distance from the target", miss_m, TOLERANCE_M, "m")]


if __name__ == "__main__":
    with Agent(scene="packing", skills=[Push()]) as agent:
        outcome = agent.call("push", object={"name": "can"}, direction="front", distance_m=0.08)
    print("success" if outcome.success else "failed", *outcome.checks)
