"""A cell file's robot in simulation, to add an arm or to rehearse a bench."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sofar_agent.errors import InputError
from sofar_agent.hardware.calibration.stored import calibration_path, camera_pose
from sofar_agent.hardware.cell_file import Cell
from sofar_agent.hardware.cell_model import furnished
from sofar_agent.hardware.ports import Camera, Robot, sensor_of
from sofar_agent.sim.robots.actuators import SimArm
from sofar_agent.sim.robots.arms import simulated_body, usual_table
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.sim.sensors.cameras import as_webcam
from sofar_agent.spatial.camera import CALIBRATED_SLACK_M, Frame
from sofar_agent.spatial.poses import Array, invert
from sofar_agent.spatial.sensor_model import SensorModel


def simulated_cell(
    cell: Cell,
    objects: Sequence[SceneObject],
    *,
    depth_noise: float = 0.0,
    stereo: bool = False,
    seed: int = 0,
    calibrated: bool = True,
    has_depth: bool = True,
) -> Robot:
    """A camera stands at its `pose`, or in its usual place. Once calibrated, it is believed to be there."""
    assert cell.arm is not None
    if cell.workspace.table_z_m != 0:
        raise InputError(
            f"{cell.path}: the simulated table is at z = 0. Move the arm's `base`, and not the table."
        )
    effector, fixed, keys = cell.effector, {}, {}
    usual_cameras, usual_workspace = usual_table(cell.arm)
    for name, camera in cell.cameras.items():
        # To the simulator, the name `wrist` means the wrist camera.
        keys[name] = "wrist" if camera.mount == "wrist" else f"fixed {name}"
        if camera.mount == "wrist":
            effector = effector.model_copy(update={"camera": camera.pose or effector.camera})
        elif camera.pose is not None or name in usual_cameras:
            fixed[keys[name]] = camera.pose.pose if camera.pose else usual_cameras[name]
        else:
            raise InputError(
                f"{cell.path}: give the camera {name!r} a `pose`, or name it {' or '.join(usual_cameras)}."
            )
    robot = simulated_body(
        cell.arm,
        effector,
        objects,
        cameras=list(keys.values()),
        depth_noise=depth_noise,
        stereo=stereo,
        seed=seed,
        name=cell.path.stem,
        fixed_cameras=fixed,
        workspace=cell.workspace.build() if "workspace" in cell.model_fields_set else usual_workspace,
    )
    assert isinstance(robot.arm, SimArm)
    robot.arm.model = furnished(robot.arm.model, cell.obstacles)
    cameras: dict[str, Camera] = {}
    for name, key in keys.items():
        believed = camera_pose(cell, name) if calibrated and calibration_path(cell, name).exists() else None
        is_webcam = not has_depth or cell.cameras[name].is_webcam
        actual = as_webcam(robot.cameras[key]) if is_webcam else robot.cameras[key]
        cameras[name] = _CellCamera(name, actual, believed)
    return replace(robot, cameras=cameras, limits=cell.limits.build())


@dataclass(frozen=True, eq=False)
class _CellCamera:
    name: str
    actual: Camera
    believed: Array | None

    @property
    def camera_to_tcp(self) -> Array | None:
        mount = self.actual.camera_to_tcp
        return mount if mount is None or self.believed is None else self.believed

    @property
    def sensor(self) -> SensorModel:
        """A calibration leaves the usual error of pose, even in a camera that is otherwise exact."""
        actual = sensor_of(self.actual)
        if self.believed is None:
            return actual
        return SensorModel(min_range_m=actual.min_range_m, has_depth=actual.has_depth)

    def capture(self, width: int | None = None) -> Frame:
        frame, mount = self.actual.capture(width), self.actual.camera_to_tcp
        if self.believed is None:
            return replace(frame, camera=self.name)
        pose = self.believed if mount is None else frame.camera_to_world @ invert(mount) @ self.believed
        return replace(
            frame, camera=self.name, camera_to_world=pose, slack_m=CALIBRATED_SLACK_M, sensor=self.sensor
        )
