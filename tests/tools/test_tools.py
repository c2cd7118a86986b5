import json
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
from PIL import Image
from support import goal, oracle_agent, thing

from sofar_agent.graphs.offer import offered_schemas
from sofar_agent.motion.paths.plan import Plan
from sofar_agent.tools.base import Toolbox
from sofar_agent.tools.preview import draw_plan

NINE = {
    *("detect_objects", "segment", "predict_semantic_orientation", "build_scene_graph", "compute_transform"),
    *("grasp", "plan_motion", "execute_motion", "verify_success"),
}
HAMMER = {"name": "hammer"}


def count_of(colour, picture):
    return (np.abs(np.array(Image.open(BytesIO(picture.jpeg))).astype(int) - colour).max(axis=2) < 25).sum()


@pytest.fixture
def box():
    return oracle_agent([thing("hammer", 0.5, 0.2), thing("can", 0.5, -0.1)])._engine.box


def test_every_tool_has_a_schema_in_plain_json(box):
    schemas = offered_schemas(box, "chat")
    assert {schema["function"]["name"] for schema in schemas} >= NINE
    assert json.loads(json.dumps(schemas)) == schemas
    assert all(schema["function"]["description"] for schema in schemas)


def test_every_result_round_trips_and_says_what_was_seen(box):
    arguments = {
        "detect_objects": {"phrases": ["hammer", "kettle"]},
        "segment": {"object": HAMMER, "part": "handle"},
        "predict_semantic_orientation": {"object": HAMMER, "phrases": ["head"]},
        "build_scene_graph": {},
        "compute_transform": goal("hammer", "left", "can"),
        "grasp": {"goal": "g1", "part": "handle"},
        "plan_motion": {"goal": "g1"},
        "verify_success": {"goal": "g1"},
        "execute_motion": {"goal": "g1"},
    }
    results = {name: box.call(name, given) for name, given in arguments.items()}
    for name, result in results.items():
        assert box.tools[name].result.model_validate_json(result.model_dump_json()) == result
    found = results["detect_objects"]
    assert ([seen.id for seen in found.objects], [miss.phrase for miss in found.missing]) == ([2], ["kettle"])
    assert results["segment"].center[0] < 0.45 and results["grasp"].position[0] < 0.47
    assert results["predict_semantic_orientation"].directions["head"].vector == pytest.approx(
        [1, 0, 0], abs=0.05
    )
    assert results["build_scene_graph"].edges[0].translation[1] == pytest.approx(0.3, abs=0.02)
    (preview,) = (picture for picture in box.cell.log.pictures if "ghost" in picture.caption)
    assert count_of((255, 212, 0), preview) > 500 and count_of((0x13, 0x85, 0x3B), preview) > 500
    assert (results["verify_success"].success, results["execute_motion"].success) == (False, True)


def test_every_direction_and_length_is_drawn(box):
    box.cell.gate.begin(dry_run=True)
    for name, arguments in [
        ("predict_semantic_orientation", {"object": HAMMER, "phrases": ["head"]}),
        ("measure", {"kind": "direction", "objects": [HAMMER | {"part": "head"}]}),
        ("measure", {"kind": "gap", "objects": [HAMMER, {"name": "can"}], "along": "left_right"}),
        ("measure", {"kind": "size", "objects": [HAMMER]}),
        (
            "measure",
            {"kind": "check", "objects": [HAMMER], "references": [{"name": "can"}], "condition": "near"},
        ),
    ]:
        box.call(name, arguments)
        picture = box.cell.log.pictures[-1]
        assert not picture.is_overview and count_of((0xD7, 0x26, 0x3D), picture) > 1000, arguments


def test_a_tool_is_offered_only_where_its_ports_exist(box):
    walk = replace(box.tools["grasp"], name="walk", ports=("base",))
    assert set(Toolbox(box.executor, [walk, box.tools["grasp"]]).tools) == {"grasp"}


def test_a_plan_that_moves_no_arm_and_no_object_is_drawn_as_the_scene(box):
    box.cell.observer.look()
    assert draw_plan(box.executor, Plan([])).size == (960, 720)
