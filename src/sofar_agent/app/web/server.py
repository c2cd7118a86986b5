"""A viser server that only its own page can use, and only with the token that was printed.

viser takes a websocket from any origin and has no hook for refusing one, so the check is slipped into its
call to `websockets`. That leans on viser's internals, so the server is tested from outside before it is used.
"""

import contextlib
import io
from collections.abc import Iterator, Mapping
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from secrets import compare_digest
from typing import Any
from unittest import mock
from urllib.parse import parse_qs

import viser
import websockets.asyncio.server
from viser import _messages
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

from sofar_agent.errors import InputError

HOST = "127.0.0.1"
NAMES = (HOST, "localhost")
HTTP_PORT = 80
PROBE_S = 10.0
FOREIGN = "elsewhere.invalid"
USE_THE_ADDRESS = "Open the address that `sofar chat --web` printed, with its token.\n"
HANDSHAKE = {
    "Upgrade": "websocket",
    "Connection": "Upgrade",
    "Sec-WebSocket-Key": "A" * 22 + "==",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Protocol": f"viser-v{viser.__version__}",
}
PAGE_HEADERS = {
    # The page unpacks its own scripts. It may load nothing from elsewhere, and nobody may frame it.
    "Content-Security-Policy": "default-src 'self' data: blob: 'unsafe-inline' 'unsafe-eval'; "
    "frame-ancestors 'none'; form-action 'none'; base-uri 'none'",
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
}


@contextlib.contextmanager
def private_server(port: int, token: str) -> Iterator[viser.ViserServer]:
    """Serve on this port or the next free one. `address_of` gives the address that lets a browser in."""
    serve = websockets.asyncio.server.serve

    def guarded(*arguments: Any, process_request: Any = None, **options: Any) -> Any:
        def process(connection: ServerConnection, request: Request) -> Response | None:
            response = _refusal(connection, request, token) or (
                process_request and process_request(connection, request)
            )
            if response is not None:
                response.headers.update(PAGE_HEADERS)
            return response

        return serve(*arguments, process_request=process, **options)

    with mock.patch.object(websockets.asyncio.server, "serve", guarded), _quiet():
        server = viser.ViserServer(HOST, port, label="SoFar", verbose=False)
    try:
        try:
            # On this message viser opens a tunnel from a public address.
            server._websock_server.unregister_handler(_messages.ShareUrlRequest)
            closed = _is_closed(server.get_port(), token)
        except (AttributeError, AssertionError, OSError, HTTPException):
            closed = False
        if not closed:
            raise InputError(
                f"viser {viser.__version__} cannot be closed to other sites, so the page is not served. "
                "Install the version that is known to work: pip install 'viser==1.1.*'"
            )
        yield server
    finally:
        with _quiet():
            server.stop()


def address_of(server: viser.ViserServer, token: str) -> str:
    return f"http://{HOST}:{server.get_port()}/?token={token}"


def _refusal(connection: ServerConnection, request: Request, token: str) -> Response | None:
    """The response to a request that must not reach viser. None for one that may."""
    port = connection.local_address[1]
    own = [f"{name}:{port}" for name in NAMES] + list(NAMES) * (port == HTTP_PORT)
    hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
    # A foreign name that was pointed at this machine is its own origin, so the name is checked too.
    if len(hosts) != 1 or hosts[0] not in own:
        return connection.respond(HTTPStatus.FORBIDDEN, USE_THE_ADDRESS)
    if (origins or "Upgrade" in request.headers) and origins != [f"http://{hosts[0]}"]:
        return connection.respond(HTTPStatus.FORBIDDEN, "Only SoFar's own page may connect.\n")
    if not any(
        compare_digest(given.encode(errors="replace"), token.encode()) for given in _tokens(request, port)
    ):
        return connection.respond(HTTPStatus.FORBIDDEN, USE_THE_ADDRESS)
    if request.path != "/":
        # A link's query can tell the page to take its content, scripts included, from someone else.
        response = connection.respond(HTTPStatus.SEE_OTHER, "")
        response.headers["Location"] = "/"
        # The token moves from the address to a cookie, which the page's websocket sends too.
        response.headers["Set-Cookie"] = f"{_cookie_name(port)}={token}; HttpOnly; SameSite=Strict; Path=/"
        return response
    return None


def _cookie_name(port: int) -> str:
    """A browser shares cookies among ports, so each chat needs a name of its own."""
    return f"sofar-{port}"


def _tokens(request: Request, port: int) -> list[str]:
    """The tokens that a request offers, in its address or its cookie."""
    tokens = parse_qs(request.path.partition("?")[2]).get("token", [])
    # SimpleCookie drops every cookie if another local page has left one that it cannot read.
    for cookie in ";".join(request.headers.get_all("Cookie")).split(";"):
        name, _, value = cookie.strip().partition("=")
        if name == _cookie_name(port):
            tokens.append(value)
    return tokens


def _is_closed(port: int, token: str) -> bool:
    """Whether the server refuses another site, another name, and a caller without the token."""
    with_token = {**HANDSHAKE, "Cookie": f"{_cookie_name(port)}={token}"}
    probes = (
        {**with_token, "Origin": f"http://{FOREIGN}"},
        {**with_token, "Host": f"{FOREIGN}:{port}", "Origin": f"http://{FOREIGN}:{port}"},
        {**HANDSHAKE, "Origin": f"http://{HOST}:{port}"},
    )
    return all(_status(port, headers) == HTTPStatus.FORBIDDEN for headers in probes)


def _status(port: int, headers: Mapping[str, str]) -> int:
    with contextlib.closing(HTTPConnection(HOST, port, timeout=PROBE_S)) as connection:
        connection.request("GET", "/", headers=headers)
        return connection.getresponse().status


def _quiet() -> contextlib.AbstractContextManager[object]:
    """viser prints a banner and a farewell whatever it is told."""
    return contextlib.redirect_stdout(io.StringIO())
