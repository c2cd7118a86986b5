import json
import tomllib
from pathlib import Path

import pytest
from support import Scripted, calls, can_and_box, oracle_agent

PACKAGE = Path(__file__).parents[1] / "examples/plugin"


@pytest.fixture
def installed(tmp_path, monkeypatch):
    """The record that an installer would write for the package, on this test's path alone."""
    project = tomllib.loads((PACKAGE / "pyproject.toml").read_text())["project"]
    record = tmp_path / "sofar_largest-0.1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text(f"Name: {project['name']}\nVersion: {project['version']}\n")
    ((group, points),) = project["entry-points"].items()
    (record / "entry_points.txt").write_text(
        f"[{group}]\n" + "".join(f"{n} = {v}\n" for n, v in points.items())
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.syspath_prepend(PACKAGE)


def test_the_example_package_gives_the_planner_a_tool(installed):
    replies = [calls(("find_largest", {"count": n})) for n in (3, 2)] + [
        calls(("answer", {"text": "The box."}))
    ]
    model = Scripted(replies=replies)
    with oracle_agent(can_and_box(), model=model) as agent:
        result = agent.ask("Which is the largest?")
    assert result.status == "success"
    refusal, listing = (message.text for message in model.requests[-1] if message.type == "tool")
    assert "Only 2 objects" in refusal
    first, second = (entry["litres"] for entry in json.loads(listing)["objects"])
    assert first > second > 0.1
