"""Building a folder of dialogues: pictures, LLaVA rows to train on, and held-out rows to test with."""

import json
import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.dialogues import HELD_OUT_FILE, PICTURE_MARK, ROWS_FILE, SPEAKERS
from sofar_agent.files import read_document, write_whole
from sofar_agent.training.vlm.requests import draw_dialogue
from sofar_agent.training.vlm.scenes import draw_scene
from sofar_agent.training.vlm.wordings import Speaker

MANIFEST_FILE = "manifest.json"
HELD_OUT_PER_SCENE = 2


class Manifest(BaseModel):
    """What fixes each scene and its dialogues. The counts do not, so a folder can be extended."""

    format_version: Literal[1] = 1
    seed: int
    per_scene: int


@dataclass(frozen=True)
class _Split:
    name: str
    file: str
    count: int
    per_scene: int
    held_out: bool


def build_dialogues(out: Path, manifest: Manifest, count: int, held_out: int) -> Iterator[int]:
    """Yields how many dialogues are done. Scenes that the folder holds already are not made again."""
    _claim(out, manifest)
    done = 0
    for split in (
        _Split("train", ROWS_FILE, count, manifest.per_scene, False),
        _Split("test", HELD_OUT_FILE, held_out, HELD_OUT_PER_SCENE, True),
    ):
        rows: list[dict[str, Any]] = []
        for index in range(math.ceil(split.count / split.per_scene)):
            rows += _scene_rows(out, split, index, manifest.seed)[: split.count - len(rows)]
            yield done + len(rows)
        write_whole(out / split.file, json.dumps(rows, indent=1))
        done += len(rows)


def _claim(out: Path, manifest: Manifest) -> None:
    path = out / MANIFEST_FILE
    if path.exists():
        if (stored := read_document(path, Manifest)) != manifest:
            raise InputError(
                f"{out} was begun with --seed {stored.seed} --per-scene {stored.per_scene}. Repeat those, or "
                "choose another --out."
            )
    elif any((out / name).exists() for name in (ROWS_FILE, HELD_OUT_FILE, "scenes")):
        raise InputError(f"{out} holds other data, which would be overwritten. Choose another --out.")
    out.mkdir(parents=True, exist_ok=True)
    write_whole(path, manifest.model_dump_json())
    (out / "scenes").mkdir(exist_ok=True)


def _scene_rows(out: Path, split: _Split, index: int, seed: int) -> list[dict[str, Any]]:
    name = f"{split.name}-{index:05}"
    picture, kept = f"scenes/{name}.jpg", out / "scenes" / f"{name}.json"
    if kept.exists() and (out / picture).exists():
        try:
            return list(json.loads(kept.read_bytes()))
        except ValueError:
            pass  # It follows from the seed, so a damaged one is made again.
    rng = np.random.default_rng([seed, split.held_out, index])
    scene, rows = draw_scene(rng), []
    for number in range(split.per_scene):
        dialogue = draw_dialogue(scene, Speaker(rng, split.held_out))
        texts = [f"{PICTURE_MARK}\n{dialogue.turns[0]}", *dialogue.turns[1:]]
        turns = [{"from": SPEAKERS[n % 2], "value": text} for n, text in enumerate(texts)]
        rows.append(
            {"id": f"{name}-{number}", "image": picture, "kind": dialogue.kind, "conversations": turns}
        )
    scene.picture.save(out / picture, quality=88)
    write_whole(kept, json.dumps(rows))
    return rows
