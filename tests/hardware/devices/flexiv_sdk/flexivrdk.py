"""Stands in for flexivrdk in the bridge's process. Its "serial number" is the test's own socket."""

import enum
from multiprocessing.connection import Client

Mode = enum.Enum("Mode", "NRT_JOINT_POSITION")
OperationalStatus = enum.Enum("OperationalStatus", "READY NOT_ENABLED MINOR_FAULT")


class RobotInfo:
    q_min = property(lambda self: [-2.8, -1.7, -2.8, -3.0, -2.8, 0.1, -2.8])
    q_max = property(lambda self: [2.8, 1.7, 2.8, -0.1, 2.8, 3.7, 2.8])


class RobotStates:
    def __init__(self, read, force):
        self._read, self._force = read, force

    q = property(lambda self: self._read[0])
    dq = property(lambda self: self._read[1])
    timestamp = property(lambda self: (int(self._read[2]), int(self._read[2] % 1 * 1e9)))
    ext_wrench_in_world = property(lambda self: [*self._force, 0.0, 0.0, 0.0])


class Robot:
    def __init__(self, robot_sn, *, verbose=True):
        print("[info] The real one logs to standard output too.", flush=True)
        self._test = Client(robot_sn, "AF_UNIX")
        self._ask("read")

    def _ask(self, *request):
        self._test.send(request)
        if isinstance(reply := self._test.recv(), Exception):
            raise reply
        return reply

    def info(self):
        return RobotInfo()

    def connected(self):
        return self._ask("get", "fault") != "lost"

    def states(self):
        return RobotStates(self._ask("read"), self._ask("get", "force"))

    def fault(self):
        return self._ask("get", "fault") == "protective"

    def estop_released(self):
        return True

    def operational(self):
        return self.operational_status() is OperationalStatus.READY

    def operational_status(self):
        enabled = "enable" in self._ask("names")
        return OperationalStatus["MINOR_FAULT" if self.fault() else "READY" if enabled else "NOT_ENABLED"]

    def Enable(self):
        self._ask("log", "enable")

    def SwitchMode(self, mode):
        assert self.operational()
        self._ask("engage")

    def SendJointPosition(self, positions, velocities, max_vel, max_acc):
        assert len(positions) == len(velocities) == len(max_vel) == len(max_acc)
        self._ask("aim", positions)

    def Stop(self):
        self._ask("release")

    def SetDigitalOutputs(self, digital_outputs):
        self._ask("set_outputs", digital_outputs)

    def digital_inputs(self):
        return self._ask("inputs")
