"""The short configs that name an arm and its end effector, and the planner's model of the pair."""

from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, model_validator

from sofar_agent.errors import unknown_name
from sofar_agent.motion.robots import effectors, panda
from sofar_agent.motion.robots.assembly import Assembly, read_arm
from sofar_agent.motion.robots.links import Solid
from sofar_agent.motion.robots.mjcf import menagerie
from sofar_agent.motion.robots.robot_model import RobotModel
from sofar_agent.spatial.poses import Array, make_pose, pose_from_quat, spin

Metres = Annotated[float, Field(ge=-3, le=3)]


class Config(BaseModel):
    """Part of a file that a person writes: a misspelt key or an infinite number is refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Mount(Config):
    """One frame's pose in another."""

    position: tuple[Metres, Metres, Metres] = (0, 0, 0)
    quat_xyzw: tuple[float, float, float, float] = (0, 0, 0, 1)

    @model_validator(mode="after")
    def _is_a_rotation(self) -> "Mount":
        if np.linalg.norm(self.quat_xyzw) < 1e-6:
            raise ValueError("quat_xyzw must not be zero; no rotation is [0, 0, 0, 1]")
        return self

    @property
    def pose(self) -> Array:
        return pose_from_quat(self.position, self.quat_xyzw)


BUILT_IN_ARMS: dict[str, dict[str, Any]] = {
    "panda": {
        "file": panda.DESCRIPTION,
        "flange": "link7",
        "mount": Mount(position=(0, 0, 0.107), quat_xyzw=(0, 0, -0.3826834, 0.9238795)),
        "home": panda.HOME,
        "max_speed": panda.MAX_SPEED_RAD_S,
        "max_acceleration": panda.MAX_ACCELERATION_RAD_S2,
    },
    "ur5": {
        "file": "universal_robots_ur5e/ur5e.xml",
        "flange": "attachment_site",
        "home": (2.6, -2.1, 1.6, -1.3, -1.4, 1.05),
        # Its joints turn twice over. These keep the elbow up and the arm over the table.
        "joint_limits": ((0.6, 5.2), (-3.14, 0.0), (0.05, 2.85), (-4.6, 1.6), (-4.6, 1.6), (-3.0, 5.1)),
        "max_speed": (1.1, 1.1, 1.1, 1.5, 1.5, 1.6),
        "max_acceleration": (2.5, 2.5, 3.0, 4.0, 4.0, 5.0),
    },
}
COVERS: dict[str | None, dict[str, Solid]] = {
    "ur5": {
        "upper_arm_link": Solid(
            "cylinder", np.array([0.058, 0.06, 0]), make_pose(spin((1, 0, 0), np.pi / 2), (0, 0.01, 0.425))
        )
    }
}
"""Housings that a built-in arm's collision shapes leave out, and that a camera would take for objects."""


class ArmConfig(Config):
    """A built-in arm by `name`, or any other by `file`, `flange` and `home`. A bare name will do."""

    name: str | None = None
    file: Path | None = None
    """URDF or MJCF."""
    flange: str | None = None
    """The link, body or site that carries the effector. Its z points out of the arm."""
    home: tuple[float, ...] | None = None
    """Joints at which the tool is high over the table and looks down at it."""
    base: Mount = Mount()
    """The file's frame in the world."""
    mount: Mount | None = None
    """The effector's frame on the flange."""
    joint_limits: tuple[tuple[float, float], ...] | None = None
    """They can only narrow the file's."""
    max_speed: tuple[PositiveFloat, ...] | None = None
    max_acceleration: tuple[PositiveFloat, ...] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, given: Any) -> Any:
        return {"name": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _is_whole(self) -> "ArmConfig":
        if self.file is not None:
            if self.flange is None or self.home is None:
                raise ValueError("an arm from a `file` needs `flange` and `home`")
        elif self.name not in BUILT_IN_ARMS:
            known = unknown_name("arm", self.name or "", BUILT_IN_ARMS)
            raise ValueError(f"{known} Or give `file`, `flange` and `home`")
        return self

    def relative_to(self, folder: Path) -> "ArmConfig":
        """With `file` taken from the folder of the config that names it."""
        return (
            self if self.file is None else self.model_copy(update={"file": folder / self.file.expanduser()})
        )

    def filled(self) -> "ArmConfig":
        """With a built-in arm's values wherever none is given."""
        if self.file is not None:
            return self
        known = BUILT_IN_ARMS[self.name or ""]
        missing = {key: value for key, value in known.items() if getattr(self, key) is None}
        return self.model_copy(update=missing | {"file": menagerie(known["file"])})


class EffectorConfig(Config):
    """A bare kind will do."""

    kind: Literal["jaw", "suction", "leap"] = "jaw"
    camera: Mount | None = None
    """The wrist camera (x right, y down, z ahead) in the tool frame. Each kind has a usual place."""
    cup_diameter_m: float = Field(default=0.03, ge=0.01, le=0.08)
    vacuum_kpa: float = Field(default=60.0, ge=1, le=95)
    length_m: float = Field(default=0.16, ge=0.08, le=0.4)
    """From the flange to the cup's lip."""

    @model_validator(mode="before")
    @classmethod
    def _from_kind(cls, given: Any) -> Any:
        return {"kind": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _suits_its_kind(self) -> "EffectorConfig":
        for key in ("cup_diameter_m", "vacuum_kpa", "length_m"):
            if self.kind != "suction" and getattr(self, key) != type(self).model_fields[key].default:
                raise ValueError(f"`{key}` goes with `kind: suction`")
        return self

    def build(self) -> effectors.Effector:
        camera = None if self.camera is None else self.camera.pose
        if self.kind == "suction":
            return effectors.suction(camera, self.cup_diameter_m / 2, 1000 * self.vacuum_kpa, self.length_m)
        return effectors.jaw(camera) if self.kind == "jaw" else effectors.leap_hand(camera)


def assemble(arm: ArmConfig, effector: EffectorConfig) -> Assembly:
    arm, covers = arm.filled(), COVERS.get(arm.name, {}) if arm.file is None else {}
    assert arm.file is not None and arm.flange is not None and arm.home is not None
    return Assembly.of(
        arm.name or arm.file.stem,
        read_arm(arm.file, arm.flange).with_solids(covers),
        effector.build(),
        base=arm.base.pose,
        mount=(arm.mount or Mount()).pose,
        home=arm.home,
        joint_limits=arm.joint_limits,
        max_speed=arm.max_speed,
        max_acceleration=arm.max_acceleration,
    )


def robot_model(arm: ArmConfig, effector: EffectorConfig) -> RobotModel:
    """Raises InputError if the file cannot be read, or the config does not fit it."""
    return assemble(arm, effector).model
