"""The printed ChArUco board: drawing it at true size, and finding it in a picture."""

import io
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from sofar_agent.errors import InputError
from sofar_agent.hardware.real.link import sdk
from sofar_agent.outputs import write_once
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import Array, make_pose

SQUARES = (8, 6)
SQUARE_M = 0.03
"""The board then fits both A4 and Letter paper."""
MARKER_SHARE = 0.72
MIN_CORNERS = 12
MIN_LINES = 3
"""Rows and columns of corners. A narrower strip does not show how the board is tilted."""
PAGE_MM, PRINT_PX_PER_MM = (297, 210), 10


def opencv() -> Any:
    return sdk("cv2", "calibrate")


@dataclass(frozen=True, eq=False)
class Sighting:
    """The board in one picture. Its frame is x right and y down from the top left, and z into the paper."""

    points: Array
    """(N, 3) corners in the board's frame."""
    pixels: Array
    intrinsics: Intrinsics
    board_to_camera: Array


@dataclass(frozen=True)
class Board:
    square_m: float = SQUARE_M

    @property
    def size_m(self) -> Array:
        return self.square_m * np.array(SQUARES)

    @property
    def center(self) -> Array:
        return np.append(self.size_m / 2, 0)

    def pattern(self, square_px: int) -> Array:
        return self._charuco.generateImage(tuple(square_px * count for count in SQUARES))

    def corners_in(self, color: Array) -> tuple[Array, Array] | None:
        """The corners (N, 3) that a picture shows, and their pixels. None if they are too few."""
        cv2 = opencv()
        grey = cv2.cvtColor(np.ascontiguousarray(color), cv2.COLOR_RGB2GRAY)
        pixels, ids, _, _ = cv2.aruco.CharucoDetector(self._charuco).detectBoard(grey)
        if ids is None or len(ids) < MIN_CORNERS:
            return None
        points = np.asarray(self._charuco.getChessboardCorners(), float)[ids.ravel()]
        if min(len(np.unique(along)) for along in points[:, :2].T) < MIN_LINES:
            return None
        return points, pixels.reshape(-1, 2).astype(float)

    def find(self, frame: Frame) -> Sighting | None:
        if (corners := self.corners_in(frame.color)) is None:
            return None
        cv2, lens, (points, pixels) = opencv(), frame.intrinsics, corners
        matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
        found, turn, offset = cv2.solvePnP(points, pixels, matrix, None)
        return (
            Sighting(points, pixels, lens, make_pose(cv2.Rodrigues(turn)[0], offset.ravel()))
            if found
            else None
        )

    @cached_property
    def _charuco(self) -> Any:
        aruco = opencv().aruco
        markers = aruco.getPredefinedDictionary(aruco.DICT_4X4_50)
        return aruco.CharucoBoard(SQUARES, self.square_m, MARKER_SHARE * self.square_m, markers)


def write_board(path: Path) -> None:
    """Write the board as a page to print. It replaces no other file."""
    if path.suffix.lower() != ".pdf":
        raise InputError(
            f"The board is written as a PDF, which prints at true size. Name it {path.stem}.pdf."
        )
    square_mm = round(1000 * SQUARE_M)
    pattern = Image.fromarray(Board().pattern(square_mm * PRINT_PX_PER_MM))
    page = Image.new("1", (PAGE_MM[0] * PRINT_PX_PER_MM, PAGE_MM[1] * PRINT_PX_PER_MM), 1)
    left, top = (page.width - pattern.width) // 2, (page.height - pattern.height) // 2
    page.paste(pattern, (left, top))
    ImageDraw.Draw(page).text(
        (left, top + pattern.height + 5 * PRINT_PX_PER_MM),
        f"Print at 100%. The {SQUARES[0]} squares of a row must measure {SQUARES[0] * square_mm} mm.",
        font=ImageFont.load_default(3 * PRINT_PX_PER_MM),
    )
    encoded = io.BytesIO()
    page.save(encoded, "PDF", resolution=25.4 * PRINT_PX_PER_MM, creationDate=None, modDate=None)
    write_once(path, encoded.getvalue())
