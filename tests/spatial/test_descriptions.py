import pytest
from support import block, graph_of

from sofar_agent.spatial.descriptions import best_fitting, misses_m

GRAPH = graph_of(
    block((0.3, -0.3)),
    block((0.5, 0.0)),
    block((0.7, 0.3), bottom=0.03),
    block((0.7, 0.3), size=(0.2, 0.2, 0.03)),
    block((0.3, -0.2)),
)


@pytest.mark.parametrize(
    ("relation", "references", "expected"),
    [
        ("on", [[4]], [3]),
        ("on", [[5]], []),
        ("near", [[5]], [1]),
        ("farthest", [[5]], [3]),
        ("between", [[4], [5]], [2]),
        ("right", [[5]], [2, 3]),
        ("centre", [], [2]),
        ("near", [[]], []),
    ],
)
def test_picks_what_fits_best_and_all_that_tie(relation, references, expected):
    assert best_fitting(misses_m(relation, [1, 2, 3], references, GRAPH, GRAPH.is_held_by)) == expected
