"""A run as it is stored: `run.json`, its pictures and its animation."""

import json
from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

from sofar_agent.agent.result import RunResult
from sofar_agent.errors import InputError
from sofar_agent.runtime.log import RunLog

FORMAT_VERSION = 1
RUN_FILE, PICTURES, ANIMATION, REPORT = "run.json", "pictures", "animation.webp", "report.html"
FRAME_MS = 150


def prepare(folder: Path) -> None:
    """Make the folder before anything moves. A run that is already in it goes to a subfolder."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, so it cannot be the run folder. Choose another.")
    folder.mkdir(parents=True, exist_ok=True)
    present = [folder / name for name in (RUN_FILE, PICTURES, ANIMATION, REPORT) if (folder / name).exists()]
    if present and not (folder / RUN_FILE).exists():
        raise InputError(f"{present[0]} is in the way, and is not from a run. Choose another run folder.")
    if present:
        earlier = next(path for number in count(1) if not (path := folder / f"earlier-{number}").exists())
        earlier.mkdir()
        for path in present:
            path.rename(earlier / path.name)


def save(folder: Path, instruction: str, result: RunResult, log: RunLog) -> None:
    names = [f"{PICTURES}/{number:03}.jpg" for number in range(len(log.pictures))]
    record = {
        "format_version": FORMAT_VERSION,
        "instruction": instruction,
        "result": result.to_dict(),
        "events": [asdict(event) for event in log.events],
        "pictures": [
            {"file": n, "caption": picture.caption} for n, picture in zip(names, log.pictures, strict=True)
        ],
    }
    (folder / RUN_FILE).write_text(log.redact(json.dumps(record, indent=1)), encoding="utf-8")
    (folder / PICTURES).mkdir(exist_ok=True)
    for name, picture in zip(names, log.pictures, strict=True):
        (folder / name).write_bytes(picture.jpeg)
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
