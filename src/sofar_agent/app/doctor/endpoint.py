"""Whether the connected model does what the agent needs of it. It is sent made-up pictures only."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import cycle, islice
from random import randrange
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage, HumanMessage, ToolMessage
from langchain_core.runnables import Runnable
from PIL import Image
from pydantic import BaseModel

from sofar_agent.agent.endpoint import connect, describe_planner
from sofar_agent.agent.settings import Settings
from sofar_agent.app.doctor.finding import Finding, tried
from sofar_agent.control.gate import Gate
from sofar_agent.errors import EndpointError, InputError
from sofar_agent.graphs.context import image_part
from sofar_agent.graphs.endpoint import ask
from sofar_agent.graphs.endpoint_errors import CONTEXT_FIX, NO_PICTURES_FIX
from sofar_agent.graphs.schemas import function_schema
from sofar_agent.memory.run_log import RunLog
from sofar_agent.tools.registry import load_skills, load_tools

NUMBER = 417
LEFT, RIGHT = (128, 0, 160), (255, 235, 0)
COLOURS = re.compile(r"(purple|violet|magenta).*yellow", re.IGNORECASE | re.DOTALL)
"""Not a pair that a model which sees nothing would guess."""
PICTURE_PX = 224
TOOL_FIX = (
    "Turn on tool calling in the server (vLLM: --enable-auto-tool-choice and --tool-call-parser; llama.cpp: "
    "--jinja, with a chat template that has tools), or choose a model that has it."
)
LONG_WORDS = 7000
"""About as many tokens as a simple job's last request has."""
FILLER = "we put the cup on the table and then left"
"""Each word is one token to any model."""


class _Report(BaseModel):
    number: int


def check_endpoint(settings: Settings) -> Iterator[Finding]:
    if not settings.uses_vlm:
        key = " A key is set, but a key alone chooses no model." if settings.key else ""
        detail = f"None is chosen, so the offline planner is used and no server was contacted.{key}"
        yield Finding("endpoint", "skipped", detail, "For free wording, give --model NAME or --base-url URL.")
        return
    probe = _Probe(settings)
    yield (reached := tried("endpoint", probe.greet, "Check --model and --base-url."))
    if reached.status == "ok":
        yield probe.judged("tool_calls", probe.call_a_tool, TOOL_FIX)
        yield from _check_pictures(probe, settings.max_pictures)
        yield tried("context", probe.read_at_length, CONTEXT_FIX)


def _check_pictures(probe: "_Probe", max_pictures: int) -> Iterator[Finding]:
    if max_pictures == 0:
        yield Finding("pictures", "skipped", "None are sent, so the local detector names the objects.")
        return
    yield (sees := probe.judged("pictures", lambda: probe.look(1), NO_PICTURES_FIX))
    if sees.status == "ok" and max_pictures > 1:
        fix = "Set SOFAR_MAX_PICTURES=1, or raise the server's limit on images."
        yield probe.judged("several_pictures", lambda: probe.look(max_pictures), fix)


class _Probe:
    def __init__(self, settings: Settings) -> None:
        self._settings, self._log = settings, RunLog(secret=settings.key)

    @cached_property
    def _model(self) -> BaseChatModel:
        return connect(self._settings)

    def greet(self) -> str:
        self._ask(self._model, [HumanMessage("Reply with one word: ready.")])
        return f"{describe_planner(self._settings)} answers."

    def judged(self, name: str, check: Callable[[], str], fix: str) -> Finding:
        """The endpoint is known to answer, so a fault now lies with what was asked of it."""
        try:
            return Finding(name, "ok", check())
        except InputError as error:
            return Finding(name, "failed", str(error), None if fix in str(error) else fix)

    def call_a_tool(self) -> str:
        """Beside the agent's real tools, since some servers refuse their schemas."""
        schemas = [
            function_schema(tool.name, tool.description, tool.arguments) for tool in load_tools(load_skills())
        ]
        model = self._model.bind_tools([function_schema("report", "Report a number.", _Report), *schemas])
        request = HumanMessage(f"Call the tool `report` with the number {NUMBER}.")
        reply = self._ask(model, [request])
        if not reply.tool_calls and not reply.invalid_tool_calls:
            raise EndpointError(
                "The model answered in words. The server drops `tools`, or the model ignores them."
            )
        calls = [(call["name"], str(call["args"].get("number"))) for call in reply.tool_calls]
        if calls != [("report", str(NUMBER))]:
            raise EndpointError("The model made a tool call, but not the one that it was asked for.")
        self._ask(model, [request, reply, ToolMessage("Done.", tool_call_id=reply.tool_calls[0]["id"] or "")])
        return "It calls a tool as asked, and takes the reply."

    def look(self, count: int) -> str:
        pictures = [*[_halves((128,) * 3, (128,) * 3)] * (count - 1), _halves(LEFT, RIGHT)]
        question = "Name the colour of the last picture's left half, and then that of its right half."
        parts: list[Any] = [{"type": "text", "text": question}, *map(image_part, pictures)]
        if not COLOURS.search(self._ask(self._model, [HumanMessage(parts)]).text):
            raise EndpointError("The model named the wrong colours, so the picture does not reach it.")
        return "It reads a test picture." if count == 1 else f"It takes {count} pictures in one request."

    def read_at_length(self) -> str:
        """Ollama drops the start of a request that is too long, and says nothing."""
        # A new number each time, so that no cached part of the request is left out of the server's count.
        code, filler = str(randrange(10**5, 10**6)), " ".join(islice(cycle(FILLER.split()), LONG_WORDS))
        text = f"{code} is the code. {filler}. Reply with only the code that this message began with."
        reply = self._ask(self._model, [HumanMessage(text)])
        read = reply.usage_metadata["input_tokens"] if reply.usage_metadata else 0
        if read < LONG_WORDS and code not in reply.text:
            lost = f"read only {read:,} tokens" if read else "seems to have dropped the start"
            raise EndpointError(f"The server {lost} of a request of over {LONG_WORDS:,} tokens.")
        return f"It reads a request of {max(read, LONG_WORDS):,} tokens whole."

    def _ask(self, model: Runnable[Any, AIMessage], messages: list[AnyMessage]) -> AIMessage:
        return ask(model, messages, self._log, Gate())


def _halves(left: tuple[int, ...], right: tuple[int, ...]) -> bytes:
    image, encoded = Image.new("RGB", (PICTURE_PX, PICTURE_PX), left), io.BytesIO()
    image.paste(right, (PICTURE_PX // 2, 0, PICTURE_PX, PICTURE_PX))
    image.save(encoded, "JPEG")
    return encoded.getvalue()
