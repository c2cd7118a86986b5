"""What the arguments of every tool and skill are built from."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

Phrase = Annotated[str, Field(min_length=1, max_length=120)]


class Arguments(BaseModel):
    """The base of tool arguments: a misspelt field is an error, never ignored."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, str_strip_whitespace=True)


class ObjectRef(Arguments):
    name: Phrase = Field(description="What the object is, such as 'mug'.")
    id: int | None = Field(
        default=None, description="Its number in the picture. If left out, it is found by name."
    )
