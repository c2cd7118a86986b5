"""Serving a session as a page, until the person leaves."""

import secrets
import time
from contextlib import suppress

from sofar_agent.app.chat.session import Session
from sofar_agent.app.chat.terminal import on_interrupt, print_line
from sofar_agent.app.inside import engine_of
from sofar_agent.app.output import say
from sofar_agent.app.web.pace import Pace
from sofar_agent.app.web.panel import Panel
from sofar_agent.app.web.scene import SceneView
from sofar_agent.app.web.server import address_of, private_server
from sofar_agent.control.gate import Motion
from sofar_agent.errors import SofarError
from sofar_agent.memory.run_log import Event

FRAME_S = 0.05


def run_web(session: Session, port: int) -> None:
    engine = engine_of(session.agent)
    cell, simulation = engine.cell, engine.cell.robot.simulation

    def hear(event: Event) -> None:
        if event.finished and event.pictures:
            panel.show_picture(cell.log.pictures[-1])
        if event.kind == "tool" and event.finished and event.depth == 0:
            view.show_plan(None)
        # A device that has failed must end the turn through the tool that uses it, and not from here.
        with suppress(SofarError):
            view.refresh()

    def show_plan(motion: Motion) -> None:
        view.refresh()
        view.show_plan(motion)

    def interrupted() -> None:
        if session.busy and not session.agent.stopped:
            session.stop()
        else:
            session.over = True

    token = secrets.token_urlsafe()
    # The session ends first, so that no turn is still drawing when the server goes.
    with private_server(port, token) as server, session, on_interrupt(interrupted):
        panel, view = Panel(server.gui, session), SceneView(server, cell)
        engine.on_event.append(hear)
        cell.gate.on_plan.append(show_plan)
        if simulation is not None:
            simulation.on_step += [view.feel_hand, Pace(cell.robot.clock)]
        view.first_look()
        session.greet()
        session.on_line.append(print_line)
        say(f"Open {address_of(server, token)}", "bold")
        say("Ctrl-C here stops the robot. When it is still, Ctrl-C leaves.")
        while not session.over:
            panel.update()
            with suppress(SofarError):
                view.animate()
            time.sleep(FRAME_S)
