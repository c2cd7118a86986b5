"""A model's corrections: objects and parts that it points at, and directions that it states."""

import numpy as np
import pytest
from photo_support import FLOOR, TABLE, block, save
from scipy import ndimage
from support import oracle_agent, thing

from sofar_agent import Agent, TaskError
from sofar_agent.memory.tracks import pack, unpack
from sofar_agent.perception.pictures import SCENE_PX
from sofar_agent.spatial.poses import UP, make_pose, spin

HAMMER, CAN = {"name": "hammer", "id": 2}, {"name": "can", "id": 1}


class SameColour:
    """Stands in for SAM: the mask is all that touches the pixel and has nearly its hue."""

    def masks(self, square, points):
        hues = np.array(square) / np.array(square).sum(axis=2, keepdims=True).clip(min=1)
        ((column, row),) = points
        labels, _ = ndimage.label(np.abs(hues - hues[row, column]).sum(axis=2) < 0.15)
        return (labels == labels[row, column])[None, None], np.ones((1, 1))


@pytest.fixture
def box():
    """The hammer's head points along +x, which is to the front. The arm stays at home."""
    box = oracle_agent([thing("hammer", 0.5, 0.2), thing("can", 0.5, -0.1)], cameras="front")._engine.box
    box.cell.perceiver.pointer._load_sam = SameColour
    box.cell.observer.look()
    return box


def pixel_of(box, point):
    frame = box.cell.scene.overview
    return (frame.project(np.array([point]))[0][0] * SCENE_PX / frame.intrinsics.width).tolist()


def test_a_flat_thing_that_depth_missed_becomes_an_object_and_the_bare_table_does_not(box):
    scene, place = box.cell.scene, (0.62, 0.02, 0.0)
    with pytest.raises(TaskError, match="nothing lying on the table"):
        box.call("mark_missed", {"name": "card", "pixel": pixel_of(box, place)})
    with pytest.raises(TaskError, match="960 by 720"):
        box.call("mark_missed", {"name": "card", "pixel": [2000, 5]})
    column, row = scene.overview.project(np.array([place]))[0][0].astype(int)
    scene.overview.color[row - 30 : row + 30, column - 50 : column + 50] = (20, 40, 220)
    card = box.call("mark_missed", {"name": "the card", "pixel": pixel_of(box, place)})
    assert card.id == 3 and card.center == pytest.approx(place, abs=0.01)
    goal = {"object": CAN, "position": [{"relation": "on", "references": [{"name": "card", "id": 3}]}]}
    box.cell.observer.look()
    assert box.call("compute_transform", goal).center[:2] == pytest.approx(place[:2], abs=0.02)


def test_a_thing_that_shares_a_box_is_cut_out_only_when_it_is_said_to(box):
    scene, pixel = box.cell.scene, pixel_of(box, (0.45, 0.2, 0.01))
    assert box.call("mark_missed", {"name": "stick", "pixel": pixel}).id == 2
    stick = box.call("mark_missed", {"name": "stick", "pixel": pixel, "apart": True})
    assert stick.id == 3 and stick.center[0] < scene.track(2).body.shape.center[0] - 0.05
    assert (scene.track(2).name, scene.track(3).name) == (None, "stick")


def test_in_a_picture_a_pixel_gives_a_new_outline_an_id(tmp_path):
    card = block("card", 0.1, 0.0, (0.06, 0.1, 0.0005))
    color, depth, camera = save(tmp_path, [FLOOR, TABLE, block("can", 0.1, -0.2, (0.05, 0.05, 0.08)), card])
    agent = Agent(image=color, depth=depth, camera=camera, detector="photo_support:ColourDetector")
    box = agent._engine.box
    box.cell.perceiver.pointer._load_sam = SameColour
    before = {seen.id for seen in box.call("detect_objects", {"phrases": []}).objects}
    found = box.call("mark_missed", {"name": "card", "pixel": pixel_of(box, (0.1, 0.0, 0.7))})
    assert found.id not in before and found.center == pytest.approx([0.1, 0, 0.7], abs=0.02)


def test_a_part_is_shown_by_pixel_or_mark_and_moves_and_is_stored_with_its_object(box):
    track = box.cell.scene.track(2)
    with pytest.raises(TaskError, match="not on the hammer"):
        box.call("mark_missed", {"name": "grip", "part_of": HAMMER, "pixel": [5, 5]})
    with pytest.raises(TaskError, match="no marks"):
        box.call("mark_missed", {"name": "grip", "part_of": HAMMER, "mark": 1})
    assert "1 to 10" in box.call("mark_missed", {"name": "end", "part_of": HAMMER}).text
    end = box.call("mark_missed", {"name": "end", "part_of": HAMMER, "mark": 1})
    grip = box.call(
        "mark_missed", {"name": "grip", "part_of": HAMMER, "pixel": pixel_of(box, (0.43, 0.2, 0.01))}
    )
    assert end.direction == grip.direction == pytest.approx([-1, 0, 0], abs=0.2)
    assert box.call("segment", {"object": HAMMER, "part": "grip"}).center[0] == pytest.approx(0.43, abs=0.02)
    turn = make_pose(spin(UP, np.pi), (0, 0, 0))
    track.relocate(track.cloud.moved(turn), track.frames, turn)
    stored = unpack(pack(track))
    assert stored.parts["grip"][0] == pytest.approx(-0.43, abs=0.02) and stored.stated == {"end", "grip"}


def test_a_stated_direction_steers_the_goal_is_owned_up_to_and_cannot_rescue_a_begun_one(box):
    def state(**how):
        return (
            box.call("set_direction", {"object": HAMMER, "phrase": "head", **how}).directions["head"].vector
        )

    assert state(reverse=True) == pytest.approx([-1, 0, 0], abs=0.1)
    target = box.call(
        "compute_transform", {"object": HAMMER, "directions": [{"phrase": "head", "target": "back"}]}
    )
    assert target.already_holds and "planner's word" in target.note
    assert (
        "planner's word"
        in box.call("measure", {"kind": "direction", "objects": [HAMMER | {"part": "head"}]}).text
    )
    assert state(points=["front"]) == pytest.approx([1, 0, 0], abs=0.1)
    assert not box.call("verify_success", {"goal": "g1"}).success
    box.cell.ledger.begin_attempt(box.cell.ledger.get("g1"), lambda older: False)
    with pytest.raises(TaskError, match="frozen"):
        state(reverse=True)
    with pytest.raises(TaskError, match="do not cancel"):
        state(points=["left", "right"])
