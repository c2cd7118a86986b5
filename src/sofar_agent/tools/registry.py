"""Finding plugins: by the name of an entry point, or as `module:Name`."""

from importlib.metadata import EntryPoint, entry_points
from typing import Any, Literal

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.tools.base import Tool

Kind = Literal["robot", "detector", "orientation", "grasper", "tool"]


def registered(kind: Kind) -> dict[str, EntryPoint]:
    return {point.name: point for point in entry_points(group=f"sofar_agent.{kind}")}


def load_plugin(kind: Kind, name: str) -> Any:
    known = registered(kind)
    if name not in known and not (":" in name and EntryPoint.pattern.match(name)):
        raise InputError(f"{unknown_name(kind, name, known)} Or give module:Class.")
    try:
        return (known.get(name) or EntryPoint(name, name, kind)).load()
    except (ImportError, AttributeError, SyntaxError) as error:
        raise InputError(
            f"The {kind} {name!r} cannot be loaded: {error}. Install its package, or add its folder to "
            "PYTHONPATH."
        ) from error


def load_tools() -> list[Tool[Any, Any]]:
    tools = {name: load_plugin("tool", name) for name in registered("tool")}
    for name, tool in tools.items():
        if not isinstance(tool, Tool):
            raise InputError(
                f"The entry point of the tool {name!r} is not a sofar_agent.plugins.Tool. Mend or remove it."
            )
    return list(tools.values())
