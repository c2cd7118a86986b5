"""What turning a knob and pressing a button share: finding the one that is meant, and planning the stroke."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from pydantic import PrivateAttr

from sofar_agent.errors import AmbiguousError, NoGraspError, NoPathError, NotFoundError, TaskError
from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.manipulation.pulls import Pull, PullSearch
from sofar_agent.motion.paths.plan import Plan
from sofar_agent.motion.robots.hands import ParallelJaw
from sofar_agent.perception.furniture.controls import Control, ControlKind
from sofar_agent.perception.naming.vocabulary import OTHER_SPELLINGS
from sofar_agent.scene.table.controls import CloseView, seek_controls, view_controls
from sofar_agent.skills.articulate.arguments import ArticulateArguments
from sofar_agent.skills.articulate.pulling import MOVING
from sofar_agent.skills.goals import SkillGoal
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Xyz
from sofar_agent.spatial.joints import Joint
from sofar_agent.spatial.poses import UP, Array
from sofar_agent.spatial.scene_graph import Body, SceneGraph
from sofar_agent.spatial.shapes import Shape

MIN_APPLIANCE_M = 0.1
"""Only a thing with two sides this long is searched for controls, unless it is named."""
SAME_ROW_M = 0.015
BLUR_M, FINGERS_M = 0.006, 0.07
"""How far off a distant camera's points may lie, and how far aside open fingers reach."""


@dataclass
class Sighting:
    """The control as it was last seen."""

    control: Control | None = None
    """None once the hand has been at it."""
    revision: int | None = None


class ControlGoal(SkillGoal, frozen=True):
    """Its subject is the appliance."""

    label: str
    """Such as "red button"."""
    tip: Xyz
    normal: Xyz
    _sighting: Sighting = PrivateAttr(default_factory=Sighting)

    @property
    def sighting(self) -> Sighting:
        return self._sighting

    @property
    def topic(self) -> Hashable:
        return self.subject, self.label


@dataclass(frozen=True, eq=False, kw_only=True)
class StrokePlan(Plan):
    pull: Pull
    graph: SceneGraph


def jaw_of(cell: Workcell) -> ParallelJaw:
    hand = cell.arm.model.hand
    if not isinstance(hand, ParallelJaw):
        raise NoGraspError("Only a parallel gripper turns knobs and presses buttons. Use one.")
    if cell.arm.force() is None and not cell.arm.model.free_elbow:
        raise TaskError(
            "This arm cannot feel force, so it could not limit a push. Work the controls by hand."
        )
    return hand


def fingertip_m(hand: ParallelJaw) -> float:
    """How far the closed fingers reach beyond the tool frame."""
    return float(hand.boxes(hand.opened(0))[:, 1, 2].max())


def find_control(
    cell: Workcell, arguments: ArticulateArguments, kind: ControlKind
) -> tuple[int, Control, CloseView, str]:
    """The one control that the words mean, with its appliance, the view that showed it and its label."""
    label = " ".join(filter(None, [arguments.which, arguments.colour, kind]))
    cell.log.note(f"Looking for the {label}")
    for key in _appliances(cell, arguments):
        if key not in cell.scene.objects:
            continue
        found, view = seek_controls(cell.arm_observer, key, partial(_choose, cell, arguments, kind))
        if len(found) > 1:
            colours = sorted({control.colour for control in found})
            example = f"{colours[0]} {kind}" if len(colours) > 1 else f"left {kind}"
            raise AmbiguousError(
                f"I see {len(found)} that could be the {label}. Say which, such as 'the {example}'."
            )
        if found and view is not None:
            cell.memory.focus = key
            return key, found[0], view, label
    where = f" on the {arguments.object.name}" if arguments.object else ""
    raise NotFoundError(
        f"I see no {label}{where}. It must stand out from a flat face that is on top or towards the arm."
    )


def look_at_control(cell: Workcell, goal: ControlGoal) -> CloseView | None:
    """A fresh close view. The goal's sighting is then its control, or None if that was not seen."""
    view = view_controls(cell.arm_observer, goal.subject, np.array(goal.tip), np.array(goal.normal))
    goal.sighting.control = None if view is None else view.at(np.array(goal.tip))
    goal.sighting.revision = cell.scene.revision
    return view


def study(cell: Workcell, goal: ControlGoal) -> None:
    if goal.sighting.control is None or goal.sighting.revision != cell.scene.revision:
        look_at_control(cell, goal)
    if goal.sighting.control is None:
        raise NotFoundError(
            f"I no longer see the {goal.label}. Turn the appliance to the arm, and ask again."
        )


def plan_stroke(
    cell: Workcell, goal: ControlGoal, joint: Joint, grasps: Sequence[Grasp], amounts: tuple[float, float]
) -> tuple[Pull, SceneGraph]:
    """A way to work the control by the first of the amounts, or at least by the second."""
    control, graph = goal.sighting.control, cell.scene.graph()
    assert control is not None
    own = [key for key, body in graph.others(goal.subject).items() if control.carries(body.points).any()]
    appliance = graph.bodies[goal.subject]
    points = np.concatenate([graph.bodies[key].points for key in (goal.subject, *own)])
    still = Body(appliance.label, points[~_is_at(control, points)], appliance.shape)
    core = (
        control.tip
        - control.normal * control.height_m / 2
        + control.width_m / 8 * np.vstack([np.eye(3), -np.eye(3)])
    )
    bodies = graph.others(*own) | {goal.subject: still, MOVING: Body(goal.label, core, Shape.of(core))}
    search = PullSearch(cell.arm.kinematics, replace(graph, bodies=bodies), MOVING, goal.subject, joint)
    pull = search.best(grasps, cell.arm.joints(), *amounts)
    if pull is None:
        raise NoPathError(
            f"The hand cannot get at the {goal.label}. Turn the appliance towards the middle of the table, "
            "and clear the space before it."
        )
    return pull, graph


def _is_at(control: Control, points: Array) -> Array:
    """Which points are the control or the face round it. The close view has placed those better."""
    aside_m = np.linalg.norm(np.cross(points - control.tip, control.normal), axis=1)
    is_low = (points - control.tip) @ control.normal < BLUR_M - control.height_m
    return (aside_m < control.radius_m + 2 * BLUR_M) | (is_low & (aside_m < FINGERS_M))


def _appliances(cell: Workcell, arguments: ArticulateArguments) -> list[int]:
    """The objects to look over, the likeliest first."""
    shapes = {key: track.body.shape for key, track in cell.scene.objects.items()}
    large = [key for key, shape in shapes.items() if shape.size[1] > MIN_APPLIANCE_M]
    large.sort(key=lambda key: -shapes[key].footprint_m2)
    reference = arguments.object
    if reference is None:
        return large
    if reference.id is not None:
        return [cell.find(reference)]
    (match,) = cell.perceiver.detect([reference.name], plural=False)
    if match.ids:
        return [match.one(cell.scene)]
    # From behind, one appliance looks like another. What is known to be something else is left alone.
    unnamed = [key for key in large if key in cell.scene.objects and cell.scene.track(key).name is None]
    return [match.guess] if match.guess is not None else unnamed


def _choose(
    cell: Workcell, arguments: ArticulateArguments, kind: ControlKind, controls: Sequence[Control]
) -> Sequence[Control]:
    fitting = [control for control in controls if control.kind == kind]
    if arguments.colour is not None:
        colour = OTHER_SPELLINGS.get(arguments.colour.lower(), arguments.colour.lower())
        fitting = [control for control in fitting if control.colour == colour]
    if arguments.which is None or not fitting:
        return fitting
    right, up = _right_and_up(cell, fitting[0].normal)
    if arguments.which == "middle":
        row = sorted(fitting, key=lambda control: float(control.tip @ (right + up / 2)))
        return row[(len(row) - 1) // 2 : len(row) // 2 + 1] if len(row) > 2 else []
    way = {"left": -right, "right": right, "top": up, "bottom": -up}[arguments.which]
    furthest_m = max(control.tip @ way for control in fitting)
    return [control for control in fitting if control.tip @ way > furthest_m - SAME_ROW_M]


def _right_and_up(cell: Workcell, normal: Array) -> tuple[Array, Array]:
    """On an upright face, for someone before it. On a level one, as the viewer sees it."""
    viewer = cell.scene.graph().viewer
    return (viewer.right, -viewer.front) if normal[2] > 0.7 else (np.cross(UP, normal), UP)
