"""An arm from a user's file and a short config."""

import mujoco
import numpy as np
import pytest
import trimesh
from pydantic import ValidationError

from sofar_agent.errors import InputError
from sofar_agent.motion.robots.descriptions import ArmConfig, EffectorConfig, Mount, robot_model
from sofar_agent.motion.robots.mjcf import menagerie
from sofar_agent.motion.robots.panda import panda_model
from sofar_agent.spatial.poses import UP, make_pose, shifted

HOME = (0, -0.4, 1.6, 0, 1.6, 0)
LENGTHS_M = (0.1, 0.15, 0.4, 0.15, 0.25, 0.1, 0.05)
CUP = EffectorConfig(kind="suction")


def urdf(shape='<box size="0.05 0.05 0.05"/>', rng=None):
    """Six joints, with a gripper's finger beyond the flange. `rng` sets every frame askew."""
    text = '<?xml version="1.0"?>\n<robot name="arm"><link name="flange"/><link name="finger"/>'
    for n, length in enumerate(LENGTHS_M):
        rpy = "0 0 0" if rng is None else " ".join(map(str, rng.uniform(-0.3, 0.3, 3)))
        kind = "fixed" if n == 6 else "continuous" if n == 5 else "revolute"
        text += f"""
        <link name="link{n}">
          <inertial>
            <mass value="1"/><inertia ixx=".01" iyy=".01" izz=".01" ixy="0" ixz="0" iyz="0"/>
          </inertial>
          <collision><origin xyz="0 0 {length / 2}"/><geometry>{shape}</geometry></collision>
        </link>
        <joint name="joint{n}" type="{kind}">
          <parent link="link{n}"/><child link="{"flange" if n == 6 else f"link{n + 1}"}"/>
          <origin xyz="0 0 {length}" rpy="{rpy}"/><axis xyz="{"0 0 1" if n in (0, 3, 5) else "0 1 0"}"/>
          <limit lower="-2.8" upper="2.8" effort="50" velocity="1"/>
        </joint>"""
    return text + '<joint name="j" type="fixed"><parent link="flange"/><child link="finger"/></joint></robot>'


def model_of(path, text, **config):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return robot_model(ArmConfig(**{"file": path, "flange": "flange", "home": HOME, **config}), CUP)


def pose_in(spec, joints, body=None, site="tcp"):
    model = spec.compile()
    data = mujoco.MjData(model)
    data.qpos[: len(joints)] = joints
    mujoco.mj_kinematics(model, data)
    frame = data.body(body) if body else data.site(site)
    return make_pose(frame.xmat.reshape(3, 3), frame.xpos)


@pytest.mark.parametrize("seed", range(4))
def test_a_urdf_moves_as_mujocos_own_reader_says(tmp_path, seed):
    rng = np.random.default_rng(seed)
    model, joints = model_of(tmp_path / "arm.urdf", urdf(rng=rng)), rng.uniform(-2, 2, 6)
    theirs = mujoco.MjSpec.from_file(str(tmp_path / "arm.urdf"))
    theirs.compiler.fusestatic = False
    expected = pose_in(theirs, joints, "flange") @ make_pose(None, UP * CUP.length_m)
    assert pose_in(model.make_spec(), joints) == pytest.approx(expected, abs=1e-9)
    assert model.max_speed == pytest.approx(0.8)


def test_an_mjcf_arm_keeps_its_kinematics_on_a_raised_base():
    path, joints = menagerie("universal_robots_ur5e/ur5e.xml"), (2, -2, 1.5, -1, -1.4, 0.3)
    arm = ArmConfig(file=path, flange="attachment_site", home=joints, base=Mount(position=(0, 0.1, 0.2)))
    flange = pose_in(mujoco.MjSpec.from_file(str(path)), joints, site="attachment_site")
    expected = shifted(flange, (0, 0.1, 0.2)) @ make_pose(None, UP * CUP.length_m)
    assert pose_in(robot_model(arm, CUP).make_spec(), joints) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("name", ["arm.xml", "ARM.XML", "arm.mjcf"])
def test_an_arm_saved_as_mjcf_is_the_same_arm(tmp_path, name):
    clean, spec = model_of(tmp_path / "arm.urdf", urdf()), mujoco.MjSpec.from_file(str(tmp_path / "arm.urdf"))
    spec.compiler.fusestatic = False
    spec.compile()
    model = model_of(tmp_path / name, spec.to_xml().encode("utf-8-sig"))
    assert pose_in(model.make_spec(), HOME) == pytest.approx(pose_in(clean.make_spec(), HOME), abs=1e-6)


def test_the_described_panda_is_the_simulated_one():
    described, usual = robot_model(ArmConfig.model_validate("panda"), EffectorConfig()), panda_model()
    joints = usual.home + 0.4
    assert pose_in(described.make_spec(), joints) == pytest.approx(
        pose_in(usual.make_spec(), joints), abs=1e-6
    )
    assert described.hand.boxes(usual.hand.rest) == pytest.approx(usual.hand.boxes(usual.hand.rest))


@pytest.mark.parametrize(
    "name", ["package://maker/meshes/a b.{}", "package://renamed/meshes/a b.{}", "..\\meshes\\a b.{}"]
)
@pytest.mark.parametrize("suffix", ["STL", "dae", "obj"])
def test_meshes_are_found_as_makers_name_them(tmp_path, name, suffix):
    (meshes := tmp_path / "maker/meshes").mkdir(parents=True)
    trimesh.creation.box((50, 50, 50)).export(meshes / f"a b.{suffix}", suffix.lower())
    shape = f'<mesh filename="{name.format(suffix)}" scale="0.001 0.001 0.001"/>'
    model = model_of(tmp_path / "maker/urdf/arm.urdf", urdf(shape)).make_spec().compile()
    assert model.geom_rbound[0] == pytest.approx(0.025 * np.sqrt(3), rel=1e-3)


@pytest.mark.parametrize(
    "saved",
    [
        urdf().encode("utf-8-sig"),
        urdf().encode("utf-16"),
        ("\n" + urdf()).replace("\n", "\r\n"),
        urdf().replace('ixx=".01"', 'ixx="5"').replace('<mass value="1"/>', ""),
    ],
    ids=["bom", "utf-16", "blank first line", "impossible inertia"],
)
def test_a_file_as_people_save_it_gives_the_same_arm(tmp_path, saved):
    clean, model = model_of(tmp_path / "clean.urdf", urdf()), model_of(tmp_path / "ARM.xml", saved)
    assert pose_in(model.make_spec(), HOME) == pytest.approx(pose_in(clean.make_spec(), HOME))


@pytest.mark.parametrize("limit", ["7.85", "999", "1e16"])
def test_a_joint_may_turn_more_than_once_or_without_end(tmp_path, limit):
    model = model_of(tmp_path / "arm.urdf", urdf().replace("2.8", limit))
    assert model.make_spec().joints[0].range == pytest.approx((-4, 4))


@pytest.mark.parametrize(
    ("text", "config", "message"),
    [
        ("", {}, "not XML"),
        ("<sdf/>", {}, "Give a URDF"),
        ("<mujoco><worldbody><bodie/></worldbody></mujoco>", {}, "MuJoCo cannot load"),
        (
            urdf().replace("<robot", '<robot xmlns:x="/xacro"').replace("</robot>", "<x:a/></robot>"),
            {},
            "Expand",
        ),
        (urdf().replace("collision", "note"), {}, "no collision shapes"),
        (urdf().replace("collision", "note", 6), {}, "'link1' of the arm arm has no collision shape"),
        (urdf().replace("2.8", "160"), {}, "'joint4', -160 to 160, look like degrees"),
        (urdf().replace("revolute", "prismatic").replace("2.8", "300"), {}, "look like millimetres"),
        (urdf(), {"joint_limits": [(-90, 100)] * 6}, "`joint_limits`.*look like degrees"),
        (urdf(), {"max_speed": [60] * 6}, "looks like degrees"),
        (urdf(), {"flange": "flang"}, "Did you mean 'flange'"),
        (urdf(), {"flange": "link3"}, "5 to 10 joints"),
        (urdf(), {"home": HOME[:5]}, "`home` has 5 values"),
        (urdf(), {"home": (0, -23, 92, 0, 92, 0)}, "Give radians"),
        (urdf(), {"joint_limits": [(1, 2)] * 6}, "outside its limits"),
        (urdf('<box size="0.05 0.05 2"/>'), {}, "collide"),
        (urdf('<box size="0,05 0,05 0,05"/>'), {}, "at the link 'link6'"),
        (urdf('<cylinder radius="0.02"/>'), {}, "a cylinder has no size"),
        (urdf().replace("<limit", '<mimic joint="joint0"/><limit'), {}, "mimic none"),
        (urdf('<mesh filename="gone.stl"/>'), {}, "'gone.stl' is not beside"),
        (urdf('<mesh filename="big.stl"/>'), {}, "millimetres"),
        (urdf('<mesh filename="bad.stl"/>'), {}, "bad.stl"),
        (urdf().replace('<parent link="link0"/>', '<parent link="link4"/>'), {}, "its own ancestor"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_arm_is_refused_with_its_cause(tmp_path, text, config, message):
    trimesh.creation.box((50, 50, 50)).export(tmp_path / "big.stl")
    (tmp_path / "bad.stl").write_text("not a mesh")
    with pytest.raises(InputError, match=message):
        model_of(tmp_path / "arm.xml", text, **config)


@pytest.mark.parametrize(
    ("config", "given", "message"),
    [
        (ArmConfig, "ur6", "Did you mean 'ur5'"),
        (ArmConfig, {"file": "arm.urdf"}, "needs `flange` and `home`"),
        (ArmConfig, {"name": "ur5", "hom": [0]}, "Extra inputs"),
        (EffectorConfig, {"kind": "leap", "vacuum_kpa": 30}, "goes with `kind: suction`"),
        (EffectorConfig, {"kind": "suction", "cup_diameter_m": 30}, "less than or equal"),
    ],
)
def test_a_bad_config_is_refused(config, given, message):
    with pytest.raises(ValidationError, match=message):
        config.model_validate(given)
