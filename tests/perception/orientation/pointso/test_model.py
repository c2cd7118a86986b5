import numpy as np
import pytest
import torch

from sofar_agent.errors import InputError
from sofar_agent.perception.orientation.pointso.model import PointSO, Query
from sofar_agent.perception.orientation.pointso.reference import authors_procedure

PHRASES = ["handle", "top", "pour out", "plug-in"]


@pytest.fixture
def model(network, tower):
    return PointSO(network, tower, device="cpu")


def vectors(directions):
    return np.array([direction.vector for direction in directions]).reshape(-1, 3)


@pytest.mark.parametrize("raw", [False, True])
def test_phrases_asked_together_equal_phrases_asked_alone(network, tower, points, raw):
    model = PointSO(network, tower, device="cpu", raw=raw)
    together = model.predict(points, PHRASES)
    alone = [model.predict(points, [phrase])[0] for phrase in PHRASES]

    np.testing.assert_array_equal(vectors(together), vectors(alone))
    assert [d.confidence for d in together] == [d.confidence for d in alone]
    assert len(np.unique(vectors(together).round(3), axis=0)) == len(PHRASES)


def test_batched_objects_equal_objects_asked_alone(network, tower, points):
    model = PointSO(network, tower, device="cpu", votes=2, batch_size=4)
    model.dtype = torch.float32
    queries = [Query(points, PHRASES), Query(points[:99], []), Query(points[:, ::-1], PHRASES[1:])]
    for query, batched in zip(queries, model.predict_many(queries), strict=True):
        alone = model.predict(query.points, query.phrases)
        assert len(batched) == len(query.phrases)
        np.testing.assert_allclose(vectors(batched), vectors(alone), atol=1e-5)


def test_the_authors_procedure_keeps_phrases_apart_and_nears_the_default(model, points):
    cosines = authors_procedure(model, points, PHRASES) @ vectors(model.predict(points, PHRASES)).T
    assert cosines.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert cosines.diagonal().min() > 0.98


def test_only_an_answer_that_turns_with_the_object_is_sure(model, points, monkeypatch):
    def farthest_centre(centres, _positions, _text):
        return centres[0, centres[0].norm(dim=1).argmax()][None]

    spike = points.copy()
    spike[:30] = np.linspace([0.3, 0, 0], [0.4, 0, 0], 30)
    monkeypatch.setattr(model.network, "encode", lambda groups, centres: (centres, centres))
    monkeypatch.setattr(model.network, "answer", farthest_centre)
    (turning,) = model.predict(spike, ["tip"])
    (flat,) = model.predict(spike * [1, 1, 0], ["tip"])
    monkeypatch.setattr(model.network, "answer", lambda *_: torch.tensor([[1.0, 0, 0]]))
    (fixed,) = model.predict(spike, ["tip"])

    assert turning.sure and turning.confidence > 0.9 and turning.vector[0] > 0.99
    assert not fixed.sure and fixed.confidence < 0.1 and len(fixed.candidates) == 2
    assert not flat.sure and flat.confidence == 0


def test_holes_position_and_scale_do_not_change_the_answer(model, points):
    changed = np.vstack([np.full((5, 3), np.nan), 1000 * points + 1e6])
    np.testing.assert_allclose(
        vectors(model.predict(changed, PHRASES)), vectors(model.predict(points, PHRASES)), atol=1e-2
    )


@pytest.mark.parametrize(
    ("cloud", "message"),
    [
        (np.empty((0, 3)), "0 finite points"),
        (np.eye(3), "3 finite points"),
        (np.full((99, 3), np.nan), "0 finite points"),
        (np.full((99, 3), 0.1), "no measurable size"),
        (np.ones((99, 2)), "N×3"),
        (np.broadcast_to(0.0, (10**8, 3)), "Thin it"),
    ],
)
def test_an_unusable_cloud_is_refused(model, cloud, message):
    with pytest.raises(InputError, match=message):
        model.predict(cloud, ["top"])


def test_a_large_cloud_is_sampled_but_refused_raw(model, tower):
    cloud = np.random.default_rng(0).random((300_000, 3))
    assert np.linalg.norm(model.predict(cloud, ["top"])[0].vector) == pytest.approx(1)
    with pytest.raises(InputError, match="--raw"):
        PointSO(model.network, tower, device="cpu", raw=True).predict(cloud, ["top"])


@pytest.mark.parametrize("phrases", ["top", [" "], ["top " * 100]])
def test_bad_phrases_are_refused(model, points, phrases):
    with pytest.raises(InputError, match="phrase"):
        model.predict(points, phrases)
