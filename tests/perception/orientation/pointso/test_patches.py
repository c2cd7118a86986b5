import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from sofar_agent.perception.orientation.pointso.patches import coloured_cloud, make_patches, normalise


@settings(derandomize=True, deadline=None, max_examples=20)
@given(seed=st.integers(0, 10**6), count=st.integers(32, 300), scale=st.floats(1e-3, 1e3))
def test_patches_are_the_nearest_points_of_farthest_centres(tiny, seed, count, scale):
    points = np.random.default_rng(seed).normal(5, 1, (count, 3))
    cloud = normalise(coloured_cloud(scale * points))
    patches = make_patches(cloud, tiny)
    distances = cdist(patches.centres, cloud[:, :3])

    np.testing.assert_allclose(cloud, normalise(coloured_cloud(points)), atol=1e-6)
    nearest = np.sort(distances, axis=1)[:, : tiny.patch_size]
    np.testing.assert_allclose(np.linalg.norm(patches.groups[..., :3], axis=2), nearest, atol=1e-5)
    for step in range(1, tiny.patches):
        gap = cdist(patches.centres[:step], patches.centres[step, None]).min()
        assert gap >= distances[:step].min(axis=0).max() - 1e-5
