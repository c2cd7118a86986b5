"""The Contract of `sofar perceive`, planning from a frame, and `sofar eval boxes`."""

import json

import numpy as np
import pytest
import trimesh
from hardware.devices import bags
from photo_support import DESK, EYE, FLOOR, TABLE, WALL, ColourSam, block, save
from PIL import Image

from sofar_agent.agent import assembly
from sofar_agent.app.cli import main
from sofar_agent.motion.robots.hands import box_corners
from sofar_agent.motion.robots.panda import JAW
from sofar_agent.perception.photo.reading import read_photo
from sofar_agent.spatial.poses import invert, look_at, pose_from_quat, transform

STAND_INS = ["--detector", "photo_support:ColourDetector", "--orientation", "photo_support:Upwards"]


@pytest.fixture
def sam(monkeypatch):
    model = ColourSam()
    monkeypatch.setattr(assembly, "sam_loader", lambda _: lambda: model)
    return model


@pytest.fixture
def sofar(tmp_path, monkeypatch, capsys, sam):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        status = main([*map(str, words), "--json"])
        return json.loads(capsys.readouterr().out) | {"exit": status}

    return run


@pytest.fixture
def perceive(sofar):
    def run(files, *phrases, flags=()):
        depth = ["--depth", files[1], "--camera", files[2]] if len(files) > 1 else []
        finds = [word for phrase in phrases for word in ("--find", phrase)]
        result = sofar("perceive", files[0], *depth, *finds, *flags, *STAND_INS, "--out", "out")
        result["by"] = {
            p: [seen for seen in result.get("objects", ()) if seen["phrase"] == p] for p in phrases
        }
        return result

    return run


def test_earlier_results_are_replaced(perceive, tmp_path):
    files = save(tmp_path)
    assert [perceive(files, phrase)["exit"] for phrase in ("Box", "cans")] == [0, 0]
    assert len(json.loads((tmp_path / "out/scene_graph.json").read_text())["objects"]) == 3
    assert len(trimesh.load(tmp_path / "out/cloud.ply").vertices) > 1000


def test_a_bag_is_perceived_as_its_frame_is(perceive, tmp_path):
    files = save(tmp_path)
    photo = read_photo(*files)
    messages = [
        ("/rgb/image_raw", bags.image(photo.color, "rgb8")),
        ("/rgb/camera_info", bags.info(photo.intrinsics)),
        ("/depth/image", bags.image(photo.depth, "32FC1")),
        ("/tf_static", bags.transforms(("base", "eye", EYE))),
    ]
    bag = bags.write_bag(tmp_path / "mcap", messages)
    (box,), (same,) = (perceive(given, "Box")["objects"] for given in (files, [bag]))
    assert sorted(same["size"]) == pytest.approx(sorted(box["size"]), abs=0.003)
    assert perceive([bag], "Box", flags=["--frame", "base"])["frame"] == "world"
    assert perceive(files, "Box", flags=["--at", "1"])["exit"] == 2


def test_a_tabletop_is_measured_without_sam(perceive, tmp_path, sam):
    result = perceive(save(tmp_path), "Box", "cans", flags=["--orient", "top"])
    (box,) = result["by"]["Box"]
    assert (result["exit"], result["frame"], result["missing"], sam.encoded) == (0, "world", [], 0)
    assert box["center"] == pytest.approx((0.12, 0.1, 0.725), abs=0.012)
    assert box["size"] == pytest.approx((0.12, 0.1, 0.05), abs=0.008)
    top = box["directions"]["top"]
    assert top["vector"] == [0, 0, 1] and top["confidence"] >= 0.9 and top["sure"]
    assert (len(result["by"]["cans"]), result["ambiguous"], len(result["edges"])) == (3, [], 12)
    with Image.open("color.png") as picture:
        assert np.mean(np.asarray(picture.crop(box["box_xyxy"]))[..., 2] == 220) > 0.8
    assert json.loads((tmp_path / "out/scene_graph.json").read_text())["objects"] == result["objects"]
    assert trimesh.load(result["cloud"]).vertices[:, 2].max() == pytest.approx(0.84, abs=0.001)


def test_selectors_and_relations_choose_among_a_kind(perceive, tmp_path):
    wanted = {"cans": None, "the left one": -0.25, "tallest can": -0.05, "the can on the right": 0.28}
    wanted |= {"second can from the left": -0.05, "nearest can": -0.25, "can right of the box": 0.28}
    result = perceive(save(tmp_path), *wanted, "can", "fourth can from the left")
    for phrase, y in list(wanted.items())[1:]:
        assert [seen["center"][1] for seen in result["by"][phrase]] == pytest.approx([y], abs=0.015), phrase
    assert (result["ambiguous"], result["missing"]) == (["can"], ["fourth can from the left"])


def test_without_a_pose_numbers_are_in_the_cameras_frame(perceive, tmp_path):
    result = perceive(save(tmp_path, posed=False), "box", flags=["--orient", "top"])
    assert (result["frame"], result["camera_height_m"]) == ("camera", pytest.approx(1.3, abs=0.005))
    assert result["objects"][0]["center"] == pytest.approx(
        transform(invert(EYE), np.array([0.12, 0.1, 0.725])), abs=0.012
    )
    assert result["objects"][0]["directions"]["top"]["vector"] == pytest.approx(EYE[2, :3], abs=0.01)


def test_what_depth_misses_is_segmented_once(perceive, tmp_path, sam):
    files = save(tmp_path, [*DESK, block("card", 0.2, -0.1, (0.08, 0.1, 0.0003))])
    result = perceive(files, "card", "sponge", "table top")
    assert (result["missing"], sam.encoded) == (["sponge"], 1)
    assert result["by"]["card"][0]["center"] == pytest.approx((0.2, -0.1, 0.7), abs=0.01)
    assert result["by"]["table top"][0]["center"][2] == pytest.approx(0.7, abs=0.01)


def test_drawers_and_their_parts_are_found_in_a_room(perceive, tmp_path):
    fronts = [block("drawer", -0.59, 0, (0.02, 0.56, 0.2), z) for z in (0.05, 0.3, 0.55)]
    room = [FLOOR, WALL, block("table", -0.85, 0, (0.5, 0.6, 0.8), 0), *fronts]
    room.append(block("handle", -0.57, 0.1, (0.02, 0.14, 0.04), 0.63))
    files = save(tmp_path, room, look_at((1, 0.3, 1.0), (-0.6, 0, 0.4)))
    result = perceive(
        files, "top drawer", "bottom drawer", "the top drawer's handle", flags=["--orient", "open"]
    )
    top, bottom, handle = result["objects"]
    assert (top["center"][2], bottom["center"][2]) == pytest.approx((0.65, 0.15), abs=0.02)
    assert handle["center"] == pytest.approx((-0.57, 0.1, 0.65), abs=0.03)
    assert bottom["directions"]["open"]["vector"] == pytest.approx((1, 0, 0), abs=0.03)


def test_without_depth_no_length_is_given(perceive, tmp_path):
    result = perceive(save(tmp_path)[:1], "cans", "the right one", flags=["--orient", "top"])
    assert result["by"]["the right one"][0]["box_xyxy"][0] == max(
        c["box_xyxy"][0] for c in result["by"]["cans"]
    )
    assert {(s["center"], s["size"], s["directions"]["top"]["sure"]) for s in result["objects"]} == {
        (None, None, False)
    }
    assert (result["edges"], result["cloud"], len(result["objects"])) == ([], None, 4)
    assert "lengths are unknown" in result["notes"][0]


def test_a_thing_that_leaves_a_hole_in_depth_has_a_box_and_no_lengths(perceive, tmp_path):
    files = save(tmp_path)
    with Image.open(files[0]) as picture:
        np.save(files[1], np.load(files[1]) * (np.asarray(picture)[..., 2] != 220))
    result = perceive(files, "box")
    assert [seen["center"] for seen in result["objects"]] == [None]
    assert "has no depth" in result["notes"][0]


def test_bad_input_exits_with_2(perceive, tmp_path):
    assert perceive(save(tmp_path), " ")["exit"] == perceive([tmp_path / "none.png"], "can")["exit"] == 2


@pytest.mark.parametrize("posed", [True, False])
def test_a_plan_from_a_frame_avoids_what_was_never_named(sofar, tmp_path, posed):
    sponge = block("sponge", 0, -0.08, (0.06, 0.06, 0.06))
    blocks = [
        FLOOR,
        TABLE,
        block("can", 0.15, 0.25, (0.05, 0.05, 0.1)),
        block("box", 0, 0.05, (0.1, 0.1, 0.05)),
        sponge,
    ]
    image, depth, camera = save(tmp_path, blocks, posed=posed)
    result = sofar(
        "run",
        "put the can left of the box",
        "--image",
        image,
        "--depth",
        depth,
        "--camera",
        camera,
        *STAND_INS,
    )
    assert (result["status"], result["exit"], result["frame"]) == (
        "planned",
        0,
        "world" if posed else "camera",
    )
    to_world = np.eye(4) if posed else EYE
    x, y, z = transform(to_world, np.array(result["target_pose"]["position"]))
    assert abs(x) < 0.05 - y and max(abs(x), abs(y + 0.08)) > 0.055 and z == pytest.approx(0.75, abs=0.01)
    assert result["grasps"]
    for grasp in result["grasps"]:
        pick, place = (pose_from_quat(**grasp[end]) for end in ("pick", "place"))
        np.testing.assert_allclose(np.array(result["transform"]) @ pick, place, atol=1e-3)
        hand = transform(to_world @ place, box_corners(JAW.boxes(JAW.opened(grasp["width_m"]))))
        assert hand[:, 2].min() > 0.7


def test_no_plan_is_made_without_depth(sofar, tmp_path):
    result = sofar("run", "move the box 5 cm to the left", "--image", save(tmp_path)[0], *STAND_INS)
    assert result["status"] == "refused" and "no depth" in result["message"]


def test_the_box_evaluation_counts_each_kind_of_failure(sofar, perceive, tmp_path):
    box = perceive(save(tmp_path), "box")["objects"][0]["box_xyxy"]
    labels = [("box", box), ("sponge", None), ("left can", box), ("card", box), ("can", None)]
    lines = [json.dumps({"image": "color.png", "phrase": p, "box_xyxy": b}) for p, b in labels]
    (tmp_path / "boxes.jsonl").write_text("\r\n".join(lines) + "\n\n")
    metrics = sofar("eval", "boxes", "boxes.jsonl", *STAND_INS[:2])["metrics"]
    assert (metrics["success"], metrics["failures"]) == (0.4, {"wrong box": 1, "missing": 1, "not there": 1})
    for way in (metrics, metrics["as_camera"]):
        assert [way[key] for key in ("present", "found", "absent")] == [3, 1, 2]
