"""Putting a workcell together, for a robot with an arm, a base, both or only cameras, or for a picture."""

from dataclasses import replace
from functools import partial

from sofar_agent.agent.settings import Settings
from sofar_agent.agent.wiring import sam_loader
from sofar_agent.control.arm import ArmController
from sofar_agent.control.base import BaseController
from sofar_agent.control.gate import Gate
from sofar_agent.errors import InputError
from sofar_agent.hardware.cameras import BaseFrameCamera, StillCamera
from sofar_agent.hardware.ports import Camera, Robot, sensor_of
from sofar_agent.hardware.real.link import WallClock
from sofar_agent.memory.history import Memory
from sofar_agent.memory.run_log import RunLog
from sofar_agent.perception.photo.layout import lay_out
from sofar_agent.perception.photo.monocular import estimate_depth
from sofar_agent.perception.photo.reading import CameraSource, Source, read_photo
from sofar_agent.scene.grounder import Grounder
from sofar_agent.scene.models import Models
from sofar_agent.scene.naming import Namer
from sofar_agent.scene.observer import Observer, viewer_camera
from sofar_agent.scene.orientation import OrientationEstimator
from sofar_agent.scene.perceiver import Perceiver
from sofar_agent.scene.picture.naming import PictureNamer
from sofar_agent.scene.picture.orientation import PictureOrientationEstimator
from sofar_agent.scene.picture.proposer import PictureProposer
from sofar_agent.scene.pointing import Pointer
from sofar_agent.scene.room.naming import RoomNamer
from sofar_agent.scene.room.observer import RoomObserver
from sofar_agent.scene.scene import Scene
from sofar_agent.scene.table.naming import TableNamer
from sofar_agent.scene.table.observer import ArmObserver
from sofar_agent.scene.table.proposer import TableProposer
from sofar_agent.scene.table.webcam_observer import WebcamObserver
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.scene_graph import Workspace

DEFAULT_FLOOR = Workspace((-5.0, 5.0), (-5.0, 5.0), height_m=1.9)


def robot_cell(robot: Robot, settings: Settings, models: Models, gate: Gate, log: RunLog) -> Workcell:
    """A robot's workcell, under the stricter of its own limits and those of the settings."""
    robot = replace(robot, limits=robot.limits.tightened(settings.limits))
    viewer = viewer_camera(_seeing(robot), settings.viewer)
    if robot.base is None:
        return Workcell(robot, gate, _table(robot, viewer, models, gate, log), models.grasper)
    floor = robot.workspace if robot.arm is None else robot.floor or DEFAULT_FLOOR
    observer = RoomObserver(BaseController(robot, gate, log, robot.cameras[viewer], floor), viewer)
    room = _perceiver(observer, RoomNamer(observer, models.detector), models)
    main = room if robot.arm is None else _table(robot, viewer, models, gate, log)
    return Workcell(robot, gate, main, models.grasper, room)


def picture_cell(
    sources: tuple[Source, Source | None, CameraSource | None],
    settings: Settings,
    models: Models,
    gate: Gate,
    log: RunLog,
) -> Workcell:
    """A workcell whose one camera always shows a picture. `sources` are its colour, depth and camera."""
    estimate = (
        partial(estimate_depth, settings.depth_model, settings.device) if settings.depth_model else None
    )
    photo = read_photo(*sources, estimate)
    layout = lay_out(photo)
    robot = Robot("photo", {layout.frame.camera: StillCamera(layout.frame)}, WallClock(), layout.workspace)
    picture = PictureProposer(photo, layout, sam_loader(settings), log, eager=models.chooser is not None)
    observer, memory = Observer(Scene(picture), robot.cameras, layout.frame.camera, log), Memory()
    grounder = Grounder(observer.scene, PictureNamer(picture, models), memory)
    orientation = PictureOrientationEstimator(observer, models, picture, grounder)
    perceiver = Perceiver(
        observer, grounder, orientation, Pointer(observer, models.load_sam), memory, models.detector
    )
    return Workcell(robot, gate, perceiver, models.grasper)


def _table(robot: Robot, viewer: str, models: Models, gate: Gate, log: RunLog) -> Perceiver:
    """The workspace as the cameras see it, with the help of the arm if there is one."""
    cameras = _seeing(robot)
    has_depth = sensor_of(cameras[viewer]).has_depth
    if not has_depth and (robot.arm is None or robot.base is not None):
        raise InputError(
            "Cameras with no depth serve only an arm that stands at a table. Add a depth camera."
        )
    if robot.arm is None:
        observer = Observer(
            Scene(TableProposer(robot.workspace, None, models.load_sam)), cameras, viewer, log
        )
    else:
        arm = ArmController(robot, gate, log, robot.cameras[viewer])
        if robot.base is not None:
            cameras = {
                name: BaseFrameCamera(one, robot.base, arm.tcp_to_world) for name, one in cameras.items()
            }
        # Carved solids come from outlines already, and a second drawing would only cut them up.
        scene = Scene(TableProposer(robot.workspace, arm, models.load_sam if has_depth else None))
        observer = (
            ArmObserver(scene, cameras, viewer, arm)
            if has_depth
            else WebcamObserver(scene, cameras, viewer, arm, models.load_sam)
        )
    return _perceiver(observer, TableNamer(observer, models.detector, models.separate), models)


def _seeing(robot: Robot) -> dict[str, Camera]:
    """The cameras that the scene is built from. Beside a depth camera, a webcam only films."""
    with_depth = {name: camera for name, camera in robot.cameras.items() if sensor_of(camera).has_depth}
    return with_depth or dict(robot.cameras)


def _perceiver(observer: Observer, namer: Namer, models: Models) -> Perceiver:
    memory = Memory()
    grounder, orientation = Grounder(observer.scene, namer, memory), OrientationEstimator(observer, models)
    return Perceiver(
        observer, grounder, orientation, Pointer(observer, models.load_sam), memory, models.detector
    )
