"""The knobs and buttons of an appliance, from its points, and how far a knob has turned, from two views.

A control is a small thing that stands out from a flat face. One that fingers can take is a knob.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import ndimage

from sofar_agent.perception.furniture.planes import Plane, Surface, find_planes
from sofar_agent.perception.tabletop.appearance import colour_name
from sofar_agent.perception.tabletop.foreground import VOXEL_M, Cloud
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import clusters
from sofar_agent.spatial.poses import Array, perpendicular
from sofar_agent.spatial.shapes import COMPASS, polygon_depth

ControlKind = Literal["knob", "button"]

RAISED_M, TALLEST_M = 0.003, 0.07
KNOB_HEIGHT_M = 0.013
NARROWEST_M, WIDEST_M = 0.009, {"knob": 0.095, "button": 0.05}
MIN_POINTS = 12
FACE_M, FIN_RATIO, ROUND_RATIO = 0.005, 1.8, 1.5
"""The outermost 5 mm of a knob are a fin if they are this much longer than wide."""
BESIDE_M = 0.12
"""A knob with a fin may stand on a base of its own, this near to a level face."""
SECTORS, RINGS = 72, 3
CONTRAST = 100.0
"""A difference in colour, of 255, that counts as much as the step from a fin to its disc."""
LEAST_MARK, CLEAR_FIT = 0.008, 0.55
"""How much a face must differ from itself turned, and the share of that which a true fit leaves."""


@dataclass(frozen=True, eq=False)
class Control:
    kind: ControlKind
    tip: Array
    """The middle of its outermost surface."""
    normal: Array
    """Out of the face that bears it. A knob turns about this, and a button goes in against it."""
    height_m: float
    """Of as much as fingers can take."""
    radius_m: float
    width_m: float
    """Between fingers that hold it."""
    fin: Array | None
    """The direction of a knob's fin. None if it is round."""
    colour: str

    def carries(self, points: Array) -> Array:
        """Which points are its own."""
        heights_m = (points - self.tip) @ self.normal
        aside_m = np.linalg.norm(np.cross(points - self.tip, self.normal), axis=1)
        return (aside_m < self.radius_m + RAISED_M) & (heights_m > RAISED_M / 2 - self.height_m)


def find_controls(cloud: Cloud) -> list[Control]:
    controls: list[Control] = []
    for plane, own in find_planes(Surface.of(cloud)):
        heights_m = plane.heights(cloud.points)
        raised = cloud[(heights_m > RAISED_M + 2 * cloud.noise_m) & (heights_m < TALLEST_M + 2 * FACE_M)]
        for group in clusters(raised.points, 2.5 * VOXEL_M):
            control = _control(raised[group], plane, own) if len(group) >= MIN_POINTS else None
            if control and not any(other.carries(control.tip[None])[0] for other in controls):
                controls.append(control)
    return controls


def face_of(control: Control, across: Array, frame: Frame) -> Array:
    """(SECTORS, RINGS, 4): the colour and height of a knob's face, going anticlockwise from `across`."""
    columns, rows = frame.project(control.tip + 2 * control.radius_m * np.vstack([np.eye(3), -np.eye(3)]))[
        0
    ].T
    window = frame.cropped(*(slice(max(int(at.min()), 0), max(int(at.max()), 1)) for at in (rows, columns)))
    pixels = np.nonzero(window.depth > 0)
    offsets = window.unproject(*pixels) - control.tip
    x, y, z = (offsets @ np.array([across, np.cross(control.normal, across), control.normal]).T).T
    # Its rim is left out, where the light and the view make a pattern that does not turn with it.
    rings = np.floor((np.hypot(x, y) / control.radius_m - 0.3) / 0.55 * RINGS).astype(int)
    sectors = np.floor(np.arctan2(y, x) / (2 * np.pi) * SECTORS).astype(int) % SECTORS
    kept = (rings >= 0) & (rings < RINGS) & (np.abs(z) < TALLEST_M)
    is_top = z > -FACE_M
    values = np.column_stack([window.color[pixels] / CONTRAST * is_top[:, None], ~is_top])
    sums, counts = np.zeros((SECTORS, RINGS, 4)), np.zeros((SECTORS, RINGS, 1))
    np.add.at(sums, (sectors[kept], rings[kept]), values[kept])
    np.add.at(counts, (sectors[kept], rings[kept]), 1)
    sums, counts = (ndimage.uniform_filter1d(grid, 3, axis=0, mode="wrap") for grid in (sums, counts))
    # What the knob hides of itself lies behind its fin, and so is low.
    return np.where(counts > 0.1, sums / np.maximum(counts, 0.1), (0, 0, 0, 1))


def seen_turn_rad(before: Array, after: Array, expected_rad: float) -> float | None:
    """How far a face has turned anticlockwise. None if nothing on it tells.

    Of the turns that fit alike, as a plain fin's two do, the nearest to the expected one is taken.
    """
    misses = np.array([np.mean((np.roll(before, shift, axis=0) - after) ** 2) for shift in range(SECTORS)])
    usual, least = float(np.median(misses)), float(misses.min())
    if usual < LEAST_MARK or least > CLEAR_FIT * usual:
        return None
    is_best = (misses == ndimage.minimum_filter1d(misses, 9, mode="wrap")) & (
        misses < least + (usual - least) / 4
    )
    offsets_rad = np.angle(np.exp(1j * (np.flatnonzero(is_best) * 2 * np.pi / SECTORS - expected_rad)))
    return expected_rad + float(min(offsets_rad, key=abs))


def _control(cloud: Cloud, plane: Plane, face: Array) -> Control | None:
    heights_m = plane.heights(cloud.points)
    height_m = float(np.quantile(heights_m, 0.9))
    first = perpendicular(plane.normal)
    axes = np.array([first, np.cross(plane.normal, first)])
    flat = (cloud.points - plane.point) @ axes.T
    is_outer = heights_m > height_m - FACE_M
    middle, length_m, width_m, along = _extents(flat[is_outer])
    whole_m = _extents(flat)[1]
    kind: ControlKind = "knob" if height_m > KNOB_HEIGHT_M else "button"
    has_fin = kind == "knob" and length_m > FIN_RATIO * width_m
    inset_m = float(polygon_depth((face - plane.point) @ axes.T, middle))
    is_on_face = inset_m > width_m / 4 and heights_m.min() < height_m / 2 + RAISED_M
    is_beside = has_fin and plane.normal[2] > 0.9 and inset_m > -BESIDE_M
    is_compact = length_m > NARROWEST_M and whole_m < WIDEST_M[kind] and heights_m.max() < TALLEST_M
    is_shaped = has_fin or length_m < (ROUND_RATIO if kind == "knob" else 2 * ROUND_RATIO) * width_m
    if not (is_compact and is_shaped and (is_on_face or is_beside)):
        return None
    if has_fin:  # Fingers go no deeper than the disc that it stands on.
        is_disc = np.abs((flat - middle) @ (-along[1], along[0])) > width_m / 2 + FACE_M
        floor_m = float(np.quantile(heights_m[is_disc], 0.9)) if is_disc.sum() > MIN_POINTS else 0.0
    else:
        floor_m = 0.0
    tip = (
        plane.point
        + middle @ axes
        + plane.normal * float(np.median(heights_m[heights_m > height_m - RAISED_M]))
    )
    fin, colour = along @ axes if has_fin else None, colour_name(cloud.colors[is_outer])
    return Control(kind, tip, plane.normal, height_m - floor_m, length_m / 2, width_m, fin, colour)


def _extents(flat: Array) -> tuple[Array, float, float, Array]:
    """The middle, length, width and long direction of points in a plane."""
    low, high = np.quantile(flat @ COMPASS[:24].T, [0.01, 0.99], axis=0)
    narrow = int(np.argmin(high - low))
    long = (narrow + 12) % 24
    middle = (low + high)[[narrow, long]] / 2 @ COMPASS[[narrow, long]]
    length_m, width_m = (high - low)[[long, narrow]] + VOXEL_M / 2
    is_long = length_m > ROUND_RATIO * width_m
    along = np.linalg.eigh(np.cov(flat.T))[1][:, 1] if is_long else COMPASS[long]
    return middle, float(length_m), float(width_m), along
