"""What the graph tells the model, with the same facts in plain values for the offline planner."""

import json
from typing import Any

from langchain_core.messages import AnyMessage

from sofar_agent.graphs.context import brief
from sofar_agent.graphs.load import earlier_load
from sofar_agent.graphs.state import Mode, State
from sofar_agent.prompts import prompt
from sofar_agent.scene.reports import rounded
from sofar_agent.skills.goals import GoalRecord
from sofar_agent.skills.workcell import Workcell

MAX_LISTED = 60


def task_brief(cell: Workcell, state: State) -> AnyMessage:
    viewer, pending, memory = cell.scene.graph().viewer, state["pending"], cell.memory
    space = cell.robot.workspace
    notes = [prompt("history", turns=state["history"])] if state["history"] else []
    if pending:
        notes.append(prompt("pending", question=pending["question"], steps=json.dumps(pending["steps"])))
    if memory.focus is not None:
        notes.append(prompt("focus", key=memory.focus))
    if (load := earlier_load(cell)) is not None:
        notes.append(prompt("load", key=load, label=cell.scene.last_known(load).label))
    text = prompt(
        "task" if cell.scene.has_lengths else "task_flat",
        before="".join(f"{note}\n\n" for note in notes),
        instruction=state["instruction"],
        front=rounded(viewer.front, 2),
        right=rounded(viewer.right, 2),
        reach=prompt("reach", x=list(space.x_m), y=list(space.y_m)) if cell.robot.arm else "",
        objects=listing(cell),
    )
    facts = _facts(cell, state["mode"], state["instruction"], []) | {"pending": pending, "reading": None}
    return brief("task", text, pictures=[len(cell.log.pictures) - 1], **facts)


def subtask_brief(cell: Workcell, state: State, index: int) -> AnyMessage:
    subtasks = state["subtasks"]
    text = prompt("subtask", number=index + 1, count=len(subtasks), subtask=subtasks[index])
    facts = _facts(cell, state["mode"], subtasks[index], subtasks[index + 1 :])
    return brief("subtask", text, reading=state.get("readings", {}).get(subtasks[index]), **facts)


def retry_brief(record: GoalRecord) -> AnyMessage:
    text = prompt("retry", attempt=record.attempts, attempts=record.max_attempts, **_shortfall(record))
    return brief("retry", text, call=list(record.retry))


def replan_brief(cell: Workcell, record: GoalRecord) -> AnyMessage:
    text = prompt("replan", text=record.text, objects=listing(cell), **_shortfall(record))
    return brief("retry", text, pictures=[len(cell.log.pictures) - 1], call=list(record.retry))


def listing(cell: Workcell) -> str:
    graph, lines = cell.scene.graph(), []
    for key, body in list(graph.bodies.items())[:MAX_LISTED]:
        track = cell.scene.track(key)
        taught = [f'"{name}"' for name, named in cell.memory.names.items() if named == key]
        line, shape = f"- {key} ({', '.join([track.name or track.appearance, *taught])})", body.shape
        if cell.scene.has_lengths:
            line += f": centre {rounded(shape.center)}, height {shape.top - shape.bottom:.3f}"
            line += f", sides from longest {rounded(shape.size)}"
        place = cell.memory.latest.get(key)
        if place and not place.words.startswith("on the table"):
            line += f", {place.words}"
        lines.append(line)
    return "\n".join(lines) or "none"


def _facts(cell: Workcell, mode: Mode, sentence: str, remaining: list[str]) -> dict[str, Any]:
    memory, focus = cell.memory, cell.scene.objects.get(cell.memory.focus or 0)
    if memory.focus is not None and memory.focus == earlier_load(cell):
        focus = cell.scene.last_known(memory.focus)
    moves = [] if memory.focus is None else memory.of(memory.focus)
    shown = memory.shown
    return {
        "mode": mode,
        "pending": None,
        "sentence": sentence,
        "remaining": remaining,
        "focus": memory.focus,
        "focus_name": focus.name if focus else None,
        "heading": next((move.heading for move in reversed(moves) if move.heading), None),
        "shown": shown
        and {
            "key": shown.key,
            "phrases": list(shown.arrows),
            "is_latest": memory.focus in (shown.key, shown.focus),
        },
        "names": dict(memory.names),
        "load": cell.scene.held,
        "load_name": cell.scene.last_known(cell.scene.held).name if cell.scene.held else None,
    }


def _shortfall(record: GoalRecord) -> dict[str, str]:
    return {
        "goal": record.id,
        "shortfall": record.shortfall,
        "tool": record.retry[0],
        "arguments": json.dumps(record.retry[1]),
    }
