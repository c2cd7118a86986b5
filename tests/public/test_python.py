"""The names that programs and plugins import, and the entry points that they are found by."""

import inspect
import pkgutil
from dataclasses import is_dataclass
from importlib.metadata import distribution

from public import snapshots

import sofar_agent
from sofar_agent import plugins

SHOWN_IN_THE_MANUAL = [
    "sofar_agent.perception.orientation.loading.load_orientation_model",
    "sofar_agent.plugins.Toolbox.call",
]
MADE_BY_THE_AGENT = {"Conversation", "Toolbox"}
"""A user is handed these, so their constructors are internal."""


def parameters_of(function):
    fields = {}
    for place, (name, each) in enumerate(inspect.signature(function).parameters.items()):
        if name == "self":
            continue
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            fields["*" if each.kind == each.VAR_POSITIONAL else "**"] = {}
            continue
        fields[name] = {} if each.kind == each.KEYWORD_ONLY else {"position": place}
        if each.default is each.empty:
            fields[name]["required"] = True
        elif isinstance(each.default, bool | int | float | str):
            fields[name]["default"] = each.default
    return fields


def class_surface(name, kind):
    """Its constructor, and its members if a user calls or implements them."""
    if issubclass(kind, Exception):
        return {name: snapshots.names(base.__name__ for base in kind.__mro__[1:-2])}
    surface, is_protocol = {}, getattr(kind, "_is_protocol", False)
    if name not in MADE_BY_THE_AGENT and (is_dataclass(kind) or name == "Agent"):
        surface[f"{name}()"] = parameters_of(kind)
    if is_protocol or name in ("Agent", "Conversation", "RunResult"):
        members = {member: value for member, value in inspect.getmembers(kind) if not member.startswith("_")}
        surface[name] = snapshots.names(members)
        for member, value in members.items():
            if inspect.isroutine(value):
                surface[f"{name}.{member}()"] = parameters_of(value)
    return surface


def test_public_names_import_and_take_the_arguments_that_they_took():
    surface = {f"{name}()": parameters_of(pkgutil.resolve_name(name)) for name in SHOWN_IN_THE_MANUAL}
    for module in (sofar_agent, plugins):
        surface[f"{module.__name__}.__all__"] = snapshots.names(module.__all__)
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isclass(value):
                surface |= class_surface(name, value)
            elif inspect.isfunction(value):
                surface[f"{name}()"] = parameters_of(value)
    snapshots.check("python", surface)


def test_entry_points_keep_their_groups_and_names_and_each_loads():
    points = distribution("sofar-agent").entry_points
    assert all(point.load() is not None for point in points)
    surface = {group: snapshots.names(points.select(group=group).names) for group in points.groups}
    # A built-in tool may come from a skill instead, so test_tools.py holds the tools' names.
    snapshots.check("entry_points", surface | {"sofar_agent.tool": {}})
