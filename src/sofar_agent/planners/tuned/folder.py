"""The folder that `sofar train vlm` writes: a PEFT adapter, and a card that says what it was made from."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from sofar_agent.errors import InputError
from sofar_agent.files import read_document

CARD_FILE = "planner.json"
ADAPTER_FILES = ("adapter_config.json", "adapter_model.safetensors")


class Card(BaseModel):
    format_version: Literal[1] = 1
    base: str
    """The untuned model: a hub name or a folder."""
    picture_px: int | None = Field(None, ge=16, le=4096)
    training: dict[str, int] = {}
    """The size of the run so far."""


def is_tuned(model: str) -> bool:
    """A name that is written as a path counts too, so that a mistyped folder is not sent to a server."""
    return model.startswith((".", "/", "~")) or Path(model, CARD_FILE).is_file()


def read_card(folder: Path) -> Card:
    for name in (CARD_FILE, *ADAPTER_FILES):
        if not (folder / name).is_file():
            raise InputError(f"{folder} has no {name}. Give --model a folder that `sofar train vlm` wrote.")
    return read_document(folder / CARD_FILE, Card)
