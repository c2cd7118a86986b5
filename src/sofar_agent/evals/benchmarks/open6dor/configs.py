"""Reading Open6DOR V2 tasks, from the published folders or from JSONL files of their configs."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field, FiniteFloat, ValidationError, model_validator

from sofar_agent.errors import InputError
from sofar_agent.files import explain, read_json_lines, read_text
from sofar_agent.spatial.poses import Array, pose_from_quat

TRACKS = ("position", "rotation", "6dof")
CONFIG_FILE = "task_config_new5.json"
MAX_LIST_BYTES = 256 * 2**20
RELATIONS = {
    **{side: side for side in ("left", "right", "front", "behind", "between")},
    **{"top": "on", "center": "centre"},
}


class Config(BaseModel):
    """References come first, and the moved object last."""

    selected_obj_names: list[str] = Field(min_length=1, max_length=20)
    selected_urdfs: list[str] = []
    init_obj_pos: list[Annotated[list[FiniteFloat], Field(min_length=7)]]
    instruction: str
    position_tag: str = ""
    rotation_instruction: str = ""
    rot_tag_detail: str = ""
    rot_tag_level: int | None = None
    anno_target: dict[str, Any] = {}

    @model_validator(mode="after")
    def _is_whole(self) -> "Config":
        if len(self.init_obj_pos) != len(self.selected_obj_names):
            raise ValueError("init_obj_pos and selected_obj_names differ in length")
        if not all(any(pose[3:7]) for pose in self.init_obj_pos):
            raise ValueError("init_obj_pos holds a quaternion of zeros")
        if self.relation is None and not self.rot_tag_detail:
            raise ValueError("it has neither a known position_tag nor a rot_tag_detail")
        return self

    @property
    def relation(self) -> str | None:
        return RELATIONS.get(self.position_tag)

    @property
    def track(self) -> str:
        return "rotation" if self.relation is None else "6dof" if self.rot_tag_detail else "position"

    @property
    def reference_count(self) -> int:
        return {None: 0, "between": 2, "centre": len(self.init_obj_pos) - 1}.get(self.relation, 1)

    def pose(self, index: int) -> Array:
        return pose_from_quat(self.init_obj_pos[index][:3], self.init_obj_pos[index][3:7])


@dataclass(frozen=True)
class Entry:
    path: str
    config: Config
    folder: Path | None = None
    """Where its picture and depth are, if it was read from the published layout."""


class _Row(BaseModel):
    path: str
    config: Config


def read_entries(folder: Path) -> list[Entry]:
    """Read the JSONL files in a folder if it has any, else every task folder beneath it."""
    if not folder.is_dir():
        raise InputError(f"The folder {folder} does not exist. Give Open6DOR's tasks with --tasks.")
    rows = [
        row for path in sorted(folder.glob("*.jsonl")) for row in read_json_lines(path, _Row, MAX_LIST_BYTES)
    ]
    entries = [Entry(row.path, row.config) for row in rows]
    entries = entries or [_read_task(path, folder) for path in sorted(folder.rglob(CONFIG_FILE))]
    if not entries:
        raise InputError(f"{folder} holds no {CONFIG_FILE} and no .jsonl file of tasks. Check --tasks.")
    return entries


def _read_task(path: Path, root: Path) -> Entry:
    try:
        return Entry(
            path.parent.relative_to(root).as_posix(), Config.model_validate_json(read_text(path)), path.parent
        )
    except ValidationError as error:
        raise InputError(f"{path}: {explain(error, Config)}") from error
