"""A plan as a picture, for a model to check before anything moves."""

import numpy as np
from PIL import Image

from sofar_agent.motion.paths.plan import Plan
from sofar_agent.perception.sketches import Ghost, plan_drawn
from sofar_agent.skills.executor import Executor
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.poses import Array, transform

MAX_ARROWS = 3


def draw_plan(executor: Executor, plan: Plan) -> Image.Image:
    """The viewer's picture with the tool's path, and a ghost of each object where the plan leaves it."""
    cell = executor.cell
    moves = [step.trajectory for step in executor.runnable_steps(plan) if step.body == "arm"]
    path = np.concatenate([np.zeros((0, 3)), *(cell.arm.tool_path(move) for move in moves if move)])
    changes = _final_changes(plan)
    ghosts = [_ghost(cell, key, change) for key, change in changes.items()]
    starts = [cell.scene.track(key).body.shape.vertices for key in changes]
    return plan_drawn(cell.scene.overview, ghosts, path, np.concatenate(starts or [path]))


def _final_changes(plan: Plan) -> dict[int, Array]:
    """The second half of a regrasp moves an object on from where the first has left it."""
    changes = dict(plan.changes)
    for key, change in _final_changes(plan.then).items() if plan.then else ():
        changes[key] = change @ changes.get(key, np.eye(4))
    return changes


def _ghost(cell: Workcell, key: int, change: Array) -> Ghost:
    track = cell.scene.track(key)
    known = list(track.directions.items())[-MAX_ARROWS:]
    directions = {phrase: change[:3, :3] @ direction.vector for phrase, direction in known}
    return Ghost(track.label, transform(change, track.cloud.points), track.cloud.colors, directions)
