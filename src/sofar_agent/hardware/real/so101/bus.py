"""The serial line that an SO-101's arm and gripper share, through rustypot, which LeRobot also uses.

Nothing here switches a servo's torque off, or writes to its permanent memory.
"""

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.hardware.real.link import sdk
from sofar_agent.hardware.real.so101.calibration import So101Calibration
from sofar_agent.spatial.poses import Array

BAUD, RETRIES = 1_000_000, 2
ARM, JAW = slice(5), slice(5, 6)
POSITION_MODE = 0
FULL_LOAD = 1000
ALARMS = {
    1: "a wrong voltage",
    2: "a sensor fault",
    4: "overheating",
    8: "too much current",
    32: "an overload",
}
"""By their bits in each answer."""
ADVICE = (
    "Check its power supply and USB cable, that you may open that device, and that no other program has it."
)


@dataclass(frozen=True, eq=False)
class BusState:
    """Each array has a value for each of the six servos."""

    ticks: Array
    ticks_per_s: Array
    loads: Array
    """Shares of full drive, without their sign."""
    alarms: Array
    read_at: float


class ServoBus:
    """It may be called from several threads."""

    def __init__(self, port: str, calibration: So101Calibration, timeout_s: float) -> None:
        """Opens the line and reads. Raises InputError unless the servos are the calibrated ones."""
        rustypot, self.calibration = sdk("rustypot", "so101"), calibration
        self._model_number, definition = rustypot.find_model("sts3215")
        self._ids, self._turn = [motor.id for motor in calibration.motors.values()], threading.Lock()
        self._bus = rustypot.Bus(port, BAUD, timeout_s / (RETRIES + 2), dict.fromkeys(self._ids, definition))
        try:
            self._check_servos()
            self._latest = self.state()
        except BaseException:
            self.close()
            raise

    def state(self) -> BusState:
        registers = ["present_position", "present_speed", "present_load"]
        with self._turn:
            answers = self._bus.sync_read_block_with_error(self._ids, registers, RETRIES)
        ticks, speeds, loads = np.array([values for values, _ in answers]).T
        alarms = np.array([alarm for _, alarm in answers])
        self._latest = BusState(ticks, speeds, np.abs(loads) / FULL_LOAD, alarms, time.monotonic())
        return self._latest

    def recent(self, age_s: float) -> BusState | None:
        """The last state that anyone read, if it is no older than this."""
        latest = self._latest
        return latest if time.monotonic() - latest.read_at < age_s else None

    def read(self, register: str, servos: slice = slice(None)) -> Array:
        with self._turn:
            return np.array(self._bus.sync_read_register(self._ids[servos], register, RETRIES))

    def write(self, register: str, servos: slice, values: Sequence[float] | Array) -> None:
        with self._turn:
            self._bus.sync_write_register(self._ids[servos], register, [round(value) for value in values])

    def hold(self, servos: slice) -> None:
        """Power servos without moving them. A limp one still has its old goal, and would leap to it."""
        is_powered = self.read("torque_enable", servos) > 0
        goals = np.where(is_powered, self.read("goal_position", servos), self.state().ticks[servos])
        # A new goal also ends an overload alarm.
        self.write("goal_position", servos, goals)
        self.write("torque_enable", servos, np.ones(len(goals)))

    def alarm(self, state: BusState, servos: slice) -> str | None:
        """The first alarm among some servos, in words."""
        for name, bits in zip(list(self.calibration.motors)[servos], state.alarms[servos], strict=True):
            if causes := [cause for bit, cause in ALARMS.items() if bits & bit]:
                return f"its {name} servo reports {' and '.join(causes)}"
        return None

    def close(self) -> None:
        self._bus.close()

    def _check_servos(self) -> None:
        motors = self.calibration.motors
        if np.any(self.read("model_number") != self._model_number):
            raise InputError("The servos on this line are not all STS3215s. Is it the SO-101's device?")
        expected = {
            "operating_mode": [POSITION_MODE] * len(motors),
            "homing_offset": [motor.homing_offset for motor in motors.values()],
            "min_position_limit": [motor.range_min for motor in motors.values()],
            "max_position_limit": [motor.range_max for motor in motors.values()],
        }
        for register, values in expected.items():
            for name, stored, wanted in zip(motors, self.read(register), values, strict=True):
                if stored != wanted:
                    raise InputError(
                        f"The {name} servo's {register} is {stored}, and should be {wanted}. So this is "
                        "another arm, such as the leader, or an old `calibration`. Check both, or run "
                        "lerobot-calibrate again."
                    )
