"""The shape kit.

`power` shapes a cross-section: 2 is an ellipse, 4 a rounded rectangle and 20 nearly a rectangle.
`smooth` passes a curve through the given stations instead of straight lines.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from sofar_agent.sim.generators.loft import loft, unit
from sofar_agent.sim.generators.part import Part
from sofar_agent.spatial.poses import Array

Rows = Sequence[Sequence[float]] | Array

MIN_WALL_M = 0.003
"""Thinner collision walls let things tunnel through."""
WALL_SECTORS = 12
MAX_WALL_STRETCHES = 3
WALL_BEND_M = 0.002
"""A wall that strays further than this from straight is cut into another stretch."""


def lathe(
    profile: Rows, *, depth: float = 1, power: float = 2, smooth: bool = False, sides: int = 24
) -> Part:
    """A solid about z from rows of (z, radius). `depth` is its x radius as a share of its y radius."""
    z, radius = _stations(profile, smooth).T
    return loft(_level_rings(z, radius * depth, radius, power, sides))


def vessel(
    profile: Rows, wall: float, *, depth: float = 1, power: float = 2, smooth: bool = False, floor: float = 0
) -> Part:
    """A lathe that is open at the top, with an inner wall and a floor at least as thick as the wall."""
    z, radius = _stations(profile, smooth).T
    floor = min(max(floor, wall), 0.6 * (z[-1] - z[0]))

    def rings(heights: Array, inset: float) -> Array:
        outer = np.interp(heights, z, radius)
        # On a shallow slope the wall's thickness is mostly vertical.
        inner = np.minimum(outer - inset, np.interp(heights - inset, z, radius))
        inner = np.maximum(inner, 0.15 * outer)
        x_radius = np.maximum(outer * depth - (outer - inner) * min(1, 1.5 * depth), 0.15 * outer * depth)
        return _level_rings(heights, x_radius, inner, power, 2 * WALL_SECTORS)

    inside = rings(np.concatenate([[z[0] + floor], z[z > z[0] + floor * 1.01]]), wall)
    base = min(max(floor, MIN_WALL_M), 0.6 * (z[-1] - z[0]))
    levels = _wall_levels(z, radius, z[0] + base)
    shell = np.stack([rings(levels, 0), rings(levels, max(wall, MIN_WALL_M))])
    shell = np.concatenate([shell, shell[:, :, :1]], axis=2)
    pieces = [rings(np.array([z[0], z[0] + base]), 0).reshape(-1, 3)]
    pieces += [
        shell[:, level : level + 2, 2 * sector : 2 * sector + 3].reshape(-1, 3)
        for level in range(len(levels) - 1)
        for sector in range(WALL_SECTORS)
    ]
    outside = _level_rings(z, radius * depth, radius, power, 2 * WALL_SECTORS)
    return loft(np.concatenate([outside, inside[::-1]]), tuple(pieces))


def bar(stations: Rows, *, power: float = 2, smooth: bool = False, sides: int = 16) -> Part:
    """A solid along x from rows of (x, half width, half height), then optionally the centre's z and y."""
    rows = _stations([(*row, 0, 0)[:5] for row in stations], smooth)
    x, half_y, half_z, z, y = rows.T[:, :, None]
    across, up = _section(power, sides)
    return loft(np.stack([x + 0 * up, y + half_y * across, z + half_z * up], axis=-1))


def slab(stations: Rows, thickness: float, *, smooth: bool = False) -> Part:
    """A flat outline about z = 0, from rows of (x, lowest y, highest y)."""
    rows = [(x, (high - low) / 2, thickness / 2, 0, (high + low) / 2) for x, low, high in stations]
    return bar(rows, power=12, smooth=smooth, sides=12)


def sweep(
    path: Rows,
    radius: float | Sequence[float],
    *,
    flat: float = 1,
    power: float = 2,
    smooth: bool = True,
    sides: int = 10,
) -> Part:
    """A tube through points that lie near a plane. `flat` scales its radius across that plane."""
    rows = _stations(np.column_stack([path, np.broadcast_to(radius, len(path))]), smooth)
    points, radii = rows[:, :3], rows[:, 3, None, None]
    tangents = unit(np.gradient(points, axis=0))
    closed = np.abs(points[0] - points[-1]).max() < 1e-9
    if closed:
        tangents[[0, -1]] = unit(tangents[0] + tangents[-1])
    normal = np.linalg.svd(points - points.mean(axis=0))[2][-1]
    within = unit(np.cross(tangents, normal))
    across = np.cross(tangents, within)
    a, b = _section(power, sides)
    rings = points[:, None] + radii * (a[:, None] * within[:, None] + flat * b[:, None] * across[:, None])
    return loft(rings, capped=not closed)


def rod(start: Sequence[float], end: Sequence[float], radius: float, end_radius: float | None = None) -> Part:
    return sweep([start, end], [radius, end_radius or radius], smooth=False)


def arc(
    x_radius: float, y_radius: float, radius: float, start: float = 0, end: float = 360, *, flat: float = 1
) -> Part:
    """A ring, or the part of one between two angles in degrees, lying in the xy plane."""
    angles = np.radians(np.linspace(start, end, max(4, round(abs(end - start) / 22))))
    path = np.column_stack([x_radius * np.cos(angles), y_radius * np.sin(angles), 0 * angles])
    return sweep(path, radius, flat=flat, smooth=False, sides=8)


def hoop(half_span: float, height: float, radius: float, *, flat: float = 1) -> Part:
    """An upright half ring, such as a bucket's handle, with its ends on the x axis."""
    return arc(half_span, height, radius, 0, 180, flat=flat).turned("x", 90)


def reel(radius: float, half_wall: float, half_height: float, power: float) -> Part:
    """A roll of tape or paper about z. `radius` reaches the middle of its wall."""
    angles = np.radians(np.arange(0, 361, 18))
    path = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) * radius
    return sweep(path, half_wall, flat=half_height / half_wall, power=power, smooth=False, sides=8)


def disc(radius: float, height: float, *, sides: int = 16) -> Part:
    """A cylinder that stands on z = 0."""
    return lathe([(0, radius), (height, radius)], sides=sides)


def cuboid(x: float, y: float, z: float, rounding: float = 0.1) -> Part:
    """A box that stands on z = 0. `rounding` is its edges' radius as a share of its shortest side."""
    edge = rounding * min(x, y, z)
    turn = np.radians([0, 45, 90])
    inset = np.concatenate([1 - np.sin(turn), 1 - np.cos(turn)]) * edge
    heights = np.concatenate([edge * (1 - np.cos(turn)), z - edge * (1 - np.sin(turn))])
    angles = np.radians([-90, -45, 0, 0, 45, 90, 90, 135, 180, 180, 225, 270])
    corner_x = np.repeat([1, 1, -1, -1], 3) * (x / 2 - edge)
    corner_y = np.repeat([-1, 1, 1, -1], 3) * (y / 2 - edge)
    reach = np.maximum(edge - inset, 0.02 * edge)[:, None]
    xs, ys = corner_x + reach * np.cos(angles), corner_y + reach * np.sin(angles)
    rings = np.stack([xs, ys, heights[:, None] + 0 * xs], axis=-1)
    # Start in the middle of the -y side, so that a print is centred on +x as it is on a lathe.
    rings = np.concatenate([rings[:, [0, -1]].mean(axis=1, keepdims=True), rings], axis=1)
    return loft(rings, (rings.reshape(-1, 3),))


def block(x: tuple[float, float], width: float, z: tuple[float, float], rounding: float = 0.1) -> Part:
    """A box between two x and two z, centred on y = 0."""
    return cuboid(x[1] - x[0], width, z[1] - z[0], rounding).at((x[0] + x[1]) / 2, 0, z[0])


def ball(radius: float, *, sides: int = 12) -> Part:
    return blob(radius, radius, radius, sides=sides)


def blob(x_radius: float, y_radius: float, z_radius: float, power: float = 2, *, sides: int = 12) -> Part:
    """A superellipsoid about the origin."""
    latitude = np.linspace(-1.45, 1.45, sides // 2 + 2)
    z = np.sign(latitude) * np.abs(np.sin(latitude)) ** (2 / power)
    girth = np.cos(latitude) ** (2 / power)
    rings = _level_rings(z * z_radius, girth * x_radius, girth * y_radius, power, sides)
    return loft(rings, (rings.reshape(-1, 3),))


def _stations(rows: Rows, smooth: bool) -> Array:
    """With `smooth`, two rounds of corner cutting, which keep the ends and never overshoot."""
    stations = np.array(rows, dtype=float)
    for _ in range(2 if smooth and len(stations) > 2 else 0):
        near, far = stations[:-1], stations[1:]
        cut = np.stack([0.75 * near + 0.25 * far, 0.25 * near + 0.75 * far], axis=1)
        stations = np.concatenate([near[:1], cut.reshape(-1, near.shape[1])[1:-1], far[-1:]])
    return stations


def _section(power: float, sides: int) -> tuple[Array, Array]:
    """A unit superellipse, anticlockwise from (0, -1)."""
    angles = np.arange(sides) * (2 * np.pi / sides) - np.pi / 2
    circle = np.round([np.cos(angles), np.sin(angles)], 12)
    first, second = np.sign(circle) * np.abs(circle) ** (2 / power)
    return first, second


def _level_rings(z: Array, x_radius: Array, y_radius: Array, power: float, sides: int) -> Array:
    x, y = _section(power, sides)
    return np.stack([np.outer(x_radius, x), np.outer(y_radius, y), np.outer(z, np.ones(sides))], axis=-1)


def _wall_levels(z: Array, radius: Array, lowest: float) -> Array:
    """The heights at which a wall is cut into straight stretches."""
    levels = np.array([lowest, z[-1]])
    while len(levels) <= MAX_WALL_STRETCHES:
        error = np.abs(np.interp(z, levels, np.interp(levels, z, radius)) - radius)
        for low, high in pairwise([-np.inf, *levels]):
            error[(z > low) & (z <= high) & ((z - low < 1e-3) | (high - z < 1e-3) | (z < lowest))] = 0
        if error.max() < WALL_BEND_M:
            break
        levels = np.sort(np.append(levels, z[error.argmax()]))
    return levels
