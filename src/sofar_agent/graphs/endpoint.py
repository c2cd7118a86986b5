"""One request to any chat model: its deadline, its size and its tracing."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, wait
from contextlib import contextmanager
from contextvars import copy_context
from math import inf
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, AnyMessage
from langchain_core.runnables import Runnable, ensure_config
from langsmith import tracing_context
from pydantic import ValidationError

from sofar_agent.control.gate import Gate
from sofar_agent.errors import EndpointError, SofarError
from sofar_agent.graphs.endpoint_errors import CutOffError, OversizeReplyError, explain_failure
from sofar_agent.memory.run_log import RunLog

MAX_REPLY_CHARS = 200_000
"""About 50,000 tokens. A reply is stored again with every later checkpoint."""
STOP_POLL_S = 0.01
RETRY_PAUSE_S = 2.0
"""What the deadline allows for a client's wait before each retry."""
DEADLINE, TRACING = "sofar_deadline_s", "sofar_tracing"
FINISH_KEYS = ("finish_reason", "normalized_finish_reason", "stop_reason", "done_reason")
CUT_OFF_REASONS = {"length", "max_tokens", "model_context_window_exceeded"}
"""Each provider has its own key for why a reply ended, and its own word for a limit."""


def request_rules(timeout_s: float | None, retries: int, *, tracing: bool) -> dict[str, Any]:
    """Make the `metadata` that `send` obeys. Give it to a chat model of any provider, or to a graph's run."""
    if timeout_s is None:
        return {TRACING: tracing}
    return {DEADLINE: timeout_s + retries * (RETRY_PAUSE_S + timeout_s), TRACING: tracing}


@contextmanager
def traced(enabled: bool) -> Iterator[None]:
    """Turn LangSmith's tracing on or off for a block, whatever the environment says."""
    # With tracing off, LangChain raises an error at these two retired names. The first has a new one.
    if retired := os.environ.pop("LANGCHAIN_TRACING", None):
        os.environ.setdefault("LANGSMITH_TRACING", retired)
    os.environ.pop("LANGCHAIN_HANDLER", None)
    with tracing_context(enabled=enabled):
        yield


def ask(
    model: Runnable[Any, AIMessage], messages: Sequence[AnyMessage], log: RunLog, gate: Gate
) -> AIMessage:
    """Send a request and record it in the log. Raises EndpointError if it fails."""
    with log.stage("model"), log.event("model", "planner") as event:
        try:
            reply = _without_key(_usable(send(model, messages, gate.refuse_if_stopped)), log)
        except SofarError:
            raise
        except ValidationError:
            # LangChain cannot even hold a call whose arguments are JSON but no object.
            reply = AIMessage(
                "", invalid_tool_calls=[{"name": "call", "args": "{}", "id": uuid4().hex, "error": None}]
            )
        except Exception as error:  # Any LangChain chat model may sit here, each with its own errors.
            event.error = explain_failure(error, log)
            raise EndpointError(event.error) from None
        event.result = {"text": log.redact(reply.text), "calls": [call["name"] for call in reply.tool_calls]}
        event.arguments = {"prompt_chars": sum(len(message.text) for message in messages)}
        if usage := reply.usage_metadata:
            event.tokens = {"input": usage["input_tokens"], "output": usage["output_tokens"]}
    return reply


def send(
    model: Runnable[Any, AIMessage],
    messages: Sequence[AnyMessage],
    check_stop: Callable[[], None] = lambda: None,
) -> AIMessage:
    """Send a request under the `request_rules` of the model, or else of the graph that is running.

    Raises TimeoutError at the deadline, OversizeReplyError, and whatever the model or `check_stop` raises.
    After a stop or the deadline, the request is left to end on its own, and its reply is never read.
    """
    rules = ensure_config()["metadata"] | (getattr(model, "metadata", None) or {})
    due_s = time.monotonic() + rules.get(DEADLINE, inf)
    reply: Future[AIMessage] = Future()

    def wait_for_it() -> None:
        try:
            with traced(rules.get(TRACING, False)):
                reply.set_result(model.invoke(list(messages)))
        except BaseException as error:
            reply.set_exception(error)

    check_stop()
    threading.Thread(target=copy_context().run, args=(wait_for_it,), daemon=True).start()
    while not wait([reply], STOP_POLL_S).done:
        check_stop()
        if time.monotonic() > due_s:
            raise TimeoutError
    if len(str(reply.result())) > MAX_REPLY_CHARS:
        raise OversizeReplyError
    return reply.result()


def _usable(reply: AIMessage) -> AIMessage:
    """A reply that can go back in the history. Raises CutOffError if it is not whole."""
    if CUT_OFF_REASONS & {str(reply.response_metadata.get(key)).lower() for key in FINISH_KEYS}:
        raise CutOffError
    # Ollama refuses every later request if a call in the history has arguments that do not parse.
    broken = [{**call, "args": "{}", "id": call["id"] or uuid4().hex} for call in reply.invalid_tool_calls]
    calls = [{**call, "id": call["id"] or uuid4().hex} for call in reply.tool_calls]
    return reply.model_copy(update={"tool_calls": calls, "invalid_tool_calls": broken})


def _without_key(reply: AIMessage, log: RunLog) -> AIMessage:
    """Take the key out of a reply that quotes it, before the reply reaches a checkpoint."""
    if log.redact(str(reply)) == str(reply):
        return reply
    return AIMessage.model_validate_json(log.redact(reply.model_dump_json()))
