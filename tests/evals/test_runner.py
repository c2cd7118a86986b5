import json
import os

import pytest

from sofar_agent.app.cli import main
from sofar_agent.errors import InputError
from sofar_agent.evals.benchmark import AgentBenchmark
from sofar_agent.evals.compare import compare
from sofar_agent.evals.metrics import rate, summarise
from sofar_agent.evals.records import Task
from sofar_agent.evals.runner import Workers, run_tasks

TASKS = [Task(str(n), "position", f"task {n}") for n in range(4)]


def outcome(success):
    return {"success": success, "claimed": True, "stage": "grasp", "status": "failed", "seconds": {}}


def run(folder, play, settings=None, workers=1):
    return run_tasks(TASKS, play, settings or {"seed": 0}, folder, Workers(workers), lambda record: None)


class KillsItsProcess:
    """Unpickling this ends the process, as a crash in native code would."""

    def __reduce__(self):
        return os._exit, (1,)


def test_a_crash_is_a_counted_failure(tmp_path):
    metrics = summarise(run(tmp_path, lambda task, folder: outcome(1 / int(task.id) > 0)))
    assert (metrics["success"], metrics["failures_by_stage"]) == (0.75, {"crash": 1})


def test_a_crash_is_not_timed_as_taking_no_time(tmp_path):
    records = run(
        tmp_path, lambda task, folder: outcome(1 / (task.id == "0") > 0) | {"seconds": {"grasp": 5}}
    )
    assert summarise(records)["median_seconds"]["grasp"] == 5


def test_a_dead_worker_is_a_counted_failure(tmp_path):
    records = run_tasks(TASKS[:1], KillsItsProcess(), {}, tmp_path, Workers(2), lambda record: None)
    assert [record["stage"] for record in records] == ["crash"]


def test_a_killed_run_resumes_without_repeating_or_losing_an_episode(tmp_path):
    run(tmp_path, lambda task, folder: outcome(True))
    lines = (tmp_path / "episodes.jsonl").read_text().splitlines(keepends=True)
    (tmp_path / "episodes.jsonl").write_text("".join(lines[:2]) + lines[2][:20])
    assert [r["success"] for r in run(tmp_path, lambda task, folder: outcome(False))] == [
        True,
        True,
        False,
        False,
    ]
    with pytest.raises(InputError, match="another seed"):
        run(tmp_path, None, {"seed": 1})


def test_an_evaluation_that_names_no_sensors_had_ideal_ones_and_goes_on_with_them(tmp_path):
    run(tmp_path, lambda task, folder: outcome(True))
    (tmp_path / "settings.json").write_text(json.dumps({"format_version": 1, "seed": 0}))
    with pytest.raises(InputError, match="another sensors"):
        run(tmp_path, None, {"seed": 0, "sensors": "stereo"})
    assert len(run(tmp_path, None, {"seed": 0, "sensors": "ideal"})) == len(TASKS)


@pytest.mark.parametrize("sensors", ["ideal", "stereo"])
def test_an_evaluation_is_resumed_with_its_own_sensors_whatever_the_default(tmp_path, sensors):
    class Sensing(AgentBenchmark):
        def tasks(self):
            return TASKS

        def play(self, task, folder):
            return outcome(True) | {"sensors": self.conditions.settings.sensors}

    Sensing(out=tmp_path, given={"sensors": sensors}).run()
    (tmp_path / "episodes.jsonl").unlink()
    assert {episode["sensors"] for episode in Sensing(out=tmp_path).run()["episodes"]} == {sensors}


def test_intervals_are_wilsons():
    assert rate(16, 20)["interval"] == [0.584, 0.919]


def test_two_results_are_paired_by_episode(tmp_path):
    run(tmp_path / "a", lambda task, folder: outcome(task.id != "0"))
    run(tmp_path / "b", lambda task, folder: outcome(task.id in "01"))
    paired = compare(tmp_path / "a", tmp_path / "b")
    assert (paired["paired"], paired["only_a"], paired["only_b"]) == (4, ["2", "3"], ["0"])


def test_the_command_labels_an_oracle_and_links_failed_runs(tmp_path, capsys):
    flags = [
        "--episodes",
        "2",
        "--seed",
        "100",
        "--oracle",
        "masks,names",
        "--vary",
        "no-orientation",
        "--json",
    ]
    assert main(["eval", "rearrange", "--out", str(tmp_path), *flags]) == 0
    result = json.loads(capsys.readouterr().out)
    assert "oracle" in result["title"] and result["settings"]["oracle"] == ["masks", "names"]
    assert [episode["success"] for episode in result["episodes"]] == [True, False]
    assert result["metrics"]["success"] == 0.5
    assert 'href="runs/001/report.html"' in (tmp_path / "index.html").read_text()
