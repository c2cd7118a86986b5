"""A picture as a place to move things: the object's support is the table, and the rest is in the way."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from sofar_agent.errors import GoalError
from sofar_agent.perception.photo.layout import Layout, Support
from sofar_agent.perception.photo.lifting import body_of, lift, support_under
from sofar_agent.perception.photo.planes import point_map
from sofar_agent.perception.photo.regions import Region
from sofar_agent.perception.photo.steps import divide_by_depth
from sofar_agent.spatial.goals import Goal
from sofar_agent.spatial.poses import Array, transform
from sofar_agent.spatial.scene_graph import SceneGraph, Workspace

REACH_M = 1.5
"""How far from the objects that a goal names a place is looked for."""
MIN_OBSTACLE_M, MIN_OBSTACLE_SHARE = 0.004, 0.00005
FRINGE_SHARE = 0.004
"""Of the picture's longer side: what a mask may leave of its own object around its outline."""
RIM_M = 0.015


def support_for(goal: Goal, graph: SceneGraph, layout: Layout) -> Support:
    body = graph.bodies[goal.object_id]
    if (support := support_under(body.shape, layout)) is None:
        raise GoalError(
            f"The picture shows no table, shelf or floor under the {body.label} to plan on. "
            "Take it from where that surface shows."
        )
    return support


def stage(goal: Goal, graph: SceneGraph, layout: Layout, regions: dict[int, Region]) -> SceneGraph:
    """The goal's own objects, and all else that rises from the support, named or not, under negative ids."""
    support, frame = support_for(goal, graph, layout), layout.frame
    named = {key: graph.bodies[key] for key in (goal.object_id, *goal.references)}
    space = _workspace(support, np.concatenate([body.shape.vertices for body in named.values()]))
    world = transform(frame.camera_to_world, point_map(frame.depth, frame.intrinsics))
    heights = world[..., 2] - support.z_m
    raised = (heights > MIN_OBSTACLE_M + 4 * support.noise_m) & (heights < space.height_m)
    # The table itself may be a reference, and its mask may take in what stands on it.
    own = np.any(
        [regions[key].mask for key in named if not _is_support(regions[key], support)] or False, axis=0
    )
    own = ndimage.maximum_filter(own & (frame.depth >= 0), 2 * round(FRINGE_SHARE * max(raised.shape)) + 1)
    raised &= (frame.depth > 0) & ~own & space.contains(world, RIM_M)
    pieces = divide_by_depth(raised, frame, MIN_OBSTACLE_SHARE)
    obstacles = {
        -number: body_of("something else", lift(frame, piece, exact=True).points, layout)
        for number, piece in enumerate(pieces, 1)
    }
    return replace(graph, bodies={**obstacles, **named}, workspace=space)


def _is_support(region: Region, support: Support) -> bool:
    return region.shared(support.region) > support.region.area / 2


def _workspace(support: Support, named: Array) -> Workspace:
    seen = np.concatenate([support.outline.vertices, named])
    low = np.maximum(seen.min(axis=0), named.min(axis=0) - REACH_M).round(3).tolist()
    high = np.minimum(seen.max(axis=0), named.max(axis=0) + REACH_M).round(3).tolist()
    return Workspace((low[0], high[0]), (low[1], high[1]), support.z_m)
