"""What the robot remembers: where things were, what it did, and what the user calls things."""

from typing import Literal

import numpy as np
from pydantic import BaseModel

from sofar_agent.language.phrases import plain_name
from sofar_agent.spatial.goals import Xyz

KEPT_MOVES = 200
MOVED_M = 0.02

Since = Literal["last_move", "last_handled", "start"]


class Place(BaseModel):
    center: Xyz
    words: str
    """Where that is, as a person would say it."""
    support: int | None = None
    inside: bool = False
    quat_xyzw: tuple[float, float, float, float] = (0, 0, 0, 1)
    epoch: int = 0
    """Two rotations can be compared only within one epoch, during which the object was never lost hold of."""


class Move(BaseModel):
    key: int
    before: Place
    text: str | None = None
    """The robot's goal. None if the robot did not carry it."""
    heading: str | None = None
    """The viewer's word for the way that it was asked to go."""
    incidental: bool = False
    done: bool = False


class Shown(BaseModel):
    """The directions that were last shown or used, which "no, the other end" corrects."""

    key: int
    arrows: dict[str, Xyz]
    moves: int
    """The object's count of moves, and the focus, at the time."""
    focus: int | None


class Memory(BaseModel):
    first: dict[int, Place] = {}
    latest: dict[int, Place] = {}
    moves: list[Move] = []
    names: dict[str, int] = {}
    """Taught by the user."""
    meant: dict[str, int] = {}
    """Which object an ambiguous name stands for, in the present request."""
    fixed: set[int] = set()
    """The objects that the user has said never to move."""
    heavy: set[int] = set()
    """Those that proved too heavy, or too firmly held, to move without being asked to."""
    focus: int | None = None
    """The object that "it" means."""
    shown: Shown | None = None
    carried: int | None = None
    """The object that the robot has set out to move, until it has been seen to rest."""
    posed: list[float] | None = None
    """The joints that the last direct order ended in."""

    def become(self, other: "Memory") -> None:
        """Take another's contents in place, since several parts share this one."""
        for name, value in other:
            setattr(self, name, value)

    def see(self, places: dict[int, Place]) -> None:
        for key, place in places.items():
            old = self.latest.get(key, place)
            if key != self.carried and np.linalg.norm(np.subtract(place.center, old.center)[:2]) > MOVED_M:
                self.add(Move(key=key, before=old))
            if not self.of(key):
                # Closer looks keep refining where it stands.
                self.first[key] = place
        self.latest |= places

    def add(self, move: Move) -> None:
        self.moves = [*self.moves, move][-KEPT_MOVES:]
        if move.text is not None and not move.incidental:
            self.focus = move.key

    def settle(self, key: int, done: bool) -> None:
        """The object that the robot moved has been checked."""
        if self.carried == key:
            self.carried, self.of(key)[-1].done = None, done

    def of(self, key: int) -> list[Move]:
        return [move for move in self.moves if move.key == key]

    def earlier(self, key: int, since: Since) -> Place | None:
        """Where it was; None if it has not been seen to move.

        `last_handled` goes back over the last unbroken row of moves of this one object.
        """
        own = [index for index, move in enumerate(self.moves) if move.key == key]
        if since == "start" or not own:
            return self.first.get(key) if since == "start" else None
        index = own[-1]
        while since == "last_handled" and index - 1 in own and self.moves[index - 1].text is not None:
            if self.moves[index].text is None:
                break
            index -= 1
        return self.moves[index].before

    def meaning(self, phrase: str) -> int | None:
        name = plain_name(phrase)
        return self.meant.get(name, self.names.get(name))
