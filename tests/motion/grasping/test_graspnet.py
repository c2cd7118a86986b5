import numpy as np
import pytest

from sofar_agent.errors import InputError
from sofar_agent.motion.grasping.graspnet import from_graspnet
from sofar_agent.motion.robots.panda import JAW

FROM_ABOVE = np.array([[0, 0, 1], [0, 1, 0], [-1, 0, 0]])


def test_a_row_becomes_a_grasp_either_way_round_with_its_fingertips_at_the_depth():
    first, second = from_graspnet(
        np.array([[0.8, 0.06, 0.02, 0.03, *FROM_ABOVE.ravel(), 0.5, 0, 0.1, -1]]), JAW
    )
    assert first.approach == pytest.approx([0, 0, -1])
    assert first.tcp_to_world[:3, 3] == pytest.approx([0.5, 0, 0.1 - 0.03 + 0.0095])
    assert first.tcp_to_world[:3, 1] == pytest.approx(-second.tcp_to_world[:3, 1])
    assert np.linalg.det(first.tcp_to_world) == pytest.approx(1)
    assert (first.score, first.ready.joints) == (0.8, (0.03, 0.03))


def test_another_shape_is_refused():
    with pytest.raises(InputError, match="17"):
        from_graspnet(np.zeros((3, 7)), JAW)
