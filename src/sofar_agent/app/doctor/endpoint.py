"""Whether the connected model does what the agent needs of it. It is sent made-up pictures only."""

import io
import re
from collections.abc import Callable, Iterator
from functools import cached_property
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
from sofar_agent.graphs.control import function_schema
from sofar_agent.graphs.endpoint import ask
from sofar_agent.memory.run_log import RunLog
from sofar_agent.tools.registry import load_skills, load_tools

NUMBER = 417
LEFT, RIGHT = (128, 0, 160), (255, 235, 0)
COLOURS = re.compile(r"(purple|violet|magenta).*yellow", re.IGNORECASE | re.DOTALL)
"""Not a pair that a model which sees nothing would guess."""
PICTURE_PX = 224
TOOL_FIX = (
    "Turn on tool calling in the server (vLLM: --enable-auto-tool-choice and --tool-call-parser; llama.cpp: "
    "--jinja), or choose a model that has it."
)
PICTURE_FIX = "Choose a vision model, and check that the server has loaded its image encoder."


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
        yield (sees := probe.judged("pictures", lambda: probe.look(1), PICTURE_FIX))
        if sees.status == "ok" and settings.max_pictures > 1:
            fix = "Set SOFAR_MAX_PICTURES=1, or raise the server's limit on images."
            yield probe.judged("several_pictures", lambda: probe.look(settings.max_pictures), fix)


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
            return Finding(name, "failed", str(error), fix)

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

    def _ask(self, model: Runnable[Any, AIMessage], messages: list[AnyMessage]) -> AIMessage:
        return ask(model, messages, self._log, Gate())


def _halves(left: tuple[int, ...], right: tuple[int, ...]) -> bytes:
    image, encoded = Image.new("RGB", (PICTURE_PX, PICTURE_PX), left), io.BytesIO()
    image.paste(right, (PICTURE_PX // 2, 0, PICTURE_PX, PICTURE_PX))
    image.save(encoded, "JPEG")
    return encoded.getvalue()
