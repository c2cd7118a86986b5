from pathlib import Path

import numpy as np
import pytest

from sofar_agent.evals.benchmarks.finding import Finding, are_synonyms, finding_tasks
from sofar_agent.evals.benchmarks.frame_speed import save_frame
from sofar_agent.evals.tabletop.pool import Item
from sofar_agent.perception.photo.reading import read_photo
from sofar_agent.sim.robots.panda import simulated_panda


class AlwaysTheLast:
    def score(self, phrases, proposals, marked):
        return np.eye(len(proposals))[[-1] * len(phrases)]


@pytest.fixture(scope="module")
def tasks():
    return finding_tasks(4, seed=0)


def test_half_the_names_are_on_the_table(tasks):
    on_table = [task.instruction in [placed.item.name for placed in task.objects] for task in tasks]
    assert on_table == [task.track == "present" for task in tasks] == [True, False, True, False]
    assert [task.instruction for task in finding_tasks(2, seed=0)] == [t.instruction for t in tasks[:2]]


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [("mug", "cup", True), ("soup can", "can", True), ("soup can", "tuna can", False)],
)
def test_only_true_synonyms_are_never_asked_as_absent(one, other, same):
    assert (
        are_synonyms(Item(one, ""), Item(other, "")) == are_synonyms(Item(other, ""), Item(one, "")) == same
    )


def test_the_right_object_passes_and_one_taken_for_an_absent_name_fails(tasks):
    right = Finding(oracle=["names", "masks"]).play(tasks[0], None)
    assert right["success"] and right["answer"] == "found"
    eager = Finding(oracle=["masks"], given={"detector": f"{__name__}:AlwaysTheLast"})
    wrong = eager.play(tasks[1], None)
    assert not wrong["success"] and wrong["stage"] == "false claim"


def test_a_saved_frame_reads_back_as_it_was_captured(tasks, tmp_path):
    frame = simulated_panda(tasks[0].scene(), cameras=("front",)).cameras["front"].capture(320)
    photo = read_photo(*map(Path, save_frame(frame, tmp_path).values()))
    assert np.array_equal(photo.color, frame.color) and np.abs(photo.depth - frame.depth).max() < 0.0006
    assert np.allclose(photo.camera_to_world, frame.camera_to_world, atol=1e-6)
