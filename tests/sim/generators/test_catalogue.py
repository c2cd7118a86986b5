import numpy as np
import pytest
import trimesh
from scipy.spatial import ConvexHull

from sofar_agent.errors import InputError
from sofar_agent.sim.generators import KINDS, generate

SCENE_KINDS = (
    "bottle", "mug", "cup", "bowl", "can", "box", "plate", "apple", "banana", "orange",
    "hammer", "screwdriver", "knife", "fork", "spoon", "marker", "toy_car",
)  # fmt: skip
GRASP_WIDTH_M = 0.068
every_family = pytest.mark.parametrize("kind", KINDS)


def samples(kind, count=4):
    return [generate(kind, seed, textured=False, typical=seed == 0) for seed in range(count)]


def vertices(model):
    return np.concatenate([surface.vertices for surface in model.surfaces])


def outside_by(points, pieces):
    """How far each point lies outside the nearest piece; negative inside."""
    planes = [ConvexHull(piece).equations for piece in pieces]
    return np.min([(points @ p[:, :3].T + p[:, 3]).max(axis=1) for p in planes], axis=0)


def test_there_are_many_families_and_those_that_scenes_use():
    assert len(KINDS) >= 70
    assert set(SCENE_KINDS) <= set(KINDS)


@every_family
def test_a_seed_fixes_the_shape_with_or_without_textures(kind):
    first, again, other = (vertices(generate(kind, seed, textured=False)) for seed in (5, 5, 6))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
    assert np.array_equal(np.sort(first, axis=0), np.sort(vertices(generate(kind, 5)), axis=0))


@every_family
def test_objects_stand_centred_on_the_ground_with_sane_size_and_mass(kind):
    for model in samples(kind, 8):
        low, high = vertices(model).min(axis=0), vertices(model).max(axis=0)
        assert np.allclose([low[2], *(low + high)[:2]], 0, atol=1e-9)
        assert 0.015 < (high - low).max() < 2.5
        assert 0.005 <= model.mass_kg < (3 if (high - low).max() < 0.2 else 150)


@every_family
def test_labels_are_unit_vectors_and_opposites_oppose(kind):
    for model in samples(kind):
        for labels in (model.directions, model.texture_directions):
            for phrase, vectors in labels.items():
                assert phrase and phrase == phrase.strip()
                assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
            for one, other in (("top", "bottom"), ("front", "back")):
                if one in labels and other in labels:
                    assert np.allclose((labels[one] @ labels[other].T).min(axis=1), -1)


@every_family
def test_solid_pieces_cover_the_surface(kind):
    for model in samples(kind, 3):
        points, _ = trimesh.sample.sample_surface(model.surfaces[0], 400, seed=0)
        slack = max(0.002, 0.02 * np.ptp(points, axis=0).max())
        assert len(model.pieces) <= 64
        assert np.mean(outside_by(points, model.pieces) < slack) > 0.9
        assert min(piece[:, 2].min() for piece in model.pieces) == pytest.approx(0, abs=slack)


@pytest.mark.parametrize("kind", ["mug", "cup", "bowl", "pitcher", "pot", "pan", "bucket", "basket"])
def test_containers_are_hollow(kind):
    model = generate(kind, 0, textured=False, typical=True)
    floor = model.pieces[0]
    above = floor.mean(axis=0) + np.outer([0.01, 0.02, 0.03], [0, 0, 1])
    assert (outside_by(above, model.pieces) > 0).all()


@pytest.mark.parametrize("kind", sorted(set(SCENE_KINDS) - {"mug", "cup", "bowl", "plate", "hammer"}))
def test_typical_solid_things_fit_a_gripper(kind):
    for seed in range(10):
        points = vertices(generate(kind, seed, textured=False, typical=True))
        assert np.ptp(points, axis=0)[:2].min() <= GRASP_WIDTH_M


def test_bad_requests_name_the_cause():
    with pytest.raises(InputError, match="mug"):
        generate("mugg", 0)
    with pytest.raises(InputError, match="seed"):
        generate("mug", -1)
