"""Hanging a thing by its handle: the handle is threaded on to a peg, by feel if it catches, and let go."""

from typing import Any

import numpy as np

from sofar_agent.skills.place import verification
from sofar_agent.skills.place.goal import PlaceGoal
from sofar_agent.skills.place.skill import Place
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.clouds import distances
from sofar_agent.spatial.goals import Check, Goal
from sofar_agent.spatial.hooks import find_loop, find_pegs
from sofar_agent.spatial.poses import UP, unit
from sofar_agent.spatial.scene_graph import TOUCH_M, Body, SceneGraph
from sofar_agent.spatial.shapes import Shape

SWINGING_S = 1.5
"""How long it is given to stop swinging."""
MORE_SIDES_RAD = np.radians([135, -135, 35, -35])
"""Between the usual views, for a handle that those did not show whole."""
HANDLE_SHARE = 0.3
ALOFT_M, BENEATH_M = 0.015, 0.02


class Hang(Place):
    name = "hang"
    description = "Hang an object by its handle on a hook or a peg."

    def before_use(self, cell: Workcell, wanted: Goal) -> dict[str, Any]:
        assert wanted.use is not None
        for azimuth_rad in MORE_SIDES_RAD:
            if _finds_loop(cell, wanted.object_id):
                break
            cell.observer.view(wanted.object_id, azimuth_rad)
        _look_at_pegs(cell, wanted.use.target)
        return {}

    def verify(self, cell: Workcell, goal: PlaceGoal) -> list[Check]:
        assert goal.wanted.use is not None
        scene, key, holder = cell.scene, goal.subject, goal.wanted.use.target
        holds_another = cell.arm.attached is not None and cell.arm.attached.key != key
        cell.robot.clock.sleep(SWINGING_S)
        cell.observer.look()
        if key in scene.lost or scene.track(key).presumed:
            hanging = goal.start.moved(goal.means.target)
            x, y, _ = hanging.center - scene.track(holder).body.shape.center
            cell.observer.view_place(hanging, float(np.arctan2(y, x)))
            cell.observer.go_home()
        before = scene.track(key).body.shape.center
        verification.wait_and_look(cell)
        track, label = scene.track(key), scene.track(holder).label
        return [
            Check("seen at its place", not track.presumed),
            Check(f"hangs from the {label}", hangs_from(scene.graph(), key, holder)),
            Check("at rest", bool(np.linalg.norm(track.body.shape.center - before) < TOUCH_M)),
            Check("out of the gripper", holds_another or not cell.arm.is_holding),
            verification.nothing_bumped(goal),
        ]


def hangs_from(graph: SceneGraph, key: int, holder: int) -> bool:
    """Whether an object touches a holder above its own middle, and has nothing under it to stand on."""
    points = graph.bodies[key].points
    foot = points[points[:, 2].argmin()]
    upper = points[points[:, 2] > np.median(points[:, 2])]
    if distances(upper, graph.bodies[holder].points).min() > TOUCH_M:
        return False
    others = np.concatenate([body.points for body in graph.others(key).values()])
    beneath = others[np.linalg.norm((others - foot)[:, :2], axis=1) < BENEATH_M]
    heights_m = foot[2] - np.append(beneath[:, 2], graph.level_under(holder).z_m)
    is_high = heights_m[-1] > 2 * BENEATH_M
    return bool(is_high and not np.any((heights_m > -ALOFT_M / 3) & (heights_m < ALOFT_M / 2)))


def _finds_loop(cell: Workcell, key: int) -> bool:
    """Whether an object shows a loop. A small neighbour that closes one is joined to it, as its handle."""
    body = cell.scene.track(key).body
    for other, track in cell.scene.objects.items():
        if other == key or track.name or len(track.cloud) > HANDLE_SHARE * len(body.points):
            continue
        if distances(track.body.points, body.points).min() < TOUCH_M:
            points = np.concatenate([body.points, track.body.points])
            if find_loop(Body(body.label, points, Shape.of(points))) is not None:
                cell.scene.tracker.merge(key, [other])
                return True
    return find_loop(body) is not None


def _look_at_pegs(cell: Workcell, holder: int) -> None:
    """A fixed camera places a peg to some millimetres, so the one nearest the arm is seen from close by."""
    track, base = cell.scene.track(holder), cell.arm.kinematics.base
    if not find_pegs(track.body):
        cell.observer.inspect(holder)
    pegs = find_pegs(cell.scene.track(holder).body)
    for peg in sorted(pegs, key=lambda peg: float(peg.axis @ unit(peg.tip - base)))[:2]:
        if cell.arm_observer.face(peg.tip, unit(peg.axis - UP * peg.axis[2])):
            cell.arm_observer.glance()
