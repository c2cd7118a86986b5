"""LIBERO's tasks, and the environment of one of them."""

import contextlib
import logging
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from sofar_agent.errors import InputError, install_extra, unknown_name
from sofar_agent.spatial.poses import Array

DEFAULT_SUITE = "libero_object"
STEP_LIMIT = 600
"""What LIBERO's own evaluation allows an episode."""

T = TypeVar("T")
_opengl_thread = ThreadPoolExecutor(1, "opengl")
_kept: dict["Problem", Any] = {}


@dataclass(frozen=True)
class Problem:
    suite: str
    index: int
    instruction: str
    definition: Path


def problems(suite: str) -> list[Problem]:
    found, folder = _suite(suite), Path(_package().get_libero_path("bddl_files"))
    tasks = [found.get_task(index) for index in range(found.n_tasks)]
    paths = [folder / task.problem_folder / task.bddl_file for task in tasks]
    if not all(path.is_file() for path in paths):
        raise InputError(
            f"LIBERO lists the suite {suite!r} but lacks its files. `libero-pro list` shows which."
        )
    return [
        Problem(suite, index, _sentence(task, path), path)
        for index, (task, path) in enumerate(zip(tasks, paths, strict=True))
    ]


def named_problem(name: str) -> Problem:
    """From such as 'libero_goal/8'."""
    suite, _, index = name.partition("/")
    found = problems(suite) if index.isdecimal() else []
    if not found or int(index) >= len(found):
        raise InputError(f"LIBERO has no scene {name!r}. Give a suite and a task from 0: {DEFAULT_SUITE}/0.")
    return found[int(index)]


def starts(problem: Problem) -> Array:
    """The benchmark's fixed initial states, one to a row."""
    try:
        return _suite(problem.suite).get_task_init_states(problem.index)
    except OSError as error:
        raise InputError(f"LIBERO has no initial states for {problem.suite} ({error}).") from error


def environment(problem: Problem) -> Any:
    """Making one takes seconds, so the last is kept. It draws pictures only when asked."""
    if problem not in _kept:
        make = partial(_package().envs.OffScreenRenderEnv, bddl_file_name=str(problem.definition))
        with_opengl(_close)
        try:
            _kept[problem] = with_opengl(
                partial(make, use_camera_obs=False, ignore_done=True, hard_reset=False)
            )
        except (ImportError, RuntimeError) as error:
            raise _no_opengl(error) from error
    return _kept[problem]


def with_opengl(work: Callable[[], T]) -> T:
    """A context serves only the thread that made it, and an agent may be driven from any."""
    return _opengl_thread.submit(work).result()


def _close() -> None:
    while _kept:
        _kept.popitem()[1].close()


def _sentence(task: Any, definition: Path) -> str:
    """LIBERO-PRO rewords and replaces tasks in their definitions, and leaves their titles as they were."""
    if not task.problem_folder.endswith(("_lan", "_task")):
        return str(task.language)
    return str(_package().envs.bddl_utils.get_problem_info(str(definition))["language_instruction"])


@cache
def _suite(name: str) -> Any:
    known = _package().benchmark.get_benchmark_dict()
    if name not in known:
        raise InputError(unknown_name("LIBERO suite", name, known))
    with contextlib.redirect_stdout(sys.stderr):
        return known[name]()


@cache
def _package() -> Any:
    # On import, robosuite warns three times of an optional file.
    logging.getLogger("robosuite_logs").addFilter(lambda record: record.levelno > logging.WARNING)
    # PyTorch's Triton and Mesa each bring an LLVM, and the process crashes if Mesa's is loaded first.
    with contextlib.suppress(ImportError):
        import triton  # noqa: F401
    try:
        import libero.libero.benchmark
        import libero.libero.envs.bddl_utils
    except ModuleNotFoundError as error:
        raise InputError(
            f"LIBERO is not installed (no module {error.name}). {install_extra('libero')}"
        ) from error
    except (ImportError, AttributeError, RuntimeError) as error:  # What PyOpenGL raises without a library.
        raise _no_opengl(error) from error
    return libero.libero


def _no_opengl(error: Exception) -> InputError:
    return InputError(
        f"LIBERO could not start ({error}). It draws with OpenGL: on Debian or Ubuntu install libegl1, "
        "libegl-mesa0, libgl1, libgl1-mesa-dri and libglib2.0-0, or choose another back end with MUJOCO_GL."
    )
