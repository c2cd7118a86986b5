"""The bridge's process must stop the arm by itself, because its parent may hang or be killed."""

import sys

import pytest
from hardware.devices.plant import eventually

from sofar_agent.errors import InputError
from sofar_agent.hardware.real.flexiv import FlexivServo
from sofar_agent.motion.robots.panda import panda_model


@pytest.mark.parametrize("parent", ["falls silent", "dies"])
def test_the_arm_is_stopped_when_the_parent(make_bench, parent):
    bench = make_bench("flexiv")
    servo = FlexivServo(sys.executable, panda_model(), 0.2 if parent == "falls silent" else 60)
    bench.callback(servo.kill)
    servo.connect(bench.hand.serial).prepare()
    servo.engage()
    if parent == "dies":
        servo._child.process.stdin.close()
    assert eventually(lambda: bench.plant.names() == ["enable", "engage", "release"])
    if parent == "falls silent":
        with pytest.raises(ConnectionError, match="too late"):
            servo.send(bench.plant.joints)


def test_a_python_without_the_sdk_is_named(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="SOFAR_FLEXIV_PYTHON"):
        FlexivServo(str(tmp_path / "python"), panda_model(), 1)
    (tmp_path / "flexivrdk.py").write_text("raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(InputError, match="is not a Python with flexivrdk"):
        FlexivServo(sys.executable, panda_model(), 1).connect("none")
