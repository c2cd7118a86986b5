import pytest

from sofar_agent.training.vlm.dialogues import Manifest, build_dialogues


@pytest.fixture(scope="session")
def dialogues(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dialogues")
    list(build_dialogues(folder, Manifest(seed=0, per_scene=2), 4, 1))
    return folder
