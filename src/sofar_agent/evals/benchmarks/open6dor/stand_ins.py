"""Open6DOR tasks with stand-in objects: each keeps its layout, relation and rotation label."""

import re
import zlib
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from sofar_agent.evals.benchmarks.open6dor.configs import Config, Entry
from sofar_agent.evals.benchmarks.open6dor.labels import Directions, directions_of
from sofar_agent.evals.draws import any_of
from sofar_agent.evals.tabletop.layout import apart, is_fair
from sofar_agent.evals.tabletop.pool import Item, one_of_each_kind, surface_points
from sofar_agent.evals.tabletop.scoring import DIRECTION_RAD, FRONT_VIEWER
from sofar_agent.evals.tabletop.task import (
    Placed,
    TableTask,
    Wanted,
    sentence,
)
from sofar_agent.sim.robots.panda import WORKSPACE
from sofar_agent.spatial.poses import UP, Array, spin, transform
from sofar_agent.spatial.rotation import shortest_rotation
from sofar_agent.spatial.shapes import polygon_depth
from sofar_agent.spatial.words import SIDES

START_GAP_M = 0.015
DRAWS = 60
Y_UP = spin((1, 0, 0), np.pi / 2)
"""The benchmark's Objaverse meshes have y up. Its YCB meshes and all stand-ins have z up."""


def candidates(config: Config, items: Sequence[Item], *, too_wide: bool = False) -> list[Item]:
    """The one rule of eligibility.

    A stand-in is of the moved object's kind, has the label, fits the gripper as it starts, and can rest on a
    table in the goal pose. With `too_wide`, a task has stand-ins only if that rule leaves it out, and they
    are those that fail it by their width.
    """
    directions, words = directions_of(config), config.selected_obj_names[-1].lower().split()
    if directions is None or len(config.init_obj_pos) <= config.reference_count:
        return []
    named = [
        item for item in items if item.name.lower().split()[-1] in words or item.name.split()[:1] == words
    ]
    starts = [(item, _side_index(item, config, -1)) for item in named if _can_rest(item, directions)]
    fitting = [item for item, side in starts if _fits(item, side)]
    if not too_wide:
        return fitting
    return [] if fitting else [item for item, side in starts if _is_too_wide(item, side)]


def stage(
    entry: Entry, moved: Sequence[Item], others: Sequence[Item], name: str, seed: int, *, own_words: bool
) -> TableTask | None:
    """None if no stand-ins fit the layout and leave the goal room, or if the goal holds at the start."""
    config, rng = entry.config, np.random.default_rng([seed, zlib.crc32(entry.path.encode())])
    wanted = Wanted(config.relation, config.reference_count, directions_of(config) or ())
    order = [-1, *range(len(config.init_obj_pos) - 1)]
    for items in _draws(moved, others, len(order), rng):
        objects = tuple(_placed(item, config, index) for item, index in zip(items, order, strict=True))
        if apart(objects, START_GAP_M) and _has_room(objects, wanted):
            names = [item.name for item in items]
            originals = [config.selected_obj_names[index] for index in order]
            text = _renamed(config.instruction, originals, names) if own_words else sentence(names, wanted)
            task = TableTask(name, config.track, text, objects, wanted, seed, source=entry.path)
            return task if is_fair(task) else None
    return None


def _draws(
    moved: Sequence[Item], others: Sequence[Item], count: int, rng: np.random.Generator
) -> Iterator[list[Item]]:
    for _ in range(DRAWS):
        first = any_of(moved, rng)
        items = [first, *(item for item in one_of_each_kind(others, rng) if item.kind != first.kind)]
        if len(items) >= count:
            yield items[:count]


@lru_cache(maxsize=256)
def _sides(item: Item) -> list[Array]:
    return [*(down for down in (-UP, UP) if item.stands_on(down)), *item.steady_sides()] or [-UP]


def _rotation(config: Config, index: int) -> Array:
    is_y_up = bool(config.selected_urdfs) and "objaverse" in config.selected_urdfs[index]
    return config.pose(index)[:3, :3] @ (Y_UP.T if is_y_up else np.eye(3))


def _side_index(item: Item, config: Config, index: int) -> int:
    """The stand-in's steady side that is nearest to how the original lay."""
    return int(np.argmax(np.array(_sides(item)) @ (_rotation(config, index).T @ -UP)))


@lru_cache(maxsize=4096)
def _fits(item: Item, side: int) -> bool:
    return item.fits_gripper(_sides(item)[side])


@lru_cache(maxsize=4096)
def _is_too_wide(item: Item, side: int) -> bool:
    return item.is_too_wide(_sides(item)[side])


def _placed(item: Item, config: Config, index: int) -> Placed:
    """Only the moved object keeps its tilt. Another stands in for anything, so it rests in its usual way."""
    down = _sides(item)[_side_index(item, config, index)] if index == -1 else item.usual_side()
    turn = _rotation(config, index) @ shortest_rotation(down, -UP).T
    yaw = np.arctan2(turn[1, 0] - turn[0, 1], turn[0, 0] + turn[1, 1])
    return Placed.resting(item, down, float(yaw), config.pose(index)[:2, 3])


@lru_cache(maxsize=4096)
def _can_rest(item: Item, directions: Directions) -> bool:
    labels = {**item.model.texture_directions, **item.model.directions}
    if not all(phrase in labels for phrase, _ in directions):
        return False

    def allows(down: Array, phrase: str, heading: str) -> bool:
        elevations = np.arcsin(np.clip(labels[phrase] @ -down, -1, 1))
        wanted = {"up": np.pi / 2, "down": -np.pi / 2}.get(heading, 0.0)
        return bool(np.abs(elevations - wanted).min() < 0.75 * DIRECTION_RAD)

    return any(all(allows(down, *pair) for pair in directions) for down in _sides(item))


def _has_room(objects: tuple[Placed, ...], wanted: Wanted) -> bool:
    """The other stand-ins do not make the goal impossible."""
    moved, *others = (placed.shape for placed in objects)
    if wanted.relation is None:
        return True
    if wanted.relation == "on":
        points = transform(objects[1].mesh_to_world, surface_points(objects[1].item.model))
        deck = points[points[:, 2] > others[0].top - 0.003]
        middle = np.linalg.norm(deck[:, :2] - others[0].center[:2], axis=1).min() < 0.01
        return bool(
            middle and polygon_depth(deck[:, :2], others[0].center[:2]) > max(0.025, moved.size[1] / 3)
        )
    if wanted.relation in SIDES:
        axis = FRONT_VIEWER.axis(wanted.relation)
        spot = others[0].center + axis * (others[0].extent(axis) + moved.size[0] / 2 + 0.02)
    else:
        spot = np.mean([other.center for other in others[: wanted.references]], axis=0)
    free = all(-other.covers(spot) > moved.size[0] / 2 for other in others)
    return bool(free and WORKSPACE.contains(spot, moved.size[0] / 2))


def _renamed(text: str, originals: Sequence[str], names: Sequence[str]) -> str:
    """A name that two originals share goes to them in the order in which the sentence speaks of them."""
    queues: dict[str, list[str]] = {}
    for original, name in zip(originals, names, strict=True):
        queues.setdefault(original.lower(), []).append(name)
    turns = dict.fromkeys(queues, 0)

    def swap(match: re.Match[str]) -> str:
        key = match[0].lower()
        turns[key] += 1
        return queues[key][turns[key] - 1] if turns[key] <= len(queues[key]) else queues[key][0]

    pattern = "|".join(rf"\b{re.escape(key)}\b" for key in sorted(queues, key=len, reverse=True))
    return " ".join(re.sub(pattern, swap, text, flags=re.IGNORECASE).split())
