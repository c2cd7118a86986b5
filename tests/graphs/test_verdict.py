"""Replies say what a person would, and only what was measured."""

from types import SimpleNamespace

import pytest
from support import block, graph_of

from sofar_agent.graphs.state import initial_state
from sofar_agent.graphs.verdict import conclude, not_achieved
from sofar_agent.skills.ledger import GoalLedger
from sofar_agent.skills.place.goal import PlaceGoal
from sofar_agent.spatial.goals import Check, DirectionGoal, Goal, PositionGoal, Use

# The viewer is at +x, and their right is +y. The gap between these two is 5 cm to the left, and 8 cm deep.
BOTTLE, MUG = block((0.37, -0.1), label="bottle"), block((0.5, 0.0), label="mug")
LEFT, UPRIGHT = PositionGoal("left", (2,), distance_m=0.08), DirectionGoal("top", "up")


def workcell():
    tracks = {key: SimpleNamespace(label=body.label, body=body) for key, body in enumerate((BOTTLE, MUG), 1)}
    scene = SimpleNamespace(objects=tracks, lost={}, track=tracks.get, viewer=graph_of().viewer, held=None)
    memory = SimpleNamespace(heavy=set(), latest={1: SimpleNamespace(words="on the table")})
    gate = SimpleNamespace(dry_run=False)
    return SimpleNamespace(
        scene=scene, memory=memory, gate=gate, ledger=GoalLedger(), set_down=None, has_arm=True, learned=[]
    )


def attempt(cell, wanted, *checks):
    start = block((0.37, 0.02)).shape
    goal = PlaceGoal(subject=1, text="bottle: as asked", wanted=wanted, start=start, stood_upright=False)
    record = cell.ledger.add("place", goal)
    cell.ledger.begin_attempt(record, lambda older: older.gives_way_to(1))
    cell.ledger.note_checks(record, list(checks or [Check("at rest", True)]), 0)
    return record


def reply(cell, problem=None):
    ending = problem and {"kind": "cannot", "stage": "detection", "message": problem}
    return conclude(cell, initial_state("any") | {"ending": ending})[1]


@pytest.mark.parametrize(
    ("wanted", "sentence"),
    [
        (Goal(1, (LEFT,), (UPRIGHT,)), "The bottle is standing 5 cm left of the mug."),
        (Goal(1, (), (UPRIGHT,)), "The bottle is standing upright."),
        (Goal(1, (PositionGoal("offset", (), "left", 0.1),)), "The bottle is 12 cm further left."),
        (
            Goal(1, (PositionGoal("in", (2,)),), (DirectionGoal("cap", "front"),)),
            "The bottle is in the mug, with its cap pointing towards you.",
        ),
        (Goal(1, (), (DirectionGoal("cap", "towards", 2),)), "The bottle has its cap pointing at the mug."),
        (Goal(1, use=Use("pour", 2)), "I poured the bottle into the mug."),
        (Goal(1, held=True), "I am holding the bottle."),
    ],
)
def test_a_success_is_one_sentence_with_the_lengths_that_were_seen(wanted, sentence):
    cell = workcell()
    attempt(cell, wanted)
    assert reply(cell) == sentence


def test_a_goal_that_a_later_one_undid_is_not_told_as_true():
    cell = workcell()
    attempt(cell, Goal(1, (PositionGoal("on", (2,)),)))
    attempt(cell, Goal(1, (LEFT,)))
    assert reply(cell) == "The bottle is 5 cm left of the mug."


def test_a_failure_says_what_happened_what_to_try_and_how_things_are():
    cell = workcell()
    record = attempt(cell, Goal(1, (), (UPRIGHT,)), Check.at_most("top up, off by", 88, 18, "deg"))
    message = reply(cell, not_achieved(record))
    assert message.count("top up, off by 88°") == 1
    assert message.endswith("make more room around it. The bottle is now on the table.")


def test_a_refusal_says_that_nothing_moved_only_if_that_is_so():
    cell = workcell()
    assert reply(cell, "I see no hat.") == "I see no hat. I have not moved anything."
    cell.set_down = 2
    assert reply(cell, "I see no hat.") == "I see no hat. I put the mug down to free my hand."
