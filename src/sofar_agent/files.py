"""Reading the files that people type, and writing whole ones, with errors that name the place."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from sofar_agent.errors import InputError, WriteError, unknown_name

MAX_FILE_BYTES = 2**20
MAX_NESTING = 16

Model = TypeVar("Model", bound=BaseModel)


def check_file(path: Path, max_bytes: int, what: str = "file") -> None:
    """Raise InputError unless the file exists and is small enough to read."""
    if not path.is_file():
        raise InputError(f"The {what} {path} does not exist. Check its path.")
    if path.stat().st_size > max_bytes:
        raise InputError(f"{path} is over the limit of {max_bytes >> 20} MB. Is it the right file?")


def read_text(path: Path, max_bytes: int = MAX_FILE_BYTES) -> str:
    check_file(path, max_bytes)
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write into a WriteError that names `path`."""
    try:
        yield
    except OSError as error:
        raise WriteError.of(path, error.strerror or str(error)) from error


def make_folder(folder: Path) -> None:
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)


@contextmanager
def drafted(path: Path) -> Iterator[Path]:
    """Yield a file to write, which replaces `path` only once it is whole."""
    draft = path.with_name(f"{path.name}.sofar.draft")
    try:
        with writing(path):
            yield draft
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink(missing_ok=True)


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file so that a kill or a full disk leaves the old one or the new one, never half."""
    with drafted(path) as draft:
        draft.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def parse_document(text: str, path: Path, *, is_json: bool) -> Any:
    """The values in a file's YAML or JSON text, not yet validated."""
    try:
        if is_json:
            return json.loads(text, object_pairs_hook=_unique_keys)
        _check_structure(text)
        return yaml.load(text, Loader=_Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(
            f"{path} cannot be read: {' '.join(str(error).split())}. Mend that place."
        ) from error


def read_document(path: Path, model: type[Model]) -> Model:
    """A YAML or JSON file, validated."""
    # `rostopic echo` ends with the start of a document that never comes.
    text = re.sub(r"\n---\s*\Z", "\n", read_text(path))
    content = parse_document(text, path, is_json=path.suffix.lower() == ".json")
    try:
        return model.model_validate(content)
    except ValidationError as error:
        line = line_of(outline(text), _most_helpful_first(error)[0]["loc"])
        raise InputError(f"{path}{f', line {line}' if line else ''}: {explain(error, model)}") from error


def read_json_list(path: Path, max_bytes: int) -> list[Any]:
    """Read a published data set's JSON list of at least one row."""
    try:
        rows = json.loads(read_text(path, max_bytes))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} cannot be read: {error}. Download the file again.") from None
    if not isinstance(rows, list) or not rows:
        raise InputError(f"{path} holds no list of rows. Is it the right file?")
    return rows


def read_json_lines(path: Path, model: type[Model], max_bytes: int = MAX_FILE_BYTES) -> list[Model]:
    """Read a file with one JSON object a line, validated."""
    rows = []
    for number, line in enumerate(read_text(path, max_bytes).split("\n"), 1):
        try:
            if line.strip():
                rows.append(model.model_validate_json(line))
        except ValidationError as error:
            raise InputError(f"{path}, line {number}: {explain(error, model)} Mend that line.") from error
    return rows


def outline(text: str) -> yaml.Node | None:
    """Where everything stands in a document that has been read already."""
    try:
        return yaml.compose(text, Loader=yaml.BaseLoader)
    except yaml.YAMLError:  # JSON may hold tabs, and YAML may not.
        return None


def line_of(node: yaml.Node | None, place: Sequence[int | str]) -> int | None:
    """The line of a place in a document, or of the nearest thing around it."""
    line = None
    for step in place:
        if isinstance(node, yaml.MappingNode):
            key, node = next((pair for pair in node.value if pair[0].value == step), (None, None))
        else:
            is_item = isinstance(node, yaml.SequenceNode) and isinstance(step, int)
            key = node = node.value[step] if node and is_item and step in range(len(node.value)) else None
        line = key.start_mark.line + 1 if key else line
    return line


def _most_helpful_first(error: ValidationError) -> list[Any]:
    """A misspelt key also shows as a missing one, and is the more helpful of the two."""
    return sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")


def explain(error: ValidationError, model: type[BaseModel]) -> str:
    """The first few faults in plain words. Values are left out, because one might be a key."""
    faults = []
    for fault in _most_helpful_first(error)[:3]:
        place = ".".join(str(step) for step in fault["loc"])
        if fault["type"] == "extra_forbidden":
            text = unknown_name("key", str(fault["loc"][-1]), _fields_at(model, fault["loc"][:-1]))
        elif fault["type"] == "model_type":
            text = (
                f"Expected keys and values, such as {next(iter(_fields_at(model, fault['loc'])), 'a')}: ..."
            )
        else:
            text = fault["msg"].removeprefix("Value error, ").rstrip(".") + "."
        faults.append(f"at {place}: {text}" if place else text)
    return " ".join(faults)


def _fields_at(model: type[BaseModel], place: tuple[int | str, ...]) -> list[str]:
    for step in place:
        if isinstance(step, str) and step in model.model_fields:
            model = _model_within(model.model_fields[step].annotation) or model
    return list(model.model_fields)


def _model_within(annotation: Any) -> type[BaseModel] | None:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(filter(None, map(_model_within, get_args(annotation))), None)


def _check_structure(text: str) -> None:
    depth = 0
    for event in yaml.parse(text, Loader=yaml.SafeLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > MAX_NESTING:
            raise ValueError(f"it nests deeper than {MAX_NESTING} levels")


def _unique_keys(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise ValueError(f"the key {key!r} appears twice")
        mapping[key] = value
    return mapping


class _Loader(yaml.BaseLoader):
    """Leaves scalars as text for the schema to read, so that `no` stays a name and `010` stays ten."""

    def construct_scalar(self, node: Any) -> Any:
        return None if node.style is None and node.value in ("", "~", "null") else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> dict[Any, Any]:
        _unique_keys([(str(key.value), None) for key, _ in node.value])
        return super().construct_mapping(node, deep)
