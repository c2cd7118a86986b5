"""The graph's state: messages and small plain values, so that any checkpointer can keep it."""

from typing import Annotated, Literal, TypedDict

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages

Status = Literal["success", "planned", "failed", "refused", "needs_input", "stopped"]


class Problem(TypedDict):
    kind: Literal["cannot", "question", "failed", "stopped"]
    stage: str
    message: str


class State(TypedDict, total=False):
    instruction: str
    messages: Annotated[list[AnyMessage], add_messages]
    subtasks: list[str]
    current: int
    """How many subtasks are verified."""
    turns: int
    """Model turns since the last progress."""
    nudged: bool
    attempted: str | None
    """The goal that the last batch of calls moved, or tried to."""
    credited: list[str]
    """Goals that have counted as a subtask, or as part of one."""
    last_error: Problem | None
    ending: Problem | None
    """Why the run ends without success."""
    next: str
    status: Status
    message: str


def initial_state(instruction: str) -> State:
    return State(
        instruction=instruction,
        messages=[],
        subtasks=[instruction],
        current=0,
        turns=0,
        nudged=False,
        attempted=None,
        credited=[],
        last_error=None,
        ending=None,
    )
