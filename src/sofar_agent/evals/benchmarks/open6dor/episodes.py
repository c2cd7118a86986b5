"""Open6DOR's two settings: executing a task, and only predicting its pose."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from sofar_agent.agent.result import RunResult
from sofar_agent.errors import InputError
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.benchmarks.open6dor import official
from sofar_agent.evals.benchmarks.open6dor.configs import Entry
from sofar_agent.evals.benchmarks.open6dor.labels import directions_of
from sofar_agent.evals.episode import Table
from sofar_agent.evals.records import Record, Task, record_of
from sofar_agent.evals.tabletop import scoring
from sofar_agent.evals.tabletop.scoring import Snapshot
from sofar_agent.evals.tabletop.task import TableTask, Wanted, sentence
from sofar_agent.files import make_folder, write_whole
from sofar_agent.hardware.cameras import StillCamera
from sofar_agent.outputs import SIGNATURE
from sofar_agent.sim.robots.panda import simulated_panda
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.poses import UP, Array, look_at, transform
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.words import SIDES

COLOR_FILE, DEPTH_FILE = "isaac_render-rgb-0-1.png", "isaac_render-depth-0-1.npy"
RESULT_FILE = "output/result.json"
TABLE_Z_M = 0.3
CAMERA_TO_TABLE = look_at((1, 0, 1.2 - TABLE_Z_M), (0.5, 0, 0.15 - TABLE_Z_M))
FOCAL_PER_WIDTH = 1.7320507 / 2
RESTING_M = 0.01


@dataclass(frozen=True, eq=False)
class PicturedTask(Task):
    wanted: Wanted
    entry: Entry


def execute(conditions: Conditions, task: TableTask, folder: Path | None) -> Record:
    table = Table(conditions, task.scene(), task.seed)
    result = table.run(task.instruction, folder)
    return _scored(result, task.wanted, table.start, table.settle())


def predict(conditions: Conditions, task: TableTask, folder: Path | None) -> Record:
    """Move nothing, and score the true object as if it stood at the predicted pose."""
    table = Table(conditions, task.scene(), task.seed)
    with table.agent() as agent:
        result = agent.run(task.instruction, out=folder, dry_run=True)
        predicted = agent.predicted()
    if predicted is None:
        return _unscored(result, "no prediction")
    start = table.start
    moved = replace(start["0"], mesh_to_world=predicted[1] @ start["0"].mesh_to_world)
    below = {key for key, item in start.items() if key != "0" and item.shape.covers(moved.shape.center) > 0}
    moved = replace(moved, touches=frozenset({"table"} if abs(moved.shape.bottom) < RESTING_M else below))
    return _scored(result, task.wanted, start, {**start, "0": moved}, claimed=True)


def _scored(
    result: RunResult, wanted: Wanted, start: Snapshot, end: Snapshot, *, claimed: bool | None = None
) -> Record:
    """Score stand-ins strictly, and by the official rules: centres for positions, and 45° for labels."""
    centers = np.array([item.shape.center for item in end.values()])
    placed = official.position_passes(wanted.relation, centers[0], centers[1 : 1 + wanted.references])
    errors = [scoring.direction_error_rad(end["0"], *pair) for pair in wanted.directions]
    passed = placed and all(np.degrees(error) < official.LIMIT_DEG for error in errors)
    return record_of(result, scoring.faults(wanted, start, end), claimed=claimed) | {"official": passed}


def _unscored(result: RunResult, reason: str) -> Record:
    """Fail an episode that has nothing to measure, by both rules, and count no claim."""
    record = record_of(result, [reason], claimed=False)
    return record | {"stage": record["stage"] or reason, "official": False}


def pictured_task(entry: Entry, name: str, *, own_words: bool) -> PicturedTask | None:
    """Take a published task as it is. Without a VLM it needs a label that can be put in plain words."""
    config, directions = entry.config, directions_of(entry.config)
    if directions is None and not own_words:
        return None
    wanted = Wanted(config.relation, config.reference_count, directions or ())
    names = [config.selected_obj_names[-1], *config.selected_obj_names[:-1]]
    text = config.instruction if own_words else sentence(names, wanted)
    return PicturedTask(name, config.track, text, wanted, entry, source=entry.path)


def predict_from_picture(conditions: Conditions, task: PicturedTask, folder: Path | None) -> Record:
    """Predict from the task's picture and depth, and leave the answer for the official scorer."""
    published, config = task.entry.folder, task.entry.config
    assert published is not None
    robot = replace(simulated_panda([], cameras=()), cameras={"picture": StillCamera(read_frame(published))})
    with EvaluatedAgent(robot, conditions) as agent:
        result = agent.run(task.instruction, out=folder, dry_run=True)
        predicted = agent.predicted()
        seen = [body.shape for body in agent.seen().values()]
    if predicted is None:
        return _unscored(result, "no prediction")
    shape, change = predicted
    position, turn = transform(change, shape.center) + UP * TABLE_Z_M, change[:3, :3]
    answer = {"comment": SIGNATURE, "target_position": position.tolist(), "transform_matrix": turn.tolist()}
    make_folder((published / RESULT_FILE).parent)
    write_whole(published / RESULT_FILE, json.dumps(answer, indent=1))

    references = np.array(config.init_obj_pos)[: task.wanted.references, :3]
    found = _strict_position(config.relation, shape, change, config.pose(-1)[:3, 3], references, seen)
    passed = official.position_passes(config.relation, position, references)
    if config.track != "position":
        error_deg = official.rotation_error_deg(config, turn, as_published=False)
        published_error_deg = official.rotation_error_deg(config, turn)
        if error_deg is None or published_error_deg is None:
            return _unscored(result, "no annotated rotation")
        found += ["wrong direction"] * bool(error_deg > np.degrees(scoring.DIRECTION_RAD))
        passed &= published_error_deg < official.LIMIT_DEG
    return record_of(result, found, claimed=True) | {"official": passed}


def read_frame(folder: Path) -> Frame:
    """Read a picture, in a world whose table top is at z = 0. The stored depth is negative metres."""
    try:
        color = np.asarray(Image.open(folder / COLOR_FILE).convert("RGB"))
        depth = np.load(folder / DEPTH_FILE)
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
