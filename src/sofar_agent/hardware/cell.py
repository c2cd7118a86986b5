"""Opening a cell file's real robot. This connects and reads, and sends no command."""

import sys
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from sofar_agent.errors import InputError
from sofar_agent.hardware.calibration.lens import read_lens
from sofar_agent.hardware.calibration.stored import camera_pose
from sofar_agent.hardware.cell_devices import Devices
from sofar_agent.hardware.cell_effectors import open_effector
from sofar_agent.hardware.cell_file import SLOW, Cell, CellArm, CellBase, CellTopics, as_mount
from sofar_agent.hardware.cell_model import furnished
from sofar_agent.hardware.ports import Arm, Camera, Robot
from sofar_agent.hardware.real import flexiv, franka, ur
from sofar_agent.hardware.real.arm import RealArm, Servo
from sofar_agent.hardware.real.base import RealBase
from sofar_agent.hardware.real.go2 import Go2, Go2Lidar
from sofar_agent.hardware.real.link import Link, WallClock
from sofar_agent.hardware.real.realsense import RealSense
from sofar_agent.hardware.real.so101 import bus
from sofar_agent.hardware.real.so101.arm import TRIM, So101Servo, between_stops
from sofar_agent.hardware.real.so101.calibration import read_calibration
from sofar_agent.hardware.real.ur_geometry import calibrated
from sofar_agent.hardware.real.webcam import VideoStream, Webcam
from sofar_agent.hardware.ros.arm import RosArm, joint_names
from sofar_agent.hardware.ros.bag import Bag, BagCamera, is_realsense_recording
from sofar_agent.hardware.ros.base import RosBase
from sofar_agent.hardware.ros.camera import RosCamera
from sofar_agent.motion.robots.descriptions import Mount, robot_model
from sofar_agent.motion.robots.mujoco_parts import posed, world_pose
from sofar_agent.motion.robots.robot_model import TCP_SITE, RobotModel
from sofar_agent.spatial.poses import Array, make_pose
from sofar_agent.spatial.sensor_model import SensorModel

ARM_NAMES = {"panda": "Panda", "fr3": "FR3", "ur": "UR arm", "flexiv": "Flexiv arm", "so101": "SO-101"}
WITHIN_SO101_GRIPPER = Mount(position=(0, 0, -0.065))
"""Where a camera's housing takes no room. In its usual place it would seem to be inside the folded arm."""

Poses = Mapping[str, Array | None]
Locator = Callable[[float], Array]
"""A pose in the world, at a `time.monotonic()`."""


def open_cell(cell: Cell, *, cameras: Poses | None = None, flexiv_python: str | None = None) -> Robot:
    """`cameras` opens only those named. One whose pose is None is yet to be calibrated."""
    poses = {name: camera_pose(cell, name) for name in cell.cameras} if cameras is None else cameras
    with ExitStack() as opened:
        devices = Devices(cell, opened)
        ports, carrier = _base(devices, cell.base) if cell.base else _arm(devices, poses, flexiv_python)
        eyes = {name: _camera(devices, name, pose, carrier) for name, pose in poses.items()}
        # From here on it is the robot that closes the devices.
        ports |= {"address": devices.address, "close": opened.pop_all().close}
        return Robot(cell.path.stem, eyes, WallClock(), cell.workspace.build(), **ports)


def open_video(cell: Cell, camera: str, link: Link) -> VideoStream:
    """A webcam's pictures, with no lens or pose."""
    config = cell.cameras[camera]
    assert config.device is not None
    device = config.device if isinstance(config.device, int) else cell.beside(Path(config.device))
    return VideoStream(link, device, (*config.size, config.fps))


def _arm(devices: Devices, poses: Poses, flexiv_python: str | None) -> tuple[dict[str, Any], Locator]:
    cell, config = devices.cell, devices.cell.arm
    assert config is not None
    model = _model(cell, config, poses)
    arm, servo = (
        (_ros_arm(devices, config, model), None)
        if config.driver == "ros2"
        else _streamed_arm(devices, config, model, flexiv_python)
    )
    effector = open_effector(devices, model.hand, servo)
    return {"arm": arm, "effector": effector, "limits": cell.limits.build(SLOW)}, _tool_locator(arm)


def _model(cell: Cell, config: CellArm, poses: Poses) -> RobotModel:
    """With the camera's housing where the calibration found the camera."""
    effector = cell.effector
    has_wrist_camera = any(camera.mount == "wrist" for camera in cell.cameras.values())
    if config.driver == "so101" and not has_wrist_camera and effector.camera is None:
        effector = effector.model_copy(update={"camera": WITHIN_SO101_GRIPPER})
    for name, pose in poses.items():
        if pose is not None and cell.cameras[name].mount == "wrist":
            effector = effector.model_copy(update={"camera": as_mount(pose)})
    return robot_model(config, effector)


def _ros_arm(devices: Devices, config: CellArm, model: RobotModel) -> Arm:
    names = list(config.joints or joint_names(model))
    if len(names) != model.joint_count:
        raise InputError(f"`joints` has {len(names)} names, and the arm's model {model.joint_count} joints.")
    action = devices.given(config.action, "arm's `action`")
    arm = RosArm(
        devices.bridge("the arm"),
        devices.bridge("the arm"),
        furnished(model, devices.cell.obstacles),
        names=names,
        action=action,
        joint_states=config.joint_states,
        wrench=config.wrench,
    )
    return devices.keep(arm)


def _streamed_arm(
    devices: Devices, config: CellArm, model: RobotModel, flexiv_python: str | None
) -> tuple[Arm, Servo]:
    link = devices.link(f"the {ARM_NAMES[config.driver]} at {devices.address}")
    servo = _servo(devices, link, config.driver, model, flexiv_python)
    devices.on_closing(partial(link.close, servo.close))
    controller_to_world = config.base.pose
    if isinstance(servo, ur.UrServo) and model.joint_count == len(servo.calibration):
        model, controller_to_world = calibrated(model, servo.calibration, config.base.pose)
    if isinstance(servo, So101Servo):
        model = between_stops(model, servo.bus.calibration.ranges)
    model = furnished(model, devices.cell.obstacles, servo.ranges)
    arm = RealArm(
        link, servo, model, controller_to_world[:3, :3], TRIM if isinstance(servo, So101Servo) else None
    )
    devices.on_closing(arm.stop)
    return arm, servo


def _servo(devices: Devices, link: Link, driver: str, model: RobotModel, flexiv_python: str | None) -> Servo:
    if driver == "ur":
        return link.connect(partial(ur.UrServo, devices.address, link.timeouts), ur.ADVICE)
    if driver == "so101":
        assert devices.cell.arm is not None
        path = devices.cell.beside(devices.given(devices.cell.arm.calibration, "arm's `calibration`"))
        opening = partial(bus.ServoBus, devices.address, read_calibration(path), link.timeouts.read_s)
        return So101Servo(link.connect(opening, bus.ADVICE))
    if driver == "fr3":
        return link.connect(partial(franka.Fr3Servo, devices.address), franka.ADVICE)
    if driver == "flexiv":
        python = flexiv_python or (sys.executable if find_spec("flexivrdk") else "python3.12")
        rizon = flexiv.FlexivServo(python, model, link.timeouts.read_s)
        devices.on_closing(rizon.kill)
        return link.connect(partial(rizon.connect, devices.address), flexiv.ADVICE)
    panda = franka.PandaServo()
    devices.on_closing(panda.kill)
    return link.connect(partial(panda.connect, devices.address), franka.ADVICE)


def _base(devices: Devices, config: CellBase) -> tuple[dict[str, Any], Locator]:
    speeds = config.max_speed_m_s, config.max_turn_rad_s
    base: RealBase
    if config.driver == "ros2":
        topics: dict[str, Any] = config.model_dump(include={"cmd_vel", "stamped", "odometry"})
        base = devices.keep(RosBase(devices.bridge("the base"), *speeds, **topics))
        return {"base": base}, base.body_to_world
    base = devices.keep(Go2(devices.link(f"the GO2 on {devices.address}"), devices.address, *speeds))
    lidar = devices.keep(Go2Lidar(devices.link("the GO2's LiDAR"), base)) if config.lidar else None
    return {"base": base, "lidar": lidar}, base.body_to_world


def _camera(devices: Devices, name: str, pose: Array | None, carrier: Locator) -> Camera:
    config, mounted = devices.cell.cameras[name], make_pose() if pose is None else pose
    camera_to_tcp = mounted if config.mount == "wrist" else None
    recording = config.recording and devices.cell.beside(config.recording)
    topics, sensor = (config.topics or CellTopics()).build(), SensorModel(min_range_m=config.min_range_m)

    def locate(time_s: float) -> Array:
        return mounted if config.mount == "fixed" else carrier(time_s) @ mounted

    if recording and not is_realsense_recording(recording):
        return devices.keep(
            BagCamera(name, Bag(recording, topics, "its `topics`"), sensor, locate, camera_to_tcp)
        )
    if config.is_on_ros:
        bridge = devices.bridge(f"the camera {name!r}", config.address)
        return RosCamera(name, bridge, topics, sensor, locate, camera_to_tcp)
    link, mode = devices.link(f"the camera {name!r}"), (*config.size, config.fps)
    if config.is_webcam:
        lens = read_lens(devices.cell, name)
        return Webcam(name, devices.keep(open_video(devices.cell, name, link)), lens, locate, camera_to_tcp)
    return devices.keep(RealSense(name, link, recording or config.serial, mode, locate, camera_to_tcp))


def _tool_locator(arm: Arm) -> Locator:
    """An arm stands still while its cameras look, so the time of a picture makes no difference."""
    model = arm.model.make_spec().compile()
    # Cameras may be read from several threads, so each call has data of its own.
    return lambda _: world_pose(posed(model, arm.joints()).site(TCP_SITE))
