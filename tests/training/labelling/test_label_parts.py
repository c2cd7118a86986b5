import json
import multiprocessing
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from sofar_agent.app.benchmarks.labels import score
from sofar_agent.app.cli import main
from sofar_agent.sim.objects.meshes import read_surfaces
from sofar_agent.training.labelling import sheet
from sofar_agent.training.labelling.asking import Pace, retry_after_s
from sofar_agent.training.labelling.export import Outcome, held_out
from sofar_agent.training.labelling.questions import CRITERIA, Pairing, read_answer
from sofar_agent.training.labelling.renderers import DIED, open_renderer
from sofar_agent.training.labelling.rendering import render_mesh
from sofar_agent.training.labelling.specimens import Specimen, write_specimens

PAIRS = [{"phrase": " The\x00Handle.", "view": "2"}, {"phrase": "handle", "views": [5, 2]}]
REPLY = json.dumps({"name": "Mug", "pairs": PAIRS})
PROSE = st.text('{}[]:, \n`a1"', max_size=20)


@given(PROSE, PROSE)
def test_an_answer_is_found_in_any_prose(before, after):
    assert read_answer(f"{before}.\n{REPLY}{after}", Pairing).views == {"handle": [2, 5]}


@given(st.integers(0, len(REPLY) - 1))
def test_a_reply_that_is_cut_off_is_never_half_read(length):
    with pytest.raises(ValueError, match="no whole JSON"):
        read_answer(REPLY[:length], Pairing)


@pytest.mark.parametrize("phrase", ["", "...", "<point>", "long " * 20, "\ud800", 3])
def test_a_phrase_that_training_could_not_read_is_refused(phrase):
    with pytest.raises(ValueError, match=r"pairs\.0\.phrase"):
        read_answer(json.dumps({"name": "mug", "pairs": [{"phrase": phrase, "views": [1]}]}), Pairing)


def test_retry_after_is_read_in_each_of_its_forms():
    assert retry_after_s({"retry-after": "7"}) == 7
    assert retry_after_s({"retry-after": "1", "retry-after-ms": "250"}) == 0.25
    assert 3000 < retry_after_s({"retry-after": formatdate(time.time() + 3600, usegmt=True)}) <= 3600
    assert all(retry_after_s({"retry-after": text}) is None for text in ("soon", "nan", "-1", ""))


def test_threads_share_one_rate_limit():
    began, pace = time.monotonic(), Pace(per_minute=3000, stop=threading.Event())
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda _: pace.wait_for_turn(), range(6)))
    assert time.monotonic() - began >= 5 * 0.02


@given(st.sets(st.integers(0, 2**50), min_size=2, max_size=30))
def test_both_splits_have_objects_and_a_repainted_copy_stays_with_its_shape(shapes):
    ids = [f"a.{shape << 13:016x}-0000000{paint}" for shape in shapes for paint in (0, 1)]
    test = held_out(ids)
    assert 0 < len(test) < len(ids)
    assert all((first in test) == (second in test) for first, second in zip(ids[::2], ids[1::2], strict=True))


@pytest.mark.parametrize("up", [2, 3])
def test_the_number_at_an_edge_is_of_the_view_from_that_side(up):
    for view in sheet.VIEWS:
        sides = sheet.sides(view, up)
        assert len(sides) == 4
        for other, way in sides.items():
            assert sheet.camera_to_mesh(view, up)[:3, :2] @ way == pytest.approx(sheet.VIEWS[other])


def test_a_cloud_keeps_the_print_on_a_mesh_of_two_triangles(tmp_path):
    def card(left, right):
        corners = np.array([[0, 0, 0], [1, 0, 0], [1, 1, 0], [0, 1, 0]])
        image = Image.fromarray(np.array([[left, right]], np.uint8))
        visual = trimesh.visual.TextureVisuals(corners[:, :2], image=image)
        trimesh.Trimesh(corners, [[0, 1, 2], [0, 2, 3]], visual=visual).export(tmp_path / "card.glb")
        return render_mesh(tmp_path / "card.glb")

    first, second = card((255, 0, 0), (0, 0, 255)), card((0, 0, 255), (255, 0, 0))
    assert np.mean((first.cloud[:, 3] > 200) == (first.cloud[:, 0] < 0)) > 0.99
    shapes, paints = zip(*(one.fingerprint.split("-") for one in (first, second)), strict=True)
    assert shapes[0] == shapes[1] and paints[0] != paints[1]


def test_a_material_without_a_picture_gives_its_colour_or_leaves_the_vertices_theirs(tmp_path):
    def add_material(tree):
        tree["materials"], tree["meshes"][0]["primitives"][0]["material"] = [{"pbrMetallicRoughness": {}}], 0

    scan = trimesh.Trimesh(np.eye(3), [[0, 1, 2]], vertex_colors=[(255, 0, 0, 255)] * 3)
    (tmp_path / "a.glb").write_bytes(scan.scene().export(file_type="glb", tree_postprocessor=add_material))
    (tmp_path / "a.obj").write_text("mtllib a.mtl\nusemtl m\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n")
    (tmp_path / "a.mtl").write_text("newmtl m\nKd 0 0 1\n")
    assert (render_mesh(tmp_path / "a.glb").cloud[:, 3:] == (255, 0, 0)).all()
    assert (render_mesh(tmp_path / "a.obj").cloud[:, 3:] == (0, 0, 255)).all()


def test_a_worker_that_dies_takes_only_its_own_mesh(add_match):
    path, others = add_match("a.glb"), set(multiprocessing.active_children())
    with open_renderer(1) as renderer, ThreadPoolExecutor(1) as thread:
        doomed = thread.submit(renderer.render, path)
        while not (workers := set(multiprocessing.active_children()) - others):
            time.sleep(0.005)
        workers.pop().kill()
        assert doomed.result() == DIED
        assert renderer.render(path).cloud.shape == (16_384, 6)


def test_specimens_have_every_flaw_and_labels_in_their_files_frames(tmp_path):
    specimens = write_specimens(tmp_path, 18, seed=5)
    assert sorted(specimen.flaw for specimen in specimens if specimen.flaw) == sorted(CRITERIA)
    vessels = [one for one in specimens if {"opening", "bottom", "handle"} <= one.directions.keys()]
    assert len(vessels) >= 3
    for vessel in vessels:
        whole = trimesh.util.concatenate(read_surfaces(tmp_path / vessel.file))
        (opening,), (handle,) = vessel.directions["opening"], vessel.directions["handle"]
        assert abs(opening @ handle) < 0.5 and (whole.centroid - whole.bounds.mean(axis=0)) @ handle < 0
        assert vessel.kind.encode() not in (tmp_path / vessel.file).read_bytes()[:2000]


def test_labels_are_scored_in_any_wording_and_unknown_ones_are_not():
    mug = Specimen(
        "1.glb", "mug", None, {"top": np.array([[0, 0, 1.0]]), "handle": np.array([[0.8, 0, 0.6]])}
    )
    views = {"upper side": [3], "mug handle": [1], "grip": [1, 4], "top": [6], "logo": [2]}
    record = score(mug, Outcome("1.glb", "kept", name="mug", views=views))
    assert [record[key] for key in ("right", "wrong", "unjudged")] == [
        ["upper side", "mug handle"],
        ["grip", "top"],
        ["logo"],
    ]
    assert record["filtered_rightly"] and not record["success"]
    assert not score(Specimen("2.glb", "mug", "intact", {}), Outcome("2.glb", "unanswered"))["success"]


def test_a_model_that_filters_everything_out_is_right_about_a_third(viewer, tmp_path, capsys):
    viewer.answer = lambda _: json.dumps(dict.fromkeys(CRITERIA, False))
    flags = ["--episodes=3", "--workers=0", "--per-minute=60000", "--base-url", viewer.url, "--json"]
    assert main(["eval", "labels", "--out", str(tmp_path), *flags]) == 0
    metrics = json.loads(capsys.readouterr().out)["metrics"]
    assert (metrics["filtering"]["successes"], metrics["success"], metrics["labels"]) == (1, 1 / 3, None)
