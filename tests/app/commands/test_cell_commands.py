"""`sofar cell new` and `sofar cell check`, as someone uses them in their first hour."""

import io
from dataclasses import replace

import numpy as np
import pytest
from commands import sofar
from PIL import Image

from sofar_agent.app import cell_blanks
from sofar_agent.app.overlay import MODEL_COLOUR
from sofar_agent.hardware.cell_file import read_cell, shipped_cells
from sofar_agent.sim.robots.cell import simulated_cell
from sofar_agent.sim.sensors import cameras
from sofar_agent.spatial.poses import shifted


@pytest.fixture
def typed(monkeypatch, tmp_path):
    """Put lines at a terminal, on a computer whose serial devices are the files in `tmp_path / "dev"`."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "dev").mkdir()
    monkeypatch.setattr(cell_blanks, "SERIAL_DEVICES", [f"{str(tmp_path).lstrip('/')}/dev/*"])

    def typed(text):
        terminal = io.StringIO(text)
        terminal.isatty = lambda: True
        monkeypatch.setattr("sys.stdin", terminal)

    return typed


def test_with_no_name_the_robots_are_listed_and_nothing_is_written(typed):
    fields = sofar("cell new")
    assert fields["files"] == [] and "Robotiq 2F-85" in fields["robots"]["ur5-robotiq"]
    assert fields["robots"].keys() == {*shipped_cells(), "ros2"}


def test_a_terminal_is_asked_for_the_robot_and_for_what_is_not_found(typed, tmp_path):
    for name in ("a", "b"):
        (tmp_path / "dev" / name).touch()
    typed("ur5-leap\narm.invalid\n2\n")
    cell = read_cell(tmp_path / sofar("cell new")["files"][0])
    assert (cell.arm.address, cell.effector.port) == ("arm.invalid", str(tmp_path / "dev/b"))


def test_the_only_serial_device_is_filled_in_only_where_one_is_needed(typed, tmp_path):
    (tmp_path / "dev/a").touch()
    for name, port in (("ur5-leap", str(tmp_path / "dev/a")), ("ur5-robotiq", None)):
        sofar(f"cell new {name} --address arm.invalid")
        assert read_cell(tmp_path / f"{name}.yaml").effector.port == port


@pytest.fixture
def checked(monkeypatch, tmp_path):
    """Check the shipped arm, while its front camera is believed to be off to one side."""
    monkeypatch.setattr(cameras, "FIXED_LENS", cameras.FIXED_LENS.resized(320))

    def checked(aside_m, exits):
        def misplaced(cell, objects):
            robot = simulated_cell(cell, objects)
            front = robot.cameras["front"]
            believed = shifted(front.capture(16).camera_to_world, (0, aside_m, 0))
            return replace(robot, cameras={"front": replace(front, believed=believed)})

        monkeypatch.setattr("sofar_agent.app.cell_check.simulated_cell", misplaced)
        return sofar(f"cell check {shipped_cells()['own-arm']} --out {tmp_path}", exits=exits)

    return checked


def test_a_check_draws_the_arm_and_proposes_a_workspace_on_the_table(checked, tmp_path):
    fields = checked(0, exits=0)
    assert fields["cameras"]["front"]["arm_missed_share"] < 0.02
    assert np.all(np.asarray(Image.open(tmp_path / "front.png")) == MODEL_COLOUR, axis=2).sum() > 100
    proposed = fields["proposed_workspace"]
    assert proposed["table_z_m"] == 0 and 0.05 < proposed["x_m"][0] < 0.4 < 0.55 < proposed["x_m"][1] < 1
    assert -0.65 < proposed["y_m"][0] < -0.25 and 0.25 < proposed["y_m"][1] < 0.65


@pytest.mark.episodes
def test_a_check_fails_where_the_arm_is_not_where_its_model_is(checked):
    assert "sees no arm" in checked(0.06, exits=1)["faults"]["front"]
