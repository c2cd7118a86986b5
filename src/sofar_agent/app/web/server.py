"""The page's server: its files and the turns' reports, and one websocket for each open page."""

import logging
import socket
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from http import HTTPStatus
from pathlib import Path

from websockets.datastructures import Headers
from websockets.exceptions import ConnectionClosed
from websockets.http11 import Request, Response
from websockets.sync.server import ServerConnection, serve

from sofar_agent.app.web.access import HOST, refusal
from sofar_agent.app.web.board import Board
from sofar_agent.errors import InputError

STATIC = Path(__file__).with_name("static")
TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
PORTS_TRIED = 1000
MAX_MESSAGE_BYTES = 65_536
POLL_S, HEARTBEAT_S = 0.04, 1.0
READY = "ready"
"""What a page says when it has drawn the last news. Until then it gets no more, so Stop never queues."""
COMMON_POLICY = "default-src 'none'; frame-ancestors 'none'; form-action 'none'; base-uri 'none'"
PAGE_POLICY = (
    f"{COMMON_POLICY}; script-src 'self'; style-src 'self'; connect-src 'self'; img-src 'self' data:"
)
REPORT_POLICY = f"{COMMON_POLICY}; style-src 'unsafe-inline'; img-src data:; sandbox"
"""A folder may have come from someone else, so its pages run no script and have no origin."""
COMMON_HEADERS = {
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
    "Connection": "close",
}

_logger = logging.getLogger(__name__)
# Browsers open spare connections, and drop them unused.
_logger.addFilter(lambda record: record.msg != "opening handshake failed")


@contextmanager
def private_server(
    port: int, token: str, board: Board, act: Callable[[str | bytes], None], reports: Mapping[str, Path]
) -> Iterator[int]:
    """Serve on this port or the next free one, which is yielded.

    Each page is sent what is on `board`, and `act` hears what it says. `reports` maps addresses to files.
    """
    files = {f"/{path.name}": path for path in STATIC.iterdir() if path.suffix in TYPES}
    files["/"] = files.pop("/index.html")
    is_over = threading.Event()

    def respond(connection: ServerConnection, request: Request) -> Response | None:
        if response := refusal(connection, request, token):
            return response
        if "Upgrade" in request.headers:
            return None
        if request.path in files:
            return _file_response(files[request.path], PAGE_POLICY)
        if report := reports.get(request.path):
            with suppress(OSError):
                return _file_response(report, REPORT_POLICY)
        return connection.respond(HTTPStatus.NOT_FOUND, "There is no such page. A turn under way has none.\n")

    def talk(connection: ServerConnection) -> None:
        with suppress(ConnectionClosed):
            _talk(connection, board, act, is_over)

    listener = _listen(port)
    with serve(
        talk,
        sock=listener,
        process_request=respond,
        compression=None,
        ping_interval=None,
        max_size=MAX_MESSAGE_BYTES,
        server_header=None,
        logger=_logger,
    ) as server:
        threading.Thread(target=server.serve_forever, name="web chat", daemon=True).start()
        try:
            yield listener.getsockname()[1]
        finally:
            is_over.set()


def _listen(first_port: int) -> socket.socket:
    for port in range(first_port, first_port + PORTS_TRIED):
        with suppress(OSError):
            return socket.create_server((HOST, port))
    raise InputError(f"None of the {PORTS_TRIED} ports from {first_port} is free. Give another with --port.")


def _file_response(path: Path, policy: str) -> Response:
    body = path.read_bytes()
    headers = Headers(COMMON_HEADERS)
    headers["Content-Type"] = f"{TYPES[path.suffix]}; charset=utf-8"
    headers["Content-Length"] = str(len(body))
    headers["Content-Security-Policy"] = policy
    return Response(HTTPStatus.OK, "OK", headers, body)


def _talk(
    connection: ServerConnection, board: Board, act: Callable[[str | bytes], None], is_over: threading.Event
) -> None:
    """Keep one page up to date. Empty news is its heartbeat."""
    is_ready, sent_s = True, 0.0
    with board.reading() as seen:
        while not is_over.is_set():
            if is_ready and ((news := board.news(seen)) != "{}" or time.monotonic() > sent_s + HEARTBEAT_S):
                connection.send(news)
                is_ready, sent_s = False, time.monotonic()
            try:
                message = connection.recv(POLL_S)
            except TimeoutError:
                continue
            if message == READY:
                is_ready = True
            else:
                act(message)
