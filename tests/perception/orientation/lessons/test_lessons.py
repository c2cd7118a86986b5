"""Teaching on clouds, with the real patch model, and the folder that keeps the lessons."""

import json
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file
from scipy.spatial.transform import Rotation

import sofar_agent as sofar
from sofar_agent.agent.settings import load_settings
from sofar_agent.agent.wiring import open_lessons
from sofar_agent.app.cli import main
from sofar_agent.perception.orientation.lessons import folder as storage
from sofar_agent.perception.orientation.lessons.folder import LessonFolder, Title
from sofar_agent.perception.orientation.lessons.lesson import Lesson, Patches
from sofar_agent.perception.orientation.mesh_points import outside_points
from sofar_agent.sim.generators import generate
from sofar_agent.spatial.poses import unit

TURN = Rotation.from_rotvec((0.7, -1.9, 0.4)).as_matrix()
TITLE = Title(phrase="head", name="toy whale", size=(0.2, 0.1, 0.1), patch_model="any")


def cloud_of(kind, seed):
    model = generate(kind, seed, textured=True)
    return outside_points(model.surfaces, 15_000, np.random.default_rng(0)), model.directions


def small_lesson():
    rng = np.random.default_rng(0)
    patches = Patches(rng.normal(size=(20, 8)), rng.normal(size=(20, 3)), np.tile(np.eye(3), (20, 1, 1)))
    return Lesson.of(patches, np.eye(3)[0], np.zeros(8))


def test_a_lesson_overrules_shape_carries_to_like_things_only_and_gives_way_to_a_newer_one(tmp_path):
    def ask(cloud, phrase, lessons=tmp_path):
        settings = {"lessons": lessons, "read_print": False}
        return sofar.orient(cloud[:, :3] @ TURN.T, phrase, colors=cloud[:, 3:], **settings)[phrase]

    (shoe, ways), (like, _), (mug, _) = cloud_of("shoe", 1), cloud_of("shoe", 2), cloud_of("mug", 1)
    toe = ways["front"][0]
    assert ask(shoe, "front").sure and ask(shoe, "front").vector @ TURN @ toe > 0.9
    sofar.teach(shoe[:, :3], "front", -toe, colors=shoe[:, 3:], lessons=tmp_path)
    for cloud, phrase, way in ((shoe, "front", -toe), (shoe, "back", toe), (like, "front", -toe)):
        found = ask(cloud, phrase)
        assert found.sure and found.vector @ TURN @ way > 0.9
    taught, untaught = ask(mug, "front"), ask(mug, "front", "off")
    assert taught.confidence == untaught.confidence and np.array_equal(taught.vector, untaught.vector)

    sofar.teach(shoe[:, :3], "back", -toe, colors=shoe[:, 3:], lessons=tmp_path)
    assert [title.phrase for title in LessonFolder(tmp_path).titles().values()] == ["back"]
    assert ask(shoe, "front").vector @ TURN @ toe > 0.9


def test_a_lesson_is_read_back_as_it_was_written(tmp_path):
    folder, lesson = LessonFolder(tmp_path / "new"), small_lesson()
    folder.add(TITLE, lesson, [])
    ((path, title),) = folder.titles().items()
    assert title == TITLE
    assert folder.read(path, 8).features == pytest.approx(lesson.features, abs=0.01)
    with pytest.raises(sofar.InputError, match="do not fit"):
        folder.read(path, 9)


def test_a_damaged_or_newer_file_is_named(tmp_path):
    folder = LessonFolder(tmp_path)
    folder.add(TITLE, replace(small_lesson(), places=np.full(20, np.nan)), [])
    (path,) = folder.files()
    with pytest.raises(sofar.InputError, match="not finite"):
        folder.read(path, 8)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(sofar.InputError, match=f"{path.name} cannot be read.*Delete that file"):
        folder.titles()
    save_file({"places": unit([1.0])}, path, {"sofar_lesson": json.dumps({"format_version": 2})})
    with pytest.raises(sofar.InputError, match="version is 2"):
        folder.titles()


def test_a_full_folder_takes_only_a_replacement(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "MAX_LESSONS", 1)
    folder = LessonFolder(tmp_path)
    folder.add(TITLE, small_lesson(), [])
    with pytest.raises(sofar.InputError, match="the limit"):
        folder.add(TITLE, small_lesson(), [])
    folder.add(TITLE.model_copy(update={"phrase": "tail"}), small_lesson(), folder.files())
    assert [title.phrase for title in folder.titles().values()] == ["tail"]


def test_the_command_lists_and_forgets_in_the_user_s_data_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    folder = LessonFolder(tmp_path / "sofar" / "lessons")
    for phrase in ("head", "top"):
        folder.add(TITLE.model_copy(update={"phrase": phrase}), small_lesson(), [])
    assert open_lessons(load_settings()).taught(["head"], None) == [], "they are another model's"
    assert open_lessons(load_settings(patch_model="any")).taught(["bottom", "tail"], None) == ["bottom"]
    assert main(["lessons", "--forget", "head", "--name", "mug"]) == 0
    assert main(["lessons", "--forget", "the heads", "--name", "whale"]) == 0
    capsys.readouterr()
    assert main(["lessons", "--json"]) == 0
    assert [one["phrase"] for one in json.loads(capsys.readouterr().out)["lessons"]] == ["top"]


@pytest.mark.parametrize("vector", [(0, 0, 0), (1, 0), (np.nan, 0, 1), "up"])
def test_a_direction_that_is_none_is_refused(tmp_path, vector):
    with pytest.raises(sofar.InputError, match="three"):
        sofar.teach(np.zeros((600, 3)), "head", vector, lessons=tmp_path)
    assert not any(tmp_path.iterdir())
