"""Modbus, through pymodbus: a connection, and a vacuum valve on an I/O module's coil."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from sofar_agent.errors import InputError
from sofar_agent.hardware.real.link import sdk

TCP_PORT = 502


class Modbus:
    """One device on a line. Any method may block or raise."""

    def __init__(self, client: Any, unit: int) -> None:
        self._client, self._unit = client, unit
        if not client.connect():
            raise ConnectionError("its port cannot be opened")

    @classmethod
    def serial(cls, port: str, baud: int, unit: int, timeout_s: float) -> "Modbus":
        clients = sdk("pymodbus.client", "modbus")
        # A packet is lost now and then, even on a sound bus.
        return cls(clients.ModbusSerialClient(port, baudrate=baud, timeout=timeout_s / 3, retries=1), unit)

    @classmethod
    def tcp(
        cls, address: str, usual_port: int, unit: int, timeout_s: float, *, rtu: bool = False
    ) -> "Modbus":
        """With `rtu`, the far end only passes the bytes on to a serial line."""
        host, port = host_and_port(address, usual_port)
        framers, clients = sdk("pymodbus", "modbus").FramerType, sdk("pymodbus.client", "modbus")
        framer = framers.RTU if rtu else framers.SOCKET
        return cls(
            clients.ModbusTcpClient(host, port=port, framer=framer, timeout=timeout_s / 3, retries=1), unit
        )

    def ask(self, request: str, *arguments: Any, **options: Any) -> Any:
        """Make one of pymodbus's requests, such as `read_coils`."""
        reply = getattr(self._client, request)(*arguments, device_id=self._unit, **options)
        if reply.isError():
            raise ConnectionError(f"it refused {request} with Modbus exception {reply.exception_code}")
        return reply

    def close(self) -> None:
        self._client.close()


@dataclass(frozen=True)
class ModbusValve:
    line: Modbus
    coil: int
    sealed_input: int | None

    def switch(self, is_on: bool) -> None:
        self.line.ask("write_coil", self.coil, is_on)

    def is_sealed(self) -> bool | None:
        if self.sealed_input is None:
            return None
        return bool(self.line.ask("read_discrete_inputs", self.sealed_input).bits[0])


def host_and_port(address: str, usual_port: int) -> tuple[str, int]:
    try:
        parts = urlsplit(f"//{address}")
        if parts.hostname and not parts.path:
            return parts.hostname, parts.port or usual_port
    except ValueError:
        pass
    raise InputError(
        f"The effector's address {address!r} is neither HOST nor HOST:PORT. Give it an `address`."
    )
