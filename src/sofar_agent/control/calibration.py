"""Gathering views of the calibration board: as a person moves the arm, or with the arm moving itself."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from sofar_agent.control import tour
from sofar_agent.control.arm import ArmController
from sofar_agent.errors import InputError
from sofar_agent.hardware.calibration.board import Board
from sofar_agent.hardware.calibration.solve import MIN_VIEWS, Fit, Solution, View, solve, spread_rad
from sofar_agent.hardware.ports import Camera, Robot
from sofar_agent.motion.paths.collision import CollisionWorld, PlanningState
from sofar_agent.motion.robots.hands import box_corners
from sofar_agent.spatial.poses import UP, Array, invert, make_pose, shifted, spin, transform, unit
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import Shape

NUDGE_RAD = np.radians(9)
ROUGH_SPREAD_RAD = np.radians(2)
TOUR_VIEWS = 20
TILT_RAD, ROLL_RAD = np.radians(30), np.radians(40)
DISTANCE_SHARES = (0.65, 1.0)
"""Of the first view's. Without a change of distance, a misprinted board could not be told."""
NEAREST_M = 0.28
ASIDE_SHARE = 0.12
GOLDEN = (np.sqrt(5) - 1) / 2
BOARD_MARGIN_M = 0.025


@dataclass(eq=False)
class Calibrator:
    robot: Robot
    arm: ArmController
    camera: Camera
    board: Board
    note: Callable[[str], None] = lambda line: None
    views: list[View] = field(default_factory=list)
    _postures: list[Array] = field(default_factory=list)

    @property
    def on_wrist(self) -> bool:
        return self.camera.camera_to_tcp is not None

    def solve(self) -> Solution:
        return solve(self.views, self.board, on_wrist=self.on_wrist)

    def take_view(self) -> bool:
        """From where the arm is. Nothing moves."""
        self.robot.clock.sleep(tour.SETTLE_S)
        joints, frame = self.arm.port.joints(), self.camera.capture()
        if fault := tour.why_no_view(joints, self.arm.port.joints(), self._postures):
            self.note(fault)
        elif (sighting := self.board.find(frame)) is None:
            self.note("Too little of the board is in view.")
        else:
            self._postures.append(joints)
            self.views.append(View(self.arm.kinematics.tcp_to_world(joints), sighting))
            self.note(f"View {len(self.views)}: {len(sighting.points)} corners")
            return True
        return False

    def tour(self) -> None:
        """Small turns on the spot show roughly where the camera is, and then wide ones can keep it aimed."""
        if not self.take_view():
            raise InputError(
                "The camera does not see the board. Move the arm until it sees all of it from about 40 cm, "
                "and start again."
            )
        start, tool = self.arm.joints(), self.views[0].tcp_to_world
        axes = np.vstack([np.eye(3), -np.eye(3)])
        self._visit(
            "Turn the tool a little each way", [tool @ make_pose(spin(a, NUDGE_RAD)) for a in axes], start
        )
        if spread_rad(self.views) < ROUGH_SPREAD_RAD:
            raise InputError("The board left the picture, or the arm has no room. Start from another pose.")
        camera, board = Fit(self.views, self.on_wrist).poses
        held = None if self.on_wrist else board
        self._visit(
            "Show the camera the board from many sides", list(self._wide_poses(camera, board)), start, held
        )
        if len(self.views) < MIN_VIEWS:
            raise InputError(
                f"The arm reached only {len(self.views)} views of the board. Start from another pose."
            )

    def _wide_poses(self, camera_to_mount: Array, board_to_holder: Array) -> Iterator[Array]:
        """Tool poses that tilt the board about its middle in the camera's eyes, and bring it nearer."""
        first = self.views[0].sighting.board_to_camera
        middle = transform(first, self.board.center)
        for index in range(TOUR_VIEWS):
            heading = 2 * np.pi * index / TOUR_VIEWS
            roll, near, aside = (index * GOLDEN * np.array([1, np.sqrt(2), np.sqrt(3)]) + 0.5) % 1
            distance = max(np.interp(near, (0, 1), DISTANCE_SHARES) * np.linalg.norm(middle), NEAREST_M)
            place = distance * unit(unit(middle) + ASIDE_SHARE * spin(UP, 2 * np.pi * aside)[:, 0])
            turn = spin(spin(UP, heading)[:, 0], TILT_RAD) @ spin(UP, ROLL_RAD * (2 * roll - 1))
            board_to_camera = make_pose(turn, place) @ shifted(first, -middle)
            mount_to_holder = board_to_holder @ invert(camera_to_mount @ board_to_camera)
            yield mount_to_holder if self.on_wrist else invert(mount_to_holder)

    def _visit(self, text: str, poses: list[Array], start: Array, board_to_tcp: Array | None = None) -> None:
        solved = (self.arm.kinematics.solve(pose, start) for pose in poses)
        postures = (joints for joints in solved if joints is not None)
        moves = tour.plan_tour(self.arm, start, postures, *self._world(board_to_tcp))
        tour.run_tour(self.arm, text, moves, self.take_view)

    def _world(self, board_to_tcp: Array | None) -> tuple[CollisionWorld, PlanningState]:
        model, hand = self.arm.model, tour.hand_as_it_is(self.arm)
        empty = tour.clear_table(self.robot.workspace)
        if board_to_tcp is None:
            return CollisionWorld(model, empty), hand
        edge = np.array([BOARD_MARGIN_M, BOARD_MARGIN_M, BOARD_MARGIN_M / 5])
        corners = box_corners(np.array([[-edge, 2 * self.board.center + edge]]))
        graph = empty.with_body(1, Body("board", corners, Shape.of(corners)))
        return CollisionWorld(model, graph, 1), replace(hand, object_pose=board_to_tcp, held=True)
