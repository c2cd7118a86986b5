"""Axes that geometry proposes for an object. Precision comes from here, and meaning from the network."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import cdist

from sofar_agent.perception.orientation.scorer.surface import Surface
from sofar_agent.spatial.poses import Array

SOURCES = (
    *("revolution", "plane", "facet", "mirror", "protrusion", "box", "extrusion"),
    *("principal", "in plane", "diameter"),
)
"""In the order in which they are kept when two nearly agree: the more exact fits first."""
MAX_AXES = 12
SAME_AXIS_COS = np.cos(np.radians(3.5))
MODE_SEEDS = 100
MIRROR_PROBES = 72
BOX_ANGLES = np.radians(np.arange(0, 180, 1.5))


@dataclass(frozen=True, eq=False)
class Candidates:
    """Each axis stands for two directions."""

    axes: Array
    """(A, 3), in the surface's frame."""
    support: Array
    """(A, len(SOURCES)): how strongly each kind of fit backs the axis, from 0 to 1."""


def propose_axes(surface: Surface) -> Candidates:
    corners = _extreme_points(surface.points)
    planes, plane_shares = _modes(surface.normals, surface.trust, count=3, width_rad=0.12)
    facets, facet_shares = _modes(*_hull_facets(corners), count=3, width_rad=0.07)
    principal = np.eye(3)
    starts = np.vstack([principal, planes[:1], facets[:1]])
    spindles, through, spindle_fits = _revolution_axes(surface, starts)
    extrusions, extrusion_fits = _extrusion_axes(surface, starts[:3])
    protrusion = _protrusion(surface.points - through[0], spindles[0])
    sideways = np.vstack([protrusion, _unit(np.cross(protrusion, spindles[0]))])
    mirror, mirror_fit = _mirror_normal(surface, np.vstack([starts, sideways[1:], planes[1:], facets[1:]]))
    anchors = np.vstack([mirror, planes[:1], facets[:1], spindles[:1]])
    boxes, tightness = _box_axes(corners, anchors)
    spans = cdist(corners, corners)
    ends = np.unravel_index(spans.argmax(), spans.shape)
    proposals = {
        "revolution": (spindles, spindle_fits),
        "plane": (planes, plane_shares),
        "facet": (facets, facet_shares),
        "mirror": (mirror, mirror_fit),
        "protrusion": (sideways, np.array([1.0, 0.4])),
        "box": (boxes, tightness),
        "extrusion": (extrusions, extrusion_fits),
        "principal": (principal, np.array([1.0, 0.6, 0.3])),
        "in plane": (np.vstack(cross_axes(surface.points, mirror)), np.array([1.0, 0.5])),
        "diameter": (_unit(corners[ends[0]] - corners[ends[1]])[None], np.ones(1)),
    }
    return _merged(proposals)


def cross_axes(points: Array, axes: Array) -> tuple[Array, Array]:
    """The long and the short principal direction of centred points, seen along each of (A, 3) axes."""
    flatten = np.eye(3) - axes[:, :, None] * axes[:, None, :]
    seen = flatten @ (points.T @ points + np.eye(3)) @ flatten
    vectors = np.linalg.eigh(seen)[1]
    return vectors[:, :, 2], vectors[:, :, 1]


def mirror_gaps(surface: Surface, normals: Array) -> Array:
    """(A, probes): how far mirror images in planes through the centre lie from the surface."""
    probes = _probes(surface.points, MIRROR_PROBES // 2)
    images = probes - 2 * (normals @ probes.T)[:, :, None] * normals[:, None]
    return np.minimum(surface.tree.query(images, distance_upper_bound=0.25)[0], 0.25)


def _merged(proposals: dict[str, tuple[Array, Array]]) -> Candidates:
    axes = np.vstack([proposals[source][0] for source in SOURCES])
    strengths = np.concatenate([proposals[source][1] for source in SOURCES])
    kinds = np.repeat(np.arange(len(SOURCES)), [len(proposals[source][0]) for source in SOURCES])
    same = np.abs(axes @ axes.T) > SAME_AXIS_COS
    kept: list[int] = []
    for index in range(len(axes)):
        if not same[index, kept].any():
            kept.append(index)
    votes = same[kept][:, :, None] * (np.eye(len(SOURCES))[kinds] * (0.2 + 0.8 * strengths[:, None]))
    support = votes.max(axis=1)
    # Principal axes always stay, so that no direction is more than 55 degrees from a candidate.
    worth = support.sum(axis=1) + 10 * (support[:, SOURCES.index("principal")] > 0)
    best = np.argsort(-worth, kind="stable")[:MAX_AXES]
    return Candidates(axes[kept][best], support[best])


def _unit(vectors: Array) -> Array:
    return vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-30)


def _probes(points: Array, count: int) -> Array:
    return points[np.linspace(0, len(points) - 1, count).astype(int)]


def _extreme_points(points: Array) -> Array:
    """Enough of the convex hull's corners to find its large facets and tight boxes quickly."""
    heights = (_SPHERE / (points.std(axis=0) + 0.02)) @ points.T
    return points[np.unique([heights.argmax(axis=1), heights.argmin(axis=1)])]


def _hull_facets(corners: Array) -> tuple[Array, Array]:
    # A thin slab round the corners gives a flat cloud a hull too.
    slab = np.vstack([corners, np.eye(3) * 1e-3, np.eye(3) * -1e-3])
    hull = ConvexHull(slab, qhull_options="QJ")
    triangles = slab[hull.simplices]
    areas = np.linalg.norm(np.cross(*(triangles[:, 1:] - triangles[:, :1]).transpose(1, 0, 2)), axis=1)
    return hull.equations[:, :3], areas


def _modes(normals: Array, weights: Array, count: int, width_rad: float) -> tuple[Array, Array]:
    """The commonest axes among unsigned normals, by mean shift, with the share of weight near each."""
    weights = weights / weights.sum()
    seeds = normals[np.argsort(-weights, kind="stable")[:: max(1, len(normals) // MODE_SEEDS)]]

    def nearness(cosines: Array) -> Array:
        return np.square(np.clip(1 - (1 - cosines * cosines) * (0.25 / width_rad**2), 0, 1))

    density = nearness(seeds.astype(np.float32) @ normals.T.astype(np.float32)) @ weights.astype(np.float32)
    modes = np.empty((count, 3))
    for index in range(count):
        modes[index] = seeds[density.argmax()]
        density[np.abs(seeds @ modes[index]) > np.cos(0.4)] = -1
    for _ in range(3):
        cosines = modes @ normals.T
        pull = nearness(cosines) * weights
        modes = _unit((pull * np.sign(cosines)) @ normals + 1e-9 * modes)
    return modes, np.sqrt(pull.sum(axis=1))


def _revolution_axes(surface: Surface, starts: Array) -> tuple[Array, Array, Array]:
    """The two best axes that most normals meet, a point on each, and how well they fit.

    A normal line meets an axis when their Plücker coordinates are orthogonal, which is linear in the axis.
    Reweighting lets a handle or a spout drop out of the fit.
    """
    lines = np.hstack([np.cross(surface.points, surface.normals), surface.normals])
    products = (lines[:, :, None] * lines[:, None, :]).reshape(-1, 36)
    trust = surface.trust
    axes = starts
    misses = axes @ lines[:, :3].T
    for step, scale in enumerate((0.2, 0.12, 0.08, 0.05, 0.04, 0.03, 0.03, 0.03)):
        weights = trust / (1 + (misses / scale) ** 2) ** 2
        moments = (weights @ products).reshape(-1, 6, 6) / weights.sum(axis=1)[:, None, None]
        offset = -np.linalg.solve(moments[:, 3:, 3:] + 2e-3 * np.eye(3), moments[:, 3:, :3])
        if (
            step > 1
        ):  # The first steps only move the axis sideways, so that each start keeps to its own basin.
            axes = np.linalg.eigh(moments[:, :3, :3] + moments[:, :3, 3:] @ offset)[1][:, :, 0]
        moment = (offset @ axes[:, :, None])[:, :, 0]
        misses = np.hstack([axes, moment]) @ lines.T
    fits = np.exp(-((misses / 0.05) ** 2)) @ trust / trust.sum()
    best = _best_distinct(axes, fits)
    return axes[best], np.cross(axes, moment)[best], fits[best]


def _extrusion_axes(surface: Surface, starts: Array) -> tuple[Array, Array]:
    """Axes that much of the surface runs along, such as a handle's."""
    normals, trust = surface.normals, surface.trust
    products = (normals[:, :, None] * normals[:, None, :]).reshape(-1, 9)
    axes = starts
    for scale in (0.4, 0.25, 0.15, 0.1, 0.1):
        weights = trust / (1 + (axes @ normals.T / scale) ** 2) ** 2
        axes = np.linalg.eigh((weights @ products).reshape(-1, 3, 3))[1][:, :, 0]
    fits = weights.sum(axis=1) / trust.sum()
    best = _best_distinct(axes, fits)
    return axes[best], fits[best]


def _best_distinct(axes: Array, fits: Array) -> list[int]:
    first = int(fits.argmax())
    others = np.where(np.abs(axes @ axes[first]) < np.cos(0.3), fits, -1)
    return [first, int(others.argmax())] if others.max() > 0.5 * fits[first] else [first]


def _protrusion(points: Array, axis: Array) -> Array:
    """The way, square to an axis through the origin, in which the object reaches furthest."""
    outward = points - np.outer(points @ axis, axis)
    reach = np.linalg.norm(outward, axis=1)
    far = (reach > 0.85 * reach.max()) & (_unit(outward) @ _unit(outward[reach.argmax()]) > 0.85)
    return _unit(outward[far].sum(axis=0))


def _mirror_normal(surface: Surface, starts: Array) -> tuple[Array, Array]:
    """The normal (1, 3) of the best mirror plane, refined by matching points to their images."""
    normals = starts[np.argsort(mirror_gaps(surface, starts).mean(axis=1), kind="stable")[:2]]
    probes = _probes(surface.points, MIRROR_PROBES)
    offsets = np.zeros((len(normals), 1))
    for _ in range(3):
        heights = normals @ probes.T - offsets
        gaps, nearest = surface.tree.query(probes - 2 * heights[:, :, None] * normals[:, None])
        weights = 1 / (1 + (gaps / 0.06) ** 2) ** 2
        twins = surface.points[nearest]
        normals = _unit(((weights * heights)[:, :, None] * (probes - twins)).sum(axis=1) + 1e-6 * normals)
        middles = ((probes + twins) / 2 * normals[:, None]).sum(axis=2)
        offsets = (weights * middles).sum(axis=1, keepdims=True) / weights.sum(axis=1, keepdims=True)
    fits = weights.mean(axis=1)
    return normals[[fits.argmax()]], fits[[fits.argmax()]]


def _box_axes(corners: Array, anchors: Array) -> tuple[Array, Array]:
    """For each anchor, the other two axes of the tightest box that has it, and how tight that box is."""
    first, second = cross_axes(corners - corners.mean(axis=0), anchors)
    ways = np.cos(BOX_ANGLES)[:, None] * first[:, None] + np.sin(BOX_ANGLES)[:, None] * second[:, None]
    widths = np.ptp(corners @ ways.reshape(-1, 3).T, axis=0).reshape(len(anchors), 2, -1) + 0.01
    areas = widths[:, 0] * widths[:, 1]
    turn = areas.argmin(axis=1)
    volumes = areas.min(axis=1) * (np.ptp(corners @ anchors.T, axis=0) + 0.01)
    pairs = ways.reshape(len(anchors), 2, -1, 3)[np.arange(len(anchors)), :, turn]
    return pairs.reshape(-1, 3), np.repeat((volumes.min() / volumes) ** 3, 2)


def _half_sphere(count: int) -> Array:
    heights = (np.arange(count) + 0.5) / count
    angles = np.arange(count) * np.pi * (3 - np.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles), heights])


_SPHERE = _half_sphere(160)
