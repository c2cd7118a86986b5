"""The protocol's side: tool listings, results, progress, and questions for the person."""

import asyncio
import base64
import json
import secrets
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version
from itertools import count
from typing import Any

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from sofar_agent.app.consent import Consent
from sofar_agent.app.mcp.station import CONTROLS, STOP, Caller, Reply, Station
from sofar_agent.graphs.schemas import function_schema
from sofar_agent.prompts import prompt

MAX_WAITING_CALLS = 32
FIELD = "approve"
FORM = {
    "type": "object",
    "properties": {FIELD: {"type": "boolean", "title": "Yes, go ahead", "default": False}},
    "required": [FIELD],
}
Context = ServerRequestContext[Any]
Answer = types.CallToolResult | types.InputRequiredResult


class _Call:
    """A call on the robot's thread. Under the newer protocol it outlives the request that started it."""

    def __init__(self) -> None:
        self.news: asyncio.Queue[str | Consent | None] = asyncio.Queue()
        """Progress and questions, and None once it has ended."""
        self.work: Future[Reply] = Future()
        self.counter = count(1)


class ToolServer:
    def __init__(self, station: Station) -> None:
        self._station, self._worker = station, ThreadPoolExecutor(1)
        self._unfinished: set[Future[Reply]] = set()
        self._parked: dict[str, tuple[_Call, Consent]] = {}
        self.server: Server[Any] = Server(
            "sofar",
            version=version("sofar-agent"),
            instructions=prompt("mcp"),
            on_list_tools=self._list,
            on_call_tool=self._call,
        )

    def close(self) -> None:
        """With the client gone nobody is watching, so whatever is under way is halted."""
        self._worker.shutdown(wait=False, cancel_futures=True)
        if self._unfinished:
            self._station.stop()
        self._worker.shutdown()

    async def _list(self, context: Context, params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(
                name=tool.name,
                description=tool.description,
                input_schema=function_schema(tool.name, "", tool.arguments)["function"]["parameters"],
                # None is marked as read-only, because the arm may move to look.
                annotations=types.ToolAnnotations(destructive_hint=tool.moves, open_world_hint=False),
            )
            for tool in self._station.box.tools.values()
        ]
        controls = [
            types.Tool(name=name, description=text, input_schema={"type": "object", "properties": {}})
            for name, text in CONTROLS.items()
        ]
        return types.ListToolsResult(tools=[*tools, *controls])

    async def _call(self, context: Context, params: types.CallToolRequestParams) -> Answer:
        if params.name == STOP:
            return _result(self._station.stop())
        if params.request_state is not None:
            if params.request_state not in self._parked:
                return _result(Reply(error="That question has lapsed, and its answer counts for nothing."))
            call, consent = self._parked.pop(params.request_state)
            consent.answer(_is_yes((params.input_responses or {}).get(FIELD)))
        elif len(self._unfinished) >= MAX_WAITING_CALLS:
            return _result(Reply(error="Too many calls are waiting. Send one at a time."))
        else:
            call = self._start(context, params)
        try:
            return await self._follow(context, call)
        except BaseException:
            if not call.work.cancel() and not call.work.done():
                self._station.stop()
            raise

    def _start(self, context: Context, params: types.CallToolRequestParams) -> _Call:
        call, loop = _Call(), asyncio.get_running_loop()

        def post(news: str | Consent | None) -> None:
            with suppress(RuntimeError):  # The loop has closed, and the client with it.
                loop.call_soon_threadsafe(call.news.put_nowait, news)

        def ended(work: Future[Reply]) -> None:
            self._unfinished.discard(work)
            post(None)

        caller = Caller(post, post if _can_ask(context) else None)
        call.work = self._worker.submit(self._station.call, params.name, params.arguments or {}, caller)
        self._unfinished.add(call.work)
        call.work.add_done_callback(ended)
        return call

    async def _follow(self, context: Context, call: _Call) -> Answer:
        while (news := await call.news.get()) is not None:
            if isinstance(news, str):
                await context.session.report_progress(next(call.counter), message=news)
            elif context.session.can_send_request:
                await _elicit(context, news)
            else:
                return self._park(call, news)
        return _result(call.work.result())

    def _park(self, call: _Call, consent: Consent) -> types.InputRequiredResult:
        """The client asks the person, and then sends the request again with the answer and this token."""
        token = secrets.token_urlsafe()
        self._parked = dict(list(self._parked.items())[1 - MAX_WAITING_CALLS :]) | {token: (call, consent)}
        form = types.ElicitRequestFormParams(message=consent.question, requested_schema=FORM)
        return types.InputRequiredResult(
            input_requests={FIELD: types.ElicitRequest(params=form)}, request_state=token
        )


def _can_ask(context: Context) -> bool:
    capabilities = context.session.client_capabilities
    offered = None if capabilities is None else capabilities.elicitation
    # A client from before there were modes names none, and means forms.
    return offered is not None and (offered.form is not None or offered.url is None)


async def _elicit(context: Context, consent: Consent) -> None:
    """Returns when the person has answered, or a stop has made that needless."""

    async def ask() -> None:
        try:
            with suppress(MCPError):
                reply = await context.session.elicit_form(consent.question, FORM, context.request_id)
                consent.answer(_is_yes(reply))
        finally:
            consent.answer(False)

    asking = asyncio.create_task(ask())
    try:
        await asyncio.shield(asyncio.wrap_future(consent.decided))
    finally:
        asking.cancel()


def _is_yes(reply: object) -> bool:
    """Some clients accept an untouched form by themselves, so the box must have been ticked."""
    accepted = isinstance(reply, types.ElicitResult) and reply.action == "accept" and reply.content
    return isinstance(accepted, dict) and accepted.get(FIELD) is True


def _result(reply: Reply) -> types.CallToolResult:
    content: list[types.ContentBlock] = [types.TextContent(text=reply.error or json.dumps(reply.fields))]
    for picture in reply.pictures:
        data = base64.b64encode(picture.jpeg).decode()
        content += [
            types.TextContent(text=picture.caption),
            types.ImageContent(data=data, mime_type="image/jpeg"),
        ]
    if reply.fields is None:
        return types.CallToolResult(content=content, is_error=True)
    return types.CallToolResult(content=content, structured_content=reply.fields)
