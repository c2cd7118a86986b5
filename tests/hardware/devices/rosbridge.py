"""A rosbridge on loopback, written from its protocol and its source, since no package of it is at hand.

It behaves as the least helpful real one does: a goal blocks its connection until it ends, long messages come
in fragments, errors are not reported, and nothing is cancelled when a client goes.
"""

import base64
import contextlib
import json
import socket
import threading
import time

import numpy as np
from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

FRAGMENT_CHARS = 200_000
SUCCEEDED, CANCELED, ABORTED = 4, 5, 6


def _plain(value):
    if isinstance(value, np.ndarray):
        return base64.b64encode(value).decode() if value.dtype == np.uint8 else value.tolist()
    return float(value)


class Bridge:
    """`topics` maps a name to its type, its period (None if latched) and a function that gives a message."""

    def __init__(self):
        self.topics, self.services, self.actions, self.listeners = {}, {}, {}, {}
        self.is_down = self.is_silent = False
        self.commands, self._clients = [], set()
        self.services["/rosapi/topics"] = lambda _: {
            "topics": [*self.topics, *self.listeners],
            "types": [entry[0] for entry in (*self.topics.values(), *self.listeners.values())],
        }
        self.services["/rosapi/action_servers"] = lambda _: {"action_servers": list(self.actions)}
        self._server = serve(self._serve, "127.0.0.1", 0, max_size=None, compression=None, close_timeout=0.1)
        self.url = f"ws://127.0.0.1:{self._server.socket.getsockname()[1]}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def drop(self):
        """Cut every connection, with no farewell."""
        for client in list(self._clients):
            with contextlib.suppress(OSError):
                client.socket.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.is_down = True
        self.drop()
        self._server.shutdown()

    def _serve(self, client):
        subscribed, advertised, turn = {}, {}, threading.Lock()

        def send(operation):
            text = json.dumps(operation, default=_plain)
            parts = [text[at : at + FRAGMENT_CHARS] for at in range(0, len(text), FRAGMENT_CHARS)]
            with turn:
                for number, data in enumerate(parts):
                    fragment = {"op": "fragment", "id": "0", "data": data, "num": number, "total": len(parts)}
                    client.send(json.dumps(fragment) if len(parts) > 1 else text)

        self._clients.add(client)
        try:
            with contextlib.suppress(ConnectionClosed):
                while not self.is_down:
                    self._obey(json.loads(client.recv()), send, subscribed, advertised)
        finally:
            self._clients.discard(client)
            subscribed.clear()

    def _obey(self, request, send, subscribed, advertised):
        op, topic = request["op"], request.get("topic")
        if op == "subscribe" and self.topics.get(topic, [None])[0] == request["type"]:
            subscribed[topic] = request
            threading.Thread(target=self._publish, args=(request, send, subscribed), daemon=True).start()
        elif op == "unsubscribe":
            subscribed.pop(topic, None)
        elif op == "advertise":
            advertised[topic] = request["type"]
        elif op == "publish" and advertised.get(topic) == self.listeners[topic][0]:
            self.listeners[topic][1](request["msg"])
        elif op == "call_service":
            service = self.services.get(request["service"])
            values = service(request["args"]) if service else "Service does not exist"
            send(
                {"op": "service_response", "id": request.get("id"), "values": values, "result": bool(service)}
            )
        elif op == "send_action_goal":
            self.commands.append(request["action"])
            kind, run = self.actions.get(request["action"], (None, None))
            status, values = (
                run(request["args"]) if kind == request["action_type"] else (0, "No action server")
            )
            ending = {"status": status, "values": values, "result": bool(status)}
            send({"op": "action_result", "id": request["id"], "action": request["action"], **ending})

    def _publish(self, request, send, subscribed):
        topic = request["topic"]
        _, period_s, message = self.topics[topic]
        with contextlib.suppress(ConnectionClosed):
            while subscribed.get(topic) is request:
                if not self.is_silent and (content := message()) is not None:
                    send({"op": "publish", "topic": topic, "msg": content})
                if period_s is None:
                    return
                time.sleep(max(period_s, request["throttle_rate"] / 1000))
