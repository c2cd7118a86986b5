import shutil

import numpy as np
import pytest

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.labelled import Generated, error_rad
from sofar_agent.evals.datasets.vocabulary import load_vocabulary
from sofar_agent.perception.orientation.pointso.config import FUSIONS, PointSOConfig
from sofar_agent.spatial.poses import unit
from sofar_agent.training.orientation.calibration import fit_calibration
from sofar_agent.training.orientation.config import RECIPES, load_recipe
from sofar_agent.training.orientation.dataset import Dataset, build_dataset
from sofar_agent.training.orientation.texts import Texts
from sofar_agent.training.recipes import names_in


def test_labels_follow_their_corrupted_views(data):
    dataset = Dataset(data)
    ((_, axes, label_maps),) = dataset.views()
    errors = [
        error_rad(unit(label_maps[row] @ right[0]), np.vstack([axes[row], -axes[row]]))
        for row in range(len(axes))
        for right in dataset.labels[row // 2].values()
    ]
    assert np.mean(np.degrees(errors) < 10) > 0.85


def test_an_interrupted_build_is_noticed_and_carries_on(data, tmp_path):
    manifest = Dataset(data).manifest.model_copy(update={"objects": 3})
    source = Generated(3, families=("mug", "bottle", "hammer"))
    list(build_dataset(source, manifest, tmp_path))
    (tmp_path / "00000.json").unlink()
    with pytest.raises(InputError, match="unfinished"):
        Dataset(tmp_path)
    list(build_dataset(source, manifest, tmp_path))
    assert np.array_equal(Dataset(tmp_path)[2].cloud, Dataset(data)[2].cloud)


def test_another_data_set_is_never_overwritten(data, tmp_path):
    shutil.copy(data / "dataset.json", tmp_path)
    with pytest.raises(InputError, match="different data set"):
        list(build_dataset(Generated(2), Dataset(data).manifest.model_copy(update={"seed": 1}), tmp_path))


def test_held_back_wording_is_never_trained_and_a_part_is_never_called_absent(data):
    dataset, words, rng = Dataset(data), load_vocabulary(), np.random.default_rng(0)
    texts = Texts(dataset.labels, dataset.names)
    assert set(texts.all).isdisjoint(text for held in words.held_back.values() for text in held)
    lacking = {texts.all[texts.absent(0, rng)] for _ in range(2000)}
    assert dataset.families[0] == "mug"
    assert {"cap", "striking face"} < lacking
    assert lacking.isdisjoint({"handle", "grip", "base", "rim", "top side"})


def test_calibration_recovers_true_chances_and_distrusts_the_unfamiliar():
    rng = np.random.default_rng(0)

    def rows(new_name, accuracy):
        signs = np.tile([1, 4, 4, 1, 0.8, 0, new_name], (2000, 1))
        return np.column_stack([signs, rng.random(2000) < accuracy])

    familiar, unfamiliar = rows(0, 0.9), rows(1, 0.4)
    calibration = fit_calibration(familiar, unfamiliar)
    assert calibration.confidence(familiar[0, :-1]) == pytest.approx(0.9, abs=0.03)
    assert calibration.confidence(unfamiliar[0, :-1]) == pytest.approx(0.4, abs=0.04)


def test_the_recipes_cover_the_papers_tables():
    recipes = {name: load_recipe(name) for name in names_in(RECIPES)}
    papers = [recipe for recipe in recipes.values() if recipe.model == "pointso"]
    assert {PointSOConfig.named(**recipe.network).fusion for recipe in papers} == set(FUSIONS)
    assert {recipe.max_objects for recipe in papers} == {15_000, 35_000, 150_000, None}
    large = recipes["pointso-large"]
    assert (large.learning_rate, large.epochs, large.batch_size, large.network["patches"]) == (
        2e-5,
        300,
        256,
        512,
    )


def test_a_recipe_that_extends_itself_is_refused(tmp_path):
    (tmp_path / "loop.yaml").write_text("extends: loop.yaml")
    with pytest.raises(InputError, match="extends itself"):
        load_recipe(str(tmp_path / "loop.yaml"))
