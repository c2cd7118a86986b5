"""`sofar mcp`, through the official client."""

import asyncio
import base64
import os
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from commands import sofar
from pydantic import BaseModel
from support import can_and_box, goal, oracle_agent

pytest.importorskip("mcp")
from mcp import Client, StdioServerParameters, types

from sofar_agent.app.inside import engine_of, recording_calls
from sofar_agent.app.mcp import station as stations
from sofar_agent.app.mcp.server import ToolServer
from sofar_agent.memory.store import Store
from sofar_agent.tools.base import Tool

YES = types.ElicitResult(action="accept", content={"approve": True})
NOES = [
    types.ElicitResult(action="decline"),
    types.ElicitResult(action="accept", content={}),
    types.ElicitResult(action="accept", content={"approve": False}),
    types.ErrorData(code=-32603, message="no dialogue"),
]
both_protocols = pytest.mark.parametrize("mode", ["legacy", "auto"])


class Person:
    def __init__(self, *answers):
        self.answers, self.asked = list(answers), []

    async def __call__(self, context, params):
        self.asked.append(params.message)
        answer = self.answers.pop(0)
        return await answer() if callable(answer) else answer


class Wave(BaseModel):
    until_stopped: bool = False


class Rig:
    """A server with one more tool, which stands for any motion."""

    def __init__(self, agent):
        self.agent, self.cell, self.waves, self.waving = agent, engine_of(agent).cell, 0, threading.Event()
        engine_of(agent).box.tools["wave"] = Tool("wave", "Wave.", Wave, Wave, self._wave, moves=True)

    def _wave(self, box, arguments):
        self.waves += 1
        self.waving.set()
        if arguments.until_stopped:
            box.cell.gate.stop_latch.wait(30)
            box.cell.gate.refuse_if_stopped()
        return arguments

    def drive(self, script, mode="auto", person=None):
        async def run():
            async with Client(self.tools.server, mode=mode, elicitation_callback=person) as client:
                self.client = client
                await script(client)

        asyncio.run(run())


@pytest.fixture
def rig(tmp_path):
    with oracle_agent(can_and_box(), approval=True) as agent, recording_calls(agent, tmp_path) as kept:
        rig = Rig(agent)
        with closing(ToolServer(stations.Station(agent, *kept))) as rig.tools:
            yield rig


def refusal(result):
    assert result.is_error, result.content[0].text
    return result.content[0].text


def test_over_stdio_an_approved_move_is_made_measured_and_journalled(small_cell):
    arguments, person, heard = (
        ["-m", "sofar_agent", "mcp", *small_cell, "--sensors", "ideal", "--approval", "--out", "kept"],
        Person(YES),
        [],
    )
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))

    async def hear(progress, total, message):
        heard.append(message)

    async def no_stray_output(message):
        if isinstance(message, Exception):
            heard.append("stray")

    async def script():
        async with Client(server, elicitation_callback=person, message_handler=no_stray_output) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert {"detect_objects", "grasp", "execute_motion", "measure", "stop"} <= names
            seen = await client.call_tool("detect_objects", {"phrases": []})
            assert len(seen.structured_content["objects"]) == 2
            assert base64.b64decode(seen.content[-1].data).startswith(b"\xff\xd8")
            assert "Did you mean 'grasp'" in refusal(await client.call_tool("grasps", {}))
            assert "Bad arguments" in refusal(await client.call_tool("execute_motion", {"approve": True}))
            await client.call_tool("compute_transform", goal("can", "left", "box"))
            done = await client.call_tool("execute_motion", {"goal": "latest"}, progress_callback=hear)
            assert done.structured_content["success"]

    asyncio.run(script())
    with closing(Store(Path("kept"))) as store:
        begun = [entry for entry in store.journal() if entry["event"] == "begun"]
    assert len(begun) == len(person.asked) == 1 and begun[0]["plan"] in person.asked[0]
    assert "Picking up the can" in heard and "stray" not in heard


@both_protocols
def test_only_a_ticked_yes_moves_the_robot(rig, mode):
    async def script(client):
        for _ in NOES[: None if mode == "legacy" else -1]:
            assert "not approved" in refusal(await client.call_tool("wave", {}))
        assert rig.waves == 0
        person.answers = [YES]
        assert not (await client.call_tool("wave", {})).is_error and rig.waves == 1

    rig.drive(script, mode, person := Person(*NOES))


@both_protocols
def test_a_client_that_cannot_ask_can_neither_move_nor_reset(rig, mode):
    async def script(client):
        assert "cannot ask" in refusal(await client.call_tool("wave", {}))
        await client.call_tool("stop", {})
        assert "Only a person" in refusal(await client.call_tool("reset", {}))

    rig.drive(script, mode)
    assert rig.waves == 0 and rig.agent.stopped


def test_a_person_resets_a_running_server_from_the_command_line(rig, tmp_path):
    async def script(client):
        await client.call_tool("stop", {})
        assert f"sofar reset {tmp_path}" in refusal(await client.call_tool("reset", {}))
        assert "Stopped" in refusal(await client.call_tool("recall", {}))
        assert sofar(f"reset {tmp_path}")["was_stopped"]
        assert not (await client.call_tool("recall", {})).is_error

    rig.drive(script)


@both_protocols
def test_stop_overtakes_a_running_call_and_those_behind_it_and_only_the_person_lifts_it(rig, mode):
    async def script(client):
        running = asyncio.create_task(client.call_tool("wave", {"until_stopped": True}))
        await asyncio.to_thread(rig.waving.wait, 30)
        behind = asyncio.create_task(client.call_tool("detect_objects", {"phrases": []}))
        assert not (await asyncio.wait([running, behind], timeout=0.1))[0]
        await client.call_tool("stop", {})
        assert "Stopped" in refusal(await running) and "Stopped" in refusal(await behind)
        assert "stays stopped" in refusal(await client.call_tool("reset", {})) and rig.agent.stopped
        await client.call_tool("reset", {})
        assert not rig.agent.stopped

    rig.drive(script, mode, Person(YES, NOES[0], YES))


def test_a_yes_that_comes_after_a_stop_counts_for_nothing(rig):
    async def stop_then_yes():
        await rig.client.call_tool("stop", {})
        return YES

    async def script(client):
        assert "Stopped" in refusal(await client.call_tool("wave", {}))
        assert "stays stopped" in refusal(await client.call_tool("reset", {}))

    rig.drive(script, person=Person(stop_then_yes, stop_then_yes))
    assert rig.waves == 0 and rig.agent.stopped


def test_an_answer_needs_its_own_question_and_a_dropped_question_lapses(rig, monkeypatch):
    monkeypatch.setattr(stations, "CONSENT_S", 0.05)

    async def script(client):
        ahead = {"input_responses": {"approve": YES}, "allow_input_required": True}
        assert "lapsed" in refusal(await client.session.call_tool("wave", {}, request_state="guess", **ahead))
        question = await client.session.call_tool("wave", {}, **ahead)
        assert not (await client.call_tool("end_task", {})).is_error
        late = await client.session.call_tool("wave", {}, request_state=question.request_state, **ahead)
        assert "not approved" in refusal(late)

    rig.drive(script, person=Person())
    assert rig.waves == 0


def test_cancelling_a_running_call_stops_the_robot(rig):
    async def script(client):
        running = asyncio.create_task(client.call_tool("wave", {"until_stopped": True}))
        await asyncio.to_thread(rig.waving.wait, 30)
        running.cancel()
        assert await asyncio.to_thread(rig.cell.gate.stop_latch.wait, 10)

    rig.drive(script, "legacy", Person(YES))


def test_a_frozen_goal_can_be_given_up_and_nothing_piles_up(rig, monkeypatch):
    monkeypatch.setattr("sofar_agent.agent.calls.KEPT_MEASUREMENTS", 2)
    rig.cell.observer.view = lambda key, azimuth_rad: None

    async def script(client):
        await client.call_tool("compute_transform", goal("can", "left", "box"))
        rig.cell.ledger.records[0].attempts = 3
        assert "end_task" in refusal(await client.call_tool("compute_transform", goal("can", "front", "box")))
        (left,) = (await client.call_tool("end_task", {})).structured_content["goals"]
        assert (left["goal"], left["met"]) == ("g1", False)
        anew = await client.call_tool("compute_transform", goal("can", "front", "box"))
        assert anew.structured_content["goal"] == "g2"
        await client.call_tool("detect_objects", {"phrases": []})
        for _ in range(5):
            await client.call_tool("recall", {})

    rig.drive(script)
    assert len(rig.cell.measurements) == 2 and len(rig.cell.log.events) == 1 and not rig.cell.log.pictures
