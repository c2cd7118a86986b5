"""The camera's pose from views of the board, and how far to trust it.

A wrist camera rides on the tool and sees a board that lies still; a fixed camera sees a board that the tool
holds. Both are one problem: the camera is fixed in its *mount* frame and the board in its *holder* frame, and
the arm's kinematics give the one frame in the other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from sofar_agent.errors import InputError
from sofar_agent.hardware.calibration.board import Board, Sighting, opencv
from sofar_agent.spatial.poses import Array, invert, make_pose, transform

MIN_VIEWS = 8
MIN_SPREAD_RAD = np.radians(5)
"""About the second axis. Turns about one axis alone leave the camera's place along it unknown."""
MAX_ERROR_M, MAX_ERROR_RAD = 0.005, np.radians(1)
MAX_SCATTER_M = 0.005
OUTLIER_RATIO, OUTLIER_FLOOR_M, MAX_OUTLIER_SHARE = 3.5, 0.002, 0.25
MAX_SCALE_ERROR = 0.01
"""A print that is 1% small puts a camera 1% of its distance out."""
SIGMAS = 2.0


@dataclass(frozen=True, eq=False)
class View:
    tcp_to_world: Array
    sighting: Sighting


@dataclass(frozen=True, eq=False)
class Solution:
    camera_to_mount: Array
    """To the tool for a wrist camera, and to the world for a fixed one."""
    board_to_holder: Array | None
    """None, like `reprojection_px`, for a fit to the arm's own shape."""
    views: int
    left_out: int
    scatter_m: float
    """How far the views disagree on where the board's corners are."""
    reprojection_px: float | None
    error_m: float
    error_rad: float
    """Twice the standard error by jackknife. A fault that every view shares does not show in it."""


def solve(views: Sequence[View], board: Board, *, on_wrist: bool) -> Solution:
    """Raises InputError, with what to do, if these views do not settle the camera's pose."""
    kept = list(views)
    while True:
        _require_variety(kept)
        fit = Fit(kept, on_wrist)
        misses = fit.misses_m()
        stray = misses.max() > max(OUTLIER_RATIO * np.median(misses), OUTLIER_FLOOR_M)
        if not stray or len(kept) - 1 < (1 - MAX_OUTLIER_SHARE) * len(views):
            break
        del kept[misses.argmax()]
    scaled = Fit(kept, on_wrist, free_scale=True)
    if (scatter_m := _rms(scaled.misses_m())) > MAX_SCATTER_M:
        raise InputError(
            f"The views disagree on the board's place by {1000 * scatter_m:.0f} mm. Check that the board and "
            "the camera are fixed firmly, that the camera's `mount` is right, and that the arm's model is."
        )
    if abs(scaled.scale - 1) > max(MAX_SCALE_ERROR, 2 * SIGMAS * np.sqrt(scaled.variances()[-1])):
        raise InputError(
            f"By the arm's travel, the board's squares measure {1000 * board.square_m * scaled.scale:.1f} mm "
            f"and not {1000 * board.square_m:g} mm. Measure the print, and give --square-mm."
        )
    variances = fit.variances()
    error_rad, error_m = (SIGMAS * float(np.sqrt(part.sum())) for part in (variances[:3], variances[3:6]))
    if error_m > MAX_ERROR_M or error_rad > MAX_ERROR_RAD:
        raise InputError(
            f"The poses are too alike: they fix the camera only to {1000 * error_m:.1f} mm and "
            f"{np.degrees(error_rad):.1f}°. Add poses that are tilted further, and nearer to the camera."
        )
    left_out, scatter_m = len(views) - len(kept), _rms(misses)
    return Solution(*fit.poses, len(kept), left_out, scatter_m, fit.reprojection_px(), error_m, error_rad)


def spread_rad(views: Sequence[View]) -> float:
    """How much the tool turns about the second of its main axes of turning."""
    if len(views) < 3:
        return 0.0
    turns = Rotation.from_matrix([view.tcp_to_world[:3, :3] for view in views])
    offsets = (turns.mean().inv() * turns).as_rotvec()
    return float(np.linalg.svd(offsets, compute_uv=False)[1] / np.sqrt(len(views)))


def _require_variety(views: Sequence[View]) -> None:
    if len(views) < MIN_VIEWS:
        raise InputError(
            f"The board was seen well in {len(views)} poses, and {MIN_VIEWS} are needed. Add more."
        )
    if (spread := spread_rad(views)) < MIN_SPREAD_RAD:
        raise InputError(
            f"The poses are too alike: beyond one axis, the tool turns by only {np.degrees(spread):.1f}°. "
            "Tilt it by 20° or more, both forwards and sideways."
        )


class Fit:
    """OpenCV's closed-form answer, refined until the views agree best on where the board's corners are.

    Distances in space weigh better than pixels do, because an arm errs by more than a corner detector.
    """

    def __init__(self, views: Sequence[View], on_wrist: bool, *, free_scale: bool = False) -> None:
        self._sightings = [view.sighting for view in views]
        self._mounts = [view.tcp_to_world if on_wrist else invert(view.tcp_to_world) for view in views]
        self._start = self._closed_form()
        self._result = least_squares(
            lambda x: np.concatenate(self._offsets(x)).ravel(), np.zeros(12 + free_scale)
        )
        self.poses = self._poses(self._result.x)
        """`camera_to_mount` and `board_to_holder`."""
        self.scale = 1 + float(self._result.x[12:].sum())

    def misses_m(self) -> Array:
        return np.array([_rms(np.linalg.norm(part, axis=1)) for part in self._offsets(self._result.x)])

    def reprojection_px(self) -> float:
        camera, board = self.poses
        misses = [
            seen.intrinsics.pixels(transform(invert(mount @ camera) @ board, seen.points)) - seen.pixels
            for mount, seen in zip(self._mounts, self._sightings, strict=True)
        ]
        return _rms(np.linalg.norm(np.concatenate(misses), axis=1))

    def variances(self) -> Array:
        """Of each parameter, by leaving out one view at a time: a view's corners share their errors."""
        jacobian, ends = self._result.jac, np.cumsum([seen.points.size for seen in self._sightings])[:-1]
        parts = zip(np.split(jacobian, ends), np.split(self._result.fun, ends), strict=True)
        whole = jacobian.T @ jacobian + 1e-12 * np.eye(jacobian.shape[1])
        shifts = np.array([np.linalg.solve(whole - rows.T @ rows, rows.T @ misses) for rows, misses in parts])
        return (len(shifts) - 1) * shifts.var(axis=0)

    def _closed_form(self) -> tuple[Array, Array]:
        cv2, boards = opencv(), [seen.board_to_camera for seen in self._sightings]
        turn, offset = cv2.calibrateHandEye(
            *_turns_and_offsets(self._mounts), *_turns_and_offsets(boards), method=cv2.CALIB_HAND_EYE_PARK
        )
        # Views that contradict each other give it no rotation. The refinement then shows how badly they do.
        sound = np.isfinite(turn).all() and np.isfinite(offset).all() and np.linalg.det(turn) > 0
        camera = make_pose(turn, offset.ravel()) if sound else np.eye(4)
        return camera, self._mounts[0] @ camera @ boards[0]

    def _poses(self, x: Array) -> tuple[Array, Array]:
        camera, board = (
            start @ make_pose(Rotation.from_rotvec(step[:3]).as_matrix(), step[3:])
            for start, step in zip(self._start, (x[:6], x[6:12]), strict=True)
        )
        return camera, board

    def _offsets(self, x: Array) -> list[Array]:
        (camera, board), scale = self._poses(x), 1 + x[12:].sum()
        return [
            transform(mount @ camera, scale * transform(seen.board_to_camera, seen.points))
            - transform(board, scale * seen.points)
            for mount, seen in zip(self._mounts, self._sightings, strict=True)
        ]


def _turns_and_offsets(poses: Sequence[Array]) -> tuple[list[Array], list[Array]]:
    return [pose[:3, :3].copy() for pose in poses], [pose[:3, 3:].copy() for pose in poses]


def _rms(values: Array) -> float:
    return float(np.sqrt(np.mean(values**2)))
