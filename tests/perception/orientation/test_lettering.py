from dataclasses import replace

import numpy as np
import pytest
import trimesh
from support import thing

from sofar_agent.perception.orientation.lettering import printed_top
from sofar_agent.sim.object_model import ObjectModel
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.spatial.poses import transform
from sofar_agent.spatial.shapes import Shape


def flat_box_with_a_red_top_edge(yaw):
    mesh = trimesh.creation.box((0.08, 0.1, 0.03)).subdivide_to_size(0.01)
    mesh.visual.face_colors = np.where(mesh.triangles_center[:, :1] > 0.02, (255, 0, 0), (0, 0, 255))
    item = replace(
        thing("box", 0.55, 0, yaw=yaw, z=0.015), model=ObjectModel("box", (mesh,), (mesh.vertices,), 0.1)
    )
    frame = simulated_panda([item]).cameras["front"].capture()
    return Shape.of(transform(item.mesh_to_world, mesh.vertices)), [frame], item.mesh_to_world[:3, 0]


def reads_when_red_is_up(picture):
    rows, _ = np.nonzero((picture[..., 0] > 100) & (picture[..., 2] < 60))
    return -2.0 if rows.mean() < 0.35 * len(picture) else -12.0


@pytest.mark.parametrize("yaw", [0.2, 1.9, 3.5, 5.0])
def test_the_top_is_the_side_that_is_up_when_the_face_reads(yaw):
    shape, frames, top = flat_box_with_a_red_top_edge(yaw)
    assert printed_top(shape, frames, reads_when_red_is_up) @ top > 0.98


@pytest.mark.parametrize("score", [-12.0, -2.0])
def test_a_face_that_reads_no_way_or_every_way_tells_nothing(score):
    shape, frames, _ = flat_box_with_a_red_top_edge(0.0)
    assert printed_top(shape, frames, lambda picture: score) is None
