"""Where meshes are rendered: in worker processes, on a Ray cluster, or in this process."""

import faulthandler
import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from queue import LifoQueue

from sofar_agent.errors import InputError
from sofar_agent.evals.cluster import joined_cluster
from sofar_agent.training.labelling.rendering import Rendered, render_mesh

RENDER_LIMIT_S = 300
MAX_AT_ONCE = 512
DIED = f"Rendering it crashed, ran out of memory or took over {RENDER_LIMIT_S} s."


@dataclass(frozen=True)
class Renderer:
    render: Callable[[Path], Rendered | str]
    """Any thread may call it. Text says why the mesh is broken."""
    at_once: int


def open_renderer(workers: int, ray_address: str | None = None) -> AbstractContextManager[Renderer]:
    if ray_address is not None:
        return _on_ray(ray_address)
    return _in_processes(workers) if workers else nullcontext(Renderer(_attempt, 1))


def _attempt(path: Path) -> Rendered | str:
    try:
        return render_mesh(path)
    except (InputError, OSError) as error:
        return str(error)


def _attempt_or_die(path: Path) -> Rendered | str:
    """Only ending the process stops native code that hangs."""
    with Path(os.devnull).open("w") as nowhere:
        faulthandler.dump_traceback_later(RENDER_LIMIT_S, exit=True, file=nowhere)
        try:
            return _attempt(path)
        finally:
            faulthandler.cancel_dump_traceback_later()


@contextmanager
def _in_processes(count: int) -> Iterator[Renderer]:
    """Each worker has a pool to itself, so that one which dies takes only its own mesh with it."""
    idle: LifoQueue[ProcessPoolExecutor] = LifoQueue()

    def new_pool() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _follow_parent)

    def render(path: Path) -> Rendered | str:
        pool = idle.get()
        try:
            return pool.submit(_attempt_or_die, path).result()
        except BrokenProcessPool:
            pool = new_pool()
            return DIED
        finally:
            idle.put(pool)

    for _ in range(count):
        idle.put(new_pool())
    try:
        yield Renderer(render, count)
    finally:
        while not idle.empty():
            idle.get().shutdown()


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and does not outlive one that is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def _on_ray(address: str) -> Iterator[Renderer]:
    """Every node needs SoFar, and the meshes at the same path. It gets no key, and writes nothing."""
    with joined_cluster(address) as ray:
        remote = ray.remote(num_cpus=1, max_retries=1)(_attempt_or_die)

        def render(path: Path) -> Rendered | str:
            try:
                return ray.get(remote.remote(path))
            except (ray.exceptions.WorkerCrashedError, ray.exceptions.OutOfMemoryError):
                return DIED
            except ray.exceptions.RayError as error:
                raise InputError(f"The Ray cluster failed ({error}). Is SoFar on every node?") from error

        yield Renderer(render, min(int(ray.cluster_resources().get("CPU", 1)), MAX_AT_ONCE))
