"""Which way up a box is, from the large print on a broad face: it reads best when it is upright."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array, unit
from sofar_agent.spatial.shapes import Shape

Legibility = Callable[[Array], float]
"""How surely a reader makes out words in a picture, as a log-likelihood."""

FACE_PX = 256
BLUR_PX = 1.6
"""Small print often runs sideways, so only the headline is left legible."""
MARGIN = 1.25
MIN_FACING, MIN_SEEN_SHARE = 0.35, 0.8
LEGIBLE, LEAD_OVER_SIDEWAYS, LEAD_OVER_INVERTED = -6.0, 0.5, 4.0
"""A word on its side can still be read, a little less surely. Upside down it cannot."""
GREY = 128


def printed_top(shape: Shape, frames: Sequence[Frame], legibility: Legibility) -> Array | None:
    """The top of the lettering, or None if no broad face that was seen reads clearly one way."""
    axes = shape.box[0]
    faces = [(normal, _face(shape, axes[0], normal, frames)) for normal in (axes[2], -axes[2])]
    seen = [(normal, picture) for normal, picture in faces if picture is not None]
    # The front is usually the more colourful.
    for normal, picture in sorted(seen, key=lambda face: -np.ptp(face[1], axis=2).mean()):
        scores = np.array([legibility(np.rot90(picture, turns).copy()) for turns in range(4)])
        best, one_side, inverted, other_side = np.roll(scores, -scores.argmax())
        if best > max(LEGIBLE, max(one_side, other_side) + LEAD_OVER_SIDEWAYS, inverted + LEAD_OVER_INVERTED):
            right = np.cross(axes[0], normal)
            return (axes[0], right, -axes[0], -right)[int(scores.argmax())]
    return None


def _face(shape: Shape, up: Array, normal: Array, frames: Sequence[Frame]) -> Array | None:
    """One face as if seen squarely, from the frame that is nearest to that."""
    right, middle = np.cross(up, normal), shape.center + normal * shape.extent(normal)
    steps = np.linspace(-0.5, 0.5, FACE_PX) * MARGIN * shape.size[0]
    across, down = np.meshgrid(steps, steps)
    inside = (np.abs(across) < shape.extent(right)) & (np.abs(down) < shape.extent(up))
    points = middle + across[inside, None] * right - down[inside, None] * up

    def worth(frame: Frame) -> float:
        to_eye = frame.camera_to_world[:3, 3] - middle
        facing = float(unit(to_eye) @ normal)
        whole = facing > MIN_FACING and frame.exposes(points[::50] + 0.002 * normal).mean() > MIN_SEEN_SHARE
        return facing * frame.intrinsics.fx / float(np.linalg.norm(to_eye)) if whole else 0.0

    frame = max(frames, key=worth)
    if worth(frame) == 0:
        return None
    picture, pixels = np.full((FACE_PX, FACE_PX, 3), GREY, np.uint8), frame.project(points)[0][:, ::-1].T
    for channel in range(3):
        picture[inside, channel] = map_coordinates(frame.color[..., channel], pixels, order=1)
    return gaussian_filter(picture, (BLUR_PX, BLUR_PX, 0))
