"""Saving what a workcell knows as it goes, and bringing that back in another process."""

import io
from dataclasses import fields
from typing import Any

import numpy as np
from PIL import Image
from pydantic import BaseModel

from sofar_agent.control.arm import AttachedObject
from sofar_agent.memory import tracks
from sofar_agent.memory.history import Memory
from sofar_agent.memory.measurement import Measurement
from sofar_agent.memory.store import Changes, Store
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.perception import pictures
from sofar_agent.perception.track import Track
from sofar_agent.skills.ledger import GoalRecord
from sofar_agent.skills.place.goal import Job
from sofar_agent.skills.place.uses import Usage
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Goal
from sofar_agent.spatial.shapes import Shape

WORLD_PERIOD_S = 0.1
COME_TO_REST_S = 0.3
Rows = list[list[float]]


class _SavedJob(BaseModel):
    goal: Goal
    start: Rows
    stood_upright: bool
    part: str | None
    usage: Usage | None
    bumped: dict[str, float]


class _SavedLoad(BaseModel):
    key: int
    picked_at: Rows
    bound_for: Rows
    grip: EffectorCommand
    release: EffectorCommand
    change: Rows | None


class _Saved(BaseModel):
    step: int
    memory: Memory
    jobs: list[tuple[GoalRecord, _SavedJob | None]]
    standing: int
    """How many of the jobs are from earlier steps."""
    measurements: dict[str, Measurement]
    issued: dict[str, int]
    load: _SavedLoad | None
    lost: list[int]
    last_id: int


class Checkpointer:
    def __init__(self, cell: Workcell, store: Store) -> None:
        self._cell, self._store, self._world_at = cell, store, -np.inf
        self._written: dict[str, object] = {}
        self.step = 0
        """The step that the workcell's goals belong to."""

    def attach(self) -> None:
        self._cell.gate.record = self._record
        if self._cell.robot.simulation is not None:
            self._cell.robot.simulation.on_step.append(self._tick)

    def detach(self) -> None:
        self._cell.gate.record = lambda event, facts: None
        if self._cell.robot.simulation is not None:
            self._cell.robot.simulation.on_step.remove(self._tick)

    def save(self) -> None:
        self._store.keep(self._changes())

    def restore(self) -> None:
        cell, state = self._cell, self._store.state()
        if "cell" not in state:
            return
        saved, robot, tracker = _Saved.model_validate_json(state["cell"]), cell.robot, cell.sight.tracker
        if robot.simulation is not None and "world" in state:
            robot.simulation.restore(state["world"])
            if robot.arm is not None:
                robot.arm.stop()
            robot.clock.sleep(COME_TO_REST_S)
        self.step, cell.memory = saved.step, saved.memory
        cell.measurements, cell.issued = saved.measurements, saved.issued
        jobs = [errand if job is None else _job(errand, job) for errand, job in saved.jobs]
        cell.standing = [job for job in jobs[: saved.standing] if isinstance(job, Job)]
        cell.jobs = jobs[saved.standing :]
        if robot.arm is not None or robot.base is not None:
            tracker.last_id = saved.last_id
        if robot.arm is None:
            return
        tracker.forget()
        for track in (tracks.unpack(value) for name, value in state.items() if name.startswith("track ")):
            shots = sorted(name for name in state if name.startswith(f"portrait {track.id} "))
            track.crops = [np.asarray(Image.open(io.BytesIO(state[name]))) for name in shots]
            (tracker.lost if track.id in saved.lost else tracker.tracks)[track.id] = track
        self._written = dict.fromkeys(name for name in state if name not in ("cell", "world"))
        if saved.load is not None:
            poses: dict[str, Any] = {n: np.array(v) for n, v in saved.load if isinstance(v, list)}
            cell.driver.load = AttachedObject(**dict(saved.load) | poses)

    def _record(self, event: str, facts: dict[str, Any]) -> None:
        self._store.write_journal(self.step, event, facts, self._changes())

    def _tick(self) -> None:
        if self._cell.robot.clock.now() >= self._world_at + WORLD_PERIOD_S:
            self._store.keep(self._world())

    def _world(self) -> dict[str, bytes | None]:
        robot = self._cell.robot
        self._world_at = robot.clock.now()
        return {} if robot.simulation is None else {"world": robot.simulation.save()}

    def _changes(self) -> Changes:
        cell, tracker = self._cell, self._cell.sight.tracker
        load = None if cell.robot.arm is None else cell.driver.load
        saved = _Saved(
            step=self.step,
            memory=cell.memory,
            jobs=[_saved(job) for job in (*cell.standing, *cell.jobs)],
            standing=len(cell.standing),
            measurements=cell.measurements,
            issued=cell.issued,
            load=_SavedLoad.model_validate({n: _plain(v) for n, v in vars(load).items()}) if load else None,
            lost=list(tracker.lost),
            last_id=tracker.last_id,
        )
        objects = {} if cell.robot.arm is None else self._objects()
        return {"cell": saved.model_dump_json().encode(), **self._world(), **objects}

    def _objects(self) -> Changes:
        """Only those that changed, since each is large."""
        tracker, before = self._cell.sight.tracker, self._written
        changes: dict[str, bytes | None] = {}
        self._written = {}
        for key, track in (tracker.tracks | tracker.lost).items():
            name, vectors = f"track {key}", [known.vector.tobytes() for known in track.directions.values()]
            self._written[name] = (track.body, track.name, track.presumed, vectors)
            if before.get(name) != self._written[name]:
                changes[name] = tracks.pack(track)
            for index in range(max(len(track.crops), bool(track.frames))):
                name = f"portrait {key} {index}"
                self._written[name] = None
                if name not in before:
                    changes[name] = _portrait(track, index)
        return dict.fromkeys(set(before) - set(self._written)) | changes


def _portrait(track: Track, index: int) -> bytes:
    """One that has none yet gets one now, because it may be hidden by the time that it is asked for."""
    points, stream = track.cloud.points, io.BytesIO()
    shots = track.crops or [pictures.crop_of(pictures.ranked_views(track.frames, points)[0], points, points)]
    Image.fromarray(shots[index]).save(stream, "PNG", compress_level=1)
    return stream.getvalue()


def _saved(job: GoalRecord) -> tuple[GoalRecord, _SavedJob | None]:
    errand = GoalRecord(**{field.name: getattr(job, field.name) for field in fields(GoalRecord)})
    if not isinstance(job, Job):
        return errand, None
    own = {name: getattr(job, name) for name in _SavedJob.model_fields}
    return errand, _SavedJob.model_validate(
        own | {"start": [job.start.center.tolist(), *job.start.vertices.tolist()]}
    )


def _job(errand: GoalRecord, saved: _SavedJob) -> Job:
    start = Shape(np.array(saved.start[1:]), np.array(saved.start[0]))
    parts: dict[str, Any] = {**vars(errand), **dict(saved), "start": start}
    return Job(**parts)


def _plain(value: object) -> object:
    return value.tolist() if isinstance(value, np.ndarray) else value
