"""A data set on disk: shards of labelled clouds, for PointSO, and of described views, for the scorer."""

import json
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from pydantic import BaseModel

from sofar_agent.errors import InputError
from sofar_agent.evals.datasets.corruptions import radius_of
from sofar_agent.evals.datasets.labelled import Labelled, Source
from sofar_agent.files import make_folder, read_document, write_whole
from sofar_agent.outputs import refuse_to_replace
from sofar_agent.perception.orientation.scorer.checkpoint import FORMAT_VERSION
from sofar_agent.perception.orientation.scorer.descriptors import describe
from sofar_agent.spatial.poses import Array
from sofar_agent.training.orientation.augment import as_seen, reproportioned

MANIFEST = "dataset.json"
SHARD_OBJECTS = 100
VALIDATION_SHARE = 0.05
REPROPORTIONED_SHARE, BOXY_SHARE = 0.65, 0.3
"""How many views change their proportions. Things that are labelled by their faces do so less."""
EVERYDAY = (
    *("mug", "cup", "stacking_cup", "teacup", "bowl", "plate", "pitcher", "teapot", "pan", "fork", "knife"),
    *("spoon", "spatula", "bottle", "squeeze_bottle", "spray_bottle", "jar", "can", "box", "flat_box", "tin"),
    *("hammer", "screwdriver", "wrench", "scissors", "drill", "spring_clamp", "marker", "pen", "shoe"),
    *("apple", "banana", "toy_car", "toy_truck", "toy_airplane", "toy_animal", "toy_brick", "teddy_bear"),
)
"""Families that a robot meets most, and which a data set holds twice as many of."""


class Manifest(BaseModel):
    format_version: int = FORMAT_VERSION
    source: str
    objects: int
    views: int
    seed: int

    @property
    def shards(self) -> int:
        return -(-self.objects // SHARD_OBJECTS)


def build_dataset(source: Source, manifest: Manifest, folder: Path, workers: int = 1) -> Iterator[int]:
    """Write clouds and described views, yielding how many objects are done."""
    return write_shards(_ShardWriter(source, manifest, folder), manifest, folder, workers)


def write_shards(
    writer: Callable[[int], int], manifest: Manifest, folder: Path, workers: int
) -> Iterator[int]:
    """Yields how many objects are done. Whole shards are kept, so an interrupted build carries on."""
    path = folder / MANIFEST
    if path.exists() and read_document(path, Manifest) != manifest:
        raise InputError(f"{folder} holds a different data set. Choose another --out, or delete it.")
    if not path.exists():
        shards = range(manifest.shards)
        refuse_to_replace(folder, (f"{shard:05}.{end}" for shard in shards for end in ("json", "npy", "npz")))
    make_folder(folder)
    write_whole(path, manifest.model_dump_json(indent=1))
    if workers == 1:
        yield from map(writer, range(manifest.shards))
        return
    with ProcessPoolExecutor(workers, get_context("spawn"), _adopt, (writer,)) as pool:
        yield from pool.map(_write_adopted, range(manifest.shards))


@dataclass(frozen=True)
class _ShardWriter:
    source: Source
    manifest: Manifest
    folder: Path

    def __call__(self, shard: int) -> int:
        end = min((shard + 1) * SHARD_OBJECTS, self.manifest.objects)
        listing = self.folder / f"{shard:05}.json"
        if listing.exists():
            return end
        rows, clouds, views, maps = [], [], [], []
        for index in range(shard * SHARD_OBJECTS, end):
            item, rng = self.source[index], np.random.default_rng([self.manifest.seed, index])
            cloud = rng.permutation(item.cloud)
            cloud[:, :3] = (cloud[:, :3] - cloud[:, :3].mean(axis=0)) / radius_of(cloud)
            # Stretching could make another face the largest.
            stretch = not any("est " in phrase for phrase in item.directions)
            for _ in range(self.manifest.views):
                varied = item.generated and rng.random() < (REPROPORTIONED_SHARE if stretch else BOXY_SHARE)
                points = reproportioned(cloud[:, :3], rng) if varied else cloud[:, :3]
                seen, label_map = as_seen(points, rng, stretch=stretch)
                views.append(describe(seen, rng))
                maps.append(label_map)
            clouds.append(cloud.astype(np.float16))
            directions = {phrase: vectors.tolist() for phrase, vectors in item.directions.items()}
            rows.append(
                {"family": item.family, "name": item.name, "points": len(cloud), "directions": directions}
            )
        np.save(listing.with_suffix(".npy"), np.concatenate(clouds))
        np.savez(
            listing.with_suffix(".npz"),
            features=np.array([view.features for view in views], np.float16),
            axes=np.array([view.axes for view in views], np.float32),
            label_maps=np.array(maps, np.float32),
        )
        write_whole(listing, json.dumps(rows))
        return end


_adopted: list[Callable[[int], int]] = []


def _adopt(writer: Callable[[int], int]) -> None:
    """A worker is sent the source once, because a list of rows can be large."""
    _adopted.append(writer)


def _write_adopted(shard: int) -> int:
    return _adopted[0](shard)


class Dataset:
    """A built data set, as a `Source`. Clouds stay on disk until they are asked for."""

    def __init__(self, folder: Path) -> None:
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} is not a data set. Build one with `sofar data orientation`.")
        self.folder = folder
        self.manifest = read_document(folder / MANIFEST, Manifest)
        if self.manifest.format_version != FORMAT_VERSION:
            raise InputError(f"{folder} was built by another release. Build it again.")
        self.families: list[str] = []
        self.names: list[str | None] = []
        self.labels: list[dict[str, Array]] = []
        self._spans: list[slice] = []
        try:
            for shard in range(self.manifest.shards):
                self._read_listing(folder / f"{shard:05}.json")
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise self._damaged(error) from error

    def _read_listing(self, path: Path) -> None:
        start = 0
        for row in json.loads(path.read_bytes()):
            self.families.append(row["family"])
            self.names.append(row["name"])
            self.labels.append({phrase: np.array(v, float) for phrase, v in row["directions"].items()})
            self._spans.append(slice(start, start + row["points"]))
            start += row["points"]

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> Labelled:
        try:
            clouds = np.load(self.folder / f"{index // SHARD_OBJECTS:05}.npy", mmap_mode="r")
        except (OSError, ValueError, EOFError) as error:
            raise self._damaged(error) from error
        cloud = np.array(clouds[self._spans[index]], float)
        return Labelled(self.families[index], self.names[index], cloud, self.labels[index])

    def views(self) -> Iterator[tuple[Array, Array, Array]]:
        """Each shard's features, axes and label maps. An object's views are consecutive."""
        for shard in range(self.manifest.shards):
            try:
                with np.load(self.folder / f"{shard:05}.npz") as stored:
                    yield stored["features"], stored["axes"], stored["label_maps"]
            except (OSError, ValueError, EOFError, KeyError, BadZipFile) as error:
                raise self._damaged(error) from error

    def _damaged(self, error: Exception) -> InputError:
        return InputError(
            f"The data set {self.folder} is unfinished or damaged ({error}). "
            "Run the `sofar data orientation` command that began it again."
        )


def held_out(count: int) -> Array:
    """Which of `count` objects are for validation. The choice never changes."""
    mask = np.zeros(count, bool)
    mask[np.random.default_rng(0).permutation(count)[: max(1, round(count * VALIDATION_SHARE))]] = True
    return mask
