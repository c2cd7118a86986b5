"""One request to the planner, with its failures put in plain words."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextvars import copy_context
from typing import Any
from uuid import uuid4

from langchain_core.messages import AIMessage, AnyMessage
from langchain_core.runnables import Runnable
from pydantic import ValidationError

from sofar_agent.control.gate import Gate
from sofar_agent.errors import EndpointError, SofarError
from sofar_agent.memory.run_log import RunLog

MAX_DETAIL_CHARS = 240
STOP_POLL_S = 0.01


def ask(
    model: Runnable[Any, AIMessage], messages: Sequence[AnyMessage], log: RunLog, gate: Gate
) -> AIMessage:
    with log.stage("model"), log.event("model", "planner") as event:
        try:
            reply = _unless_stopped(lambda: model.invoke(list(messages)), gate)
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


def _unless_stopped(request: Callable[[], AIMessage], gate: Gate) -> AIMessage:
    """A stop does not wait for the model. The request is left to end on its own, and its reply unread."""
    reply: Future[AIMessage] = Future()

    def wait_for_it() -> None:
        try:
            reply.set_result(request())
        except BaseException as error:
            reply.set_exception(error)

    gate.refuse_if_stopped()
    threading.Thread(target=copy_context().run, args=(wait_for_it,), daemon=True).start()
    while not wait([reply], STOP_POLL_S).done:
        gate.refuse_if_stopped()
    return reply.result()


def explain_failure(error: Exception, log: RunLog) -> str:
    status, request = getattr(error, "status_code", None), getattr(error, "request", None)
    url = getattr(request, "url", None)
    place = f"The model endpoint at {url.scheme}://{url.netloc.decode()}" if url is not None else "The model"
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    if status in (401, 403):
        return (
            f"{place} refused the key (status {status}). Set SOFAR_API_KEY or OPENAI_API_KEY to a valid one."
        )
    if "Timeout" in kinds:
        return f"{place} did not answer in time. Check the server, or raise SOFAR_TIMEOUT_S."
    if "Connection" in kinds:
        return f"{place} cannot be reached. Start the server, or check --base-url."
    detail = log.redact(" ".join(str(getattr(error, "body", None) or error).split()))
    advice = {
        400: "If it limits pictures or context, lower SOFAR_MAX_PICTURES or SOFAR_MAX_CONTEXT_CHARS.",
        404: "Check --model, and that --base-url ends in /v1.",
        429: "Wait, or check the account's quota.",
    }.get(status or 0, "Check that --base-url is an OpenAI-compatible chat endpoint, and read its log.")
    cause = f"status {status}" if status else type(error).__name__
    return f"{place} failed ({cause}: {detail[:MAX_DETAIL_CHARS]}). {advice}"
