from dataclasses import replace

import numpy as np
import pytest
from support import oracle_agent, thing

from sofar_agent.sim import truth
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.sim.scenes import load_scene
from sofar_agent.spatial.camera import CALIBRATED_SLACK_M
from sofar_agent.spatial.poses import make_pose


def cell_of(objects, **options):
    return looked(simulated_panda(objects, **options))


def looked(robot):
    cell = oracle_agent(None, robot=robot)._cell
    cell.observer.look()
    return cell


def errors_m(cell):
    true = [item.shape.center for item in truth.snapshot(truth.world_of(cell.robot)).values()]
    return [
        min(np.linalg.norm(body.shape.center - center) for center in true)
        for body in cell.scene.graph().bodies.values()
    ]


@pytest.mark.parametrize("noise", [0, 1, 2])
@pytest.mark.parametrize("scene", ["desk", "workshop"])
def test_noise_holes_and_background_leave_the_objects_as_they_are(scene, noise):
    objects = load_scene(scene)
    cell = cell_of(objects, depth_noise=noise)
    for _ in range(3):
        cell.observer.look()
    assert sorted(cell.scene.tracker.tracks) == list(range(1, len(objects) + 1))
    assert cell.scene.tracker.revision == 1
    assert max(errors_m(cell)) < (0.02 if noise else 0.008)


def test_the_arm_over_the_table_is_no_object():
    cell = cell_of([thing("can", 0.6, 0.25)])
    low = make_pose(np.diag([1.0, -1.0, -1.0]), (0.5, -0.1, 0.03))
    cell.arm.move_to(low, cell.scene.graph())
    cell.observer.look()
    assert list(cell.scene.tracker.tracks) == [1]


def test_a_pushed_object_keeps_its_id_beside_its_twin():
    cell = cell_of([thing("hammer", 0.45, -0.2, id="a"), thing("hammer", 0.45, 0.2, id="b")])
    before, world = cell.scene.graph(), truth.world_of(cell.robot)
    truth.knock(world, "b", np.array([1.2, 0, 0]))
    world.sleep(1)
    cell.observer.look()
    travel = [
        np.linalg.norm(body.shape.center - before.bodies[key].shape.center)
        for key, body in cell.scene.graph().bodies.items()
    ]
    assert travel[0] == 0 and travel[1] > 0.05 and len(travel) == 2
    assert max(errors_m(cell)) < 0.008


def test_a_close_look_completes_a_shape_and_adds_no_object():
    cell = cell_of([thing("mug", 0.5, 0, yaw=1)])
    seen = len(cell.scene.graph().bodies[1].points)
    cell.observer.inspect(1)
    (body,) = cell.scene.graph().bodies.values()
    assert len(body.points) > 1.15 * seen
    assert body.shape.size == pytest.approx(truth.snapshot(cell.robot.clock)["mug"].shape.size, abs=0.006)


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
    cell = looked(robot)
    for key in cell.scene.graph().bodies:
        cell.observer.inspect(key)
    assert {key: track.moves for key, track in cell.scene.tracker.tracks.items()} == {1: 0, 2: 0}
    cell.observer.go_home()
    truth.knock(robot.clock, "mug", np.array([0.7, 0, 0]))
    robot.clock.sleep(1)
    cell.observer.look()
    assert {key: track.moves for key, track in cell.scene.tracker.tracks.items()} == {1: 1, 2: 0}


@pytest.mark.parametrize("is_taken", [False, True])
def test_what_is_nudged_out_of_sight_in_a_bowl_stays_there_and_what_is_taken_out_does_not(is_taken):
    cell = cell_of([thing("bowl", 0.55, 0), thing("apple", 0.45, 0.3)])
    tracker, world = cell.scene.tracker, truth.world_of(cell.robot)
    bowl, apple = (tracker.tracks[key] for key in (1, 2))
    # A cherry that was seen in front of where the apple will lie, and is there no more.
    spot = bowl.body.shape.center + np.array([0.035, 0, 0])
    cherry = replace(apple.cloud, points=(apple.cloud.points - apple.body.shape.center) / 4 + spot)
    key = tracker._add(cherry, apple.frames)
    if not is_taken:
        world.data.joint(world.model.body_jntadr[world.bodies[1]]).qpos[:3] += (0.09, -0.3, 0.012)
        world.sleep(0.3)
    cell.observer.look()
    assert (key in cell.scene.lost) == is_taken
