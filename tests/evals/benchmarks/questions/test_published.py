import base64
import io
import json

import pytest
from PIL import Image
from support import SHARED

from sofar_agent.app.cli import main
from sofar_agent.evals.benchmarks.questions.published import read_spatialbench, sample

CLASSES = [(task, kind) for task in ("position", "orientation") for kind in ("relative", "absolute")]


@pytest.fixture
def spatialbench(tmp_path):
    (tmp_path / "images").mkdir()
    rows = []
    for key, (task, kind) in enumerate(CLASSES):
        Image.new("RGBA", (64, 48), "red").save(tmp_path / "images" / f"{key}.png")
        row = {"question": "What colour is it?", "options": [1, "blue", "red", "grey"], "answer": 2 - key % 2}
        rows.append(row | {"id": key, "task_type": task, "question_type": kind, "multi_object": False})
    (tmp_path / "spatial_data.json").write_text(json.dumps(rows), encoding="utf-8-sig")
    return tmp_path


@pytest.fixture
def embspatial(tmp_path):
    jpeg = io.BytesIO()
    Image.new("RGB", (64, 48)).save(jpeg, "JPEG")
    row = {"question": "Which is nearest?", "answer_options": ["bed", "sink", "lamp", "door"], "objects": []}
    row |= {"image": base64.b64encode(jpeg.getvalue()).decode(), "question_id": "mp3d_0"}
    rows = [row | {"relation": "close", "answer": 2}, row | {"relation": "far", "answer": 0}]
    (tmp_path / "embspatial_bench.json").write_text(json.dumps(rows))
    return tmp_path


def evaluate(capsys, name, data, *flags):
    code = main(["eval", name, "--data", str(data), "--out", str(data / "out"), "--json", *flags])
    out, err = capsys.readouterr()
    return code, json.loads(out), err


def test_the_baseline_gets_the_picture_and_no_tools_and_fills_table_6(spatialbench, endpoint, capsys):
    endpoint.say("Answer: C")
    code, fields, shown = evaluate(
        capsys, "spatialbench", spatialbench, "--no-tools", "--base-url", endpoint.url
    )
    assert (code, fields["metrics"]["success"]) == (0, 0.5)
    assert shown.splitlines()[-1].split()[-6:] == ["no", "100.0", "0.0", "100.0", "0.0", "50.0"]
    (message,) = endpoint.requests[0]["messages"]
    assert "tools" not in endpoint.requests[0]
    assert "A. 1\nB. blue" in message["content"][0]["text"]
    assert message["content"][1]["type"] == "image_url"


def test_embspatial_fills_table_8(embspatial, endpoint, capsys):
    endpoint.say("The lamp.")
    code, fields, shown = evaluate(capsys, "embspatial", embspatial, "--no-tools", "--base-url", endpoint.url)
    assert (code, [episode["success"] for episode in fields["episodes"]]) == (0, [True, False])
    assert shown.splitlines()[-1].split()[-2:] == ["50.00", "-"]


def test_the_agent_answers_through_its_graph(embspatial, endpoint, capsys, monkeypatch):
    monkeypatch.setattr("sofar_agent.scene.picture.proposer.PictureProposer.segment", lambda self: None)
    endpoint.call(("answer", {"text": "Answer: C"}))
    code, fields, _ = evaluate(capsys, "embspatial", embspatial, "--base-url", endpoint.url)
    assert (code, [episode["chosen"] for episode in fields["episodes"]]) == (0, [2, 2])
    assert "measure" in [tool["function"]["name"] for tool in endpoint.requests[0]["tools"]]


def test_a_declined_question_is_wrong(spatialbench, capsys):
    code, fields, _ = evaluate(capsys, "spatialbench", spatialbench, "--episodes", "2")
    assert (code, fields["metrics"]["success"]) == (0, 0)
    assert fields["metrics"]["failures_by_stage"] == {"language": 2}


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answer": 4}, "row 2: the answer is past"),
        ({"id": 0}, "appears twice"),
        ({"id": "../x"}, "row 2: at id"),
        ({"id": 9}, "1 of 4 pictures are missing"),
        ({"task_type": "colour"}, "row 2: at task_type"),
    ],
)
def test_a_bad_row_is_named(spatialbench, capsys, change, cause):
    path = spatialbench / "spatial_data.json"
    rows = json.loads(path.read_text(encoding="utf-8-sig"))
    path.write_text(json.dumps([rows[0], rows[1] | change, *rows[2:]]))
    code, fields, _ = evaluate(capsys, "spatialbench", spatialbench)
    assert code == 2
    assert cause in fields["message"]


def test_the_baseline_needs_a_model(spatialbench, capsys):
    code, fields, _ = evaluate(capsys, "spatialbench", spatialbench, "--no-tools")
    assert code == 2
    assert "--model" in fields["message"]


def test_a_smaller_sample_is_part_of_a_larger(spatialbench):
    questions = read_spatialbench(spatialbench)
    assert set(sample(questions, 2, 5)) < set(sample(questions, 3, 5)) < set(sample(questions, None, 5))


@pytest.mark.skipif(not (SHARED / "data/spatialbench").is_dir(), reason="the published questions are absent")
def test_the_published_file_has_its_four_classes():
    tracks = [question.track for question in read_spatialbench(SHARED / "data/spatialbench")]
    assert [tracks.count("-".join(pair)) for pair in CLASSES] == [53, 74, 48, 48]
