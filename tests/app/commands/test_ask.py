"""`sofar ask` on a frame of two objects whose true shapes are known."""

import json
from dataclasses import asdict, replace

import numpy as np
import pytest
from PIL import Image
from support import can_and_box

from sofar_agent import Agent
from sofar_agent.app.cli import main
from sofar_agent.perception.photo.regions import Region
from sofar_agent.sim import truth
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.spatial.poses import look_at

DETECTOR = "support:SizeDetector"


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """The files, and the true shapes. The camera looks down, so that the arm is out of view."""
    folder, robot = tmp_path_factory.mktemp("frame"), simulated_panda(can_and_box())
    camera = replace(robot.cameras["front"], locate=lambda: look_at((0.75, 0.05, 0.55), (0.55, 0.05, 0)))
    frame = camera.capture(400)
    Image.fromarray(frame.color).save(folder / "color.png")
    np.save(folder / "depth.npy", frame.depth)
    lens = asdict(frame.intrinsics) | {"camera_to_world": frame.camera_to_world.tolist()}
    (folder / "camera.json").write_text(json.dumps(lens))
    files = {"image": folder / "color.png", "depth": folder / "depth.npy", "camera": folder / "camera.json"}
    return files, {key: item.shape for key, item in truth.snapshot(truth.world_of(robot)).items()}


def ask(capsys, files, text, out):
    flags = [word for name, path in files.items() for word in (f"--{name}", str(path))]
    code = main(["ask", text, *flags, "--detector", DETECTOR, "--out", str(out), "--json"])
    return code, json.loads(capsys.readouterr().out)


def test_a_length_comes_with_its_unit_and_the_measurement_behind_it(scene, capsys, tmp_path):
    files, shapes = scene
    code, fields = ask(capsys, files, "How far is the can from the box?", tmp_path)
    assert (code, fields["unit"], "measure" in fields["tool_calls"]) == (0, "m", True)
    assert fields["value"] == pytest.approx(
        np.linalg.norm(shapes["can"].center - shapes["box"].center), abs=0.015
    )
    assert [measurement["text"] for measurement in fields["measurements"]] == [fields["answer"]]


def test_what_cannot_be_measured_is_declined(scene, capsys, tmp_path):
    code, fields = ask(capsys, scene[0], "How heavy is the can?", tmp_path)
    assert (code, fields["status"], fields["answer"]) == (1, "refused", None)
    assert "cannot tell a thing's weight" in fields["message"]


def test_one_frame_answers_several_kinds(scene):
    files, shapes = scene
    with Agent(**files, detector=DETECTOR) as agent:
        assert agent.ask("How many objects are on the table?").value == 2
        assert agent.ask("How tall is the box?").value == pytest.approx(shapes["box"].top, abs=0.005)
        assert agent.ask("How high is the camera above the table?").value == pytest.approx(0.55, abs=0.005)
        assert agent.ask("Is the can left or right of the box?").answer.startswith("Right.")
        assert agent.ask("Is the can on the box?").answer.startswith("No.")


def test_without_depth_only_the_picture_s_own_directions_are_known(scene):
    with Agent(image=scene[0]["image"], detector=DETECTOR) as agent:
        picture = agent._cell.scene.proposer
        picture.is_segmented = True
        for row, column in ((40, 40), (200, 60)):
            mask = np.zeros((300, 400), bool)
            mask[row : row + 30, column : column + 30] = True
            picture.take_up(picture.add(Region(mask)))
        assert (
            agent.ask("Where is object 1 relative to object 2?").answer
            == "In the picture, object 1 is above object 2."
        )
        assert agent.ask("Is object 2 on the left?").answer.startswith("Yes.")
        for text in ("How far is object 1 from object 2?", "Is object 1 in front of or behind object 2?"):
            result = agent.ask(text)
            assert (result.status, result.value) == ("refused", None)
            assert "no depth" in result.message
