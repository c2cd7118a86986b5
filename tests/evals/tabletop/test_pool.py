"""Which objects suit which effector."""

import pytest

from sofar_agent.evals.benchmarks.rearrange import rearrange_tasks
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
