"""Opening and closing a drawer, a door or a hinged lid."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

import numpy as np
from pydantic import PrivateAttr

from sofar_agent.errors import AmbiguousError, ExecutionError, NotFoundError, TaskError
from sofar_agent.language.phrases import parse_referent
from sofar_agent.motion.paths.plan import Plan
from sofar_agent.perception.furniture.panels import Furniture, Kind, Panel, Which
from sofar_agent.scene.arguments import ObjectRef
from sofar_agent.scene.scene import Scene
from sofar_agent.scene.table.furniture import FurnitureSurvey, holder_of, large_things
from sofar_agent.skills.articulate import pulling
from sofar_agent.skills.articulate.arguments import ArticulateArguments
from sofar_agent.skills.articulate.pulling import Layout, PullPlan
from sofar_agent.skills.goals import SkillGoal
from sofar_agent.skills.skill import Skill, Unfinished
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Check, Xyz

USUAL_PARTS: dict[str, Kind | None] = {
    **dict.fromkeys(("cabinet", "chest", "box", "unit", "nightstand", "desk")),
    **dict.fromkeys(("microwave", "oven", "fridge", "refrigerator", "cupboard", "locker", "safe"), "door"),
    **dict.fromkeys(("dresser", "drawer"), "drawer"),
    **dict.fromkeys(("bin", "trunk", "toolbox", "cooler"), "lid"),
}
"""Kinds of furniture, each with the part that it has if only one is usual."""
SAME_PART_M, SAME_FACE_COS = 0.1, 0.9
SAME_PLACE_M = 0.04
"""Less than the height of any drawer."""


@dataclass
class _Belief:
    """Where the part is taken to be."""

    layout: Layout | None = None
    revision: int | None = None
    """Of the scene that the layout is good for."""
    is_seen: bool = True
    """False if the layout only follows from what the hand did."""


class ArticulateGoal(SkillGoal, frozen=True):
    """Its subject is the furniture."""

    opening: bool
    label: str
    """The part as the user called it."""
    part_name: str
    """The part as its furniture's shape names it, such as "top drawer"."""
    kind: Kind | None = None
    which: Which | None = None
    place: tuple[Xyz, Xyz] | None = None
    """The part's centre when it is shut, and the normal of its face. Without them, the words find it."""
    riders: tuple[int, ...] = ()
    """The objects that move with the part."""
    is_seen_into: bool = False
    """The furniture is known to be open by its inside, which shows. Its door was not found."""
    _belief: _Belief = PrivateAttr(default_factory=_Belief)

    @property
    def belief(self) -> _Belief:
        return self._belief

    @property
    def topic(self) -> Hashable:
        return self.subject, self.part_name

    def told(self, scene: Scene) -> str:
        return f"The {self.label} is {'open' if self.opening else 'closed'}."

    def is_for_part_of(self, other: SkillGoal) -> bool:
        """Whether another goal is for the same part. Its name may differ once more of the furniture shows."""
        if not isinstance(other, ArticulateGoal) or self.place is None or other.place is None:
            return other.topic == self.topic
        (center, normal), (other_center, other_normal) = np.array(self.place), np.array(other.place)
        gap_m = np.linalg.norm(center - other_center)
        return other.topic == self.topic or bool(
            gap_m < SAME_PLACE_M and normal @ other_normal > SAME_FACE_COS
        )

    def pick_part(self, furniture: Furniture) -> list[Panel]:
        """The goal's part among those that are seen now, if it is there."""
        if self.place is None:
            return _choose(self.kind, self.which, self.opening, furniture)[:1]
        center, normal = self.place
        facing = [panel for panel in furniture.panels if panel.face.normal @ normal > SAME_FACE_COS]
        gaps_m = {panel: float(np.linalg.norm(panel.shut_center - center)) for panel in facing}
        return [panel for panel in sorted(gaps_m, key=gaps_m.__getitem__)[:1] if gaps_m[panel] < SAME_PART_M]


class Articulate(Skill[ArticulateArguments, ArticulateGoal]):
    name = "articulate"
    description = (
        "Open or close a drawer, a door or a hinged lid, turn a knob or press a button, then look again and "
        "measure it. An open drawer "
        "becomes an object of its own, named such as 'open top drawer': to put something in a drawer, open "
        "it first, and then give that object to compute_transform."
    )
    arguments = ArticulateArguments
    goal = ArticulateGoal
    cues = (
        "furniture",
        "open",
        "close",
        "shut",
        "drawer",
        "door",
        "lid",
        "cabinet",
        "cupboard",
        "microwave",
        "knob",
        "dial",
        "button",
        "press",
        "switch",
        "turn on",
        "turn off",
        "stove",
    )
    moves_subject = False

    def specialist(self, arguments: ArticulateArguments) -> str:
        if arguments.is_for_panel:
            return self.name
        return "press_button" if arguments.action == "press" or arguments.part == "button" else "turn_knob"

    def bind(self, cell: Workcell, arguments: ArticulateArguments) -> ArticulateGoal:
        # A controller that is told only the tool's pose is a compliant one, which yields to a stuck part.
        if cell.arm.force() is None and not cell.arm.model.free_elbow:
            raise TaskError(
                "This arm cannot feel force, so it could not limit a pull. Open and close things by hand."
            )
        keys, caveat = _furniture(cell, arguments.object)
        try:
            key, furniture, panel = _find_part(cell, keys, arguments)
        except NotFoundError:
            if (gaping := _seen_into(cell, keys, arguments)) is None:
                raise
            return gaping
        label = f"{arguments.which} {panel.kind}" if arguments.which else furniture.name_of(panel)
        layout = Layout.of(cell.scene.graph(), key, furniture, panel)
        goal = ArticulateGoal(
            subject=key,
            text=f"{arguments.action} the {label}",
            caveat=caveat,
            opening=arguments.action == "open",
            label=label,
            part_name=furniture.name_of(panel),
            place=(tuple(panel.shut_center), tuple(panel.face.normal)),
            riders=layout.riders,
        )
        goal.belief.layout, goal.belief.revision = layout, cell.scene.revision
        cell.memory.focus = key
        return goal

    def holds_already(self, cell: Workcell, goal: ArticulateGoal) -> bool:
        layout = goal.belief.layout
        is_met = layout is not None and pulling.measured(layout.panel, goal.label, opening=goal.opening).ok
        return is_met or goal.is_seen_into

    def study(self, cell: Workcell, goal: ArticulateGoal) -> None:
        if goal.belief.revision != cell.scene.revision and _look_at_part(cell, goal) is None:
            raise NotFoundError(
                f"I no longer see the {goal.label}. Turn the furniture to the arm or the cameras."
            )

    def plan(self, cell: Workcell, goal: ArticulateGoal) -> PullPlan:
        assert goal.belief.layout is not None
        return pulling.plan_pull(cell.arm, goal.belief.layout, goal.label, opening=goal.opening)

    def execute(self, cell: Workcell, goal: ArticulateGoal, plan: Plan) -> Unfinished:
        assert isinstance(plan, PullPlan)
        cell.log.note(f"{'Opening' if goal.opening else 'Closing'} the {goal.label}")
        goal.belief.revision = None
        followed, goal.belief.layout = pulling.carry_out_pull(cell.arm_observer, plan, goal.label)
        if followed.surprised:
            cell.log.note(f"The {goal.label} does not move as it looked. Planning again")
            goal.belief.revision, goal.belief.is_seen = cell.scene.revision, False
            return "plan again"
        # An ordinary look would take furniture whose part has moved for something else.
        _look_at_part(cell, goal)
        cell.observer.go_home()
        if followed.fault is not None:
            raise ExecutionError(followed.fault)
        return None

    def verify(self, cell: Workcell, goal: ArticulateGoal) -> list[Check]:
        if goal.is_seen_into:
            return [Check(f"the {goal.label} stands open", bool(cell.scene.track(goal.subject).body.bays))]
        belief, holds_another = goal.belief, cell.arm.attached is not None
        if belief.layout is not None and belief.is_seen and belief.revision == cell.scene.revision:
            panel: Panel | None = belief.layout.panel
        else:
            panel = _look_at_part(cell, goal)
        if not (holds_another or cell.arm.is_home):
            cell.observer.go_home()
            cell.observer.look()
        if panel is None:
            return [Check(f"the {goal.label} is in view", False)]
        return [
            pulling.measured(panel, goal.label, opening=goal.opening),
            Check("out of the gripper", holds_another or not cell.arm.is_holding),
        ]

    def supersedes(self, goal: ArticulateGoal, older: SkillGoal) -> bool:
        """Earlier goals for this part end, and so do those for what goes out of sight with it."""
        return (
            goal.is_for_part_of(older)
            or (isinstance(older, ArticulateGoal) and older.is_seen_into and older.subject == goal.subject)
            or older.fills_the_hand
            or not set(goal.riders).isdisjoint(older.objects)
        )


def _seen_into(cell: Workcell, keys: list[int], arguments: ArticulateArguments) -> ArticulateGoal | None:
    """A door that is wide open may not be found. If the inside shows, opening it is a goal that holds."""
    if arguments.action != "open" or arguments.part not in (None, "door") or arguments.object is None:
        return None
    for key in keys:
        if key in cell.scene.objects:
            cell.observer.look_into(key)
            if cell.scene.track(key).body.bays:
                name, cell.memory.focus = arguments.object.name, key
                return ArticulateGoal(
                    subject=key,
                    text=f"open the {name}",
                    opening=True,
                    label=name,
                    part_name="door",
                    is_seen_into=True,
                )
    return None


def _look_at_part(cell: Workcell, goal: ArticulateGoal) -> Panel | None:
    """The part as fresh views show it. What the hand did only says where to look."""
    belief = goal.belief
    key = _furniture_now(cell, goal)
    if key is None:
        return None
    survey = FurnitureSurvey(cell.arm_observer, key)
    panels = survey.seek(goal.pick_part, belief.layout.panel.plane if belief.layout else None)
    if not panels or survey.furniture is None:
        return None
    belief.layout = Layout.of(cell.scene.graph(), key, survey.furniture, panels[0])
    belief.revision, belief.is_seen = cell.scene.revision, True
    return panels[0]


def _furniture_now(cell: Workcell, goal: ArticulateGoal) -> int | None:
    """The furniture's id. It may have got a new one, if its part was moved between two looks."""
    scene = cell.scene
    if goal.subject in scene.objects:
        return goal.subject
    center = scene.last_known(goal.subject).body.shape.center
    return next(
        (key for key in large_things(scene.tracker) if scene.track(key).body.shape.covers(center) > 0), None
    )


def _noun(reference: ObjectRef | None) -> str:
    """The last word of the furniture's name, in the singular."""
    return parse_referent(reference.name.split()[-1]).kind if reference else ""


def _furniture(cell: Workcell, reference: ObjectRef | None) -> tuple[list[int], str]:
    """The objects to look over, and what the user should know of how their words were taken."""
    keys = large_things(cell.scene.tracker)
    if reference is None:
        return keys, ""
    if reference.id is not None or _noun(reference) not in USUAL_PARTS or len(keys) != 1:
        return [holder_of(cell.find(reference), cell.scene.tracker)], ""
    if cell.scene.track(keys[0]).name == reference.name.lower():
        return keys, ""
    # Cameras often see only its back, where one appliance looks like another.
    return keys, f"I took object {keys[0]} for the {reference.name}, since nothing else here is as large."


def _find_part(
    cell: Workcell, keys: list[int], arguments: ArticulateArguments
) -> tuple[int, Furniture, Panel]:
    """The one part that the words mean, with its furniture."""
    kind, opening = (
        cast(Kind | None, arguments.part) or USUAL_PARTS.get(_noun(arguments.object)),
        arguments.action == "open",
    )
    words = " ".join(filter(None, [arguments.which, kind or "drawer, door or lid"]))
    cell.log.note(f"Looking for the {words}")
    owners: dict[Panel, tuple[int, Furniture]] = {}
    for key in keys:
        if key in cell.scene.objects:
            survey = FurnitureSurvey(cell.arm_observer, key)
            panels = survey.seek(partial(_choose, kind, arguments.which, opening))
            owners |= {panel: (key, survey.furniture) for panel in panels if survey.furniture}
    # With nothing open on one of them, "close the drawer" means the other.
    found = [(*owners[panel], panel) for panel in _still_to_do(list(owners), opening)]
    if len(found) == 1:
        return found[0]
    if found:
        names = [f"the {furniture.name_of(panel)} of object {key}" for key, furniture, panel in found]
        raise AmbiguousError(f"That could be {' or '.join(names)}. Say which one.")
    where = f" on the {arguments.object.name}" if arguments.object else ""
    raise NotFoundError(
        f"I see no {words}{where}. A shut one is known by its handle, which must face the arm or the cameras."
    )


def _choose(kind: Kind | None, which: Which | None, opening: bool, furniture: Furniture) -> list[Panel]:
    return _still_to_do(furniture.choose(kind, which), opening)


def _still_to_do(panels: Sequence[Panel], opening: bool) -> list[Panel]:
    """Words that fit several parts mean the one that stands open, if any does."""
    ajar = [panel for panel in panels if not pulling.measured(panel, "", opening=False).ok]
    return ajar or list(panels if opening else panels[:1])
