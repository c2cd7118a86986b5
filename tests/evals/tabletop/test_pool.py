"""Which objects suit which effector."""

import pytest

from sofar_agent.evals.benchmarks.rearrange import Rearrange, rearrange_tasks
from sofar_agent.evals.tabletop.pool import Item
from sofar_agent.motion.robots.descriptions import EffectorConfig


@pytest.mark.parametrize(
    ("kind", "cup", "hand"),
    [("can", True, True), ("plate", True, False), ("mug", False, True), ("fork", False, False)],
)
def test_the_rules_go_by_shape(kind, cup, hand):
    item = Item(kind, kind)
    assert (item.fits_cup(item.usual_side()), item.fits_hand(item.usual_side())) == (cup, hand)


def test_the_object_to_move_suits_the_cup():
    cup = EffectorConfig(kind="suction").build().hand
    for task in rearrange_tasks(2, 0, hand=cup):
        moved = task.objects[0]
        assert moved.item.fits_cup(-moved.mesh_to_world[2, :3])


def test_a_small_arm_gets_small_things_within_its_reach_and_turns_about_the_vertical():
    tasks = Rearrange(given={"robot": "so101"}, episodes=3).tasks()
    assert [task.track for task in tasks] == ["position", "position", "turn"]
    for task in tasks:
        assert task.objects[0].item.model.mass_kg <= 0.2
        for shape in (placed.shape for placed in task.objects):
            assert shape.size[0] <= 0.16 and 0.12 <= shape.center[0] <= 0.3 and abs(shape.center[1]) <= 0.15
    assert Rearrange(given={"robot": "so101"}, episodes=1, track="turn").tasks()[0].id == tasks[2].id
