"""What the objects in a connected model's calls refer to, given what it can see and has said before."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from pydantic import BaseModel

from sofar_agent.scene.arguments import ObjectRef
from sofar_agent.scene.measuring.spec import MeasureArguments
from sofar_agent.scene.scene import Scene

A = TypeVar("A", bound=BaseModel)
OF_ALL_OF_A_KIND = ("count", "order", "facing")
"""Measurements in which a name without an id means every such object."""


class References:
    """Lasts for one request."""

    def __init__(self, scene: Scene, *, sees: bool) -> None:
        self._scene, self._sees = scene, sees
        self._picked: dict[str, set[int]] = defaultdict(set)

    def settled(self, arguments: A) -> A:
        """A call's arguments, with the ids that can be relied on.

        A model that sees no picture can only guess an id, so its objects are found by name. One that has
        picked an object out is not asked again which it means by that name.
        """
        if not self._sees:
            return _mapped(arguments, lambda one: one.model_copy(update={"id": None}))
        named = list(_objects_in(arguments))
        names = [one.name for one in named]
        is_of_all = isinstance(arguments, MeasureArguments) and arguments.kind in OF_ALL_OF_A_KIND
        # A name that comes twice means two objects.
        known = {name: self._only(name) for name in names if names.count(name) == 1 and not is_of_all}
        for one in named:
            if one.id is not None:
                self._picked[one.name].add(one.id)
        return _mapped(
            arguments,
            lambda one: one.model_copy(update={"id": known.get(one.name)}) if one.id is None else one,
        )

    def _only(self, name: str) -> int | None:
        """The one object that was picked by a name, if it still goes by it."""
        objects = self._scene.objects
        keys = [key for key in self._picked[name] if key in objects and objects[key].name == name]
        return keys[0] if len(keys) == len(self._picked[name]) == 1 else None


def _objects_in(value: object) -> Iterator[ObjectRef]:
    if isinstance(value, ObjectRef):
        yield value
    elif isinstance(value, BaseModel | list):
        for item in dict(value).values() if isinstance(value, BaseModel) else value:
            yield from _objects_in(item)


def _mapped(value: Any, change: Callable[[ObjectRef], ObjectRef]) -> Any:
    """Arguments with a function applied to each object in them."""
    if isinstance(value, ObjectRef):
        return change(value)
    if isinstance(value, BaseModel):
        fields = {name: _mapped(field, change) for name, field in value if name in value.model_fields_set}
        return value.model_copy(update=fields)
    return [_mapped(item, change) for item in value] if isinstance(value, list) else value
