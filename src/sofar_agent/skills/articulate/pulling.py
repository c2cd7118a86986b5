"""Opening or closing one part: planning the pull, making it, and how open counts as open."""

from dataclasses import dataclass, replace

import numpy as np

from sofar_agent.control.arm import ArmController
from sofar_agent.errors import GoalError, NoGraspError, NoPathError
from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.manipulation.pulls import Pull, PullSearch, pinches, seals
from sofar_agent.motion.paths.plan import Plan, Step
from sofar_agent.motion.paths.timing import Trajectory, time_corners, time_curve, time_line
from sofar_agent.motion.robots.hands import Hand, ParallelJaw, SuctionCup
from sofar_agent.perception.furniture.panels import BOARD_M, Furniture, Panel
from sofar_agent.scene.table.furniture import is_open_part
from sofar_agent.scene.table.observer import ArmObserver
from sofar_agent.skills.articulate.following import SPEED_M_S, Followed, follow_joint
from sofar_agent.skills.recovery import back_off
from sofar_agent.spatial.clouds import at_most, distances, voxel_downsample
from sofar_agent.spatial.goals import Check
from sofar_agent.spatial.joints import Joint
from sofar_agent.spatial.poses import UP, Array, transform
from sofar_agent.spatial.scene_graph import Body, SceneGraph
from sofar_agent.spatial.shapes import Shape

OPEN_M, OPEN_DEG = 0.155, 62.0
SHUT_M, SHUT_DEG = 0.008, 4.0
"""A little inside the 15 cm, 60°, 1 cm and 5° that count, for the error of seeing."""
WIDE_OPEN_M, WIDE_OPEN_DEG = 0.2, 78.0
SPARE = 1.03
"""A plan must open a part by this many times what the check asks."""
MOVING = 0
"""The moving part's key in a graph. No object has it."""
CUP_FROM_EDGE_M, CUP_FROM_HANDLE_M = 0.022, 0.028


def measured(panel: Panel, label: str, *, opening: bool) -> Check:
    words = f"the {label} is open by"
    if panel.joint.hinge is None:
        gap_m = max(panel.opening, 0.0)
        return (
            Check.at_least(words, gap_m, OPEN_M, "m") if opening else Check.at_most(words, gap_m, SHUT_M, "m")
        )
    angle = float(np.degrees(panel.opening))
    return (
        Check.at_least(words, angle, OPEN_DEG, "deg")
        if opening
        else Check.at_most(words, angle, SHUT_DEG, "deg")
    )


@dataclass(frozen=True, eq=False)
class Layout:
    """The scene with the part as a body of its own, under the key MOVING."""

    graph: SceneGraph
    cabinet_body: int
    panel: Panel
    riders: tuple[int, ...]
    """The objects that go with the part, and are left out of the graph."""

    @classmethod
    def of(cls, graph: SceneGraph, key: int, furniture: Furniture, panel: Panel) -> "Layout":
        points, still = furniture.cloud.points, graph.bodies[key].points
        moving, still = points[panel.carries(points)], still[~panel.carries(still)]
        riders = tuple(
            k for k, body in graph.others(key).items() if np.mean(panel.carries(body.points)) > 0.5
        )
        outline = moving
        if panel.joint.hinge is None:
            # The rest of the drawer will come out behind its front.
            outline = np.concatenate(
                [moving, moving - panel.joint.axis * max(WIDE_OPEN_M - panel.opening, 0)]
            )
        body = graph.bodies[key]
        footing = body.shape.vertices[body.shape.vertices[:, 2] < body.shape.bottom + 0.002]
        footing = footing[furniture.cabinet_body.outside(footing) < 0.005]
        bodies = graph.others(*riders) | {
            key: Body(body.label, still, Shape.of(np.concatenate([still, footing]))),
            MOVING: Body(panel.kind, moving, Shape.of(outline)),
        }
        return cls(replace(graph, bodies=bodies), key, panel, riders)

    def after(self, joint: Joint, amount: float) -> "Layout":
        moved = self.graph.bodies[MOVING].moved(joint.motion(amount))
        panel = self.panel.moved(joint, amount)
        if (joint.hinge is None) != (self.panel.joint.hinge is None):
            panel, moved = replace(panel, opening=amount), replace(moved, shape=Shape.of(moved.points))
        return replace(self, graph=self.graph.with_body(MOVING, moved), panel=panel)


@dataclass(frozen=True, eq=False, kw_only=True)
class PullPlan(Plan):
    layout: Layout
    pull: Pull
    reach: Trajectory
    approach: Trajectory


def plan_pull(arm: ArmController, layout: Layout, label: str, *, opening: bool) -> PullPlan:
    """A hold on the part, and the paths that take it all the way. Raises TaskError if there is none."""
    panel = layout.panel
    if panel.kind == "lid" and panel.joint.hinge is None:
        raise GoalError(f"The {label} has no hinge, and lifts off. Ask for it to be put aside instead.")
    wanted, least = -panel.opening, -panel.opening
    if opening:
        ends = (
            (WIDE_OPEN_M, SPARE * OPEN_M)
            if panel.joint.hinge is None
            else np.radians([WIDE_OPEN_DEG, SPARE * OPEN_DEG])
        )
        wanted, least = (float(end) - panel.opening for end in ends)
    if (blocker := _in_the_way(layout, least)) is not None:
        raise GoalError(f"The {blocker} is in the way of the {label}. Move it aside first.")
    wanted = least if _in_the_way(layout, wanted) else wanted
    grasps = _holds(arm.model.hand, layout, label)
    search = PullSearch(arm.kinematics, layout.graph, MOVING, layout.cabinet_body, panel.joint)
    pull = search.best(grasps, arm.joints(), wanted, least)
    if pull is None:
        raise NoPathError(
            f"The arm cannot take the {label} all the way. Turn the furniture towards the middle of the "
            "table, and clear the space before it."
        )
    return _as_steps(arm, layout, pull)


def _in_the_way(layout: Layout, amount: float) -> str | None:
    points = at_most(layout.graph.bodies[MOVING].points, 400)
    swept = np.concatenate(
        [transform(layout.panel.joint.motion(a), points) for a in np.linspace(0, amount, 12)]
    )
    others = [
        body
        for body in layout.graph.others(MOVING, layout.cabinet_body).values()
        if not is_open_part(body.label)
    ]
    return next((body.label for body in others if body.shape.outside(swept).min() < 0), None)


def _holds(hand: Hand, layout: Layout, label: str) -> list[Grasp]:
    panel, handle = layout.panel, layout.panel.handle
    if isinstance(hand, SuctionCup):
        points = layout.graph.bodies[MOVING].points
        points = points[panel.plane.heights(points) > -BOARD_M / 2]
        grasps = seals(hand, points, _cup_spots(panel, points), panel.plane.normal, panel.axes[0])
        if not grasps:
            raise NoGraspError(
                f"I see no flat spot on the {label} that the cup would seal on. Use a gripper."
            )
        return grasps
    if not isinstance(hand, ParallelJaw):
        raise NoGraspError(
            "Only a parallel gripper or a suction cup opens and closes things. Use one of those."
        )
    if handle is None:
        raise NoGraspError(
            f"I see no handle on the {label} for the gripper. Turn it to the arm, or use suction."
        )
    along = panel.axes[0] if handle.along is None else handle.along
    return pinches(hand, handle.tip, panel.plane.normal, along, handle.width_m, knob=handle.along is None)


def _cup_spots(panel: Panel, points: Array) -> Array:
    """Best first. Near the handle is surely the same panel, and far from the hinge."""
    heights = panel.plane.heights(points)
    spots = voxel_downsample(
        points[(np.abs(heights) < 0.002) & (panel.margins(points) > CUP_FROM_EDGE_M)], 0.008
    )
    spots = spots - np.outer(panel.plane.heights(spots), panel.plane.normal)
    raised = points[heights > 0.006] - np.outer(heights[heights > 0.006], panel.plane.normal)
    if len(raised):
        spots = spots[distances(spots, raised) > CUP_FROM_HANDLE_M]
    aim = panel.plane.point if panel.handle is None else panel.handle.tip
    if panel.joint.hinge is None:
        # The next drawer begins just above or below.
        return spots[np.argsort(np.linalg.norm((spots - aim) * (1 + UP), axis=1))]
    outward = np.cross(panel.plane.normal, panel.joint.axis)
    spots = spots[((spots - aim) @ outward < 0) | (panel.handle is None)]
    return spots[
        np.argsort(
            np.linalg.norm(spots - aim - outward * 0.3 * panel.size_m.min() * (panel.handle is None), axis=1)
        )
    ]


def _as_steps(arm: ArmController, layout: Layout, pull: Pull) -> PullPlan:
    """The pull as it would go if the joint is as it looks. The real one follows the joint by feel."""
    joint = layout.panel.joint
    lever_m = joint.lever_m(pull.grasp.tcp_to_world[:3, 3])
    reach = time_corners(arm.model, pull.reach)
    approach = time_line(arm.kinematics, pull.approach, SPEED_M_S)
    stroke = time_curve(arm.model, pull.stroke, abs(pull.amount) * lever_m / SPEED_M_S)
    steps = [
        Step("open", command=pull.grasp.ready),
        Step("reach", reach),
        Step("approach", approach),
        Step("grip", command=pull.grasp.close),
        Step("pull", stroke, pushes=True),
        Step("release", command=pull.grasp.ready),
    ]
    away = -arm.kinematics.tcp_to_world(pull.stroke[-1])[:3, 2] * pull.retreat_m
    if (retreat := arm.kinematics.line(pull.stroke[-1], away)) is not None:
        steps.append(Step("retreat", time_line(arm.kinematics, retreat)))
    ghost = layout.after(joint, pull.amount).graph.bodies[MOVING].shape.vertices
    return PullPlan(steps=steps, ghost=ghost, layout=layout, pull=pull, reach=reach, approach=approach)


def carry_out_pull(observer: ArmObserver, plan: PullPlan, label: str) -> tuple[Followed, Layout]:
    """Take hold, follow the joint and go home, whatever the part did. Returns how far it got."""
    arm, pull, panel = observer.arm, plan.pull, plan.layout.panel
    arm.set_hand(pull.grasp.ready)
    arm.follow(plan.reach)
    free_force = arm.force_sensor.at_rest()
    if not arm.approach(plan.approach):
        followed = Followed(panel.joint, 0.0, f"The hand met something on its way to the {label}.")
    else:
        arm.set_hand(pull.grasp.close)
        if arm.is_holding:
            followed = follow_joint(observer, panel, pull.amount, free_force, label)
        else:
            followed = Followed(panel.joint, 0.0, f"The hand got no hold of the {label}.")
    back_off(arm, pull.retreat_m)
    layout = plan.layout.after(followed.joint, followed.amount)
    try:
        arm.move_to(arm.model.home, layout.graph)
    except NoPathError:
        back_off(arm, pull.retreat_m)
        arm.move_to(arm.model.home, layout.graph)
    arm.set_hand(arm.model.hand.rest)
    return followed, layout
