"""A run as it is stored: `run.json`, its pictures and its animation."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from sofar_agent.agent.result import RunResult
from sofar_agent.errors import InputError
from sofar_agent.files import write_whole
from sofar_agent.memory.run_log import RunLog

FORMAT_VERSION = 1
RUN_FILE, PICTURES, ANIMATION, REPORT = "run.json", "pictures", "animation.webp", "report.html"
FRAME_MS = 150


def make_room(folder: Path, others: Sequence[str]) -> None:
    """A run that is in the folder goes to a subfolder. `others` starts with the file that marks one."""
    present = [folder / name for name in (*others, RUN_FILE, PICTURES, ANIMATION, REPORT)]
    present = [path for path in present if path.exists()]
    if present and not any((folder / name).exists() for name in (others[0], RUN_FILE)):
        raise InputError(f"{present[0]} is in the way, and is not from a run. Choose another run folder.")
    if present:
        earlier = next(path for number in count(1) if not (path := folder / f"earlier-{number}").exists())
        earlier.mkdir()
        for path in reversed(present):
            path.rename(earlier / path.name)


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
        log.film[0].save(
            folder / ANIMATION, save_all=True, append_images=log.film[1:], duration=FRAME_MS, method=0
        )


def load(folder: Path) -> dict[str, Any]:
    try:
        record = json.loads((folder / RUN_FILE).read_bytes())
        version = record["format_version"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{folder} holds no readable {RUN_FILE}. Give the folder that a run wrote."
        ) from error
    if version != FORMAT_VERSION:
        raise InputError(
            f"{folder} has format version {version}, which this SoFar does not know. Upgrade it."
        )
    return record
