import numpy as np
import pytest
import torch

from sofar_agent.perception.orientation.pointso.config import PointSOConfig, TextConfig
from sofar_agent.perception.orientation.pointso.network import PointSONetwork
from sofar_agent.perception.orientation.pointso.text import TextTower


@pytest.fixture(scope="session")
def tiny():
    text = TextConfig(width=16, heads=2, depth=1)
    return PointSOConfig(32, 2, 2, points=256, patches=16, patch_size=8, encoder_width=8, text=text)


@pytest.fixture(scope="session")
def tower(tiny):
    pytest.importorskip("open_clip")
    torch.manual_seed(0)
    return TextTower(tiny.text)


@pytest.fixture
def network(tiny):
    torch.manual_seed(0)
    return PointSONetwork(tiny).eval()


@pytest.fixture
def points():
    return np.random.default_rng(0).uniform(-1, 1, (600, 3)) * [0.1, 0.05, 0.02]
