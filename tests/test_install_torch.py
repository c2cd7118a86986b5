import importlib.util
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[1]
SPEC = importlib.util.spec_from_file_location("install_torch", ROOT / "scripts" / "install_torch.py")
script = importlib.util.module_from_spec(SPEC)
SPEC.loader.exec_module(script)


@pytest.fixture
def machine(monkeypatch):
    """One with no driver, on which nothing is really run."""
    state = SimpleNamespace(offered={}, installed={}, uv_works=True, commands=[])

    def run(command, **_):
        state.commands.append(" ".join(command[2:]))
        fails = command[2] == "uv" and not state.uv_works
        return SimpleNamespace(returncode=int(fails), stdout=state.offered.get(command[-1], ""))

    monkeypatch.setattr(script, "subprocess", SimpleNamespace(run=run))
    monkeypatch.setattr(script, "installed_version", state.installed.get)
    monkeypatch.setattr(script, "is_cuda_wasted", lambda: True)
    return state


def test_the_newest_fitting_cpu_build_in_pips_sources_comes_first(machine):
    machine.offered["torch"] = "Available versions: 3.0.0+cpu, 2.14.1, 2.13.0+cpu, 2.9.1+cpu"
    script.main(["torch"])
    assert machine.commands[-1] == "pip install torch==2.13.0+cpu"


def test_torch_and_torchvision_come_by_the_same_route(machine):
    machine.offered["torch"], machine.installed["torch"] = "2.13.0+cpu", "2.13.0+cpu"
    script.main(["torch", "torchvision"])
    assert machine.commands[0] == "pip uninstall --yes torch"
    assert machine.commands[-1].endswith("--torch-backend cpu torch>=2.9,<3.0 torchvision")


def test_with_no_cpu_build_it_names_the_routes_and_leaves_the_usual_one_to_pip(machine, capsys):
    machine.uv_works = False
    script.main(["torch"])
    last = capsys.readouterr().out.splitlines()[-1]
    assert "pip's own sources" in last and "through uv" in last and "usual" in last


def test_a_machine_with_a_driver_or_with_torch_is_left_alone(machine, monkeypatch):
    machine.installed["torch"] = "2.14.1"
    script.main(["torch", "torchvision"])
    machine.installed["torch"] = "2.13.0+cpu"
    script.main(["torch"])
    machine.installed.clear()
    monkeypatch.setattr(script, "is_cuda_wasted", lambda: False)
    script.main(["torch", "torchvision"])
    assert not machine.commands


def test_its_bounds_are_the_projects():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert "torch>={}.{},<{}".format(*script.OLDEST, script.TOO_NEW[0]) in project["dependencies"]
