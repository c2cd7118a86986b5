import os

import pytest

SCENE = """objects:
  - {id: a, kind: can, seed: 0, position: [0.45, 0.15, 0]}
  - {id: b, kind: box, seed: 0, position: [0.55, -0.05, 0]}
"""


@pytest.fixture
def small_cell(tmp_path, monkeypatch, request):
    """Flags for a can and a box before one fixed camera: no model to load, and no moving to look."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(request.config.rootpath / "tests"), prepend=os.pathsep)
    (tmp_path / "scene.yaml").write_text(SCENE)
    return ["--scene", "scene.yaml", "--detector", "support:SizeDetector", "--cameras", "front"]
