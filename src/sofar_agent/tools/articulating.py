"""The tool that opens and closes drawers, doors and lids."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

from pydantic import Field

from sofar_agent.control.gate import Motion
from sofar_agent.errors import AmbiguousError, GoalError, NotFoundError, TaskError
from sofar_agent.perception.furniture.panels import Furniture, Kind, Panel, Which
from sofar_agent.scene.arguments import Arguments, ObjectRef
from sofar_agent.scene.table.furniture import Survey, holder_of, large_things
from sofar_agent.skills.articulate import pulling
from sofar_agent.skills.ledger import GoalRecord
from sofar_agent.skills.place.goal import Job
from sofar_agent.skills.recovery import recover
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.goals import Check
from sofar_agent.tools.acting import Outcome
from sofar_agent.tools.base import Tool, Toolbox
from sofar_agent.tools.seeing import resolve

NAME = "articulate"
USUAL_PARTS: dict[str, Kind | None] = {
    **dict.fromkeys(("cabinet", "chest", "box", "unit", "nightstand", "desk")),
    **dict.fromkeys(("microwave", "oven", "fridge", "refrigerator", "cupboard", "locker", "safe"), "door"),
    **dict.fromkeys(("dresser", "drawers"), "drawer"),
    **dict.fromkeys(("bin", "trunk", "toolbox", "cooler"), "lid"),
}
"""Kinds of furniture, each with the part that it has if only one is usual."""
MAX_PLANS = 2
"""In one attempt: a joint that is not as it looked is planned for once more."""


class ArticulateArguments(Arguments):
    action: Literal["open", "close"]
    object: ObjectRef | None = Field(
        default=None, description="The cabinet, appliance or box. It may be left out if there is only one."
    )
    part: Kind | None = None
    which: Which | None = Field(default=None, description="Among several. Left is that of someone facing it.")


def _articulate(box: Toolbox, arguments: ArticulateArguments) -> Outcome:
    cell, sight, opening = box.cell, box.cell.sight, arguments.action == "open"
    # A controller that is told only the tool's pose is a compliant one, which yields to a stuck part.
    if cell.driver.arm.force() is None and not cell.driver.arm.model.free_elbow:
        raise TaskError(
            "This arm cannot feel force, so it could not limit a pull. Open and close things by hand."
        )
    recover(sight)
    sight.look()
    key, furniture, panel, caveat = _find(box, arguments)
    label = (
        " ".join(filter(None, [arguments.which, panel.kind])) if arguments.which else furniture.name_of(panel)
    )
    errand = _errand(cell, arguments, key, label)
    errand.caveat, errand.checks = caveat, [pulling.measured(panel, label, opening=opening)]
    if not errand.met:
        if not errand.may_retry:
            raise GoalError(
                f"Goal {errand.id} cannot be tried again: {errand.shortfall}. Report the problem."
            )
        layout = pulling.Layout.of(sight.graph(), key, furniture, panel)
        if not _attempt(cell, errand, layout, label, opening=opening):
            return Outcome(goal=errand.id, attempt=0, success=False, planned_only=True)
    sight.go_home()
    sight.look()
    cell.memory.focus = key
    cell.log.picture("The scene now", sight.marked())
    return Outcome(
        goal=errand.id, attempt=errand.attempts, success=errand.met, fault=errand.fault, checks=errand.checks
    )


def _find(box: Toolbox, arguments: ArticulateArguments) -> tuple[int, Furniture, Panel, str]:
    """The last is what the user should know of how the words were taken."""
    sight, reference = box.cell.sight, arguments.object
    keys, noun, caveat = (
        large_things(sight.tracker),
        reference.name.lower().split()[-1] if reference else "",
        "",
    )
    if reference and (reference.id is not None or noun not in USUAL_PARTS or len(keys) != 1):
        keys = [holder_of(resolve(box, [reference])[0], sight.tracker)]
    elif reference and sight.track(keys[0]).name != reference.name.lower():
        # Cameras often see only its back, where one appliance looks like another.
        caveat = f"I took object {keys[0]} for the {reference.name}, since nothing else here is as large."
    kind = arguments.part or USUAL_PARTS.get(noun)
    words = " ".join(filter(None, [arguments.which, kind or "drawer, door or lid"]))
    box.cell.log.note(f"Looking for the {words}")
    choose = partial(_choose, kind, arguments.which, arguments.action == "open")
    found = []
    for key in keys:
        if key in sight.tracker.tracks:
            survey = Survey(sight, key)
            panels = survey.seek(choose)
            found += [(key, survey.furniture, panel) for panel in panels if survey.furniture]
    # With nothing open on one of them, "close the drawer" means the other.
    found = [
        entry
        for entry in found
        if entry[2] in _still_to_do([e[2] for e in found], arguments.action == "open")
    ]
    if len(found) == 1:
        return *found[0], caveat
    if found:
        names = [f"the {furniture.name_of(panel)} of object {key}" for key, furniture, panel in found]
        raise AmbiguousError(f"That could be {' or '.join(names)}. Say which one.")
    where = f" on the {reference.name}" if reference else ""
    raise NotFoundError(
        f"I see no {words}{where}. A shut one is known by its handle, which must face the arm or the cameras."
    )


def _choose(kind: Kind | None, which: Which | None, opening: bool, furniture: Furniture) -> list[Panel]:
    return _still_to_do(furniture.choose(kind, which), opening)


def _still_to_do(panels: Sequence[Panel], opening: bool) -> list[Panel]:
    """Words that fit several parts mean the one that stands open, if any does."""
    ajar = [panel for panel in panels if not pulling.measured(panel, "", opening=False).ok]
    return ajar or list(panels if opening else panels[:1])


def _errand(cell: Workcell, arguments: ArticulateArguments, key: int, label: str) -> GoalRecord:
    """One that was begun is taken up again, so that its attempts count."""
    text, retry = (
        f"{arguments.action} the {label}",
        (NAME, arguments.model_dump(mode="json", exclude_none=True)),
    )
    for old in cell.jobs:
        if (
            old.retry[0] == NAME
            and old.binds
            and not old.met
            and (old.retry == retry or (old.text, old.subject) == (text, key))
        ):
            return old
    errand = GoalRecord(id=cell.new_id("g"), text=text, subject=key, retry=retry)
    cell.adopt(errand)
    return errand


def _attempt(
    cell: Workcell, errand: GoalRecord, layout: pulling.Layout, label: str, *, opening: bool
) -> bool:
    """False in a dry run, which only plans."""
    for plans in range(MAX_PLANS):
        pull = pulling.plan_pull(cell.driver, layout, label, opening=opening)
        motion = pulling.motion_of(cell.driver, layout, pull, errand.text)
        if cell.dry_run:
            return False
        _ask(cell, motion, may_look=not plans)
        if not plans:
            _set_out(cell, errand, layout)
        cell.log.note(f"{'Opening' if opening else 'Closing'} the {label}")
        with cell.log.stage("execution"), cell.gate.passing(motion, errand.id):
            followed, layout = pulling.carry_out_pull(cell.sight, layout, pull, label)
        errand.fault = followed.fault
        if not followed.surprised:
            break
        cell.log.note(f"The {label} does not move as it looked. Planning again")
    with cell.log.stage("verification"):
        cell.log.note("Looking again to check the goal")
        seen = pulling.look_again(cell.sight, layout.cabinet_body, layout.panel)
    errand.checks = [
        Check(f"the {label} is in view", False)
        if seen is None
        else pulling.measured(seen, label, opening=opening),
        Check("out of the gripper", not cell.driver.effector.state().holding),
    ]
    return True


def _ask(cell: Workcell, motion: Motion, *, may_look: bool) -> None:
    """If things moved while someone was deciding, the plan that they saw is not carried out."""
    revision = cell.sight.tracker.revision
    cell.gate.ask(motion)
    if may_look and cell.gate.approve is not None:
        cell.sight.look()
        if cell.sight.tracker.revision != revision:
            raise TaskError("Things moved since that plan was made. Leave the table alone and try again.")


def _set_out(cell: Workcell, errand: GoalRecord, layout: pulling.Layout) -> None:
    """Earlier goals for this part no longer bind, nor those for what goes out of sight with it."""
    for old in (*cell.standing, *cell.jobs):
        if isinstance(old, Job):
            rides = not set(layout.riders).isdisjoint((old.subject, *old.goal.references))
            old.superseded |= old.met and (rides or old.goal.held)
        elif old is not errand and old.retry[0] == NAME and old.subject == errand.subject:
            old.superseded |= old.text.split()[1:] == errand.text.split()[1:]
    errand.attempts, errand.checks, errand.fault = errand.attempts + 1, [], None


ARTICULATE = Tool(
    NAME,
    "Open or close a drawer, a door or a hinged lid, then look again and measure it. An open drawer "
    "becomes an object of its own, named such as 'open top drawer': to put something in a drawer, open it "
    "first, and then give that object to compute_transform.",
    ArticulateArguments,
    Outcome,
    _articulate,
    ports=("arm", "effector"),
    moves=True,
    asks=True,
)
