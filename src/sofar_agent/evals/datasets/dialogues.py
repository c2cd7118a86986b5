"""LLaVA rows: a JSON list of dialogues, each about one picture whose path is relative to the file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from PIL import Image, ImageOps
from pydantic import BaseModel, Field, TypeAdapter, ValidationError, field_validator

from sofar_agent.errors import InputError
from sofar_agent.files import explain, read_text

ROWS_FILE, HELD_OUT_FILE = "dialogues.json", "held-out.json"
PICTURE_MARK = "<image>"
SPEAKERS = ("human", "gpt")
MAX_ROWS_BYTES = 2**30


@dataclass(frozen=True)
class Row:
    id: str
    picture: Path
    turns: tuple[str, ...]
    """The human's and the model's, in turn. The picture comes before the first."""
    kind: str


class _Turn(BaseModel):
    speaker: Literal["human", "gpt"] = Field(alias="from")
    value: str = Field(min_length=1)


class _Row(BaseModel):
    id: str | int | None = None
    image: str
    kind: str = "dialogue"
    conversations: list[_Turn] = Field(min_length=2)

    @field_validator("conversations")
    @classmethod
    def _take_turns(cls, turns: list[_Turn]) -> list[_Turn]:
        if tuple(turn.speaker for turn in turns) != SPEAKERS * (len(turns) // 2):
            raise ValueError("human and gpt must take turns, with human first and gpt last")
        return turns


def read_rows(path: Path, in_folder: str = ROWS_FILE) -> list[Row]:
    """From a file, or from the file of this name in a folder."""
    path = path / in_folder if path.is_dir() else path
    try:
        listed = TypeAdapter(list[_Row]).validate_json(read_text(path, MAX_ROWS_BYTES))
    except ValidationError as error:
        raise InputError(f"{path} is not a list of LLaVA rows: {explain(error, _Row)}") from error
    if not listed:
        raise InputError(f"{path} holds no dialogues. Make some with `sofar data dialogues`.")
    rows = [
        Row(
            str(number if row.id is None else row.id),
            path.parent / row.image.replace("\\", "/"),
            tuple(turn.value.replace(PICTURE_MARK, "").strip() for turn in row.conversations),
            row.kind,
        )
        for number, row in enumerate(listed)
    ]
    for picture in dict.fromkeys(row.picture for row in rows):
        if not picture.is_file():
            raise InputError(f"{path} names the picture {picture}, which does not exist.")
    return rows


def open_picture(path: Path) -> Image.Image:
    try:
        with Image.open(path) as picture:
            return ImageOps.exif_transpose(picture).convert("RGB")
    except (OSError, Image.DecompressionBombError) as error:
        raise InputError(f"{path} cannot be read as a picture ({error}).") from error
