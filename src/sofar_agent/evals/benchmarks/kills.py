"""Killing a running script at a random moment, resuming it, and checking what became of the job.

Every step is a shift, so a motion that was replayed or left out shows in where the object ends.
"""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

import numpy as np

from sofar_agent.agent.job_folder import JOB_FILE
from sofar_agent.evals.benchmark import AgentBenchmark, Episodes
from sofar_agent.evals.records import Record, Task
from sofar_agent.memory.store import STORE_FILE

SCENE = """objects:
  - {id: can, kind: can, position: [0.46, -0.2, 0]}
  - {id: mug, kind: mug, position: [0.5, 0.22, 0]}
"""
SCRIPT = """scene: scene.yaml
steps:
  - Move object 1 to the right by 12 cm
  - Move object 2 towards me by 10 cm
"""
"""By number, so that each object must also keep its id."""
SHIFTS_M = {"can": (0, 0.12), "mug": (0.1, 0)}
WITHIN_M = 0.03
MOMENTS = ("approaching", "gripping", "gripping", "releasing", "any", "any")
"""Entries of the journal after which the kill comes, or `any` for one of the run's events."""
EVENTS = 50
"""About how many a whole run records. A later moment falls in the last check."""
MAX_DELAY_S = {"approaching": 0.15, "gripping": 0.8, "releasing": 0.4, "any": 0.5}
POLL_S, PATIENCE_S = 0.02, 900


@dataclass(frozen=True)
class Kill(Task):
    count: int
    """Which such entry or event. The track says of which kind."""
    delay_s: float


class Kills(AgentBenchmark[Kill]):
    """Kill a script's process, mid-grasp included. It must resume with nothing lost or repeated."""

    name, title = "kills", "Kills"
    episodes: Episodes = 20

    def tasks(self) -> list[Kill]:
        self.refuse(
            "objects", "oracle", "vary", "record", because="This runs the product as it is, in its own scene."
        )
        return [_draw(index, self.settings.seed) for index in range(self.episodes)]

    def play(self, task: Kill, folder: Path | None) -> Record:
        settings = self.settings.model_dump(mode="json", exclude_defaults=True, exclude={"scene", "api_key"})
        variables = os.environ | {f"SOFAR_{name.upper()}": str(value) for name, value in settings.items()}
        command = [sys.executable, "-m", "sofar_agent"]
        quiet: dict[str, Any] = {"env": variables, "stderr": DEVNULL, "stdin": DEVNULL}
        with tempfile.TemporaryDirectory() as inputs:
            (Path(inputs) / "scene.yaml").write_text(SCENE)
            (script := Path(inputs) / "script.yaml").write_text(SCRIPT)
            run = folder or Path(inputs) / "run"
            with Popen([*command, "script", script, "--out", run], stdout=DEVNULL, **quiet) as first:
                _wait_for(task, first, run)
                was_running = first.poll() is None
                first.kill()
            before = _records(run)
            reply = subprocess.run(
                [*command, "resume", run, "--json"], stdout=PIPE, timeout=PATIENCE_S, **quiet
            )
            result = json.loads(reply.stdout)
            faults = resume_faults(result, before, _records(run)) + ["it ended before the kill"] * (
                not was_running
            )
        return {
            "success": not faults,
            "claimed": result["status"] == "success",
            "stage": "resume" if faults else None,
            "faults": faults,
            "killed_after": before[0][-1][2] if before[0] else None,
            **{key: result[key] for key in ("status", "message", "attempts", "model_turns") if key in result},
        }


def _draw(index: int, seed: int) -> Kill:
    rng = np.random.default_rng([seed, index])
    moment = MOMENTS[index % len(MOMENTS)]
    count = int(rng.integers(EVENTS) if moment == "any" else rng.integers(1, len(SHIFTS_M) + 1))
    delay_s = float(rng.uniform(0, MAX_DELAY_S[moment]))
    return Kill(
        f"{index:03}", moment, f"Killed {delay_s:.2f} s after {moment} number {count}", count, delay_s
    )


Records = tuple[list[tuple[Any, ...]], list[tuple[Any, ...]]]


def _records(run: Path) -> Records:
    """Read the journal, and each event's place and name."""
    try:
        with closing(sqlite3.connect(f"{(run / STORE_FILE).resolve().as_uri()}?mode=ro", uri=True)) as db:
            journal = db.execute("SELECT number, step, event, facts FROM journal ORDER BY 1").fetchall()
            events = "SELECT step, number, json_extract(record, '$.name') FROM records WHERE kind = 'event'"
            return journal, db.execute(events).fetchall()
    except sqlite3.OperationalError:  # It is not there yet.
        return [], []


def _wait_for(kill: Kill, process: Popen[bytes], run: Path) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while process.poll() is None and time.monotonic() < deadline:
        journal, events = _records(run)
        seen = len(events) if kill.track == "any" else sum(entry[2] == kill.track for entry in journal)
        is_ending = any(step > len(SHIFTS_M) for step, *_ in events)
        if (run / JOB_FILE).exists() and (seen >= kill.count or is_ending):
            break
        time.sleep(POLL_S if events else 0.1)
    time.sleep(kill.delay_s)


def resume_faults(result: dict[str, Any], before: Records, after: Records) -> list[str]:
    faults = [] if result["status"] == "success" else ["the resumed run did not succeed"]
    if after[0][: len(before[0])] != before[0] or not set(before[1]) <= set(after[1]):
        faults.append("a record was lost")
    # A goal whose motion ended is never set out for again.
    done: set[int] = set()
    for _, step, event, facts in after[0]:
        if event == "begun" and json.loads(facts)["goal"] and step in done:
            faults.append(f"a motion of step {step} was repeated")
        done |= {step} if event == "ended" and json.loads(facts)["goal"] else set()
    if "truth" not in result:
        return [*faults, "the objects' final poses are unknown"]
    for name, poses in result["truth"].items():
        shift = np.subtract(poses["end"]["position"], poses["start"]["position"])[:2]
        if np.linalg.norm(shift - SHIFTS_M[name]) > WITHIN_M:
            faults.append(f"the {name} moved by {shift.round(3).tolist()}")
    return faults
