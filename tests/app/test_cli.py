import pytest

from sofar_agent.app.cli import main


@pytest.mark.parametrize(
    ("arguments", "ending"),
    [(["run", "x", "--zzzzzz"], "--zzzzzz. See --help."), (["run"], "'. See --help.")],
)
def test_a_usage_error_is_a_sentence_apart_from_its_advice(arguments, ending, capsys):
    assert main(arguments) == 2
    assert capsys.readouterr().err.strip().endswith(ending)


@pytest.mark.parametrize("flag", ["--frames", "--episodes"])
def test_frame_speed_is_sized_as_other_evaluations_are(flag, capsys):
    assert main(["eval", "frame-speed", flag, "0"]) == 2
    assert "Invalid value" in capsys.readouterr().err
