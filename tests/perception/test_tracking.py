from dataclasses import replace

import numpy as np
import pytest
from support import oracle_agent, thing

from sofar_agent.motion.paths.collision import CollisionWorld
from sofar_agent.sim import truth
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.sim.scenes import load_scene
from sofar_agent.spatial.camera import CALIBRATED_SLACK_M
from sofar_agent.spatial.poses import make_pose


def sight_of(objects, **options):
    return oracle_agent(None, robot=simulated_panda(objects, **options))._cell.sight


def errors_m(sight):
    true = [item.shape.center for item in truth.snapshot(truth.world_of(sight.robot)).values()]
    return [
        min(np.linalg.norm(body.shape.center - center) for center in true)
        for body in sight.graph().bodies.values()
    ]


@pytest.mark.parametrize("noise", [0, 1, 2])
@pytest.mark.parametrize("scene", ["desk", "workshop"])
def test_noise_holes_and_background_leave_the_objects_as_they_are(scene, noise):
    objects = load_scene(scene)
    sight = sight_of(objects, depth_noise=noise)
    for _ in range(3):
        sight.look()
    assert sorted(sight.tracker.tracks) == list(range(1, len(objects) + 1))
    assert sight.tracker.revision == 1
    assert max(errors_m(sight)) < (0.02 if noise else 0.008)


def test_the_arm_over_the_table_is_no_object():
    sight = sight_of([thing("can", 0.6, 0.25)])
    low = make_pose(np.diag([1.0, -1.0, -1.0]), (0.5, -0.1, 0.03))
    driver = sight.driver
    driver.travel(
        next(driver.kinematics.solutions(low, driver.joints())),
        CollisionWorld(driver.arm.model, sight.graph()),
    )
    sight.look()
    assert list(sight.tracker.tracks) == [1]


def test_a_pushed_object_keeps_its_id_beside_its_twin():
    sight = sight_of([thing("hammer", 0.45, -0.2, id="a"), thing("hammer", 0.45, 0.2, id="b")])
    before, world = sight.graph(), truth.world_of(sight.robot)
    truth.knock(world, "b", np.array([1.2, 0, 0]))
    world.sleep(1)
    sight.look()
    travel = [
        np.linalg.norm(body.shape.center - before.bodies[key].shape.center)
        for key, body in sight.graph().bodies.items()
    ]
    assert travel[0] == 0 and travel[1] > 0.05 and len(travel) == 2
    assert max(errors_m(sight)) < 0.008


def test_a_close_look_completes_a_shape_and_adds_no_object():
    sight = sight_of([thing("mug", 0.5, 0, yaw=1)])
    seen = len(sight.graph().bodies[1].points)
    assert len(sight.inspect(1)) == 3
    (body,) = sight.graph().bodies.values()
    assert len(body.points) > 1.15 * seen
    assert body.shape.size == pytest.approx(truth.snapshot(sight.robot.clock)["mug"].shape.size, abs=0.006)


class Miscalibrated:
    def __init__(self, camera, error):
        self.camera, self.error, self.camera_to_tcp = camera, error, camera.camera_to_tcp @ error

    def capture(self, width=None):
        frame = self.camera.capture(width)
        return replace(frame, camera_to_world=frame.camera_to_world @ self.error, slack_m=CALIBRATED_SLACK_M)


@pytest.mark.parametrize("shift_m", [(0.002, 0, 0), (0, -0.0015, 0.0015)])
def test_a_calibration_error_moves_and_splits_nothing_but_a_push_is_noticed(shift_m):
    robot = simulated_panda([thing("mug", 0.5, -0.1, yaw=1), thing("apple", 0.5, 0.1)], cameras=["wrist"])
    robot = replace(robot, cameras={"wrist": Miscalibrated(robot.cameras["wrist"], make_pose(None, shift_m))})
    sight = oracle_agent(None, robot=robot)._cell.sight
    for key in sight.graph().bodies:
        sight.inspect(key)
    assert {key: track.moves for key, track in sight.tracker.tracks.items()} == {1: 0, 2: 0}
    sight.go_home()
    truth.knock(robot.clock, "mug", np.array([0.7, 0, 0]))
    robot.clock.sleep(1)
    sight.look()
    assert {key: track.moves for key, track in sight.tracker.tracks.items()} == {1: 1, 2: 0}
