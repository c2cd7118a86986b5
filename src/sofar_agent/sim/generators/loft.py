"""Skins a run of rings, (M, S, 3), and cuts it into convex pieces. Every shape is made this way."""

from itertools import pairwise

import numpy as np

from sofar_agent.sim.generators.part import Part
from sofar_agent.spatial.poses import Array

CREASE_COS = np.cos(np.radians(50))
"""Edges that fold more than this get their own vertices, and so are shaded sharp."""
DENT_SHARE = 0.025
"""A convex piece may bridge a dent this deep, as a share of the part's longest side."""
FLAT_SHARE = 0.002
"""A run of rings shorter than this share of the part's longest side is a step with no volume."""


def loft(rings: Array, pieces: tuple[Array, ...] | None = None, *, capped: bool = True) -> Part:
    """A closed surface with outward faces. Each ring must be star-shaped about its mean."""
    if pieces is None:
        pieces = _convex_runs(rings)
    if capped:
        ends = rings[[0, -1]].mean(axis=1, keepdims=True).repeat(rings.shape[1], axis=1)
        rings = np.concatenate([ends[:1], rings, ends[1:]])
    grid = np.concatenate([rings, rings[:, :1]], axis=1)
    widest = grid[np.ptp(grid, axis=1).sum(axis=1).argmax()]
    u, v = _progress(widest), _progress(rings.mean(axis=1))
    rows, columns = _split_creases(grid[:, 0]), _split_creases(widest)
    vertices = grid[rows][:, columns].reshape(-1, 3)
    uv = np.column_stack([np.tile(u[columns], len(rows)), v[rows].repeat(len(columns))])

    index = np.arange(len(vertices)).reshape(len(rows), len(columns))
    a, b, c, d = index[:-1, :-1], index[:-1, 1:], index[1:, 1:], index[1:, :-1]
    faces = np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)
    corners = vertices[faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    volume = float((normals * corners[:, 0]).sum() / 6)
    faces = faces[np.abs(normals).sum(axis=1) > 1e-14]
    used, faces = np.unique(faces if volume > 0 else faces[:, ::-1], return_inverse=True)
    return Part(vertices[used], faces.reshape(-1, 3), uv[used], pieces, abs(volume))


def unit(vectors: Array) -> Array:
    return vectors / (np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True)) + 1e-15)


def _progress(line: Array) -> Array:
    """How far along a polyline each point is, from 0 to 1."""
    distance = np.concatenate([[0], np.linalg.norm(line[1:] - line[:-1], axis=1).cumsum()])
    return distance / (distance[-1] + 1e-15)


def _split_creases(line: Array) -> Array:
    """The polyline's indices, with those at a crease given twice."""
    steps = unit(line[1:] - line[:-1])
    copies = np.ones(len(line), dtype=int)
    copies[1:-1] += (steps[:-1] * steps[1:]).sum(axis=1) < CREASE_COS
    return np.arange(len(line)).repeat(copies)


def _convex_runs(rings: Array) -> tuple[Array, ...]:
    """Splits the run at its deepest dent, again and again, until each stretch is nearly convex."""
    size = np.ptp(rings.reshape(-1, 3), axis=0).max()
    centres = rings.mean(axis=1)
    outward = unit(rings - centres[:, None])
    along = _progress(centres)

    def cuts(first: int, last: int) -> list[int]:
        if last - first < 2:
            return [last]
        inner = slice(first + 1, last)
        share = (along[inner] - along[first]) / (along[last] - along[first] + 1e-15)
        chord = rings[first] + share[:, None, None] * (rings[last] - rings[first])
        dent = ((chord - rings[inner]) * outward[inner]).sum(axis=2).max(axis=1)
        if dent.max() < DENT_SHARE * size:
            return [last]
        deepest = first + 1 + int(dent.argmax())
        return cuts(first, deepest) + cuts(deepest, last)

    return tuple(
        rings[first : last + 1].reshape(-1, 3)
        for first, last in pairwise([0, *cuts(0, len(rings) - 1)])
        if np.linalg.norm(centres[last] - centres[first]) > FLAT_SHARE * size
    )
