"""Pressing a button: a slide into its face, pushed with closed fingers until it goes no further."""

import numpy as np
from pydantic import BaseModel, Field

from sofar_agent.errors import ExecutionError
from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.paths.plan import Plan, Step
from sofar_agent.motion.paths.timing import time_corners, time_line
from sofar_agent.scene.scene import Scene
from sofar_agent.skills.articulate import controls
from sofar_agent.skills.articulate.arguments import ArticulateArguments
from sofar_agent.skills.articulate.controls import ControlGoal, StrokePlan
from sofar_agent.skills.goals import SkillGoal
from sofar_agent.skills.skill import Skill, Unfinished
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Check
from sofar_agent.spatial.joints import Joint
from sofar_agent.spatial.poses import UP, make_pose, perpendicular, spin

PRESSING_N, PRESSING_M_S, APPROACH_M_S = 12.0, 0.015, 0.08
GAP_M, DEEPEST_M = 0.008, 0.014
"""The fingertips stop this far before the button, and then press at most this far past its face."""
SHORT_M = 0.005
"""What stops the fingers further than this before the face, as it was seen, is not the button."""
SHOVED_M = 0.006
HOLD_S = 0.2
ROLLS = 8


class Press(BaseModel):
    """It is saved with the goal."""

    depth_m: float | None = None
    """How far past the button's face the fingertips went. None until they have pressed."""
    has_bottomed: bool = False
    shift_m: float | None = None
    """How far along its face the button was found afterwards. None if it was not seen."""


class ButtonGoal(ControlGoal, frozen=True):
    press: Press = Field(default_factory=Press)

    @property
    def lasts(self) -> bool:
        return False

    def told(self, scene: Scene) -> str:
        return f"I pressed the {self.label}."


class PressButton(Skill[ArticulateArguments, ButtonGoal]):
    """Its goals are stated with `articulate`. A second press might undo the first, so none is repeated."""

    name = "press_button"
    description = "Press a button."
    arguments = ArticulateArguments
    goal = ButtonGoal
    has_tool = False
    moves_subject = False

    def bind(self, cell: Workcell, arguments: ArticulateArguments) -> ButtonGoal:
        controls.jaw_of(cell)
        key, button, _, label = controls.find_control(cell, arguments, "button")
        tip, normal = tuple(button.tip), tuple(button.normal)
        goal = ButtonGoal(subject=key, text=f"press the {label}", label=label, tip=tip, normal=normal)
        goal.sighting.control, goal.sighting.revision = button, cell.scene.revision
        return goal

    def study(self, cell: Workcell, goal: ButtonGoal) -> None:
        controls.study(cell, goal)

    def plan(self, cell: Workcell, goal: ButtonGoal) -> StrokePlan:
        arm, hand, button = cell.arm, controls.jaw_of(cell), goal.sighting.control
        assert button is not None
        along, fist = perpendicular(button.normal), hand.opened(0)
        straight = np.column_stack([along, np.cross(along, button.normal), -button.normal])
        poised = button.tip + button.normal * (GAP_M + controls.fingertip_m(hand))
        rolls = np.linspace(0, 2 * np.pi, ROLLS, endpoint=False)
        grasps = [Grasp(make_pose(straight @ spin(UP, roll), poised), 1.0, fist, fist) for roll in rolls]
        pull, graph = controls.plan_stroke(cell, goal, Joint(-button.normal), grasps, (GAP_M, GAP_M))
        press = arm.kinematics.line(pull.approach[-1], -button.normal * (GAP_M + DEEPEST_M))
        steps = [
            Step("close", command=fist),
            Step("reach", time_corners(arm.model, pull.reach)),
            Step("approach", time_line(arm.kinematics, pull.approach, APPROACH_M_S)),
            Step(
                "press",
                time_line(arm.kinematics, pull.stroke if press is None else press, PRESSING_M_S),
                pushes=True,
            ),
        ]
        return StrokePlan(steps=steps, pull=pull, graph=graph)

    def execute(self, cell: Workcell, goal: ButtonGoal, plan: Plan) -> Unfinished:
        assert isinstance(plan, StrokePlan)
        arm, button, (closing, reach, approach, press) = cell.arm, goal.sighting.control, plan.steps
        assert button is not None and approach.trajectory is not None and press.trajectory is not None
        cell.log.note(f"Pressing the {goal.label}")
        goal.sighting.control = None
        arm.run(closing)
        arm.run(reach)
        if not arm.approach(approach.trajectory):
            arm.move_line(button.normal * plan.pull.retreat_m)
            raise ExecutionError(f"The hand met something on its way to the {goal.label}.")
        poised, goal.press.depth_m = arm.tcp_to_world()[:3, 3], 0.0
        is_felt = arm.follow_until_contact(press.trajectory, PRESSING_N)
        cell.robot.clock.sleep(HOLD_S)
        goal.press.depth_m = float((poised - arm.tcp_to_world()[:3, 3]) @ button.normal) - GAP_M
        # An arm that feels no force yields, and so falls short of where it was sent.
        goal.press.has_bottomed = is_felt or (
            arm.force() is None and goal.press.depth_m < DEEPEST_M - SHORT_M / 2
        )
        arm.move_line(button.normal * (plan.pull.retreat_m + GAP_M + goal.press.depth_m))
        controls.look_at_control(cell, goal)
        if (after := goal.sighting.control) is not None:
            goal.press.shift_m = float(np.linalg.norm(np.cross(after.tip - button.tip, button.normal)))
        cell.observer.go_home()
        arm.set_hand(arm.model.hand.rest)
        return None

    def verify(self, cell: Workcell, goal: ButtonGoal) -> list[Check]:
        """A button springs back, so what counts is the press as it was felt, and the look just after it."""
        press = goal.press
        if press.depth_m is None:
            return [Check(f"the {goal.label} was pressed", False)]
        is_in_place = press.shift_m is not None and press.shift_m < SHOVED_M
        return [
            Check(f"the fingers reached the {goal.label}", press.depth_m > -SHORT_M, final=True),
            Check("they pressed it until it went no further", press.has_bottomed, final=True),
            Check("it is still seen where it was", is_in_place, final=True),
        ]

    def supersedes(self, goal: ButtonGoal, older: SkillGoal) -> bool:
        return older.fills_the_hand
