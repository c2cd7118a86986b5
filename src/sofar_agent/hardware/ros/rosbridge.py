"""A client of rosbridge, the WebSocket through which a program without ROS reaches a ROS 2 robot.

roslibpy is not used because its event loop cannot be started twice in a process, and sets no deadlines.
"""

import contextlib
import json
import logging
import threading
import uuid
from collections.abc import Callable
from concurrent.futures import Future, wait
from urllib.parse import urlsplit

from websockets.exceptions import ConnectionClosed
from websockets.sync.client import ClientConnection, connect

from sofar_agent.errors import InputError
from sofar_agent.hardware.real.link import Link, Timeouts
from sofar_agent.hardware.ros.messages import Message

ADVICE = "Check the address, and run `ros2 launch rosbridge_server rosbridge_websocket_launch.xml` there."
USUAL_PORT = 9090
MAX_MESSAGE_BYTES = 64 * 2**20
CLOSING_S = 0.2
QUIET = logging.Logger(__name__, logging.CRITICAL)
"""Every failure is raised with its cause, so the library need not print its tracebacks too."""

Hear = Callable[[Message], None]


def bridge_url(address: str) -> str:
    """A bare host will do."""
    try:
        parts = urlsplit(address if "://" in address else f"ws://{address}")
        if parts.scheme in ("ws", "wss") and parts.hostname and parts.username is None:
            is_bare = parts.port is None and "://" not in address
            return parts._replace(netloc=parts.netloc + f":{USUAL_PORT}" * is_bare).geturl().rstrip("/")
    except ValueError:
        pass
    raise InputError(f"{address!r} is no address of a rosbridge. Give a host, or ws://HOST:PORT.")


class Rosbridge:
    """One connection. Each device has its own, so that no picture or waiting goal can hold up a stop.

    Every method has a deadline, and raises TrackingError if the connection fails.
    """

    def __init__(self, device: str, url: str, timeouts: Timeouts) -> None:
        self.url, self.link = url, Link(f"{device} at {url}", timeouts)
        self._socket: ClientConnection | None = None
        self._standing: dict[str, Message] = {}
        """Subscriptions and advertisements, which are made again on a new connection."""
        self._hearers: dict[str, Hear] = {}
        self._waiting: dict[str, Future[Message]] = {}
        self.fault: str | None = None
        """Why the connection has ended, if it has."""
        try:
            self.link.connect(self._open, ADVICE)
        except BaseException:
            self.close()
            raise

    def reconnect(self) -> None:
        """Whatever waited on the old connection fails."""
        self._drop(self._socket, "its connection was renewed")
        self.link.call(self._open, self.link.timeouts.connect_s)

    def mend(self) -> None:
        """Connect again if the connection has ended."""
        if self.fault is not None:
            self.reconnect()

    def subscribe(self, topic: str, kind: str, hear: Hear, *, period_s: float = 0.0) -> None:
        """`hear` is called on the connection's own thread, at most once in `period_s`."""
        self._hearers[topic] = hear
        request = {"op": "subscribe", "topic": topic, "type": kind, "throttle_rate": round(1000 * period_s)}
        self._standing[topic] = request
        self.send(request)

    def unsubscribe(self, topic: str) -> None:
        self._hearers.pop(topic, None)
        if self._standing.pop(topic, None) and self.fault is None:
            self.send({"op": "unsubscribe", "topic": topic})

    def advertise(self, topic: str, kind: str) -> None:
        self._standing[topic] = {"op": "advertise", "topic": topic, "type": kind}
        self.send(self._standing[topic])

    def first_messages(self, kinds: dict[str, str], patience_s: float) -> dict[str, Message]:
        """One message from each of some topics. Those that stay silent are left out."""
        firsts: dict[str, Future[Message]] = {topic: Future() for topic in kinds}

        def keep(topic: str) -> Hear:
            return lambda message: None if firsts[topic].done() else firsts[topic].set_result(message)

        for topic, kind in kinds.items():
            self.subscribe(topic, kind, keep(topic), period_s=patience_s)
        wait(firsts.values(), patience_s)
        for topic in kinds:
            self.unsubscribe(topic)
        return {topic: first.result() for topic, first in firsts.items() if first.done()}

    def call(self, service: str, arguments: Message, timeout_s: float | None = None) -> Message:
        reply = self.link.finish(self.request(service_call(service, arguments))[1], timeout_s)
        if not reply.get("result"):
            raise self.link.lost(f"the service {service} failed ({str(reply.get('values'))[:200]})")
        return dict(reply["values"])

    def send_goal(self, action: str, kind: str, goal: Message) -> tuple[str, Future[Message]]:
        """Returns the goal's id, and its `action_result` to come."""
        return self.request({"op": "send_action_goal", "action": action, "action_type": kind, "args": goal})

    def request(self, operation: Message) -> tuple[str, Future[Message]]:
        # rosbridge keeps all its clients' goals in one table.
        key = f"sofar-{uuid.uuid4().hex}"
        reply = self._waiting[key] = Future[Message]()
        reply.set_running_or_notify_cancel()
        self.send(operation | {"id": key})
        return key, reply

    def send(self, operation: Message) -> None:
        socket, text = self._socket, json.dumps(operation)
        if socket is None:
            raise self.link.lost(self.fault or "it is not connected")
        self.link.call(lambda: socket.send(text))

    def close(self) -> None:
        self.link.close()
        self._drop(self._socket, "its connection is closed")

    def _open(self) -> None:
        socket = connect(
            self.url,
            proxy=None,
            logger=QUIET,
            compression=None,
            max_size=MAX_MESSAGE_BYTES,
            open_timeout=self.link.timeouts.connect_s,
            close_timeout=CLOSING_S,
        )
        self._socket, self.fault = socket, None
        threading.Thread(target=self._listen, args=(socket,), name=self.link.device, daemon=True).start()
        for request in list(self._standing.values()):
            socket.send(json.dumps(request))

    def _listen(self, socket: ClientConnection) -> None:
        fragments: dict[str, list[str]] = {}
        try:
            while True:
                if (whole := _joined(json.loads(socket.recv()), fragments)) is not None:
                    self._deliver(whole)
        except ConnectionClosed as closed:
            self._drop(socket, f"its connection ended ({closed})")
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            self._drop(socket, f"it sent a message that cannot be read ({error!r:.200})")

    def _deliver(self, operation: Message) -> None:
        if operation["op"] == "publish" and (hear := self._hearers.get(operation["topic"])):
            hear(operation["msg"])
        is_reply = operation["op"] in ("service_response", "action_result")
        if is_reply and (reply := self._waiting.pop(operation.get("id", ""), None)):
            reply.set_result(operation)

    def _drop(self, socket: ClientConnection | None, cause: str) -> None:
        if socket is None or socket is not self._socket:
            return
        self._socket, self.fault = None, cause
        with contextlib.suppress(KeyError):
            while True:
                self._waiting.popitem()[1].set_exception(ConnectionError(cause))
        # Closing waits for a peer that may never answer.
        threading.Thread(target=socket.close, daemon=True).start()


def service_call(service: str, arguments: Message) -> Message:
    return {"op": "call_service", "service": service, "args": arguments}


def _joined(operation: Message, fragments: dict[str, list[str]]) -> Message | None:
    """A long message comes in fragments, in order. Returns None until it is whole."""
    if operation["op"] != "fragment":
        return operation
    parts = fragments.setdefault(str(operation["id"]), [])
    parts.append(operation["data"])
    if sum(len(part) for some in fragments.values() for part in some) > MAX_MESSAGE_BYTES:
        raise ValueError(f"it is over the limit of {MAX_MESSAGE_BYTES >> 20} MB")
    if len(parts) < operation["total"]:
        return None
    return dict(json.loads("".join(fragments.pop(str(operation["id"])))))
