"""The graph's state: messages and small plain values, so that any checkpointer can keep it."""

from typing import Annotated, Any, Literal, NotRequired, TypedDict

from langchain_core.messages import AnyMessage
from langgraph.graph.message import add_messages

Status = Literal["success", "planned", "failed", "refused", "needs_input", "stopped"]
Mode = Literal["run", "ask", "chat", "check"]
"""A command; a question; either, in a conversation; or a last look at a script's goals."""


Readings = dict[str, Any]
"""What a local planner made of each step, by the step's text, so that it never parses its own sentences."""


class Problem(TypedDict):
    kind: Literal["cannot", "question", "failed", "halted", "stopped"]
    """`halted` is a fault of the robot or the set-up, after which the run can be resumed."""
    stage: str
    message: str


class Answer(TypedDict):
    text: str
    measurements: list[str]
    value_of: str | None


class Pending(TypedDict):
    """A request that waits for the user's reply."""

    question: str
    steps: list[str]
    phrase: str | None
    """The name that fitted several objects, or none clearly."""
    ids: list[int]
    readings: NotRequired[Readings]


class State(TypedDict, total=False):
    instruction: str
    mode: Mode
    history: str
    """The conversation's latest turns."""
    pending: Pending | None
    messages: Annotated[list[AnyMessage], add_messages]
    subtasks: list[str]
    readings: Readings
    current: int
    """How many subtasks are verified or given up."""
    turns: int
    """Model turns since the last progress."""
    nudged: bool
    attempted: str | None
    """The goal that the last batch of calls moved, or tried to."""
    credited: list[str]
    """Goals that have counted as a subtask, or as part of one."""
    last_error: Problem | None
    given_up: list[Problem]
    """Steps that failed while others remained."""
    ending: Problem | None
    """Why the run ends without success."""
    answer: Answer | None
    remark: str | None
    """What the model last said, if it called no tool with it."""
    plan: dict[str, object] | None
    """For a picture, which has no arm to carry it out."""
    next: str
    status: Status
    message: str


def initial_state(
    instruction: str, mode: Mode = "run", history: str = "", pending: Pending | None = None
) -> State:
    return State(
        instruction=instruction,
        mode=mode,
        history=history,
        pending=pending,
        messages=[],
        subtasks=[] if mode == "check" else [instruction],
        readings=pending.get("readings", {}) if pending else {},
        current=0,
        turns=0,
        nudged=False,
        attempted=None,
        credited=[],
        last_error=None,
        given_up=[],
        ending=None,
        answer=None,
        remark=None,
        plan=None,
        next="verify" if mode == "check" else "decompose",
    )
