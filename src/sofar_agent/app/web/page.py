"""Serving a session as a page, until the person leaves."""

import secrets
import time

from sofar_agent.app.chat.session import Session
from sofar_agent.app.chat.terminal import on_interrupt, print_line
from sofar_agent.app.output import say
from sofar_agent.app.web.access import HOST
from sofar_agent.app.web.board import Board
from sofar_agent.app.web.controls import Controls
from sofar_agent.app.web.server import private_server
from sofar_agent.app.web.transcript import Transcript
from sofar_agent.app.web.watcher import Watcher

FRAME_S = 0.05


def run_web(session: Session, port: int) -> None:
    def interrupted() -> None:
        if session.busy and not session.agent.stopped:
            session.stop()
        else:
            session.over = True

    board, token = Board(), secrets.token_urlsafe()
    transcript, watcher = Transcript(board), Watcher(board, session)
    controls = Controls(board, session, watcher.point_at)
    session.on_line.append(transcript.add)
    session.greet()
    # The session ends first, so that Stop is served for as long as anything may move.
    with (
        watcher,
        private_server(port, token, board, controls.act, transcript.reports) as port,
        session,
        on_interrupt(interrupted),
    ):
        session.on_line.append(print_line)
        say(f"Open http://{HOST}:{port}/?token={token}", "bold")
        say("Ctrl-C here stops the robot. When it is still, Ctrl-C leaves.")
        while not session.over:
            controls.update()
            watcher.update()
            time.sleep(FRAME_S)
