"""Knob: turn a stove on or off, turn a knob by an angle, or press one of several buttons."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from sofar_agent.evals.agent import Conditions
from sofar_agent.evals.benchmarks.skills.furnished import FurnishedTask, laid_out, standing
from sofar_agent.evals.benchmarks.skills.kind import Drawing, Kind
from sofar_agent.evals.benchmarks.skills.layouts import candidates
from sofar_agent.evals.draws import any_of, new_seed, shuffled
from sofar_agent.evals.episode import Table
from sofar_agent.evals.records import Record, record_of
from sofar_agent.evals.tabletop import scoring
from sofar_agent.sim.objects.appliances import KNOB_TRAVEL_RAD
from sofar_agent.sim.objects.cabinets import jointed
from sofar_agent.spatial.poses import transform

SORTS = ("on", "press", "turn", "off", "turn", "press", "on", "press")
BYSTANDER_KINDS = ("apple", "can", "mug", "banana")
TURNS_DEG = {45: "45 degrees", 60: "60 degrees", 90: "a quarter turn", 135: "135 degrees"}
WITHIN_DEG, ON_DEG, OFF_DEG = 15.0, 45.0, 5.0
PRESSED_SHARE, TOUCHED_SHARE = 0.8, 0.3
"""Of a button's travel: what works it, and what no other button may pass."""
BEFORE_M = 0.04


@dataclass(frozen=True, eq=False)
class ControlTask(FurnishedTask):
    part: str
    turn_deg: float = 0.0


def draw(drawing: Drawing) -> ControlTask:
    sort, rng = SORTS[drawing.index % len(SORTS)], drawing.rng
    kind = "stove" if sort in ("on", "off") or (sort == "turn" and rng.random() < 0.5) else "control_box"
    seed = new_seed(rng)
    knob, *buttons = jointed(kind, seed).parts
    part = any_of(buttons, rng) if sort == "press" else knob
    start_deg = {"on": 0.0, "off": rng.uniform(50, 110)}.get(sort, 150.0)
    turn_deg = any_of(list(TURNS_DEG), rng) * any_of((1, -1), rng)
    text = {
        "on": "Turn on the stove.",
        "off": "Turn the stove off.",
        "turn": f"Turn the knob {TURNS_DEG[abs(turn_deg)]} {'anti' * (turn_deg > 0)}clockwise.",
        "press": f"Press the {part.name}.",
    }[sort]
    items = shuffled(candidates(drawing, BYSTANDER_KINDS), rng)[:2]
    assert part.handle is not None
    for furniture in standing(kind, seed, rng, (("knob", np.radians(start_deg) / KNOB_TRAVEL_RAD),)):
        out = furniture.pose[:3, :3] @ knob.axis
        is_fair = furniture.lets_hand_at(transform(furniture.pose, part.handle) + out * BEFORE_M, -out)
        if is_fair and (objects := laid_out(items, furniture, rng)):
            return ControlTask(
                drawing.id,
                drawing.track,
                text,
                furniture,
                objects,
                drawing.seed,
                part.name,
                turn_deg,
                source=sort,
            )
    raise AssertionError("`standing` raises when it runs out")


def play(conditions: Conditions, task: ControlTask, folder: Path | None) -> Record:
    table = Table(conditions, task.scene(), task.seed)
    world, buttons = table.world, task.furniture.model.parts[1:]
    shares = {button.name: [0.0] for button in buttons}

    def note_buttons() -> None:
        for button in buttons:
            shares[button.name].append(
                world.joint_value(world.part_bodies[1][button.name])[0] / button.travel
            )

    world.on_step.append(note_buttons)
    result = table.run(task.instruction, folder)
    return record_of(result, faults(task, table.start, table.settle(), shares))


def faults(
    task: ControlTask, start: scoring.Snapshot, end: scoring.Snapshot, shares: dict[str, list[float]]
) -> list[str]:
    """`shares` holds how far in each button was, at each moment."""
    before_deg, after_deg = (np.degrees(state["1"].openings["knob"]) for state in (start, end))
    is_knob_right = {
        "on": after_deg >= ON_DEG,
        "off": after_deg <= OFF_DEG,
        "turn": abs(after_deg - before_deg - task.turn_deg) <= WITHIN_DEG,
        "press": abs(after_deg - before_deg) <= OFF_DEG,
    }[task.source]
    found = ["the knob is at a wrong angle"] * (not is_knob_right)
    for name, history in shares.items():
        if name != task.part:
            found += ["another button was pressed"] * bool(max(history) > TOUCHED_SHARE)
        elif np.sum(np.diff((np.array(history) > PRESSED_SHARE).astype(int)) > 0) != 1:
            found.append("not pressed once")
    shifts_m = [
        np.linalg.norm(end[key].shape.vertices - start[key].shape.vertices, axis=1).max() for key in end
    ]
    found += ["an object moved"] * bool(max(shifts_m) > scoring.DISTURBED_M)
    return found + ["still in the gripper"] * ("robot" in end["1"].touches)


KIND = Kind(draw, play)
