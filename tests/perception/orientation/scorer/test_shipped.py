from pathlib import Path

import numpy as np
import pytest
import torch

from sofar_agent.errors import InputError
from sofar_agent.evals.benchmarks.orientation.accuracy import ask_about, metrics
from sofar_agent.evals.datasets.corruptions import on_table, random_rotation, resting_up
from sofar_agent.evals.datasets.labelled import FIRST_EVALUATION_SEED, Generated, Meshes, error_rad
from sofar_agent.evals.datasets.object_folder import read_object_folder
from sofar_agent.perception.orientation.loading import load_orientation_model
from sofar_agent.perception.orientation.mesh_points import outside_points
from sofar_agent.perception.orientation.scorer.checkpoint import SHIPPED
from sofar_agent.sim.generators import KINDS, generate

SCANS = Path(__file__).parents[5] / "shared" / "data" / "objects"


@pytest.fixture(scope="module")
def model():
    # No encoder is at this path, so these tests also show that common words need none.
    return load_orientation_model(device="cpu", text_encoder=str(Path(__file__).parent))


def typical(kind):
    shape = generate(kind, FIRST_EVALUATION_SEED, textured=False, typical=True)
    return outside_points(shape.surfaces, 10_000, np.random.default_rng(0))[:, :3], shape.directions


def test_the_file_is_small_and_knows_most_families(model):
    assert SHIPPED.stat().st_size < 10e6
    assert len(set(model.checkpoint.families) & set(KINDS)) >= 40


@pytest.mark.parametrize(
    ("kind", "name", "phrase"),
    [
        ("mug", "chipped white mug", "handle"),
        ("cup", None, "opening"),
        ("bottle", "bottle of water", "top"),
        ("hammer", None, "head"),
        ("screwdriver", "screwdriver", "tip"),
        ("knife", "knife", "blade"),
        ("teapot", "teapot", "spout"),
    ],
)
def test_an_object_dropped_on_a_table_gets_a_sure_and_exact_answer(model, kind, name, phrase):
    (points, labels), rng = typical(kind), np.random.default_rng(1)
    rotation = random_rotation(rng)
    seen = on_table(points, resting_up(points, rng), 4, rng) @ rotation.T + [0.5, 0.1, 0]
    (found,) = model.predict(seen, [phrase], name=name)
    assert found.sure
    assert not found.equivalents
    assert np.degrees(error_rad(found.vector @ rotation, labels[phrase])) < 8


@pytest.mark.parametrize("kind", ["can", "box"])
def test_either_end_is_the_top_of_a_symmetric_thing(model, kind):
    (found,) = model.predict(typical(kind)[0], ["top"], name=kind)
    assert found.sure
    assert sorted(found.options[:, 2]) == pytest.approx([-1, 1], abs=0.01)


@pytest.mark.parametrize(
    ("kind", "phrase"), [("sports_ball", "top"), ("bowl", "handle"), ("mug", "blade"), ("box", "label")]
)
def test_what_shape_cannot_tell_is_not_sure_but_has_candidates(model, kind, phrase):
    (found,) = model.predict(typical(kind)[0], [phrase])
    assert found.confidence < 0.5
    assert not found.sure
    assert len(found.candidates) >= 4
    assert np.linalg.norm(found.candidates, axis=1) == pytest.approx(1)


def test_phrases_asked_together_equal_phrases_asked_alone(model):
    points, phrases = typical("mug")[0], ["top", "handle", "bottom"]
    for phrase, together in zip(phrases, model.predict(points, phrases), strict=True):
        (alone,) = model.predict(points, [phrase])
        assert alone.vector == pytest.approx(together.vector, abs=1e-5)
        assert alone.confidence == pytest.approx(together.confidence, abs=1e-5)


def test_asking_leaves_the_number_of_threads_as_it_was(model):
    before = torch.get_num_threads()
    torch.set_num_threads(3)
    try:
        model.predict(typical("mug")[0], ["top"])
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)


def test_holes_strays_and_ten_million_points_leave_the_answer_right(model):
    points = typical("bottle")[0].astype(np.float32)
    holed = np.vstack([points, [[np.nan, 0, 0], [0, np.inf, 0], [30, 0, 0], [0, -900, 5]]])
    for cloud in (holed, np.resize(points, (10_000_000, 3))):
        assert model.predict(cloud, ["top"])[0].vector == pytest.approx([0, 0, 1], abs=0.05)


def test_a_flat_cloud_is_never_sure(model):
    sheet = np.random.default_rng(0).uniform(size=(2000, 3)) * [0.2, 0.1, 0]
    for found in model.predict(sheet, ["top", "largest face"]):
        assert (found.sure, found.confidence) == (False, 0)
        assert np.linalg.norm(found.vector) == pytest.approx(1)


@pytest.mark.parametrize(
    "cloud",
    [
        np.empty((0, 3)),
        np.eye(3),
        np.full((500, 3), np.nan),
        np.ones((500, 3)),
        np.outer(np.arange(500), [1, 2, 3]),
        np.zeros((500, 2)),
    ],
    ids=["empty", "tiny", "nan", "one point", "line", "2d"],
)
def test_a_cloud_with_no_shape_is_refused(model, cloud):
    with pytest.raises(InputError, match="cloud"):
        model.predict(cloud, ["top"])


@pytest.mark.parametrize("seed", range(24))
def test_any_small_or_odd_cloud_gets_a_unit_vector_or_a_clear_error(model, seed):
    rng = np.random.default_rng(seed)
    points = rng.standard_normal((rng.choice([33, 60, 400]), 3)) * 10.0 ** rng.integers(-3, 1, 3)
    points = [points, np.round(points / points.std(axis=0) * 2), points**5][seed % 3] * 10.0 ** rng.integers(
        -20, 20
    )
    try:
        (found,) = model.predict(points, ["top"])
    except InputError:
        return
    assert np.linalg.norm(found.vector) == pytest.approx(1)
    assert 0 <= found.confidence <= 1


def test_new_words_without_their_encoder_name_the_setting(model):
    with pytest.raises(InputError, match="SOFAR_TEXT_ENCODER"):
        model.predict(typical("mug")[0], ["the bit that your fingers curl around"])


def answers_about(model, source, conditions):
    rng = np.random.default_rng(0)
    return metrics([a for i in range(len(source)) for a in ask_about(model, source[i], conditions, rng)])


def test_the_weights_still_fit_the_descriptors_and_the_generators(model):
    source = Generated(30, FIRST_EVALUATION_SEED, model.checkpoint.families[::5])
    assert answers_about(model, source, ["rotate"])["overall"]["sure_and_within_5"] > 0.85


@pytest.mark.skipif(not SCANS.is_dir(), reason="needs the scanned objects")
def test_real_scans():
    entries = [entry for entry in read_object_folder(SCANS) if entry.directions]
    found = answers_about(load_orientation_model(), Meshes(entries, len(entries)), ["rotate", "single view"])
    whole, partial = (found["conditions"][name]["all"] for name in ("rotate", "single view"))
    assert whole["sure_and_within_45"] >= 0.85
    assert whole["sure_and_within_5"] >= 0.7
    assert whole["right_when_sure"] >= 0.95
    assert partial["sure_and_within_45"] >= 0.75
