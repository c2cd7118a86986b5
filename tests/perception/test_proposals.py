from types import SimpleNamespace

import numpy as np
import pytest

from sofar_agent.perception.tabletop.foreground import Cloud
from sofar_agent.perception.tabletop.proposals import proposals


def wall(radius_m, degrees, heights_m, center=(0, 0)):
    angle, z = (grid.ravel() for grid in np.meshgrid(np.radians(np.linspace(*degrees, 50)), heights_m))
    points = np.column_stack([radius_m * np.cos(angle), radius_m * np.sin(angle), z]) + np.append(center, 0)
    return Cloud(points, np.zeros_like(points), np.zeros_like(points))


HIDES_ALL = SimpleNamespace(exposes=lambda points: np.zeros(len(points), bool))
TALL = np.linspace(0.002, 0.06, 24)
FAR_WALL_AND_RIM = Cloud.joined([wall(0.047, (80, 280), TALL), wall(0.05, (0, 360), [0.07, 0.072])])


@pytest.mark.parametrize(
    ("other", "objects"),
    [
        pytest.param(wall(0.048, (-65, 65), TALL), 1, id="its near wall"),
        pytest.param(wall(0.025, (-90, 90), TALL), 2, id="a can in it"),
        pytest.param(wall(0.048, (-90, 90), TALL, (0.07, 0)), 2, id="a cup beside it"),
    ],
)
def test_a_cup_is_joined_with_its_own_wall_alone(other, objects):
    assert len(proposals([FAR_WALL_AND_RIM, other], [], 0.0)) == objects


def sheet(x, y_span, top_m, facing):
    y, z = (grid.ravel() for grid in np.meshgrid(np.arange(*y_span, 0.0025), np.arange(0.002, top_m, 0.0025)))
    points = np.column_stack([np.full(len(y), x), y, z])
    return Cloud(points, np.zeros_like(points), np.tile([facing, 0.0, 0.0], (len(y), 1)))


@pytest.mark.parametrize(
    ("other", "objects"),
    [
        pytest.param(sheet(-0.05, (0, 0.055), 0.04, -1), 1, id="the foot of its back"),
        pytest.param(sheet(-0.05, (0, 0.055), 0.04, 1), 2, id="the front of something behind"),
        pytest.param(sheet(-0.05, (0.015, 0.04), 0.04, -1), 2, id="the back of something narrower"),
    ],
)
def test_a_carton_is_joined_with_its_own_far_side_alone(other, objects):
    front = sheet(0, (0, 0.055), 0.14, 1)
    assert len(proposals([front, other], [HIDES_ALL], 0.0)) == objects
