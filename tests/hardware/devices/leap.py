"""Sixteen Dynamixel motors on a pseudo-terminal, for the real dynamixel-sdk to talk to."""

import contextlib
import os
import struct
import threading

import numpy as np
import pytest

HEADER, STUFFED = b"\xff\xff\xfd\x00", (b"\xff\xff\xfd", b"\xff\xff\xfd\xfd")
SYNC_READ, SYNC_WRITE, STATUS = 0x82, 0x83, 0x55
MODE, TORQUE, ERROR, GOAL, PRESENT = 11, 64, 70, 116, 132
MODEL_ORDER = [1, 0, 2, 3, 5, 4, 6, 7, 9, 8, 10, 11, 12, 13, 14, 15]


def _crc_table():
    table = np.arange(256) << 8
    for _ in range(8):
        table = (table << 1 ^ np.where(table & 0x8000, 0x8005, 0)) & 0xFFFF
    return table.tolist()


def _crc(data, table=_crc_table()):  # noqa: B008
    crc = 0
    for byte in data:
        crc = (crc << 8 ^ table[crc >> 8 ^ byte]) & 0xFFFF
    return struct.pack("<H", crc)


class Motors:
    def __init__(self, hand):
        pytest.importorskip("dynamixel_sdk")
        tty = pytest.importorskip("tty")
        self._hand, self._stuck, self.writes, self.silent = hand, False, [], set()
        self.tables = [bytearray(147) for _ in range(16)]
        self._place(hand.rest.joints)
        self._master, self._slave = os.openpty()
        tty.setraw(self._slave)
        self.port = os.ttyname(self._slave)
        threading.Thread(target=self._serve, daemon=True).start()

    def insert(self):
        self._place(self._hand.opened(0.05).joints)
        self._stuck = True

    def value(self, address, layout="i"):
        return [struct.unpack_from("<" + layout, table, address)[0] for table in self.tables]

    def close(self):
        os.close(self._slave)

    def _place(self, joints):
        for motor, angle in zip(MODEL_ORDER, joints, strict=True):
            struct.pack_into("<i", self.tables[motor], PRESENT, round((angle + np.pi) / (2 * np.pi) * 4096))

    def _serve(self):
        with contextlib.suppress(OSError), os.fdopen(self._master, "rb") as line:
            while head := line.read(7):
                body = line.read(struct.unpack("<H", head[5:])[0])
                assert head[:4] == HEADER and _crc(head + body[:-2]) == body[-2:]
                self._obey(body[0], body[1:-2].replace(*reversed(STUFFED)))

    def _obey(self, instruction, parameters):
        (address, size), rest = struct.unpack("<HH", parameters[:4]), parameters[4:]
        if instruction == SYNC_READ:
            os.write(
                self._master, b"".join(self._status(m, address, size) for m in rest if m not in self.silent)
            )
            return
        assert instruction == SYNC_WRITE
        self.writes.append(address)
        for at in range(0, len(rest), size + 1):
            table = self.tables[rest[at]]
            # The mode can be changed only while the torque is off.
            if rest[at] not in self.silent and not (address == MODE and table[TORQUE]):
                table[address : address + size] = rest[at + 1 : at + 1 + size]
                if table[TORQUE] and not self._stuck:
                    table[PRESENT : PRESENT + 4] = table[GOAL : GOAL + 4]

    def _status(self, motor, address, size):
        body = (bytes([STATUS, 0]) + self.tables[motor][address : address + size]).replace(*STUFFED)
        packet = HEADER + struct.pack("<BH", motor, len(body) + 2) + body
        return packet + _crc(packet)
