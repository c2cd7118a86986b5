"""Strict scoring, on true poses. It shares no thresholds with the agent's own checks."""

from collections.abc import Mapping

import numpy as np

from sofar_agent.evals.tabletop.task import Wanted
from sofar_agent.sim.truth import TrueObject
from sofar_agent.spatial.poses import UP, angle_between, transform
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.words import SIDES, Viewer

SETTLE_S = 1.0
SIDE_CONE_RAD = np.radians(45)
MAX_GAP_M = 0.15
MIDDLE_M = 0.05
DIRECTION_RAD = np.radians(20)
STAY_M = 0.15
DISTURBED_M = 0.02
REST_M_S = 0.01
FRONT_VIEWER = Viewer(np.array([1.0, 0.0, 0.0]))

Snapshot = Mapping[str, TrueObject]


def faults(wanted: Wanted, start: Snapshot, end: Snapshot) -> list[str]:
    """List every way in which the end state falls short. An empty list is a success."""
    aims = direction_faults(wanted, start["0"], end["0"])
    return position_faults(wanted, start, end) + aims + handling_faults(start, end)


def handling_faults(start: Snapshot, end: Snapshot) -> list[str]:
    moved, found = end["0"], []
    shifts_m = [np.linalg.norm(end[key].shape.center - start[key].shape.center) for key in end if key != "0"]
    if any(shift_m > DISTURBED_M for shift_m in shifts_m):
        found.append("another object moved")
    if moved.speed_m_s > REST_M_S:
        found.append("not at rest")
    if "robot" in moved.touches:
        found.append("still in the gripper")
    return found


def position_faults(wanted: Wanted, start: Snapshot, end: Snapshot) -> list[str]:
    moved, references = end["0"], [end[str(n + 1)] for n in range(wanted.references)]
    center = moved.shape.center
    if wanted.relation is None:
        return ["strayed"] * bool(np.linalg.norm(center - start["0"].shape.center) > STAY_M)
    if wanted.relation == "on":
        is_above = moved.shape.bottom >= references[0].shape.bottom + 0.001
        return [] if moved.touches == {"1"} and is_above else ["not on it"]
    if wanted.relation == "in":
        return ["not in it"] * bool(not is_inside(moved, references[0]))
    found = ["not on the same support"] * bool(not moved.touches & (references[0].touches - {"0", "robot"}))
    if wanted.relation in SIDES:
        return found + side_faults(moved.shape, references[0].shape, wanted.relation)
    middle = np.mean([reference.shape.center for reference in references], axis=0)
    return found + ["off the middle"] * bool(np.linalg.norm((center - middle)[:2]) > MIDDLE_M)


def direction_faults(wanted: Wanted, start: TrueObject, end: TrueObject) -> list[str]:
    if not wanted.directions:
        has_top = "top" in {**start.model.directions, **start.model.texture_directions}
        stood = (
            has_top and not start.shape.is_round and direction_error_rad(start, "top", "up") < DIRECTION_RAD
        )
        return ["no longer upright"] * bool(stood and direction_error_rad(end, "top", "up") > DIRECTION_RAD)
    misses = [
        direction_error_rad(end, phrase, heading) > DIRECTION_RAD for phrase, heading in wanted.directions
    ]
    return ["wrong direction"] * any(misses)


def direction_error_rad(item: TrueObject, phrase: str, heading: str) -> float:
    if heading == "horizontal":
        return min(abs(angle_between(label, UP) - np.pi / 2) for label in item.labels(phrase))
    return min(angle_between(label, FRONT_VIEWER.axis(heading)) for label in item.labels(phrase))


def side_faults(moved: Shape, reference: Shape, side: str) -> list[str]:
    axis, offset = FRONT_VIEWER.axis(side), (moved.center - reference.center) * (1, 1, 0)
    if offset @ axis <= reference.extent(axis) or angle_between(offset, axis) > SIDE_CONE_RAD:
        return ["wrong side"]
    return ["too far"] * bool(moved.gap(reference) >= MAX_GAP_M)


def is_inside(moved: TrueObject, container: TrueObject) -> bool:
    """Whether its lowest point is in the cavity: under the rim's outline and above the container's base."""
    lowest = moved.shape.vertices[moved.shape.vertices[:, 2].argmin()]
    points = transform(container.mesh_to_world, np.concatenate(container.model.pieces))
    rim = Shape.of(points[points[:, 2] > container.shape.top - 0.01])
    is_in_cavity = container.shape.bottom + 0.0005 < lowest[2] < rim.top and rim.covers(lowest) > 0
    return bool(is_in_cavity and "table" not in moved.touches)
