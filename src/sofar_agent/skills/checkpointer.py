"""`Checkpointer`: saves what a workcell knows as it goes, and brings that back in another process."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import numpy as np
from PIL import Image
from pydantic import BaseModel, PlainSerializer, PlainValidator

from sofar_agent.control.arm import AttachedObject
from sofar_agent.errors import InputError
from sofar_agent.memory import tracks
from sofar_agent.memory.history import Memory
from sofar_agent.memory.measurement import Measurement
from sofar_agent.memory.store import FORMAT_VERSION, Changes, Store
from sofar_agent.motion.robots.hands import EffectorCommand
from sofar_agent.perception import pictures
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.skills.executor import Executor
from sofar_agent.skills.goals import Call, GoalRecord, SkillGoal
from sofar_agent.skills.ledger import GoalLedger
from sofar_agent.skills.migration import upgraded
from sofar_agent.spatial.goals import Check
from sofar_agent.spatial.poses import Array

WORLD_PERIOD_S = 0.1
COME_TO_REST_S = 0.3
CROP = "portrait {key} {index}"
"""The name under which an object's crop is stored."""
Matrix = Annotated[Array, PlainValidator(np.array), PlainSerializer(np.ndarray.tolist)]


class _SavedRecord(BaseModel):
    id: str
    skill: str | None
    goal: dict[str, Any]
    retry: Call
    max_attempts: int
    attempts: int
    checks: list[Check]
    fault: str | None
    superseded: bool
    incidental: bool


class _SavedAttachment(BaseModel, from_attributes=True):
    key: int
    picked_at: Matrix
    bound_for: Matrix
    grip: EffectorCommand
    release: EffectorCommand
    change: Matrix | None
    label: str = "object"


class _Saved(BaseModel):
    format_version: int = FORMAT_VERSION
    step: int
    memory: Memory
    records: list[_SavedRecord]
    standing: list[_SavedRecord]
    issued: dict[str, int]
    measurements: dict[str, Measurement]
    attached: _SavedAttachment | None
    lost: list[int]
    last_id: int


class Checkpointer:
    """An arm's objects are saved. A room is mapped anew, and a picture is read again."""

    def __init__(self, executor: Executor, store: Store) -> None:
        self._executor, self._cell, self._store = executor, executor.cell, store
        self._world_saved_s = -np.inf
        self._written: dict[str, object] = {}
        self.step = 0
        """The step that the workcell's goals belong to."""

    def attach(self) -> None:
        """From now on, save with each journal entry, and save a simulated world as it runs."""
        self._cell.gate.record = self._record
        if self._cell.robot.simulation is not None:
            self._cell.robot.simulation.on_step.append(self._tick)

    def detach(self) -> None:
        self._cell.gate.record = lambda event, facts: None
        if self._cell.robot.simulation is not None:
            self._cell.robot.simulation.on_step.remove(self._tick)

    def save(self) -> None:
        with self._changes() as changes:
            self._store.keep(changes)

    def restore(self) -> None:
        """Bring back what was saved. Raises InputError if that is damaged."""
        with self._store.reading():
            self._restore()

    def _restore(self) -> None:
        cell, state = self._cell, self._store.state()
        if "cell" not in state:
            return
        saved = _Saved.model_validate(upgraded(json.loads(state["cell"])))
        records, standing = (
            [self._record_from(one) for one in some] for some in (saved.records, saved.standing)
        )
        robot = cell.robot
        if robot.simulation is not None and "world" in state:
            robot.simulation.restore(state["world"])
            if robot.arm is not None:
                robot.arm.stop()
            robot.clock.sleep(COME_TO_REST_S)
        self.step = saved.step
        cell.ledger = GoalLedger(records, standing, saved.issued)
        cell.measurements = saved.measurements
        cell.memory.become(saved.memory)
        if not cell.scene.proposer.is_picture:
            cell.scene.tracker.last_id = saved.last_id
        if cell.has_arm:
            self._restore_objects(state, saved.lost)
            cell.arm.attached = None if saved.attached is None else AttachedObject(**dict(saved.attached))

    def _record_from(self, saved: _SavedRecord) -> GoalRecord:
        skill = None if saved.skill is None else self._executor.skill_named(saved.skill)
        kind = SkillGoal if skill is None else skill.goal
        if skill is not None and skill.is_replaceable and saved.goal.keys() - kind.model_fields.keys():
            raise InputError(
                f"This run used a skill {saved.skill!r} of your own. Give it to Agent in `skills`."
            )
        fields: dict[str, Any] = dict(saved) | {"goal": kind.model_validate(saved.goal)}
        return GoalRecord(**fields)

    def _restore_objects(self, state: dict[str, bytes], lost: list[int]) -> None:
        tracker = self._cell.scene.tracker
        tracker.forget()
        for track in (tracks.unpack(value) for name, value in state.items() if name.startswith("track ")):
            names = sorted(name for name in state if name.startswith(CROP.format(key=track.id, index="")))
            track.crops = [np.asarray(Image.open(io.BytesIO(state[name]))) for name in names]
            (tracker.lost if track.id in lost else tracker.tracks)[track.id] = track
        self._written = dict.fromkeys(name for name in state if name not in ("cell", "world"))

    def _record(self, event: str, facts: dict[str, Any]) -> None:
        with self._changes() as changes:
            self._store.write_journal(self.step, event, facts, changes)

    def _tick(self) -> None:
        if self._cell.robot.clock.now() >= self._world_saved_s + WORLD_PERIOD_S:
            self._store.keep(self._world())

    def _world(self) -> dict[str, bytes | None]:
        robot = self._cell.robot
        self._world_saved_s = robot.clock.now()
        return {} if robot.simulation is None else {"world": robot.simulation.save()}

    @contextmanager
    def _changes(self) -> Iterator[Changes]:
        """Yield what is to be saved. It counts as written only if the block ends well."""
        cell = self._cell
        attached = cell.arm.attached if cell.has_arm else None
        saved = _Saved(
            step=self.step,
            memory=cell.memory,
            records=[_saved(record) for record in cell.ledger.records],
            standing=[_saved(record) for record in cell.ledger.standing],
            issued=cell.ledger.issued,
            measurements=cell.measurements,
            attached=None if attached is None else _SavedAttachment.model_validate(attached),
            lost=list(cell.scene.lost),
            last_id=cell.scene.tracker.last_id,
        )
        objects, written = self._changed_objects() if cell.has_arm else ({}, {})
        yield {"cell": saved.model_dump_json().encode(), **self._world(), **objects}
        self._written = written

    def _changed_objects(self) -> tuple[Changes, dict[str, object]]:
        """List the objects that changed since the last save, as each is large, and the next `_written`."""
        scene, before = self._cell.scene, self._written
        changes: dict[str, bytes | None] = {}
        written: dict[str, object] = {}
        for key, track in {**scene.objects, **scene.lost}.items():
            name = f"track {key}"
            vectors = [known.vector.tobytes() for known in track.directions.values()]
            written[name] = (track.body, track.name, track.presumed, vectors, [*track.parts])
            if before.get(name) != written[name]:
                changes[name] = tracks.pack(track)
            for index in range(max(len(track.crops), bool(track.frames))):
                name = CROP.format(key=key, index=index)
                written[name] = None
                if name not in before:
                    changes[name] = _crop_as_png(track, index)
        return dict.fromkeys(set(before) - set(written)) | changes, written


def _saved(record: GoalRecord) -> _SavedRecord:
    return _SavedRecord.model_validate(vars(record) | {"goal": record.goal.model_dump(mode="json")})


def _crop_as_png(track: Track, index: int) -> bytes:
    """One that has no crop yet gets one now, because it may be hidden by the time that it is asked for."""
    points, stream = track.cloud.points, io.BytesIO()
    crops = track.crops or [pictures.crop_of(pictures.ranked_views(track.frames, points)[0], points, points)]
    Image.fromarray(crops[index]).save(stream, "PNG", compress_level=1)
    return stream.getvalue()
