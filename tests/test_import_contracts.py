"""Each import contract fails on the import that it is there to stop."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
PLANTED = {
    "spatial/upward.py": "import sofar_agent.hardware.ports",
    "motion/hen.py": "import sofar_agent.motion.egg",
    "motion/egg.py": "import sofar_agent.motion.hen",
    "agent/peek.py": "import sofar_agent.sim.physics",
    "sim/scenes.py": "import sofar_agent.sim.truth",
    "skills/chain.py": "import langgraph",
}


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """What import-linter says of a copy of the source with every bad import in it."""
    folder = tmp_path_factory.mktemp("planted")
    package = shutil.copytree(ROOT / "src/sofar_agent", folder / "sofar_agent")
    shutil.copy(ROOT / "pyproject.toml", folder)
    for name, line in PLANTED.items():
        with (package / name).open("a") as file:
            print(line, file=file)
    command = [sys.executable, "-c", "from importlinter.cli import lint_imports; lint_imports()"]
    return " ".join(subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout.split())


@pytest.mark.parametrize(
    "contract",
    [
        "A package imports only from those after it",
        "No modules import each other in a cycle",
        "The agent reaches the simulator only through its factory",
        "The simulator's factory never reaches its truth",
        "Skills and everything after them stand without LangChain",
    ],
)
def test_a_planted_import_breaks_its_contract(report, contract):
    assert f"{contract} BROKEN" in report
