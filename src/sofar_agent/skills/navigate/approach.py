"""Where to stand for one side of an object, and whether the robot stands there."""

from dataclasses import dataclass

import numpy as np

from sofar_agent.errors import GoalError, UnsureDirectionError
from sofar_agent.motion.paths.floor_paths import DISC_RADIUS_M
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.scene.orientation import OrientationEstimator
from sofar_agent.scene.room.observer import RoomObserver
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.goals import Check
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.stances import apart, bearing, facing, heading

FRONT, ANY = "front", "any"
FROM_FRONT_RAD = {FRONT: 0.0, "left": np.pi / 2, "back": np.pi, "right": -np.pi / 2}
"""An object's own sides. Shape tells only its front, and the rest follow from that."""
LEVEL = 0.75
"""A direction with less of its length along the floor is no side to stand at."""
MAX_VIEWS = 5
QUARTER_RAD = np.radians(np.arange(90))
FREE_M = 0.06
PLACE_M, HEADING_DEG, IN_VIEW_POINTS = 0.15, 10.0, 40


@dataclass(frozen=True)
class Approach:
    observer: RoomObserver
    orientation: OrientationEstimator
    key: int
    side: str
    distance_m: float

    @property
    def _track(self) -> Track:
        return self.observer.scene.track(self.key)

    @property
    def text(self) -> str:
        where = "by" if self.side == ANY else f"at the {self.side} of"
        return f"stand {where} the {self._track.label}, {self.distance_m:g} m out and facing it"

    def study(self) -> None:
        """Walk round until the telling side and the wanted one have been seen."""
        for _ in range(MAX_VIEWS):
            if not self._look_again():
                return

    def has_side(self) -> bool:
        """Whether the side is known, and has room."""
        return bool(_level(self._guess()) and self._stances())

    def stance(self) -> Array:
        """Of equally right stances that have room, the nearest."""
        here = self.observer.base.stance()
        if stances := self._stances():
            return min(stances, key=lambda stance: sum(apart(here, stance)))
        raise GoalError(
            f"There is no room to {self.text}. Move what is there, or name another side or distance."
        )

    def checks(self) -> list[Check]:
        """Measured on the last look, in which the object is measured again."""
        observer = self.observer
        shown = np.count_nonzero(
            observer.room.tracker.owners(observer.room.tracker.views[-1].points) == self.key
        )
        if shown < IN_VIEW_POINTS:
            return [Check("object in view", False)]
        gap_m, turn_rad = apart(observer.base.stance(), self.stance())
        return [
            Check("object in view", True),
            Check.at_most("distance from the place", gap_m, PLACE_M, "m"),
            Check.at_most("heading error", np.degrees(turn_rad), HEADING_DEG, "deg"),
        ]

    @property
    def _phrase(self) -> str:
        return FRONT if self.side in FROM_FRONT_RAD else self.side

    def _guess(self) -> Direction:
        """An answer is kept against later doubt only if a camera had been on that side when it was given."""
        track, phrase = self._track, self._phrase
        direction = self.orientation.guess(self.key, [phrase])[phrase]
        if phrase not in track.chosen and not self.observer.has_seen(
            self.key, float(bearing(direction.vector))
        ):
            track.directions.pop(phrase, None)
        return direction

    def _look_again(self) -> bool:
        """A side that was never seen may be guessed surely and wrongly, since it is the unseen one."""
        if self.side == ANY:
            return False
        observer, key, direction = self.observer, self.key, self._guess()
        found = _level(direction)
        wanted = [*found, *(side + FROM_FRONT_RAD.get(self.side, 0.0) for side in found)]
        for side_rad in wanted:
            if not observer.has_seen(key, side_rad) and observer.view(key, side_rad) is not None:
                return True
        if found and all(observer.has_seen(key, side_rad) for side_rad in found):
            # The sides of a box differ little, so any that is unseen may be the one with the handle.
            return self._track.body.shape.is_boxy and observer.view(key, None) is not None
        return observer.view(key, None) is not None or (not found and observer.view_between(key))

    def _stances(self) -> list[Array]:
        outline = self._track.body.shape.vertices
        return list(filter(self._has_room, (facing(outline, s, self.distance_m) for s in self._sides_rad())))

    def _sides_rad(self) -> list[float]:
        if self.side == ANY:
            return _squarely(self._track.body.shape.vertices)
        direction = self._guess()
        if not direction.sure:
            direction = self.orientation.require(self.key, [self._phrase])[self._phrase]
        if not (found := _level(direction)):
            raise UnsureDirectionError(
                f"The {self._phrase} of the {self._track.label} seems to point up or down, so "
                "there is no standing at it. Name another side, or ask to go next to it."
            )
        return [side + FROM_FRONT_RAD.get(self.side, 0.0) for side in found]

    def _has_room(self, stance: Array) -> bool:
        """For the body, and with nothing between it and the object, not even a wall that the object hides."""
        observer, space, floor = self.observer, self.observer.base.space(), self.observer.base.floor
        line = stance[:2] + np.outer(np.arange(0, self.distance_m, FREE_M), heading(stance[2]))
        walled = observer.room.tracker.walls.contains(line, np.zeros(len(line))) & ~floor.has_seen(line)
        gaps_m = space.obstacles.query(line[: -int(DISC_RADIUS_M / FREE_M)])[0]
        return bool(space.clearance(stance[None])[0] > FREE_M and gaps_m.min() > FREE_M and not walled.any())


def _squarely(outline: Array) -> list[float]:
    """The yaws of the four faces of the tightest rectangle round some points."""
    along, across = (np.ptp(outline[:, :2] @ heading(QUARTER_RAD + t).T, axis=0) for t in (0, np.pi / 2))
    return (QUARTER_RAD[np.argmin(along * across)] + np.arange(4) * np.pi / 2).tolist()


def _level(direction: Direction) -> list[float]:
    """The yaw of each right answer that lies along the floor."""
    options = direction.options if direction.sure else ()
    return [float(bearing(option)) for option in options if np.hypot(*option[:2]) > LEVEL]
