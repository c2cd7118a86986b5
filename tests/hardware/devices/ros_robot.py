"""The nodes of a ROS 2 robot behind the mock bridge: controllers, sensors, TF and a description."""

import threading
import time

import numpy as np
from hardware.devices import bags
from hardware.devices.rosbridge import ABORTED, CANCELED, SUCCEEDED

from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.mujoco_parts import world_pose
from sofar_agent.spatial.poses import UP, make_pose, quat_xyzw, spin

ACTION, GRIPPER = "/arm_controller/follow_joint_trajectory", "/gripper_controller/gripper_cmd"
FINGER, PERIOD_S, CLOCK_AHEAD_S = "finger_joint1", 0.01, 12345.0
SENSOR_TO_LINK = make_pose(spin((1, 0, 0), np.pi / 2), (0, 0, 0.1))


def ros_time():
    return time.monotonic() + CLOCK_AHEAD_S


def xyz(values):
    return dict(zip("xyz", values, strict=True))


class Arm:
    """A trajectory controller, a gripper controller and a force sensor, on a `Plant` and its `Jaws`."""

    def __init__(self, bridge, plant, jaws, model, names, last_link):
        self.bridge, self.plant, self.jaws, self.names = bridge, plant, jaws, names
        self.edges = [(last_link, "sensor", SENSOR_TO_LINK)]
        """Of TF."""
        self._kinematics, self._link = Kinematics(model), last_link
        self._cancelled, self._turn = None, threading.Lock()
        self.accepting_s = 0.0
        bridge.topics |= {
            "/joint_states": ("sensor_msgs/msg/JointState", PERIOD_S, self._joint_state),
            "/wrench": ("geometry_msgs/msg/WrenchStamped", PERIOD_S, self._wrench),
            "/tf_static": ("tf2_msgs/msg/TFMessage", None, lambda: bags.transforms(*self.edges)[1]),
        }
        bridge.actions[ACTION] = "control_msgs/action/FollowJointTrajectory", self._follow
        bridge.actions[GRIPPER] = "control_msgs/action/GripperCommand", self._grip
        bridge.services[f"{ACTION}/_action/cancel_goal"] = self._cancel

    def keys(self):
        """The cell file's, for the arm and for the effector."""
        arm = {"address": self.bridge.url, "action": ACTION, "wrench": "/wrench"}
        return arm, {"action": GRIPPER, "joint": FINGER, "closed_at": 0, "open_at": 0.04}

    def _joint_state(self):
        """Out of order, as ros2_control's are."""
        values = {**dict(zip(self.names, self.plant.joints, strict=True)), FINGER: self.jaws.width / 2}
        names = sorted(values, reverse=True)
        return {"name": names, "position": [values[name] for name in names], "velocity": [], "effort": []}

    def _wrench(self):
        with self._turn:
            link = world_pose(self._kinematics.posed(self.plant.joints).body(f"arm/{self._link}"))
        force = (link @ SENSOR_TO_LINK)[:3, :3].T @ self.plant.force
        return {"header": bags.header(ros_time(), "sensor"), "wrench": {"force": xyz(force)}}

    def _cancel(self, request):
        cancelled = self._cancelled
        if cancelled is not None:
            cancelled.set()
        return {"return_code": 0, "goals_canceling": [{}] * (cancelled is not None)}

    def _follow(self, goal):
        plant, points = self.plant, goal["trajectory"]["points"]
        if plant.fault == "protective" or goal["trajectory"]["joint_names"] != self.names:
            return 0, "Action goal was rejected"
        assert not any(points[-1]["velocities"])
        times = [
            0,
            *(
                point["time_from_start"]["sec"] + 1e-9 * point["time_from_start"]["nanosec"]
                for point in points
            ),
        ]
        path = np.array([plant.joints, *(point["positions"] for point in points)])
        time.sleep(self.accepting_s)
        cancelled = self._cancelled = threading.Event()
        plant.engage()
        try:
            for at_s in np.arange(0, times[-1] + plant.SETTLING_S, PERIOD_S):
                due = time.monotonic() + PERIOD_S
                target = np.array([np.interp(at_s, times, joint) for joint in path.T])
                if np.abs(target - plant.joints).max() > goal["path_tolerance"][0]["position"]:
                    return ABORTED, {
                        "error_code": -4,
                        "error_string": "Aborted due to path tolerance violation",
                    }
                plant.step(
                    target, (target - [np.interp(at_s - PERIOD_S, times, j) for j in path.T]) / PERIOD_S
                )
                if cancelled.wait(due - time.monotonic()):
                    return CANCELED, {"error_code": 0, "error_string": ""}
            return SUCCEEDED, {"error_code": 0, "error_string": ""}
        finally:
            self._cancelled = None
            plant.release()

    def _grip(self, goal):
        width = 2 * goal["command"]["position"]
        self.jaws.close_to(width, width == 0)
        is_stalled = self.jaws.width > width + 0.002
        return ABORTED if is_stalled else SUCCEEDED, {"stalled": is_stalled, "reached_goal": not is_stalled}


def add_camera(bridge, name, capture, period_s=0.02):
    """`capture` gives a `Frame`. Each of the three topics gets the same one, with one stamp."""
    latest, turn = [-np.inf, None], threading.Lock()

    def topic(kind, make):
        def message():
            with turn:
                if ros_time() > latest[0] + period_s:
                    latest[::-1] = capture(), ros_time()
                return make(latest[1], f"{name}_optical", latest[0])[1]

        return f"sensor_msgs/msg/{kind}", period_s, message

    def depth(frame, *header):
        return bags.image(np.rint(1000 * frame.depth).astype(np.uint16), "16UC1", *header)

    topics = {
        f"/{name}/color/image_raw": topic(
            "Image", lambda frame, *rest: bags.image(frame.color, "rgb8", *rest)
        ),
        f"/{name}/aligned_depth_to_color/image_raw": topic("Image", depth),
        f"/{name}/color/camera_info": topic(
            "CameraInfo", lambda frame, *rest: bags.info(frame.intrinsics, *rest)
        ),
    }
    bridge.topics |= topics
    return dict(zip(("color", "depth", "info"), topics, strict=True))


class Base:
    """It keeps its last velocity for ever, as a base without a time-out does."""

    def __init__(self, bridge, stamped=False):
        self.pose, self.velocity, self._at, self._turn = (
            np.zeros(3),
            np.zeros(3),
            ros_time(),
            threading.Lock(),
        )
        bridge.topics["/odom"] = "nav_msgs/msg/Odometry", PERIOD_S, self._odometry
        kind = "geometry_msgs/msg/Twist" + "Stamped" * stamped
        bridge.listeners["/cmd_vel"] = (
            kind,
            lambda message: self._steer(message["twist"] if stamped else message),
        )

    def _steer(self, twist):
        self._odometry()
        self.velocity = np.array([twist["linear"]["x"], twist["linear"]["y"], twist["angular"]["z"]])

    def _odometry(self):
        with self._turn:
            now = ros_time()
            self.pose, self._at = self.pose + spin(UP, self.pose[2]) @ self.velocity * (now - self._at), now
        turn = dict(zip("xyzw", quat_xyzw(make_pose(spin(UP, self.pose[2]))), strict=True))
        pose = {"position": xyz((*self.pose[:2], 0)), "orientation": turn}
        return {"header": bags.header(now, "odom"), "child_frame_id": "base_link", "pose": {"pose": pose}}
