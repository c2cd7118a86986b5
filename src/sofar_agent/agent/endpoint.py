"""The connected VLM that the settings name."""

from langchain_core.language_models import BaseChatModel

from sofar_agent.agent.settings import Settings
from sofar_agent.planners.vlm import UNNAMED_MODEL, chat_model


def connect(settings: Settings) -> BaseChatModel:
    """Make the chat model. Nothing is sent yet."""
    return chat_model(settings.model, settings.base_url, settings.key, settings.timeout_s, settings.retries)


def describe_planner(settings: Settings) -> str:
    """Which planner the settings choose, in words that hold no key."""
    if settings.tuned_folder is not None:
        return f"the tuned model in {settings.tuned_folder}"
    if not settings.uses_vlm:
        return "offline"
    return f"{settings.model or UNNAMED_MODEL} at {settings.stored().get('base_url', 'OpenAI')}"
