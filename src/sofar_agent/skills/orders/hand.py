"""Opening and closing the gripper, and going home. What the hand holds is set down, and never dropped."""

from typing import Literal

import numpy as np

from sofar_agent.errors import ExecutionError, GoalError
from sofar_agent.motion.manipulation.pairing import STANDOFFS_M
from sofar_agent.motion.paths.plan import Plan, Step
from sofar_agent.scene.arguments import Arguments
from sofar_agent.scene.places import place_of
from sofar_agent.scene.scene import Scene
from sofar_agent.skills.goals import SkillGoal
from sofar_agent.skills.orders.order import NO_OBJECT, A, Order, OrderGoal
from sofar_agent.skills.recovery import TOUCHDOWN_N, let_go, recover, way_down
from sofar_agent.skills.skill import Unfinished
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Check
from sofar_agent.spatial.poses import invert

FINGER_SHARE = 0.2
"""Fingers within this share of their travel from an end count as being there."""


class HandGoal(OrderGoal, frozen=True):
    """Its subject is the object to set down, if the hand held one."""

    closed: bool = False

    def told(self, scene: Scene) -> str:
        if self.subject not in scene.objects:
            return self.reply
        place = place_of(self.subject, scene, scene.graph()).words
        return f"I set the {scene.track(self.subject).label} down {place}. {self.reply}"


class _EmptyingOrder(Order[A, HandGoal]):
    """An order that ends with an empty hand. With a load, its plan is to lower that until it touches."""

    goal = HandGoal
    moves_subject = True

    def state(self, cell: Workcell, text: str, reply: str) -> HandGoal:
        """The goal, about the load if there is one."""
        if cell.arm.attached is not None and not (cell.arm.carried and cell.arm.is_holding):
            recover(cell)  # A stop caught the hand as it was taking hold or letting go.
        if (key := cell.arm.carried) is None:
            return HandGoal(subject=NO_OBJECT, text=text, reply=reply)
        text = f"set the {cell.scene.last_known(key).label} down, and {text}"
        return HandGoal(subject=key, text=text, reply=reply)

    def plan_setting_down(self, cell: Workcell) -> Plan:
        arm, attached = cell.arm, cell.arm.attached
        assert attached is not None
        body = cell.scene.last_known(attached.key).body
        graph = cell.scene.graph().with_body(attached.key, body)
        *carrying, lowering = way_down(arm, graph, attached, body.label)
        steps = [*(Step("carry", move) for move in carrying), Step("lower", lowering)]
        change = arm.kinematics.tcp_to_world(lowering.joints[-1]) @ invert(attached.picked_at)
        release = Step("release", command=attached.release)
        return Plan([*steps, release], {attached.key: change}, body.shape.moved(change).vertices)

    def execute(self, cell: Workcell, goal: HandGoal, plan: Plan) -> Unfinished:
        arm, key = cell.arm, cell.arm.carried
        if key is None:
            return super().execute(cell, goal, plan)
        *carrying, lowering, _ = plan.steps
        assert lowering.trajectory is not None
        before = cell.scene.graph().with_body(key, cell.scene.last_known(key).body)
        for step in carrying:
            arm.run(step)
        arm.follow_until_contact(lowering.trajectory, TOUCHDOWN_N)
        let_go(cell, before, arm.carried_change(), STANDOFFS_M[-1])
        return None

    def check_set_down(self, cell: Workcell, goal: HandGoal) -> list[Check]:
        if goal.subject == NO_OBJECT:
            return []
        track = cell.scene.track(goal.subject)
        if track.presumed:
            cell.observer.view(goal.subject, None)
            cell.observer.go_home()
        is_seen = not cell.scene.track(goal.subject).presumed
        return [Check("out of the gripper", not cell.arm.is_holding), Check("seen where it was put", is_seen)]

    def supersedes(self, goal: HandGoal, older: SkillGoal) -> bool:
        return older.gives_way_to(goal.subject)


class GripperArguments(Arguments):
    action: Literal["open", "close"]


class Gripper(_EmptyingOrder[GripperArguments]):
    name = "gripper"
    description = "Open (let go) or close the gripper. What it holds is set down first."
    arguments = GripperArguments
    cues = ("gripper", "hand", "finger", "jaw", "let go", "let it go", "release", "drop")

    def bind(self, cell: Workcell, arguments: GripperArguments) -> HandGoal:
        arm = cell.arm
        if arguments.action == "close":
            if not (arm.model.hand.rest.joints or arm.is_holding):
                raise GoalError("This hand has no fingers to close. Tell me what to pick up instead.")
            reply = "The gripper is closed."
            return HandGoal(subject=NO_OBJECT, text="close the gripper", reply=reply, closed=True)
        if arm.is_holding and arm.attached is None:
            raise GoalError(
                "There is something in the gripper that I did not pick up, so I cannot set it down, and I "
                "will not drop it. Take it out by hand."
            )
        return self.state(cell, "open the gripper", "The gripper is open.")

    def holds_already(self, cell: Workcell, goal: HandGoal) -> bool:
        return goal.subject == NO_OBJECT and self._is_as_asked(cell, goal)

    def plan(self, cell: Workcell, goal: HandGoal) -> Plan:
        if cell.arm.carried is not None:
            return self.plan_setting_down(cell)
        hand = cell.arm.model.hand
        return Plan([Step("close", command=hand.closed) if goal.closed else Step("open", command=hand.rest)])

    def execute(self, cell: Workcell, goal: HandGoal, plan: Plan) -> Unfinished:
        super().execute(cell, goal, plan)
        if goal.closed and cell.arm.is_holding:
            # The arm would go on to move as if its hand were empty.
            cell.arm.set_hand(cell.arm.model.hand.rest)
            raise ExecutionError("Something is between the fingers, so I opened them again.")
        return None

    def verify(self, cell: Workcell, goal: HandGoal) -> list[Check]:
        state = Check(f"the gripper is {'closed' if goal.closed else 'open'}", self._is_as_asked(cell, goal))
        return [*self.check_set_down(cell, goal), state]

    def _is_as_asked(self, cell: Workcell, goal: HandGoal) -> bool:
        hand, state = cell.arm.model.hand, cell.arm.effector.state()
        if state.holding or not state.joints:
            return state.holding == goal.closed
        wanted = hand.closed if goal.closed else hand.rest
        travel = np.linalg.norm(np.subtract(hand.closed.joints, hand.rest.joints))
        return bool(np.linalg.norm(np.subtract(state.joints, wanted.joints)) <= FINGER_SHARE * travel)


class HomeArguments(Arguments):
    pass


class GoHome(_EmptyingOrder[HomeArguments]):
    name = "go_home"
    description = "Take the arm to its home posture. What it holds is set down first."
    arguments = HomeArguments
    cues = ("home", "park", "retract", "reset")

    def bind(self, cell: Workcell, arguments: HomeArguments) -> HandGoal:
        return self.state(cell, "go home", "The arm is at home.")

    def holds_already(self, cell: Workcell, goal: HandGoal) -> bool:
        return goal.subject == NO_OBJECT and cell.arm.is_home

    def plan(self, cell: Workcell, goal: HandGoal) -> Plan:
        if cell.arm.carried is not None:
            return self.plan_setting_down(cell)
        planner = cell.planner()
        planner.go_home()
        return planner.build()

    def verify(self, cell: Workcell, goal: HandGoal) -> list[Check]:
        return [*self.check_set_down(cell, goal), Check("the arm is at home", cell.arm.is_home)]
