"""Seeing through a stereo camera's noise, warp, holes and error of pose."""

from dataclasses import replace

import numpy as np
import pytest
from support import oracle_agent, thing

from sofar_agent.errors import InputError
from sofar_agent.perception.tabletop.denoising import smoothed, without_flying_pixels
from sofar_agent.perception.tabletop.foreground import Cloud
from sofar_agent.perception.tabletop.proposals import is_ripple
from sofar_agent.sim import truth
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.spatial.poses import make_pose, spin

FOCAL_PX = 600


def bench(seed):
    objects = [thing("mug", 0.5, -0.15, yaw=1), thing("box", 0.62, 0.05), thing("hammer", 0.42, 0.2)]
    return simulated_panda(objects, stereo=True, seed=seed)


def test_a_still_scene_keeps_its_objects_through_twenty_looks_from_changing_poses():
    robot = bench(3)
    with oracle_agent(None, robot=robot) as agent:
        cell = agent._cell
        cell.observer.look()
        frames = [cell.observer.view(1 + look % 3, 1.3 * look) for look in range(24)]
        cell.observer.go_home()
        cell.observer.look()
        assert sum(frame is not None for frame in frames) >= 18
        assert {key: track.moves for key, track in cell.scene.objects.items()} == {1: 0, 2: 0, 3: 0}
        true = [item.shape.center for item in truth.snapshot(truth.world_of(robot)).values()]
        for body in cell.scene.graph().bodies.values():
            assert np.linalg.norm(true - body.shape.center, axis=1).min() < 0.01


def test_a_push_is_noticed_through_the_noise():
    robot = bench(4)
    with oracle_agent(None, robot=robot) as agent:
        cell = agent._cell
        cell.observer.look()
        truth.slide(truth.world_of(robot), "mug", np.array([0.0, -0.03]))
        cell.observer.look()
        assert {key: track.moves for key, track in cell.scene.objects.items()} == {1: 1, 2: 0, 3: 0}


def test_a_large_error_of_calibration_is_named():
    class Tilted:
        camera_to_tcp = None

        def capture(self, width=None):
            frame = robot.cameras["front"].capture(width)
            return replace(frame, camera_to_world=frame.camera_to_world @ make_pose(spin((1, 0, 0), 0.06)))

    robot = bench(5)
    with (
        oracle_agent(None, robot=replace(robot, cameras={"front": Tilted()})) as agent,
        pytest.raises(InputError, match="Calibrate the camera again"),
    ):
        agent._cell.observer.look()


@pytest.mark.parametrize("seed", range(5))
def test_smoothing_lessens_noise_and_keeps_a_step(seed):
    rng = np.random.default_rng(seed)
    true = np.where(np.arange(120) < 60, 0.8, 0.8 + rng.uniform(0.04, 0.2)) * np.ones((80, 1))
    noisy = (true + 0.002 * rng.standard_normal(true.shape) * true**2).astype(np.float32)
    noisy[:, 60] = (true[:, 59] + true[:, 61]) / 2
    cleaned = smoothed(without_flying_pixels(noisy, FOCAL_PX, 0.002), FOCAL_PX, 0.002, 0.8)
    errors = (cleaned - true)[cleaned > 0]
    assert not cleaned[:, 60].any() and (cleaned > 0).mean() > 0.9
    assert errors.std() < 0.0008 and np.abs(errors).max() < 0.008


def test_a_speck_that_is_never_seen_again_is_not_missed():
    with oracle_agent(None, robot=bench(5)) as agent:
        cell = agent._cell
        cell.observer.look()
        box = cell.scene.track(2)
        speck = cell.scene.tracker.add(
            box.cloud[np.arange(60)].moved(make_pose(None, (0, 0.3, 0))), box.frames
        )
        cell.observer.look()
        assert speck not in cell.scene.objects and not cell.scene.lost


@pytest.mark.parametrize(
    ("height_m", "tint", "ripples"), [(0.005, 0, True), (0.005, 60, False), (0.03, 0, False)]
)
def test_a_low_patch_of_the_tables_own_colour_is_no_object(height_m, tint, ripples):
    frame = simulated_panda([]).cameras["front"].capture()
    rows, columns = np.mgrid[500:520, 600:620].reshape(2, -1)
    points = frame.unproject(rows, columns) + np.array([0, 0, height_m])
    patch = Cloud(points, frame.color[rows, columns] - np.uint8(tint), points, np.full(len(points), 0.002))
    assert is_ripple(patch, [frame], 0.0) == ripples
