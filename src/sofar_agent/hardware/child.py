"""A script in another process, for an SDK that cannot share our Python.

Each line that it is sent is a JSON list of a method's name and its arguments. Its reply is one line, with a
`result` or an `error`. The end of its input tells it to leave.
"""

import json
import os
import signal
import subprocess
import threading
from contextlib import suppress
from typing import Any


class ChildEndedError(ConnectionError):
    def __init__(self, status: int, *, hung: bool) -> None:
        super().__init__("the process that held its connection has ended")
        self.status, self.hung = status, hung


class Child:
    def __init__(self, python: str, script: str, *arguments: str) -> None:
        """Raises OSError if `python` cannot be run."""
        self.process = subprocess.Popen(
            [python, script, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self._hung = False

    def ask(self, method: str, *arguments: Any, patience_s: float | None = None) -> Any:
        """Raises ConnectionError with the script's own error. One that outlasts the patience is killed."""
        assert self.process.stdout
        watchdog = threading.Timer(patience_s or 0, self._give_up)
        if patience_s is not None:
            watchdog.start()
        try:
            self.tell(method, *arguments)
            line = self.process.stdout.readline()
            if not line.endswith("\n"):
                raise ChildEndedError(self.process.wait(), hung=self._hung)
        finally:
            watchdog.cancel()
        try:
            reply = dict(json.loads(line))
        except (ValueError, TypeError):
            raise ConnectionError(f"it wrote {line.strip()[:80]!r} in place of a reply") from None
        if "error" in reply:
            raise ConnectionError(reply["error"])
        return reply["result"]

    def tell(self, method: str, *arguments: Any) -> None:
        """Send a request, and wait for no reply."""
        assert self.process.stdin
        with suppress(BrokenPipeError, ValueError):
            self.process.stdin.write(json.dumps([method, *arguments]) + "\n")
            self.process.stdin.flush()

    def close(self) -> None:
        try:
            self.process.communicate(timeout=1)
        except (subprocess.TimeoutExpired, ValueError):
            self.kill()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def _give_up(self) -> None:
        """With its whole group, since the Python that was named may be a launcher for another."""
        self._hung = True
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
