"""SoFar: a robot agent that understands which way things point.

The names here and in `sofar_agent.plugins` are public, with the command line and the tools' schemas.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from sofar_agent.errors import InputError, SofarError, TaskError

if TYPE_CHECKING:
    from sofar_agent.agent.agent import Agent
    from sofar_agent.agent.conversation import Conversation
    from sofar_agent.agent.library import orient, perceive, teach
    from sofar_agent.agent.result import RunResult
    from sofar_agent.control.gate import Motion
    from sofar_agent.memory.run_log import Event

__all__ = [
    "Agent",
    "Conversation",
    "Event",
    "InputError",
    "Motion",
    "RunResult",
    "SofarError",
    "TaskError",
    "orient",
    "perceive",
    "teach",
]

_HOMES = {
    "Agent": "agent.agent",
    "Conversation": "agent.conversation",
    "Event": "memory.run_log",
    "Motion": "control.gate",
    "RunResult": "agent.result",
    "orient": "agent.library",
    "perceive": "agent.library",
    "teach": "agent.library",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `sofar --help` is quick."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
