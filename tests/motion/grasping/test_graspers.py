"""Grasps for a suction cup and for a hand."""

import numpy as np
import pytest
from support import block

from sofar_agent.errors import InputError
from sofar_agent.motion.grasping.auto import AutoGrasper
from sofar_agent.motion.grasping.suction import SuctionGrasper, find_patches
from sofar_agent.motion.grasping.tripod import TripodGrasper
from sofar_agent.motion.robots import leap
from sofar_agent.motion.robots.descriptions import EffectorConfig
from sofar_agent.motion.robots.hands import clearance
from sofar_agent.spatial.poses import UP, make_pose, spin

CUP, HAND = (EffectorConfig(kind=kind).build().hand for kind in ("suction", "leap"))


def turned_block(seed, size):
    turn = make_pose(spin(UP, np.random.default_rng(seed).uniform(0, 6)), (0.5, 0, 0))
    return block((0, 0), size).moved(turn)


@pytest.mark.parametrize("seed", range(3))
def test_the_cup_lies_wholly_on_a_face(seed):
    body = turned_block(seed, (0.06, 0.08, 0.05))
    grasps = AutoGrasper().propose(body, CUP)
    assert max(grasps, key=lambda grasp: grasp.score).approach == pytest.approx(-UP, abs=0.03)
    for pose in (grasp.tcp_to_world for grasp in grasps):
        lip = pose[:3, 3] + CUP.radius_m * np.concatenate([pose[:3, :2].T, -pose[:3, :2].T])
        assert np.abs(body.shape.outside(lip)).max() < 0.003
        assert pose[2, 2] < 0.4


@pytest.mark.parametrize(
    ("height", "seals"),
    [
        (lambda x, y: 0 * x, True),
        (lambda x, y: -(x**2) / 0.1, True),
        (lambda x, y: -(x**2) / 0.02, False),
        (lambda x, y: 0.01 * (x > 0.004), False),
        (lambda x, y: -1.0 * (x > 0.012), False),
    ],
    ids=["flat", "gently curved", "sharply curved", "ledge", "edge"],
)
def test_only_a_smooth_whole_patch_seals(height, seals):
    x, y = np.mgrid[-0.03:0.03:0.002, -0.03:0.03:0.002].reshape(2, -1)
    points = np.column_stack([x, y, height(x, y)])
    assert bool(find_patches(points, np.zeros((1, 3)), UP[None], CUP.radius_m)) == seals


def test_the_hand_takes_a_block_across_its_narrow_side_with_room_to_close():
    body = turned_block(0, (0.05, 0.12, 0.08))
    best = max(AutoGrasper().propose(body, HAND), key=lambda grasp: grasp.score - grasp.approach[2])
    assert abs(best.tcp_to_world[:3, 1] @ body.shape.box[0][2]) > 0.97
    assert clearance(HAND.boxes(best.ready), best.tcp_to_world, body.points) > 0.003
    assert best.close == HAND.gripping(0.05)


@pytest.mark.parametrize("width_m", [0.01, 0.04, 0.07, 0.09])
def test_the_hand_knows_a_hold_from_its_joints(width_m):
    grip, touching = HAND.gripping(width_m), HAND.opened(width_m)
    assert HAND.holds(touching.joints, grip)
    assert not HAND.holds(grip.joints, grip) and not HAND.holds(touching.joints, touching)
    torques = leap.SERVO_NM_RAD * np.subtract(grip.joints, touching.joints)
    assert np.abs(torques).max() <= leap.MAX_TORQUE_NM


def test_a_grasper_refuses_another_kind_of_hand():
    for grasper, hand in ((SuctionGrasper(), HAND), (TripodGrasper(), CUP)):
        with pytest.raises(InputError, match="--grasper"):
            grasper.propose(block((0.5, 0)), hand)
