"""Giving several commands the same flags, as the fields of one dataclass."""

import inspect
from collections.abc import Callable
from typing import Any

from sofar_agent.app.output import reporting

Command = Callable[..., dict[str, Any]]


def sharing(shared: type[Any]) -> Callable[[Command], Callable[..., None]]:
    """Make Typer commands of functions that take the dataclass first, and return their JSON fields."""
    common = inspect.signature(shared).parameters

    def decorate(command: Command) -> Callable[..., None]:
        def run(**given: Any) -> None:
            chosen = shared(**{name: given.pop(name) for name in common})
            with reporting(chosen.as_json) as fields:
                fields.update(command(chosen, **given))

        parameters = [*list(inspect.signature(command).parameters.values())[1:], *common.values()]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        run.__doc__ = command.__doc__
        return run

    return decorate
