"""The 3D view: what the agent believes and plans. It never shows the simulator's truth."""

import threading
from itertools import count
from typing import Any

import numpy as np
import viser

from sofar_agent.app.web.arm import ArmView
from sofar_agent.control.arm import AttachedObject
from sofar_agent.control.gate import Motion
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.poses import UP, Array, invert, quat_xyzw
from sofar_agent.spatial.shapes import convex_hull

TABLE, GHOST, PATH = (222, 205, 178), (40, 190, 110), (255, 140, 0)
ARROWS = ((225, 45, 45), (35, 105, 235), (165, 55, 205), (0, 155, 155))
TABLE_THICKNESS_M = 0.01
MAX_POINTS, MAX_BACKDROP_POINTS = 4000, 60_000
POINT_M, ARROW_PAST_M, LABEL_ABOVE_M = 0.005, 0.07, 0.02
MAX_LABEL_CHARS = 40
BASE_SIZE_M = (0.7, 0.3, 0.3)
ROOM_SCALE = 4.0
"""A room is seen from this many times as far as a table, so its marks are that much larger."""


class SceneView:
    """`animate` has a thread to itself. The rest is for the robot's thread, which owns the workcell."""

    def __init__(self, server: viser.ViserServer, cell: Workcell) -> None:
        self._server, self._scene, self._cell = server, server.scene, cell
        self._lock, robot, scene = threading.Lock(), cell.robot, server.scene
        self._objects: dict[int, tuple[object, viser.FrameHandle]] = {}
        self._plan: list[Any] = []
        self._serial = count()
        self._hand: tuple[float, ...] = ()
        scene.configure_default_lights(cast_shadow=False)
        self._arm = None if robot.arm is None else ArmView(scene, robot.arm.model)
        self._base = None if robot.base is None else scene.add_box("/base", (120, 125, 135), BASE_SIZE_M)
        if robot.arm is not None or robot.base is not None:
            space = robot.workspace
            size = (np.ptp(space.x_m), np.ptp(space.y_m), TABLE_THICKNESS_M)
            scene.add_box("/table", TABLE, size, position=space.center - UP * TABLE_THICKNESS_M / 2)
        self._scale = 1.0 if robot.base is None else ROOM_SCALE

    def first_look(self) -> None:
        """Moves nothing. The view starts on the viewer's side, so that its left is the words' left."""
        seen, robot = self._cell.scene, self._cell.robot
        if seen.proposer.is_picture:
            eye, target = self._show_photo()
        else:
            if self._load is None:
                self._cell.observer.look_if_new()
            target = robot.workspace.center + 0.2 * UP
            front = seen.viewer.front if seen.viewer else np.array([1.0, 0, 0])
            eye = target + self._scale * (1.25 * front + 0.7 * UP)
        camera = self._server.initial_camera
        camera.position, camera.look_at, camera.fov = eye, target, np.radians(50)
        self.refresh()

    def refresh(self) -> None:
        tracker, load = self._cell.scene.tracker, self._load
        in_hand = None if load is None else load.key
        # What the hand holds is left out of every look, so it may count as lost.
        tracks = tracker.tracks | {key: track for key, track in tracker.lost.items() if key == in_hand}
        looks = {key: (key == in_hand, _look_of(track)) for key, track in tracks.items()}
        self.feel_hand()
        with self._lock, self._server.atomic():
            for key, (shown, frame) in list(self._objects.items()):
                if shown != looks.get(key):
                    frame.remove()
                    del self._objects[key]
            for key in tracks.keys() - self._objects.keys():
                self._objects[key] = looks[key], self._draw(tracks[key])

    def feel_hand(self) -> None:
        if (effector := self._cell.robot.effector) is not None:
            self._hand = effector.state().joints

    def show_plan(self, motion: Motion | None) -> None:
        for node in self._plan:
            node.remove()
        self._plan = []
        if motion is not None and len(motion.ghost) > 3:
            faces = convex_hull(motion.ghost).simplices
            ghost = self._scene.add_mesh_simple(
                "/ghost", motion.ghost, faces, color=GHOST, opacity=0.35, side="double", flat_shading=True
            )
            self._plan.append(ghost)
        if motion is not None and len(motion.path) > 1:
            segments = np.stack([motion.path[:-1], motion.path[1:]], axis=1)
            self._plan.append(
                self._scene.add_line_segments("/path", segments, PATH, thickness=0.004 * self._scale)
            )

    def animate(self) -> None:
        robot = self._cell.robot
        if self._base is not None and robot.base is not None:
            _place(self._base, robot.base.base_to_world())
        if self._arm is None or robot.arm is None:
            return
        joints = np.concatenate([robot.arm.joints(), self._hand])
        with self._lock, self._server.atomic():
            tcp_to_world, load = self._arm.pose(joints), self._load
            if load is not None and load.change is None and load.key in self._objects:
                _place(self._objects[load.key][1], tcp_to_world @ invert(load.picked_at))

    @property
    def _load(self) -> AttachedObject | None:
        return None if self._cell.robot.arm is None else self._cell.arm.attached

    def _draw(self, track: Track) -> viser.FrameHandle:
        """Under a new name each time, because the page keeps a name's last pose."""
        scene, name, shape = self._scene, f"/objects/{next(self._serial)}", track.body.shape
        frame = scene.add_frame(name, show_axes=False)
        every = slice(None, None, len(track.cloud) // MAX_POINTS + 1)
        points, colors = track.cloud.points[every], track.cloud.colors[every].astype(np.uint8)
        scene.add_point_cloud(
            f"{name}/points", points, colors, point_size=POINT_M * self._scale, precision="float32"
        )
        above = np.append(shape.center[:2], shape.vertices[:, 2].max() + LABEL_ABOVE_M)
        self._label(f"{name}/label", f"{track.id} {track.name or ''}", above)
        for index, (phrase, direction) in enumerate(track.directions.items()):
            # Where symmetry makes several directions equally right, each has its arrow.
            tips = [
                shape.center + v * (shape.extent(v) + ARROW_PAST_M * self._scale) for v in direction.options
            ]
            scene.add_arrows(
                f"{name}/arrow{index}",
                np.array([[shape.center, tip] for tip in tips]),
                ARROWS[index % len(ARROWS)],
                shaft_radius=0.003 * self._scale,
                head_radius=0.009 * self._scale,
                head_length=0.02 * self._scale,
            )
            self._label(f"{name}/phrase{index}", phrase, max(tips, key=lambda tip: tip[2]))
        return frame

    def _label(self, name: str, text: str, position: Array) -> None:
        """viser draws these as glyphs, so markup in them is inert."""
        self._scene.add_label(name, text[:MAX_LABEL_CHARS].strip(), position=position, anchor="bottom-center")

    def _show_photo(self) -> tuple[Array, Array]:
        """Returns where its camera stood, and what that looked at."""
        frame = next(iter(self._cell.robot.cameras.values())).capture()
        rows, columns = np.nonzero(frame.depth)
        every = slice(None, None, len(rows) // MAX_BACKDROP_POINTS + 1)
        rows, columns = rows[every], columns[every]
        points, distance_m = frame.unproject(rows, columns), float(np.median(frame.depth[rows, columns]))
        size_m = 1.5 * distance_m / frame.intrinsics.fx * np.sqrt(every.step)
        self._scene.add_point_cloud(
            "/photo", points, frame.color[rows, columns], point_size=size_m, precision="float32"
        )
        eye = frame.camera_to_world[:3, 3]
        return eye, eye + distance_m * frame.camera_to_world[:3, 2]


def _look_of(track: Track) -> object:
    arrows = [(phrase, direction.vector.tobytes()) for phrase, direction in track.directions.items()]
    return track.body, track.name, arrows


def _place(node: viser.SceneNodeHandle, pose: Array) -> None:
    node.position, node.wxyz = pose[:3, 3], np.roll(quat_xyzw(pose), 1)
