"""The connected VLM that the settings name."""

from langchain_core.language_models import BaseChatModel
from pydantic import SecretStr

from sofar_agent.agent.settings import OPENAI_URL, Settings, without_secrets
from sofar_agent.errors import InputError
from sofar_agent.graphs.endpoint import request_rules
from sofar_agent.planners.vlm import UNNAMED_MODEL


def connect(settings: Settings) -> BaseChatModel:
    """Make the chat model for an OpenAI-compatible endpoint. Nothing is sent yet."""
    from langchain_openai import ChatOpenAI

    from sofar_agent.planners.http_client import http_client

    url = settings.endpoint_url
    if settings.key is None and url == OPENAI_URL:
        raise InputError(
            f"The model {settings.model or UNNAMED_MODEL} needs a key. Set OPENAI_API_KEY, or give your own "
            "server with --base-url."
        )
    key = settings.key or "none"
    return ChatOpenAI(
        model=settings.model or UNNAMED_MODEL,
        # Whichever of these three is left out, LangChain takes from the environment.
        base_url=url,
        api_key=SecretStr(key),
        openai_proxy=None,
        http_client=http_client(url, key, settings.timeout_s, is_openai_account=settings.is_openai_account),
        http_socket_options=(),
        timeout=settings.timeout_s,
        max_retries=settings.retries,
        metadata=request_rules(settings.timeout_s, settings.retries, tracing=settings.tracing),
        # Some servers return streamed tool calls as plain text.
        disable_streaming=True,
    )


def describe_planner(settings: Settings) -> str:
    """Which planner the settings choose, in words that hold no key."""
    if settings.tuned_folder is not None:
        return f"the tuned model in {settings.tuned_folder}"
    if not settings.uses_vlm:
        return "offline"
    is_default = settings.base_url is None and settings.endpoint_url == OPENAI_URL
    place = "OpenAI" if is_default else without_secrets(settings.endpoint_url)
    return f"{settings.model or UNNAMED_MODEL} at {place}"
