"""A run that was stopped in mid-air: its report, and its folder once a file in it is damaged."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest
from commands import sofar
from PIL import Image
from support import can_and_box, oracle_agent

from sofar_agent import InputError
from sofar_agent.app.report import write_report


def new_agent():
    return oracle_agent(can_and_box())


@pytest.fixture(scope="module")
def stopped(tmp_path_factory):
    """The folder, and what the camera saw once the run had ended."""
    folder, agent = tmp_path_factory.mktemp("stopped"), new_agent()
    agent.robot.clock.on_step.append(lambda: agent._cell.arm.is_holding and agent.stop())
    assert agent.run("Move the can 12 cm to the right", out=folder).status == "stopped"
    return folder, Image.fromarray(agent.robot.cameras["front"].capture().color)


@pytest.fixture
def folder(stopped, tmp_path):
    return shutil.copytree(stopped[0], tmp_path / "run")


def test_the_report_ends_with_a_picture_from_after_the_last_motion(stopped, folder):
    def difference(picture):
        stored = Image.open(folder / picture["file"]).resize(stopped[1].size)
        return np.abs(np.asarray(stored, float) - np.asarray(stopped[1])).mean()

    first, *_, last = json.loads((folder / "run.json").read_text())["pictures"]
    assert difference(last) < difference(first) / 2
    page = write_report(folder).read_text()
    assert 'alt="After"' in page and page.rsplit("<img alt=")[-1].startswith('"After the last motion"')


def change_rows(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


def overwrite_middle(path):
    content = path.read_bytes()
    path.write_bytes(content[:4096] + b"\xff" * 8192 + content[4096 + 8192 :])


HARMS = {
    "emptied": lambda path: path.write_bytes(b""),
    "halved": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "overwritten": overwrite_middle,
    "deleted": lambda path: path.unlink(),
}
BAD_ROWS = [
    ("journal.sqlite", "UPDATE state SET value = x'ff00' WHERE name = 'cell'"),
    ("journal.sqlite", "UPDATE state SET value = x'ff00' WHERE name LIKE 'track%'"),
    ("journal.sqlite", "UPDATE records SET record = '[]' WHERE kind = 'event'"),
    ("journal.sqlite", "UPDATE records SET record = CAST(x'ff' AS TEXT)"),
    ("journal.sqlite", "DROP TABLE records"),
    ("checkpoints.sqlite", "UPDATE checkpoints SET checkpoint = x'c1'"),
]


def assert_named(folder, name):
    """The error names the file, and the report is still made."""
    with pytest.raises(InputError, match=f"{name} is damaged"):
        new_agent().resume(folder)
    assert "can" in write_report(folder).read_text()


@pytest.mark.parametrize("harm", HARMS)
@pytest.mark.parametrize("name", ["journal.sqlite", "checkpoints.sqlite"])
def test_a_damaged_database_is_named(folder, name, harm):
    HARMS[harm](folder / name)
    assert_named(folder, name)


@pytest.mark.parametrize(("name", "statement"), BAD_ROWS)
def test_a_damaged_record_is_named(folder, name, statement):
    change_rows(folder / name, statement)
    assert_named(folder, name)


@pytest.mark.parametrize(
    "change", [{"settings": {"scene": 5}}, {"settings": []}, {"kind": "script"}, {"format_version": "one"}]
)
def test_a_damaged_job_is_named(folder, change):
    path = folder / "job.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    assert f"{path} is damaged" in sofar(f"resume {folder}", exits=2)["message"]


def test_a_job_needs_no_old_picture_and_a_finished_one_no_checkpoint(folder):
    shutil.rmtree(folder / "pictures")
    result = new_agent().resume(folder)
    assert result.status == "success" and "success" in write_report(folder).read_text()
    (folder / "checkpoints.sqlite").write_bytes(b"junk" * 100)
    assert new_agent().resume(folder) == result
