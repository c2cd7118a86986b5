"""What `sofar perceive` reports: the named objects of one picture, in the frame that the user reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from PIL import Image

from sofar_agent.perception.photo import drawing
from sofar_agent.perception.photo.phrases import read_phrase
from sofar_agent.perception.photo.planes import point_map
from sofar_agent.scene.picture.proposer import PhotoSight
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import UP, Array, transform

MAX_LINKED, DIGITS = 40, 4


@dataclass(frozen=True)
class Pointing:
    vector: list[float]
    confidence: float
    sure: bool


@dataclass(frozen=True)
class Seen:
    id: int
    phrase: str | None
    box_xyxy: list[int]
    directions: dict[str, Pointing]
    center: list[float] | None = None
    """This and the rest are None where there is no depth."""
    size: list[float] | None = None
    median: list[float] | None = None
    """The median point of the surface that the camera sees."""
    bottom_m: float | None = None
    top_m: float | None = None


@dataclass(frozen=True)
class Link:
    source: int
    target: int
    translation: list[float]
    size_ratio: float
    on: bool
    inside: bool


@dataclass(frozen=True)
class Surface:
    height_m: float
    center: list[float]
    size: list[float]


@dataclass(frozen=True)
class Perception:
    frame: str
    has_lengths: bool
    objects: list[Seen]
    missing: list[str]
    unsure: list[Seen]
    """For some of the missing phrases: what might be meant after all."""
    ambiguous: list[str]
    """Phrases in the singular that several objects answer to. All are listed, best first."""
    notes: list[str]
    edges: list[Link] = field(default_factory=list)
    supports: list[Surface] = field(default_factory=list)
    up: list[float] | None = None
    camera_height_m: float | None = None
    """Heights are the world's z. Without a world frame they start at the lowest level surface in view."""


def perceive(
    cell: Workcell, phrases: Sequence[str], orient: Sequence[str] = ()
) -> tuple[Perception, Image.Image]:
    """The scene and its picture. With no phrases, it lists whatever stands out."""
    sight = cell.sight
    assert isinstance(sight, PhotoSight)
    matches = cell.find(list(dict.fromkeys(phrases)) or ["things"])
    found = [(key, match.phrase if phrases else None) for match in matches for key in match.ids]
    ways = {key: cell.bearings.seek(key, orient) for key in dict(found)}
    lost = [match for match in matches if phrases and not match.ids]
    scene = Perception(
        frame=sight.output_frame,
        has_lengths=sight.has_lengths,
        objects=[_seen(sight, key, phrase, ways[key]) for key, phrase in found],
        missing=[match.phrase for match in lost],
        unsure=[_seen(sight, m.guess, m.phrase, {}) for m in lost if m.guess is not None],
        ambiguous=[m.phrase for m in matches if len(m.ids) > 1 and not read_phrase(m.phrase).plural],
        notes=list(sight.photo.notes),
    )
    return _with_lengths(scene, sight) if sight.has_lengths else scene, _picture(sight, scene, ways)


def cloud_of(cell: Workcell) -> tuple[Array, Array]:
    """Every measured point in the output frame, and its colour."""
    sight = cell.sight
    assert isinstance(sight, PhotoSight)
    frame = sight.layout.frame
    local = point_map(frame.depth, frame.intrinsics)[frame.depth > 0]
    return sight.output_points(transform(frame.camera_to_world, local)), frame.color[frame.depth > 0]


def _seen(sight: PhotoSight, key: int, phrase: str | None, ways: dict[str, Direction]) -> Seen:
    directions = {
        text: Pointing(_plain(sight.output_vectors(way.vector)), round(way.confidence, 3), bool(way.sure))
        for text, way in ways.items()
    }
    seen = Seen(key, phrase, sight.file_box(key), directions)
    if not sight.is_measured(key):
        return seen
    frame, body = sight.layout.frame, sight.track(key).body
    shape = body.shape
    local = point_map(frame.depth, frame.intrinsics)[sight.regions[key].mask & (frame.depth > 0)]
    return replace(
        seen,
        center=_plain(sight.output_points(body.center_of_mass if len(body.hidden) else shape.center)),
        size=_plain(shape.size),
        median=_plain(np.median(sight.output_points(transform(frame.camera_to_world, local)), axis=0)),
        bottom_m=round(shape.bottom, DIGITS) + 0.0,
        top_m=round(shape.top, DIGITS) + 0.0,
    )


def _with_lengths(scene: Perception, sight: PhotoSight) -> Perception:
    graph = sight.graph()
    keys = list(dict.fromkeys(seen.id for seen in scene.objects if seen.center))[:MAX_LINKED]
    graph = replace(graph, bodies={key: graph.bodies[key] for key in keys})
    edges = [
        Link(
            e.source,
            e.target,
            _plain(sight.output_vectors(e.translation)),
            round(e.size_ratio, 2),
            bool(e.on),
            e.inside,
        )
        for e in graph.edges(keys)
    ]
    supports = [
        Surface(
            round(one.z_m, DIGITS) + 0.0,
            _plain(sight.output_points(one.outline.center)),
            _plain(one.outline.size[:2]),
        )
        for one in sight.layout.supports
    ]
    holes = [
        f"Object {seen.id} has no depth, so its lengths are unknown."
        for seen in scene.objects
        if not seen.center
    ]
    height_m = float(sight.layout.frame.camera_to_world[2, 3])
    return replace(
        scene,
        edges=edges,
        supports=supports,
        up=_plain(sight.output_vectors(UP)),
        camera_height_m=round(height_m, DIGITS) if supports or scene.frame == "world" else None,
        notes=[*scene.notes, *dict.fromkeys(holes)],
    )


def _picture(sight: PhotoSight, scene: Perception, ways: dict[int, dict[str, Direction]]) -> Image.Image:
    labels = {seen.id: f"{seen.id} {seen.phrase}?" for seen in scene.unsure}
    labels |= {seen.id: f"{seen.id} {seen.phrase or ''}".strip() for seen in reversed(scene.objects)}
    arrows = [
        arrow
        for key, directions in ways.items()
        for arrow in drawing.arrows(sight.layout.frame, key, sight.track(key).body, directions)
    ]
    regions = {key: sight.regions[key] for key in labels}
    return drawing.marked(sight.photo.color, regions, labels, drawing.TINT, arrows)


def _plain(values: Array) -> list[float]:
    return (values.astype(float).round(DIGITS) + 0.0).tolist()
