"""What counts as being in a container."""

import numpy as np
import pytest
import trimesh
from support import graph_of

from sofar_agent.spatial.goals import Goal, PositionGoal
from sofar_agent.spatial.poses import make_pose, spin, transform
from sofar_agent.spatial.relations import check_position
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import Shape


def box(size, center, tilt_deg=0.0, *, is_open=False):
    points = trimesh.sample.sample_surface(trimesh.creation.box(size), 6000, seed=0)[0]
    points = points[points[:, 2] < size[2] / 2 - 1e-6] if is_open else points
    points = transform(make_pose(spin((0, 1, 0), np.radians(tilt_deg)), center), points)
    return Body("box", points, Shape.of(points))


@pytest.mark.parametrize(
    ("thing", "is_in"),
    [
        (box((0.08, 0.04, 0.02), (0.5, 0, 0.012)), True),
        (box((0.01, 0.01, 0.3), (0.555, 0, 0.14), 25), True),  # A rod leans on the rim from the floor.
        (box((0.05, 0.05, 0.08), (0.5, 0, 0.13)), True),  # It stands on the other contents.
        (box((0.08, 0.04, 0.02), (0.555, 0, 0.125), -35), False),
    ],
)
def test_a_thing_that_has_caught_on_the_rim_is_not_in(thing, is_in):
    basket = box((0.14, 0.14, 0.12), (0.5, 0, 0.06), is_open=True)
    graph = graph_of().with_body(1, thing).with_body(2, basket)
    assert graph.is_inside(1, 2)
    checks = check_position(Goal(1, (PositionGoal("in", (2,)),)), graph, thing.shape.center)
    assert checks[-1].ok == is_in
