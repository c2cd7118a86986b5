"""A few seeded episodes of each kind, through commands alone: `make episodes`.

Each is judged on the truth, and succeeded at commit 90ac49c. `-k` picks a kind.
"""

import json
from pathlib import Path

import numpy as np
import pytest
from commands import sofar
from photo_support import FLOOR, TABLE, block, save
from public.snapshots import check_keys
from scipy.spatial.transform import Rotation

pytestmark = pytest.mark.episodes

ORACLE = "--oracle masks,names,orientation"
EVALUATIONS = {
    "place": "rearrange --episodes 3 --seed 3",
    "pour": f"actions --action pour --episodes 2 --seed 100 {ORACLE}",
    "drawer": f"articulation --episodes 3 --seed 2 {ORACLE}",
    "walk": "navigation --episodes 3 --seed 2 --oracle names",
    "question": f"questions --episodes 6 --seed 1 {ORACLE}",
}
STAND_INS = "--detector photo_support:ColourDetector --orientation photo_support:Upwards"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("kind", EVALUATIONS)
def test_each_succeeds_and_says_so(kind):
    result = sofar(f"eval {EVALUATIONS[kind]}")
    failed = [each for each in result["episodes"] if not (each["success"] and each["claimed"])]
    assert result["episodes"]
    assert [(each["instruction"], each["faults"], each["message"]) for each in failed] == []
    check_keys(f"eval {EVALUATIONS[kind].split()[0]}", result)


@pytest.mark.parametrize("place", [(0.5, 0.1, 0), (0.62, -0.1, 0)])
def test_a_can_is_turned_over_with_a_regrasp(place):
    can = {"id": "can", "kind": "can", "seed": 0, "position": place}
    Path("scene.json").write_text(json.dumps({"objects": [can]}))
    result = sofar("run 'Turn object 1 upside down' --scene scene.json --out run")
    end = result["truth"]["can"]["end"]
    assert Rotation.from_quat(end["quat_xyzw"]).apply((0, 0, 1))[2] < -0.98
    assert end["position"][:2] == pytest.approx(place[:2], abs=0.15)
    events = json.loads(Path("run/run.json").read_text())["events"]
    assert any(event["result"].get("regrasp") for event in events if event["result"])


@pytest.mark.parametrize("seed", range(3))
def test_a_photo_is_measured_and_planned_in(seed, tmp_path):
    rng = np.random.default_rng(seed)
    can, box = rng.uniform((-0.1, 0.15), (0.1, 0.25)), rng.uniform((-0.1, -0.05), (0.1, 0))
    save(
        tmp_path, [FLOOR, TABLE, block("can", *can, (0.05, 0.05, 0.1)), block("box", *box, (0.1, 0.1, 0.05))]
    )
    frame = f"color.png --depth depth.npy --camera camera.json {STAND_INS}"

    (seen,) = sofar(f"perceive {frame} --find can --out seen")["objects"]
    assert seen["center"] == pytest.approx((*can, 0.75), abs=0.015)
    answer = sofar(f"ask 'How far is the can from the box?' --image {frame}")
    assert answer["value"] == pytest.approx(np.linalg.norm(can - box), abs=0.02)
    plan = sofar(f"run 'Put the can to the left of the box' --image {frame}")
    x, y, z = plan["target_pose"]["position"]
    assert (plan["status"], bool(plan["grasps"])) == ("planned", True)
    assert 0.075 < box[1] - y < 0.225 and abs(x - box[0]) < box[1] - y and z == pytest.approx(0.75, abs=0.015)
