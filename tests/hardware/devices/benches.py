"""Each real robot, opened from a cell file as a user's is, with stand-in devices behind it."""

import json
import sys
from contextlib import ExitStack

import pytest
from hardware.devices import flexiv, franka, go2, leap, realsense, robotiq, ros_robot, so101, ur
from hardware.devices.plant import Plant
from hardware.devices.rosbridge import Bridge

from sofar_agent.hardware.cell import open_cell
from sofar_agent.hardware.cell_file import as_mount, read_cell
from sofar_agent.motion.robots.descriptions import ArmConfig, EffectorConfig, robot_model

ARMS = ("panda", "fr3", "ur", "flexiv")
WIDE_LIMITS = {"lower_m": (-2, -2, -2), "upper_m": (2, 2, 2), "speed_share": 1, "tool_speed_m_s": 5}
PATIENT_S = 5.0
"""A busy machine must not pass for a lost link."""


class Bench(ExitStack):
    """`plant` is the arm and `hand` its effector, or `dog` is the base. `content` is the cell file's."""

    def __init__(self, name, folder, monkeypatch):
        """`name` is a driver, and perhaps after a space another effector than its usual one, or `base`."""
        super().__init__()
        driver, _, other = name.partition(" ")
        self.path = folder / "cell.yaml"
        self.content = {"workspace": {}, "timeouts": {"read_s": PATIENT_S}}
        if driver == "go2":
            self.dog = self._own(go2.Dog(monkeypatch))
            self.content |= {
                "base": {"driver": "go2", "interface": "none"},
                "cameras": {"head": {"mount": "base"}},
            }
            return
        if other == "base":
            self.bridge = self._own(Bridge())
            self.dog = ros_robot.Base(self.bridge)
            self.content |= {
                "base": {"driver": "ros2", "address": self.bridge.url},
                "cameras": {"head": {"mount": "base"}},
            }
            return
        if driver == "so101":
            self.hand = self._own(so101.Servos(folder, so101.Joints(ArmConfig(name=driver).filled().home)))
            arm = {"address": self.hand.port, "calibration": str(self.hand.calibration)}
            self.content |= {
                "arm": {"name": driver, "driver": driver, **arm},
                "limits": WIDE_LIMITS,
                "cameras": {"front": {"mount": "fixed"}},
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
        elif driver == "ros2":
            self.bridge, self.hand = self._own(Bridge()), franka.Jaws(self.plant)
            model, names = (
                robot_model(ArmConfig(name="panda"), EffectorConfig()),
                [f"joint{n}" for n in range(1, 8)],
            )
            self.node = ros_robot.Arm(self.bridge, self.plant, self.hand, model, names, "link7")
            keys, effector = self.node.keys()
            arm |= keys
        elif driver == "flexiv":
            self.hand = self._own(flexiv.Cabinet(monkeypatch, self.plant))
            arm["address"] = self.hand.serial
            effector = {"kind": "suction", "valve_output": flexiv.VALVE, "sealed_input": flexiv.SWITCH}
        else:
            self.hand, effector = franka.Jaws(self.plant), {"kind": "jaw"}
            franka.install(monkeypatch, self.plant, self.hand)
        self.content |= {
            "arm": arm,
            "effector": self._other_effector(other) if other else effector,
            "limits": WIDE_LIMITS,
            "cameras": {"wrist": {"mount": "wrist"}},
        }

    def film(self, simulated):
        """Give the cell cameras that always show what a simulated robot's cameras see now."""
        self.content["cameras"] = {}
        for name, camera in simulated.cameras.items():
            frame, mount = camera.capture(640), camera.camera_to_tcp
            if self.content["arm"]["driver"] == "ros2":
                source = {"topics": ros_robot.add_camera(self.bridge, name, lambda frame=frame: frame)}
            else:
                source = {"recording": f"{name}.db3"}
                realsense.record(
                    self.path.with_name(f"{name}.db3"), frame.color, frame.depth, frame.intrinsics
                )
            self.content["cameras"][name] = {
                "mount": "fixed" if mount is None else "wrist",
                **source,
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

    def _other_effector(self, name):
        if name != "urcap":
            pytest.importorskip("pymodbus")
        if name == "valve":
            self.hand = self.server
            return {"kind": "suction", "valve_output": ur.VALVE, "sealed_input": ur.SWITCH}
        if name == "coil":
            self.hand = robotiq.IoModule()
            address = self.enter_context(robotiq.on_socket(self.hand, self.hand.answer_tcp))
            return {
                "kind": "suction",
                "driver": "modbus",
                "address": address,
                "valve_output": 2,
                "sealed_input": 0,
            }
        self.hand = hand = robotiq.Gripper()
        if name == "serial":
            return {
                "name": "robotiq-2f85",
                "port": self.enter_context(robotiq.on_terminal(hand, hand.answer_rtu)),
            }
        driver, answer = {"urcap": (None, hand.answer_urcap), "rs485": ("robotiq-modbus", hand.answer_rtu)}[
            name
        ]
        return {
            "name": "robotiq-2f85",
            "driver": driver,
            "address": self.enter_context(robotiq.on_socket(hand, answer)),
        }

    def _own(self, device):
        self.callback(device.close)
        return device
