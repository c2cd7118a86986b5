"""Each stand-in offers only what the real SDK has, with the same parameters. No real object is made."""

import ast
import importlib
import inspect
import os
import re
import subprocess
import sys

import pytest
from hardware.devices import franka, ur
from hardware.devices.flexiv_sdk import flexivrdk

from sofar_agent.hardware.real import flexiv
from sofar_agent.hardware.real.franka import FAULTS

FLEXIV_PYTHON = os.environ.get("SOFAR_FLEXIV_PYTHON", sys.executable)
STAND_INS = {
    "panda_py:Panda": franka.Panda,
    "panda_py.controllers:JointPosition": franka.JointPosition,
    "panda_py.libfranka:Robot": franka.LibfrankaRobot,
    "panda_py.libfranka:Gripper": franka.PandaGripper,
    "panda_py.libfranka:GripperState": franka.GripperState,
    "panda_py.libfranka:RobotState": franka.RobotState,
    "panda_py.libfranka:Duration": franka.Duration,
    "franky:Robot": franka.FrankyRobot,
    "franky:Gripper": franka.FrankyGripper,
    "franky:GripperState": franka.GripperState,
    "franky:RobotState": franka.RobotState,
    "franky:Duration": franka.Duration,
    "franky:JointReference": franka.JointReference,
    "franky:JointImpedanceTrackingMotion": franka.JointImpedanceTrackingMotion,
    "franky:TorqueStopMotion": franka.TorqueStopMotion,
    "rtde_control:RTDEControlInterface": ur.RTDEControlInterface,
    "rtde_io:RTDEIOInterface": ur.RTDEIOInterface,
}
MADE_BY_THE_SDK = ("State", "States", "Duration", "Info", "LibfrankaRobot")
DESCRIBE = (
    "{n: (isinstance(v, property), v.__doc__) for k in kind.__mro__[-2::-1] for n, v in vars(k).items()}"
)


def overloads(name, doc):
    """The parameters in a pybind11 docstring, each as its name and whether it has a default."""
    for text in re.findall(rf"^(?:\d\. )?{name}\((self.*)\) ->", doc, re.MULTILINE):
        while (flat := re.sub(r"\[[^\[\]]*\]|\([^()]*\)|<[^<>]*>", "", text)) != text:
            text = flat
        yield [(part.split(":")[0].strip(), "=" in part) for part in text.split(",")[1:] if ":" in part]


def fits(parameters, real):
    places = {name: index for index, (name, _) in enumerate(real)}
    used = [
        index if p.kind is p.POSITIONAL_ONLY else places.get(p.name, -1) for index, p in enumerate(parameters)
    ]
    return all(
        0 <= at < len(real)
        and (p.kind is p.KEYWORD_ONLY or at == index)
        and real[at][1] >= (p.default is not p.empty)
        for index, (p, at) in enumerate(zip(parameters, used, strict=True))
    ) and all(optional for at, (_, optional) in enumerate(real) if at not in used)


def mismatches(stand_in, real):
    members = inspect.getmembers(
        stand_in, lambda value: inspect.isfunction(value) or isinstance(value, property)
    )
    made = not stand_in.__name__.endswith(MADE_BY_THE_SDK)
    for name, member in members:
        if name.startswith("_") and not (name == "__init__" and made):
            continue
        is_property, doc = real.get(name, (None, ""))
        if is_property != isinstance(member, property):
            yield name
        elif not is_property:
            parameters = list(inspect.signature(member).parameters.values())[1:]
            if not any(fits(parameters, each) for each in overloads(name, doc)):
                yield name


def describe(path):
    module, name = path.split(":")
    return eval(DESCRIBE, {"kind": getattr(pytest.importorskip(module), name)})


@pytest.mark.parametrize("path", STAND_INS)
def test_a_stand_in_matches_its_sdk(path):
    assert list(mismatches(STAND_INS[path], describe(path))) == []


def test_a_wrong_stand_in_is_caught():
    class Wrong:
        def servoJ(self, q, /): ...

        def servoStop(self, deceleration=10.0): ...

        def fly(self): ...

    assert list(mismatches(Wrong, describe("rtde_control:RTDEControlInterface"))) == [
        "fly",
        "servoJ",
        "servoStop",
    ]


@pytest.mark.parametrize(("module", "prefix"), [("panda_py.libfranka", "k"), ("franky", "")])
def test_the_franka_modes_are_real(module, prefix):
    pytest.importorskip(module)
    assert {prefix + mode for mode in FAULTS} < set(importlib.import_module(module).RobotMode.__members__)


def test_the_go2_subscriber_matches_its_sdk(make_bench):
    for stand_in, real in make_bench("go2").dog.stand_ins.items():
        for name in ("__init__", "Init", "Close"):
            names = [list(inspect.signature(getattr(kind, name)).parameters) for kind in (stand_in, real)]
            assert names[0] == names[1]


def test_the_flexiv_stand_in_matches_its_sdk():
    names = ("Robot", "RobotStates", "RobotInfo", "Mode", "OperationalStatus")
    script = (
        f"import flexivrdk; print([{DESCRIBE} for name in {names} for kind in [getattr(flexivrdk, name)]])"
    )
    done = subprocess.run([FLEXIV_PYTHON, "-c", script], capture_output=True, text=True)
    if "ModuleNotFoundError" in done.stderr:
        pytest.skip("SOFAR_FLEXIV_PYTHON names no Python with flexivrdk")
    real = dict(zip(names, ast.literal_eval(done.stdout), strict=True))
    assert [fault for name in names[:3] for fault in mismatches(getattr(flexivrdk, name), real[name])] == []
    assert set(flexivrdk.Mode.__members__) < set(real["Mode"])
    assert {*flexivrdk.OperationalStatus.__members__, *flexiv.FAULTS} < set(real["OperationalStatus"])
