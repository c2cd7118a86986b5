"""A run as it is stored: `run.json`, its pictures and its animation."""

import io
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from sofar_agent.agent.result import RunResult
from sofar_agent.errors import InputError
from sofar_agent.files import make_folder, write_whole, writing
from sofar_agent.memory.run_log import RunLog
from sofar_agent.outputs import is_json_with

FORMAT_VERSION = 1
RUN_FILE, PICTURES, ANIMATION, REPORT = "run.json", "pictures", "animation.webp", "report.html"
STEPS = "steps"
"""Holds a record for each step of a script or turn of a conversation."""
LAST_PICTURE = "After the last motion"
"""The caption of the picture that is taken when a request has ended."""
FRAME_MS = 150


def is_run_file(path: Path) -> bool:
    return is_json_with(path, "format_version", "instruction", "result", "events")


def record_files(folder: Path) -> list[Path]:
    """List the files of the record in a folder, and of its steps' records."""
    steps = [path for path in folder.glob(f"{STEPS}/*") if re.fullmatch(r"\d{3,}", path.name)]
    files = []
    for part in (*steps, folder):
        files += [path for path in part.glob(f"{PICTURES}/*") if re.fullmatch(r"\d{3,}\.jpg", path.name)]
        files += [part / name for name in (ANIMATION, REPORT, RUN_FILE) if (part / name).is_file()]
    return files


def set_aside(folder: Path, files: Sequence[Path]) -> None:
    """Move files, in order, to the same places in a new subfolder `earlier-N`."""
    earlier = next(path for number in count(1) if not (path := folder / f"earlier-{number}").exists())
    for path in files:
        target = earlier / path.relative_to(folder)
        make_folder(target.parent)
        with writing(target):
            path.rename(target)
    for emptied in (*folder.glob(f"{STEPS}/[0-9]*/{PICTURES}"), *folder.glob(f"{STEPS}/[0-9]*")):
        with suppress(OSError):  # It still holds a file of the user's.
            emptied.rmdir()


def picture_name(number: int) -> str:
    return f"{PICTURES}/{number:03}.jpg"


def save(folder: Path, instruction: str, result: RunResult, log: RunLog) -> None:
    """The pictures were written as they were taken."""
    names = [picture_name(number) for number in range(len(log.pictures))]
    record = {
        "format_version": FORMAT_VERSION,
        "instruction": instruction,
        "result": result.to_dict(),
        "events": [asdict(event) for event in log.events],
        "pictures": [
            {"file": n, "caption": picture.caption} for n, picture in zip(names, log.pictures, strict=True)
        ],
    }
    write_whole(folder / RUN_FILE, log.redact(json.dumps(record, indent=1)))
    if log.film:
        encoded = io.BytesIO()
        log.film[0].save(
            encoded, "WEBP", save_all=True, append_images=log.film[1:], duration=FRAME_MS, method=0
        )
        write_whole(folder / ANIMATION, encoded.getvalue())


def load(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / RUN_FILE).read_bytes())
        version = record["format_version"]
        if version == FORMAT_VERSION and not record.keys() >= {"instruction", "result", "events", "pictures"}:
            raise ValueError("It lacks a part.")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder} holds no readable {RUN_FILE}. Give the folder that a run wrote."
        ) from error
    if version != FORMAT_VERSION:
        raise InputError(
            f"{folder} has format version {version}, which this SoFar does not know. Upgrade it."
        )
    return record
