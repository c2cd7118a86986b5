"""Refining a fixed camera's pose with no board, by fitting the arm's model to the depth that it measured."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.legendre import legvander2d
from scipy import ndimage
from scipy.spatial import cKDTree
from scipy.spatial.transform import Rotation

from sofar_agent.errors import InputError
from sofar_agent.hardware.calibration.solve import MAX_ERROR_M, MAX_ERROR_RAD, MAX_SCATTER_M, Solution
from sofar_agent.motion.robots.silhouette import Silhouette
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import Array, make_pose, transform

MIN_POSTURES = 5
ROUNDS = ((0.1, 160), (0.05, 160), (0.025, 160), (0.012, 400), (0.008, 400))
"""For each: how far a measured point may be from the model, in metres, and how wide the model is drawn."""
STEPS = 6
MAX_POINTS = 4000
EDGE_SHARE = 0.025
"""A step in depth of this share of the range is an edge, beside which depth cannot be trusted."""
ABOVE_TABLE_M = 0.015
WARP_DEGREE, USUAL_WARP_M, USUAL_MISS_M = 4, 0.003, 0.02
"""A stereo camera's depth bends by a few millimetres across its picture, which would pass for a turn.

So the bend is fitted too. The last two weigh its usual size at 1 m against the points, whose errors are
shared with their neighbours.
"""
MIN_MATCHED_SHARE, MIN_MATCHES = 0.5, 100
NO_FIT = (
    "The arm's model does not fit what the camera sees. The camera's `pose` must be right within about 5 cm "
    "and 5° to begin with, and much of the arm must be in view. Look at the pictures of `sofar cell check "
    "--out`, or calibrate with the board."
)


@dataclass(frozen=True, eq=False)
class ArmView:
    joints: Array
    """The arm's, and then the effector's."""
    frame: Frame


def fit_to_arm(views: Sequence[ArmView], arm: Silhouette, guess: Array, table_z_m: float) -> Solution:
    """Improve `guess`, a `camera_to_world`, by point-to-plane ICP on all views at once.

    Raises InputError, with what to do, if the views do not settle it.
    """
    if len(views) < MIN_POSTURES:
        raise InputError(f"There are {len(views)} views of the arm. Take at least {MIN_POSTURES}.")
    pose, warp = guess, np.zeros((WARP_DEGREE + 1) ** 2)
    clouds = [_smooth_points(view.frame) for view in views]
    for reach_m, width in ROUNDS:
        floor_z_m = table_z_m + ABOVE_TABLE_M + reach_m / 2
        matchers = [
            _Matcher(view, cloud, arm, pose, width, reach_m, floor_z_m)
            for view, cloud in zip(views, clouds, strict=True)
        ]
        for _ in range(STEPS):
            equations = [matcher.equations(pose, warp) for matcher in matchers]
            if sum(len(misses) for _, misses in equations) < MIN_MATCHES:
                raise InputError(NO_FIT)
            step = _solved(equations, warp, is_fine=reach_m < USUAL_MISS_M)
            pose, warp = (
                pose @ make_pose(Rotation.from_rotvec(step[3:6]).as_matrix(), step[:3]),
                warp + step[6:],
            )
    scatter_m = float(np.sqrt(np.mean(np.concatenate([misses for _, misses in equations]) ** 2)))
    if scatter_m > MAX_SCATTER_M or np.mean([one.share_seen for one in matchers]) < MIN_MATCHED_SHARE:
        raise InputError(NO_FIT)
    error_m, error_rad = _jackknife(equations, warp)
    if error_m > MAX_ERROR_M or error_rad > MAX_ERROR_RAD:
        raise InputError(
            f"These views fix the pose only to {1000 * error_m:.1f} mm and {np.degrees(error_rad):.2f}°. "
            "Add postures that are further apart, or calibrate with the board."
        )
    return Solution(pose, None, len(views), 0, scatter_m, None, error_m, error_rad)


class _Matcher:
    """Pairs one view's measured points with the side of the model that the camera faces."""

    def __init__(
        self,
        view: ArmView,
        cloud: Array,
        arm: Silhouette,
        pose: Array,
        width: int,
        reach_m: float,
        floor_z_m: float,
    ) -> None:
        lens, self._reach_m = view.frame.intrinsics.resized(width), reach_m
        depth, normals = arm.render(view.joints, lens, pose)
        rows, columns = np.nonzero(depth)
        self._surface = transform(pose, lens.rays(columns, rows) * depth[rows, columns, None])
        self._normals, self._tree = normals[rows, columns] @ pose[:3, :3].T, cKDTree(self._surface)
        cloud = cloud[transform(pose, cloud)[:, 2] > floor_z_m]
        gaps_m, _ = self._tree.query(transform(pose, cloud), distance_upper_bound=1.5 * reach_m)
        near = cloud[np.isfinite(gaps_m)]
        self._points = at_most(near, MAX_POINTS)
        across = 2 * lens.pixels(self._points) / (lens.width, lens.height) - 1
        self._bends = (
            legvander2d(across[:, 0], across[:, 1], (WARP_DEGREE, WARP_DEGREE)) * self._points[:, 2:]
        )
        raised = self._surface[self._surface[:, 2] > floor_z_m]
        gaps_m, _ = cKDTree(transform(pose, near)).query(raised[::5], distance_upper_bound=2 * reach_m)
        self.share_seen = float(np.isfinite(gaps_m).sum() / max(len(gaps_m), 1))

    def equations(self, pose: Array, warp: Array) -> tuple[Array, Array]:
        """The slopes of each point's miss by the camera's shift, its turn and the warp; and the misses."""
        points = self._points * (1 + self._bends @ warp)[:, None]
        gaps_m, nearest = self._tree.query(transform(pose, points), distance_upper_bound=self._reach_m)
        matched = np.isfinite(gaps_m)
        points, nearest = points[matched], nearest[matched]
        misses = np.einsum(
            "ij,ij->i", transform(pose, points) - self._surface[nearest], self._normals[nearest]
        )
        normals = self._normals[nearest] @ pose[:3, :3]
        along = np.einsum("ij,ij->i", normals, points)[:, None]
        slopes = np.hstack([normals, np.cross(points, normals), along * self._bends[matched]])
        # Strays weigh less.
        weights = 1 / np.hypot(1, 2 * misses / self._reach_m)
        return slopes * weights[:, None], misses * weights


def _smooth_points(frame: Frame) -> Array:
    """(N, 3) in the camera's frame, without those at edges and holes."""
    depth = frame.depth
    steps = ndimage.maximum_filter(depth, 3) - ndimage.minimum_filter(depth, 3)
    rows, columns = np.nonzero((depth > 0) & (steps < EDGE_SHARE * depth))
    return frame.intrinsics.rays(columns, rows) * depth[rows, columns, None]


def _solved(equations: Sequence[tuple[Array, Array]], warp: Array, *, is_fine: bool = True) -> Array:
    """One Gauss-Newton step. While the fit is still coarse, the warp is held at nothing."""
    stiffness = (USUAL_MISS_M / USUAL_WARP_M) ** 2 * (1 if is_fine else 1e6)
    prior = np.concatenate([np.full(6, 1e-6), np.full(len(warp), stiffness)])
    curvature = sum(slopes.T @ slopes for slopes, _ in equations) + np.diag(prior)
    gradient = sum(slopes.T @ misses for slopes, misses in equations) + prior * np.pad(warp, (6, 0))
    return -np.linalg.solve(curvature, gradient)


def _jackknife(equations: list[tuple[Array, Array]], warp: Array) -> tuple[float, float]:
    """Twice the standard error of the position and of the angle, from leaving out each view in turn."""
    count = len(equations)
    steps = np.array([_solved(equations[:left] + equations[left + 1 :], warp) for left in range(count)])
    variances = (count - 1) * steps.var(axis=0)
    return 2 * float(np.sqrt(variances[:3].sum())), 2 * float(np.sqrt(variances[3:6].sum()))
