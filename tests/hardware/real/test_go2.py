import time

import numpy as np
import pytest
from hardware.devices.go2 import HEIGHT_M, MOVE, STOP_MOVE, over_the_wire
from hardware.devices.plant import eventually

from sofar_agent.errors import InputError, LimitError, TrackingError
from sofar_agent.hardware.real.go2 import CLOUD_TOPIC, Go2Lidar
from sofar_agent.hardware.real.link import Link, Timeouts

STOP = [(MOVE, {"x": 0, "y": 0, "z": 0}), (STOP_MOVE, {})]


@pytest.fixture
def bench(make_bench):
    return make_bench("go2")


def test_a_go2_that_is_only_read_gets_no_request(bench):
    bench.dog.pose, bench.dog.roll = np.array([1, 2, np.pi / 2]), 0.1
    with bench.open() as robot:
        level = [[0, -1, 0, 1], [1, 0, 0, 2], [0, 0, 1, 0], [0, 0, 0, 1]]
        assert eventually(lambda: np.allclose(robot.base.base_to_world(), level, atol=1e-5))
        assert robot.base.body_to_world()[2, 1:] == pytest.approx(
            (np.sin(0.1), np.cos(0.1), HEIGHT_M), abs=1e-5
        )
        robot.base.drive(0, 0, 0)
    assert bench.dog.requests == []


def test_a_velocity_is_slowed_to_the_limits_along_the_same_curve_and_closing_stops_it(bench):
    with bench.open() as robot:
        robot.base.drive(1.2, 0, -0.5)
        assert bench.dog.requests[0] == (MOVE, {"x": 0.6, "y": 0, "z": -0.25})
    assert bench.dog.requests[-2:] == STOP


def test_it_stops_when_drive_is_no_longer_called_or_is_given_no_number(bench):
    base = bench.open().base
    base.drive(0.3, 0, 0)
    with pytest.raises(LimitError):
        base.drive(np.nan, 0, 0)
    assert bench.dog.requests[-2:] == STOP
    base.drive(0.3, 0, 0)
    base._link.timeouts = Timeouts(read_s=0.2)
    assert eventually(lambda: bench.dog.requests[-2:] == STOP)


@pytest.mark.parametrize("fault", ["lost", "frozen", "protective", "sitting", "tipped"])
def test_a_fault_leaves_it_standing_and_able_to_go_on(bench, fault):
    dog, base = bench.dog, bench.open().base
    base.drive(0.3, 0, 0)
    dog.fault, dog.roll, patient = fault, float(fault == "tipped"), base._link.timeouts
    base._link.timeouts = Timeouts(read_s=0.2) if fault == "frozen" else patient
    with pytest.raises(TrackingError, match="resume the run"):
        eventually(lambda: base.drive(0.3, 0, 0))
    # Where no stop can reach it, all that helps is to send nothing more.
    assert base._velocity is None and (fault == "lost" or not dog.velocity.any())
    dog.fault, dog.roll, base._link.timeouts = None, 0.0, patient
    heard = base._state
    assert eventually(
        lambda: (
            base._state is not heard
            and (base._state.mode, base._state.error_code) == (1, 100)
            and base.body_to_world()[2, 2] > 0.9
        )
    )
    base.drive(0.2, 0, 0)
    assert dog.velocity[0] == 0.2


def test_a_picture_gets_the_pose_at_its_exposure_and_not_the_newest(bench):
    base = bench.open().base
    base.drive(0, 0, 1)
    began_s = time.monotonic()
    assert eventually(lambda: base.body_to_world()[1, 0] > 0.3)
    assert base.body_to_world(began_s + 0.1)[1, 0] == pytest.approx(0.1, abs=0.05)


def test_a_go2_that_sends_no_odometry_is_a_fault_of_the_set_up(bench):
    bench.dog.fault = "lost"
    with pytest.raises(InputError, match="Could not connect to the GO2"):
        bench.open(connect_s=0.2)


def test_lidar_points_are_decoded_from_the_real_message_and_put_over_the_floor(bench):
    from unitree_sdk2py.idl import default
    from unitree_sdk2py.idl.sensor_msgs.msg.dds_ import PointCloud2_, PointField_

    base = bench.open().base
    lidar = Go2Lidar(Link("the LiDAR", Timeouts(read_s=0.05)), base)
    with pytest.raises(TrackingError, match="sends nothing"):
        lidar.scan()
    rows = np.array([[9, 1, 2, 0.55], [9, np.nan, 0, 0], [9, -3, 0, 0.05], [9, 0.2, 0.1, 0.2]], "<f4")
    fields = [PointField_(name, 4 * index, 7, 1) for index, name in enumerate(("intensity", "x", "y", "z"))]
    cloud = PointCloud2_(
        default.std_msgs_msg_dds__Header_(), 1, 4, fields, False, 16, 64, list(rows.tobytes()), False
    )
    bench.dog.handlers[CLOUD_TOPIC](over_the_wire(cloud))
    assert lidar.scan() == pytest.approx(np.array([[1, 2, 0.5], [-3, 0, 0]]), abs=1e-6)
