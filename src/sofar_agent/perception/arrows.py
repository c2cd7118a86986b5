"""Close views of an object with a large, labelled arrow for each of its directions."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from PIL import Image, ImageDraw

from sofar_agent.perception.pictures import close_up, colour, draw_arrow, ranked_views
from sofar_agent.perception.sheets import Labels, side_by_side
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array, unit
from sofar_agent.spatial.scene_graph import Body

MARGIN = 2.2
ARROW_PX, WIDTH_PX, RING_PX = 95, 9, 15
END_ON_SINE = 0.3
"""Nearer to the line of sight than this, an arrow would point somewhere misleading in the picture."""
VIEWS_TRIED = 4
SAME_WAY_COSINE = 0.98


def arrows(frames: Sequence[Frame], body: Body, vectors: Mapping[str, Array]) -> Image.Image:
    """Two views side by side. `vectors` holds each label's unit direction in the world."""
    vectors = merged(vectors)
    views = _telling_views(frames, body, np.array(list(vectors.values())))
    return side_by_side([_drawn_in(frame, body, vectors) for frame in views])


def merged(vectors: Mapping[str, Array]) -> dict[str, Array]:
    """Directions that point the same way share a label, since one arrow would hide the other."""
    texts: dict[str, list[str]] = {}
    for text, vector in vectors.items():
        first = next((other for other in texts if vectors[other] @ vector > SAME_WAY_COSINE), text)
        texts.setdefault(first, []).append(text)
    return {", ".join(words): vectors[first] for first, words in texts.items()}


def _telling_views(frames: Sequence[Frame], body: Body, vectors: Array) -> Sequence[Frame]:
    """The best pair of views in which every arrow is seen from the side at least once."""
    ranked = ranked_views(frames, body.points)[:VIEWS_TRIED]

    def worst_sine(pair: Sequence[Frame]) -> float:
        sines = [np.linalg.norm(np.cross(vectors, _sight_line(frame, body)), axis=1) for frame in pair]
        return min(float(np.max(sines, axis=0).min()), 2 * END_ON_SINE)

    return max(combinations(ranked, 2), key=worst_sine, default=ranked)


def _sight_line(frame: Frame, body: Body) -> Array:
    return unit(body.shape.center - frame.camera_to_world[:3, 3])


def _drawn_in(frame: Frame, body: Body, vectors: Mapping[str, Array]) -> Image.Image:
    image, to_crop = close_up(frame, body.shape.vertices, MARGIN)
    draw, labels, sight = ImageDraw.Draw(image), Labels(image), _sight_line(frame, body)
    for index, (text, vector) in enumerate(vectors.items()):
        reach_m, ink = body.shape.extent(vector), colour(index)
        ends = body.shape.center + np.outer([0.85 * reach_m, reach_m + 0.01], vector)
        tail, onward = frame.project(ends)[0] @ to_crop[:, :2].T + to_crop[:, 2]
        if np.linalg.norm(np.cross(vector, sight)) > END_ON_SINE:
            way = unit(onward - tail)
            draw_arrow(draw, tail, tail + ARROW_PX * way, ink, width=WIDTH_PX)
            labels.add(tail + ARROW_PX * way, text, ink, way)
        elif vector @ sight < 0:
            draw.circle(tail.tolist(), RING_PX, outline=ink, width=6)
            labels.add(tail + np.array([0, RING_PX]), f"{text}: at the camera", ink, np.array([0, 1]))
        else:
            labels.add(np.array([0, image.height]), f"{text}: the far side", ink)
    labels.draw()
    return image
