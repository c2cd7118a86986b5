"""Flat faces in a cloud, each facing the camera that saw it."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from sofar_agent.perception.tabletop.foreground import Cloud
from sofar_agent.spatial.clouds import at_most, local_axes, voxel_indices
from sofar_agent.spatial.poses import Array, perpendicular

SPACING_M = 0.005
FLAT_M = 0.0025
SAME_WAY_COS = np.cos(np.radians(20))
MIN_POINTS = 100
"""25 square centimetres."""
BRIDGE_M = 0.018
"""A face goes on across a seam, or behind a handle."""
SEEDS, VOTERS, MAX_PLANES = 40, 1000, 12


@dataclass(frozen=True, eq=False)
class Surface:
    """Evenly thinned points with their outward normals."""

    points: Array
    normals: Array

    @classmethod
    def of(cls, cloud: Cloud) -> "Surface":
        thin = cloud[voxel_indices(cloud.points, SPACING_M)]
        normals = local_axes(cloud.points, thin.points, 14)[:, :, 0]
        return cls(thin.points, normals * np.where((normals * thin.to_eye).sum(axis=1) < 0, -1, 1)[:, None])

    def __getitem__(self, index: Array) -> "Surface":
        return Surface(self.points[index], self.normals[index])


@dataclass(frozen=True, eq=False)
class Plane:
    normal: Array
    point: Array

    @classmethod
    def through(cls, points: Array, facing: Array) -> "Plane":
        normal = np.linalg.eigh(np.cov(points.T))[1][:, 0]
        return cls(normal if normal @ facing > 0 else -normal, points.mean(axis=0))

    def heights(self, points: Array) -> Array:
        return (points - self.point) @ self.normal

    def moved(self, change: Array) -> "Plane":
        return Plane(change[:3, :3] @ self.normal, change[:3, :3] @ self.point + change[:3, 3])

    def refitted(self, points: Array, bands_m: tuple[float, ...]) -> "Plane | None":
        """To the points within each band of it in turn. None if too few are left."""
        plane = self
        for band_m in bands_m:
            near = points[np.abs(plane.heights(points)) < band_m]
            if len(near) < MIN_POINTS / 2:
                return None
            plane = Plane.through(near, self.normal)
        return plane


def find_planes(surface: Surface) -> list[tuple[Plane, Array]]:
    """Each with its points, about in order of size."""
    found = []
    for _ in range(MAX_PLANES):
        if len(surface.points) < MIN_POINTS:
            break
        seeds, voters = (surface[at_most(np.arange(len(surface.points)), n)] for n in (SEEDS, VOTERS))
        guesses = [Plane(normal, point) for normal, point in zip(seeds.normals, seeds.points, strict=True)]
        plane = max(guesses, key=lambda guess: _on(guess, voters).sum())
        for _ in range(2):
            if (on := _on(plane, surface)).sum() >= MIN_POINTS:
                plane = Plane.through(surface.points[on], plane.normal)
        if (on := _on(plane, surface)).sum() < MIN_POINTS:
            break
        points, surface = surface.points[on], surface[~on]
        found += [(Plane.through(piece, plane.normal), piece) for piece in _pieces(points, plane.normal)]
    return found


def _pieces(points: Array, normal: Array) -> list[Array]:
    first = perpendicular(normal)
    flat = points @ np.column_stack([first, np.cross(normal, first)])
    cells = tuple(((flat - flat.min(axis=0)) / BRIDGE_M).astype(int).T)
    grid = np.zeros([index.max() + 1 for index in cells], bool)
    grid[cells] = True
    labels = ndimage.label(grid, np.ones((3, 3)))[0][cells]
    return [points[labels == label] for label in np.flatnonzero(np.bincount(labels) >= MIN_POINTS)]


def _on(plane: Plane, surface: Surface) -> Array:
    return (np.abs(plane.heights(surface.points)) < FLAT_M) & (surface.normals @ plane.normal > SAME_WAY_COS)
