"""The Contract of `sofar run`."""

import json
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from sofar_agent import Agent
from sofar_agent.app.cli import main
from sofar_agent.motion.grasping.antipodal import AntipodalGrasper
from sofar_agent.spatial.directions import Direction

SCENE = """objects:
  - {id: a, kind: can, seed: 0, position: [0.45, 0.15, 0]}
  - {id: b, kind: box, seed: 0, position: [0.55, -0.05, 0]}
"""
TASK = "Put the can left of the box"
used = []


class Upwards:
    def predict(self, points, phrases, *, colors=None, name=None):
        used.append("orientation")
        return [Direction(np.array([0, 0, 1.0]), 1.0, True) for _ in phrases]


class Counted(AntipodalGrasper):
    def __init__(self, settings):
        used.append(f"grasper on {settings.device}")


@pytest.fixture
def sofar(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "my_plugins", sys.modules[__name__])
    (tmp_path / "scene.yaml").write_text(SCENE)

    def run(text, *flags):
        status = main(
            ["run", text, "--scene", "scene.yaml", "--detector", "support:SizeDetector", "--json", *flags]
        )
        out, err = capsys.readouterr()
        return status, json.loads(out), err

    return run


def test_the_demo_with_real_models_stands_the_bottle_left_of_the_mug(tmp_path):
    command = [
        sys.executable,
        "-m",
        "sofar_agent",
        "run",
        "Stand the bottle upright to the left of the mug",
        "--json",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    result = json.loads(done.stdout)
    bottle, mug = result["truth"]["bottle"], result["truth"]["mug"]
    assert abs(Rotation.from_quat(bottle["start"]["quat_xyzw"]).as_matrix()[2, 2]) < 0.1
    assert Rotation.from_quat(bottle["end"]["quat_xyzw"]).as_matrix()[2, 2] > 0.99
    assert 0.06 < mug["end"]["position"][1] - bottle["end"]["position"][1] < 0.22
    assert "Planner: offline" in done.stderr
    page = (tmp_path / result["report"]).read_text()
    assert all(
        words in page for words in ("Before", "After", "image/webp", "Directions of the bottle", "top up")
    )
    assert "http" not in page.replace("http-equiv", "").split("base64")[0]


def test_json_has_the_contracts_keys_and_plugins_come_by_flag(sofar):
    flags = ("--orientation", "my_plugins:Upwards", "--grasper", "my_plugins:Counted", "--device", "cpu")
    status, result, _ = sofar(TASK, *flags, "--robot", "sofar_agent.agent.builtins:panda", "--out", "here")
    assert (status, result["schema_version"], result["status"], result["run_dir"]) == (
        0,
        1,
        "success",
        "here",
    )
    assert {"message", "attempts", "model_turns", "tool_calls", "seconds"} < set(result)
    assert {"orientation", "grasper on cpu"} <= set(used)
    assert result["truth"]["a"]["start"]["position"] == pytest.approx([0.45, 0.15, 0], abs=0.001)
    assert result["truth"]["a"]["end"]["position"][1] < -0.1


def test_python_gives_the_same_fields_without_truth(sofar):
    _, fields, _ = sofar("Put the cat left of the box")
    with Agent(scene="scene.yaml", detector="support:SizeDetector") as agent:
        result = agent.run("Put the cat left of the box")
    assert set(fields) - set(result.to_dict()) == {"schema_version", "truth", "run_dir", "report"}
    assert (result.status, result.message) == (fields["status"], fields["message"])


def test_a_plan_exits_0_and_a_refusal_1(sofar):
    assert sofar(TASK, "--dry-run")[0] == 0
    status, result, _ = sofar("Sing a song")
    assert (status, result["status"]) == (1, "refused")


def test_the_viewer_flag_turns_left_around(sofar):
    _, result, _ = sofar("Put the can right of the box", "--viewer", "wrist")
    assert result["truth"]["a"]["end"]["position"][1] < -0.1


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--scene", "dsek"], "Did you mean 'desk'"),
        (["--scene", "gone.yaml"], "does not exist"),
        (["--robot", "pandas"], "Did you mean 'panda'"),
        (["--detector", "nowhere:Thing"], "cannot be loaded"),
        (["--detector", "vlm"], "needs a connected model"),
        (["--grasper", "support:SizeDetector"], "not a grasper"),
        (["--orientation", "pointso"], "--checkpoint"),
        (["--checkpoint", "gone.safetensors"], "gone.safetensors"),
        (["--viewer", "top"], "front, wrist"),
        (["--device", "gpu"], "cuda:N"),
        (["--device", "cuda:99"], "not available"),
        (["--seed", "x"], "--seed"),
        (["--out", "scene.yaml"], "is a file"),
        (["--wat"], "--wat"),
    ],
)
def test_a_bad_set_up_exits_2_with_json_and_no_traceback(sofar, flags, cause):
    status, result, err = sofar(TASK, *flags)
    assert (status, result["status"], result["schema_version"]) == (2, "refused", 1)
    assert cause in result["message"] and "Traceback" not in err


def test_a_missing_model_is_named_with_the_way_to_supply_it(sofar, monkeypatch, tmp_path):
    monkeypatch.setenv("SOFAR_NAMING_MODEL", str(tmp_path))
    status, result, _ = sofar(TASK, "--detector", "siglip")
    assert status == 2 and "SOFAR_NAMING_MODEL" in result["message"]


def test_a_key_alone_earns_only_a_hint(sofar, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-0123456789")
    _, result, err = sofar("Sing a song")
    assert result["planner"] == "offline" and "--model" in err and "sk-0123456789" not in err


def test_the_instruction_stays_text_and_an_earlier_run_is_kept(sofar, tmp_path):
    sofar("<script>alert(1)</script> [bold]", "--out", "run")
    sofar("Sing a song", "--out", "run")
    page = (tmp_path / "run/earlier-1/report.html").read_text()
    assert "&lt;script&gt;" in page and "<script>" not in page
    assert json.loads((tmp_path / "run/run.json").read_text())["format_version"] == 1


def test_help_imports_nothing_heavy():
    code = "import sys, sofar_agent.app.cli as c; c.main(['--help']); print(*sys.modules, file=sys.stderr)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stderr.split()
    assert "sofar_agent.app.cli" in loaded
    assert not {"numpy", "torch", "mujoco", "langchain_core"} & set(loaded)
