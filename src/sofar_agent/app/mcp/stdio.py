"""Serving on standard input and output."""

import os
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, redirect_stdout
from typing import TextIO

import anyio
from mcp.server.stdio import stdio_server

from sofar_agent.app.chat.terminal import on_interrupt
from sofar_agent.app.mcp.server import ToolServer
from sofar_agent.app.mcp.station import Station
from sofar_agent.app.output import say

STDOUT, STDERR = 1, 2


@contextmanager
def reserved_stdout() -> Iterator[TextIO]:
    """The client's end. All else that is printed meanwhile, by a vendor's C library too, goes to stderr."""
    with os.fdopen(os.dup(STDOUT), "w", encoding="utf-8", newline="\n") as wire, redirect_stdout(sys.stderr):
        os.dup2(STDERR, STDOUT)
        try:
            yield wire
        finally:
            os.dup2(wire.fileno(), STDOUT)


def serve(station: Station, wire: TextIO) -> None:
    """Until the client closes its end."""

    async def run() -> None:
        async with stdio_server(stdout=anyio.wrap_file(wire)) as (incoming, outgoing):
            await tools.server.run(incoming, outgoing, tools.server.create_initialization_options())

    def interrupted() -> None:
        station.stop()
        say("Stopped. The server ends when its input does (Ctrl-D).")

    with on_interrupt(interrupted), closing(ToolServer(station)) as tools:
        anyio.run(run)
