"""Running an evaluation's episodes: resumable, on local workers or a Ray cluster."""

import json
import multiprocessing
import os
import time
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sofar_agent.errors import InputError
from sofar_agent.evals.cluster import joined_cluster
from sofar_agent.evals.records import Record, Task
from sofar_agent.files import make_folder, write_whole, writing
from sofar_agent.outputs import is_json_with, refuse_to_replace

FORMAT_VERSION = 1
SETTINGS_FILE, EPISODES_FILE, RUNS = "settings.json", "episodes.jsonl", "runs"
PAGE = "index.html"
"""In a results folder. The command writes it from the JSON fields."""

Play = Callable[[Any, Path | None], Record]
Done = Callable[[Record], None]


@dataclass(frozen=True)
class Workers:
    count: int = 1
    ray_address: str | None = None


def run_tasks(
    tasks: Sequence[Task], play: Play, settings: Mapping[str, Any], folder: Path, workers: Workers, done: Done
) -> list[Record]:
    """Play the tasks that the folder does not hold yet, and return all records. `done` hears of every one."""
    _claim(folder, settings)
    records = {record["id"]: record for record in read_episodes(folder)}
    # Written anew, so that a line cut off by a kill does not spoil the next.
    write_whole(folder / EPISODES_FILE, "".join(json.dumps(record) + "\n" for record in records.values()))
    for task in tasks:
        if task.id in records:
            done(records[task.id])
    waiting = [task for task in tasks if task.id not in records]
    for record in _play_all(waiting, play, folder / RUNS, workers):
        records[record["id"]] = record
        with writing(folder / EPISODES_FILE), (folder / EPISODES_FILE).open("a", encoding="utf-8") as lines:
            print(json.dumps(record), file=lines)
        done(record)
    return [records[task.id] for task in tasks]


def read_episodes(folder: Path) -> list[Record]:
    path = folder / EPISODES_FILE
    whole_lines = path.read_bytes().split(b"\n")[:-1] if path.exists() else []
    try:
        return [json.loads(line) for line in whole_lines if line.strip()]
    except ValueError as error:
        raise InputError(f"{path} is damaged ({error}). Mend that line, or use another folder.") from error


def stored_settings(folder: Path) -> dict[str, Any] | None:
    """Read the settings of the evaluation in a folder. None if it holds none."""
    path = folder / SETTINGS_FILE
    if not is_json_with(path, "format_version"):
        return None
    # A folder that does not name its sensors is from before the simulator had any but ideal ones.
    return {"sensors": "ideal"} | json.loads(path.read_bytes())


def _claim(folder: Path, settings: Mapping[str, Any]) -> None:
    """Store the settings in a new folder, or check them against those of a used one."""
    wanted = json.loads(json.dumps({"format_version": FORMAT_VERSION, "sensors": "ideal", **settings}))
    stored = stored_settings(folder)
    if stored is None:
        refuse_to_replace(folder, [SETTINGS_FILE, EPISODES_FILE, PAGE, RUNS])
        make_folder(folder)
        write_whole(folder / SETTINGS_FILE, json.dumps(wanted, indent=1))
        return
    # A setting that is newer than the folder cannot have differed in it.
    if differing := [key for key in stored if stored[key] != wanted.get(key)]:
        raise InputError(f"{folder} holds an evaluation with another {differing[0]}. Choose another --out.")


def _play_all(tasks: Sequence[Task], play: Play, runs: Path, workers: Workers) -> Iterator[Record]:
    if workers.ray_address is not None:
        yield from _on_ray(tasks, play, runs, workers.ray_address)
        return
    if workers.count == 1:
        yield from (_play_one(task, play, runs) for task in tasks)
        return
    survivors = []
    for task, record in _in_processes(tasks, play, runs, workers.count):
        if record is None:
            survivors.append(task)
        else:
            yield record
    # A worker that dies takes every waiting episode with it, so each is tried alone to find the one at fault.
    for survivor in survivors:
        for task, record in _in_processes([survivor], play, runs, 1):
            yield record or _crashed(task, "The worker process died.")


def _in_processes(
    tasks: Sequence[Task], play: Play, runs: Path, count: int
) -> Iterator[tuple[Task, Record | None]]:
    os.environ["OMP_NUM_THREADS"] = str(max(1, (os.cpu_count() or 1) // count))
    pool = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"))
    try:
        futures = {pool.submit(_play_one, task, play, runs): task for task in tasks}
        for future in as_completed(futures):
            died = isinstance(future.exception(), BrokenProcessPool)
            yield futures[future], None if died else future.result()
    finally:
        pool.shutdown(cancel_futures=True)


def _on_ray(tasks: Sequence[Task], play: Play, runs: Path, address: str) -> Iterator[Record]:
    """Every node needs SoFar installed, and the objects at the same path. A run folder stays on its node."""
    with joined_cluster(address) as ray:
        remote = ray.remote(num_cpus=1, max_retries=1)(_play_one)
        running = {remote.remote(task, play, runs.resolve()): task for task in tasks}
        while running:
            (ready,), _ = ray.wait(list(running))
            task = running.pop(ready)
            try:
                yield ray.get(ready)
            except InputError as error:
                raise getattr(error, "cause", error) from None
            except ray.exceptions.RayError as error:
                yield _crashed(task, str(error))


def _play_one(task: Task, play: Play, runs: Path) -> Record:
    started = time.perf_counter()
    try:
        record = _blank(task) | play(task, runs / task.id)
    except InputError:
        raise
    except Exception:  # A crash is a counted failure, whatever its cause.
        return _crashed(task, traceback.format_exc(limit=-4))
    if record["status"] == "stopped":
        raise KeyboardInterrupt
    return record | {"seconds": {**record["seconds"], "episode": round(time.perf_counter() - started, 2)}}


def _blank(task: Task) -> Record:
    heading = {"id": task.id, "track": task.track, "instruction": task.instruction, "source": task.source}
    return heading | {"faults": [], "attempts": 0, "model_turns": 0, "seconds": {}}


def _crashed(task: Task, message: str) -> Record:
    outcome = {"success": False, "claimed": False, "stage": "crash", "status": "failed", "message": message}
    return _blank(task) | outcome
