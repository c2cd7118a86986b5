import numpy as np
import pytest

from sofar_agent.perception.foreground import Cloud
from sofar_agent.perception.proposals import proposals


def wall(radius_m, degrees, heights_m, center=(0, 0)):
    angle, z = (grid.ravel() for grid in np.meshgrid(np.radians(np.linspace(*degrees, 50)), heights_m))
    points = np.column_stack([radius_m * np.cos(angle), radius_m * np.sin(angle), z]) + np.append(center, 0)
    return Cloud(points, np.zeros_like(points), np.zeros_like(points))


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
