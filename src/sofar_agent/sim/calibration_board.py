"""A printed board in a simulated cell, seen with the faults that spoil a real calibration."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.transform import Rotation

from sofar_agent.hardware.calibration.board import SQUARES, Board, opencv
from sofar_agent.hardware.ports import Camera, Robot
from sofar_agent.sim.robots.actuators import SimArm
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import UP, Array, invert, make_pose, shifted, spin, transform, unit

SQUARE_PX, MARGIN_PX, SUPERSAMPLING = 80, 40, 2
INK, PAPER = 35, 215
BLUR_PX, GREY_NOISE = 0.7, 4.0
FOCAL_ERROR, CENTRE_ERROR_PX, PRINT_ERROR = 0.001, 1.0, 0.0005
"""One standard deviation of each. They are the same in every view, so no number of views removes them."""
ARM_ERROR_M, ARM_ERROR_RAD = 0.0003, np.radians(0.03)
"""On each axis and in each view: how far the tool is from where its joints say."""
PAPER_M = 0.001
HELD_OUT_M = 0.04


@dataclass(frozen=True, eq=False)
class BoardCamera:
    camera: Camera
    board: Board
    board_to_world: Callable[[], Array]
    tcp_to_world: Callable[[], Array]
    lens_error: Array
    """Of the focal length as a share, and of the centre in pixels."""
    noise: float
    rng: np.random.Generator

    @property
    def camera_to_tcp(self) -> Array | None:
        return self.camera.camera_to_tcp

    def capture(self, width: int | None = None) -> Frame:
        frame, tool = self.camera.capture(width), self.tcp_to_world()
        turn, offset = self.noise * self.rng.normal(0, [[ARM_ERROR_RAD], [ARM_ERROR_M]], (2, 3))
        slip = tool @ make_pose(Rotation.from_rotvec(turn).as_matrix(), offset) @ invert(tool)
        color = _drawn(frame, self.board, invert(frame.camera_to_world) @ slip @ self.board_to_world())
        color = opencv().GaussianBlur(color, (0, 0), BLUR_PX)
        color += self.noise * GREY_NOISE * self.rng.standard_normal((*color.shape[:2], 1), np.float32)
        lens, (focal, right, down) = frame.intrinsics, self.lens_error
        stated = replace(
            lens, fx=lens.fx * (1 + focal), fy=lens.fy * (1 + focal), cx=lens.cx + right, cy=lens.cy + down
        )
        return replace(frame, color=np.clip(color, 0, 255).astype(np.uint8), intrinsics=stated)


def with_board(robot: Robot, name: str, board: Board, noise: float, seed: int) -> Robot:
    """The board lies on the table for a wrist camera, and is fixed to the tool for any other."""
    arm, camera, rng = robot.arm, robot.cameras[name], np.random.default_rng(seed)
    assert isinstance(arm, SimArm)
    printed = Board(board.square_m * (1 + noise * rng.normal(0, PRINT_ERROR)))
    eye, tool, centred = (
        camera.capture(1 << 4).camera_to_world,
        arm.tcp_to_world(),
        make_pose(None, -printed.center),
    )
    if camera.camera_to_tcp is not None:
        ahead = eye[:3, 3] - eye[:3, 2] * (eye[2, 3] - PAPER_M) / min(eye[2, 2], -0.5)
        face_up = spin(UP, rng.uniform(-np.pi, np.pi)) @ spin((1, 0, 0), np.pi)
        lying = make_pose(face_up, (*(ahead[:2] + rng.uniform(-0.03, 0.03, 2)), PAPER_M)) @ centred

        def board_to_world() -> Array:
            return lying
    else:
        facing = make_pose(eye[:3, :3] @ spin(rng.normal(size=3), 0.1), tool[:3, 3])
        # It hangs below the tool as the camera sees it, and a little in front, so that the hand hides none.
        out = unit(eye[:3, 3] - tool[:3, 3]) * HELD_OUT_M + eye[:3, 1] * (printed.size_m[1] / 2 + HELD_OUT_M)
        held = invert(tool) @ shifted(facing, out) @ centred

        def board_to_world() -> Array:
            return arm.tcp_to_world() @ held

    lens_error = noise * rng.normal(0, (FOCAL_ERROR, CENTRE_ERROR_PX, CENTRE_ERROR_PX))
    seeing = BoardCamera(camera, printed, board_to_world, arm.tcp_to_world, lens_error, noise, rng)
    return replace(robot, cameras={name: seeing})


def _drawn(frame: Frame, board: Board, board_to_camera: Array) -> Array:
    cv2, lens, color = opencv(), frame.intrinsics, frame.color.astype(np.float32)
    page = np.pad(INK + board.pattern(SQUARE_PX) / 255 * (PAPER - INK), MARGIN_PX, constant_values=PAPER)
    edges_px = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (SQUARE_PX * np.array(SQUARES) + 2 * MARGIN_PX)
    corners = transform(
        board_to_camera, np.pad((edges_px - MARGIN_PX) * board.square_m / SQUARE_PX, ((0, 0), (0, 1)))
    )
    normal = board_to_camera[:3, 2]
    if corners[:, 2].min() <= 0 or normal @ corners[0] <= 0:
        return color
    fine = lens.resized(SUPERSAMPLING * lens.width)
    warp = cv2.getPerspectiveTransform(
        (edges_px - 0.5).astype(np.float32), fine.pixels(corners).astype(np.float32)
    )
    layers = np.dstack([page, np.ones_like(page)]).astype(np.float32)
    warped = cv2.warpPerspective(layers, warp, (fine.width, fine.height))
    grey, cover = cv2.resize(warped, (lens.width, lens.height), interpolation=cv2.INTER_AREA).transpose(
        2, 0, 1
    )
    rows, columns = np.nonzero(cover)
    depths, behind = normal @ corners[0] / (lens.rays(columns, rows) @ normal), frame.depth[rows, columns]
    shown = (behind == 0) | (depths < behind + 5 * PAPER_M)
    at = rows[shown], columns[shown]
    color[at] = color[at] * (1 - cover[at][:, None]) + grey[at][:, None]
    return color
