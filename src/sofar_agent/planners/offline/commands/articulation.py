"""Opening and closing: "shut the microwave", "put the can in the drawer and close it"."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from sofar_agent.language.furniture import Panel, parse_open_part, parse_panel
from sofar_agent.language.names import one_object
from sofar_agent.language.patterns import Words
from sofar_agent.language.referent import IT
from sofar_agent.language.templates import Rule, Slots, first_reading
from sofar_agent.language.tokens import as_typed, tokenise
from sofar_agent.planners.offline.commands.steps import Step

Target = dict[str, Any]
"""The arguments of `articulate` that say what opens or closes."""

_SHIFTS = "pull|push|slide|swing|lift|flip|draw"
VERBS = f"open|close|shut|{_SHIFTS}"
_FULLY = "[again|fully|completely|all the way]"


def read_articulation(words: Words) -> Step | None:
    """The step that one clause asks for, if it opens or closes something."""
    arguments = first_reading(_RULES, _SLOTS, words)
    return Step(as_typed(words), "articulate", arguments) if arguments else None


def with_drawers_opened(steps: list[Step]) -> list[Step]:
    """The steps, with a drawer opened before anything goes into it, and named when it is closed."""
    return list(_opening_drawers(steps))


def _opening_drawers(steps: list[Step]) -> Iterator[Step]:
    drawer: Target | None = None  # The last one that was named.
    opened: list[Target] = []
    for step in steps:
        if step.tool == "articulate":
            target = {key: value for key, value in step.arguments.items() if key != "action"}
            is_closing = step.arguments["action"] == "close"
            if is_closing and drawer and target in ({}, {"part": "drawer"}):
                step = replace(step, arguments=step.arguments | drawer)
            elif target.get("part") == "drawer":
                drawer = target
            opened = [] if is_closing else [*opened, target]
        for name in _containers(step):
            if filled := drawer if name == IT.name else _drawer(tokenise(name)):
                drawer, label = filled, " ".join(filter(None, [filled.get("which"), "drawer"]))
                if drawer not in opened:
                    opened.append(drawer)
                    yield _opening(drawer, label)
                step = step.renamed(name, f"open {label}")
        yield step


def _containers(step: Step) -> list[str]:
    """The names of what a step puts things into, but for a part that is said to be open already."""
    names = [place["references"][0]["name"] for place in step.places if place["relation"] == "in"]
    return [name for name in names if not parse_open_part(name)]


def _opening(drawer: Target, label: str) -> Step:
    owner = f" of the {drawer['object']['name']}" if "object" in drawer else ""
    return Step(f"Open the {label}{owner}", "articulate", {"action": "open", **drawer})


def _target(words: Words) -> Target | None:
    if panel := parse_panel(words):
        return _panel_target(panel)
    furniture = one_object(words)
    return {"object": {"name": str(furniture)}} if furniture else None


def _drawer(words: Words) -> Target | None:
    panel = parse_panel(words)
    return _panel_target(panel) if panel and panel.kind == "drawer" else None


def _panel_target(panel: Panel) -> Target:
    target = {"part": panel.kind, "which": panel.which, "object": panel.owner and {"name": str(panel.owner)}}
    return {key: value for key, value in target.items() if value}


def _arguments(action: str, target: Target | None = None, drawer: Target | None = None) -> dict[str, Any]:
    return {"action": action, **(target or drawer or {})}


_SLOTS: Slots = {"target": _target, "drawer": _drawer}
_RULES: list[Rule[dict[str, Any]]] = [
    (
        f"""(open [up]|({_SHIFTS}) open) <target> [up] {_FULLY}; ({_SHIFTS}) <target> open {_FULLY};
        (pull|slide|draw) out <drawer> {_FULLY}; (pull|slide|draw) <drawer> out {_FULLY}""",
        partial(_arguments, "open"),
    ),
    (
        # What was last handled may be what went into the drawer, so "it" is whatever stands open.
        f"""(close|shut) it [up] {_FULLY}; ({_SHIFTS}) it (shut|closed) {_FULLY};
        (close [up]|shut|({_SHIFTS}) shut) <target> [up] {_FULLY};
        ({_SHIFTS}) <target> (shut|closed) {_FULLY};
        (push|slide) in <drawer> {_FULLY}; (push|slide) <drawer> [back] in {_FULLY}""",
        partial(_arguments, "close"),
    ),
]
