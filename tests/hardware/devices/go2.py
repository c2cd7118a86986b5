"""A GO2 behind the real SDK's client and messages. Only the transport is replaced, so DDS never starts."""

import json
import threading
import time
from types import SimpleNamespace

import numpy as np
import pytest

MOVE, STOP_MOVE, HOLD_S, HEIGHT_M = 1008, 1003, 1.0, 0.31
CLOCK_AHEAD_S = 12345.0


def over_the_wire(message):
    return type(message).deserialize(message.serialize())


class Dog:
    def __init__(self, monkeypatch):
        channel = pytest.importorskip("unitree_sdk2py.core.channel")
        self._defaults = pytest.importorskip("unitree_sdk2py.idl.default")
        self.pose, self.requests, self.fault, self.roll, self.handlers = np.zeros(3), [], None, 0.0, {}
        self._velocity, self._until, self._off = np.zeros(3), 0.0, threading.Event()
        dog = self

        class ChannelSubscriber:
            def __init__(self, name, type):
                self._name = name

            def Init(self, handler=None, queueLen=0):
                dog.handlers[self._name] = handler

            def Close(self):
                dog.handlers.pop(self._name)

        class ClientStub:
            def __init__(self, serviceName):
                assert serviceName == "sport"

            def Init(self):
                pass

            def Send(self, request, timeout):
                return dog._receive(over_the_wire(request))

            def SendRequest(self, request, timeout):
                header = SimpleNamespace(identity=request.header.identity, status=SimpleNamespace(code=0))
                result = SimpleNamespace(code=0, value=SimpleNamespace(header=header, data=""))
                return (
                    SimpleNamespace(GetResult=lambda timeout: result) if self.Send(request, timeout) else None
                )

        self.stand_ins = {ChannelSubscriber: channel.ChannelSubscriber}
        monkeypatch.setattr(channel, "ChannelFactoryInitialize", lambda id=0, networkInterface=None: None)
        monkeypatch.setattr(channel, "ChannelSubscriber", ChannelSubscriber)
        monkeypatch.setattr("unitree_sdk2py.rpc.client_base.ClientStub", ClientStub)
        threading.Thread(target=self._walk, daemon=True).start()

    @property
    def velocity(self):
        return self._velocity * (time.monotonic() < self._until)

    def close(self):
        self._off.set()

    def _receive(self, request):
        if self.fault == "lost":
            return False
        api, values = request.header.identity.api_id, json.loads(request.parameter)
        self.requests.append((api, values))
        self._velocity = np.array([values[key] for key in "xyz"] if api == MOVE else np.zeros(3))
        self._until = time.monotonic() + HOLD_S
        return True

    def _walk(self):
        state, last = self._defaults.unitree_go_msg_dds__SportModeState_(), time.monotonic()
        while not self._off.wait(0.02):
            (forward, left, turn), yaw, now = self.velocity, self.pose[2], time.monotonic()
            rates = (
                forward * np.cos(yaw) - left * np.sin(yaw),
                forward * np.sin(yaw) + left * np.cos(yaw),
                turn,
            )
            self.pose, last = self.pose + (now - last) * np.array(rates), now
            (c, s), (cr, sr) = ((np.cos(a / 2), np.sin(a / 2)) for a in (self.pose[2], self.roll))
            state.position, state.body_height = [*self.pose[:2], HEIGHT_M + 0.05], HEIGHT_M
            state.imu_state.quaternion = [c * cr, c * sr, s * sr, s * cr]
            state.mode = 7 if self.fault == "protective" else 1
            state.error_code = 1007 if self.fault == "sitting" else 100
            state.stamp.sec, state.stamp.nanosec = divmod(round(1e9 * (now + CLOCK_AHEAD_S)), 10**9)
            if self.fault not in ("lost", "frozen") and (handler := self.handlers.get("rt/sportmodestate")):
                handler(over_the_wire(state))
