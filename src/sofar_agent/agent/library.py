"""`perceive`, `orient` and `teach`, which need no robot or planner. A model is loaded once in a process."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from sofar_agent.agent.assembly import picture_cell
from sofar_agent.agent.endpoint import connect
from sofar_agent.agent.perceiving import Perception, describe_picture
from sofar_agent.agent.settings import load_settings
from sofar_agent.agent.wiring import build_models, build_orientation_model, require_lessons, with_pictures
from sofar_agent.control.gate import Gate
from sofar_agent.errors import InputError
from sofar_agent.memory.run_log import Progress, RunLog
from sofar_agent.perception.orientation.lessons.clouds import teach_cloud
from sofar_agent.perception.photo.reading import CameraSource, Source
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import Array

MAX_PHRASES, MAX_PHRASE_CHARS = 50, 120


def perceive(
    color: Source,
    depth: Source | None = None,
    camera: CameraSource | None = None,
    *,
    find: str | Sequence[str] = (),
    orient: str | Sequence[str] = (),
    progress: Progress | None = None,
    **settings: Any,
) -> Perception:
    """Find named objects in a photo or an RGB-D frame, with their places, sizes and directions.

    Args:
        color: A picture's path, or an (H, W, 3) uint8 array in RGB order.
        depth: A path, or an (H, W) array aligned with it. Integers are millimetres and floats are metres.
        camera: A camera file's path, a dictionary with that file's keys, or a 3x3 matrix.
        find: Phrases such as "the left mug". With none, it lists whatever stands out.
        orient: Directions to find for each object, such as "handle".
        progress: Hears a stage and a line of text as the work goes on.
        settings: Any of the settings, such as `detector` or `model`.

    Raises:
        InputError: If an input or a setting cannot be used. The message names it.
    """
    phrases, directions = _checked(find), _checked(orient)
    chosen = load_settings(**settings)
    gate, log = Gate(), RunLog(progress, secret=chosen.key)
    models = build_models(chosen, connect(chosen) if chosen.uses_vlm else None, gate, log)
    cell = picture_cell((color, depth, camera), chosen, models, gate, log)
    return describe_picture(cell.perceiver, phrases, directions)


def orient(
    points: ArrayLike,
    phrases: str | Sequence[str],
    *,
    name: str | None = None,
    colors: ArrayLike | None = None,
    **settings: Any,
) -> dict[str, Direction]:
    """Find which way the parts of one object point, in the frame of its points.

    Args:
        points: (N, 3) points of the object's surface, in metres.
        phrases: Sides, parts or uses, such as "top", "handle" or "pour out".
        name: What the object is, if that is known.
        colors: (N, 3) uint8 colours of the points. They tell labels, faces and the like.
        settings: Any of the settings, such as `checkpoint`.

    Returns:
        For each phrase a `Direction`, with its unit `vector`, its `confidence` and whether it is `sure`.
    """
    phrases, (cloud, tints) = _checked(phrases), _measured(points, colors)
    chosen = load_settings(**settings)
    model = with_pictures(build_orientation_model(chosen), chosen)
    return dict(zip(phrases, model.predict(cloud, phrases, colors=tints, name=name), strict=True))


def teach(
    points: ArrayLike,
    phrase: str,
    vector: ArrayLike,
    *,
    name: str | None = None,
    colors: ArrayLike | None = None,
    **settings: Any,
) -> None:
    """Teach which way one part of an object points. It is kept, for that object and those like it.

    Args:
        points: (N, 3) points of the object's surface, in metres.
        phrase: Any words for the direction, such as "head" or "business end".
        vector: The direction, in the frame of the points.
        name: What the object is, if that is known.
        colors: (N, 3) uint8 colours of the points, by which it is known again far better.
        settings: Any of the settings, such as `lessons`, the folder in which it is kept.
    """
    (phrase,), (cloud, tints), way = _checked([phrase]), _measured(points, colors), np.asarray(vector)
    if way.dtype.kind not in "iuf":
        raise InputError("`vector` must be three numbers, such as (1, 0, 0).")
    teach_cloud(require_lessons(load_settings(**settings)), cloud, phrase, way.astype(float), tints, name)


def _measured(points: ArrayLike, colors: ArrayLike | None) -> tuple[Array, Array | None]:
    """The finite points of a cloud, and their colours."""
    cloud = np.asarray(points)
    if cloud.ndim != 2 or cloud.shape[1] != 3 or cloud.dtype.kind not in "iuf":
        raise InputError(f"`points` must be an (N, 3) array of numbers, and has shape {cloud.shape}.")
    tints = None if colors is None else np.asarray(colors)
    if tints is not None and tints.shape != cloud.shape:
        raise InputError(
            f"`colors` has shape {tints.shape}, and `points` {cloud.shape}. Give one for each point."
        )
    measured = np.isfinite(cloud).all(axis=1)
    return cloud[measured].astype(float), None if tints is None else tints[measured]


def _checked(given: str | Sequence[str]) -> list[str]:
    """The distinct phrases. A single string is one phrase."""
    phrases = list(dict.fromkeys([given] if isinstance(given, str) else given))
    if len(phrases) > MAX_PHRASES:
        raise InputError(
            f"That is {len(phrases)} phrases, over the limit of {MAX_PHRASES}. Ask in several runs."
        )
    for text in phrases:
        if not (
            isinstance(text, str)
            and any(map(str.isalnum, text))
            and text.isprintable()
            and len(text) <= MAX_PHRASE_CHARS
        ):
            raise InputError(
                f"A phrase is one line of 1 to {MAX_PHRASE_CHARS} characters, such as 'red mug'."
            )
    return phrases
