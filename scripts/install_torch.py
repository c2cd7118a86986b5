"""Install PyTorch into this Python's environment, as its CPU build where no NVIDIA driver could use more.

On Linux the usual build brings 4 GB of CUDA libraries. Run it as `install_torch.py torch`, or with
`torchvision` too, since the two must come from the same build.
"""

import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

PIP = [sys.executable, "-m", "pip"]
OLDEST, TOO_NEW = (2, 9), (3, 0)
"""As in pyproject.toml."""


def main(packages: Sequence[str]) -> None:
    present = installed_version("torch")
    has_usual_build = present is not None and "+cpu" not in present
    if has_usual_build or all(map(installed_version, packages)) or not is_cuda_wasted():
        return
    routes: dict[str, Callable[[Sequence[str]], bool]] = {
        "pip's own sources": from_pips_sources,
        "PyTorch's index, through uv": through_uv,
    }
    print("There is no NVIDIA driver, so PyTorch's CPU build will do.", flush=True)
    if present:
        succeeds(
            [*PIP, "uninstall", "--yes", "torch"]
        )  # Another build's torchvision would not import with it.
    for name, install in routes.items():
        print(f"Trying {name}.", flush=True)
        if install(packages):
            print(f"Installed PyTorch {installed_version('torch')} from {name}.")
            return
    print(f"No CPU build came from {', or from '.join(routes)}. Taking the usual one, which is 4 GB larger.")


def is_cuda_wasted() -> bool:
    has_driver = shutil.which("nvidia-smi") or any(
        Path(sign).exists() for sign in ("/proc/driver/nvidia/version", "/etc/nv_tegra_release")
    )
    return sys.platform == "linux" and not has_driver


def from_pips_sources(packages: Sequence[str]) -> bool:
    """A mirror or a folder of wheels that pip is set up with may hold the build."""
    pins = [newest_cpu_build(package) for package in packages]
    return all(pins) and succeeds([*PIP, "install", *filter(None, pins)])


def newest_cpu_build(package: str) -> str | None:
    listed = subprocess.run([*PIP, "index", "versions", package], capture_output=True, text=True).stdout
    for found in re.finditer(r"(\d+)\.(\d+)\.\d+\+cpu\b", listed):
        if package != "torch" or OLDEST <= (int(found[1]), int(found[2])) < TOO_NEW:
            return f"{package}=={found[0]}"
    return None


def through_uv(packages: Sequence[str]) -> bool:
    bounds = ">={}.{},<{}.{}".format(*OLDEST, *TOO_NEW)
    wanted = [package + bounds * (package == "torch") for package in packages]
    uv = [sys.executable, "-m", "uv", "pip", "install", "--python", sys.executable, "--compile-bytecode"]
    return succeeds([*PIP, "install", "uv"]) and succeeds([*uv, "--torch-backend", "cpu", *wanted])


def installed_version(package: str) -> str | None:
    try:
        return version(package)
    except PackageNotFoundError:
        return None


def succeeds(command: Sequence[str]) -> bool:
    return subprocess.run(command).returncode == 0


if __name__ == "__main__":
    main(sys.argv[1:] or ["torch"])
