"""`sofar cell new ros2`, on a robot that nobody has described to SoFar."""

import json

import numpy as np
import pytest
from gripper_support import gripper_links
from hardware.devices import ros_robot
from hardware.devices.rosbridge import Bridge

from sofar_agent.app.cli import main
from sofar_agent.hardware.cell import open_cell
from sofar_agent.hardware.cell_file import read_cell, shipped_cells
from sofar_agent.hardware.ros import survey
from sofar_agent.motion.robots.urdf_tree import UrdfTree
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import look_at, make_pose

ARM_FILE = shipped_cells()["own-arm"].with_suffix(".urdf")
DESCRIPTION = ARM_FILE.read_text().replace("</robot>", gripper_links("flange") + "</robot>")
HOME = [0, -0.4, 1.65, 0, 1.6, 0]
LENS = Intrinsics(64, 48, 60.0, 60.0, 31.5, 23.5)
FRAME = Frame("", np.zeros((48, 64, 3), np.uint8), np.ones((48, 64)), LENS, np.eye(4))
FIXED, ON_FLANGE = look_at((1, 0, 0.6), (0.4, 0, 0)), make_pose(None, (0.06, 0, 0.05))


@pytest.fixture
def bridge(monkeypatch):
    monkeypatch.setattr(survey, "PATIENCE_S", 0.5)
    bridge = Bridge()
    yield bridge
    bridge.close()


@pytest.fixture
def new(bridge, tmp_path, capsys):
    def new(*flags):
        main(["cell", "new", "ros2", str(tmp_path / "robot.yaml"), "--address", bridge.url, *flags, "--json"])
        return json.loads(capsys.readouterr().out)

    return new


def offer_an_arm(bridge, description=DESCRIPTION):
    tree = UrdfTree(ARM_FILE)
    names = tree.trunk()
    last_link = tree.last_link(names)
    edges = [
        (last_link, "flange", make_pose()),
        ("flange", "hand_optical", ON_FLANGE),
        (tree.root, "top_optical", FIXED),
    ]
    state = {"name": [*names, "left_knuckle"], "position": [*HOME, 0.8]}
    bridge.topics |= {
        "/robot_description": (survey.STRING, None, lambda: {"data": description}),
        "/joint_states": ("sensor_msgs/msg/JointState", 0.01, lambda: state),
        "/tf_static": ("tf2_msgs/msg/TFMessage", None, lambda: ros_robot.bags.transforms(*edges)[1]),
        "/arm_controller/controller_state": (
            survey.CONTROLLER_STATE,
            0.01,
            lambda: {"joint_names": names[::-1]},
        ),
    }
    bridge.actions |= dict.fromkeys(
        [ros_robot.ACTION, "/inactive/follow_joint_trajectory", ros_robot.GRIPPER]
    )
    for name in ("hand", "top"):
        ros_robot.add_camera(bridge, name, lambda: FRAME)


def test_an_arms_cell_is_written_whole_and_opens(bridge, new, tmp_path):
    offer_an_arm(bridge)
    assert new()["files"] == [str(tmp_path / "robot.yaml"), str(tmp_path / "robot.urdf")]
    cell = read_cell(tmp_path / "robot.yaml")
    assert (cell.arm.action, cell.arm.flange, list(cell.arm.home)) == (ros_robot.ACTION, "flange", HOME)
    assert (cell.effector.joint, cell.effector.closed_at, cell.effector.open_at) == ("left_knuckle", 0, 0.8)
    with open_cell(cell) as robot:
        assert robot.effector.state().joints == pytest.approx(robot.arm.model.hand.rest.joints)
        assert robot.cameras["top"].capture().camera_to_world == pytest.approx(FIXED, abs=1e-5)
        assert robot.cameras["hand"].camera_to_tcp[:3, 3] == pytest.approx((0.06, 0, 0.05 - 0.1705))
    assert bridge.commands == [] and "exists already" in new()["message"]


def test_what_cannot_be_found_is_left_blank_or_asked_for(bridge, new, tmp_path):
    mesh = '<mesh filename="package://absent/tip.stl"/>'
    offer_an_arm(bridge, DESCRIPTION.replace('<box size="0.02 0.015 0.05"/>', mesh))
    del bridge.topics["/arm_controller/controller_state"]
    assert "Choose with --action" in new()["message"]
    assert new("--action", ros_robot.ACTION)["status"] == "success"
    cell = read_cell(tmp_path / "robot.yaml")
    assert list(cell.arm.home) == HOME and cell.effector.joint is None and cell.cameras["hand"].pose is None


def test_a_bases_cell_is_written(bridge, new, tmp_path):
    ros_robot.Base(bridge, stamped=True)
    ros_robot.add_camera(bridge, "head", lambda: FRAME)
    edge = ros_robot.bags.transforms(("base_link", "head_optical", FIXED))
    bridge.topics["/tf_static"] = edge[0], None, lambda: edge[1]
    new()
    cell = read_cell(tmp_path / "robot.yaml")
    assert cell.base.stamped and cell.cameras["head"].pose.pose == pytest.approx(FIXED, abs=1e-5)


def test_a_bridge_with_no_robot_or_no_rosapi_is_refused(bridge, new):
    assert "neither an arm" in new()["message"]
    bridge.services.clear()
    assert "rosapi" in new()["message"]
