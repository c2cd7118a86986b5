from dataclasses import replace

import numpy as np
import pytest
from support import LYING, thing

from sofar_agent.evals.benchmarks.rearrange import rearrange_tasks
from sofar_agent.evals.tabletop.scoring import faults
from sofar_agent.evals.tabletop.task import Wanted
from sofar_agent.language.tokens import tokenise
from sofar_agent.planners.offline.commands.grammar.goals import read_goals
from sofar_agent.sim.truth import TrueObject
from sofar_agent.spatial.poses import make_pose, spin


def at(kind, x, y, z=0.0, rotation=None, touches=("table",)):
    return TrueObject(thing(kind, 0, 0).model, make_pose(rotation, (x, y, z)), 0.0, frozenset(touches))


START = {"0": at("bottle", 0.5, 0.3), "1": at("bowl", 0.5, 0), "2": at("can", 0.5, -0.4)}
LEFT = Wanted("left", 1)


@pytest.mark.parametrize(
    ("wanted", "moved", "found"),
    [
        (LEFT, at("bottle", 0.5, -0.15), []),
        (LEFT, at("bottle", 0.5, 0.15), ["wrong side"]),
        (LEFT, at("bottle", 0.66, -0.12), ["wrong side"]),
        (LEFT, at("bottle", 0.5, -0.3), ["too far"]),
        (LEFT, at("bottle", 0.5, -0.15, 0.03, LYING), ["no longer upright"]),
        (LEFT, at("bottle", 0.5, -0.15, touches=("table", "robot")), ["still in the gripper"]),
        (LEFT, at("bottle", 0.5, -0.15, touches=("2",)), ["not on the same support"]),
        (LEFT, replace(at("bottle", 0.5, -0.15), speed_m_s=0.05), ["not at rest"]),
        (Wanted("between", 2), at("bottle", 0.53, -0.22), []),
        (Wanted("between", 2), at("bottle", 0.5, -0.13), ["off the middle"]),
        (Wanted("in", 1), at("bottle", 0.5, 0, 0.005, touches=("1",)), []),
        (Wanted("in", 1), at("bottle", 0.5, 0, 0.1, touches=("1",)), ["not in it"]),
        (Wanted("on", 1), at("bottle", 0.5, 0.1, touches=("1", "table")), ["not on it"]),
        (Wanted(directions=(("top", "horizontal"),)), at("bottle", 0.5, 0.35, 0.03, LYING), []),
        (
            Wanted(directions=(("top", "up"),)),
            at("bottle", 0.5, 0.3, 0, spin((1, 0, 0), 0.4)),
            ["wrong direction"],
        ),
        (Wanted(directions=(("top", "up"),)), at("bottle", 0.7, 0.3), ["strayed"]),
    ],
)
def test_strict_scoring(wanted, moved, found):
    assert faults(wanted, START, {**START, "0": moved}) == found


def test_moving_a_bystander_fails():
    end = {**START, "0": at("bottle", 0.5, -0.15), "2": at("can", 0.53, -0.4)}
    assert faults(LEFT, START, end) == ["another object moved"]


def test_tasks_are_seeded_mixed_and_say_what_they_score():
    tasks = rearrange_tasks(6, seed=5)
    assert [task.track for task in tasks[:3]] == ["position", "orientation", "both"]
    assert np.array_equal(
        rearrange_tasks(2, seed=5)[1].objects[0].mesh_to_world, tasks[1].objects[0].mesh_to_world
    )
    for task in tasks:
        (goal,) = read_goals(tokenise(task.instruction))
        assert [part.relation for part in goal.position] == [task.wanted.relation] * bool(
            task.wanted.relation
        )
        assert tuple((part.phrase, part.target) for part in goal.directions) == task.wanted.directions
