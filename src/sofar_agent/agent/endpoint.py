"""The connected VLM that the settings name."""

from typing import Any

from langchain_core.language_models import BaseChatModel

from sofar_agent.agent.settings import Settings
from sofar_agent.errors import InputError, install_extra
from sofar_agent.graphs.endpoint import request_rules
from sofar_agent.planners.providers import ANTHROPIC, GOOGLE, OPENAI, split_model, without_secrets
from sofar_agent.planners.vlm import UNNAMED_MODEL

NO_KEY = "none"
"""Sent in place of a key, since every client library would otherwise look for one in the environment."""
CHARS_PER_TOKEN = 3
FIXED_TOKENS = 8192
"""Room for the prompt, every tool's schema and the pictures."""


def connect(settings: Settings) -> BaseChatModel:
    """Make the chat model. Nothing is sent yet. Raises InputError if its name, key or package is missing."""
    provider, name = split_model(settings.model or UNNAMED_MODEL)
    if not name.strip():
        raise InputError(f"Give the model's name after the colon, as in --model {provider.name}:NAME.")
    if settings.key is None and provider.needs_key and settings.endpoint_url == provider.url:
        raise InputError(
            f"The model {name} needs a key. Set {provider.key_variables[0]}, or give your own server with "
            "--base-url."
        )
    keywords: dict[str, Any] = _client_keywords(settings) | {
        # Without it, the address is taken from variables that the settings do not show.
        "base_url": settings.endpoint_url,
        "metadata": request_rules(settings.timeout_s, settings.retries, tracing=settings.tracing),
        # Some servers return streamed tool calls as plain text.
        "disable_streaming": True,
    }
    if provider is OPENAI:
        from sofar_agent.planners.compatible import RESPONSES, CompatibleChat

        # OpenAI's newest models call tools only through Responses.
        keywords |= RESPONSES if provider.hosts(settings.endpoint_url) else {}
        return CompatibleChat(model=name, **keywords)
    try:
        from langchain.chat_models import init_chat_model

        return init_chat_model(name, model_provider=provider.name, **keywords)
    except ImportError as error:
        extra = provider.title.lower()
        raise InputError(
            f"{provider.title}'s models need the `{extra}` extra. {install_extra(extra)}"
        ) from error


def _client_keywords(settings: Settings) -> dict[str, Any]:
    """The key and the limits, in the words of the provider's LangChain class."""
    from sofar_agent.planners.http_client import http_client, is_on_this_machine

    provider, url, key = settings.provider, settings.endpoint_url, settings.key or NO_KEY
    common = {"api_key": key, "timeout": settings.timeout_s, "max_tokens": settings.max_reply_tokens}
    if provider in (OPENAI, ANTHROPIC):
        client = http_client(provider, url, key, settings.timeout_s)
        own = (
            {"openai_proxy": None, "http_socket_options": ()}
            if provider is OPENAI
            else {"anthropic_proxy": None}
        )
        return common | own | {"max_retries": settings.retries, "http_client": client}
    proxies = {"trust_env": not is_on_this_machine(url)}
    if provider is GOOGLE:
        # Its count of retries includes the first try.
        return common | {"max_retries": settings.retries + 1, "vertexai": False, "client_args": proxies}
    return {
        "num_predict": settings.max_reply_tokens,
        # Ollama's default context is shorter than one request, and it drops the excess without a word.
        "num_ctx": FIXED_TOKENS + settings.max_context_chars // CHARS_PER_TOKEN + settings.max_reply_tokens,
        "client_kwargs": proxies
        | {"timeout": settings.timeout_s, "headers": {"Authorization": f"Bearer {key}"}},
    }


def describe_planner(settings: Settings) -> str:
    """Which planner the settings choose, in words that hold no key."""
    if settings.tuned_folder is not None:
        return f"the tuned model in {settings.tuned_folder}"
    if not settings.uses_vlm:
        return "offline"
    provider, url = settings.provider, settings.endpoint_url
    is_default = settings.base_url is None and url == provider.url
    return f"{settings.model or UNNAMED_MODEL} at {provider.title if is_default else without_secrets(url)}"
