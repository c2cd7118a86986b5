"""A Robotiq 2F-85's registers, behind the URCap's socket or behind Modbus RTU, and a Modbus I/O module."""

import contextlib
import os
import socket
import struct
import threading
import time

import pytest

OPEN, TOUCHING, OBJECT = 3, 230, 120
TRAVEL_S = 0.02


class Gripper:
    """`values` has the URCap's names. It starts as after power comes on: not activated."""

    def __init__(self):
        self.values = dict.fromkeys(("ACT", "STA", "GTO", "OBJ", "FLT", "PRE", "POS", "SPE", "FOR"), 0)
        self.writes, self.is_silent, self._stop, self._arrives = [], False, TOUCHING, None

    def insert(self):
        self._stop = OBJECT

    def get(self, name):
        if self._arrives is not None and time.monotonic() > self._arrives:
            wanted, self._arrives = self.values["PRE"], None
            is_blocked = self._stop == OBJECT and wanted > OBJECT
            self.values |= {"POS": min(max(wanted, OPEN), self._stop), "OBJ": 2 if is_blocked else 3}
        return self.values[name]

    def set(self, **values):
        self.writes.append(values)
        if values.get("ACT", self.values["ACT"]) != self.values["ACT"]:
            self.values |= {"STA": 3 * values["ACT"], "POS": OPEN * values["ACT"], "OBJ": 0}
        self.values |= {"PRE" if name == "POS" else name: value for name, value in values.items()}
        if self.values["GTO"] and self.values["STA"] == 3:
            self.values["OBJ"], self._arrives = 0, time.monotonic() + TRAVEL_S

    def answer_urcap(self, request):
        verb, *words = request.decode().split()
        if verb == "GET":
            return f"{words[0]} {self.get(words[0])}\n".encode()
        self.set(**{name: int(value) for name, value in zip(words[::2], words[1::2], strict=True)})
        return b"ack"

    def answer_rtu(self, request):
        assert request[0] == 9 and _crc(request[:-2]) == request[-2:]
        function, address = struct.unpack_from(">BH", request, 1)
        if (function, address) == (4, 2000):
            state = self.get("ACT") | self.get("GTO") << 3 | self.get("STA") << 4 | self.get("OBJ") << 6
            reply = bytes([9, 4, 6, state, 0, self.get("FLT"), self.get("PRE"), self.get("POS"), 0])
        else:
            assert (function, address) == (16, 1000)
            action, _, *rest = request[7:-2]
            self.set(
                ACT=action & 1,
                GTO=action >> 3 & 1,
                **dict(zip(("POS", "SPE", "FOR"), rest[1:], strict=False)),
            )
            reply = request[:6]
        return reply + _crc(reply)


class IoModule:
    """Its inputs show a vacuum when the cup is covered and any coil is on."""

    is_silent = False

    def __init__(self):
        self.outputs, self._is_covered = {}, False

    def insert(self):
        self._is_covered = True

    def answer_tcp(self, request):
        function, address, value = struct.unpack_from(">BHH", request, 7)
        if function == 5:
            self.outputs[address] = bool(value)
            return request
        assert function == 2
        return request[:4] + bytes([0, 4, request[6], 2, 1, self._is_covered and any(self.outputs.values())])


def _crc(data):
    crc = 0xFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0xA001 * (crc & 1)
    return struct.pack("<H", crc)


@contextlib.contextmanager
def on_socket(device, answer):
    """Yields its address. Each request is taken to arrive whole."""

    def serve(listener):
        with contextlib.suppress(OSError):
            while True:
                threading.Thread(target=converse, args=listener.accept()[:1], daemon=True).start()

    def converse(client):
        with client, contextlib.suppress(OSError):
            while request := client.recv(256):
                client.sendall(b"" if device.is_silent else answer(request))

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, args=(listener,), daemon=True).start()
        yield f"127.0.0.1:{listener.getsockname()[1]}"
        listener.shutdown(socket.SHUT_RDWR)


@contextlib.contextmanager
def on_terminal(device, answer):
    """Yields the name of a pseudo-terminal."""

    def serve():
        with contextlib.suppress(OSError), os.fdopen(master, "r+b", buffering=0) as line:
            while request := line.read(256):
                line.write(b"" if device.is_silent else answer(request))

    master, slave = os.openpty()
    pytest.importorskip("tty").setraw(slave)
    threading.Thread(target=serve, daemon=True).start()
    try:
        yield os.ttyname(slave)
    finally:
        os.close(slave)
