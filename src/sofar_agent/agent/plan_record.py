"""Putting each plan in the run's log, with its approval and enough of the scene to draw it later."""

from typing import Any, Literal

import numpy as np

from sofar_agent.control.gate import Approval, Motion
from sofar_agent.scene.scene import Scene
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.poses import UP, Array
from sofar_agent.spatial.shapes import convex_hull

MAX_PATH_POINTS, MAX_OUTLINE_POINTS = 100, 20


def record_plan(cell: Workcell, motion: Motion, approval: Approval | Literal["dry_run"]) -> None:
    """Log a plan. A look is left out unless someone was asked about it."""
    if motion.kind == "look" and approval == "not_needed":
        return
    scene = cell.room.scene if motion.body == "base" and cell.room is not None else cell.scene
    facts = {"kind": motion.kind, "digest": motion.digest, "duration_s": motion.duration_s}
    cell.log.plan(motion.text, {**facts, "approval": approval, "views": _views(scene, motion)})


def _views(scene: Scene, motion: Motion) -> dict[str, Any]:
    """Flat drawings of a plan. Their points are in metres, rightwards and upwards on the page."""
    if scene.viewer is None or len(motion.path) < 2:
        return {}
    upwards = {"above": -scene.viewer.front}
    if motion.body == "arm":
        upwards["front"] = UP
    return {
        side: _view(scene, motion, np.column_stack([scene.viewer.right, up])) for side, up in upwards.items()
    }


def _view(scene: Scene, motion: Motion, to_page: Array) -> dict[str, Any]:
    objects = [
        {"name": track.name or str(key), "outline": _outline(track.body.shape.vertices @ to_page)}
        for key, track in scene.objects.items()
    ]
    path = _thinned(motion.path @ to_page, MAX_PATH_POINTS)
    return {"objects": objects, "path": path, "ghost": _outline(motion.ghost @ to_page)}


def _outline(points: Array) -> list[list[float]]:
    return _thinned(points[convex_hull(points).vertices], MAX_OUTLINE_POINTS) if len(points) > 3 else []


def _thinned(points: Array, most: int) -> list[list[float]]:
    """At most so many of a line's points, evenly spread along it, with both of its ends."""
    along_m = np.append(0, np.cumsum(np.linalg.norm(np.diff(points, axis=0), axis=1)))
    kept = np.unique(np.searchsorted(along_m, np.linspace(0, along_m[-1], most)))
    return np.round(points if len(points) <= most else points[kept], 3).tolist()
