"""`Gallery`: which of a run's pictures still show things as they are."""

from dataclasses import dataclass

from sofar_agent.memory.run_log import Picture
from sofar_agent.skills.workcell import Workcell


@dataclass(frozen=True)
class _Moment:
    attempts: int
    """How often the robot has set out to change something."""
    moves: dict[int, int]
    """How often each object has been seen to move, by its id."""


class Gallery:
    """Notes how things stood as each picture is taken. One from an earlier process counts as stale."""

    def __init__(self, cell: Workcell) -> None:
        self._cell = cell
        self._taken: dict[int, _Moment] = {}
        cell.log.on_picture.append(self._note)

    def fresh(self) -> dict[int, Picture]:
        """By number, the pictures since which nothing has moved. An overview must also mark every object."""
        now, pictures = self._now(), self._cell.log.pictures
        return {
            number: pictures[number]
            for number, then in self._taken.items()
            if then.attempts == now.attempts
            and (then == now if pictures[number].is_overview else then.moves.items() <= now.moves.items())
        }

    def new_overview(self) -> int:
        """Draw the scene as it was last seen. Returns the picture's number."""
        return self._cell.log.picture("The scene now", self._cell.scene.marked(), is_overview=True)

    def _note(self, number: int, _: Picture) -> None:
        self._taken[number] = self._now()

    def _now(self) -> _Moment:
        cell = self._cell
        attempts = sum(record.attempts for record in cell.ledger.records)
        return _Moment(attempts, {key: track.moves for key, track in cell.scene.objects.items()})
