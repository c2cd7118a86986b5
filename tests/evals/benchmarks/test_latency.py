import json

import pytest

from sofar_agent.app.cli import main
from sofar_agent.evals.benchmarks.latency.benchmark import Latency


def test_a_failure_is_counted_and_not_timed():
    records = [
        {"work": "episode", "success": success, "seconds": seconds, "cpu_seconds": 1, "robot_seconds": 9}
        for success, seconds in ((True, 4), (True, 6), (False, 0.1))
    ]
    metrics = Latency().score([*records, {"work": "chat", "success": False}])
    assert metrics["episode"] == {"succeeded": 2, "tried": 3, "seconds": 5, "cpu_seconds": 1}
    assert metrics["robot"]["robot_seconds"] == 9 and metrics["chat"] == {"succeeded": 0, "tried": 1}


@pytest.mark.parametrize(
    ("flags", "cause"),
    [(["--only", "dmeo"], "demo"), (["--only", "frame"], "--frame"), (["--frame", "x"], "color.png")],
)
def test_bad_flags_are_named_before_anything_is_loaded(flags, cause, capsys):
    assert main(["eval", "latency", *flags]) == 2
    assert cause in capsys.readouterr().err


@pytest.mark.episodes
def test_the_approach_begins_before_half_of_an_episode_has_passed(capsys):
    assert main(["eval", "latency", "--repeats", "1", "--only", "episode", "--only", "chat", "--json"]) == 0
    metrics = json.loads(capsys.readouterr().out)["metrics"]
    assert 0 < metrics["chat"]["robot_seconds"] < metrics["robot"]["robot_seconds"] / 2
