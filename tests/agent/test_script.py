import json
from pathlib import Path

import numpy as np
import pytest
from support import can_and_box, centers, oracle_agent, thing, true_state

from sofar_agent import InputError
from sofar_agent.agent.script import read_script
from sofar_agent.app.cli import main
from sofar_agent.sim import truth

EXAMPLES = sorted((Path(__file__).parents[2] / "examples/scripts").iterdir())


def written(folder, text, name="script.yaml"):
    (folder / name).write_bytes(text.encode())
    return folder / name


def test_plain_text_as_people_type_it_reads_like_yaml(tmp_path):
    typed = "\ufeff# Tidy up\r\nscene: desk\r\n\r\n"
    typed += "1. Put object #3 on the plate  # first\r\n - Check: is it flat?\r\n"
    text = read_script(written(tmp_path, typed, "steps.txt"))
    clean = read_script(
        written(tmp_path, 'scene: desk\nsteps:\n- "Put object #3 on the plate"\n- check: is it flat?')
    )
    assert (text.steps, text.scene, text.lines, clean.lines) == (clean.steps, "desk", [4, 5], [3, 4])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            "steps:\n- Stand the can up\n- do: Flip the can\n  on_failur: stop",
            "line 4.*Did you mean 'on_failure'",
        ),
        ("step:\n- Stand the can up", "line 1.*Did you mean 'steps'"),
        ("steps:\n- Stand the can up\n-\n", "line 3.*empty"),
        ("steps:\n- {do: Flip the can, ask: Why}", "line 2.*exactly one"),
        ("steps:\n- do: Flip the can\n  expect: no", "go with `check`"),
        ("steps: []", "at least 1"),
        ("steps:\n" + "- Flip the can\n" * 1001, "at most 1000"),
    ],
    ids=range(7),
)
def test_a_fault_is_named_with_its_line(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_script(written(tmp_path, text))


def test_check_names_the_line_that_cannot_be_read(tmp_path, capsys):
    script = written(tmp_path, "Stand the can upright\n\nWash the can\n", "steps.txt")
    assert main(["script", str(script), "--check", "--json"]) == 2
    assert "Step 2 (line 3)" in json.loads(capsys.readouterr().out)["message"]
    result = oracle_agent(can_and_box()).run_script(script)
    assert (result.status, [step.status for step in result.steps]) == ("refused", ["skipped"] * 2)


@pytest.mark.parametrize("script", EXAMPLES, ids=lambda path: path.name)
def test_the_examples_are_well_formed(script):
    assert main(["script", str(script), "--check"]) == 0


def test_steps_questions_checks_and_what_a_failure_does(tmp_path):
    script = """
steps:
  - ask: How far is the can from the box?
  - {do: Put the banana on the box, on_failure: continue}
  - check: Is the can to the right of the box?
  - {check: "How many cans are there?", at_least: 2}
  - Move the can 10 cm to the right
"""
    result = oracle_agent(can_and_box()).run_script(written(tmp_path, script))
    assert [step.status for step in result.steps] == ["success", "refused", "success", "failed", "skipped"]
    assert result.steps[0].value == pytest.approx(0.22, abs=0.04)
    assert result.status == "failed" and "Step 4 (line 6): The check wanted at least 2" in result.message


def test_a_goal_that_was_undone_is_mended_at_the_end(tmp_path):
    agent = oracle_agent([thing("can", 0.5, 0.1), thing("box", 0.5, -0.05)])

    def meddle(stage, line):
        if line.startswith("2 of 2"):
            truth.slide(agent.robot.clock, "can", np.array([0, 0.25]))

    agent._cell.log.progress = meddle
    result = agent.run_script(written(tmp_path, "Put the can right of the box\nWhere is the box?", "s.txt"))
    assert (result.status, result.attempts) == ("success", 1)
    assert centers(agent)[0, 1] < 0.2 and true_state(agent)["can"].touches == {"table"}
