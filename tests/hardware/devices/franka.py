"""Stand-ins for panda_py and franky. test_signatures.py holds them to the real ones."""

import json
import sys
from types import SimpleNamespace

import numpy as np

from sofar_agent.hardware.real.franka_bridge import Bridge


class Jaws:
    def __init__(self, plant):
        self.plant, self.width, self.max_width, self.is_grasped, self.object_m = plant, 0.08, 0.08, False, 0.0

    def insert(self):
        self.object_m = 0.04

    def close_to(self, width, grasping):
        self.plant.log("fingers")
        self.width, self.is_grasped = max(width, self.object_m), grasping


class _Gripper:
    jaws = None

    def homing(self):
        self.jaws.plant.log("homing")
        self.jaws.max_width = 0.08
        return True

    def move(self, width, speed):
        self.jaws.close_to(width, False)
        return True

    def grasp(self, width, speed, force, epsilon_inner=0.005, epsilon_outer=0.005):
        self.jaws.close_to(width, -epsilon_inner < self.jaws.object_m - width < epsilon_outer)
        return self.jaws.is_grasped

    def stop(self):
        self.jaws.close_to(self.jaws.width, False)
        return True

    def _state(self):
        self.jaws.plant.reach()
        return GripperState(self.jaws)


class GripperState:
    def __init__(self, jaws):
        self._jaws = jaws

    width = property(lambda self: self._jaws.width)
    max_width = property(lambda self: self._jaws.max_width)
    is_grasped = property(lambda self: self._jaws.is_grasped)


class Duration:
    def __init__(self, seconds):
        self._seconds = seconds

    def to_sec(self):
        return self._seconds


class RobotState:
    def __init__(self, plant, prefix):
        self._plant, self._read = plant, plant.read()
        self._mode = prefix + (
            "Reflex" if plant.fault == "protective" else "Move" if plant.controlled else "Idle"
        )

    q = property(lambda self: self._read[0])
    dq = property(lambda self: self._read[1])
    time = property(lambda self: Duration(self._read[2]))
    O_F_ext_hat_K = property(lambda self: [*np.negative(self._plant.force), 0, 0, 0])
    robot_mode = property(lambda self: SimpleNamespace(name=self._mode))


class PandaGripper(_Gripper):
    def __init__(self, franka_address):
        self.jaws.plant.reach()

    def read_once(self):
        return self._state()


class JointPosition:
    def __init__(self, stiffness=None, damping=None):
        self._lag_s = np.divide(damping, stiffness)

    def set_control(self, position, velocity=0.0):
        Panda.plant.aim(position, self._lag_s * velocity)


class LibfrankaRobot:
    def set_collision_behavior(
        self, lower_torque_thresholds, upper_torque_thresholds, lower_force_thresholds, upper_force_thresholds
    ):
        assert len(upper_torque_thresholds) == 7 and len(upper_force_thresholds) == 6
        Panda.plant.reflex_n = min(upper_force_thresholds[:3])


class Panda:
    plant = None

    def __init__(self, hostname):
        self.plant.reach()

    def get_joint_limits_lower(self):
        return np.array([-2.8973, -1.7628, -2.8973, -3.0718, -2.8973, -0.0175, -2.8973])

    def get_joint_limits_upper(self):
        return np.array([2.8973, 1.7628, 2.8973, -0.0698, 2.8973, 3.7525, 2.8973])

    def get_robot(self):
        return LibfrankaRobot()

    def get_state(self):
        return RobotState(self.plant, "k")

    def recover(self):
        self.plant.log("recover")
        self.plant.fault = None

    def start_controller(self, controller):
        self.plant.engage()

    def raise_error(self):
        self.plant.reach()

    def stop_controller(self):
        self.plant.release()


class FrankyGripper(_Gripper):
    def __init__(self, fci_hostname):
        self.jaws.plant.reach()

    state = property(lambda self: self._state())


class JointReference:
    def __init__(self, q=None, dq=None):
        assert q.dtype == dq.dtype == float
        self._q, self._dq = q, dq


class JointImpedanceTrackingMotion:
    def __init__(self, stiffness=None, damping=None):
        self._seeded, self._lag_s = False, damping / stiffness

    def set_reference(self, reference):
        self._seeded = True
        if FrankyRobot.plant.controlled:
            FrankyRobot.plant.aim(reference._q, self._lag_s * reference._dq)


class TorqueStopMotion:
    def __init__(self):
        pass


class FrankyRobot:
    plant = None

    def __init__(self, fci_hostname, *, realtime_config=None):
        self.plant.reach()

    state = property(lambda self: RobotState(self.plant, ""))
    is_in_control = property(lambda self: self.plant.controlled)

    def set_collision_behavior(self, torque_thresholds, force_thresholds):
        self.plant.reflex_n = min(force_thresholds[:3])

    def recover_from_errors(self):
        self.plant.log("recover")
        self.plant.fault = None
        return True

    def move(self, motion, asynchronous=False):
        if isinstance(motion, TorqueStopMotion):
            self.plant.release()
        else:
            assert asynchronous and motion._seeded
            self.plant.engage()

    def join_motion(self, timeout=None):
        return not self.plant.controlled


class SameProcess:
    """Takes the child process's place, so that the bridge finds these stand-ins."""

    def __init__(self, python, script):
        self._bridge, self._is_killed = Bridge(), False

    def ask(self, method, *arguments, patience_s=None):
        if self._is_killed:
            raise ConnectionError("the process has ended")
        reply = json.loads(self._bridge.answer(method, *json.loads(json.dumps(arguments))))
        if "error" in reply:
            raise ConnectionError(reply["error"])
        return reply["result"]

    def tell(self, method):
        getattr(self._bridge, method)()

    def kill(self):
        self._is_killed = True
        if self._bridge._panda is not None:
            Panda.plant.controlled = False

    close = kill


def install(monkeypatch, plant, jaws):
    monkeypatch.setattr("sofar_agent.hardware.real.franka.Child", SameProcess)
    for owner, name, value in (
        (Panda, "plant", plant),
        (FrankyRobot, "plant", plant),
        (_Gripper, "jaws", jaws),
    ):
        monkeypatch.setattr(owner, name, value)
    modules = {
        "panda_py": SimpleNamespace(Panda=Panda),
        "panda_py.controllers": SimpleNamespace(JointPosition=JointPosition),
        "panda_py.libfranka": SimpleNamespace(Gripper=PandaGripper),
        "franky": SimpleNamespace(
            Robot=FrankyRobot,
            Gripper=FrankyGripper,
            RealtimeConfig=SimpleNamespace(Ignore=object()),
            JointReference=JointReference,
            JointImpedanceTrackingMotion=JointImpedanceTrackingMotion,
            TorqueStopMotion=TorqueStopMotion,
        ),
    }
    for name, module in modules.items():
        monkeypatch.setitem(sys.modules, name, module)
