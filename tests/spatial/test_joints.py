import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sofar_agent.spatial.joints import Joint, Sighting, estimate_joint
from sofar_agent.spatial.poses import transform, unit


def panel(seed):
    """A hinge in any direction, with the panel's normal, a point of its face and a grip on it."""
    rng = np.random.default_rng(seed)
    outward, normal, axis = Rotation.random(random_state=seed).as_matrix().T
    hinge, radius = rng.uniform(-1, 1, 3), rng.uniform(0.12, 0.4)
    point = hinge + 0.01 * normal + radius * outward
    return Joint(axis, hinge), Sighting(normal, point, point + 0.03 * normal), rng


def sightings(joint, first, amounts, rng):
    changes = [joint.motion(amount) for amount in (0, *amounts)]
    return [
        Sighting(
            unit(change[:3, :3] @ first.normal + rng.normal(0, 0.0005, 3)),
            transform(change, first.point),
            transform(change, first.grip) + rng.normal(0, 0.0005, 3),
        )
        for change in changes
    ]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("guessed", ["near", "slide", "other side"])
def test_a_hinge_is_found_from_the_motion_whatever_was_guessed(seed, sign, guessed):
    true, first, rng = panel(seed)
    guess = {
        "near": Joint(true.axis, true.hinge + rng.normal(0, 0.015, 3)),
        "slide": Joint(first.normal),
        "other side": Joint(-true.axis, 2 * first.point - true.hinge),
    }[guessed]
    found = estimate_joint(guess, sightings(true, first, sign * np.array([0.05, 0.15, 0.3, 0.45]), rng))
    assert found.axis @ true.axis > 0.999
    assert true.lever_m(found.hinge) < 0.008


@pytest.mark.parametrize("seed", range(8))
def test_a_panel_that_does_not_turn_slides(seed):
    guess, first, rng = panel(seed)
    found = estimate_joint(guess, sightings(Joint(first.normal), first, [0.008], rng))
    assert found.hinge is None
    assert found.axis @ first.normal > 0.999


def test_a_panel_that_has_not_moved_teaches_nothing():
    guess, first, rng = panel(0)
    assert estimate_joint(guess, sightings(guess, first, [0.0], rng)) is guess


@pytest.mark.parametrize("amount", [-1.2, 0.01, 1.9])
def test_an_opening_is_read_back_from_where_a_point_went(amount):
    hinge, first, _ = panel(1)
    for joint in (hinge, Joint(first.normal)):
        assert joint.between(first.grip, transform(joint.motion(amount), first.grip)) == pytest.approx(amount)
