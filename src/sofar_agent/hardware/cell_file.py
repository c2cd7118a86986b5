"""The cell file: one robot's arm, effector or base, cameras, limits and fixed obstacles."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, PrivateAttr, StringConstraints, model_validator

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.files import read_document
from sofar_agent.hardware.real.link import Timeouts
from sofar_agent.hardware.ros.camera_topics import CameraTopics
from sofar_agent.motion.paths.limits import Limits
from sofar_agent.motion.robots.descriptions import SO101, ArmConfig, Config, EffectorConfig, Mount
from sofar_agent.spatial.poses import Array, quat_xyzw
from sofar_agent.spatial.scene_graph import Workspace

SUFFIXES = (".yaml", ".yml", ".json")
SHIPPED = Path(__file__).parent / "cells"
MAX_CAMERAS, MAX_OBSTACLES = 6, 64
EFFECTOR_DRIVERS = {
    "jaw": ("franka", "robotiq-urcap", "robotiq-modbus", "so101", "ros2"),
    "suction": ("arm", "modbus", "ros2"),
    "leap": ("leap",),
}
"""Those that can work each kind."""
ARM_BOUND = ("arm", SO101)
"""Those that work only through an arm's own connection."""
NO_LIMITS = Limits()
SLOW = Limits(speed_share=0.3, tool_speed_m_s=0.25)
"""The speeds of a real arm whose file gives none."""

Metres = Annotated[float, Field(ge=-50, le=50)]
Corner = tuple[Metres, Metres, Metres]
Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]
CameraName = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,40}$")]
RosName = Annotated[str, StringConstraints(pattern=r"^(/\w+)+$", max_length=255)]
Port = Annotated[int, Field(ge=0, le=17)]


class CellArm(ArmConfig):
    driver: Literal["sim", "panda", "fr3", "ur", "flexiv", "so101", "ros2"] = "sim"
    address: Word | None = None
    """A host, a Flexiv's serial number, an SO-101's serial device, or a rosbridge's URL."""
    calibration: Path | None = None
    """The file that LeRobot saved for an SO-101."""
    action: RosName | None = None
    """Its controller's `FollowJointTrajectory`."""
    joint_states: RosName = "/joint_states"
    joints: tuple[Word, ...] | None = None
    """Their names in ROS, where those are not its model's."""
    wrench: RosName | None = None


class CellEffector(EffectorConfig):
    driver: (
        Literal["franka", "robotiq-urcap", "robotiq-modbus", "arm", "modbus", "leap", "so101", "ros2"] | None
    ) = None
    address: Word | None = None
    """Where that is not the arm's."""
    port: Word | None = None
    """The serial device of a LEAP Hand or a Robotiq."""
    current_ma: int = Field(default=350, ge=50, le=550)
    valve_output: Port | None = None
    sealed_input: Port | None = None
    """The digital input of a vacuum switch."""
    closed_at: float | None = None
    open_at: float | None = None
    """With `closed_at`, what its `joint` or a Robotiq's position reads at each end."""
    action: RosName | None = None
    action_type: Literal["GripperCommand", "ParallelGripperCommand"] = "GripperCommand"
    joint_states: RosName = "/joint_states"
    joint: Word | None = None
    service: RosName | None = None
    """A valve's `SetBool`."""
    sealed_topic: RosName | None = None

    @model_validator(mode="after")
    def _can_be_driven(self) -> Self:
        if self.driver is not None and self.driver not in EFFECTOR_DRIVERS[self.kind]:
            raise ValueError(
                f"a {self.kind} effector's `driver` is {' or '.join(EFFECTOR_DRIVERS[self.kind])}"
            )
        if (self.closed_at is None) != (self.open_at is None) or (
            self.open_at is not None and self.open_at == self.closed_at
        ):
            raise ValueError("give both `closed_at` and `open_at`, with different values")
        return self


class CellBase(Config):
    driver: Literal["go2", "ros2"]
    interface: Word | None = None
    """The network interface that leads to a GO2."""
    lidar: bool = True
    """Whether a GO2 has one."""
    address: Word | None = None
    """A rosbridge's URL."""
    cmd_vel: RosName = "/cmd_vel"
    stamped: bool = False
    """Whether `cmd_vel` takes a `TwistStamped`."""
    odometry: RosName = "/odom"
    max_speed_m_s: float = Field(default=0.6, gt=0, le=1.5)
    max_turn_rad_s: float = Field(default=1.0, gt=0, le=2)


class CellTopics(Config):
    """Of a ROS camera. In a bag, those that are left out are found."""

    color: Word | None = None
    depth: Word | None = None
    info: Word | None = None

    def build(self) -> CameraTopics:
        return CameraTopics(self.color, self.depth, self.info)


class CellCamera(Config):
    mount: Literal["wrist", "fixed", "base"]
    serial: Word | None = None
    device: Annotated[int, Field(ge=0, le=99)] | Word | None = None
    """A webcam, by a path such as /dev/video0 or by its number. It gives no depth."""
    lens: Path | None = None
    """A webcam's camera file, with its focal length and distortion."""
    recording: Path | None = None
    """A ROS bag, or RealSense's own `.db3`."""
    topics: CellTopics | None = None
    address: Word | None = None
    """The rosbridge that has its `topics`, where that is not the robot's."""
    min_range_m: float = Field(default=0.3, ge=0, le=2)
    """Of a ROS camera, which does not say what it is."""
    size: tuple[Annotated[int, Field(ge=160, le=1920)], Annotated[int, Field(ge=120, le=1080)]] = (1280, 720)
    fps: int = Field(default=15, ge=5, le=90)
    pose: Mount | None = None
    """In the frame of the tool, the world or the base. A calibration takes its place."""
    calibration: Path | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.is_webcam and (self.serial or self.recording or self.topics):
            raise ValueError("a webcam's `device` does not go with `serial`, `recording` or `topics`")
        if self.is_webcam and self.mount == "base":
            raise ValueError("a base needs a depth camera, and `device` names a webcam")
        if self.lens and not self.is_webcam:
            raise ValueError("`lens` is for a webcam, which needs a `device` too")
        if self.serial and self.recording:
            raise ValueError("give `serial` or `recording`, and not both")
        if self.serial and self.topics:
            raise ValueError("give `serial` or `topics`, and not both")
        if (
            self.is_on_ros
            and self.topics
            and not (self.topics.color and self.topics.depth and self.topics.info)
        ):
            raise ValueError("a live camera's `topics` need `color`, `depth` and `info`")
        return self

    @property
    def is_webcam(self) -> bool:
        return self.device is not None

    @property
    def is_on_ros(self) -> bool:
        return self.topics is not None and self.recording is None


class CellWorkspace(Config):
    x_m: tuple[Metres, Metres] = (0.16, 0.86)
    y_m: tuple[Metres, Metres] = (-0.5, 0.5)
    table_z_m: float = Field(default=0.0, ge=-2, le=2)
    height_m: float = Field(default=0.6, gt=0, le=5)
    fixed: tuple[Annotated[str, Field(min_length=1, max_length=120)], ...] = Field(default=(), max_length=32)

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if self.x_m[0] >= self.x_m[1] or self.y_m[0] >= self.y_m[1]:
            raise ValueError("`x_m` and `y_m` each go from the lower value to the higher")
        return self

    def build(self) -> Workspace:
        return Workspace(self.x_m, self.y_m, self.table_z_m, self.height_m, fixed=self.fixed)


class _Box(Config):
    lower_m: Corner
    upper_m: Corner

    @model_validator(mode="after")
    def _has_room(self) -> Self:
        if any(low >= high for low, high in zip(self.lower_m, self.upper_m, strict=True)):
            raise ValueError("each value of `lower_m` must be below the same one of `upper_m`")
        return self


class CellLimits(_Box):
    lower_m: Corner = (-50, -50, -50)
    upper_m: Corner = (50, 50, 50)
    speed_share: float = Field(default=1.0, gt=0, le=1)
    tool_speed_m_s: float = Field(default=5.0, gt=0, le=5)

    def build(self, defaults: Limits = NO_LIMITS) -> Limits:
        """The limits that the file gives, and `defaults` for the rest."""
        return replace(defaults, **{name: getattr(self, name) for name in self.model_fields_set})


class Obstacle(_Box):
    name: Word = "an obstacle"
    frame: Literal["world", "tool"] = "world"
    """One in the tool's frame moves with it, as a camera and its bracket do."""


class CellTimeouts(Config):
    connect_s: float = Field(default=Timeouts.connect_s, ge=0.1, le=120)
    read_s: float = Field(default=Timeouts.read_s, ge=0.05, le=5)

    def build(self) -> Timeouts:
        return Timeouts(self.connect_s, self.read_s)


class Cell(Config):
    version: int = 1
    arm: CellArm | None = None
    effector: CellEffector = CellEffector.model_validate({})
    base: CellBase | None = None
    cameras: dict[CameraName, CellCamera] = Field(default_factory=dict, max_length=MAX_CAMERAS)
    workspace: CellWorkspace = CellWorkspace()
    limits: CellLimits = CellLimits()
    obstacles: list[Obstacle] = Field(default_factory=list, max_length=MAX_OBSTACLES)
    timeouts: CellTimeouts = CellTimeouts()
    _path: Path = PrivateAttr()

    @model_validator(mode="before")
    @classmethod
    def _with_its_own_jaw(cls, given: Any) -> Any:
        """An SO-101 has its own gripper, unless the file names another."""
        arm = given.get("arm") if isinstance(given, dict) else None
        names = (arm.get("name"), arm.get("driver")) if isinstance(arm, dict) else (arm,)
        return {"effector": SO101} | given if SO101 in names else given

    @model_validator(mode="after")
    def _is_one_robot(self) -> Self:
        if self.version != 1:
            raise ValueError(f"this release reads cell files of version 1, and not {self.version}")
        if (self.arm is None) == (self.base is None):
            raise ValueError("give either an `arm` or a `base`")
        if self.base and (given := {"effector", "limits", "obstacles"} & self.model_fields_set):
            raise ValueError(f"`{min(given)}` goes with an `arm`")
        mounts = [camera.mount for camera in self.cameras.values()]
        if any((mount == "base") != (self.arm is None) for mount in mounts):
            raise ValueError("a camera's `mount` is `wrist` or `fixed` with an arm, and `base` with a base")
        if mounts.count("wrist") > 1:
            raise ValueError("there can be only one wrist camera")
        if not self.is_simulated:
            self._check_real()
        return self

    def _check_real(self) -> None:
        if not self.cameras:
            raise ValueError("a real robot needs at least one of `cameras`")
        # Defaults would be a guess at where the table is and how fast is safe.
        if missing := {"workspace", *["limits"] * (self.arm is not None)} - self.model_fields_set:
            raise ValueError(f"a real robot needs `{min(missing)}`")
        if self.arm and not {"lower_m", "upper_m"} <= self.limits.model_fields_set:
            raise ValueError(
                "a real arm's `limits` need `lower_m` and `upper_m`, the box that its tool stays in"
            )
        if self.arm and self.effector_driver is None:
            drivers = [name for name in EFFECTOR_DRIVERS[self.effector.kind] if name not in ARM_BOUND]
            raise ValueError(
                f"the driver {self.arm.driver} cannot work this {self.effector.kind} effector. Give the "
                f"effector a `driver` of its own: {' or '.join(drivers)}"
            )
        bridges = [camera.address for camera in self.cameras.values() if camera.is_on_ros]
        bridges += [self.effector.address] * (self.effector.driver == "ros2")
        if not all(bridges) and not any(body and body.driver == "ros2" for body in (self.arm, self.base)):
            raise ValueError(
                "a ROS camera or effector on another maker's driver needs its rosbridge's `address`"
            )

    @property
    def effector_driver(self) -> str | None:
        """The one that the file names, or else the one that goes with the arm's. None if there is none."""
        effector, arm = self.effector, self.arm.driver if self.arm else None
        has_outputs = arm in ("ur", "flexiv")
        if effector.driver is not None:
            is_missing = {"arm": not has_outputs, SO101: arm != SO101}.get(effector.driver, False)
            return None if is_missing else effector.driver
        if effector.kind == "leap":
            return "leap"
        is_robotiq = (effector.name or "").startswith("robotiq")
        if is_robotiq and effector.port:
            return "robotiq-modbus"
        if arm == "ros2":
            return "ros2"
        if effector.kind == "suction":
            return "arm" if has_outputs else None
        if is_robotiq:
            return "robotiq-urcap" if arm == "ur" else None
        if arm == SO101:
            return SO101
        return "franka" if arm in ("panda", "fr3") else None

    @property
    def path(self) -> Path:
        return self._path

    @property
    def is_simulated(self) -> bool:
        return self.arm is not None and self.arm.driver == "sim"

    def at(self, path: Path) -> Self:
        """Its paths are relative to this file."""
        placed = self.model_copy()
        placed._path = path
        return placed

    def beside(self, path: Path) -> Path:
        return self._path.parent / path.expanduser()

    def camera_named(self, name: str | None) -> str:
        """None will do where there is only one."""
        if name is None and len(self.cameras) != 1:
            raise InputError(f"Say which camera with --camera: {', '.join(self.cameras)}.")
        if name is not None and name not in self.cameras:
            raise InputError(unknown_name("camera", name, self.cameras))
        return name or next(iter(self.cameras))


def as_mount(pose: Array) -> Mount:
    return Mount(position=pose[:3, 3].tolist(), quat_xyzw=quat_xyzw(pose).tolist())


def is_cell_file(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def read_cell(path: Path) -> Cell:
    cell = read_document(path, Cell).at(path)
    if cell.is_simulated and not cell.cameras:
        usual = {"front": CellCamera(mount="fixed"), "wrist": CellCamera(mount="wrist")}
        cell = cell.model_copy(update={"cameras": usual})
    if cell.arm is None:
        return cell
    files = {"arm": cell.arm.relative_to(path.parent), "effector": cell.effector.relative_to(path.parent)}
    return cell.model_copy(update=files)


def shipped_cells() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}
