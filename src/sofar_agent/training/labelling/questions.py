"""The two questions put to the model about a mesh, and reading its answers."""

import json
from contextlib import suppress
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from sofar_agent.errors import InputError
from sofar_agent.files import explain
from sofar_agent.perception.orientation.scorer.wording import plain
from sofar_agent.prompts import prompt

Step = Literal["filter", "pair"]
CRITERIA = ("aligned", "no_ground", "has_directions", "intact", "recognisable", "single")
"""The paper's six, in its order."""
MAX_REPLY_CHARS = 20_000
MAX_WORDING_CHARS = 80
MAX_REASON_CHARS = 500
MAX_PAIRS = 40


def _printable(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def _wording(text: str) -> str:
    """As training reads it. `<point>` is the layout's own marker."""
    if len(text) > MAX_WORDING_CHARS or "<point>" in text.lower():
        raise ValueError(f"it must be plain words, of at most {MAX_WORDING_CHARS} characters")
    try:
        return plain(_printable(text))
    except InputError:
        raise ValueError("it is empty") from None


Wording = Annotated[str, AfterValidator(_wording)]


class Verdict(BaseModel):
    reason: Annotated[str, AfterValidator(lambda text: _printable(text)[:MAX_REASON_CHARS])] = ""
    aligned: bool
    no_ground: bool
    has_directions: bool
    intact: bool
    recognisable: bool
    single: bool

    @property
    def failed(self) -> list[str]:
        return [criterion for criterion in CRITERIA if not getattr(self, criterion)]


class Pair(BaseModel):
    phrase: Wording
    views: Annotated[
        list[Annotated[int, Field(ge=1, le=6)]],
        BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
        Field(min_length=1, validation_alias=AliasChoices("views", "view")),
    ]


class Pairing(BaseModel):
    name: Wording
    pairs: list[Pair] = Field(max_length=MAX_PAIRS)

    @property
    def views(self) -> dict[str, list[int]]:
        """A phrase to its equally right views."""
        merged: dict[str, list[int]] = {}
        for pair in self.pairs:
            merged[pair.phrase] = sorted({*merged.get(pair.phrase, ()), *pair.views})
        return merged


Answer = TypeVar("Answer", bound=BaseModel)
FORMS: dict[Step, type[Verdict] | type[Pairing]] = {"filter": Verdict, "pair": Pairing}


def question(step: Step, fault: str | None = None) -> str:
    """`fault` is what was wrong with the last reply. A file's name is never sent."""
    again = [prompt("label_again", fault=fault)] if fault else []
    return "\n\n".join([prompt("label_views"), prompt(f"label_{step}"), *again])


def read_answer(text: str, form: type[Answer]) -> Answer:
    """The last JSON object that fits, whatever prose or fences surround it. Raises ValueError."""
    fault = "It held no whole JSON object."
    for found in reversed(_objects(text[-MAX_REPLY_CHARS:])):
        try:
            return form.model_validate(found)
        except ValidationError as error:
            if found.keys() & form.model_fields.keys():
                fault = f"Its JSON was wrong {explain(error, form)}"
    raise ValueError(fault)


def _objects(text: str) -> list[dict[str, Any]]:
    found, end, decoder = [], 0, json.JSONDecoder(strict=False)
    while (start := text.find("{", end)) >= 0:
        end = start + 1
        with suppress(ValueError, RecursionError):
            value, end = decoder.raw_decode(text, start)
            found.append(value)
    return found
