"""Whole jobs through the ROS 2 driver, in real time, with the simulator behind the mock bridge."""

import os
from functools import partial

import pytest
from hardware.devices import ros_robot
from hardware.devices.twin import Twin
from support import can_and_box

from sofar_agent import Agent
from sofar_agent.hardware.cell_file import as_mount
from sofar_agent.sim import truth
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.sim.scenes import load_scene
from sofar_agent.spatial.poses import UP

pytestmark = pytest.mark.skipif(
    not os.environ.get("REAL_TIME_TESTS"), reason="it runs in real time; set REAL_TIME_TESTS=1"
)


def behind_the_bridge(bench, simulated):
    """Returns the twin, and the cell file. The cameras' poses are as wrong as the simulator makes them."""
    twin, bench.content["cameras"] = Twin(simulated), {}
    bench.node.plant = bench.node.jaws = twin
    for name, camera in simulated.cameras.items():
        mount = camera.camera_to_tcp
        bench.content["cameras"][name] = {
            "mount": "fixed" if mount is None else "wrist",
            "topics": ros_robot.add_camera(bench.bridge, name, partial(twin.capture, name), 0.1),
            "pose": as_mount(camera.capture(64).camera_to_world if mount is None else mount).model_dump(),
            "min_range_m": camera.sensor.min_range_m,
        }
    return twin, str(bench.write())


def test_the_demo_sentence_succeeds(make_bench):
    twin, cell = behind_the_bridge(make_bench("ros2"), simulated_panda(load_scene("desk", 0), stereo=True))
    with Agent(robot=cell, approve=lambda motion: True) as agent:
        result = agent.run("Stand the bottle upright to the left of the mug")
    assert result.status == "success", result.message
    state = truth.watch(twin.world, 1.0)
    bottle, mug = (next(state[key] for key in state if name in key) for name in ("bottle", "mug"))
    offset = bottle.shape.center - mug.shape.center
    assert bottle.labels("top")[0] @ UP > 0.99 and bottle.touches == {"table"}
    assert offset[1] < -abs(offset[0]) and bottle.shape.gap(mug.shape) < 0.15


def test_a_job_whose_socket_drops_with_the_load_in_the_air_is_finished_by_resume(make_bench, tmp_path):
    bench = make_bench("ros2")
    twin, cell = behind_the_bridge(bench, simulated_panda(can_and_box()))
    can, box = twin.world.bodies
    resting_m, dropped = twin.world.body_to_world(can)[2, 3], []

    def drop_once_lifted():
        if not dropped and twin.world.body_to_world(can)[2, 3] > resting_m + 0.03:
            dropped.append(bench.bridge.drop())

    twin.on_step = drop_once_lifted
    with Agent(robot=cell, detector="support:SizeDetector", approve=lambda motion: True) as agent:
        result = agent.run("Put the can left of the box", out=tmp_path / "run")
    assert result.status == "failed" and result.resumable and "Lost the" in result.message, result.message
    assert not twin.controlled and twin.simulated.effector.state().holding
    with Agent.from_folder(tmp_path / "run", approve=lambda motion: True) as agent:
        result = agent.resume(tmp_path / "run")
    assert result.status == "success", result.message
    offset = (twin.world.body_to_world(can) - twin.world.body_to_world(box))[:3, 3]
    assert offset[1] < -abs(offset[0])
    assert twin.world.body_to_world(can)[2, 3] == pytest.approx(resting_m, abs=0.003)
