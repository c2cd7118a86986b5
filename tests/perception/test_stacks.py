import numpy as np
import pytest
from support import thing

from sofar_agent.perception.tabletop.foreground import Cloud, foreground
from sofar_agent.perception.tabletop.stacks import unstacked
from sofar_agent.sim.robots.panda import simulated_panda


def seen(*objects):
    robot = simulated_panda(objects)
    frames = [camera.capture() for camera in robot.cameras.values()]
    return Cloud.joined([foreground(frame, robot.workspace, lambda p: p[:, 0] < 0.35) for frame in frames])


def test_a_can_comes_off_the_book_that_it_stands_on():
    cloud = seen(thing("book", 0.55, 0), thing("can", 0.55, 0, z=0.07))
    book, can = (piece.points for piece in unstacked(cloud[cloud.points[:, 2] < 0.2]))
    assert np.ptp(can[:, :2], axis=0).max() < 0.09 < np.ptp(book[:, :2], axis=0).min()
    assert can[:, 2].min() > book[:, 2].max() - 0.005


@pytest.mark.parametrize("kind", ["bowl", "mug"])
def test_a_wall_does_not_stand_on_its_own_floor(kind):
    cloud = seen(thing(kind, 0.55, 0))
    assert len(unstacked(cloud[cloud.points[:, 2] < 0.2])) == 1
