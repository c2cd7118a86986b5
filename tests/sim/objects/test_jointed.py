import numpy as np
import pytest
import trimesh

from sofar_agent.errors import InputError
from sofar_agent.sim import truth
from sofar_agent.sim.objects.cabinets import JOINTED_KINDS
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.sim.scenes import load_scene
from sofar_agent.spatial.poses import transform

# As in PartNet-Mobility: y is up in the meshes, a bare base link turns them, and the size is about 1.
URDF = """<?xml version="1.0" ?>
<robot name="partnet_0">
  <link name="base"/>
  <link name="link_0">
    <visual name="door">
      <origin xyz="-0.5 0 -0.4"/><geometry><mesh filename="textured_objs/face.obj"/></geometry>
    </visual>
    <visual><origin xyz="-0.9 0 0.05"/><geometry><box size="0.04 0.3 0.1"/></geometry></visual>
  </link>
  <joint name="joint_0" type="revolute">
    <origin xyz="0.5 0 0.4"/><axis xyz="0 -1 0"/><child link="link_0"/><parent link="link_1"/>
    <limit lower="-1.5" upper="0"/>
  </joint>
  <link name="link_1"><visual><geometry><mesh filename="textured_objs/body.obj"/></geometry></visual></link>
  <joint name="joint_1" type="fixed">
    <origin rpy="1.570796326794897 0 -1.570796326794897" xyz="0 0 0"/>
    <child link="link_1"/><parent link="base"/>
  </joint>
</robot>"""


def scene(tmp_path, urdf=URDF, entry="scale: 0.3"):
    (tmp_path / "textured_objs").mkdir()
    trimesh.creation.box((1, 1, 0.8)).export(tmp_path / "textured_objs/body.obj")
    corners = [(-0.5, -0.45, 0.4), (0.5, -0.45, 0.4), (0.5, 0.5, 0.4), (-0.5, 0.5, 0.4)]
    trimesh.Trimesh(corners, [(0, 1, 2), (0, 2, 3)]).export(tmp_path / "textured_objs/face.obj")
    (tmp_path / "mobility.urdf").write_text(urdf)
    (tmp_path / "scene.yaml").write_text(
        f"objects: [{{id: a, mesh: mobility.urdf, position: [0.75, 0, 0], {entry}}}]"
    )
    return load_scene(str(tmp_path / "scene.yaml"))


def test_a_urdf_stands_on_the_table_with_its_door_swung_outwards(tmp_path):
    objects = scene(tmp_path, entry="scale: 0.3, open: {link_0: 1}")
    world = truth.world_of(simulated_panda(objects, cameras=()))
    state = truth.watch(world, 0.5)["a"]
    assert state.touches == {"table"}
    assert state.shape.size == pytest.approx([0.3, 0.3, 0.24], abs=0.002)
    assert state.pose_fields()["joints"] == {"link_0": pytest.approx(1.5, abs=0.01)}
    (door,) = state.model.parts
    face = transform(world.body_to_world(world.part_bodies[0]["link_0"]), door.surfaces[0].vertices)
    assert (face[:, 0].min(), face[:, 0].max()) == pytest.approx((0.63 - 0.3 * np.sin(1.5), 0.63), abs=0.003)


@pytest.mark.parametrize("kind", ["cylinder", "capsule"])
def test_a_round_shape_is_centred_on_its_origin(tmp_path, kind):
    (boxed,) = scene(tmp_path)
    (tmp_path / "round").mkdir()
    shape = f'<{kind} radius="0.02" length="0.2"/>'
    (rounded,) = scene(tmp_path / "round", URDF.replace('<box size="0.04 0.3 0.1"/>', shape))
    box, rod = (item.model.parts[0].surfaces[1].bounds.mean(axis=0) for item in (boxed, rounded))
    assert rod == pytest.approx(box, abs=1e-4)


@pytest.mark.parametrize(
    ("old", "new", "entry", "said"),
    [
        ("", "", "scale: 2", "makes it 0.35 m"),
        ("", "", "scale: 0.3, open: {door: 1}", "Choose from: link_0"),
        ("face.obj", "gone.obj", "scale: 0.3", "gone.obj"),
        ('"revolute"', '"planar"', "scale: 0.3", "joint_0"),
        ('parent link="base"', 'parent link="link_0"', "scale: 0.3", "own ancestor"),
        ('parent link="base"', 'parent link="floor"', "scale: 0.3", "'floor', which is missing"),
        ('xyz="0 -1 0"', 'xyz="0 0 0"', "scale: 0.3", "not zero"),
        ("</robot>", "", "scale: 0.3", "not XML"),
    ],
)
def test_a_bad_urdf_or_entry_is_refused_with_its_cause(tmp_path, old, new, entry, said):
    with pytest.raises(InputError, match=said):
        scene(tmp_path, URDF.replace(old, new), entry)


@pytest.mark.parametrize("kind", JOINTED_KINDS)
def test_a_generated_part_stays_where_it_is_left(tmp_path, kind):
    (tmp_path / "s.yaml").write_text(f"objects: [{{id: a, kind: {kind}, position: [0.6, 0, 0]}}]")
    (item,) = load_scene(str(tmp_path / "s.yaml"))
    part = item.model.parts[0]
    item.opened[part.name] = 0.4
    state = truth.watch(truth.world_of(simulated_panda([item], cameras=())), 1.0)["a"]
    assert state.openings[part.name] == pytest.approx(0.4 * part.travel, abs=0.002)
