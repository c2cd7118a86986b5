"""Depth's clusters, redrawn by their outlines in the picture."""

from dataclasses import replace

import numpy as np
from photo_support import COLOURS, ColourSam
from support import thing

from sofar_agent.perception.photo.instances import outlines
from sofar_agent.perception.tabletop.outlining import redrawn
from sofar_agent.perception.tabletop.tracking import Tracker
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.spatial.supports import Support


def seen(objects, outline):
    robot = simulated_panda(objects, stereo=True, seed=1, cameras=["front"])
    tracker = Tracker(robot.workspace, outline)
    frames = tracker.update([robot.cameras["front"].capture()], lambda points: points[:, 0] < 0.3)
    return tracker, frames


def touching_cans():
    can = thing("can", 0, 0)
    width = np.ptp(can.model.pieces[0][:, 1]) + 0.001
    return [thing("can", 0.6, -width / 2, id="a"), thing("can", 0.6, width / 2, id="b")]


def halves(frame, clusters):
    (cluster,) = clusters
    is_left = np.arange(cluster.shape[1]) < np.nonzero(cluster)[1].mean()
    return [cluster & is_left, cluster & ~is_left]


def test_things_that_touch_are_cut_along_their_outlines_and_no_point_is_lost():
    (cluster,) = seen(touching_cans(), None)[0].tracks.values()
    left, right = seen(touching_cans(), halves)[0].tracks.values()
    assert len(left.cloud) + len(right.cloud) == len(cluster.cloud)
    assert left.body.shape.center[1] < -0.02 and right.body.shape.center[1] > 0.02
    assert (left.cut_from, right.cut_from) == ((right.id,), (left.id,))


def test_no_outline_is_asked_for_plain_things_that_stand_apart():
    def refuse(frame, clusters):
        raise AssertionError("SAM was not needed")

    tracker, _ = seen([thing("can", 0.6, -0.15), thing("box", 0.6, 0.15)], refuse)
    assert len(tracker.tracks) == 2


def test_two_halves_with_one_outline_are_joined():
    tracker, frames = seen([thing("box", 0.6, 0)], None)
    (box,) = (track.cloud for track in tracker.tracks.values())
    is_upper = box.points[:, 2] > 0.07
    joined = redrawn([box[is_upper], box[~is_upper]], frames, 0.0, lambda _, both: [both[0] | both[1]])
    assert len(joined) == 1


def test_a_cluster_that_sam_draws_as_one_stays_whole_and_any_other_is_drawn_in_pieces():
    _, (frame,) = seen([thing("box", 0.6, 0)], None)
    rows, columns = np.indices(frame.depth.shape)
    cluster = (frame.unproject(rows.ravel(), columns.ravel())[:, 2] > 0.01).reshape(rows.shape)
    cluster &= (frame.depth > 0) & (rows > 400)
    is_upper = rows < np.nonzero(cluster)[0].mean()
    for top, count in (("box", 1), ("can", 2)):
        color = np.zeros_like(frame.color)
        color[cluster], color[cluster & is_upper] = COLOURS["box"], COLOURS[top]
        assert len(outlines(ColourSam, Support(0.0), replace(frame, color=color), [cluster])) == count
