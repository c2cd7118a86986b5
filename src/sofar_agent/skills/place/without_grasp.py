"""`push` and `pivot`: place goals whose means a planner has chosen. `Place` falls back on both by itself."""

from sofar_agent.errors import GoalError, NoGraspError
from sofar_agent.motion.paths.plan import Plan
from sofar_agent.skills.place.goal import PlaceGoal
from sofar_agent.skills.place.goal_spec import GoalSpec
from sofar_agent.skills.place.route_planning import plan_route
from sofar_agent.skills.place.skill import Place
from sofar_agent.skills.workcell import Workcell


class Push(Place):
    name = "push"
    description = (
        "Slide an object along the table with the fingertips, to a position and a heading, round the other "
        "objects. It is never lifted, and keeps its side down. Looks and corrects after each push."
    )
    ports = ("arm", "effector")
    has_tool = is_replaceable = True
    cues = ("push", "slid", "shov", "nudg", "drag", "scoot")

    def bind(self, cell: Workcell, arguments: GoalSpec) -> PlaceGoal:
        holders = [part for part in arguments.position if part.relation in ("on", "in") and part.references]
        if arguments.use or arguments.hold or holders:
            raise GoalError("A push keeps the object on the table. Call compute_transform to lift it.")
        return super().bind(cell, arguments)

    def plan_means(self, cell: Workcell, goal: PlaceGoal) -> Plan:
        if (plan := plan_route(cell, goal, slides_only=True)) is None:
            raise NoGraspError(
                f"No pushes reach this goal ({goal.text}): the object would roll, must change sides, or has "
                "no free way there. Call compute_transform, which may lift it."
            )
        return plan


class Pivot(Place):
    name = "pivot"
    description = (
        "Stand up, lay down or turn over an object that is too wide to lift that way: swing it by its neck "
        "or rim, or tip it with the fingertips, while its foot stays on the table. Needs directions."
    )
    ports = ("arm", "effector")
    has_tool = is_replaceable = True
    cues = ("pivot", "tip it", "tip the", "tip over", "tipp", "toppl", "knock", "overturn")

    def bind(self, cell: Workcell, arguments: GoalSpec) -> PlaceGoal:
        if not arguments.directions:
            raise GoalError("A pivot needs a direction, such as top up, top down or top horizontal.")
        return super().bind(cell, arguments)

    def plan_means(self, cell: Workcell, goal: PlaceGoal) -> Plan:
        """Once it has been turned, the rest of the job may take any means."""
        plan = None if goal.means.maneuvers else plan_route(cell, goal)
        return plan or super().plan_means(cell, goal)
