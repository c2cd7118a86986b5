import numpy as np
import pytest
from rooms import go2, piece
from support import arm_cell

from sofar_agent.sim import room_truth
from sofar_agent.spatial.directions import Direction


def cell_of(*objects, detector=None, **options):
    cell = arm_cell(go2(*objects, **options), detector=detector)
    cell.observer.look_round = lambda: None
    return cell


def places(cell):
    return np.array(
        sorted((body.shape.center[:2] for body in cell.scene.graph().bodies.values()), key=lambda p: p[1])
    )


@pytest.mark.parametrize("noise", [0, 1])
def test_walls_are_no_objects_and_a_chair_seen_from_below_its_seat_is_one(noise):
    objects = piece("fridge", 3.6, -1.2), piece("chair", 2, 0), piece("bookshelf", 3.78, 1.4)
    assert places(cell_of(*objects, depth_noise=noise)) == pytest.approx(
        np.array([[3.5, -1.2], [2, 0], [3.75, 1.4]]), abs=0.22
    )


def test_what_is_carried_away_is_forgotten_and_the_rest_keep_their_ids():
    cell = cell_of(piece("microwave", 2, -1), piece("cabinet", 2.5, 1))
    stays = next(key for key, body in cell.scene.graph().bodies.items() if body.shape.center[1] > 0)
    room_truth.carry(cell.robot.clock, "microwave", np.array([-1.0, 1.5, 0]))
    cell.observer.look()
    assert list(cell.scene.graph().bodies) == [stays]


class ByView:
    """Gives the object on the left one chance, and the other a chance for each new picture of it."""

    def __init__(self, left, *right):
        self.left, self.right = left, list(right)

    def score(self, phrases, proposals, marked):
        is_left = [proposal.points[:, 1].mean() > 0 for proposal in proposals]
        return np.array(
            [[self.left if one else self.right.pop(0) if self.right else 0.01 for one in is_left]]
        )


@pytest.mark.parametrize(("chances", "sides"), [((0.95, 0.85, 0.96), [1, -1]), ((0.01, 0.3, 0.95), [-1])])
def test_a_doubtful_object_is_seen_from_another_side(chances, sides):
    cell = cell_of(piece("chair", 2, 1), piece("microwave", 1.8, -0.7), detector=ByView(*chances))
    (match,) = cell.perceiver.grounder.find(["gadget"])
    assert sorted(np.sign(cell.scene.track(key).body.shape.center[1]) for key in match.ids) == sorted(sides)
    assert cell.robot.clock.walked_m > 1


def test_a_name_that_fits_only_an_objects_side_gives_way_to_its_front():
    cell = cell_of(piece("microwave", 1.8, -0.7), detector=ByView(0, 0.95, 0.01))
    finder, (key,) = cell.perceiver.grounder, cell.scene.graph().bodies
    assert finder.find(["gadget"])[0].ids == (key,)
    cell.observer.view(key, np.pi / 2)
    cell.scene.track(key).directions["front"] = Direction(np.array([0, 1.0, 0]), 1.0, True)
    cell.gate.begin(dry_run=True)
    cell.scene.track(key).name = None
    assert finder.find(["gadget"])[0].ids == ()


def test_an_empty_room_has_no_objects():
    cell = cell_of()
    assert not cell.scene.graph().bodies and cell.scene.marked().size == (960, 480)
