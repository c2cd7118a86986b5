"""Keeping a second process away from a run folder or a robot. A lock is freed when its holder dies."""

import hashlib
import tempfile
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from sofar_agent.errors import InputError
from sofar_agent.files import writing
from sofar_agent.outputs import refuse_to_replace

LOCK_FILE = ".lock"


def lock_folder(folder: Path) -> BaseFileLock:
    path = folder / LOCK_FILE
    if path.is_file() and path.stat().st_size:
        # Ours is empty, and taking a lock empties its file.
        refuse_to_replace(folder, [LOCK_FILE])
    return _lock(path, f"Another run is using {folder}. Wait for it, or stop it.")


def lock_robot(address: str) -> BaseFileLock:
    name = hashlib.sha256(address.encode()).hexdigest()[:16]
    path = Path(tempfile.gettempdir()) / f"sofar-robot-{name}.lock"
    return _lock(path, f"Another process is driving the robot at {address}. Stop that one first.")


def _lock(path: Path, taken: str) -> BaseFileLock:
    # Any user of this machine must be able to try it.
    lock = FileLock(path, timeout=0, mode=0o666, thread_local=False)
    with writing(path):
        try:
            lock.acquire()
        except Timeout:
            raise InputError(taken) from None
    return lock
