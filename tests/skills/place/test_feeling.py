"""The search along a rim, with an arm that is only a point over a plate with one hole."""

from types import SimpleNamespace

import numpy as np
import pytest

from sofar_agent.skills.place.feeling import feel_for_opening
from sofar_agent.spatial.poses import make_pose

HOLE_RADIUS_M = 0.003


class PointArm:
    def __init__(self, hole_xy):
        self.place, self._hole_xy = np.zeros(3), np.array(hole_xy)
        self.force_sensor = SimpleNamespace(read=lambda: np.array([0, 0, 4.0]))

    def tcp_to_world(self):
        return make_pose(None, self.place)

    def move_line(self, offset, speed_m_s):
        assert self.place[2] > 0.004 or np.allclose(offset[:2], 0), "it must not scrape along the plate"
        self.place = self.place + offset

    def move_until_contact(self, offset, force_n, speed_m_s, free_n):
        self.place = self.place + offset
        touches = self.place[2] <= 0 and np.linalg.norm(self.place[:2] - self._hole_xy) > HOLE_RADIUS_M
        self.place[2] *= not touches
        return bool(touches)


@pytest.mark.parametrize("hole_xy", [(0.005, 0), (-0.004, 0.006), (0, -0.011)])
def test_an_opening_within_a_centimetre_is_found(hole_xy):
    arm = PointArm(hole_xy)
    assert feel_for_opening(arm, np.array([0, 0, -0.05]), np.zeros(3))
    assert arm.place[2] == pytest.approx(-0.05)


def test_an_opening_on_a_forbidden_side_is_left_alone_and_the_load_goes_back():
    arm = PointArm((0.007, 0))
    assert not feel_for_opening(arm, np.array([0, 0, -0.05]), np.zeros(3), lambda shift: shift[0] < 0)
    assert arm.place == pytest.approx(np.zeros(3))
