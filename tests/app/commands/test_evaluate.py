import json
import subprocess
import sys
from typing import Annotated

import pytest
from typer import Option

from sofar_agent.app.cli import main
from sofar_agent.app.commands import evaluate
from sofar_agent.evals.benchmark import Benchmark, Episodes
from sofar_agent.evals.metrics import rate_of


def test_the_list_of_benchmarks_imports_nothing_heavy():
    code = "import sys, sofar_agent.app.cli as c; c.main(['eval', '--help'])"
    code += "; print(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert all(f"  {name} " in done.stdout for name in (*evaluate.BENCHMARKS, "compare"))
    assert "Position, orientation and mixed tasks" in done.stdout
    assert not {"numpy", "torch", "mujoco", "langchain_core"} & set(done.stderr.split())


def test_a_misspelt_benchmark_gets_a_suggestion(capsys):
    assert main(["eval", "rearange"]) == 2
    assert "'rearrange'" in capsys.readouterr().err


class Multiples(Benchmark[int]):
    """Count multiples."""

    setting_flags = ("seed",)
    episodes: Episodes = 4
    of: Annotated[int, Option(min=1)] = 2

    def tasks(self):
        return range(self.settings.seed, self.settings.seed + self.episodes)

    def play(self, task, folder):
        return {"id": task, "instruction": "", "success": task % self.of == 0, "stage": "division"}

    def score(self, records):
        return rate_of(records)


@pytest.mark.parametrize(("flags", "successes"), [([], 2), (["--of", "3", "--seed", "1"], 1)])
def test_a_benchmark_needs_only_a_line_in_the_registry(monkeypatch, capsys, flags, successes):
    monkeypatch.setattr("sofar_agent.evals.Multiples", Multiples, raising=False)
    monkeypatch.setitem(evaluate.BENCHMARKS, "multiples", "evals:Multiples")
    assert main(["eval", "multiples", "--json", *flags]) == 0
    assert json.loads(capsys.readouterr().out)["metrics"]["successes"] == successes
