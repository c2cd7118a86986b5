"""A write fails at some point of a run, and the folder is then resumed by another agent."""

import errno
import os
import sqlite3
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from support import can_and_box, centers, oracle_agent, true_state

from sofar_agent.errors import WriteError

SHIFT = "Move the can 12 cm to the right"
SEED = int(os.environ.get("WRITE_FAULTS_SEED", 0))
"""Another seed fails other writes."""


class Disk:
    """Lists each commit and each file written under a folder, and fails from a chosen one on."""

    def __init__(self, monkeypatch, root):
        self.root = root
        self.mend()
        disk, connect, write_bytes, mkdir = self, sqlite3.connect, Path.write_bytes, Path.mkdir

        class Connection(sqlite3.Connection):
            def __init__(self, path, *places, **options):
                super().__init__(path, *places, **options)
                self.path, self.kind = Path(path), "other"

            def execute(self, sql, values=()):
                if "INTO journal" in sql:
                    self.kind = values[2]
                if sql == "VACUUM":
                    self.fail_if_due()
                return super().execute(sql, values)

            def executescript(self, script):
                self.fail_if_due()
                return super().executescript(script)

            def commit(self):
                if self.in_transaction:
                    self.fail_if_due()
                super().commit()

            def __exit__(self, error, *_):
                self.rollback() if error else self.commit()

            def fail_if_due(self):
                kind, self.kind = self.kind, "other"
                if disk.fails(self.path, f"{self.path.name} {kind}"):
                    self.rollback()
                    raise sqlite3.OperationalError("database or disk is full")

        def write_half(path, content):
            if disk.fails(path, path.name.lstrip("0123456789")):
                write_bytes(path, content[: len(content) // 2])
                raise OSError(errno.ENOSPC, "No space left on device")
            return write_bytes(path, content)

        def make_folder(path, *options, **keywords):
            if not path.exists() and disk.fails(path, "folder"):
                raise OSError(errno.ENOSPC, "No space left on device")
            mkdir(path, *options, **keywords)

        monkeypatch.setattr(sqlite3, "connect", partial(connect, factory=Connection))
        monkeypatch.setattr(Path, "write_bytes", write_half)
        monkeypatch.setattr(Path, "mkdir", make_folder)

    def mend(self):
        self.writes, self.failing, self.on_fault = [], range(0), lambda: None

    def fails(self, path, kind):
        if not path.is_relative_to(self.root):
            return False
        self.writes.append(kind)
        number = len(self.writes) - 1
        if self.failing and number == self.failing[0]:
            self.on_fault()
        return number in self.failing


@pytest.fixture
def disk(monkeypatch, tmp_path):
    return Disk(monkeypatch, tmp_path / "runs")


def new_agent():
    return oracle_agent(can_and_box())


def fail_and_resume(disk, work, folder, failing):
    """Do the work with some writes failing. Returns the agent that finished it, and the result."""
    agent, fault_s = new_agent(), []
    start_s, agent._engine.films = agent.robot.clock.now(), True
    disk.mend()
    disk.failing, disk.on_fault = failing, lambda: fault_s.append(agent.robot.clock.now())
    kind = None
    try:
        work(agent, folder)
    except WriteError as error:
        kind = disk.writes[failing[0]]
        assert str(disk.root) in str(error), kind
        # Simulated time passes only while the robot moves. LangGraph hears of its own failures later.
        assert agent.robot.clock.now() == fault_s[0] or kind.startswith("checkpoints"), kind
    disk.mend()
    assert not list(folder.rglob("*.draft")), kind
    if not (folder / "job.json").exists():
        assert agent.robot.clock.now() == start_s
        return agent, work(agent, folder)
    agent = new_agent()
    return agent, agent.resume(folder)


def draw_faults(writes, kinds, first=0):
    """Draw a write of each kind. The disk fails only there, or stays full from there on."""
    rng = np.random.default_rng(SEED)
    for kind in kinds:
        number = int(rng.choice([n for n in range(first, len(writes)) if writes[n] == kind]))
        yield range(number, rng.choice([number + 1, 10**6]))


def test_a_run_resumes_whichever_kind_of_write_fails(disk):
    """Nothing moves in this run, so it can afford every file, and the making of the folder."""

    def refuse(agent, folder):
        return agent.run("Sing a song", out=folder)

    expected = refuse(new_agent(), disk.root / "whole")
    for failing in list(draw_faults(disk.writes, sorted(set(disk.writes)))):
        number = failing[0]
        _, result = fail_and_resume(disk, refuse, disk.root / str(number), failing)
        assert (result.status, result.message) == (expected.status, expected.message), number


@pytest.mark.episodes
def test_a_script_moves_its_object_once_after_a_failed_write(disk, tmp_path):
    """The write fails after the first motion has begun."""
    (script := tmp_path / "steps.txt").write_text(SHIFT)

    def shift(agent, folder):
        return agent.run_script(script, out=folder)

    agent = new_agent()
    start, agent._engine.films = centers(agent), True
    shift(agent, disk.root / "whole")
    first = disk.writes.index("journal.sqlite begun")
    kinds = ["journal.sqlite releasing", "journal.sqlite other", "animation.webp.sofar.draft"]
    for kind, failing in zip(kinds, list(draw_faults(disk.writes, kinds, first)), strict=True):
        agent, result = fail_and_resume(disk, shift, disk.root / str(failing[0]), failing)
        assert result.status == "success", (kind, failing, result.message)
        assert centers(agent) - start == pytest.approx(np.array([[0, 0.12, 0], [0, 0, 0]]), abs=0.015), kind
        assert true_state(agent)["can"].touches == {"table"}
        assert [goal.met for goal in result.goals] == [True], kind
