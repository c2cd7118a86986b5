from dataclasses import replace

import pytest
from support import block, graph_of

from sofar_agent.motion.manipulation.placement import find_placements
from sofar_agent.spatial.goals import Goal, PositionGoal
from sofar_agent.spatial.relations import check_position, near_gap_m
from sofar_agent.spatial.supports import Support


def placed(graph, goal):
    start = graph.bodies[1].shape.center
    moved = graph.with_body(1, graph.bodies[1].moved(find_placements(goal, graph, {}, start)[0].change))
    assert all(check.ok for check in check_position(goal, moved, start))
    return moved.bodies[1].shape


@pytest.mark.parametrize(("book_m", "bottom_m"), [((0.09, 0.09), 0.0), ((0.2, 0.45), 0.03)])
def test_beside_a_mug_on_a_book_is_on_the_book_if_that_has_room_and_else_on_the_table(book_m, bottom_m):
    graph = graph_of(block((0.3, 0.3)), block((0.55, 0), bottom=0.03), block((0.55, 0), size=(*book_m, 0.03)))
    assert placed(graph, Goal(1, (PositionGoal("left", (2,)),))).bottom == pytest.approx(bottom_m, abs=0.002)


def test_an_object_goes_to_the_support_of_its_reference_and_stays_within_it():
    shelf = Support(0.3, block((0.6, 0), size=(0.2, 0.22, 0.01), bottom=0.29).shape)
    graph = replace(graph_of(block((0.3, 0.3)), block((0.6, 0), bottom=0.3)), supports=(Support(0.0), shelf))
    shape = placed(graph, Goal(1, (PositionGoal("left", (2,)),)))
    assert shape.bottom == pytest.approx(0.3) and shelf.covers(shape.center) > 0


@pytest.mark.parametrize(("side_m", "gap_m"), [(0.05, 0.08), (0.3, 0.15)])
def test_near_grows_with_the_smaller_thing_in_a_goal_too(side_m, gap_m):
    size = (side_m, side_m, side_m)
    for spacing_m, is_near in ((gap_m - 0.01, True), (gap_m + 0.01, False)):
        graph = graph_of(block((0.5, 0), size), block((0.5, side_m + spacing_m), size))
        assert near_gap_m(*(body.shape for body in graph.bodies.values())) == pytest.approx(gap_m, abs=0.002)
        assert (
            check_position(Goal(1, (PositionGoal("near", (2,)),)), graph, graph.bodies[1].shape.center)[0].ok
            == is_near
        )


@pytest.mark.parametrize(("width_m", "holds"), [(0.012, False), (0.02, False), (0.05, True), (0.2, True)])
def test_a_thing_is_on_only_what_would_hold_it(width_m, holds):
    mug = block((0.5, 0), (0.08, 0.08, 0.09), bottom=0.1)
    graph = graph_of(mug, block((0.5, 0), (width_m, width_m, 0.1)))
    checks = check_position(Goal(1, (PositionGoal("on", (2,)),)), graph, mug.shape.center)
    assert all(check.ok for check in checks) == holds
