"""An object's convex shape: its centre, footprint and the ways that it can rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull

from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import UP, Array, perpendicular, transform, unit

_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
COMPASS: Array = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
"""Level directions. A footprint's extent along each gives gaps to within 0.3%."""

CONTACT_BAND_M = 0.002
BOX_FILL = 0.82
"""The share of its bounding box that a box fills, and a cylinder does not."""
BALL_RATIO, BALL_FILL = 1.25, 0.66
SHARED_WIDTH = 0.3
SAME_FACE_RAD = np.radians(14)
CACHED_VALUES = 50_000
"""A table of distances is worked out in blocks of this size, which stay in the processor's cache."""


def convex_hull(points: Array) -> ConvexHull:
    # Joggling lets flat and degenerate clouds have a hull too.
    return ConvexHull(points, qhull_options="QJ")


def beyond_planes(points: Array, planes: Array) -> Array:
    """How far each of (N, 3) points lies past the farthest of some planes (nx, ny, nz, d)."""
    homogeneous, step = np.column_stack([points, np.ones(len(points))]), CACHED_VALUES // len(planes) + 1
    blocks = np.split(homogeneous, range(step, len(points), step))
    return np.concatenate([(block @ planes.T).max(axis=1) for block in blocks])


def polygon_depth(corners_xy: Array, points_xy: Array) -> Array:
    """How far each point lies inside the convex outline of `corners_xy`; negative outside."""
    extents = (corners_xy @ COMPASS.T).max(axis=0)
    return (extents - points_xy @ COMPASS.T).min(axis=-1)


def hollow_share(points: Array, depth_m: float) -> float:
    """The share of the points that lie this deep inside their hull. A convex thing has none."""
    sample = at_most(points, 1500).astype(float)
    return float(np.mean(Shape.of(sample).outside(sample) < -depth_m))


@dataclass(frozen=True, eq=False)
class Shape:
    """The convex hull of an object in the world frame."""

    vertices: Array
    center: Array
    """The hull's centroid."""

    @classmethod
    def of(cls, points: Array) -> "Shape":
        hull = convex_hull(points)
        inner = points[hull.vertices].mean(axis=0)
        corners = points[hull.simplices] - inner
        volumes = np.abs(np.linalg.det(corners)) + 1e-18
        return cls(points[hull.vertices], inner + volumes @ corners.sum(axis=1) / 4 / volumes.sum())

    def moved(self, change: Array) -> "Shape":
        return Shape(transform(change, self.vertices), transform(change, self.center))

    @property
    def bottom(self) -> float:
        return float(self.vertices[:, 2].min())

    @property
    def top(self) -> float:
        return float(self.vertices[:, 2].max())

    @property
    def radius(self) -> float:
        return float(np.linalg.norm(self.vertices - self.center, axis=1).max())

    @property
    def level_radius(self) -> float:
        """Of the circle about its centre that holds its footprint."""
        return float(np.linalg.norm((self.vertices - self.center)[:, :2], axis=1).max())

    @property
    def footprint_m2(self) -> float:
        return float(convex_hull(self.vertices[:, :2]).volume)

    @cached_property
    def planes(self) -> Array:
        """Rows (nx, ny, nz, d) with n.p + d <= 0 inside."""
        return convex_hull(self.vertices).equations

    @cached_property
    def box(self) -> tuple[Array, Array]:
        """A tight oriented box: its axes in rows and its size, longest first."""
        hull = convex_hull(self.vertices)
        triangles = self.vertices[hull.simplices]
        areas = np.linalg.norm(np.cross(*(triangles[:, 1:] - triangles[:, :1]).swapaxes(0, 1)), axis=1)
        best = (np.inf, np.eye(3), np.zeros(3))
        for normal in [UP, *hull.equations[np.argsort(-areas)[:12], :3]]:
            first = perpendicular(normal)
            axes = COMPASS[:24] @ np.array([first, np.cross(normal, first)])
            widths = np.ptp(self.vertices @ axes.T, axis=0)
            turn = int(np.argmin(widths[:12] * widths[12:]))
            size = np.array([widths[turn], widths[turn + 12], np.ptp(self.vertices @ normal)])
            if size.prod() < best[0]:
                best = (size.prod(), np.array([axes[turn], axes[turn + 12], normal]), size)
        order = np.argsort(-best[2])
        return best[1][order], best[2][order]

    @property
    def size(self) -> Array:
        return self.box[1]

    @property
    def is_round(self) -> bool:
        """Whether it is like a ball or an apple, which shows no rotation by its shape."""
        return bool(self.size[0] < BALL_RATIO * self.size[2] and self._fill < BALL_FILL)

    @property
    def _fill(self) -> float:
        return float(convex_hull(self.vertices).volume / self.size.prod())

    @property
    def is_boxy(self) -> bool:
        return self._fill >= BOX_FILL

    def extent(self, direction: Array) -> float:
        """How far the shape reaches from its centre along a unit direction."""
        return float(((self.vertices - self.center) @ direction).max())

    def outside(self, points: Array) -> Array:
        """About how far each point lies outside the hull; negative inside."""
        return beyond_planes(points, self.planes)

    def covers(self, points: Array) -> Array:
        """How far points lie inside the footprint; negative outside."""
        return polygon_depth(self.vertices[:, :2], points[..., :2])

    def gap(self, other: "Shape", centers_xy: Array | None = None) -> Array:
        """The distance between footprints, negative in overlap, were this shape centred at each place."""
        centers_xy = self.center[:2] if centers_xy is None else centers_xy
        back = ((self.center - self.vertices)[:, :2] @ COMPASS.T).max(axis=0)
        ahead = (other.vertices[:, :2] @ COMPASS.T).max(axis=0)
        return (centers_xy @ COMPASS.T - (back + ahead)).max(axis=-1)

    def shares_place(self, other: "Shape") -> bool:
        """Whether they fill much the same space, as two walls of one cup do and two neighbours do not."""
        height = min(shape.top - shape.bottom for shape in (self, other))
        level = min(self.top, other.top) - max(self.bottom, other.bottom) > height / 2
        return bool(level and self.gap(other) < -SHARED_WIDTH * min(self.size[1], other.size[1]))

    def lift_to_clear(self, points: Array) -> float:
        """The rise after which the hull lies just on the points beneath it; -inf if there are none."""
        beneath = points[self.covers(points) > 0]
        floor = self.planes[self.planes[:, 2] < -0.1]
        if len(beneath) == 0 or len(floor) == 0:
            return -np.inf
        underside = ((beneath[:, :2] @ floor[:, :2].T + floor[:, 3]) / -floor[:, 2]).max(axis=1)
        return float((beneath[:, 2] - underside).max())

    def tipping_rad(self, down: Array) -> float:
        """The tilt that topples it as it rests with `down` facing the floor; negative if it falls at once."""
        offsets = self.vertices - self.center
        depths = offsets @ down
        first = perpendicular(down)
        feet = offsets[depths > depths.max() - CONTACT_BAND_M] @ np.array([first, np.cross(down, first)]).T
        return float(np.arctan2(polygon_depth(feet, np.zeros(2)), depths.max()))

    @cached_property
    def resting_faces(self) -> list[tuple[Array, float]]:
        """Each distinct way to rest, as its down direction and tipping angle, lowest centre first."""
        normals = self.planes[:, :3]
        heights = -(normals @ self.center + self.planes[:, 3])
        faces: list[tuple[Array, float]] = []
        open_normals = np.ones(len(normals), bool)
        for index in np.argsort(heights):
            if open_normals[index]:
                tipping = self.tipping_rad(normals[index])
                # A stable face stands for all near it; an unstable one only for its own plane.
                open_normals &= normals @ normals[index] < np.cos(SAME_FACE_RAD if tipping > 0 else 0.03)
                if tipping > 0:
                    faces.append((unit(normals[index]), tipping))
        return faces
