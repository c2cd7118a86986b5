"""The goal that sets an object back as it stood, when a job is given up half way."""

import numpy as np

from sofar_agent.skills.place.blockers import goal_back
from sofar_agent.skills.place.goal import PlaceGoal
from sofar_agent.skills.place.goal_reading import as_it_lay
from sofar_agent.skills.place.verification import SAME_HEIGHT_M, measure
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import DirectionGoal, Goal
from sofar_agent.spatial.poses import UP, angle_between

TIPPED_DEG = 40.0


def as_it_stood(cell: Workcell, goal: PlaceGoal) -> Goal | None:
    """None unless it has tipped over. One that ended nearly as asked is better left than put back."""
    key, scene = goal.subject, cell.scene
    before = cell.memory.earlier(key, "last_move")
    if key not in scene.objects or cell.arm.attached is not None or before is None:
        return None
    track = scene.track(key)
    angles = [check for check in measure(cell, goal) if check.unit == "deg" and "bearing" not in check.part]
    if track.body.shape.is_round or not any((check.measured or 0) > TIPPED_DEG for check in angles):
        return None
    directions = as_it_lay(cell, key, before)[:1]
    if directions:
        has_tipped = np.degrees(angle_between(track.directions[directions[0].phrase].vector, UP)) > TIPPED_DEG
    else:
        # Its turn could not be followed, so only its height tells that it stood and now lies.
        shape, directions = track.body.shape, [DirectionGoal("top", "up")]
        has_tipped = shape.top - shape.bottom < goal.start.top - goal.start.bottom - SAME_HEIGHT_M
    back = goal_back(cell, goal)
    return Goal(key, () if back is None else back.position, tuple(directions)) if has_tipped else None
