"""Serves RTDE on an inherited socket. Each line of input is the state to stream, or null to hang up."""

import contextlib
import json
import socket
import struct
import sys
import threading
import time

LAYOUTS = {"DOUBLE": "d", "VECTOR6D": "6d", "INT32": "i", "UINT32": "I", "UINT64": "Q"}
state = None


def serve(client):
    def send(kind, payload):
        client.sendall(struct.pack(">Hc", len(payload) + 3, kind) + payload)

    with client, contextlib.suppress(OSError, TypeError, struct.error):
        client.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        # A client that has just come must get a state from after it came.
        time.sleep(0.02)
        kind, names = b"", []
        while kind != b"S":
            size, kind = struct.unpack(">Hc", client.recv(3, socket.MSG_WAITALL))
            request = client.recv(size - 3, socket.MSG_WAITALL) if size > 3 else b""
            if state is None:
                return
            if kind == b"O":
                names = request[8:].decode().strip(",").split(",")
                send(kind, b"\x01" + ",".join(state[name][0] for name in names).encode())
            else:
                send(kind, struct.pack(">4I", 5, 11, 0, 0) if kind == b"v" else b"\x01")
        while True:
            fields = [state[name] for name in names]
            send(
                b"U", b"\x01" + b"".join(struct.pack(">" + LAYOUTS[kind], *values) for kind, values in fields)
            )
            time.sleep(0.008)


def accept(listener):
    while True:
        threading.Thread(target=serve, args=listener.accept()[:1], daemon=True).start()


if __name__ == "__main__":
    state = json.loads(sys.stdin.readline() or "null")
    threading.Thread(target=accept, args=[socket.socket(fileno=int(sys.argv[1]))], daemon=True).start()
    for line in sys.stdin:
        state = json.loads(line)
