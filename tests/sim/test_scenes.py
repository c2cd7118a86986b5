import json

import numpy as np
import pytest
import trimesh

from sofar_agent.errors import InputError
from sofar_agent.sim import truth
from sofar_agent.sim.objects import meshes
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.sim.scenes import load_scene, scene_names

CAN = "{id: a, kind: can, position: [0.5, 0, 0]}"


def world_of(scene):
    return truth.world_of(simulated_panda(load_scene(str(scene)), cameras=()))


def write(tmp_path, text, name="scene.yaml"):
    (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return tmp_path / name


@pytest.mark.parametrize("name", scene_names())
def test_every_named_scene_rests_for_two_seconds(name):
    world = world_of(name)
    before, after = truth.snapshot(world), truth.watch(world, 2.0)
    for key in before:
        assert after[key].mesh_to_world == pytest.approx(before[key].mesh_to_world, abs=0.003)
        assert after[key].touches == {"table"}


@pytest.mark.parametrize("suffix", ["obj", "stl", "glb"])
@pytest.mark.parametrize("height", [0.0, 0.1])
def test_a_mesh_beside_the_scene_file_settles_on_the_table(tmp_path, suffix, height):
    trimesh.creation.box((0.04, 0.06, 0.08)).export(tmp_path / f"block.{suffix}")
    entry = {
        "id": 7,
        "mesh": f"block.{suffix}",
        "mass_kg": 0.2,
        "position": [0.5, 0.1, height],
        "quat_xyzw": [1, 0, 0, 1],
    }
    world = world_of(write(tmp_path, json.dumps({"objects": [entry]}), "scene.json"))
    assert truth.snapshot(world)["7"].mesh_to_world[:3, 3] == pytest.approx([0.5, 0.1, 0.03], abs=0.001)
    assert world.model.body_mass[world.bodies[0]] == pytest.approx(0.2)


def test_a_hollow_mesh_is_decomposed_once(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    trimesh.creation.annulus(0.03, 0.04, 0.03, sections=8).export(tmp_path / "ring.stl")
    notes = []
    first, second = (meshes.load_object(tmp_path / "ring.stl", note=notes.append) for _ in range(2))
    assert len(notes) == 1
    assert len(first.pieces) == len(second.pieces) > 3
    assert min(np.linalg.norm(piece.mean(axis=0)[:2]) for piece in second.pieces) > 0.02


def test_a_file_as_windows_saves_it_reads_the_same(tmp_path):
    text = "\ufeff# mine\r\nobjects:\r\n- id: no\r\n  kind: can\r\n  position: [5e-1, .1, 0]\r\n"
    (item,) = load_scene(str(write(tmp_path, text)))
    assert (item.id, item.mesh_to_world[:3, 3].tolist()) == ("no", [0.5, 0.1, 0])


def test_a_mesh_in_millimetres_is_refused_until_it_is_scaled(tmp_path):
    trimesh.creation.box((40, 60, 80)).export(tmp_path / "block.stl")
    with pytest.raises(InputError, match=r"millimetres.*scale: 0\.001"):
        world_of(write(tmp_path, "objects: [{id: a, mesh: block.stl, position: [0.5, 0, 0]}]"))
    world = world_of(
        write(tmp_path, "objects: [{id: a, mesh: block.stl, scale: 0.001, position: [0.5, 0, 0]}]")
    )
    assert truth.snapshot(world)["a"].shape.top == pytest.approx(0.08, abs=0.001)


def bottle(path, up, *, centred=False):
    """A cone 0.2 m high, with its tip along +y or +z."""
    mesh = trimesh.creation.cone(0.03, 0.2).apply_translation((0, 0, -0.1 * centred))
    mesh.vertices = mesh.vertices[:, (1, 2, 0) if up == "y" else (0, 1, 2)]
    mesh.export(path)


@pytest.mark.parametrize("centred", [False, True])
@pytest.mark.parametrize(
    ("up", "keys", "is_noted"),
    [
        ("y", {}, True),
        ("y", {"quat_xyzw": [0, 0, 1, 1]}, True),
        ("y", {"quat_xyzw": [1, 0, 0, 1]}, False),
        ("y", {"up": "y"}, False),
        ("y", {"up": "z"}, False),
        ("z", {}, False),
    ],
)
def test_a_mesh_that_lies_only_because_y_is_up_earns_a_note(tmp_path, up, keys, is_noted, centred):
    bottle(tmp_path / "bottle.glb", up, centred=centred)
    entry, notes = {"id": "a", "mesh": "bottle.glb", "position": [0.5, 0, 0]} | keys, []
    load_scene(str(write(tmp_path, json.dumps({"objects": [entry]}))), note=notes.append)
    assert ["`up: y`" in note for note in notes] == [True] * is_noted


def test_a_mesh_with_y_up_stands_when_its_entry_says_so_however_it_is_spun(tmp_path):
    bottle(tmp_path / "bottle.glb", "y")
    text = "objects: [{id: a, mesh: bottle.glb, up: y, position: [0.5, 0, 0], quat_xyzw: [0, 0, 1, 2]}]"
    assert truth.snapshot(world_of(write(tmp_path, text)))["a"].shape.top == pytest.approx(0.2, abs=0.002)


def alias_bomb():
    lines = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}' if n else 'x'] * 9)}]" for n in range(12)]
    return "\n".join([*lines, "objects: *a11"])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "keys and values"),
        ("objects: [", "line 1"),
        (b"\xff\xfeo\x00", "UTF-8"),
        ("objects: " + "[" * 50 + "]" * 50, "nests"),
        (alias_bomb(), "Unknown key"),
        ("objects: []\nobjects: []", "twice"),
        (f"objects: [{CAN}, {CAN}]", "have the id 'a'"),
        (f"objects: [{CAN}, {CAN.replace('a,', 'b,')}]", "overlap"),
        (f"objects: [{CAN.replace('position', 'postion')}]", "Did you mean 'position'"),
        (f"objects: [{CAN.replace('can', 'botle')}]", "Did you mean 'bottle'"),
        (f"objects: [{CAN.replace('0.5', '500')}]", "millimetres"),
        (f"objects: [{CAN.replace('0.5', '2')}]", "fell off"),
        (f"objects: [{CAN.replace('0.5', 'nan')}]", "finite"),
        (f"objects: [{CAN.replace('}', ', quat_xyzw: [0, 0, 0, 0]}')}]", "must not be zero"),
        (f"objects: [{CAN.replace('}', ', up: y}')}]", "`up` goes with `mesh`"),
        (f"objects: [{CAN.replace('kind: can', 'mesh: gone.obj')}]", "does not exist"),
        (f"objects: [{CAN.replace('kind: can', 'mesh: cut.glb')}]", "broken or cut off"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_broken_scene_is_refused_with_its_cause(tmp_path, text, cause):
    write(tmp_path, trimesh.creation.box().export(file_type="glb")[:200], "cut.glb")
    with pytest.raises(InputError, match=cause):
        world_of(write(tmp_path, text))


def test_a_byte_order_mark_costs_a_mesh_no_vertex_and_no_colour(tmp_path):
    write(tmp_path, "newmtl red\nKd 1 0 0\n", "paint.mtl")
    text = "\ufeffv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nmtllib paint.mtl\nusemtl red\nf 1 2 3\n"
    (surface,) = meshes.read_surfaces(write(tmp_path, text, "corner.obj"))
    assert surface.triangles.tolist() == [[[0, 0, 0], [1, 0, 0], [0, 1, 0]]]
    assert surface.visual.material.main_color.tolist() == [255, 0, 0, 255]
