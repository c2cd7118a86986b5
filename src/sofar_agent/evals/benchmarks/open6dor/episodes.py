"""Open6DOR's two settings: executing a task, and only predicting its pose."""

import json
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image

from sofar_agent.errors import InputError
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.benchmarks.open6dor import official
from sofar_agent.evals.benchmarks.open6dor.configs import Entry
from sofar_agent.evals.benchmarks.open6dor.labels import directions_of
from sofar_agent.evals.records import Record, record_of
from sofar_agent.evals.tabletop import scoring
from sofar_agent.evals.tabletop.episode import build_robot
from sofar_agent.evals.tabletop.task import Task, Wanted, sentence
from sofar_agent.hardware.still import StillCamera
from sofar_agent.sim import truth
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import UP, Array, look_at, transform
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.words import SIDES

COLOR_FILE, DEPTH_FILE, RESULT_FILE = (
    "isaac_render-rgb-0-1.png",
    "isaac_render-depth-0-1.npy",
    "output/result.json",
)
TABLE_Z_M = 0.3
CAMERA_TO_TABLE = look_at((1, 0, 1.2 - TABLE_Z_M), (0.5, 0, 0.15 - TABLE_Z_M))
FOCAL_PER_WIDTH = 1.7320507 / 2
RESTING_M = 0.01


def official_verdict(wanted: Wanted, end: scoring.Snapshot) -> bool:
    """The official rules on stand-ins: centres for positions, and labels within 45 degrees."""
    centers = np.array([item.shape.center for item in end.values()])
    placed = wanted.relation is None or official.position_passes(
        wanted.relation, centers[0], centers[1 : 1 + wanted.references]
    )
    errors = [scoring.direction_error_rad(end["0"], *pair) for pair in wanted.directions]
    return placed and all(np.degrees(error) < official.LIMIT_DEG for error in errors)


def predict_episode(conditions: Conditions, task: Task, folder: Path | None) -> Record:
    """Nothing moves: the true object is put at the predicted pose on paper, and that is scored."""
    started, robot = time.perf_counter(), build_robot(task, conditions)
    world = truth.world_of(robot)
    assert world is not None
    start = truth.snapshot(world)
    with EvaluatedAgent(robot, conditions) as agent:
        result, predicted = agent.run(task.instruction, out=folder, dry_run=True), agent.predicted()
    moved = replace(
        start["0"], mesh_to_world=(predicted[1] if predicted else np.eye(4)) @ start["0"].mesh_to_world
    )
    below = {key for key, item in start.items() if key != "0" and item.shape.covers(moved.shape.center) > 0}
    end = {
        **start,
        "0": replace(moved, touches=frozenset({"table"} if abs(moved.shape.bottom) < RESTING_M else below)),
    }
    record = record_of(
        result, scoring.faults(task.wanted, start, end), started, claimed=predicted is not None
    )
    return record | {"official": official_verdict(task.wanted, end)}


def pictured_task(entry: Entry, name: str, *, own_words: bool) -> Task | None:
    """A published task as it is. Without a VLM it needs a label that can be put in plain words."""
    config, directions = entry.config, directions_of(entry.config)
    if directions is None and not own_words:
        return None
    wanted = Wanted(config.relation, config.reference_count, directions or ())
    names = [config.selected_obj_names[-1], *config.selected_obj_names[:-1]]
    return Task(
        name,
        config.track,
        config.instruction if own_words else sentence(names, wanted),
        (),
        wanted,
        0,
        entry.path,
    )


def pictured_episode(
    conditions: Conditions, entries: dict[str, Entry], task: Task, folder: Path | None
) -> Record:
    """Predict from the task's picture and depth, and leave the answer for the official scorer."""
    started, entry = time.perf_counter(), entries[task.source]
    assert entry.folder is not None
    robot = replace(
        simulated_panda([], cameras=()), cameras={"picture": StillCamera(read_frame(entry.folder))}
    )
    with EvaluatedAgent(robot, conditions) as agent:
        result, predicted = agent.run(task.instruction, out=folder, dry_run=True), agent.predicted()
        seen = [body.shape for body in agent.seen().values()]
    if predicted is None:
        return record_of(result, ["no prediction"], started, claimed=False) | {"official": False}
    (shape, change), config, relation = predicted, entry.config, task.wanted.relation
    position = transform(change, shape.center) + UP * TABLE_Z_M
    (entry.folder / RESULT_FILE).parent.mkdir(exist_ok=True)
    answer = {"target_position": position.tolist(), "transform_matrix": change[:3, :3].tolist()}
    (entry.folder / RESULT_FILE).write_text(json.dumps(answer, indent=1), encoding="utf-8")
    references = np.array(config.init_obj_pos)[: task.wanted.references, :3]
    found = _strict_position(relation, shape, change, config.pose(-1)[:3, 3], references, seen)
    if (official.rotation_error_deg(config, change[:3, :3], as_published=False) or 0) > np.degrees(
        scoring.DIRECTION_RAD
    ):
        found.append("wrong direction")
    passed = relation is None or official.position_passes(relation, position, references)
    error = official.rotation_error_deg(config, change[:3, :3])
    return record_of(result, found, started, claimed=True) | {
        "official": passed and (error or 0) < official.LIMIT_DEG
    }


def read_frame(folder: Path) -> Frame:
    """In a world whose table top is at z = 0. The stored depth is negative metres."""
    try:
        color, depth = (
            np.asarray(Image.open(folder / COLOR_FILE).convert("RGB")),
            np.load(folder / DEPTH_FILE),
        )
    except (OSError, ValueError, EOFError) as error:
        raise InputError(
            f"{folder} lacks a readable {COLOR_FILE} and {DEPTH_FILE} ({error}). Fetch it again."
        ) from error
    height, width = color.shape[:2]
    lens = Intrinsics(width, height, FOCAL_PER_WIDTH * width, FOCAL_PER_WIDTH * width, width / 2, height / 2)
    return Frame("picture", color, -depth.astype(np.float32), lens, CAMERA_TO_TABLE)


def _strict_position(
    relation: str | None, shape: Shape, change: Array, start: Array, references: Array, seen: list[Shape]
) -> list[str]:
    """The folder has true positions but no meshes, so each object's outline is the one seen nearest to it."""

    def outline(position: Array) -> Shape:
        return min(seen, key=lambda other: np.linalg.norm((other.center - position)[:2]))

    if not np.allclose(outline(start).center, shape.center):
        return ["wrong object"]
    placed = shape.moved(change)
    if relation is None:
        return ["strayed"] * bool(np.linalg.norm(placed.center - shape.center) > scoring.STAY_M)
    if relation in SIDES:
        return scoring.side_faults(placed, outline(references[0]), relation)
    if relation == "on":
        base = outline(references[0])
        return ["not on it"] * (not (base.covers(placed.center) > 0 and placed.center[2] > base.center[2]))
    return ["off the middle"] * bool(
        np.linalg.norm((placed.center - references.mean(axis=0))[:2]) > scoring.MIDDLE_M
    )
