import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import block

from sofar_agent.spatial.angles import LEVEL_PLANE, Aim, angle_rad, natural_aim, turn_rad
from sofar_agent.spatial.poses import UP, spin

X = np.eye(3)[:1]
yaws = st.floats(-3.1, 3.1)


@given(yaws, yaws)
def test_the_turn_brings_an_arrow_onto_its_target(start, change):
    aim = Aim("arrow", X @ spin(UP, start).T)
    assert turn_rad(aim, aim.vectors @ spin(UP, change).T) == pytest.approx(change, abs=1e-6)


@given(yaws)
def test_a_line_has_no_sense(yaw):
    turned = X @ spin(UP, yaw).T
    assert angle_rad(Aim("arrow", X), Aim("arrow", turned)) == pytest.approx(abs(yaw), abs=1e-6)
    acute = min(abs(yaw), np.pi - abs(yaw))
    assert angle_rad(Aim("line", X), Aim("arrow", turned)) == pytest.approx(acute, abs=1e-6)


@pytest.mark.parametrize(
    ("size", "form"), [((0.3, 0.02, 0.02), "line"), ((0.4, 0.3, 0.01), "plane")], ids=["rod", "board"]
)
def test_a_rod_and_a_board_give_their_slope(size, form):
    aim = natural_aim(block((0, 0), size).points @ spin((0, 1, 0), np.radians(35)).T)
    assert aim.form == form
    assert np.degrees(angle_rad(aim, LEVEL_PLANE)) == pytest.approx(35, abs=1.5)


def test_a_flat_ruler_is_a_line_a_door_a_plane_and_a_cube_neither():
    sizes = ((0.3, 0.1, 0.005), (0.9, 0.04, 2.0), (0.1, 0.1, 0.1))
    assert [getattr(natural_aim(block((0, 0), s).points), "form", None) for s in sizes] == [
        "line",
        "plane",
        None,
    ]
