import numpy as np
import pytest

from sofar_agent.evals.benchmarks.simpler import rules
from sofar_agent.evals.benchmarks.simpler.kinds import KINDS, MATCHING, VARIANTS
from sofar_agent.evals.benchmarks.simpler.look_alikes import faults, look_alike_tasks
from sofar_agent.evals.benchmarks.simpler.tables import COLUMNS, PAPER, tables
from sofar_agent.evals.benchmarks.simpler.things import thing
from sofar_agent.language.tokens import tokenise
from sofar_agent.planners.offline.commands.requests import read_request
from sofar_agent.sim.truth import TrueObject
from sofar_agent.spatial.poses import make_pose


def at(name, x, y=0.0, z=0.0, touches=("table",)):
    return TrueObject(thing(name, 0), make_pose(None, (x, y, z)), 0.0, frozenset(touches))


def test_no_task_holds_at_its_start_and_every_sentence_is_read():
    for task in look_alike_tasks(len(KINDS), 0):
        start = {
            item.id: TrueObject(
                item.model,
                item.mesh_to_world,
                0.0,
                frozenset(["table"]),
                {part.name: item.opened.get(part.name, 0) * part.travel for part in item.model.parts},
            )
            for item in task.scene()
        }
        assert faults(task, start, start), task.id
        assert len(read_request(tokenise(task.instruction))) == 1


@pytest.mark.parametrize(
    ("z", "touches", "passes"),
    [(0.011, ["robot"], True), (0.009, ["robot"], False), (0.05, ["robot", "1"], False)],
)
def test_a_can_must_be_raised_and_touch_only_the_robot(z, touches, passes):
    assert (not rules.picked({"0": at("coke can", 0)}, {"0": at("coke can", 0, 0, z, touches)})) == passes


@pytest.mark.parametrize(
    ("changes", "found"),
    [
        ({"0": (0.26, 0)}, []),
        ({"0": (0.25, 0)}, ["not near"]),
        ({"0": (0.3, 0.06)}, ["nearer to another"]),
        ({"1": (0.06, 0)}, ["not the object that moved"]),
        ({"0": (0.36, 0), "2": (0.3, 0.16, -0.021)}, ["something fell"]),
    ],
)
def test_moving_near_has_each_published_condition(changes, found):
    start = {"0": at("green block", 0), "1": at("green block", 0.4), "2": at("green block", 0.3, 0.16)}
    end = start | {key: at("green block", *place) for key, place in changes.items()}
    assert rules.moved_near(start, end) == found


@pytest.mark.parametrize(
    ("x", "z", "touches", "wholly", "found"),
    [
        (0.024, 0.03, ["1"], True, []),
        (0.025, 0.03, ["1"], True, ["not on it"]),
        (0, 0.051, ["robot"], True, ["not on it"]),
        (0, 0.03, ["1", "table"], True, ["partly off it"]),
        (0, 0.03, ["1", "table"], False, []),
    ],
)
def test_on_means_within_the_targets_half_diagonal_and_just_above_it(x, z, touches, wholly, found):
    start = {"0": at("green block", 0.2), "1": at("yellow block", 0)}
    assert rules.put_on(start, start | {"0": at("green block", x, 0, z, touches)}, wholly=wholly) == found


@pytest.mark.parametrize(("x", "z", "passes"), [(0, 0.004, True), (0, 0.07, False), (0.14, 0, False)])
def test_the_eggplant_must_be_near_the_baskets_floor(x, z, passes):
    start = {"0": at("eggplant", 0.3), "1": at("yellow basket", 0)}
    assert (not rules.put_in(start, start | {"0": at("eggplant", x, 0, z)})) == passes


@pytest.mark.parametrize(
    ("robot", "setup"), [("google_robot", MATCHING), ("google_robot", VARIANTS), ("widowx", MATCHING)]
)
def test_the_papers_shares_give_the_papers_averages(robot, setup):
    paper = dict(zip(COLUMNS[robot], PAPER[robot][setup], strict=True))
    records = [
        {"track": kind, "source": setup, "success": n < 1000 * paper[kind] - 0.5}
        for kind in KINDS.keys() & paper.keys()
        for n in range(1000)
    ]
    row = tables(records)[robot][setup]
    for column in paper.keys() & {"pick", "drawer", "average"}:
        assert np.isclose(row[column], paper[column], atol=0.0011)
