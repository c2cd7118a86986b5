import json
from dataclasses import replace

import numpy as np
import pytest
from commands import sofar
from PIL import Image
from support import thing

from sofar_agent.agent.settings import load_settings
from sofar_agent.app.cli import main
from sofar_agent.errors import InputError
from sofar_agent.evals.agent import Conditions
from sofar_agent.evals.benchmarks.open6dor import episodes, official, stand_ins
from sofar_agent.evals.benchmarks.open6dor.configs import CONFIG_FILE, Config, Entry, read_entries
from sofar_agent.evals.tabletop.pool import object_pool
from sofar_agent.evals.tabletop.task import Wanted
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.sim.sensors.render import render
from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.poses import UP, spin


def config(**changes):
    return {
        "selected_obj_names": ["box", "can"],
        "init_obj_pos": [[0.55, -0.05, 0.3, 0, 0, 0, 1, *[0] * 6], [0.45, 0.15, 0.3, 0, 0, 0, 1, *[0] * 6]],
        "instruction": "Place the can to the left of the box on the table.",
        "position_tag": "left",
        **changes,
    }


def evaluate(capsys, *flags):
    assert main(["eval", "open6dor", "--episodes", "1", "--json", *map(str, flags)]) == 0
    return json.loads(capsys.readouterr().out)


def test_the_official_position_rules_keep_their_faults():
    assert official.position_passes(
        "between", np.array([0.5, 9, 0]), np.array([[0.4, -0.2, 0], [0.6, 0.2, 0]])
    )
    assert not official.position_passes(
        "between", np.array([0.5, 0, 0]), np.array([[0.5, -0.2, 0], [0.5, 0.2, 0]])
    )
    assert official.position_passes("on", np.array([9, 9, 0.3]), np.array([[0.5, 0, 0.3]]))


def test_the_official_rotation_rule_forgets_the_start_for_a_whole_rotation():
    quarter = [0, 0, 0.5**0.5, 0.5**0.5]
    task = Config(
        **config(
            init_obj_pos=[[0, 0, 0, *quarter]] * 2,
            rotation_instruction="so: as made",
            anno_target={"annotation": {"as made": {"quat": [0, 0, 0, 1], "axis": "n", "stage": 1}}},
        )
    )
    exact = spin(UP, -np.pi / 2)
    assert official.rotation_error_deg(task, exact) == pytest.approx(90)
    assert official.rotation_error_deg(task, exact, as_published=False) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize(
    ("name", "label", "eligible"),
    [
        ("mug", "handle_left", True),
        ("mug", "blade_right", False),
        ("wallet", "", False),
        ("plate", "", False),
    ],
)
def test_eligibility_needs_the_kind_the_label_and_a_fit(name, label, eligible):
    task = Config(**config(selected_obj_names=["box", name], rot_tag_detail=label))
    assert bool(stand_ins.candidates(task, object_pool(None, 0))) == eligible


def test_a_staged_task_keeps_its_layout_and_renames_its_sentence():
    entry, items = Entry("p", Config(**config())), object_pool(None, 0)
    task = stand_ins.stage(entry, stand_ins.candidates(entry.config, items), items, "t", 0, own_words=True)
    moved, reference = task.objects
    assert task.instruction == f"Place the can to the left of the {reference.item.name} on the table."
    assert moved.item.shape.moved(moved.mesh_to_world).center[:2] == pytest.approx([0.45, 0.15])


def test_a_broken_line_is_named(tmp_path):
    (tmp_path / "tasks.jsonl").write_text(json.dumps({"path": "a", "config": config()}) + '\n{"path": "b"}\n')
    with pytest.raises(InputError, match=r"line 2.*config"):
        read_entries(tmp_path)


@pytest.mark.parametrize(
    "flags", [["--setting", "perception"], ["--vary", "push,grey"], ["--vary", "paper-way"]]
)
def test_stand_ins_are_scored_both_ways(tmp_path, capsys, flags):
    (tmp_path / "tasks.jsonl").write_text(json.dumps({"path": "a", "config": config()}))
    result = evaluate(
        capsys, "--tasks", tmp_path, "--out", tmp_path / "out", "--oracle", "masks,names", *flags
    )
    assert (
        result["title"].startswith("Open6DOR tasks with stand-in objects") and "templated" in result["title"]
    )
    assert result["metrics"]["success"] == result["metrics"]["official"]["position"]["success"] == 1


def predict_published(tmp_path, capsys, **changes):
    """Returns the one episode of a published folder, and the answer that is left in it."""
    folder = tmp_path / "task_refine_pos/left/task/stamp"
    folder.mkdir(parents=True)
    (folder / CONFIG_FILE).write_text(json.dumps(config(**changes)))
    camera = simulated_panda([thing("box", 0.55, -0.05), thing("can", 0.45, 0.15)]).cameras["front"]
    posed = [(prop, camera.world.body_to_world(body)) for prop, body in camera.props]
    color, depth = render(posed, Intrinsics(1080, 720, 935.3, 935.3, 540, 360), episodes.CAMERA_TO_TABLE)
    Image.fromarray(color).save(folder / episodes.COLOR_FILE)
    np.save(folder / episodes.DEPTH_FILE, -depth)
    flags = ("--setting", "perception", "--detector", "support:SizeDetector", "--out", tmp_path / "out")
    (episode,) = evaluate(capsys, "--tasks", tmp_path, *flags)["episodes"]
    return episode, json.loads((folder / "output/result.json").read_text())


def test_a_published_folder_is_read_as_it_is_and_gets_its_result_file(tmp_path, capsys):
    episode, answer = predict_published(tmp_path, capsys)
    assert episode["success"] and episode["official"]
    assert answer["target_position"] == pytest.approx([0.55, -0.18, 0.35], abs=0.04)
    assert np.array(answer["transform_matrix"]) == pytest.approx(np.eye(3), abs=1e-6)


def test_the_answer_of_another_program_is_not_replaced(tmp_path):
    folder = tmp_path / "task_refine_pos/left/task/stamp"
    (folder / "output").mkdir(parents=True)
    (folder / CONFIG_FILE).write_text(json.dumps(config()))
    theirs = json.dumps({"target_position": [0, 0, 0], "transform_matrix": np.eye(3).tolist()})
    (folder / episodes.RESULT_FILE).write_text(theirs)
    command = f"eval open6dor --tasks {tmp_path} --setting perception --out {tmp_path}/out"
    assert "result.json is in the way" in sofar(command, exits=2)["message"]
    assert (folder / episodes.RESULT_FILE).read_text() == theirs


def test_a_rotation_that_cannot_be_measured_is_no_success(tmp_path, capsys):
    episode, _ = predict_published(tmp_path, capsys, rot_tag_detail="upright")
    assert (episode["success"], episode["official"], episode["claimed"]) == (False, False, False)
    assert episode["faults"] == ["no annotated rotation"]


def test_no_prediction_is_not_scored_as_leaving_the_object_alone():
    entry, items = Entry("p", Config(**config())), object_pool(None, 0)
    task = stand_ins.stage(entry, stand_ins.candidates(entry.config, items), items, "t", 0, own_words=False)
    already_right = replace(task, instruction="Sing", wanted=Wanted("right", 1))
    record = episodes.predict(Conditions(load_settings(), ("masks", "names")), already_right, None)
    assert (record["faults"], record["official"]) == (["no prediction"], False)


def test_the_camera_is_the_published_one():
    rows = np.array([(0, 1, 0), (-0.9028605, 0, 0.42993355), (0.42993355, 0, 0.9028605)])
    assert pytest.approx(rows * [[1], [-1], [-1]], abs=1e-5) == episodes.CAMERA_TO_TABLE[:3, :3].T
