"""Where rays meet a mesh: by Embree, or on machines for which it has no wheel, by MuJoCo, which is slower."""

from importlib.util import find_spec
from typing import Protocol

import numpy as np
from scipy.spatial import cKDTree

from sofar_agent.spatial.poses import Array

FACE_SAMPLES, CANDIDATE_FACES = 20_000, 6


class RayCaster(Protocol):
    name: str

    def distances(self, origins: Array, directions: Array) -> Array:
        """In lengths of `directions`, and infinite for a ray that hits nothing."""

    def hits(self, origin: Array, directions: Array) -> tuple[Array, Array, Array]:
        """For each ray from one point: that distance, the face (-1 for none) and its corners' weights."""


def ray_caster(triangles: Array) -> RayCaster:
    """The quickest that is installed, for triangles (T, 3, 3)."""
    return Embree(triangles) if find_spec("embreex") else Mujoco(triangles)


class Embree:
    name = "Embree"

    def __init__(self, triangles: Array) -> None:
        from embreex import mesh_construction, rtcore_scene

        self._scene = rtcore_scene.EmbreeScene()
        mesh_construction.TriangleMesh(self._scene, np.ascontiguousarray(triangles, np.float32))

    def distances(self, origins: Array, directions: Array) -> Array:
        rays = (np.ascontiguousarray(part, np.float32) for part in np.broadcast_arrays(origins, directions))
        found = self._scene.run(*rays, query="DISTANCE")
        return np.where(found < 1e30, found, np.inf)

    def hits(self, origin: Array, directions: Array) -> tuple[Array, Array, Array]:
        found = self._scene.run(
            np.tile(origin.astype(np.float32), (len(directions), 1)), directions, output=1
        )
        weights = np.column_stack([1 - found["u"] - found["v"], found["u"], found["v"]])
        return np.where(found["primID"] >= 0, found["tfar"], np.inf), found["primID"], weights


class Mujoco:
    """MuJoCo tells only how far a hit is. Its face is then sought among those that have a sample near it."""

    name = "MuJoCo"

    def __init__(self, triangles: Array) -> None:
        import mujoco

        self._triangles = np.asarray(triangles, float)
        # A mesh needs four corners, so a lone triangle is given twice.
        corners = np.tile(self._triangles.ravel(), 1 + (len(triangles) == 1))
        spec, shell = mujoco.MjSpec(), mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL
        spec.add_mesh(name="mesh", uservert=corners, userface=np.arange(len(corners) // 3), inertia=shell)
        spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_MESH, meshname="mesh", contype=0, conaffinity=0)
        self._model = spec.compile()
        self._data = mujoco.MjData(self._model)
        mujoco.mj_kinematics(self._model, self._data)

        edges = self._triangles[:, 1:] - self._triangles[:, :1]
        normals = np.cross(edges[:, 0], edges[:, 1])
        areas = np.linalg.norm(normals, axis=1)
        self._sample_faces = np.repeat(
            np.arange(len(areas)), np.ceil(FACE_SAMPLES * areas / areas.sum()).astype(int)
        )
        shares = np.random.default_rng(0).dirichlet((1, 1, 1), len(self._sample_faces))
        self._samples = cKDTree(np.einsum("nc,nck->nk", shares, self._triangles[self._sample_faces]))
        # For each face: from an offset to its shares of the two edges, and of a normal about as long.
        axes = np.concatenate([edges, (normals / np.sqrt(areas + 1e-30)[:, None])[:, None]], axis=1)
        self._to_shares = np.linalg.pinv(axes)

    def distances(self, origins: Array, directions: Array) -> Array:
        from mujoco import mj_ray

        starts, ways = (np.array(part, float) for part in np.broadcast_arrays(origins, directions))
        rays = zip(starts, ways, strict=True)
        found = np.array([mj_ray(self._model, self._data, *ray, None, True, -1, None) for ray in rays])
        return np.where(found >= 0, found, np.inf)

    def hits(self, origin: Array, directions: Array) -> tuple[Array, Array, Array]:
        lengths = self.distances(origin, directions)
        is_hit = np.isfinite(lengths)
        points = origin + lengths[is_hit, None] * directions[is_hit]
        near = self._sample_faces[self._samples.query(points, CANDIDATE_FACES)[1]]
        shares = np.einsum("nfk,nfkc->nfc", points[:, None] - self._triangles[near, 0], self._to_shares[near])
        corners = np.concatenate([1 - shares[..., :2].sum(axis=2, keepdims=True), shares[..., :2]], axis=2)
        outside = np.abs(shares[..., 2]) - corners.min(axis=2).clip(max=0)
        best = np.arange(len(points)), outside.argmin(axis=1)
        faces, weights = np.full(len(lengths), -1), np.zeros((len(lengths), 3))
        faces[is_hit], weights[is_hit] = near[best], corners[best].clip(min=0)
        weights[is_hit] /= weights[is_hit].sum(axis=1, keepdims=True)
        return lengths, faces, weights
