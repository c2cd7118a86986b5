"""Training recipes: YAML files that may extend one another."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, RootModel, ValidationError, field_validator

from sofar_agent.errors import InputError, unknown_name
from sofar_agent.files import explain, read_document

RECIPES = Path(__file__).with_name("recipes")
MAX_EXTENDS = 8


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    model: Literal["scorer", "pointso"]
    network: dict[str, Any] = {}
    """Fields of `ScorerConfig`, or a `size` and fields of `PointSOConfig`. `init` overrides it."""
    init: str | None = None
    """A checkpoint to start from: a path, a hub name, or `shipped`."""
    text_from: str | None = None
    """PointSO: a checkpoint to take only the text tower from, instead of downloading CLIP."""

    epochs: float = Field(gt=0)
    warmup_epochs: float = Field(0, ge=0)
    batch_size: int = Field(ge=1, le=65_536)
    """Over all processes."""
    micro_batches: int = Field(1, ge=1)
    """Each process splits its share of a batch into this many passes, to fit its memory."""
    optimizer: Literal["adamw", "muon"] = "adamw"
    learning_rate: float = Field(gt=0)
    weight_decay: float = Field(0.05, ge=0)
    schedule: Literal["cosine", "linear"] = "cosine"
    seed: int = Field(0, ge=0, lt=2**31)
    save_every: int = Field(500, ge=1)
    """Steps between validations and saves."""
    workers: int = Field(0, ge=0, le=256)
    """Processes that prepare batches, for each that trains."""

    max_objects: int | None = Field(None, ge=1)
    balance_sets: bool = False
    """Repeat smaller data sets until each weighs the same."""
    augmentation: tuple[Literal["rotate", "view", "jitter", "table"], ...] = ("rotate", "view", "jitter")
    """PointSO only: the scorer's views are corrupted as its data is built."""
    phrase_drift: float = Field(0, ge=0, lt=1)
    """Scorer only: the most that a phrase's embedding moves, as a share of the gap between two others."""
    leave_out: tuple[str, ...] = ()
    """Families that neither training nor calibration sees."""
    calibrate_on: tuple[str, ...] = ()
    """Families that only calibration sees, to learn what an unfamiliar shape looks like."""
    calibration_views: int = Field(0, ge=0, le=100_000)
    """With none, the scorer keeps the calibration that it started with."""

    @field_validator("augmentation", "leave_out", "calibrate_on", mode="before")
    @classmethod
    def _from_words(cls, value: Any) -> Any:
        return value.replace(",", " ").split() if isinstance(value, str) else value or ()

    @field_validator("network")
    @classmethod
    def _with_numbers(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {key: _number(value) for key, value in fields.items()}


class _Fields(RootModel[dict[str, Any]]):
    pass


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPES.glob("*.yaml"))


def load_recipe(source: str, changes: Sequence[str] = ()) -> Recipe:
    """A recipe by name or path. Each change is `key=value` or `network.key=value`."""
    fields = _read_fields(source, Path(), MAX_EXTENDS)
    for change in changes:
        key, equals, value = change.partition("=")
        if not equals:
            raise InputError(f"--set takes key=value, such as epochs=3, not {change!r}.")
        inner = key.removeprefix("network.")
        fields = _merged(fields, {key: value or None} if inner == key else {"network": {inner: value}})
    try:
        return Recipe.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"The recipe {source}: {explain(error, Recipe)}") from error


def _read_fields(source: str, folder: Path, depth: int) -> dict[str, Any]:
    path = RECIPES / f"{source}.yaml" if source in recipe_names() else folder / source
    if not path.is_file():
        raise InputError(unknown_name("recipe", source, recipe_names()) + " Or give a YAML file.")
    if not depth:
        raise InputError(f"{path} extends itself, or over {MAX_EXTENDS} other recipes. Break the chain.")
    fields = read_document(path, _Fields).root
    parent = fields.pop("extends", None)
    return _merged(_read_fields(str(parent), path.parent, depth - 1), fields) if parent else fields


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = base | changes
    if isinstance(base.get("network"), dict) and isinstance(changes.get("network"), dict):
        merged["network"] = base["network"] | changes["network"]
    return merged


def _number(value: Any) -> Any:
    for kind in (int, float) if isinstance(value, str) else ():
        try:
            return kind(value)
        except ValueError:
            pass
    return value
