"""What the agent believes and plans, for the page to draw. It never shows the simulator's truth."""

import threading
from collections.abc import Mapping
from typing import Any

import numpy as np
import trimesh

from sofar_agent.app.web.arm import ArmShapes
from sofar_agent.app.web.board import Board, listed, matrix, packed
from sofar_agent.control.arm import AttachedObject
from sofar_agent.control.gate import Motion
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import UP, Array, invert, transform

ARM, BASE, TABLE = (215, 220, 228), (120, 125, 135), (222, 205, 178)
TABLE_THICKNESS_M = 0.01
MAX_POINTS, MAX_BACKDROP_POINTS, MAX_HULL_POINTS = 4000, 60_000, 300
POINT_M, ARROW_PAST_M = 0.005, 0.07
BASE_SIZE_M = (0.7, 0.3, 0.3)
ROOM_SCALE = 4.0
"""A room is seen from this many times as far as a table, so its marks are that much larger."""


class SceneView:
    """Posts the topics `viewpoint`, `plan`, `object/ID`, and `shape/NAME`, each of which `poses` may move.

    `poses` and `labels` are for any thread. The rest is for the robot's, which owns the workcell.
    """

    def __init__(self, board: Board, cell: Workcell) -> None:
        self._board, self._cell, self._lock = board, cell, threading.Lock()
        robot = cell.robot
        self._arm = None if robot.arm is None else ArmShapes(robot.arm.model)
        self._scale = ROOM_SCALE if robot.only_walks else 1.0
        self._hand: tuple[float, ...] = ()
        self._drawn: dict[int, object] = {}
        """What each object looked like when it was last posted."""
        self._carried: dict[int, Array] = {}
        """How the hand has moved an object since then."""
        self.labels: Mapping[int, str] = {}
        """What the page calls each object."""

    def first_look(self) -> None:
        """Moves nothing. The 3D view starts on the viewer's side, so that its left is the words' left."""
        seen, robot = self._cell.scene, self._cell.robot
        if seen.proposer.is_picture:
            eye, target = self._show_photo()
        else:
            if self._load is None:
                self._cell.observer.look_if_new()
            self._show_robot()
            target = robot.workspace.center + 0.2 * UP
            front = seen.viewer.front if seen.viewer else np.array([1.0, 0, 0])
            eye = target + self._scale * (1.25 * front + 0.7 * UP)
        self._board.post("viewpoint", {"eye": listed(eye), "target": listed(target)})
        self.refresh({})

    def refresh(self, guesses: Mapping[Track, str]) -> None:
        """Post the objects that have changed. `guesses` has names for those that no request has named."""
        tracker, load = self._cell.scene.tracker, self._load
        in_hand = None if load is None else load.key
        # What the hand holds is left out of every look, so it may count as lost.
        tracks = tracker.tracks | {key: track for key, track in tracker.lost.items() if key == in_hand}
        self.labels = {
            key: track.name or guesses.get(track) or track.appearance for key, track in tracks.items()
        }
        self.feel_hand()
        with self._lock:
            for key in self._drawn.keys() - tracks.keys():
                del self._drawn[key]
                self._board.post(f"object/{key}", None)
                self._board.post(f"shape/{key}", None)
            for key, track in tracks.items():
                if self._drawn.get(key) != (look := (track.body, track.moves, key == in_hand)):
                    self._drawn[key] = look
                    self._carried.pop(key, None)
                    self._show_points(str(key), track.cloud.points, track.cloud.colors, POINT_M * self._scale)
                self._board.post(f"object/{key}", self._marks(track))

    def feel_hand(self) -> None:
        if (effector := self._cell.robot.effector) is not None:
            self._hand = effector.state().joints

    def show_plan(self, motion: Motion | None) -> None:
        if motion is None:
            self._board.post("plan", None)
            return
        to_world = self._workspace_to_world() if motion.body == "arm" else np.eye(4)
        path, ghost = (listed(transform(to_world, points)) for points in (motion.path, motion.ghost))
        is_arm_look = (motion.kind, motion.body) == ("look", "arm")
        self._board.post("plan", {"path": path, "ghost": ghost, "covers_later_looks": is_arm_look})

    def poses(self) -> dict[str, list[float]]:
        """Where each shape is now, by its name."""
        robot, poses = self._cell.robot, dict[str, Array]()
        if self._arm is not None and robot.arm is not None:
            joints, to_world = np.concatenate([robot.arm.joints(), self._hand]), self._workspace_to_world()
            with self._lock:
                (links, tcp_to_world), load = self._arm.poses(joints), self._load
                if load is not None and load.change is None:
                    self._carried[load.key] = tcp_to_world @ invert(load.picked_at)
                poses = {str(key): to_world @ self._carried.get(key, np.eye(4)) for key in self._drawn}
            poses |= {"table": to_world} | {f"link{link}": to_world @ pose for link, pose in links.items()}
        if robot.base is not None:
            poses["base"] = robot.base.base_to_world()
        return {name: matrix(pose) for name, pose in poses.items()}

    @property
    def _load(self) -> AttachedObject | None:
        return None if self._cell.robot.arm is None else self._cell.arm.attached

    def _workspace_to_world(self) -> Array:
        """An arm on a base has its objects and plans in the base's frame."""
        base = self._cell.robot.base
        return np.eye(4) if base is None else base.base_to_world()

    def _marks(self, track: Track) -> dict[str, Any]:
        """An object's name, outline and arrows. Directions that are equally right each have an arrow."""
        shape, past_m = track.body.shape, ARROW_PAST_M * self._scale
        arrows = [
            {
                "phrase": phrase,
                "tips": listed(
                    np.array([shape.center + v * (shape.extent(v) + past_m) for v in way.options])
                ),
            }
            for phrase, way in track.directions.items()
        ]
        hull = listed(at_most(shape.vertices, MAX_HULL_POINTS))
        return {"name": self.labels[track.id], "center": listed(shape.center), "hull": hull, "arrows": arrows}

    def _show_robot(self) -> None:
        robot, space = self._cell.robot, self._cell.robot.workspace
        table = trimesh.creation.box((np.ptp(space.x_m), np.ptp(space.y_m), TABLE_THICKNESS_M))
        self._show_triangles("table", table.triangles + space.center - UP * TABLE_THICKNESS_M / 2, TABLE)
        if robot.base is not None:
            self._show_triangles("base", trimesh.creation.box(BASE_SIZE_M).triangles, BASE)
        for link, triangles in self._arm.triangles.items() if self._arm else ():
            self._show_triangles(f"link{link}", triangles, ARM)

    def _show_photo(self) -> tuple[Array, Array]:
        """Returns where its camera stood, and what that looked at."""
        frame = next(iter(self._cell.robot.cameras.values())).capture()
        rows, columns = np.nonzero(frame.depth)
        points, distance_m = frame.unproject(rows, columns), float(np.median(frame.depth[rows, columns]))
        size_m = 1.5 * distance_m / frame.intrinsics.fx * np.sqrt(len(rows) // MAX_BACKDROP_POINTS + 1)
        self._show_points("photo", points, frame.color[rows, columns], size_m, MAX_BACKDROP_POINTS)
        eye = frame.camera_to_world[:3, 3]
        return eye, eye + distance_m * frame.camera_to_world[:3, 2]

    def _show_points(
        self, name: str, points: Array, colors: Array, size_m: float, most: int = MAX_POINTS
    ) -> None:
        every = slice(None, None, len(points) // most + 1)
        shape = {"points": packed(points[every], "<f4"), "colors": packed(colors[every], "u1")}
        self._board.post(f"shape/{name}", {**shape, "point_m": float(size_m)})

    def _show_triangles(self, name: str, triangles: Array, color: tuple[int, int, int]) -> None:
        colors = np.broadcast_to(color, triangles.shape)
        self._board.post(
            f"shape/{name}", {"points": packed(triangles, "<f4"), "colors": packed(colors, "u1")}
        )
