import numpy as np
import pytest
from support import block, graph_of

from sofar_agent.errors import NoGraspError
from sofar_agent.motion.grasping.antipodal import AntipodalGrasper
from sofar_agent.motion.manipulation.no_grasp import no_grasp
from sofar_agent.motion.manipulation.pairing import PairSearch
from sofar_agent.motion.manipulation.placement import Placement
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.panda import panda_model
from sofar_agent.spatial.poses import make_pose

KINEMATICS = Kinematics(panda_model())
WALLS = [
    block((0.5 + x, y), (0.05 + abs(y), 0.05, 0.2), label=label)
    for x, y, label in [(0.053, 0, "vase"), (-0.053, 0, "jar"), (0, 0.053, "tin"), (0, -0.053, "book")]
]


@pytest.mark.parametrize(
    ("size", "cause"), [((0.15, 0.12, 0.04), "too wide"), ((0.08, 0.05, 0.002), "too flat")]
)
def test_a_shape_that_no_grasp_fits_is_named_and_may_be_pushed(size, cause):
    search = PairSearch(KINEMATICS, graph_of(block((0.5, 0), size)), 1, [])
    error = no_grasp(search, [Placement(np.eye(4), 0.0, None)])
    assert cause in str(error) and "push" in error.instead


@pytest.mark.parametrize(
    ("bodies", "shift_m", "cause"),
    [
        ([block((0.5, 0)), *WALLS], 0.2, r"the hand is blocked by the (vase|jar|tin|book) and the"),
        ([block((1.2, 0))], -0.7, r"cannot reach it, 1\.20 m from its base"),
        ([block((0.5, 0))], 0.7, r"cannot reach the target in that pose, 1\.20 m"),
    ],
    ids=["blocked", "object", "target"],
)
def test_a_refusal_names_what_blocks_the_hand_or_is_out_of_reach(bodies, shift_m, cause):
    grasps = AntipodalGrasper().propose(bodies[0], KINEMATICS.robot.hand)
    search = PairSearch(KINEMATICS, graph_of(*bodies), 1, grasps[::40])
    placements = [Placement(make_pose(None, (shift_m, 0, 0)), 0.0, None)]
    assert not list(search.pairs(placements, trials=4))
    with pytest.raises(NoGraspError, match=cause):
        raise no_grasp(search, placements)
