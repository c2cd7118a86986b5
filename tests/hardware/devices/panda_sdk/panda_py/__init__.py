"""A panda_py for the real child process, which waits as the real one does: with the interpreter's lock."""

import ctypes
import sys
import time
from types import SimpleNamespace

sleep_holding_the_lock = ctypes.PyDLL(None).usleep


class Panda:
    def __init__(self, hostname):
        pass

    def get_joint_limits_lower(self):
        return [-3.0] * 7

    def get_joint_limits_upper(self):
        return [3.0] * 7

    def get_state(self):
        clock, mode = SimpleNamespace(to_sec=time.monotonic), SimpleNamespace(name="kMove")
        return SimpleNamespace(q=[0] * 7, dq=[0] * 7, O_F_ext_hat_K=[0] * 6, time=clock, robot_mode=mode)

    def stop_controller(self):
        sleep_holding_the_lock(30_000_000)


class Gripper:
    """It answers once, and then falls silent."""

    def __init__(self, franka_address):
        self._silent_us = 0

    def read_once(self):
        sleep_holding_the_lock(self._silent_us)
        self._silent_us = 30_000_000
        return SimpleNamespace(width=0.04, max_width=0.08, is_grasped=True)


sys.modules["panda_py.libfranka"] = SimpleNamespace(Gripper=Gripper)
