"""A command replaces or moves only what it wrote."""

import re
from importlib.util import find_spec

import pytest
from commands import sofar
from PIL import Image

from sofar_agent.agent.job_folder import JobFolder, Order
from sofar_agent.errors import InputError
from sofar_agent.hardware.calibration.stored import calibration_path
from sofar_agent.hardware.cell_file import read_cell
from sofar_agent.outputs import write_picture

OWN = b'{"mine": true}'
EVAL = "eval rearrange --episodes 1 --oracle masks,names,orientation"


def plant(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(OWN)


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def start_job(folder):
    JobFolder(folder, Order(kind="run", settings={})).close()


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *(("perceive photo.png", name) for name in ("scene_graph.json", "picture.png", "cloud.ply")),
        *((EVAL, name) for name in ("index.html", "settings.json", "episodes.jsonl", "runs/000/run.json")),
        ("data orientation --count 2 --family mug", "00000.npy"),
        ("data dialogues --count 1", "scenes/mine.jpg"),
        ("eval labels --episodes 3 --estimate", "journal.jsonl"),
        ("eval labels --episodes 3 --estimate", "views/mine.jpg"),
    ],
)
def test_a_command_refuses_a_folder_with_a_file_in_its_way(tmp_path, command, name):
    plant(tmp_path, name)
    assert str(tmp_path) in sofar(f"{command} --out {tmp_path}", exits=2)["message"]
    assert files_in(tmp_path) == {name: OWN}


@pytest.mark.parametrize(
    "names",
    [("run.json", "pictures/000.jpg"), ("job.json",), ("report.html",), ("journal.sqlite",), (".lock",)],
)
def test_a_run_refuses_a_folder_with_a_file_in_its_way(tmp_path, names):
    plant(tmp_path, *names)
    with pytest.raises(InputError, match=f"{names[0]} is in the way"):
        start_job(tmp_path)
    assert files_in(tmp_path) == dict.fromkeys(names, OWN)


def test_an_earlier_run_is_set_aside_without_the_files_that_were_put_among_its_own(tmp_path):
    start_job(tmp_path)
    ours, theirs = ["pictures/000.jpg", "steps/001/report.html"], ["pictures/cat.jpg", "steps/plan.txt"]
    plant(tmp_path, *ours, *theirs)
    start_job(tmp_path)
    assert set(files_in(tmp_path / "earlier-1")) == {*ours, "job.json", "journal.sqlite"}
    assert files_in(tmp_path).keys() >= set(theirs)


@pytest.mark.skipif(find_spec("accelerate") is None, reason="the train extra is absent")
@pytest.mark.parametrize("name", ["model.safetensors", "history.jsonl"])
def test_training_refuses_a_folder_with_a_file_in_its_way(tmp_path, name):
    plant(tmp_path, name)
    message = sofar(f"train orientation --data nowhere --device cpu --out {tmp_path}", exits=2)["message"]
    assert f"{name} is in the way" in message and files_in(tmp_path) == {name: OWN}


@pytest.mark.parametrize("name", ["front.png", "front.jpg"])
def test_a_picture_replaces_only_one_of_ours(tmp_path, name):
    path = tmp_path / name
    for colour in ("red", "blue"):
        write_picture(path, Image.new("RGB", (2, 2), colour))
    assert Image.open(path).getpixel((0, 0)) == pytest.approx((0, 0, 255), abs=3)
    Image.new("RGB", (2, 2)).save(path)
    with pytest.raises(InputError, match="is in the way"):
        write_picture(path, Image.new("RGB", (2, 2)))


def test_orient_leaves_a_picture_that_it_did_not_draw(tmp_path):
    plant(tmp_path, "mug.png")
    message = sofar(f"orient mug.ply top --picture {tmp_path}/mug.png", exits=2)["message"]
    assert "mug.png is in the way" in message and files_in(tmp_path) == {"mug.png": OWN}


@pytest.mark.skipif(find_spec("cv2") is None, reason="OpenCV is absent")
def test_calibrate_replaces_only_its_own_board_and_calibration(tmp_path):
    for _ in range(2):
        sofar(f"calibrate --board {tmp_path}/board.pdf")
    sofar(f"cell new panda {tmp_path}/cell.yaml")
    (tmp_path / "cell.yaml").write_text(
        re.sub(r"driver: \w+", "driver: sim", (tmp_path / "cell.yaml").read_text())
    )
    cell = read_cell(tmp_path / "cell.yaml")
    camera = next(iter(cell.cameras))
    plant(tmp_path, "board.pdf", calibration_path(cell, camera).name)
    before = files_in(tmp_path)
    for flags in (f"--board {tmp_path}/board.pdf", f"{cell.path} --camera {camera}"):
        assert "is in the way" in sofar(f"calibrate {flags}", exits=2)["message"]
    assert files_in(tmp_path) == before
