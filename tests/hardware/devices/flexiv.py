"""The test's end of the stand-in flexivrdk: an arm, a valve and a vacuum switch."""

import contextlib
import tempfile
import threading
from multiprocessing.connection import Listener
from pathlib import Path

VALVE, SWITCH = 3, 5


class Cabinet:
    def __init__(self, monkeypatch, plant):
        # First on the child's path, so that a real flexivrdk is never the one that it imports.
        monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent / "flexiv_sdk"))
        self._folder = tempfile.TemporaryDirectory()
        self.plant, self.outputs, self._covered, self.serial = plant, {}, False, f"{self._folder.name}/robot"
        self._listener = Listener(self.serial, "AF_UNIX")
        threading.Thread(target=self._accept, daemon=True).start()

    def insert(self):
        self._covered = True

    def get(self, name):
        return getattr(self.plant, name)

    def set_outputs(self, outputs):
        self.plant.log("valve")
        self.outputs.update(outputs)

    def inputs(self):
        return [port == SWITCH and self._covered and self.outputs.get(VALVE, False) for port in range(18)]

    def close(self):
        self._listener.close()
        self._folder.cleanup()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=self._serve, args=(self._listener.accept(),), daemon=True).start()

    def _serve(self, child):
        with child, contextlib.suppress(OSError, EOFError):
            while True:
                name, *arguments = child.recv()
                try:
                    child.send((getattr(self, name, None) or getattr(self.plant, name))(*arguments))
                except RuntimeError as error:
                    child.send(error)
