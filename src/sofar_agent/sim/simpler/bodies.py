"""What SimplerEnv's source says of its two robots: their links, controllers and cameras."""

from dataclasses import dataclass

import numpy as np

from sofar_agent.spatial.poses import Array, spin


@dataclass(frozen=True, eq=False)
class Body:
    name: str
    rate_hz: int
    physics_hz: int
    control_mode: str
    """The one that the benchmark gives to every policy."""
    camera: str
    tool_link: str
    """The link whose pose an action steps."""
    tool_to_link: Array
    """The rotation of our tool frame in that link's."""
    finger_link: str
    """The end of the finger on the tool's +y."""
    head_link: str | None
    jaw_actions: tuple[float, float]
    """The finger joint's target at actions of -1 and 1, or its change where the controller takes steps."""
    grip_action: float
    lag_s: float
    """The joints' damping over their stiffness, at about the median."""
    speed_m_s: float
    swing_rad: tuple[float, ...]
    """How far each joint may go from where it starts. The WidowX's file has twice the real arm's limits."""


GOOGLE_ROBOT = Body(
    name="google_robot",
    rate_hz=3,
    physics_hz=513,
    control_mode="arm_pd_ee_delta_pose_align_interpolate_by_planner"
    "_gripper_pd_joint_target_delta_pos_interpolate_by_planner",
    camera="overhead_camera",
    tool_link="link_gripper_tcp",
    tool_to_link=np.eye(3),
    finger_link="link_finger_nail_left",
    head_link="link_head_tilt",
    jaw_actions=(-1.31, 1.31),
    grip_action=1.0,
    lag_s=0.63,
    speed_m_s=0.18,
    swing_rad=(2 * np.pi,) * 7,
)
WIDOWX = Body(
    name="widowx",
    rate_hz=5,
    physics_hz=500,
    control_mode="arm_pd_ee_target_delta_pose_align2_gripper_pd_joint_pos",
    camera="3rd_view_camera",
    tool_link="ee_gripper_link",
    tool_to_link=spin((0, 1, 0), np.pi / 2),
    finger_link="left_finger_link",
    head_link=None,
    jaw_actions=(0.014, 0.038),
    grip_action=-1.0,
    lag_s=0.25,
    speed_m_s=0.2,
    swing_rad=(1.8, 1.6, 1.6, 1.8, 1.6, 3.1),
)
BODIES = {body.name: body for body in (GOOGLE_ROBOT, WIDOWX)}
