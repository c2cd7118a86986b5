"""Pictures of a room: each object's best crop from each side, a sheet of them with ids, and the map."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image, ImageDraw
from scipy.ndimage import binary_dilation

from sofar_agent.perception import pictures
from sofar_agent.perception.room.floor_map import SEEN_CELL_M, FloorMap
from sofar_agent.perception.room.room_tracking import RoomTracker, View
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.stances import bearing, heading, wrapped

MIN_PIXELS = 40
MARGIN = 1.25
SAME_SHARE = 0.1
SAME_SIDE_RAD = np.radians(40)
SHARP_PX = 130
"""A crop of this size shows an object's details, and a larger one little more."""
TILE_PX, TILES_ACROSS, MAX_TILES = 240, 4, 24
MAP_PX = 640


@dataclass(frozen=True, eq=False)
class Crop:
    view: View
    own: Array
    """Which of the view's points are the object's."""

    @cached_property
    def image(self) -> Array:
        """Square, with other objects painted out in the colour of the wall or floor beside them."""
        view, frame, own = self.view, self.view.frame, self.own
        mine, others = np.zeros((2, *view.solid.shape), bool)
        mine[view.solid], others[view.solid] = own, ~own
        height, width = frame.depth.shape
        hide = (
            (binary_dilation(others) & ~mine).repeat(view.stride, 0).repeat(view.stride, 1)[:height, :width]
        )
        plain = ~view.solid[:, :, None]
        fill = (frame.color[:: view.stride, :: view.stride] * plain).sum(1) / np.maximum(plain.sum(1), 1)
        color = np.where(
            hide[..., None], fill.astype(np.uint8).repeat(view.stride, 0)[:height, None], frame.color
        )
        cleared = Frame(frame.camera, color, frame.depth, frame.intrinsics, frame.camera_to_world)
        return np.asarray(pictures.close_up(cleared, view.points[own], MARGIN)[0])


@dataclass(frozen=True, eq=False)
class Shot:
    """One object in one view."""

    crop: Crop
    side_rad: float
    """The way from the object to the camera."""
    whole: float
    """The share of the object that is in the picture with nothing else in front."""
    worth: float


def best_shots(tracker: RoomTracker, before: Mapping[int, Sequence[Shot]]) -> dict[int, list[Shot]]:
    """Each object's best shot from each side, best first. One that has hardly changed keeps its crop."""
    known = {(key, shot.crop.view): shot.crop for key, some in before.items() for shot in some}
    shots: dict[int, list[Shot]] = {key: [] for key in tracker.tracks}
    samples = {key: at_most(track.cloud.points, 150) for key, track in tracker.tracks.items()}
    for view in tracker.views:
        owners = tracker.owners(view.points)
        for key in np.flatnonzero(np.bincount(owners) >= MIN_PIXELS).tolist():
            if key in shots:
                shot, old = _shot(view, owners, key, samples[key]), known.get((key, view))
                is_same = old and np.count_nonzero(old.own ^ shot.crop.own) < SAME_SHARE * old.own.sum()
                shots[key].append(replace(shot, crop=old) if old and is_same else shot)
    return {key: _one_a_side(some) for key, some in shots.items()}


def _shot(view: View, owners: Array, key: int, sample: Array) -> Shot:
    frame, lens = view.frame, view.frame.intrinsics
    pixels, depths = frame.project(sample)
    inside = np.all((pixels >= 0) & (pixels < (lens.width, lens.height)), axis=1) & (depths > 0)
    at = np.zeros(view.solid.shape, int)
    at[view.solid] = owners
    columns, rows = (pixels[inside] // view.stride).astype(int).T
    whole = np.count_nonzero(np.isin(at[rows, columns], (0, key)) | frame.exposes(sample[inside])) / len(
        sample
    )
    size_px = view.stride * np.sqrt(np.count_nonzero(owners == key))
    side_rad = float(bearing(frame.camera_to_world[:3, 3] - sample.mean(axis=0)))
    return Shot(Crop(view, owners == key), side_rad, whole, whole**4 * min(size_px / SHARP_PX, 1))


def _one_a_side(shots: list[Shot]) -> list[Shot]:
    kept: list[Shot] = []
    # Rounding lets the earlier of two like shots stay, and each new one costs a pass of the naming model.
    for shot in sorted(shots, key=lambda shot: -np.rint(2 * np.log(shot.worth + 1e-6))):
        if all(abs(wrapped(shot.side_rad - other.side_rad)) > SAME_SIDE_RAD for other in kept):
            kept.append(shot)
    return kept


def sheet(frame: Frame, crops: Mapping[int, Array]) -> Image.Image:
    """What the robot sees now, and under it every object that it has seen, with its id."""
    tiles, width = list(crops.items())[:MAX_TILES], TILE_PX * TILES_ACROSS
    ahead = Image.fromarray(frame.color)
    ahead.thumbnail((width, 2 * TILE_PX))
    image = Image.new("RGB", (width, ahead.height + TILE_PX * -(-len(tiles) // TILES_ACROSS)), "white")
    image.paste(ahead, ((width - ahead.width) // 2, 0))
    for index, (key, crop) in enumerate(tiles):
        row, column = divmod(index, TILES_ACROSS)
        pictures.draw_tile(image, crop, (TILE_PX * column, ahead.height + TILE_PX * row), TILE_PX, key)
    return image


def plan_view(
    floor: FloorMap, bodies: Mapping[int, Body], trail: Sequence[Array], route: Array
) -> Image.Image:
    """From above, with +x to the right: what was seen, the way so far in grey and the way ahead in blue."""
    obstacles, walked = floor.obstacles.data, np.array(trail)[:, :2]
    everything = np.vstack([obstacles, walked, route[:, :2]])
    low, high = everything.min(axis=0) - 0.4, everything.max(axis=0) + 0.4
    scale = MAP_PX / (high - low).max()

    def pixels(places: Array) -> Array:
        return (places[..., :2] - (low[0], high[1])) * (scale, -scale)

    image = Image.new("RGB", tuple(((high - low) * scale).astype(int).tolist()), "#d9d9d9")
    draw = ImageDraw.Draw(image)
    for places, half, ink in (
        (floor.places[floor.seen], SEEN_CELL_M * scale / 2, "white"),
        (obstacles, 1, "black"),
    ):
        for x, y in pixels(places).tolist():
            draw.rectangle((x - half, y - half, x + half, y + half), fill=ink)
    for places, ink in ((walked, "#8c8c8c"), (route, "#1b66c9")):
        draw.line(pixels(places).ravel().tolist(), fill=ink, width=3)
    for key, body in bodies.items():
        pictures.draw_tag(draw, pixels(body.shape.center).tolist(), str(key), pictures.colour(key - 1))
    nose = 0.35 * heading(route[-1, 2])
    pictures.draw_arrow(draw, pixels(route[-1, :2] - nose), pixels(route[-1, :2] + nose), "#1b66c9")
    return image
