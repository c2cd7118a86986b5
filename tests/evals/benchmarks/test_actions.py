from dataclasses import replace

import pytest
from support import centers, oracle_agent, thing

from sofar_agent.evals.benchmarks import actions
from sofar_agent.evals.benchmarks.speed import crowd_tasks
from sofar_agent.evals.tabletop.layout import apart

ORACLE = actions.Actions(oracle=["masks", "names", "orientation"])


@pytest.fixture(scope="module")
def tasks():
    return {task.track: task for task in actions.Actions(episodes=4, given={"seed": 100}).tasks()}


@pytest.mark.parametrize("action", actions.ACTIONS)
def test_each_action_is_carried_out_and_seen_to_be(tasks, action):
    record = ORACLE.play(tasks[action], None)
    assert (record["faults"], record["claimed"]) == ([], True)


@pytest.mark.parametrize("seed", [101, 102])
@pytest.mark.episodes
def test_a_knife_does_not_drag_the_loaf_over(seed):
    (task,) = actions.Actions(episodes=1, action=["cut"], given={"seed": seed}).tasks()
    record = ORACLE.play(task, None)
    assert (record["faults"], record["claimed"]) == ([], True)


@pytest.mark.parametrize(
    ("action", "fault"),
    [
        ("aim", "wrong direction"),
        ("insert", "not in it"),
        ("pour", "not poured"),
        ("cut", "not drawn across"),
    ],
)
def test_doing_nothing_fails(tasks, action, fault):
    assert fault in ORACLE.play(replace(tasks[action], instruction="Sing"), None)["faults"]


@pytest.mark.parametrize(
    ("target", "cause"), [("bowl", "no loose pieces in the cup"), ("can", "can has no opening")]
)
def test_a_pour_that_cannot_work_is_refused(target, cause):
    with oracle_agent([thing("cup", 0.5, 0.15), thing(target, 0.5, -0.1)]) as agent:
        before = centers(agent)
        result = agent.run(f"Pour the cup into the {target}")
        assert (result.status, cause in result.message) == ("refused", True)
        assert centers(agent) == pytest.approx(before, abs=1e-3)


def test_crowded_tables_hold_as_many_separate_objects_as_they_say():
    for task in crowd_tasks(4, 0, None):
        assert task.track == f"{len(task.objects)} objects"
        assert apart(task.objects, 0.01)
