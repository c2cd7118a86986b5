"""A picture as a place to move things: the object's support is the table, and the rest is in the way."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from sofar_agent.errors import GoalError
from sofar_agent.perception.photo.layout import Layout, SeenSupport
from sofar_agent.perception.photo.lifting import body_of, lift
from sofar_agent.perception.photo.planes import point_map
from sofar_agent.perception.photo.regions import Region
from sofar_agent.perception.photo.steps import divide_by_depth
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.goals import Goal
from sofar_agent.spatial.poses import Array, transform
from sofar_agent.spatial.relations import wanted_level
from sofar_agent.spatial.scene_graph import SceneGraph, Workspace
from sofar_agent.spatial.supports import support_under

REACH_M = 1.5
"""How far from the objects that a goal names a place is looked for."""
MIN_OBSTACLE_M, MIN_OBSTACLE_SHARE = 0.004, 0.00005
FRINGE_SHARE = 0.004
"""Of the picture's longer side: what a mask may leave of its own object around its outline."""
RIM_M = 0.015


def with_obstacles(graph: SceneGraph, goal: Goal, layout: Layout, regions: dict[int, Region]) -> SceneGraph:
    """The goal's own objects, and all else on their supports, named or not, under negative ids."""
    named = {key: graph.bodies[key] for key in (goal.object_id, *goal.references)}
    source = support_under(named[goal.object_id].shape, layout.supports)
    if source is None:
        raise GoalError(
            f"The picture shows no table, shelf or floor under the {named[goal.object_id].label} to plan on. "
            "Take it from where that surface shows."
        )
    target = next(support for support in layout.supports if support is wanted_level(goal, graph))
    corners = np.concatenate([body.shape.vertices for body in named.values()])
    own = [regions[key] for key in named]
    rising = [
        _rising_from(support, _workspace(support, corners), own, layout.frame) for support in {source, target}
    ]
    pieces = divide_by_depth(np.any(rising, axis=0), layout.frame, MIN_OBSTACLE_SHARE)
    obstacles = {
        -number: body_of("something else", lift(layout.frame, piece, exact=True).points, layout)
        for number, piece in enumerate(pieces, 1)
    }
    return replace(graph, bodies={**obstacles, **named}, workspace=_workspace(target, corners))


def _rising_from(support: SeenSupport, space: Workspace, own: list[Region], frame: Frame) -> Array:
    """The mask of what stands above a support, without the goal's own objects."""
    world = transform(frame.camera_to_world, point_map(frame.depth, frame.intrinsics))
    heights = world[..., 2] - support.z_m
    raised = (heights > MIN_OBSTACLE_M + 4 * support.noise_m) & (heights < space.height_m)
    # The table itself may be a reference, and its mask may take in what stands on it.
    masks = [region.mask for region in own if not _is_support(region, support)]
    taken = np.any([np.zeros_like(raised), *masks], axis=0)
    taken = ndimage.maximum_filter(taken, 2 * round(FRINGE_SHARE * max(raised.shape)) + 1)
    return raised & (frame.depth > 0) & ~taken & space.contains(world, RIM_M)


def _is_support(region: Region, support: SeenSupport) -> bool:
    return region.shared(support.region) > support.region.area / 2


def _workspace(support: SeenSupport, named: Array) -> Workspace:
    seen = np.concatenate([support.outline.vertices, named])
    low = np.maximum(seen.min(axis=0), named.min(axis=0) - REACH_M).round(3).tolist()
    high = np.minimum(seen.max(axis=0), named.max(axis=0) + REACH_M).round(3).tolist()
    return Workspace((low[0], high[0]), (low[1], high[1]), support.z_m)
