"""Where each object is, in a form that can be remembered and said."""

import numpy as np

from sofar_agent.memory.history import Place
from sofar_agent.scene.scene import Scene
from sofar_agent.spatial.lengths import viewer_axes, words_for
from sofar_agent.spatial.poses import make_pose, quat_xyzw
from sofar_agent.spatial.relations import SIDE_WORDS
from sofar_agent.spatial.scene_graph import SceneGraph


def place_of(key: int, scene: Scene, graph: SceneGraph) -> Place:
    track, support = scene.track(key), graph.support_of(key)
    inside = support is not None and graph.is_inside(key, support)
    return Place(
        center=tuple(graph.bodies[key].shape.center.round(4).tolist()),
        words=_beside(key, scene, graph)
        if support is None
        else f"{'in' if inside else 'on'} the {graph.bodies[support].label}",
        support=support,
        inside=inside,
        quat_xyzw=tuple(quat_xyzw(make_pose(track.turn)).tolist()),
        epoch=track.epoch,
    )


def _beside(key: int, scene: Scene, graph: SceneGraph) -> str:
    center, others = graph.bodies[key].shape.center, graph.others(key)
    if not others:
        return "on the table"
    for cover in (other for other in others if graph.is_under(key, other)):
        return f"under the {others[cover].label}"
    # A neighbour with a name is a better landmark than a nearer one without.
    nearest = min(
        others,
        key=lambda k: (scene.track(k).name is None, np.linalg.norm(others[k].shape.center - center)),
    )
    offset = (center - others[nearest].shape.center) * (1, 1, 0)
    # Each distance is the one along its own side, so a diagonal takes two.
    sides = ["behind" if word == "back" else word for word in words_for(viewer_axes(graph.viewer) @ offset)]
    where = " and ".join(
        f"{100 * offset @ graph.viewer.axis(side):.0f} cm {SIDE_WORDS[side]}" for side in sides
    )
    return f"on the table, {where or 'at'} the {others[nearest].label}"
