"""An exception that nothing catches stands in for a kill. `sofar eval kills` uses real ones."""

import json
import sqlite3

import numpy as np
import pytest
from support import can_and_box, centers, oracle_agent, true_state

from sofar_agent import InputError
from sofar_agent.agent.agent import Agent
from sofar_agent.agent.job_folder import read_order
from sofar_agent.errors import TrackingError
from sofar_agent.memory.store import Store

TASK = "Move the can 12 cm to the right"


class Killed(BaseException):
    pass


def kill_after(agent, event, delay_s):
    """So long after the journal's first such entry, in simulated time."""
    world, due = agent.robot.clock, []

    def watch():
        if not due and event in [entry["event"] for entry in agent._engine._kept[0].store.journal()]:
            due.append(world.now() + delay_s)
        if due and world.now() >= due[0]:
            raise Killed

    world.on_step.append(watch)


@pytest.mark.parametrize(
    ("event", "delay_s", "attempts"), [("gripping", 0.5, 2), ("gripping", 2.6, None), ("releasing", 0.1, 1)]
)
def test_a_killed_run_resumes_and_moves_its_object_once(tmp_path, event, delay_s, attempts):
    agent = oracle_agent(can_and_box())
    start = centers(agent)
    kill_after(agent, event, delay_s)
    with pytest.raises(Killed):
        agent.run(TASK, out=tmp_path)
    before = Store(tmp_path).journal()

    agent = oracle_agent(can_and_box())
    result = agent.resume(tmp_path)
    assert result.status == "success" and attempts in (None, result.attempts)
    assert centers(agent) - start == pytest.approx(np.array([[0, 0.12, 0], [0, 0, 0]]), abs=0.015)
    assert true_state(agent)["can"].touches == {"table"}
    assert Store(tmp_path).journal()[: len(before)] == before
    assert result.tool_calls.count("compute_transform") == 1

    again = oracle_agent(can_and_box())
    assert again.resume(tmp_path) == result
    assert centers(again) == pytest.approx(centers(agent), abs=0.002)


def test_a_lost_link_leaves_a_script_resumable_from_its_step(tmp_path):
    (script := tmp_path / "steps.txt").write_text(f"Where is the box?\n{TASK}\n")
    agent = oracle_agent(can_and_box())
    follow = agent.robot.arm.follow

    def drop_the_link(*arguments):
        if agent._cell.arm.attached is not None:
            raise TrackingError("The link to the arm was lost.")
        follow(*arguments)

    agent.robot.arm.follow = drop_the_link
    result = agent.run_script(script, out=tmp_path / "run")
    assert (result.status, result.resumable) == ("failed", True)
    script.unlink()
    result = oracle_agent(can_and_box()).resume(tmp_path / "run")
    assert [step.status for step in result.steps] == ["success", "success"]
    assert result.tool_calls.count("recall") == 1


def test_a_folder_keeps_no_key_and_a_newer_or_foreign_one_is_refused(tmp_path):
    secret = "sk-" + "x" * 20
    oracle_agent(can_and_box(), api_key=secret).run("Wash the can", out=tmp_path)
    assert not any(secret.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    with pytest.raises(InputError, match="not the one that this run began with"):
        oracle_agent([]).resume(tmp_path)
    sqlite3.connect(tmp_path / "journal.sqlite").execute("PRAGMA user_version = 9").connection.close()
    with pytest.raises(InputError, match="format version 9"):
        oracle_agent(can_and_box()).resume(tmp_path)
    (tmp_path / "job.json").write_text(json.dumps({"format_version": 2}))
    with pytest.raises(InputError, match="format version 2"):
        Agent.from_folder(tmp_path)
    with pytest.raises(InputError, match="holds no job"):
        Agent.from_folder(tmp_path / "elsewhere")


@pytest.mark.parametrize(
    ("stored", "sam_model"),
    [({}, "facebook/sam-vit-base"), ({"sam_model": "mine"}, "mine"), ({"sensors": "ideal"}, None)],
)
def test_a_folder_that_names_no_sensors_keeps_the_first_sam(tmp_path, stored, sam_model):
    (tmp_path / "job.json").write_text(json.dumps({"format_version": 1, "kind": "run", "settings": stored}))
    assert read_order(tmp_path).settings.get("sam_model") == sam_model
