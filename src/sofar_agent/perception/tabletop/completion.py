"""An object's whole shape, from its seen points and the space that no camera could see."""

from collections.abc import Iterable, Sequence

import numpy as np

from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most, voxel_downsample
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import Shape, convex_hull, polygon_depth

HIDDEN_SPACING_M = 0.0035
MAX_HULL_SAMPLES = 6000
LEDGE_M = 0.03


def complete(label: str, points: Array, frames: Sequence[Frame], floor_z_m: float) -> Body:
    """The object reaches down to its floor wherever it hides that floor from every camera."""
    shadow = voxel_downsample(np.column_stack([points[:, :2], np.full(len(points), floor_z_m)]), 0.002)
    footing = _unseen(shadow, frames)
    if len(footing) == 0:
        footing = np.append(points[points[:, 2].argmin(), :2], floor_z_m)[None]
    shape = Shape.of(np.concatenate([points, footing]))
    return Body(label, points, shape, _unseen(sample_hull(shape), frames))


def floor_under(points: Array, others: Iterable[Body], table_z_m: float) -> float:
    """The height of what an object stands on."""
    middle, lowest, floor = points.mean(axis=0), points[:, 2].min(), table_z_m
    for body in others:
        other = body.points
        if (bay := body.bay_at(middle)) is not None:
            floor = max(floor, min(float(bay.low[2]), lowest))
        elif lowest > body.shape.top - LEDGE_M and body.shape.covers(middle) > 0 and body.bays:
            floor = max(floor, min(body.supports[0].z_m, lowest))  # What shows beneath it is a lower shelf.
        elif other[:, 2].min() < lowest - 0.001 and polygon_depth(at_most(other, 400)[:, :2], middle[:2]) > 0:
            below = other[other[:, 2] < lowest + 0.004]
            nearest = below[np.argsort(np.linalg.norm(below[:, :2] - middle[:2], axis=1))[:20]]
            floor = max(floor, min(float(np.median(nearest[:, 2])), lowest))
    return floor


def _unseen(points: Array, frames: Sequence[Frame]) -> Array:
    for frame in frames:
        points = points[~frame.exposes(points)]
    return points


def sample_hull(shape: Shape) -> Array:
    triangles = shape.vertices[convex_hull(shape.vertices).simplices]
    areas = (
        np.linalg.norm(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]), axis=1)
        / 2
    )
    rng, count = np.random.default_rng(0), min(int(areas.sum() / HIDDEN_SPACING_M**2), MAX_HULL_SAMPLES)
    chosen = triangles[rng.choice(len(triangles), count, p=(areas + 1e-12) / (areas + 1e-12).sum())]
    return np.einsum("nc,nck->nk", rng.dirichlet(np.ones(3), count), chosen)
