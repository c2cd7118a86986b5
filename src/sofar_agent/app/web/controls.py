"""What a page may ask of a session, and the state that its buttons show."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Literal

from pydantic import BaseModel, Field, ValidationError

from sofar_agent.agent.engine import MAX_INSTRUCTION_CHARS
from sofar_agent.app.chat.lines import Line
from sofar_agent.app.chat.session import Session
from sofar_agent.app.consent import Consent
from sofar_agent.app.inside import engine_of
from sofar_agent.app.web.board import Board
from sofar_agent.app.web.pointing import Spot, with_clicked
from sofar_agent.planners.offline.context import MAX_CHARS
from sofar_agent.planners.offline.lessons import pointed_phrase

ARMING_S = 0.7
"""Approve is dead for this long, so that a second click meant for one plan does not land on the next."""
MAX_CLICKED = 6
UNREAD = (
    f"That was not sent. A message has at most {MAX_INSTRUCTION_CHARS} characters and {MAX_CLICKED} objects."
)
CLICK_UNUSED = "No word such as 'this' points to what you clicked, so that was left out."


class Action(BaseModel):
    """One message from a page."""

    do: Literal["say", "stop", "reset", "resume", "approve", "reject"]
    text: str = Field("", max_length=MAX_INSTRUCTION_CHARS)
    clicked: list[int] = Field([], max_length=MAX_CLICKED)
    spot: Spot | None = None
    """Where the last of them was clicked."""
    plan: str = ""
    """The id of the question that is answered."""


@dataclass(frozen=True)
class _Asking:
    """Each question has an id of its own, so an answer that arrives late fits no other."""

    consent: Consent
    id: str = field(default_factory=secrets.token_hex)
    since_s: float = field(default_factory=time.monotonic)

    @property
    def is_armed(self) -> bool:
        return time.monotonic() > self.since_s + ARMING_S


class Controls:
    """Posts the topic `status`. `point_at` hears of each clicked object that is meant, and names it."""

    def __init__(self, board: Board, session: Session, point_at: Callable[[int], str]) -> None:
        self._board, self._session, self._point_at = board, session, point_at
        self._asking: _Asking | None = None

    def update(self) -> None:
        """Call it often, from one thread."""
        session, consent = self._session, self._session.consent
        busy, stopped = session.busy, session.agent.stopped
        if consent is not (self._asking and self._asking.consent):
            self._asking = None if consent is None else _Asking(consent)
        asking = self._asking
        status = {
            "state": "stopped" if stopped else "waiting" if asking else "working" if busy else "ready",
            "busy": busy,
            "planner": session.agent.planner,
            "tokens": session.tokens,
            "can_resume": not (busy or stopped) and session.conversation.unfinished is not None,
            "asking": asking and {"id": asking.id, "text": asking.consent.question, "armed": asking.is_armed},
            "limits": {"chars": MAX_INSTRUCTION_CHARS, "clicked": MAX_CLICKED},
        }
        self._board.post("status", status)

    def act(self, message: str | bytes) -> None:
        """Do what a page asks, on that page's thread. It never waits for the robot."""
        session, asking = self._session, self._asking
        try:
            action = Action.model_validate_json(message)
        except ValidationError:
            session.tell(Line("notice", UNREAD))
            return
        if action.do == "say":
            self._say(" ".join(action.text.split()), list(dict.fromkeys(action.clicked)), action.spot)
        elif action.do in ("stop", "reset", "resume"):
            session.submit(f"/{action.do}")
        elif asking is not None and action.plan == asking.id and (asking.is_armed or action.do == "reject"):
            asking.consent.answer(action.do == "approve")

    def _say(self, text: str, clicked: list[int], spot: Spot | None) -> None:
        if not clicked:
            self._session.submit(text)
            return
        if len(clicked) == 1 and len(text) <= MAX_CHARS and (phrase := pointed_phrase(text)):
            self._teach(text, phrase, clicked[0], spot)
            return
        # A click alone answers "Which one?".
        text = text or "this one"
        meaning, used = with_clicked(text, clicked)
        aside = f"Pointing at {' and '.join(map(self._point_at, used))}" if used else CLICK_UNUSED
        self._session.submit(text, meaning=meaning, aside=aside)

    def _teach(self, text: str, phrase: str, key: int, spot: Spot | None) -> None:
        """Put the place that was clicked into "this is the head", in words that every planner reads."""
        track = engine_of(self._session.agent).cell.scene.objects.get(key)
        point = spot.point_among(track.cloud.points) if spot and track else None
        if point is None:
            self._session.tell(Line("notice", f"Click on the {phrase} itself, and say that again."))
            return
        meaning = "The {} of object {} is at ({:.3f}, {:.3f}, {:.3f})".format(phrase, key, *point)
        self._session.submit(
            text, meaning=meaning, aside=f"Pointing at the {phrase} of {self._point_at(key)}"
        )
