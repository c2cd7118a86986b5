from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from rooms import go2, piece

from sofar_agent.control.base import BaseController
from sofar_agent.control.gate import Gate
from sofar_agent.errors import ExecutionError, LimitError, NoPathError, StoppedError, TrackingError
from sofar_agent.memory.run_log import RunLog
from sofar_agent.motion.paths.limits import Limits
from sofar_agent.sim import room_truth
from sofar_agent.spatial.stances import apart

GOAL = np.array([3.0, 0, 0])


class Watched:
    """A base that keeps its commands, and passes on a share of each."""

    def __init__(self, room):
        self.room, self.base_to_world, self.sent, self.share = room, room.base_to_world, [], 1.0

    def drive(self, *velocity):
        self.sent.append(velocity)
        self.room.drive(*np.multiply(velocity, self.share))


def set_up(*objects, limits=None, **options):
    robot = replace(go2(*objects, **options), limits=limits or Limits())
    base, gate = Watched(robot.clock), Gate()
    walker = BaseController(replace(robot, base=base), gate, RunLog(), robot.cameras["head"], robot.workspace)
    walker.sense(160)
    return walker, base, gate, robot.clock


def go(walker, goal=GOAL):
    route = walker.plan(goal)
    with walker.gate.passing(walker.motion(route, "Walk", "move")):
        walker.travel(route, "Walk")


@pytest.mark.parametrize("sensors", [("head", "lidar"), ("head",)])
def test_a_chair_put_in_the_way_is_seen_and_the_new_route_is_asked_for(sensors):
    walker, _, gate, room = set_up(piece("chair", 0, 1.8), sensors=sensors)
    walker._has_left_start = True  # Before that, a robot with no LiDAR does not turn.
    asked = []
    gate.approve = lambda motion: not asked.append(motion)
    room.on_step.append(
        lambda: 0.3 < room.stance[0] < 0.4 and room_truth.carry(room, "chair", np.array([1.7, 0, 1]))
    )
    go(walker)
    assert asked and np.abs(asked[-1].path[:, 1]).max() > 0.4
    assert room.collisions == 0 and apart(room.stance, GOAL)[0] < 0.15


def test_without_a_lidar_it_refuses_to_turn_where_it_has_seen_no_floor():
    walker, base, _, _ = set_up(piece("chair", 1.5, 0), sensors=("head",))
    with pytest.raises(NoPathError, match="room to turn"):
        go(walker)
    assert not np.any(base.sent)


def test_the_map_corrects_the_odometry():
    walker, _, _, room = set_up()
    room._odometry_gain = np.array([1.08, 1, 1])
    go(walker, np.array([2.0, 0, 0]))
    assert room.base_to_world()[0, 3] - room.stance[0] > 0.12
    assert apart(walker.stance(), room.stance)[0] < 0.03


def test_speed_and_the_box_are_kept_to():
    walker, base, _, _ = set_up(limits=Limits(upper_m=(1, 1, 1), speed_share=0.5, tool_speed_m_s=0.2))
    go(walker, np.array([0.5, 0, 0.8]))
    sent = np.abs(base.sent)
    assert (np.hypot(*sent[:, :2].T).max(), sent[:, 2].max()) == pytest.approx((0.2, 0.4))
    with pytest.raises(LimitError, match="allowed box"):
        walker.plan(GOAL)


def fail():
    raise RuntimeError("a driver's fault")


@pytest.mark.parametrize("error", [StoppedError, RuntimeError, TrackingError, ExecutionError])
def test_a_stop_a_fault_a_stall_and_a_time_out_each_end_at_zero_velocity(error, monkeypatch):
    walker, base, gate, room = set_up()
    upset = {
        StoppedError: gate.stop_latch.set,
        RuntimeError: lambda: monkeypatch.setattr(room, "_hits", lambda _: fail()),
        TrackingError: lambda: setattr(base, "share", 0.0),
        ExecutionError: lambda: setattr(room, "_time_s", room.now() + 1000),
    }[error]
    room.on_step.append(lambda: len(base.sent) == 5 and upset())
    with pytest.raises(error):
        go(walker)
    assert base.sent[4][0] > 0 and base.sent[-1] == (0, 0, 0) and room.stance[0] < 0.5


def test_the_robots_own_legs_are_no_obstacle_and_an_empty_map_is_free():
    robot = replace(go2(), lidar=SimpleNamespace(scan=lambda: np.array([[0.25, 0.15, 0.2], [0.0, 1.0, 0.2]])))
    walker = BaseController(robot, Gate(), RunLog(), robot.cameras["head"], robot.workspace)
    assert walker.plan(GOAL)[:, 1].tolist() == [0, 0]
    walker.sense(160)
    assert walker.space().clearance(np.zeros((1, 3)))[0] == pytest.approx(0.79, abs=0.01)


def test_without_a_lidar_the_first_turn_is_on_floor_that_was_seen():
    walker, _, _, room = set_up(piece("chair", 0, 0.5), sensors=("head",))
    go(walker, np.array([1.0, -1.2, -np.pi / 2]))
    assert room.collisions == 0
    walker, *_ = set_up(piece("chair", 1.2, 0), sensors=("head",))
    with pytest.raises(NoPathError, match="free floor"):
        walker.plan(np.array([0.0, 1.5, 0]))
