import numpy as np
import pytest
import trimesh

from sofar_agent.evals.datasets.corruptions import random_rotation, single_view
from sofar_agent.evals.datasets.labelled import Generated, error_rad
from sofar_agent.perception.orientation.mesh_points import outside_points
from sofar_agent.perception.orientation.scorer.answers import equivalents, guesses
from sofar_agent.perception.orientation.scorer.descriptors import _profiles, describe, reversal
from sofar_agent.perception.orientation.scorer.surface import sample_surface

FAMILIES = ("mug", "bottle", "hammer", "box", "toy_car", "pan", "spray_bottle", "fork")
AXES = np.vstack([np.eye(3), -np.eye(3)])


@pytest.mark.parametrize(("one_view", "share"), [(False, 0.95), (True, 0.8)])
def test_some_candidate_lies_within_five_degrees_of_nearly_every_label(one_view, share):
    rng, source, errors = np.random.default_rng(0), Generated(24, families=FAMILIES), []
    for index in range(len(source)):
        item, rotation = source[index], random_rotation(rng)
        cloud = single_view(item.cloud, rng) if one_view else item.cloud
        axes = describe(cloud[:, :3] @ rotation.T, rng).axes @ rotation
        errors += [error_rad(right[0], np.vstack([axes, -axes])) for right in item.directions.values()]
    assert np.mean(np.degrees(errors) < 5) >= share


@pytest.mark.parametrize("seed", range(4))
def test_moving_and_scaling_a_cloud_turns_its_axes_and_keeps_its_descriptors(seed):
    points = Generated(4, families=["drill"])[seed].cloud[:, :3]
    rotation = random_rotation(np.random.default_rng(seed))
    first = describe(points, np.random.default_rng(0))
    moved = describe(points @ rotation.T * 1000 + 500, np.random.default_rng(0))
    assert np.abs((first.axes @ rotation.T * moved.axes).sum(axis=1))[:3] == pytest.approx(1, abs=1e-3)
    assert np.sort(first.features[0]) == pytest.approx(np.sort(moved.features[0]), abs=0.05)


def test_reversal_describes_the_opposite_direction():
    surface = sample_surface(Generated(1, families=["teapot"])[0].cloud[:, :3], np.random.default_rng(0))
    forward, backward = _profiles(surface, AXES[[0, 3]])[0]
    order, signs = (part[: len(forward)] for part in reversal())
    assert forward[order] * signs == pytest.approx(backward, abs=0.02)


@pytest.mark.parametrize(("chance", "count"), [(0.95, 1), (0.5, 0)])
def test_two_ends_are_equivalent_when_both_are_right_but_not_when_one_of_them_is(chance, count):
    right, nearest = np.zeros((2, 1, 6)) + 1e-3
    right[0, [2, 5]], nearest[0, [2, 5]] = chance, (0.52, 0.48)
    found = guesses(AXES[None], right, nearest)
    assert found[0].vector == pytest.approx([0, 0, 1])
    assert len(equivalents(found)) == count


def test_points_buried_inside_a_mesh_are_left_out():
    nested = [trimesh.creation.box([2, 2, 2]), trimesh.creation.box([1, 1, 1])]
    points = outside_points(nested, 2000, np.random.default_rng(0))[:, :3]
    assert len(points) > 1400
    assert np.abs(points).max(axis=1) == pytest.approx(1)
