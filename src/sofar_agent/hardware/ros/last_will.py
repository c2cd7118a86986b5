"""Stops a ROS robot if SoFar is killed while it moves, since rosbridge cancels nothing when a client goes.

This file also runs as the child process that does so.
"""

import json
import sys
import time
from collections.abc import Mapping

from websockets.sync.client import connect

from sofar_agent.hardware.child import Child

REPEATS, PERIOD_S = 10, 0.1
"""A goal that was only just sent cannot be cancelled until its controller has accepted it."""


class LastWill:
    def __init__(self, url: str) -> None:
        self._url = url
        self._child: Child | None = None

    def set(self, *operations: Mapping[str, object]) -> None:
        """What rosbridge is to be sent if this process ends. With none, nothing is."""
        self._child = self._child or Child(sys.executable, __file__, self._url)
        self._child.tell("will", *operations)

    def close(self) -> None:
        if self._child is not None:
            self._child.close()


def _execute_when_the_input_ends(url: str) -> None:
    operations = []
    for line in sys.stdin:
        if line.endswith("\n"):
            operations = json.loads(line)[1:]
    if operations:
        with connect(url, proxy=None) as socket:
            for _ in range(REPEATS):
                for operation in operations:
                    socket.send(json.dumps(operation))
                time.sleep(PERIOD_S)


if __name__ == "__main__":
    _execute_when_the_input_ends(sys.argv[1])
