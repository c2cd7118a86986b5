"""Looking, for a robot that walks: ahead, all round, at an object from another side, or at unseen floor."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from PIL import Image

from sofar_agent.control.base import BaseController
from sofar_agent.errors import ExecutionError, NoPathError
from sofar_agent.motion.paths.base_viewpoints import Lookouts
from sofar_agent.perception.room import room_pictures
from sofar_agent.scene.observer import Observer
from sofar_agent.scene.room.proposer import RoomProposer
from sofar_agent.scene.scene import Scene
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.stances import bearing, wrapped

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


class RoomObserver(Observer):
    def __init__(self, base: BaseController, camera: str) -> None:
        self.base, self.room = base, RoomProposer(base.area)
        super().__init__(Scene(self.room), {}, camera, base.log)
        self._tried: list[Array] = []
        """Stances that it set out for in this request, to look from."""
        self._has_looked_round = False
        self.searches = Counter[str]()
        """How many looks each name has cost in this request."""

    @property
    def can_look_closer(self) -> bool:
        return self.base.gate.may_move

    def begin_request(self) -> None:
        """Left and right are as the robot faces now."""
        self.scene.viewer = self.scene.last_overview = None
        self.base.trail, self._tried, self._has_looked_round = [], [], False
        self.searches.clear()

    def look(self, expected: Mapping[int, Array] | None = None) -> None:
        self._take_in([self._capture()])

    def look_round(self) -> None:
        """Turn once on the spot, as far as there is room. It is done once a request."""
        base, lens = self.base, self.scene.overview.intrinsics
        if self._has_looked_round or not self.can_look_closer:
            return
        count = int(np.ceil(np.pi / np.arctan(lens.width / 2 / lens.fx) / (1 - OVERLAP) - 0.01))
        start = base.way_to_turn()
        stops = np.concatenate([start, start[-1] + np.outer(np.arange(1, count) / count, (0, 0, 2 * np.pi))])
        text = "Turn on the spot" if len(start) == 1 else "Walk ahead, and turn"
        motion = base.motion(stops, f"{text} to look round the room", "look")
        self.base.gate.ask(motion)
        self.log.note("Looking round")
        self._has_looked_round = True
        frames = []
        with self.base.gate.passing(motion):
            for stop in stops[1:]:
                turn = np.array([base.stance(), stop])
                if not (base.has_room(turn) and base.follow(turn)):
                    break
                frames.append(self._capture())
        self._take_in(frames)

    def explore(self, least_m2: float = 0.0) -> bool:
        """Go and see some unseen floor. Returns whether there was that much to try for."""
        found = self._lookouts().on_room() if self.can_look_closer else None
        if found is None or found[1] < least_m2:
            return False
        self._look_from(found[0], "Walk to see more of the room")
        return True

    def seek_at(self, place: Array) -> int | None:
        """The object that stands at a place (2,). If none is known to, it goes and looks."""
        self.look()
        if self._standing_at(place) is None:
            self.look_round()
        for side_rad in bearing(self.base.stance()[:2] - place) + ROUND_RAD if self.can_look_closer else ():
            if self._standing_at(place) is not None or self.base.floor.has_seen(place):
                break
            spot = Shape(np.append(place, 0)[None], np.append(place, 0))
            if (stance := self._lookouts().on_object(spot, side_rad, 2 * LOOK_FROM_M)) is not None:
                self._look_from(stance, "Walk to where the object was")
        return self._standing_at(place)

    def has_seen(self, key: int, side_rad: float) -> bool:
        return self._unseen_rad(key, np.array([side_rad]))[0] < SEEN_SIDE_RAD

    def view(self, key: int, azimuth_rad: float | None) -> Frame | None:
        """A look at an object from one side, or else from its least seen. None if no such place is left."""
        if not self.can_look_closer:
            return None
        track, lookouts = self.scene.track(key), self._lookouts()
        for side_rad in self._new_sides(key, NEW_SIDE_RAD) if azimuth_rad is None else [azimuth_rad]:
            stance = lookouts.on_object(track.body.shape, side_rad, self._framing_m(key))
            if stance is not None:
                what = f"the {track.name}" if track.name else track.label
                self._look_from(stance, f"Walk to see {what} from another side")
                return self.scene.overview
        return None

    def view_between(self, key: int) -> bool:
        """A look from between the sides seen so far. Against a wall, an object has no other to show."""
        return any(self.view(key, side_rad) is not None for side_rad in self._new_sides(key, BETWEEN_RAD))

    def inspect(self, key: int) -> None:
        for _ in range(ORBIT_VIEWS):
            if self.view(key, None) is None:
                return

    def plan_view(self, route: Array) -> Image.Image:
        """The map from above, with the way so far and a route."""
        base = self.base
        return room_pictures.plan_view(base.floor, self.scene.graph().bodies, [*base.trail, route[0]], route)

    def _capture(self) -> Frame:
        """A frame of what is ahead, in the map's frame."""
        frame = self.base.sense(LOOK_PX)
        self._keep_overview(frame)
        with self.log.stage("perception"):
            self.base.floor.mark_seen(frame, self.base.stance())
        return frame

    def _take_in(self, frames: list[Frame]) -> None:
        with self.log.stage("perception"):
            self.room.update(frames, {})

    def _look_from(self, stance: Array, text: str) -> None:
        """If it cannot get there, it looks from as far as it came."""
        base = self.base
        self._tried.append(stance)
        self.log.note(text.replace("Walk", "Walking", 1))
        try:
            route = base.plan(stance)
            motion = base.motion(route, text, "look")
            self.base.gate.ask(motion)
            with self.base.gate.passing(motion):
                base.travel(route, text, "look")
        except (ExecutionError, NoPathError) as error:
            self.log.note(f"That place is out of reach. {error}")
        self.look()

    def _standing_at(self, place: Array) -> int | None:
        depths = {key: float(track.body.shape.covers(place)) for key, track in self.scene.objects.items()}
        return max(
            (key for key in depths if depths[key] > -SAME_OBJECT_M), key=depths.__getitem__, default=None
        )

    def _lookouts(self) -> Lookouts:
        base = self.base
        return Lookouts(base.floor, base.space(), base.stance(), self._tried)

    def _unseen_rad(self, key: int, sides_rad: Array) -> Array:
        """How far each side is from the nearest one that a good view has shown."""
        seen = [shot.side_rad for shot in self.room.shots.get(key, ()) if shot.whole > WELL_SEEN]
        return np.abs(wrapped(sides_rad[:, None] - np.array(seen))).min(axis=1, initial=np.pi)

    def _new_sides(self, key: int, least_rad: float) -> list[float]:
        """Those that show most for the walk come first."""
        here_rad = bearing(self.base.stance()[:2] - self.scene.track(key).body.shape.center[:2])
        unseen_rad = self._unseen_rad(key, SIDES_RAD)
        worth = np.minimum(unseen_rad, 2 * np.pi / 3) - 0.2 * np.abs(wrapped(SIDES_RAD - here_rad))
        order = np.argsort(-worth)
        return SIDES_RAD[order[unseen_rad[order] > least_rad]].tolist()

    def _framing_m(self, key: int) -> float:
        """From how far the whole object fits in the picture."""
        shape, frame = self.scene.track(key).body.shape, self.scene.overview
        lens, eye = frame.intrinsics, frame.camera_to_world[:3, 3]
        across_m = np.ptp(shape.vertices[:, :2], axis=0).max() * lens.fx / lens.width
        up_m = (shape.top - eye[2]) * 2 * lens.fy / lens.height
        ahead_m = np.linalg.norm(eye[:2] - self.base.stance()[:2])
        return float(max(LOOK_FROM_M, FRAMING * max(across_m, up_m) + ahead_m))
