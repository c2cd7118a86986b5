from dataclasses import replace

import pytest
import torch

from sofar_agent.errors import InputError
from sofar_agent.perception.orientation.pointso.config import FUSIONS, PointSOConfig
from sofar_agent.perception.orientation.pointso.network import PointSONetwork


@pytest.mark.parametrize("fusion", FUSIONS)
def test_each_fusion_learns_an_answer_that_needs_both_phrase_and_shape(tiny, fusion):
    torch.manual_seed(0)
    network = PointSONetwork(replace(tiny, fusion=fusion))
    groups = torch.randn(2, 16, 8, 6).repeat_interleave(2, dim=0)
    centres = torch.randn(2, 16, 3).repeat_interleave(2, dim=0)
    text = torch.randn(2, 16).repeat(2, 1)
    target = torch.tensor([[1.0, 0, 0], [0, 1, 0], [0, 0, 1], [-1, 0, 0]])
    optimizer = torch.optim.Adam(network.parameters(), 3e-3)
    for _ in range(60):
        optimizer.zero_grad()
        (1 - torch.cosine_similarity(network(groups, centres, text), target)).mean().backward()
        optimizer.step()

    assert all(parameter.grad is not None for parameter in network.parameters())
    assert torch.cosine_similarity(network.eval()(groups, centres, text), target).min() > 0.9


@pytest.mark.parametrize(("size", "millions"), [("small", 22.0), ("base", 38.7), ("large", 86.2)])
def test_released_sizes_have_the_released_parameter_counts(size, millions):
    with torch.device("meta"):
        network = PointSONetwork(PointSOConfig.named(size))
    assert sum(p.numel() for p in network.parameters()) / 1e6 == pytest.approx(millions, abs=0.5)


@pytest.mark.parametrize(
    "values", [{"fusion": "sum"}, {"heads": 5}, {"depth": 10**9}, {"points": 8}, {"wide": 1}, {"text": 3}]
)
def test_a_bad_config_is_refused(values):
    with pytest.raises(InputError):
        PointSOConfig.from_dict(values)
