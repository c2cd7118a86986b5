"""Looking, for a robot that walks: ahead, all round, at an object from another side, or at unseen floor."""

from collections.abc import Mapping

import numpy as np
from PIL import Image

from sofar_agent.control.base import BaseController
from sofar_agent.errors import ExecutionError, NoPathError
from sofar_agent.hardware.ports import Base, Robot
from sofar_agent.motion.paths.base_viewpoints import Lookouts
from sofar_agent.perception.room import room_pictures
from sofar_agent.perception.room.room_pictures import Shot
from sofar_agent.perception.room.room_tracking import RoomTracker
from sofar_agent.scene.scene import Scene
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.stances import bearing, wrapped
from sofar_agent.spatial.words import Viewer

LOOK_PX = 640
OVERLAP = 1 / 3
"""Of neighbouring views in a look round, so that most objects are whole in one."""
SEEN_SIDE_RAD = np.radians(55)
NEW_SIDE_RAD, BETWEEN_RAD = np.radians([65, 28])
SIDES_RAD = np.radians(np.arange(0, 360, 30))
WELL_SEEN = 0.5
LOOK_FROM_M, FRAMING = 1.3, 1.15
ORBIT_VIEWS = 3
ROUND_RAD = np.radians([0, 60, -60, 120, -120, 180])
SAME_OBJECT_M = 0.45
"""One face of an object may be all that has been seen, and lie this far from its middle."""


class RoomSight(Scene):
    tracker: RoomTracker

    def __init__(self, robot: Robot, base: Base, viewer: str) -> None:
        super().__init__(robot, None, RoomTracker(robot.workspace), viewer)
        self._walker = BaseController(robot, base, robot.cameras[viewer], self.gate)
        self.shots: dict[int, list[Shot]] = {}
        self._tried: list[Array] = []
        """Stances that it set out for in this run, to look from."""
        self._has_looked_round = False

    @property
    def walker(self) -> BaseController:
        """A new log means a new request, for which left and right are as the robot faces now."""
        if self._walker.log is not self.log:
            self._walker.log, self._walker.trail = self.log, []
            self.viewer, self._overview, self._tried, self._has_looked_round = None, None, [], False
        return self._walker

    @property
    def can_look_closer(self) -> bool:
        return self.may_move

    def listing(self) -> str:
        return (
            super().listing().replace("in view", "seen") if self.tracker.tracks else "Nothing has been seen."
        )

    def look(self, expected: Mapping[int, Array] | None = None) -> None:
        self._take_in()
        self._regroup()

    def look_round(self) -> None:
        """Turn once on the spot, as far as there is room. It is done once a request."""
        walker, lens = self.walker, self.overview.intrinsics
        if self._has_looked_round or not self.may_move:
            return
        count = int(np.ceil(np.pi / np.arctan(lens.width / 2 / lens.fx) / (1 - OVERLAP) - 0.01))
        stops = walker.stance() + np.outer(np.arange(count) / count, (0, 0, 2 * np.pi))
        motion = walker.motion(stops, "Turn on the spot to look round the room", "look")
        self.gate.ask(motion)
        self.log.note("Looking round")
        self._has_looked_round = True
        with self.gate.passing(motion):
            for stop in stops[1:]:
                turn = np.array([walker.stance(), stop])
                if not (walker.has_room(turn) and walker.follow(turn)):
                    break
                self._take_in()
        self._regroup()

    def explore(self, least_m2: float = 0.0) -> bool:
        """Go and see some unseen floor. Returns whether there was that much to try for."""
        found = self._lookouts().on_room() if self.may_move else None
        if found is None or found[1] < least_m2:
            return False
        self._look_from(found[0], "Walk to see more of the room")
        return True

    def seek_at(self, place: Array) -> int | None:
        """The object that stands at a place (2,). If none is known to, it goes and looks."""
        self.look()
        if self._standing_at(place) is None:
            self.look_round()
        for side_rad in bearing(self.walker.stance()[:2] - place) + ROUND_RAD if self.may_move else ():
            if self._standing_at(place) is not None or self.walker.floor.has_seen(place):
                break
            spot = Shape(np.append(place, 0)[None], np.append(place, 0))
            if (stance := self._lookouts().on_object(spot, side_rad, 2 * LOOK_FROM_M)) is not None:
                self._look_from(stance, "Walk to where the object was")
        return self._standing_at(place)

    def has_seen(self, key: int, side_rad: float) -> bool:
        return self._unseen_rad(key, np.array([side_rad]))[0] < SEEN_SIDE_RAD

    def view(self, key: int, azimuth_rad: float | None) -> Frame | None:
        """A look at an object from one side, or else from its least seen. None if no such place is left."""
        if not self.may_move:
            return None
        track, lookouts = self.track(key), self._lookouts()
        for side_rad in self._new_sides(key, NEW_SIDE_RAD) if azimuth_rad is None else [azimuth_rad]:
            stance = lookouts.on_object(track.body.shape, side_rad, self._framing_m(key))
            if stance is not None:
                what = f"the {track.name}" if track.name else track.label
                self._look_from(stance, f"Walk to see {what} from another side")
                return self.overview
        return None

    def view_between(self, key: int) -> bool:
        """A look from between the sides seen so far. Against a wall, an object has no other to show."""
        return any(self.view(key, side_rad) is not None for side_rad in self._new_sides(key, BETWEEN_RAD))

    def inspect(self, key: int, *, again: bool = False) -> list[Frame]:
        frames: list[Frame] = []
        while len(frames) < ORBIT_VIEWS and (frame := self.view(key, None)) is not None:
            frames.append(frame)
        return frames

    def marked(self) -> Image.Image:
        crops = {key: shots[0].crop.image for key, shots in sorted(self.shots.items()) if shots}
        return room_pictures.sheet(self.overview, crops)

    def plan_view(self, route: Array) -> Image.Image:
        walker = self.walker
        return room_pictures.plan_view(walker.floor, self.graph().bodies, [*walker.trail, route[0]], route)

    def _take_in(self) -> None:
        walker = self.walker
        self._overview = frame = walker.sense(LOOK_PX)
        self.viewer = self.viewer or Viewer.from_camera(frame.camera_to_world)
        with self.log.stage("perception"):
            walker.floor.mark_seen(frame, walker.stance())
            self.tracker.take_in(frame)

    def _regroup(self) -> None:
        with self.log.stage("perception"):
            self.tracker.regroup()
            self.shots = room_pictures.best_shots(self.tracker, self.shots)

    def _look_from(self, stance: Array, text: str) -> None:
        """If it cannot get there, it looks from as far as it came."""
        walker = self.walker
        self._tried.append(stance)
        self.log.note(text.replace("Walk", "Walking", 1))
        try:
            route = walker.plan(stance)
            self.gate.ask(motion := walker.motion(route, text, "look"))
            walker.travel(route, motion)
        except (ExecutionError, NoPathError) as error:
            self.log.note(f"That place is out of reach. {error}")
        self.look()

    def _standing_at(self, place: Array) -> int | None:
        depths = {key: float(track.body.shape.covers(place)) for key, track in self.tracker.tracks.items()}
        return max(
            (key for key in depths if depths[key] > -SAME_OBJECT_M), key=depths.__getitem__, default=None
        )

    def _lookouts(self) -> Lookouts:
        walker = self.walker
        return Lookouts(walker.floor, walker.space(), walker.stance(), self._tried)

    def _unseen_rad(self, key: int, sides_rad: Array) -> Array:
        """How far each side is from the nearest one that a good view has shown."""
        seen = [shot.side_rad for shot in self.shots.get(key, ()) if shot.whole > WELL_SEEN]
        return np.abs(wrapped(sides_rad[:, None] - np.array(seen))).min(axis=1, initial=np.pi)

    def _new_sides(self, key: int, least_rad: float) -> list[float]:
        """Those that show most for the walk come first."""
        here_rad = bearing(self.walker.stance()[:2] - self.track(key).body.shape.center[:2])
        unseen_rad = self._unseen_rad(key, SIDES_RAD)
        worth = np.minimum(unseen_rad, 2 * np.pi / 3) - 0.2 * np.abs(wrapped(SIDES_RAD - here_rad))
        order = np.argsort(-worth)
        return SIDES_RAD[order[unseen_rad[order] > least_rad]].tolist()

    def _framing_m(self, key: int) -> float:
        """From how far the whole object fits in the picture."""
        shape, frame = self.track(key).body.shape, self.overview
        lens, eye = frame.intrinsics, frame.camera_to_world[:3, 3]
        across_m = np.ptp(shape.vertices[:, :2], axis=0).max() * lens.fx / lens.width
        up_m = (shape.top - eye[2]) * 2 * lens.fy / lens.height
        ahead_m = np.linalg.norm(eye[:2] - self.walker.stance()[:2])
        return float(max(LOOK_FROM_M, FRAMING * max(across_m, up_m) + ahead_m))
