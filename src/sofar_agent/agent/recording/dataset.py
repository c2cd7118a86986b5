"""A folder in LeRobot's dataset format, v3.0, to which episodes are added one at a time.

LeRobot itself needs Python 3.12, so the files are written here. Each episode has files of its own, and none
is ever rewritten. `info.json` comes last, so an episode that a kill cut off is replaced by the next.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from sofar_agent.agent.recording.episode import CODEC, EXTRA, PIXEL_FORMAT, Episode
from sofar_agent.agent.recording.statistics import Statistics, merged, statistics_of
from sofar_agent.errors import InputError
from sofar_agent.files import drafted, make_folder, write_whole
from sofar_agent.hardware.real.link import sdk
from sofar_agent.outputs import is_json_with
from sofar_agent.spatial.poses import Array

VERSION = 1
"""Of what SoFar puts in the columns. `MARK` holds it, and shows that the folder is ours."""
MARK, LOCK = "sofar.json", ".sofar.lock"
INFO, STATS, TASKS = "meta/info.json", "meta/stats.json", "meta/tasks.parquet"
NUMBERED = "chunk-{chunk_index:03d}/file-{file_index:03d}"
DATA, EPISODES = f"data/{NUMBERED}.parquet", f"meta/episodes/{NUMBERED}.parquet"
VIDEOS = f"videos/{{video_key}}/{NUMBERED}.mp4"
FILES_IN_CHUNK = 1000
CAMERA_PREFIX = "observation.images."
TASKS_AS_INDEX = {
    "index_columns": ["task"],
    "columns": [{"name": "task", "field_name": "task", "pandas_type": "unicode", "numpy_type": "object"}],
}
"""LeRobot reads the tasks with pandas, and expects the sentences as the table's index."""


class Dataset:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def check(self, robot: str, fps: int, names: list[str], cameras: Sequence[str], width_px: int) -> None:
        """Raise InputError unless episodes of this kind can be added."""
        info = self._info()
        if info is None:
            return
        features = info["features"]
        videos = {key: one for key, one in features.items() if key.startswith(CAMERA_PREFIX)}
        pairs = {
            "robot": (info["robot_type"], robot),
            "record_fps": (info["fps"], fps),
            "set of joints": (features["action"]["names"], names),
            "set of cameras": (sorted(key.removeprefix(CAMERA_PREFIX) for key in videos), sorted(cameras)),
            "record_width_px": (max((one["shape"][1] for one in videos.values()), default=0), width_px),
        }
        for what, (stored, wanted) in pairs.items():
            if stored != wanted:
                raise InputError(
                    f"{self.folder} was recorded with another {what}: {stored}, and not {wanted}. Choose "
                    "another folder for --record."
                )

    def add(self, episode: Episode) -> None:
        """Append an episode. Several processes may do so at once."""
        self._refuse_foreign()
        make_folder(self.folder)
        with FileLock(self.folder / LOCK):
            write_whole(self.folder / MARK, json.dumps({"sofar_dataset_version": VERSION}))
            info = self._info() or _empty_info(episode)
            if (info["robot_type"], info["features"]) != (episode.robot, _features(episode)):
                raise InputError(
                    f"{self.folder} was recorded with another robot or pictures of another shape."
                )
            self._append(episode, info)

    def _append(self, episode: Episode, info: dict[str, Any]) -> None:
        number, first, length = info["total_episodes"], info["total_frames"], len(episode.states)
        tasks = _parquet().read_table(self.folder / TASKS)["task"].to_pylist() if number else []
        tasks += [episode.task] * (episode.task not in tasks)
        frames = np.arange(length)
        columns = {
            "action": episode.actions,
            "observation.state": episode.states,
            "timestamp": (frames / episode.fps).astype(np.float32),
            "frame_index": frames,
            "episode_index": np.full(length, number),
            "index": first + frames,
            "task_index": np.full(length, tasks.index(episode.task)),
        }
        stats = {key: statistics_of(values.reshape(length, -1), length) for key, values in columns.items()}
        for name, video in episode.videos.items():
            stats[CAMERA_PREFIX + name] = statistics_of(video.colours[:, :, None, None], length)
            path = self.folder / VIDEOS.format(video_key=CAMERA_PREFIX + name, **_place(number))
            make_folder(path.parent)
            write_whole(path, video.mp4)
        self._write_table(DATA.format(**_place(number)), {k: _column(v) for k, v in columns.items()})
        self._write_table(EPISODES.format(**_place(number)), _entry(episode, number, first, stats))
        numbered = {"task_index": list(range(len(tasks))), "task": tasks}
        self._write_table(TASKS, numbered, {"pandas": json.dumps(TASKS_AS_INDEX)})
        if number:
            stats = {key: merged(earlier, stats[key]) for key, earlier in self._read(STATS).items()}
        write_whole(self.folder / STATS, json.dumps(stats, indent=1))
        totals = {"total_episodes": number + 1, "total_frames": first + length, "total_tasks": len(tasks)}
        splits = {"splits": {"train": f"0:{number + 1}"}}
        write_whole(self.folder / INFO, json.dumps(info | totals | splits, indent=1))

    def _info(self) -> dict[str, Any] | None:
        """None if there is no episode yet. Raises InputError unless the dataset is as we left it."""
        self._refuse_foreign()
        parquet = _parquet()
        if not (self.folder / INFO).exists():
            return None
        try:
            info = self._read(INFO)
            last = info["total_episodes"] - 1
            entries = parquet.read_table(self.folder / EPISODES.format(**_place(last)))
            if (
                entries["episode_index"].to_pylist() != [last]
                or self._read(STATS).keys() != info["features"].keys()
            ):
                raise ValueError("its files do not agree")
            parquet.read_schema(self.folder / TASKS)
        except (OSError, ValueError, KeyError, TypeError, AttributeError) as error:
            raise InputError(
                f"{self.folder} is damaged, or another program has changed it ({error}). Choose another "
                "folder for --record."
            ) from error
        return info

    def _refuse_foreign(self) -> None:
        if is_json_with(self.folder / MARK, "sofar_dataset_version"):
            if self._read(MARK)["sofar_dataset_version"] != VERSION:
                raise InputError(f"Another release of SoFar recorded {self.folder}. Choose another folder.")
        elif self.folder.exists() and (
            not self.folder.is_dir()
            or any(not path.name.startswith((LOCK, MARK + ".")) for path in self.folder.iterdir())
        ):
            raise InputError(
                f"{self.folder} is neither empty nor a dataset that SoFar recorded. Choose another folder "
                "for --record."
            )

    def _read(self, name: str) -> Any:
        return json.loads((self.folder / name).read_bytes())

    def _write_table(
        self, name: str, columns: Mapping[str, Any], metadata: Mapping[str, str] | None = None
    ) -> None:
        make_folder((self.folder / name).parent)
        with drafted(self.folder / name) as draft:
            _parquet().write_table(sdk("pyarrow", EXTRA).table(columns, metadata=metadata), draft)


def _parquet() -> Any:
    return sdk("pyarrow.parquet", EXTRA)


def _place(number: int) -> dict[str, int]:
    return {"chunk_index": number // FILES_IN_CHUNK, "file_index": number % FILES_IN_CHUNK}


def _column(values: Array) -> Any:
    if values.ndim == 1:
        return values
    return sdk("pyarrow", EXTRA).FixedSizeListArray.from_arrays(values.ravel(), values.shape[1])


def _entry(
    episode: Episode, number: int, first: int, stats: Mapping[str, Statistics]
) -> dict[str, list[Any]]:
    """An episode's row in `meta/episodes`, which says where its frames are."""
    length, videos = len(episode.states), [f"videos/{CAMERA_PREFIX}{name}" for name in episode.videos]
    row = {"episode_index": number, "tasks": [episode.task], "length": length}
    row |= {"dataset_from_index": first, "dataset_to_index": first + length}
    for part in ("data", "meta/episodes", *videos):
        row |= {f"{part}/{key}": value for key, value in _place(number).items()}
    for video in videos:
        row |= {f"{video}/from_timestamp": 0.0, f"{video}/to_timestamp": length / episode.fps}
    row |= {f"stats/{key}/{name}": value for key in stats for name, value in stats[key].items()}
    return {key: [value] for key, value in row.items()}


def _empty_info(episode: Episode) -> dict[str, Any]:
    return {
        "codebase_version": "v3.0",
        "robot_type": episode.robot,
        "fps": episode.fps,
        "total_episodes": 0,
        "total_frames": 0,
        "chunks_size": FILES_IN_CHUNK,
        "data_path": DATA,
        "video_path": VIDEOS,
        "features": _features(episode),
    }


def _features(episode: Episode) -> dict[str, Any]:
    motors = {"dtype": "float32", "shape": [len(episode.names)], "names": episode.names}
    features: dict[str, Any] = {"action": motors, "observation.state": motors}
    for name, video in episode.videos.items():
        facts = {"height": video.height, "width": video.width, "channels": 3, "fps": episode.fps}
        coding = {"codec": CODEC, "pix_fmt": PIXEL_FORMAT, "is_depth_map": False}
        features[CAMERA_PREFIX + name] = {
            "dtype": "video",
            "shape": [video.height, video.width, 3],
            "names": ["height", "width", "channels"],
            "info": {f"video.{key}": value for key, value in (facts | coding).items()} | {"has_audio": False},
        }
    features["timestamp"] = {"dtype": "float32", "shape": [1], "names": None}
    for key in ("frame_index", "episode_index", "index", "task_index"):
        features[key] = {"dtype": "int64", "shape": [1], "names": None}
    return features
