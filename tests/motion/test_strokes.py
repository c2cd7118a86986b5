from itertools import pairwise

import numpy as np
import pytest
from support import block

from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.manipulation.strokes import Cut, edge_gap_m
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.spatial.poses import UP, angle_between, glide, make_pose, rotation_angle, spin, transform


@pytest.mark.parametrize("seed", range(10))
def test_a_glide_ends_at_its_goal_in_small_steps(seed):
    rng = np.random.default_rng(seed)
    start, end = (make_pose(spin(rng.normal(size=3), rng.uniform(0, 3)), rng.normal(size=3)) for _ in "ab")
    poses = np.concatenate([[start], glide(start, end)])
    assert poses[-1] == pytest.approx(end)
    assert np.linalg.norm(np.diff(poses[:, :3, 3], axis=0), axis=1).max() < 0.016
    assert max(rotation_angle(a[:3, :3].T @ b[:3, :3]) for a, b in pairwise(poses)) < 0.11
    assert len(glide(start, start)) == 0


def test_every_cut_keeps_the_blade_upright_on_the_target_and_crosses_its_length():
    knife, loaf = block((0.4, 0.2), (0.2, 0.02, 0.004)), block((0.5, -0.1), (0.06, 0.16, 0.05))
    tip, edge = np.eye(3)[:2]
    grasp = Grasp(np.eye(4), 1, EffectorCommand(), EffectorCommand())
    layouts = list(Cut(knife, tip, edge, loaf, 2).layouts(grasp))
    assert layouts
    for _, *line in layouts:
        assert abs(line[0][2, 2]) < 1e-6
        assert angle_between(line[0][:3, :3] @ edge, -UP) < np.radians(40)
        assert np.abs(line[-1] - line[0])[:2, 3] == pytest.approx([0.042, 0], abs=0.002)
        for change in line:
            assert edge_gap_m(transform(change, knife.points), loaf.points) == pytest.approx(0, abs=1e-9)
