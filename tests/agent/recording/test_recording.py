"""Demonstrations: what is filmed, what is kept, and the dataset that they make."""

import json
import os
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from hardware.devices.benches import Bench
from support import can_and_box

from sofar_agent import Agent
from sofar_agent.agent.recording.dataset import Dataset
from sofar_agent.agent.recording.episode import Episode, VideoEncoder
from sofar_agent.agent.recording.recorder import Recorder
from sofar_agent.errors import InputError
from sofar_agent.evals.benchmarks.rearrange import Rearrange
from sofar_agent.motion.paths.timing import time_corners
from sofar_agent.sim.robots.panda import simulated_panda

av = pytest.importorskip("av")
parquet = pytest.importorskip("pyarrow.parquet")

LEROBOT = os.environ.get("LEROBOT_PYTHON")
LOAD = """
import sys
from lerobot.datasets.lerobot_dataset import LeRobotDataset

frames = LeRobotDataset("me/demos", root=sys.argv[1], video_backend="pyav")
last = frames[len(frames) - 1]
print(len(frames), last["task"], last["action"].tolist(), list(last["observation.images.eye"].shape))
"""


def episode(task, values):
    encoder, rows = VideoEncoder(10, 64), np.array([[value, 100] for value in values], np.float32)
    for _ in values:
        encoder.add(np.full((96, 128, 3), 51, np.uint8))
    return Episode(task, "arm", 10, ["a.pos", "gripper.pos"], rows, rows, {"eye": encoder.finish()})


@pytest.fixture
def dataset(tmp_path):
    dataset = Dataset(tmp_path / "demos")
    for task, values in (("Wave", [0, 1, 2]), ("Nod", [3, 4]), ("Wave", [5, 9])):
        dataset.add(episode(task, values))
    return dataset


def nudge(robot):
    arm = robot.arm
    arm.follow(time_corners(arm.model, arm.joints() + np.array([[0], [0.1]])), lambda: True)


def test_episodes_are_numbered_on_and_their_statistics_merged(dataset):
    frames = parquet.read_table(dataset.folder / "data").to_pydict()
    assert frames["index"] == list(range(7)) and frames["task_index"] == [0, 0, 0, 1, 1, 0, 0]
    stats = json.loads((dataset.folder / "meta/stats.json").read_text())
    assert stats["action"]["std"][0] == pytest.approx(np.std([0, 1, 2, 3, 4, 5, 9]))
    assert np.array(stats["observation.images.eye"]["mean"]) == pytest.approx(np.full((3, 1, 1), 0.2))
    with av.open(dataset.folder / "videos/observation.images.eye/chunk-000/file-001.mp4") as video:
        assert [frame.time for frame in video.decode()] == pytest.approx([0, 0.1])


@pytest.mark.skipif(not LEROBOT, reason="LEROBOT_PYTHON names no Python with lerobot[dataset]")
def test_lerobot_opens_it(dataset):
    printed = subprocess.check_output([LEROBOT, "-c", LOAD, dataset.folder], text=True)
    assert printed.strip() == "7 Wave [9.0, 100.0] [3, 48, 64]"


def test_a_folder_that_is_not_ours_or_is_another_robots_is_refused(dataset, tmp_path):
    with pytest.raises(InputError, match="neither empty nor a dataset"):
        Dataset(tmp_path).add(episode("Wave", [0, 1]))
    with pytest.raises(InputError, match="another set of cameras"):
        dataset.check("arm", 10, ["a.pos", "gripper.pos"], ["eye", "wrist"], 64)
    (dataset.folder / "meta/episodes/chunk-000/file-002.parquet").unlink()
    with pytest.raises(InputError, match="another program has changed it"):
        dataset.add(episode("Wave", [0, 1]))


def test_motion_is_filmed_at_the_stated_rate_and_waiting_is_cut(tmp_path):
    robot, kept = simulated_panda([], cameras=["wrist"]), []
    recorder = Recorder(robot, tmp_path, 20, 64)
    recorder.store = kept.append
    with recorder.filming():
        robot.clock.sleep(1)
        nudge(robot)
        moved_s = robot.clock.now() - 1
    recorder.finish("Move", verified=True)
    (filmed,) = kept
    assert 0.6 * moved_s < len(filmed.states) / 20 < moved_s + 0.1
    assert filmed.states[-1] - filmed.states[0] == pytest.approx([5.73] * 7 + [0], abs=0.2)
    assert filmed.actions[:-1] == pytest.approx(filmed.states[1:]) and filmed.names[-1] == "gripper.pos"


def test_a_real_arm_is_filmed_while_it_moves(tmp_path, monkeypatch):
    with Bench("fr3", tmp_path, monkeypatch) as bench:
        robot = replace(bench.open(), cameras=simulated_panda([], cameras=["wrist"]).cameras)
        recorder = Recorder(robot, tmp_path / "demos", 30, 64)
        with recorder.filming():
            nudge(robot)
    assert recorder.finish("Move", verified=True).startswith("Recorded")
    first = np.array(parquet.read_table(tmp_path / "demos/data")["observation.state"].to_pylist())[:, 0]
    assert len(first) > 3 and first[-1] - first[0] > 4


def test_an_evaluation_drops_what_its_scorer_fails(tmp_path, monkeypatch):
    def play(benchmark, task, folder):
        benchmark.conditions.filmed.append(episode(task, [0, 1]))
        return {"success": task == "Wave"}

    monkeypatch.setattr(Rearrange, "play", play)
    benchmark = Rearrange(given={"record": tmp_path})
    assert [benchmark._play_and_record(task, None)["recorded"] for task in ("Nod", "Wave")] == [0, 1]
    assert parquet.read_table(tmp_path / "meta/tasks.parquet")["task"].to_pylist() == ["Wave"]


@pytest.mark.episodes
def test_only_a_verified_instruction_is_kept_and_its_grip_is_a_full_squeeze(tmp_path):
    recording = {"record": tmp_path, "record_fps": 5, "record_width_px": 64}
    with Agent(robot=simulated_panda(can_and_box()), detector="support:SizeDetector", **recording) as agent:
        assert agent.run("Put the can left of the box", dry_run=True).status == "planned"
        assert agent.run("Put the can left of the box").status == "success"
    frames = parquet.read_table(tmp_path / "data").to_pydict()
    assert set(frames["episode_index"]) == {0}
    grips = np.array([frames["action"], frames["observation.state"]])[..., -1]
    assert grips[0].min() == 0 and grips[1].min() > 20
