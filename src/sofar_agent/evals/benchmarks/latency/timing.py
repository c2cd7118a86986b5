"""Timing the product through `Agent` and the command line alone, so that any release can be timed alike."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

from sofar_agent.agent.agent import Agent

DEMO = "Stand the bottle upright to the left of the mug"
REQUESTS = ("Put the apple in the bowl", DEMO, "Put the apple to the left of the mug")
"""On the `desk` scene, in turn: a plain move into something, one with a turn, and one beside something."""
FIRST_QUESTION = "How far is the mug from the bowl?"
APPROACH_CUE = "Picking up"

Timing = dict[str, Any]


class Stopwatch:
    """Reads the wall clock, and the CPU time of all threads, which a busy machine changes little."""

    def __init__(self) -> None:
        self._wall_s, self._cpu_s = time.perf_counter(), time.process_time()

    def read(self) -> Timing:
        return {
            "seconds": time.perf_counter() - self._wall_s,
            "cpu_seconds": time.process_time() - self._cpu_s,
        }


def time_demo() -> Timing:
    """The demo as a process of its own, from its start to its exit."""
    watch = Stopwatch()
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "sofar_agent", "run", DEMO, "--out", f"{folder}/run"]
        with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as demo:
            _, status, usage = os.wait4(demo.pid, 0)
    # Linux counts kilobytes, and macOS bytes.
    peak_gb = usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e9 / 1024)
    return watch.read() | {
        "cpu_seconds": usage.ru_utime + usage.ru_stime,
        "peak_gb": peak_gb,
        "success": status == 0,
    }


def time_episode(index: int, **settings: Any) -> Timing:
    """One request to a new agent, with the simulator's work but no report. The robot's time is simulated."""
    with Agent(scene="desk", model="offline", **settings) as agent:
        watch, started_s = Stopwatch(), agent.robot.clock.now()
        result = agent.run(REQUESTS[index % len(REQUESTS)])
        robot_s = agent.robot.clock.now() - started_s
        return watch.read() | {"robot_seconds": robot_s, "success": result.status == "success"}


def time_reaction(index: int, **settings: Any) -> Timing:
    """From a request about a scene that has been seen, until the hand begins to close in."""
    moments: list[Timing] = []

    def hear(stage: str, line: str) -> None:
        if line.startswith(APPROACH_CUE):
            moments.append(watch.read() | {"robot_seconds": agent.robot.clock.now() - started_s})

    with Agent(scene="desk", model="offline", progress=hear, **settings) as agent:
        agent.ask(FIRST_QUESTION)
        watch, started_s = Stopwatch(), agent.robot.clock.now()
        result = agent.run(REQUESTS[index % len(REQUESTS)])
    return (moments[0] if moments else {}) | {"success": bool(moments) and result.status == "success"}


def time_call(work: Callable[[], object]) -> Timing:
    watch = Stopwatch()
    work()
    return watch.read() | {"success": True}
