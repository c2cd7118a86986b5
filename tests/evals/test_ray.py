import pytest

from sofar_agent.errors import InputError
from sofar_agent.evals.benchmarks.rearrange import Rearrange, rearrange_tasks
from sofar_agent.evals.oracle import ORACLES
from sofar_agent.evals.runner import Workers, run_tasks


@pytest.mark.episodes
def test_two_ray_workers_give_the_same_episodes_as_one_process(cluster, tmp_path):
    play, tasks = Rearrange(oracle=ORACLES).play, rearrange_tasks(2, 100)
    local, remote = (
        [record | {"seconds": None} for record in run_tasks(tasks, play, {}, tmp_path / name, workers, print)]
        for name, workers in (("local", Workers()), ("ray", Workers(ray_address=cluster)))
    )
    assert remote == local
    assert all(record["success"] for record in local)


def test_no_cluster_is_ever_started(tmp_path):
    with pytest.raises(InputError, match="--workers"):
        run_tasks([], print, {}, tmp_path, Workers(ray_address="local"), print)
