"""The simulator behind a real adapter, in real time."""

import time
from dataclasses import replace

from hardware.devices.plant import Plant

from sofar_agent.hardware.real.arm import PERIOD_S
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.sim import truth

SERVO_LAG_S = 0.1


class Twin(Plant):
    """The simulated Panda, its gripper and its cameras, in the place of a `Plant` and its `Jaws`."""

    max_width, SETTLING_S = 0.08, 0.15

    def __init__(self, simulated):
        super().__init__(simulated.arm.joints())
        self.simulated, self.plant, self.is_grasped = simulated, self, False
        self.world, self.stop_when = truth.world_of(simulated), lambda: False
        self.on_step = lambda: None
        self._clock_s = 0.0
        """The controller's. It goes by targets, so a busy machine slows the arm and does not jerk it."""

    width = property(lambda self: sum(self.simulated.effector.state().joints))
    object_m = property(lambda self: self.width)

    def close_to(self, width, grasping):
        with self._turn:
            self.simulated.effector.command(EffectorCommand((width / 2,) * 2, grasping))
        self.is_grasped = grasping

    def aim(self, joints, lead=0.0):
        self.log("aim")
        if self.stop_when():
            self.fault, self.stop_when = "protective", lambda: False
        with self._turn:
            self.world.data.ctrl[:7] = joints
            self.world.sleep(PERIOD_S)
            self._clock_s += PERIOD_S

    def step(self, joints, speeds):
        """Simulated time keeps step with the controller's, however slow the machine is."""
        self.log("aim")
        self.on_step()
        with self._turn:
            self.world.data.ctrl[:7] = joints + SERVO_LAG_S * speeds
            self.world.sleep(0.01)

    def capture(self, name, width=None):
        with self._turn:
            return self.simulated.cameras[name].capture(width)

    def release(self):
        super().release()
        with self._turn:
            self.simulated.arm.stop()
            self.world.sleep(0.2)

    def _advance(self):
        with self._turn:
            self.force = self.simulated.arm.force()
            speeds = self.world.data.qvel[:7] * (self.fault is None)
            self._clock_s += 1e-7  # A clock that stood still would mean a lost link.
            return self.simulated.arm.joints().tolist(), speeds.tolist(), self._clock_s

    def camera(self, name, link, source, mode, locate, camera_to_tcp):
        twin = self

        class Camera:
            def capture(self, width=None):
                return replace(twin.capture(name, width), camera_to_world=locate(time.monotonic()))

            def close(self):
                pass

        Camera.camera_to_tcp = camera_to_tcp
        return Camera()
