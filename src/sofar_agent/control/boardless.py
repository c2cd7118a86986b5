"""Gathering a fixed camera's views of the arm itself: as a person moves it, or with the arm moving itself."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from sofar_agent.control import tour
from sofar_agent.control.arm import ArmController
from sofar_agent.errors import InputError
from sofar_agent.hardware.calibration.arm_fit import MIN_POSTURES, ArmView, fit_to_arm
from sofar_agent.hardware.calibration.solve import Solution
from sofar_agent.hardware.ports import Camera, Robot, sensor_of
from sofar_agent.motion.paths.collision import CollisionWorld
from sofar_agent.motion.robots.silhouette import Silhouette
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array

TOUR_VIEWS, CANDIDATES = 12, 3000
SWING_RAD = 1.3
LOWEST_M = 0.1
"""The tool stays this far over the table."""
BORDER_SHARE = 0.08
WIDTH_PX = 640


@dataclass(eq=False)
class BoardlessCalibrator:
    robot: Robot
    arm: ArmController
    camera: Camera
    silhouette: Silhouette
    guess: Array
    """The camera's rough `camera_to_world`."""
    note: Callable[[str], None] = lambda line: None
    views: list[ArmView] = field(default_factory=list)

    def solve(self) -> Solution:
        return fit_to_arm(self.views, self.silhouette, self.guess, self.robot.workspace.table_z_m)

    def take_view(self) -> bool:
        """From where the arm is. Nothing moves."""
        self.robot.clock.sleep(tour.SETTLE_S)
        joints, frame = self.arm.port.joints(), self.camera.capture(WIDTH_PX)
        taken = (view.joints[: len(joints)] for view in self.views)
        if fault := tour.why_no_view(joints, self.arm.port.joints(), taken):
            self.note(fault)
            return False
        self.views.append(ArmView(np.append(joints, self.arm.effector.state().joints), frame))
        self.note(f"View {len(self.views)}")
        return True

    def tour(self) -> None:
        """Show the arm all over the workspace. Raises InputError if too little of that is in reach."""
        arm, start = self.arm, self.arm.joints()
        world, hand = (
            CollisionWorld(arm.model, tour.clear_table(self.robot.workspace)),
            tour.hand_as_it_is(arm),
        )
        frame = replace(self.camera.capture(WIDTH_PX), camera_to_world=self.guess)
        low, high = np.clip(
            [start - SWING_RAD, start + SWING_RAD], *arm.kinematics.model.jnt_range[: len(start)].T
        )
        postures = np.random.default_rng(0).uniform(low, high, (CANDIDATES, len(start)))
        tools = np.array([arm.kinematics.tcp_to_world(joints)[:3, 3] for joints in postures])
        free = [
            index
            for index in np.flatnonzero(self._is_in_view(tools, frame))
            if world.clearance(postures[index], hand) > tour.CLEARANCE_M
        ]
        chosen = postures[free][_far_apart(tools[free], TOUR_VIEWS)]
        moves = tour.plan_tour(arm, start, chosen[np.argsort(chosen[:, 0])], world, hand)
        if len(moves) <= MIN_POSTURES:
            raise InputError(
                "From here the arm reaches too few postures in the camera's view. Put it over the middle of "
                "the workspace, and check the camera's `pose`."
            )
        tour.run_tour(arm, "Show the camera the arm", moves, self.take_view)

    def _is_in_view(self, tools: Array, frame: Frame) -> Array:
        """Which places of the tool are over the workspace, inside the fence, and well inside the picture."""
        space, limits, lens = self.robot.workspace, self.robot.limits, frame.intrinsics
        pixels, depths = frame.project(tools)
        is_shown = np.abs(pixels / (lens.width, lens.height) - 0.5).max(axis=1) < 0.5 - BORDER_SHARE
        is_shown &= depths > sensor_of(self.camera).min_range_m + LOWEST_M
        is_allowed = np.all((tools > limits.lower_m) & (tools < limits.upper_m), axis=1)
        return is_shown & is_allowed & space.contains(tools) & (tools[:, 2] > space.table_z_m + LOWEST_M)


def _far_apart(points: Array, count: int) -> list[int]:
    """The indices of some points, each the furthest from those before it."""
    chosen: list[int] = []
    gaps = np.full(len(points), np.inf)
    for _ in range(min(count, len(points))):
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return chosen
