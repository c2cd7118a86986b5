"""Why a request to a model failed, and what to do about it, whichever provider's library raised it."""

import re
from collections.abc import Iterator

from sofar_agent.memory.run_log import RunLog

MAX_DETAIL_CHARS = 240
CONTEXT_FIX = (
    "Give the server a context of 16,384 tokens or more (Ollama: OLLAMA_CONTEXT_LENGTH; llama.cpp: "
    "--ctx-size; vLLM: --max-model-len)."
)
NO_PICTURES_FIX = (
    "Load the model's image encoder in the server, or for a model that takes no pictures, set "
    "SOFAR_MAX_PICTURES=0."
)
ADVICE_BY_WORDS = {
    r"context (size|length|window)|too long": f"{CONTEXT_FIX} Or lower SOFAR_MAX_CONTEXT_CHARS.",
    r"image|multimodal|vision": f"{NO_PICTURES_FIX} If the server limits their number, set 1.",
}
ADVICE_BY_STATUS = {
    400: "If it limits pictures or context, lower SOFAR_MAX_PICTURES or SOFAR_MAX_CONTEXT_CHARS.",
    404: "Check --model. An OpenAI-compatible --base-url ends in /v1, and a provider's own does not.",
    429: "Wait, or check the account's quota.",
}
OTHER_ADVICE = "Check that --base-url is a chat endpoint, and read its log."


class OversizeReplyError(Exception):
    """A reply is larger than any that the agent could use."""


class CutOffError(Exception):
    """A reply ended at a limit of tokens, so even a call in it that parses may lack its end."""


def status_of(error: BaseException) -> int | None:
    """The HTTP status behind an error, if there is one."""
    codes = (getattr(one, name, None) for one in _causes(error) for name in ("status_code", "code"))
    return next((code for code in codes if isinstance(code, int) and code >= 400), None)


def explain_failure(error: Exception, log: RunLog) -> str:
    """The cause in one sentence, and then the next step. It never holds the key."""
    status, url = status_of(error), getattr(getattr(error, "request", None), "url", None)
    place = f"The model endpoint at {url.scheme}://{url.netloc.decode()}" if url is not None else "The model"
    kinds = " ".join(kind.__name__ for one in _causes(error) for kind in type(one).__mro__)
    if status in (401, 403):
        return (
            f"{place} refused the key (status {status}). Set SOFAR_API_KEY to a valid one. A provider's own "
            "variable, such as OPENAI_API_KEY, is sent only to that provider."
        )
    if OversizeReplyError.__name__ in kinds:
        return f"{place} sent a reply that is too large to use. Check the server, or limit its output tokens."
    if isinstance(error, CutOffError):
        return (
            f"{place}'s reply was cut off at a limit of tokens, so none of it was used. Raise "
            "SOFAR_MAX_REPLY_TOKENS, or the server's context."
        )
    if "Timeout" in kinds:
        return f"{place} did not answer in time. Check the server, or raise SOFAR_TIMEOUT_S."
    if "Connect" in kinds:
        return f"{place} cannot be reached. Start the server, or check --base-url."
    detail = log.redact(" ".join(_server_words(error).split()))
    fitting = [fix for words, fix in ADVICE_BY_WORDS.items() if re.search(words, detail, re.IGNORECASE)]
    advice = fitting[0] if fitting and status not in (404, 429) else ADVICE_BY_STATUS.get(status or 0)
    cause = f"status {status}" if status else type(error).__name__
    return f"{place} failed ({cause}: {detail[:MAX_DETAIL_CHARS].rstrip('.')}). {advice or OTHER_ADVICE}"


def _server_words(error: Exception) -> str:
    body = getattr(error, "body", None) or error
    return str(body.get("message") or body if isinstance(body, dict) else body)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
