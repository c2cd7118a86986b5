import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sofar_agent.errors import GoalError
from sofar_agent.spatial.poses import (
    invert,
    look_at,
    make_pose,
    pose_from_quat,
    quat_xyzw,
    rotation_angle,
    unit,
)
from sofar_agent.spatial.rotation import align

X, Y, Z = np.eye(3)
seeds = st.integers(0, 10**6)


@given(seeds)
def test_one_pair_takes_the_shortest_turn_and_leaves_the_spin_free(seed):
    source, target = unit(np.random.default_rng(seed).normal(size=(2, 3)))
    result = align([source], [target])
    assert result.rotation @ source == pytest.approx(target)
    assert rotation_angle(result.rotation) == pytest.approx(np.arccos(source @ target), abs=1e-6)
    assert result.free_axis == pytest.approx(target)


@given(seeds)
def test_two_pairs_recover_the_rotation(seed):
    frame, turn = Rotation.random(2, random_state=seed).as_matrix()
    result = align(frame[:2], frame[:2] @ turn.T)
    assert result.rotation == pytest.approx(turn, abs=1e-6)
    assert result.free_axis is None


@pytest.mark.parametrize("axis", [X, Y, Z, unit([1, 1, 1])])
def test_an_exact_flip_turns_over(axis):
    rotation = align([axis], [-axis]).rotation
    assert rotation @ axis == pytest.approx(-axis)
    assert np.linalg.det(rotation) == pytest.approx(1)


def test_opposite_pairs_turn_no_further_than_one():
    assert np.degrees(rotation_angle(align([X, -X], [Z, -Z]).rotation)) == pytest.approx(90)


@pytest.mark.parametrize(
    ("sources", "targets"),
    [
        ([(1, 1, 1), (1, -1, 0)], [(1, 1, 1), (1, 1, 1)]),
        ([Z, X, Y], [Z, X, -Y]),
        ([Z, Z], [X, -X]),
        ([Z, -Z], [Z, Z]),
    ],
)
def test_contradictory_pairs_are_refused(sources, targets):
    with pytest.raises(GoalError, match="contradict"):
        align(sources, targets)


@pytest.mark.parametrize("vector", [(0, 0, 0), (np.nan, 0, 1)])
def test_a_vector_with_no_direction_is_refused(vector):
    with pytest.raises(GoalError, match="finite and not zero"):
        align([vector], [Z])


@given(seeds)
def test_poses_invert_and_round_trip_through_quaternions(seed):
    pose = make_pose(
        Rotation.random(random_state=seed).as_matrix(), np.random.default_rng(seed).normal(size=3)
    )
    assert invert(pose) @ pose == pytest.approx(np.eye(4), abs=1e-9)
    assert pose_from_quat(pose[:3, 3], quat_xyzw(pose)) == pytest.approx(pose, abs=1e-9)


def test_quaternions_are_xyzw():
    assert pose_from_quat((0, 0, 0), (0, 0, 0.5**0.5, 0.5**0.5))[:3, :3] @ X == pytest.approx(Y)


def test_a_camera_has_x_right_and_y_down():
    assert pytest.approx(np.array([Y, -Z, -X])) == look_at((1, 0, 0), (0, 0, 0))[:3, :3].T
