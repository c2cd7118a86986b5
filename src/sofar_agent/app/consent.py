"""A yes or no that the robot's thread waits for, and a person gives from another."""

from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, wait
from contextlib import suppress
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sofar_agent.control.gate import Motion

POLL_S = 0.02


class Consent:
    """One question. Its first answer stands, and no answer to it can reach a later one."""

    def __init__(self, question: str) -> None:
        self.question = question
        self.decided: Future[bool] = Future()

    @classmethod
    def to_move(cls, motion: "Motion") -> "Consent":
        length = f", {motion.duration_s:g} s" if motion.duration_s else ""
        return cls(f"Approve? {motion.text} (plan {motion.digest}{length})")

    def answer(self, yes: bool) -> None:
        with suppress(InvalidStateError):
            self.decided.set_result(yes)

    def wait(self, withdrawn: Callable[[], bool]) -> bool:
        while not wait([self.decided], POLL_S).done:
            if withdrawn():
                self.answer(False)
        return self.decided.result()
