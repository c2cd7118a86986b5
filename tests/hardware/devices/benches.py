"""Each real robot, opened from a cell file as a user's is, with stand-in devices behind it."""

import json
import sys
from contextlib import ExitStack

from hardware.devices import flexiv, franka, go2, leap, realsense, ur
from hardware.devices.plant import Plant

from sofar_agent.hardware.cell import open_cell
from sofar_agent.hardware.cell_file import as_mount, read_cell
from sofar_agent.motion.robots.descriptions import ArmConfig, EffectorConfig

ARMS = ("panda", "fr3", "ur", "flexiv")
PATIENT_S = 5.0
"""A busy machine must not pass for a lost link."""


class Bench(ExitStack):
    """`plant` is the arm and `hand` its effector, or `dog` is the base. `content` is the cell file's."""

    def __init__(self, driver, folder, monkeypatch):
        super().__init__()
        self.path = folder / "cell.yaml"
        self.content = {"workspace": {}, "timeouts": {"read_s": PATIENT_S}}
        if driver == "go2":
            self.dog = self._own(go2.Dog(monkeypatch))
            self.content |= {
                "base": {"driver": "go2", "interface": "none"},
                "cameras": {"head": {"mount": "base"}},
            }
            return
        # No Rizon description is at hand, so the Panda's seven joints stand in for it.
        arm = {
            "driver": driver,
            "name": "ur5" if driver == "ur" else "panda",
            "address": f"{folder.name}.invalid",
        }
        self.plant = Plant(ArmConfig(name=arm["name"]).filled().home)
        self.callback(self.plant.mended.set)
        if driver == "ur":
            self.server = self._own(ur.install(monkeypatch, self.plant))
            self.hand = self._own(leap.Motors(EffectorConfig(kind="leap").build().hand))
            arm["address"], effector = self.server.host, {"kind": "leap", "port": self.hand.port}
        elif driver == "flexiv":
            self.hand = self._own(flexiv.Cabinet(monkeypatch, self.plant))
            arm["address"] = self.hand.serial
            effector = {"kind": "suction", "valve_output": flexiv.VALVE, "sealed_input": flexiv.SWITCH}
        else:
            self.hand, effector = franka.Jaws(self.plant), {"kind": "jaw"}
            franka.install(monkeypatch, self.plant, self.hand)
        self.content |= {
            "arm": arm,
            "effector": effector,
            "limits": {"lower_m": (-2, -2, -2), "upper_m": (2, 2, 2), "speed_share": 1, "tool_speed_m_s": 5},
            "cameras": {"wrist": {"mount": "wrist"}},
        }

    def film(self, simulated):
        """Give the cell RealSense recordings of what a simulated robot's cameras see now."""
        self.content["cameras"] = {}
        for name, camera in simulated.cameras.items():
            frame, mount = camera.capture(640), camera.camera_to_tcp
            realsense.record(self.path.with_name(f"{name}.db3"), frame.color, frame.depth, frame.intrinsics)
            self.content["cameras"][name] = {
                "mount": "fixed" if mount is None else "wrist",
                "recording": f"{name}.db3",
                "pose": as_mount(frame.camera_to_world if mount is None else mount).model_dump(),
            }

    def write(self):
        self.path.write_text(json.dumps(self.content))
        return self.path

    def open(self, cameras=False, **timeouts):
        self.content["timeouts"] = {"read_s": PATIENT_S} | timeouts
        cell = read_cell(self.write())
        return self.enter_context(
            open_cell(cell, cameras=None if cameras else {}, flexiv_python=sys.executable)
        )

    def _own(self, device):
        self.callback(device.close)
        return device
