"""The arm behind every stand-in SDK: it trails its target, logs its commands, and can be made to fail."""

import threading
import time

import numpy as np

LAG_S = 0.015


class Plant:
    SETTLING_S = 0.08

    def __init__(self, joints):
        self._joints, self.target = np.array(joints, float), np.array(joints, float)
        self._speeds, self._at, self._turn = np.zeros(len(joints)), time.monotonic(), threading.Lock()
        self.commands, self.controlled, self.force = [], False, [0.0, 0.0, 0.0]
        self.sag = 0.0
        """How far short of its target it comes to rest."""
        self.lead = 0.0
        """How far past its target it is driven, as an impedance controller is by a target's speed."""
        self.fault = None
        """`lost`, `hung` (the next target blocks), `frozen` (old readings), `protective` or `blocked`."""
        self.reflex_n = 30.0
        """The force at which a Franka stops itself."""
        self.mended, self._last = threading.Event(), None

    def read(self):
        """Joints, speeds and the controller's clock."""
        self.reach()
        if self.fault != "frozen" or self._last is None:
            self._last = self._advance()
        return self._last

    @property
    def joints(self):
        return np.array(self._advance()[0])

    def reach(self):
        if self.fault == "lost":
            raise RuntimeError("connection reset")

    def log(self, name):
        self.commands.append((name, time.monotonic()))
        self.reach()

    def names(self):
        return [name for name, _ in self.commands]

    def engage(self):
        self.log("engage")
        self.target, self.lead, self.controlled = self.joints, 0.0, True

    def aim(self, joints, lead=0.0):
        if self.fault == "hung":
            self.fault = None
            self.mended.wait(20)
        self.log("aim")
        self._advance()
        if self.controlled:
            self.target, self.lead = np.array(joints, float), lead

    def step(self, joints, speeds):
        """One cycle of a controller that has the whole trajectory."""
        self.aim(joints)

    def release(self):
        self._advance()
        self.controlled = False
        self.log("release")

    def _advance(self):
        with self._turn:
            now = time.monotonic()
            gap = (self.target + self.lead - self.sag - self._joints) * (
                self.controlled and self.fault not in ("protective", "blocked")
            )
            left = np.exp((self._at - now) / LAG_S)
            self._joints, self._speeds, self._at = self._joints + gap * (1 - left), gap * left / LAG_S, now
            return self._joints.tolist(), self._speeds.tolist(), now


def eventually(condition, within_s=5.0):
    end = time.monotonic() + within_s
    while not condition() and time.monotonic() < end:
        time.sleep(0.005)
    return condition()
