import json

import pytest
import torch

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.orientext import OrienText

ROW = {
    "point": "a.pt",
    "rotation": [0, 0, 90.7],
    "direction": [0, 0, 2],
    "conversations": [{"from": "human", "value": "<point>\ntop"}],
}


def split(folder, rows, cloud=None):
    (folder / "pcs").mkdir()
    torch.save(
        torch.tensor([1.0, 0, 0, 255, 0, 0]).repeat(40, 1).T if cloud is None else cloud, folder / "pcs/a.pt"
    )
    (folder / "test.json").write_text(json.dumps(rows))
    return OrienText(folder, "test")


def test_rotation_turns_the_points_backwards_by_whole_degrees_and_leaves_the_labels(tmp_path):
    either = {"direction": [[1, 0, 0], [-1, 0, 0]], "conversations": [{"value": "end\n<point>"}]}
    source = split(tmp_path, [ROW, ROW | either])
    assert len(source) == 1
    assert source[0].cloud[0] == pytest.approx([0, -1, 0, 255, 0, 0], abs=1e-9)
    assert {phrase: v.tolist() for phrase, v in source[0].directions.items()} == {
        "top": [[0, 0, 1]],
        "end": [[1, 0, 0], [-1, 0, 0]],
    }


@pytest.mark.parametrize(
    "change", [{"direction": [0, 0, 0]}, {"direction": [1, 2]}, {"conversations": []}, {"point": "../a.pt"}]
)
def test_a_bad_row_is_named(tmp_path, change):
    with pytest.raises(InputError, match="Row 1"):
        split(tmp_path, [ROW, ROW | change])


@pytest.mark.parametrize("cloud", [torch.zeros(40, 3), {"points": 1}, torch.full((6, 40), torch.nan)])
def test_a_bad_cloud_is_named(tmp_path, cloud):
    with pytest.raises(InputError, match=r"a\.pt"):
        split(tmp_path, [ROW], cloud)[0]
