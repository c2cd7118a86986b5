"""Calibration in simulation, where each camera's true pose is known."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from sofar_agent.control.calibration import Calibrator
from sofar_agent.errors import InputError, SofarError
from sofar_agent.hardware.calibration.board import Board
from sofar_agent.hardware.calibration.solve import Solution
from sofar_agent.hardware.cell_file import Cell, CellEffector, as_mount
from sofar_agent.motion.paths.timing import time_corners
from sofar_agent.sim.calibration_board import with_board
from sofar_agent.sim.robots.cell import simulated_cell
from sofar_agent.spatial.poses import UP, Array, invert, look_at, make_pose, rotation_angle, spin

GOOD_M, GOOD_RAD = 0.003, np.radians(0.5)
MOUNTS = ("wrist", "fixed")
BODIES = (("panda", "jaw"), ("ur5", "suction"))
START_HEIGHT_M = 0.38
"""Of a wrist camera, or of the tool that holds the board."""
MOUNTING_M, MOUNTING_RAD = 0.01, np.radians(6)


def rehearsal(
    cell: Cell, camera: str, board: Board, *, noise: float, seed: int, note: Callable[[str], None]
) -> tuple[Calibrator, Array]:
    """A simulated cell set up as a person would leave it, and the camera's true pose on its mount."""
    robot = simulated_cell(cell, [], calibrated=False)
    mount, driver = robot.cameras[camera].camera_to_tcp, Calibrator.driver_for(robot)
    down = driver.tcp_to_world()[:3, :3]
    offset = 0 if mount is None else down @ mount[:3, 3]
    start = make_pose(down, robot.workspace.center + UP * START_HEIGHT_M - offset)
    joints = next(driver.kinematics.solutions(start, driver.joints()), None)
    if joints is None:
        raise InputError(
            f"The arm cannot reach {START_HEIGHT_M} m over the middle of the workspace. Move either."
        )
    driver.follow(time_corners(driver.arm.model, np.array([driver.joints(), joints])))
    truth = robot.cameras[camera].capture(16).camera_to_world if mount is None else mount
    robot = with_board(robot, camera, board, noise, seed)
    return Calibrator(robot, driver, robot.cameras[camera], board, note), truth


def true_error(solution: Solution, truth: Array) -> tuple[float, float]:
    """In metres and radians."""
    gap = invert(truth) @ solution.camera_to_mount
    return float(np.linalg.norm(gap[:3, 3])), rotation_angle(gap)


def run_episode(seed: int, index: int, noise: float) -> dict[str, Any]:
    rng = np.random.default_rng([seed, index])
    mount, (arm, kind) = MOUNTS[index % 2], BODIES[index // 2 % 2]
    effector = CellEffector.model_validate(kind)
    cameras = {mount: {"mount": mount, "pose": as_mount(_random_pose(mount, effector, rng))}}
    cell = Cell.model_validate({"arm": arm, "effector": effector, "cameras": cameras}).at(Path("random.yaml"))
    record: dict[str, Any] = {"id": index, "mount": mount, "arm": arm}
    try:
        calibrator, truth = rehearsal(
            cell, mount, Board(), noise=noise, seed=int(rng.integers(2**31)), note=lambda line: None
        )
        calibrator.tour()
        solution = calibrator.solve()
    except SofarError as error:
        return record | {"success": False, "message": str(error)}
    miss_m, miss_rad = true_error(solution, truth)
    return record | {
        "success": bool(miss_m <= GOOD_M and miss_rad <= GOOD_RAD),
        "true_error_m": miss_m,
        "true_error_rad": miss_rad,
        "error_m": solution.error_m,
        "error_rad": solution.error_rad,
        "views": solution.views,
    }


def summarise(records: list[dict[str, Any]]) -> dict[str, Any]:
    def figures(chosen: list[dict[str, Any]]) -> dict[str, Any]:
        solved = [record for record in chosen if "views" in record]
        errors = {
            f"{name}_{key}": float(measure([record[key] for record in solved]))
            for key in ("true_error_m", "true_error_rad") * bool(solved)
            for name, measure in (("median", np.median), ("max", np.max))
        }
        successes = sum(record["success"] for record in chosen)
        return {"success": successes / len(chosen), "successes": successes, "episodes": len(chosen), **errors}

    by_mount = {mount: [record for record in records if record["mount"] == mount] for mount in MOUNTS}
    return figures(records) | {"tracks": {mount: figures(some) for mount, some in by_mount.items() if some}}


def _random_pose(mount: str, effector: CellEffector, rng: np.random.Generator) -> Array:
    if mount == "wrist":
        askew = spin(rng.normal(size=3), rng.uniform(0, MOUNTING_RAD))
        return effector.build().camera_to_tcp @ make_pose(askew, rng.uniform(-MOUNTING_M, MOUNTING_M, 3))
    middle, heading = np.array([0.5, 0, 0.1]), spin(UP, rng.uniform(-1.3, 1.3))[:, 0]
    eye = middle + heading * rng.uniform(0.6, 0.8) + UP * rng.uniform(0.45, 0.65)
    return look_at(eye, middle + rng.uniform(-0.04, 0.04, 3))
