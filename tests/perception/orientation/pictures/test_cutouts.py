import numpy as np
import pytest

from sofar_agent.evals.datasets.corruptions import random_rotation, seen_from
from sofar_agent.perception.orientation.pictures.cutouts import GRID, VIEW_PX, cut_from_frame
from sofar_agent.perception.orientation.pictures.reading import slope
from sofar_agent.perception.orientation.pictures.rendering import cutouts_of_cloud, render
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import look_at, unit


def red_topped_egg(rng, count=20_000):
    points = unit(rng.standard_normal((count, 3))) * (0.03, 0.04, 0.06)
    return points, np.where(points[:, 2:] > 0.02, (220, 0, 0), (0, 0, 220))


def is_red(view):
    rows, columns = np.divmod(view.patches, GRID)
    tints = view.picture.reshape(GRID, VIEW_PX // GRID, GRID, -1, 3).mean(axis=(1, 3))[rows, columns]
    return tints[:, 0] > tints[:, 2] + 100


@pytest.mark.parametrize("seed", range(4))
def test_at_any_roll_each_patch_knows_where_it_is(seed):
    rng = np.random.default_rng(seed)
    cutout = render(*red_topped_egg(rng), look_at((*rng.standard_normal(2), 0), (0, 0, 0))[:3, :3])
    up = unit(rng.standard_normal(3))
    views = cutout.view(up).quarter_turns()
    assert unit(up @ views[0].axes[:, :2]) == pytest.approx((0, -1), abs=1e-6)
    for view in views:
        assert view.points[is_red(view), 2].min() > 0.015
        rows, columns = np.divmod(view.patches, GRID)
        for axis, values in zip(view.axes.T, (columns, rows), strict=False):
            assert np.corrcoef(view.points @ axis, values)[0, 1] > 0.99


@pytest.mark.parametrize("seed", range(3))
def test_a_whole_cloud_is_seen_from_six_sides_and_a_half_from_its_own(seed):
    rng = np.random.default_rng(seed)
    points, colors = red_topped_egg(rng)
    points, eye = points @ random_rotation(rng), unit(rng.standard_normal(3))
    assert len(cutouts_of_cloud(points, colors)) == 6
    seen = seen_from(points, eye, rng)
    (cutout,) = cutouts_of_cloud(points[seen], colors[seen])
    assert cutout.axes[:, 2] @ eye < -0.7


def test_an_object_is_cut_from_a_frame_by_its_points_with_its_holes():
    depth = np.full((60, 80), 0.5, np.float32)
    depth[20:40, 30:50] = 0.45
    lens, pose = Intrinsics(80, 60, 200, 200, 40, 30), look_at((0, 0, 0.5), (0, 1e-6, 0))
    points = Frame("c", np.zeros((60, 80, 3), np.uint8), depth, lens, pose).unproject(
        *np.nonzero(depth < 0.5)
    )
    depth[26:34, 36:44] = 0
    frame = Frame("c", np.zeros((60, 80, 3), np.uint8), depth, lens, pose)
    cutout = cut_from_frame(frame, np.vstack([points, (0, 0, 0.004)]))
    assert cutout.mask.sum() == 400
    assert cutout.points[cutout.mask][:, 2] == pytest.approx(0.05, abs=1e-3)
    assert cut_from_frame(frame, points + np.array([1, 0, 0])) is None


def test_a_slope_points_where_values_rise_and_not_along_the_longest_side():
    points = np.random.default_rng(0).uniform(-1, 1, (500, 3)) * (3, 1, 1)
    assert unit(slope(points, points @ (0.1, 1, 0)))[1] > 0.98
    assert not slope(points, np.zeros(500)).any()
