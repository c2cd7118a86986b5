import numpy as np
import pytest
import trimesh

from sofar_agent.perception import ray_casting
from sofar_agent.perception.ray_casting import Mujoco, ray_caster

EYE = np.array([0.05, -0.02, 0.4])
MESHES = {
    "box": trimesh.creation.box((0.2, 0.1, 0.002)),
    "ring": trimesh.creation.annulus(0.03, 0.08, 0.1),
    "triangle": trimesh.Trimesh([(0, 0, 0), (0.1, 0, 0), (0, 0.1, 0)], [(0, 2, 1)]),
}


@pytest.mark.parametrize("name", MESHES)
def test_mujoco_finds_the_same_hits_as_embree(name):
    pytest.importorskip("embreex")
    triangles = MESHES[name].triangles
    rays = (2 * (np.random.default_rng(0).uniform(-0.1, 0.1, (800, 3)) - EYE)).astype(np.float32)
    lengths, faces, weights = Mujoco(triangles).hits(EYE, rays)
    true_lengths, true_faces, true_weights = ray_caster(triangles).hits(EYE, rays)
    assert lengths == pytest.approx(true_lengths, abs=1e-5) and np.array_equal(faces < 0, true_faces < 0)
    same = (faces == true_faces)[faces >= 0]
    assert len(same) > 50 and same.mean() > 0.95
    assert weights[faces >= 0][same] == pytest.approx(true_weights[faces >= 0][same], abs=1e-3)


def test_without_embree_mujoco_takes_over(monkeypatch):
    monkeypatch.setattr(ray_casting, "find_spec", lambda _: None)
    caster = ray_caster(MESHES["box"].triangles)
    assert caster.name == "MuJoCo"
    assert caster.distances(EYE, np.array([(0, 0, -1.0), (0, 0, 1.0)])) == pytest.approx([0.399, np.inf])
    assert caster.hits(EYE, np.array([(0, 0, 1.0)]))[1] == [-1]
