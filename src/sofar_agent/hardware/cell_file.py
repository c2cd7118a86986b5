"""The cell file: one robot's arm, effector or base, cameras, limits and fixed obstacles."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, PrivateAttr, StringConstraints, model_validator

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.files import read_document
from sofar_agent.hardware.real.link import Timeouts
from sofar_agent.hardware.ros.camera_topics import CameraTopics
from sofar_agent.motion.paths.limits import Limits
from sofar_agent.motion.robots.descriptions import ArmConfig, Config, EffectorConfig, Mount
from sofar_agent.spatial.poses import Array, quat_xyzw
from sofar_agent.spatial.scene_graph import Workspace

SUFFIXES = (".yaml", ".yml", ".json")
SHIPPED = Path(__file__).parent / "cells"
MAX_CAMERAS, MAX_OBSTACLES = 6, 64
EFFECTORS = {"panda": ("jaw", "leap"), "fr3": ("jaw", "leap"), "ur": ("leap",), "flexiv": ("suction", "leap")}
"""Those that each real arm can work."""
NO_LIMITS = Limits()
SLOW = Limits(speed_share=0.3, tool_speed_m_s=0.25)
"""The speeds of a real arm whose file gives none."""

Metres = Annotated[float, Field(ge=-50, le=50)]
Corner = tuple[Metres, Metres, Metres]
Word = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=255)]
CameraName = Annotated[str, StringConstraints(pattern=r"^[\w-]{1,40}$")]
Port = Annotated[int, Field(ge=0, le=17)]


class CellArm(ArmConfig):
    driver: Literal["sim", "panda", "fr3", "ur", "flexiv"] = "sim"
    address: Word | None = None
    """A host, or a Flexiv's serial number."""


class CellEffector(EffectorConfig):
    force_n: float = Field(default=40.0, ge=5, le=70)
    """Of a Franka Hand's grip."""
    port: Word | None = None
    """A LEAP Hand's serial device."""
    current_ma: int = Field(default=350, ge=50, le=550)
    valve_output: Port | None = None
    sealed_input: Port | None = None
    """The digital input of a vacuum switch."""


class CellBase(Config):
    driver: Literal["go2"]
    interface: Word | None = None
    """The network interface that leads to the robot."""
    lidar: bool = True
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
    recording: Path | None = None
    """A ROS bag, or RealSense's own `.db3`."""
    topics: CellTopics | None = None
    min_range_m: float = Field(default=0.3, ge=0, le=2)
    """Of a ROS camera, which does not say what it is."""
    size: tuple[Annotated[int, Field(ge=160, le=1920)], Annotated[int, Field(ge=120, le=1080)]] = (1280, 720)
    fps: int = Field(default=15, ge=5, le=90)
    pose: Mount | None = None
    """In the frame of the tool, the world or the base. A calibration takes its place."""
    calibration: Path | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.serial and self.recording:
            raise ValueError("give `serial` or `recording`, and not both")
        return self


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
        if self.arm and self.effector.kind not in EFFECTORS[self.arm.driver]:
            raise ValueError(
                f"the driver {self.arm.driver} works a {' or '.join(EFFECTORS[self.arm.driver])} effector, "
                f"and not {self.effector.kind}"
            )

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
    return cell if cell.arm is None else cell.model_copy(update={"arm": cell.arm.relative_to(path.parent)})


def shipped_cells() -> dict[str, Path]:
    return {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}
