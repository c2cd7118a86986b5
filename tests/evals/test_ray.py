import os
import secrets
import socket
import subprocess
import sys
import tempfile
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import pytest

from sofar_agent.agent.settings import load_settings
from sofar_agent.errors import InputError
from sofar_agent.evals.episode import Conditions, run_episode
from sofar_agent.evals.oracle import ORACLES
from sofar_agent.evals.rearrange import rearrange_tasks
from sofar_agent.evals.runner import Workers, run_tasks

pytestmark = pytest.mark.skipif(find_spec("ray") is None, reason="the ray extra is absent")


@pytest.fixture
def cluster(monkeypatch):
    """Two workers that stay on loopback."""
    monkeypatch.setenv("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    monkeypatch.setenv("RAY_AUTH_MODE", "token")
    monkeypatch.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    # Ray's socket paths must be short.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as home:
        # Without this file Ray asks cloud metadata services where it runs, even with statistics off.
        Path(home, "ray_bootstrap_config.yaml").write_text("max_workers: 0\n")
        flags = f"--head --block --port={port} --num-cpus=2 --num-gpus=0 --include-dashboard=false"
        command = [sys.executable, "-m", "ray.scripts.scripts", "start", *flags.split(), f"--temp-dir={home}"]
        command += ["--node-ip-address=127.0.0.1", "--object-store-memory=100000000"]
        environment = os.environ | {"HOME": home, "PYTHONUNBUFFERED": "1"}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as head:
            try:
                assert any("runtime started" in line for line in head.stdout)
                yield f"127.0.0.1:{port}"
            finally:
                head.terminate()
                head.communicate()


def test_two_ray_workers_give_the_same_episodes_as_one_process(cluster, tmp_path):
    play, tasks = partial(run_episode, Conditions(load_settings(), ORACLES)), rearrange_tasks(2, 100)
    local, remote = (
        [record | {"seconds": None} for record in run_tasks(tasks, play, {}, tmp_path / name, workers, print)]
        for name, workers in (("local", Workers()), ("ray", Workers(ray_address=cluster)))
    )
    assert remote == local
    assert all(record["success"] for record in local)


def test_no_cluster_is_ever_started(tmp_path):
    with pytest.raises(InputError, match="--workers"):
        run_tasks([], print, {}, tmp_path, Workers(ray_address="local"), print)
