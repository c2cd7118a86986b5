"""Measurements of what holds things: which drawers and doors stand open, and what would fit inside."""

from typing import cast

import numpy as np

from sofar_agent.errors import NotFoundError, TaskError
from sofar_agent.language.furniture import Panel as PanelWords
from sofar_agent.language.furniture import parse_panel
from sofar_agent.language.plurals import in_words, plural, singular
from sofar_agent.language.tokens import tokenise
from sofar_agent.perception.furniture.panels import Furniture, Kind, Panel, Which
from sofar_agent.scene.measuring.places import Finding, metres, pair
from sofar_agent.scene.measuring.spec import Listed, MeasureArguments, Subject
from sofar_agent.scene.measuring.things import Survey
from sofar_agent.scene.table.furniture import FurnitureSurvey, holder_of, large_things
from sofar_agent.scene.table.observer import ArmObserver
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import MIN_CAVITY_M
from sofar_agent.spatial.shapes import Shape

AJAR_M = 0.01
WALL_M = 0.005
"""Taken off each side of an opening, whose outline is seen from the outside."""
_HEADINGS_RAD = np.radians(np.arange(0, 180, 3))


def named_panel(survey: Survey, subject: Subject) -> PanelWords | None:
    """The drawer, door or lid that a name means, where an arm's cameras can look furniture over."""
    if subject.id is not None or not isinstance(survey.perceiver.observer, ArmObserver):
        return None
    return parse_panel(tuple(map(singular, tokenise(subject.name))))


def opening(survey: Survey, arguments: MeasureArguments) -> Finding:
    """Count the parts that fit the name, and list each from the top down with how far it stands open."""
    words, observer = named_panel(survey, arguments.objects[0]), survey.perceiver.observer
    if words is None or not isinstance(observer, ArmObserver):
        raise TaskError("I can tell whether it is open only of a drawer, a door or a lid in front of an arm.")

    def choose(furniture: Furniture) -> list[Panel]:
        panels = furniture.choose(cast(Kind, words.kind), cast(Which | None, words.which))
        return sorted(panels, key=lambda panel: -panel.shut_center[2])

    keys, listed, may_move = large_things(survey.scene.tracker), [], observer.can_look_closer
    if words.owner is not None and len(keys) > 1:
        owner = survey.things([Subject(name=str(words.owner))])[0]
        keys = [holder_of(survey.key(owner), survey.scene.tracker)]
    for key in (key for key in keys if key in survey.scene.objects):
        looked = FurnitureSurvey(observer, key)
        for panel in looked.seek(choose):
            assert looked.furniture is not None
            name = f"{words.which} {panel.kind}" if words.which else looked.furniture.name_of(panel)
            listed.append(Listed(name=name, value=round(panel.gap_m, 3) if panel.gap_m > AJAR_M else 0.0))
    if may_move:
        observer.go_home()
    if not listed:
        raise NotFoundError(
            f"I see no {arguments.objects[0].name}. A shut one is known by its handle, which must face the "
            "arm or the cameras."
        )
    is_any_open = any(one.value for one in listed)
    if is_any_open and words.kind == "drawer" and not words.which:
        survey.doubts.append("an open drawer may hide others below it")
    text = in_words(
        [f"the {one.name} is {f'open by {metres(one.value)}' if one.value else 'shut'}" for one in listed]
    )
    if not words.which:
        text = f"I see {len(listed)} {plural(words.kind) if listed[1:] else words.kind}: {text}"
    return Finding(text, len(listed), "count", is_any_open, objects=listed)


def with_open_drawers(survey: Survey, arguments: MeasureArguments) -> MeasureArguments:
    """Name a drawer that is to be looked into as the object that it is while it stands open."""
    is_about_inside = arguments.kind == "fit" or arguments.condition == "in"
    words = named_panel(survey, arguments.references[0]) if is_about_inside and arguments.references else None
    if words is None or words.kind != "drawer":
        return arguments
    name = " ".join(filter(None, [words.which, "drawer"]))
    inside = Subject(name=f"open {name}")
    labels = [track.label for track in survey.scene.objects.values()]
    is_seen_open = any(label.startswith("open") and name in label for label in labels)
    asked = MeasureArguments(kind="opening", objects=[Subject(name=name)])
    if not (is_seen_open or opening(survey, asked).holds):
        raise TaskError(f"The {name} is shut, so I cannot see into it. Have me open it first.")
    return arguments.model_copy(update={"references": [inside]})


def fit(survey: Survey, arguments: MeasureArguments) -> Finding:
    """Whether the object passes through the holder's opening, turned whichever way suits best."""
    thing, holder = pair(survey, arguments)
    survey.need_depth("the fit", thing, holder)
    survey.look_round(thing)
    survey.look_round(holder)
    body = survey.graph.bodies[survey.key(holder)]
    depth_m = body.cavity_depth()
    if depth_m < MIN_CAVITY_M:
        return Finding(f"I see no opening in {holder} for {thing} to go into", holds=False)
    room_m = _level_sides_m(body.mouth()) - 2 * WALL_M
    sides_m = np.sort(survey.shape(thing).size)
    heights_m = [side for at, side in enumerate(sides_m) if np.all(np.delete(sides_m, at) < room_m)]
    sizes = (
        f"{thing} is {' by '.join(map(metres, sides_m))}, and {holder} has about "
        f"{' by '.join(map(metres, room_m))} of room, {metres(depth_m)} deep"
    )
    sticks_out = ", so it would stick out at the top" if heights_m and heights_m[0] > depth_m else ""
    return Finding(sizes + sticks_out, holds=bool(heights_m))


def _level_sides_m(shape: Shape) -> Array:
    """The least width of a footprint, and its width across that."""
    widths_m = np.ptp(shape.vertices[:, :2] @ [np.cos(_HEADINGS_RAD), np.sin(_HEADINGS_RAD)], axis=0)
    least = int(np.argmin(widths_m))
    return np.array([widths_m[least], widths_m[least - len(widths_m) // 2]])
