import json
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from sofar_agent.app.cli import main
from sofar_agent.errors import InputError
from sofar_agent.evals.benchmarks.libero import libero_tasks, step_figures
from sofar_agent.motion.manipulation.pick_place import time_line
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.panda import JAW
from sofar_agent.sim.libero import suite
from sofar_agent.sim.libero.robot import libero_robot

needs_libero = pytest.mark.skipif(find_spec("libero") is None, reason="the libero extra is not installed")


@pytest.fixture
def evaluate(capsys):
    def run(*flags):
        return main(["eval", "libero", "--json", *flags]), json.loads(capsys.readouterr().out)["message"]

    return run


def test_without_the_extra_it_says_how_to_install_it(monkeypatch, evaluate):
    monkeypatch.setitem(sys.modules, "libero", None)
    monkeypatch.setitem(sys.modules, "triton", None)
    monkeypatch.setattr(suite, "_package", suite._package.__wrapped__)
    monkeypatch.setattr(suite, "_suite", suite._suite.__wrapped__)
    code, message = evaluate()
    assert code == 2 and "'.[libero]'" in message


def test_flags_for_our_own_simulator_are_refused(evaluate):
    assert evaluate("--oracle", "names") == (2, "LIBERO brings its own robot and scenes. Leave out --oracle.")


def test_every_task_gets_a_start_before_any_gets_a_second(monkeypatch):
    monkeypatch.setattr(
        suite, "problems", lambda name: [suite.Problem(name, n, "", Path()) for n in range(3)]
    )
    monkeypatch.setattr(suite, "starts", lambda problem: np.zeros((6, 1)))
    tasks = libero_tasks("s", 4, 4, ())
    assert [(task.problem.index, task.start) for task in tasks] == [(0, 4), (0, 5), (1, 4), (2, 4)]
    assert [task.id for task in libero_tasks("s", None, 0, [2])] == ["s-2-start-0", "s-2-start-1"]
    with pytest.raises(InputError, match="has 6 starts"):
        libero_tasks("s", 7, 4, ())
    with pytest.raises(InputError, match="tasks 0 to 2, so no 3"):
        libero_tasks("s", 1, 0, [3])


def test_steps_are_those_of_the_successes():
    records = [{"success": steps is not None, "steps": steps} for steps in (700, None, 400, 500)]
    assert step_figures(records) == {"limit": 600, "median": 500, "most": 700}


@needs_libero
def test_a_misspelt_suite_is_told_the_right_name(evaluate):
    code, message = evaluate("--suite", "libero_spacial")
    assert code == 2 and "libero_spatial" in message


@needs_libero
def test_its_robot_sees_a_level_table_and_goes_where_it_is_sent():
    robot = libero_robot(suite.named_problem("libero_spatial/0"), 3)
    for camera in robot.cameras.values():
        frame = camera.capture(200)
        heights = frame.unproject(*np.nonzero(frame.depth))[:, 2]
        assert np.mean(np.abs(heights) < 0.002) > 0.25
    kinematics = Kinematics(robot.arm.model)
    path = kinematics.line(robot.arm.joints(), np.array([0.05, 0.08, -0.05]))
    robot.arm.follow(time_line(kinematics, path), lambda: True)
    assert kinematics.miss_rad(robot.arm.joints(), path[-1]) < 0.02
    robot.effector.command(JAW.closed)
    state = robot.effector.state()
    assert sum(state.joints) < 0.004 and not state.holding
