import pytest

from sofar_agent.evals.datasets.labelled import Generated
from sofar_agent.training.orientation.dataset import Manifest, build_dataset


@pytest.fixture(scope="session")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("data")
    source = Generated(48, families=("mug", "bottle", "hammer"))
    list(build_dataset(source, Manifest(source="three", objects=48, views=2, seed=0), folder))
    return folder
