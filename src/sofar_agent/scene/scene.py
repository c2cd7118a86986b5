"""Looking: with every camera from where the arm is, or closely with the wrist camera."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from sofar_agent.control.arm import TRACKING_RAD, ArmController
from sofar_agent.control.gate import Gate
from sofar_agent.errors import InputError, NoPathError, NotFoundError, TaskError, unknown_name
from sofar_agent.hardware.ports import Robot
from sofar_agent.memory.run_log import RunLog
from sofar_agent.motion.paths.arm_viewpoints import view_posture
from sofar_agent.motion.paths.collision import CollisionWorld
from sofar_agent.perception import pictures
from sofar_agent.perception.tabletop.foreground import Cloud, cleaned, foreground
from sofar_agent.perception.tabletop.tracking import Tracker
from sofar_agent.perception.track import Track
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.goals import Goal
from sofar_agent.spatial.poses import Array, invert
from sofar_agent.spatial.scene_graph import SceneGraph
from sofar_agent.spatial.words import Viewer

ORBIT_RAD = np.radians([-85, 180, 85])
"""With a camera in front, these cover an object."""
LOAD_MARGIN_M = 0.012
GLIMPSE_PX = 800
SECOND_ORBIT_RAD = np.radians([-135, -35, 35, 135])


def viewer_camera(robot: Robot, name: str | None) -> str:
    """The camera whose left and front the words mean: as named, else a fixed one, else the only one."""
    if not robot.cameras:
        raise InputError(f"The robot {robot.name} has no camera. Give it at least one.")
    if name is not None and name not in robot.cameras:
        raise InputError(unknown_name("viewer", name, robot.cameras))
    fixed = [key for key, camera in robot.cameras.items() if camera.camera_to_tcp is None]
    return name or next(iter(fixed or robot.cameras))


class Scene:
    has_lengths = True
    """False for a picture without depth, where only directions across the picture mean anything."""

    def __init__(self, robot: Robot, driver: ArmController | None, tracker: Tracker, viewer: str) -> None:
        self.robot, self._driver, self.tracker, self._viewer_camera = robot, driver, tracker, viewer
        self.log, self.gate = RunLog(), driver.gate if driver else Gate()
        self.may_move = True
        """Whether the arm may move to get a better view."""
        self._wrist = next(
            (camera for camera in robot.cameras.values() if camera.camera_to_tcp is not None), None
        )
        self._overview: Frame | None = None
        self.viewer: Viewer | None = None

    @property
    def driver(self) -> ArmController:
        if self._driver is None:
            raise TaskError(f"The robot {self.robot.name} has no arm to do that with.")
        return self._driver

    @property
    def can_look_closer(self) -> bool:
        return self.may_move and self._wrist is not None and self.driver.load is None

    def graph(self) -> SceneGraph:
        if self._overview is None:
            self.look()
        assert self.viewer is not None
        return SceneGraph(self.tracker.bodies(), self.robot.workspace, self.viewer)

    def graph_for(self, goal: Goal) -> SceneGraph:
        """The scene in which a goal is planned."""
        return self.graph()

    @property
    def overview(self) -> Frame:
        """The viewer's last clear frame."""
        self.graph()
        assert self._overview is not None
        return self._overview

    def track(self, key: int) -> Track:
        if key not in self.tracker.tracks:
            label = (
                f"The {self.tracker.lost[key].label} is no longer in view"
                if key in self.tracker.lost
                else f"There is no object {key}"
            )
            raise NotFoundError(f"{label}. {self.listing()}")
        return self.tracker.tracks[key]

    def listing(self) -> str:
        names = [
            f"{key} ({track.name})" if track.name else str(key)
            for key, track in sorted(self.tracker.tracks.items())
        ]
        return f"Objects in view: {', '.join(names)}." if names else "The table is empty."

    def look(self, expected: Mapping[int, Array] | None = None) -> None:
        with self.log.stage("perception"):
            frames = {name: camera.capture() for name, camera in self.robot.cameras.items()}
            self.tracker.update(list(frames.values()), self._is_robot_or_load, expected)
        if self._overview is None or self.driver.miss_rad(self.driver.arm.model.home) <= TRACKING_RAD:
            self._overview = frames[self._viewer_camera]
        if self.viewer is None:
            # A wrist camera's left must not change as the arm moves, so it is taken at home.
            mount = self.robot.cameras[self._viewer_camera].camera_to_tcp
            home = self.driver.kinematics.tcp_to_world(self.driver.arm.model.home)
            self.viewer = Viewer.from_camera(
                self._overview.camera_to_world if mount is None else home @ mount
            )

    def _is_robot_or_load(self, points: Array) -> Array:
        driver, load = self.driver, self.driver.load
        if load is None or load.change is not None:
            return driver.is_robot(points)
        held = self.recollect(load.key).body.shape.moved(driver.tcp_to_world() @ invert(load.picked_at))
        return driver.is_robot(points) | (held.outside(points) < LOAD_MARGIN_M)

    def recollect(self, key: int) -> Track:
        """An object as it was last known, even if it is out of view now."""
        return self.tracker.lost.get(key) or self.track(key)

    def raised_points(self) -> Array:
        """All that the cameras see above the table now, but for the robot. Nothing is taken in."""
        space = self.robot.workspace
        with self.log.stage("perception"):
            frames = [cleaned(camera.capture(GLIMPSE_PX), space) for camera in self.robot.cameras.values()]
            return Cloud.joined([foreground(frame, space, self.driver.is_robot) for frame in frames]).points

    def glance(self) -> Frame | None:
        """One wrist frame, taken in."""
        if self._wrist is None:
            return None
        with self.log.stage("perception"):
            frame = self._wrist.capture()
            self.tracker.update([frame], self.driver.is_robot)
        return frame

    def inspect(self, key: int, *, again: bool = False) -> list[Frame]:
        """See an object from all round, unless that is done already. `again` adds views between those."""
        track = self.track(key)
        if not self.can_look_closer or (track.inspected and not again):
            return []
        self.log.note(f"Looking closely at the {track.label}")
        only_wrist = len(self.robot.cameras) == 1
        azimuths = SECOND_ORBIT_RAD if again else np.append(ORBIT_RAD, [0.0] * only_wrist)
        frames = [frame for azimuth in azimuths if (frame := self.view(key, azimuth)) is not None]
        track.inspected = True
        return frames

    def look_down_on(self, key: int) -> None:
        """To put something on or in an object, one view from above shows what three from the sides would."""
        track = self.track(key)
        if not self.can_look_closer or track.inspected or track.overlooked_at == track.moves:
            return
        self.log.note(f"Looking down on the {track.label}")
        if self.view(key, None) is None:
            self.inspect(key)
        track.overlooked_at = track.moves

    def view(self, key: int, azimuth_rad: float | None) -> Frame | None:
        """A wrist frame of an object from one side, or else from above; None if the arm cannot get there."""
        if not self.can_look_closer or self._wrist is None or self._wrist.camera_to_tcp is None:
            return None
        driver, shape = self.driver, self.track(key).body.shape
        with driver.log.stage("planning"):
            world = CollisionWorld(driver.arm.model, self.graph())
            joints = view_posture(
                driver.kinematics, world, self._wrist.camera_to_tcp, shape, azimuth_rad, driver.joints()
            )
        if joints is None:
            return None
        try:
            driver.travel(joints, world)
        except NoPathError:
            return None
        return self.glance()

    def go_home(self, graph: SceneGraph | None = None) -> None:
        model = self.driver.arm.model
        if (self.may_move or graph is not None) and not self.driver.is_home:
            self.driver.travel(model.home, CollisionWorld(model, graph or self.graph()))

    def marked(self) -> Image.Image:
        """The viewer's last clear picture, with each object's id on it."""
        return pictures.marked(self.overview, self.graph().bodies)
