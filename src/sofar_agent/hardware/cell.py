"""Opening a cell file's real robot. This connects and reads, and sends no command."""

import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from typing import Any, Protocol, TypeVar

from sofar_agent.errors import InputError
from sofar_agent.hardware.calibration.stored import camera_pose
from sofar_agent.hardware.cell_file import SLOW, Cell, CellArm, CellBase, CellTopics, as_mount
from sofar_agent.hardware.cell_model import furnished
from sofar_agent.hardware.ports import Arm, Camera, EndEffector, Robot
from sofar_agent.hardware.real import flexiv, franka, ur
from sofar_agent.hardware.real.arm import RealArm, Servo
from sofar_agent.hardware.real.go2 import Go2, Go2Lidar
from sofar_agent.hardware.real.leap import RealLeapHand
from sofar_agent.hardware.real.link import Link, WallClock
from sofar_agent.hardware.real.realsense import RealSense
from sofar_agent.hardware.real.ur_geometry import calibrated
from sofar_agent.hardware.ros.bag import Bag, BagCamera, is_realsense_recording
from sofar_agent.motion.robots.descriptions import robot_model
from sofar_agent.motion.robots.leap import LeapHand
from sofar_agent.motion.robots.mujoco_parts import posed, world_pose
from sofar_agent.motion.robots.robot_model import TCP_SITE, RobotModel
from sofar_agent.spatial.poses import Array, make_pose
from sofar_agent.spatial.sensor_model import SensorModel


class _Closable(Protocol):
    def close(self) -> None: ...


Value = TypeVar("Value")
Device = TypeVar("Device", bound=_Closable)
ARM_NAMES = {"panda": "Panda", "fr3": "FR3", "ur": "UR arm", "flexiv": "Flexiv arm"}


def open_cell(
    cell: Cell, *, cameras: Mapping[str, Array | None] | None = None, flexiv_python: str | None = None
) -> Robot:
    """`cameras` opens only those named. One whose pose is None is yet to be calibrated."""
    poses = {name: camera_pose(cell, name) for name in cell.cameras} if cameras is None else cameras
    with ExitStack() as opened:
        opener = _Opener(cell, poses, opened)
        return opener.base(cell.base) if cell.base else opener.arm(flexiv_python)


def cell_address(cell: Cell) -> str:
    """What tells this robot from any other."""
    if cell.arm is not None:
        return _given(cell, cell.arm.address, "arm's `address`")
    return _given(cell, cell.base.interface if cell.base else None, "base's `interface`")


class _Opener:
    """If any device fails to open, those before it are closed again."""

    def __init__(self, cell: Cell, poses: Mapping[str, Array | None], opened: ExitStack) -> None:
        self._cell, self._poses, self._opened, self._address = cell, poses, opened, cell_address(cell)

    def arm(self, flexiv_python: str | None) -> Robot:
        cell, config = self._cell, self._cell.arm
        assert config is not None
        model = self._model(config)
        link = self._link(f"the {ARM_NAMES[config.driver]} at {self._address}")
        servo = self._servo(link, config.driver, model, flexiv_python)
        self._opened.callback(link.close, servo.close)
        controller_to_world = config.base.pose
        if isinstance(servo, ur.UrServo) and model.joint_count == len(servo.calibration):
            model, controller_to_world = calibrated(model, servo.calibration, config.base.pose)
        arm = RealArm(
            link, servo, furnished(model, cell.obstacles, servo.ranges), controller_to_world[:3, :3]
        )
        self._opened.callback(arm.stop)
        effector = self._effector(config.driver, servo, model)
        cameras = self._cameras(_tool_locator(arm))
        return self._robot(cameras, arm=arm, effector=effector, limits=cell.limits.build(SLOW))

    def base(self, config: CellBase) -> Robot:
        link = self._link(f"the GO2 on {self._address}")
        base = self._keep(Go2(link, self._address, config.max_speed_m_s, config.max_turn_rad_s))
        lidar = self._keep(Go2Lidar(self._link("the GO2's LiDAR"), base)) if config.lidar else None
        return self._robot(self._cameras(base.body_to_world), base=base, lidar=lidar)

    def _robot(self, cameras: Mapping[str, Camera], **ports: Any) -> Robot:
        """From here on it is the robot that closes the devices."""
        name, workspace = self._cell.path.stem, self._cell.workspace.build()
        close = self._opened.pop_all().close
        return Robot(name, cameras, WallClock(), workspace, address=self._address, close=close, **ports)

    def _model(self, config: CellArm) -> RobotModel:
        """With the camera's housing where the calibration found the camera."""
        effector = self._cell.effector
        for name, pose in self._poses.items():
            if pose is not None and self._cell.cameras[name].mount == "wrist":
                effector = effector.model_copy(update={"camera": as_mount(pose)})
        return robot_model(config, effector)

    def _servo(self, link: Link, driver: str, model: RobotModel, flexiv_python: str | None) -> Servo:
        if driver == "ur":
            return link.connect(partial(ur.UrServo, self._address, link.timeouts), ur.ADVICE)
        if driver == "flexiv":
            python = flexiv_python or (sys.executable if find_spec("flexivrdk") else "python3.12")
            servo = flexiv.FlexivServo(python, model, link.timeouts.read_s)
            self._opened.callback(servo.kill)
            return link.connect(partial(servo.connect, self._address), flexiv.ADVICE)
        if driver == "fr3":
            return link.connect(partial(franka.Fr3Servo, self._address), franka.ADVICE)
        panda = franka.PandaServo()
        self._opened.callback(panda.kill)
        return link.connect(partial(panda.connect, self._address), franka.ADVICE)

    def _effector(self, driver: str, servo: Servo, model: RobotModel) -> EndEffector:
        cell, config = self._cell, self._cell.effector
        if isinstance(model.hand, LeapHand):
            port = _given(cell, config.port, "effector's `port`")
            link = self._link(f"the LEAP Hand on {port}")
            return self._keep(RealLeapHand(link, port, model.hand, config.current_ma))
        if isinstance(servo, flexiv.FlexivServo):
            valve = _given(cell, config.valve_output, "effector's `valve_output`")
            link = self._link(f"the suction valve of {self._address}")
            return self._keep(flexiv.FlexivSuction(link, servo, valve, config.sealed_input))
        link = self._link(f"the Franka Hand at {self._address}")
        return self._keep(franka.FrankaHand(link, self._address, config.force_n, fr3=driver == "fr3"))

    def _cameras(self, carrier_to_world: Callable[[float], Array]) -> dict[str, Camera]:
        return {
            name: self._camera(name, make_pose() if pose is None else pose, carrier_to_world)
            for name, pose in self._poses.items()
        }

    def _camera(self, name: str, pose: Array, carrier_to_world: Callable[[float], Array]) -> Camera:
        config = self._cell.cameras[name]
        camera_to_tcp = pose if config.mount == "wrist" else None
        recording = config.recording and self._cell.beside(config.recording)

        def locate(time_s: float) -> Array:
            return pose if config.mount == "fixed" else carrier_to_world(time_s) @ pose

        if recording and not is_realsense_recording(recording):
            bag = Bag(recording, (config.topics or CellTopics()).build(), "its `topics`")
            sensor = SensorModel(min_range_m=config.min_range_m)
            return self._keep(BagCamera(name, bag, sensor, locate, camera_to_tcp))
        link, mode = self._link(f"the camera {name!r}"), (*config.size, config.fps)
        return self._keep(RealSense(name, link, recording or config.serial, mode, locate, camera_to_tcp))

    def _link(self, device: str) -> Link:
        return self._keep(Link(device, self._cell.timeouts.build()))

    def _keep(self, device: Device) -> Device:
        self._opened.callback(device.close)
        return device


def _tool_locator(arm: Arm) -> Callable[[float], Array]:
    """An arm stands still while its cameras look, so the time of a picture makes no difference."""
    model = arm.model.make_spec().compile()
    # Cameras may be read from several threads, so each call has data of its own.
    return lambda _: world_pose(posed(model, arm.joints()).site(TCP_SITE))


def _given(cell: Cell, value: Value | None, what: str) -> Value:
    if value is None:
        raise InputError(f"{cell.path} leaves the {what} blank. Fill it in; see docs/hardware.md.")
    return value
