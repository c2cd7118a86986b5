"""What a connected model is told after an error, besides its message: the tools that may get round it."""

from sofar_agent.errors import NoGraspError, NotFoundError, TaskError, UnsureDirectionError
from sofar_agent.tools.base import Toolbox
from sofar_agent.tools.correcting import MARK_MISSED, SET_DIRECTION


def advice(error: TaskError, box: Toolbox) -> str:
    """Sentences about the tools that this robot has. To be named in backticks unlocks a tool."""
    hints: dict[str, str] = {}
    if isinstance(error, NotFoundError):
        hints[MARK_MISSED.name] = "If you see it in the picture with no box of its own, call `{}`."
    if isinstance(error, UnsureDirectionError):
        hints[SET_DIRECTION.name] = "If you can tell which way it points, call `{}`."
    if isinstance(error, NoGraspError):
        for tool in box.tools.values():
            if tool.moves and set(error.instead) & {*tool.name.split("_"), *(tool.cues or ())}:
                hints[tool.name] = "`{}` needs no such grasp, and may work."
    return " ".join(hint.format(name) for name, hint in hints.items() if name in box.tools)
