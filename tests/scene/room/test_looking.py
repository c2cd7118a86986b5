import numpy as np
import pytest
from rooms import go2, piece

from sofar_agent.scene.room.naming import RoomFinder
from sofar_agent.scene.room.proposer import RoomSight
from sofar_agent.sim import room_truth
from sofar_agent.spatial.directions import Direction


def sight_of(*objects, **options):
    robot = go2(*objects, **options)
    sight = RoomSight(robot, robot.base, "head")
    sight.look()
    return sight


def places(sight):
    return np.array(
        sorted((body.shape.center[:2] for body in sight.graph().bodies.values()), key=lambda p: p[1])
    )


@pytest.mark.parametrize("noise", [0, 1])
def test_walls_are_no_objects_and_a_chair_seen_from_below_its_seat_is_one(noise):
    objects = piece("fridge", 3.6, -1.2), piece("chair", 2, 0), piece("bookshelf", 3.78, 1.4)
    assert places(sight_of(*objects, depth_noise=noise)) == pytest.approx(
        np.array([[3.5, -1.2], [2, 0], [3.75, 1.4]]), abs=0.22
    )


def test_what_is_carried_away_is_forgotten_and_the_rest_keep_their_ids():
    sight = sight_of(piece("microwave", 2, -1), piece("cabinet", 2.5, 1))
    stays = next(key for key, body in sight.graph().bodies.items() if body.shape.center[1] > 0)
    room_truth.carry(sight.robot.clock, "microwave", np.array([-1.0, 1.5, 0]))
    sight.look()
    assert list(sight.graph().bodies) == [stays]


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
    sight = sight_of(piece("chair", 2, 1), piece("microwave", 1.8, -0.7))
    sight.look_round = lambda: None
    (match,) = RoomFinder(sight, ByView(*chances)).find(["thing"])
    assert sorted(np.sign(sight.track(key).body.shape.center[1]) for key in match.ids) == sorted(sides)
    assert sight.robot.clock.walked_m > 1


def test_a_name_that_fits_only_an_objects_side_gives_way_to_its_front():
    sight = sight_of(piece("microwave", 1.8, -0.7))
    sight.look_round, (key,) = lambda: None, sight.graph().bodies
    finder = RoomFinder(sight, ByView(0, 0.95, 0.01))
    assert finder.find(["thing"])[0].ids == (key,)
    sight.view(key, np.pi / 2)
    sight.track(key).directions["front"], sight.may_move = Direction(np.array([0, 1.0, 0]), 1.0, True), False
    assert finder.find(["thing"])[0].ids == ()


def test_an_empty_room_has_no_objects():
    sight = sight_of()
    assert not sight.graph().bodies and sight.marked().size == (960, 480)
