"""Jaws that are measured from a file, or made from a few numbers."""

import numpy as np
import pytest
from gripper_support import gripper_links, gripper_urdf
from pydantic import ValidationError

from sofar_agent.errors import InputError
from sofar_agent.hardware.cell_file import read_cell, shipped_cells
from sofar_agent.motion.robots import panda
from sofar_agent.motion.robots.descriptions import ArmConfig, EffectorConfig, robot_model
from sofar_agent.motion.robots.effectors import JAW_PREFIX
from sofar_agent.motion.robots.hands import clearance
from sofar_agent.motion.robots.mjcf import menagerie
from sofar_agent.motion.robots.mujoco_parts import posed, world_pose
from sofar_agent.spatial.poses import transform


@pytest.fixture
def config(tmp_path):
    def config(text, root="plate"):
        (path := tmp_path / "gripper.urdf").write_text(text)
        return EffectorConfig(file=path, root=root)

    return config


@pytest.mark.parametrize("rpy", ["0 0 0", "0 0 1.5707963", "0 1.5707963 0", "3.14159265 0 0"])
def test_swinging_fingers_are_measured_whichever_way_the_file_points_them(config, rpy):
    effector = config(gripper_urdf(rpy)).build()
    jaw = effector.hand
    assert effector.links[0].to_parent[:3, 2:] == pytest.approx(
        np.array([[0, 0], [0, 0], [1, 0.1705]]), abs=1e-6
    )
    assert jaw.max_width_m == pytest.approx(0.12 * np.sin(0.8), abs=1e-5)
    assert jaw.setback_m(jaw.max_width_m) == pytest.approx(0.06 * (1 - np.cos(0.8)), abs=1e-5)
    assert jaw.opened(0.06).joints == pytest.approx(np.pi / 6 * np.array([1, -1, 1, -1]), abs=0.001)
    assert jaw.width_m(jaw.opened(0.06).joints) == pytest.approx(0.06)


def test_a_gripper_on_the_flange_of_its_own_file_points_as_the_file_has_it(tmp_path):
    arm, approaches = read_cell(shipped_cells()["own-arm"]).arm, []
    for index, rpy in enumerate(["0 0 0", "0 1.5707963 0"]):
        text = arm.file.read_text().replace("</robot>", gripper_links(arm.flange, rpy) + "</robot>")
        (path := tmp_path / f"arm{index}.urdf").write_text(text)
        robot = robot_model(arm.model_copy(update={"file": path}), EffectorConfig(file=path, root=arm.flange))
        approaches.append(world_pose(posed(robot.make_spec().compile(), robot.home).site("tcp")))
    assert approaches[1][:3, 2] == pytest.approx(approaches[0][:3, 0], abs=1e-4)


def test_fingers_with_a_motor_each_are_opened_together(config):
    text = gripper_urdf().replace('<mimic joint="left_knuckle"/>', "")
    before, _, after = text.rpartition('<axis xyz="1 0 0"/><limit lower="0" upper="0.8"/>')
    after = after.replace('multiplier="-1"', 'multiplier="1"')
    jaw = config(f'{before}<axis xyz="-1 0 0"/><limit lower="-0.8" upper="0"/>{after}').build().hand
    assert jaw.rest.joints == pytest.approx((0.8, -0.8, -0.8, -0.8))


def test_the_franka_hand_measures_as_it_is_known_to():
    effector = EffectorConfig(file=menagerie(panda.DESCRIPTION), root="hand").build()
    assert effector.hand.max_width_m == pytest.approx(0.08, abs=0.0005)
    assert effector.links[0].to_parent[2, 3] == pytest.approx(panda.PAD_CENTRE_M, abs=0.0005)


@pytest.mark.parametrize(
    ("given", "opening_m", "setback_m"),
    [("robotiq-2f85", 0.085, 0.013), ("robotiq-hande", 0.05, 0), ({"opening_m": 0.12}, 0.12, 0)],
)
def test_its_boxes_hold_all_of_it_and_leave_the_gap_free(given, opening_m, setback_m):
    config = EffectorConfig.model_validate(given)
    robot, links = robot_model(ArmConfig(name="panda"), config), config.build().links
    jaw, model = robot.hand, robot.make_spec().compile()
    assert (jaw.max_width_m, jaw.setback_m(opening_m)) == pytest.approx((opening_m, setback_m), abs=0.0005)
    for width_m in (0.007, 0.6 * opening_m, opening_m):
        command = jaw.opened(width_m)
        data, boxes = posed(model, (*robot.home, *command.joints)), jaw.boxes(command)
        tool = world_pose(data.site("tcp"))
        for link in (link for link in links if link.name.startswith(JAW_PREFIX)):
            for solid in link.solids:
                corners = transform(world_pose(data.body(link.name)), solid.corners)
                assert max(clearance(boxes, tool, corner[None]) for corner in corners[::7]) < 0.0005
        between_pads = transform(tool, np.array([[0, width_m / 2 - 0.003, -jaw.setback_m(width_m)]]))
        assert clearance(boxes, tool, between_pads) == pytest.approx(0.003, abs=0.0005)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('name="plate"', 'name="plates"', "Did you mean 'plates'"),
        ('<mimic joint="left_knuckle" multiplier="-1"/>', "", "must <mimic> it.*left_tip"),
        ('<mimic joint="left_knuckle"/>', '<mimic joint="right_tip"/>', "not a driven joint"),
        ('type="revolute"', 'type="fixed"', "no fingers"),
        ('upper="0.8"', 'upper="0.02"', "must open by"),
        ('upper="0.8"', 'upper="45"', "look like degrees"),
    ],
)
def test_a_file_that_is_no_gripper_is_refused_with_the_cause(config, old, new, cause):
    with pytest.raises(InputError, match=cause):
        config(gripper_urdf().replace(old, new)).build()


def test_one_finger_may_be_fixed(config):
    text = gripper_urdf()
    for name in ("right_knuckle", "right_tip", "left_tip"):
        text = text.replace(f'name="{name}" type="revolute"', f'name="{name}" type="fixed"')
    jaw = config(text).build().hand
    assert jaw.boxes(jaw.rest)[3] == pytest.approx(jaw.boxes(jaw.closed)[3])
    assert jaw.max_width_m > 0.02 and jaw.aside_m(0.01) > 0.005


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"name": "robotiq-2f85", "opening_m": 0.1}, "only one of"),
        ({"file": "a.urdf"}, "needs `root`"),
        ({"opening_m": 85}, "less than or equal to 0.3"),
        ({"pad_m": (0.01, 0.01)}, "goes with `opening_m`"),
        ({"opening_m": 0.1, "finger_length_m": 0.2}, "less than `length_m`"),
        ({"kind": "suction", "opening_m": 0.1}, "goes with `kind: jaw`"),
    ],
)
def test_a_jaw_that_is_described_wrongly_is_refused(given, cause):
    with pytest.raises(ValidationError, match=cause):
        EffectorConfig.model_validate(given)
