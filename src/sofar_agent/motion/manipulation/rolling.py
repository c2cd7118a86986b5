"""An object that turns over on its support, about a level axis, until another side is down."""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.spatial.transform import Rotation

from sofar_agent.motion.manipulation.maneuvers import outline_of
from sofar_agent.spatial.poses import UP, Array, angle_between, unit
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import COMPASS

STEP_RAD = np.radians(5)
OVER_RAD = np.radians(165)
"""A turn this large is one upside down, and may go any way."""
HEADINGS: Array = np.column_stack([COMPASS[::3], np.zeros(len(COMPASS) // 3)])
SIDE_WITHIN_RAD, LEAST_HOLLOW_M = np.radians(140), 0.002
"""A next side is within this turn, and the centre of mass is this much lower on it than on the way."""
ROLLS_RAD = np.radians(-4)
"""What lies on a curved side may seem to tip sideways by this much."""
MAX_FALL_M = 0.08
"""The furthest that an object's centre is let fall."""


@dataclass(frozen=True, eq=False)
class Roll:
    """The stages of one turn, from as the object lies to as it should. Arrays have a row for each."""

    heading: Array
    """The level way that its top falls."""
    center: Array
    """Its centre of mass at the start."""
    angles_rad: Array
    rotations: Array
    heights_m: Array
    """Of its centre of mass, when it touches the support."""
    travels_m: Array
    """Of its centre of mass along the heading, if it does not slip."""
    outlines: Array
    """About its centre of mass."""

    @classmethod
    def of(cls, body: Body, heading: Array, angle_rad: float) -> "Roll":
        angles_rad = np.linspace(0, angle_rad, int(np.ceil(angle_rad / STEP_RAD)) + 1)
        rotations = Rotation.from_rotvec(np.outer(angles_rad, np.cross(UP, heading))).as_matrix()
        center = body.center_of_mass
        turned = (body.shape.vertices - center) @ rotations.transpose(0, 2, 1)
        heights_m = -turned[..., 2].min(axis=1)
        travels_m = cumulative_trapezoid(heights_m, angles_rad, initial=0)
        return cls(heading, center, angles_rad, rotations, heights_m, travels_m, outline_of(turned))

    @property
    def balance_rad(self) -> float:
        """Past this angle it falls the rest of the way by itself."""
        return float(self.angles_rad[self.heights_m.argmax()])

    def changes(self, centers: Array) -> Array:
        """(N, 4, 4): its first N stages, with its centre of mass at each of (N, 3) places."""
        changes = np.tile(np.eye(4), (len(centers), 1, 1))
        changes[:, :3, :3] = self.rotations[: len(centers)]
        changes[:, :3, 3] = centers - changes[:, :3, :3] @ self.center
        return changes


def rolls_onto(body: Body, down: Array) -> list[Roll]:
    """The ways to bring the side that now faces `down` onto the support."""
    angle_rad = angle_between(down, -UP)
    if angle_rad > OVER_RAD:
        return [Roll.of(body, heading, np.pi) for heading in HEADINGS]
    return [Roll.of(body, unit(down * (1, 1, 0)), angle_rad)]


def next_sides(body: Body) -> list[Array]:
    """The sides onto which it rolls first, along and across its footprint. A cup's curved wall is one."""
    axes = body.shape.box[0]
    if body.shape.is_boxy:
        return [side for side in (*axes, *-axes) if abs(side[2]) < 0.5]
    footprint = body.shape.vertices[:, :2]
    narrowest = int(np.ptp(footprint @ COMPASS.T, axis=0).argmin())
    sides = []
    for way in np.roll(COMPASS, -narrowest, axis=0)[:: len(COMPASS) // 4]:
        roll = Roll.of(body, np.append(way, 0), SIDE_WITHIN_RAD)
        heights_m = roll.heights_m
        before_m, after_m = np.maximum.accumulate(heights_m), np.maximum.accumulate(heights_m[::-1])[::-1]
        depths_m = np.minimum(before_m, after_m) - heights_m
        side = roll.rotations[depths_m.argmax()].T @ -UP
        if depths_m.max() > LEAST_HOLLOW_M and body.shape.tipping_rad(side) > ROLLS_RAD:
            sides.append(side)
    return sides
