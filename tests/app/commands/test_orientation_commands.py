import json

import numpy as np
import pytest
import trimesh
from PIL import Image

from sofar_agent.app.cli import main
from sofar_agent.sim.generators import generate


@pytest.fixture
def sofar(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([*map(str, arguments), "--json"])
        return status, json.loads(capsys.readouterr().out)

    return run


@pytest.fixture(scope="module")
def mug():
    return trimesh.util.concatenate(generate("mug", 0, textured=False, typical=True).surfaces)


@pytest.mark.parametrize("file", ["mesh.glb", "mesh.ply", "cloud.ply", "xyz.npy", "xyzrgb.npy"])
def test_orient_reads_each_format_and_draws_its_arrows(sofar, mug, file):
    points = trimesh.sample.sample_surface(mug, 6000, seed=0)[0]
    if file.endswith(".npy"):
        np.save(file, np.hstack([points, np.full_like(points, 200)]) if "rgb" in file else points)
    else:
        (mug if "mesh" in file else trimesh.PointCloud(points)).export(file)
    status, result = sofar("orient", file, "The Handle", "top", "--name", "mug", "--picture", "arrows.png")
    assert status == 0
    assert result["directions"]["The Handle"]["vector"] == pytest.approx([-1, 0, 0], abs=0.1)
    assert result["directions"]["top"]["sure"] is True
    assert (np.asarray(Image.open("arrows.png"))[:400] == (0xD6, 0x27, 0x28)).all(axis=-1).sum() > 500


def test_raw_gives_the_same_direction(sofar, mug):
    mug.export("mug.stl")
    found = sofar("orient", "mug.stl", "top", "--raw")[1]["directions"]["top"]
    assert found["vector"] == pytest.approx([0, 0, 1], abs=0.1)


@pytest.mark.parametrize("file", ["absent.npy", "cut.npy", "objects.npy", "wide.npy", "junk.ply", "a.txt"])
def test_orient_refuses_a_bad_file(sofar, tmp_path, file):
    np.save("wide.npy", np.zeros((100, 4)))
    np.save("objects.npy", np.array([{"a": 1}]))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "wide.npy").read_bytes()[:300])
    for name in ("junk.ply", "a.txt"):
        (tmp_path / name).write_text("hello")
    status, result = sofar("orient", file, "top")
    assert status == 2
    assert file in result["message"]


def test_eval_reports_every_condition(sofar):
    status, result = sofar("eval", "orientation", "--episodes", 2, "--family", "bottle")
    assert (status, len(result["episodes"])) == (0, 2)
    assert {"single view", "jitter", "rotate", "all"} < set(result["metrics"]["conditions"])
    assert result["metrics"]["conditions"]["rotate"]["trained"]["within_5"] == 1
    assert result["metrics"]["success"] > 0.8


def test_eval_can_keep_to_the_families_that_a_recipe_leaves_out(sofar, tmp_path):
    (tmp_path / "mine.yaml").write_text("{extends: scorer, leave_out: 'mug, fork', calibrate_on: bowl}")
    result = sofar("eval", "orientation", "--left-out-of", "mine.yaml", "--condition", "rotate")[1]
    assert [episode["answers"][0]["family"] for episode in result["episodes"]] == ["mug", "fork"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("eval orientation --condition jiter", "jitter"),
        ("eval orientation --objects nowhere", "objects.json"),
        ("eval orientation --left-out-of scorer", "left-out"),
        ("data orientation --out d --family mugg", "mug"),
        ("train orientation --data d --out r --config pointso-tiny", "pointso-small"),
        ("train orientation --data d --out r --set epoch=3", "epochs"),
    ],
)
def test_a_mistyped_option_is_refused_with_a_hint(sofar, arguments, message):
    status, result = sofar(*arguments.split())
    assert status == 2
    assert message in result["message"]
