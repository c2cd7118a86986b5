"""What is kept about a real robot from one process to the next."""

import hashlib
import os
from pathlib import Path

from sofar_agent.files import make_folder, writing


def state_file(kind: str, address: str) -> Path:
    folder = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    return folder / "sofar" / kind / hashlib.sha256(address.encode()).hexdigest()[:16]


class GripRecord:
    """Whether an effector was last told to grip, for one that cannot say so itself.

    Without it, a resumed run would take a load in the hand for nothing, and drop it.
    """

    def __init__(self, effector: str) -> None:
        self._path = state_file("gripping", effector)
        self.is_gripping = self._path.exists()

    def note(self, is_gripping: bool) -> None:
        make_folder(self._path.parent)
        with writing(self._path):
            if is_gripping:
                self._path.touch()
            else:
                self._path.unlink(missing_ok=True)
        self.is_gripping = is_gripping
