"""Tools that look. They change nothing on the table, though the arm may move to see better."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from sofar_agent.errors import TaskError
from sofar_agent.perception import pictures
from sofar_agent.perception.photo.phrases import read_phrase
from sofar_agent.scene.arguments import Arguments, ObjectRef, Phrase
from sofar_agent.scene.grounder import Match
from sofar_agent.scene.picture.grounder import PhotoFinder
from sofar_agent.scene.picture.proposer import PhotoSight
from sofar_agent.skills.place.planning import part_points
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.shapes import Shape
from sofar_agent.tools.base import Tool, Toolbox, rounded

MAX_EDGES = 30


class DetectArguments(Arguments):
    phrases: list[Phrase] = Field(
        max_length=20, description="Names such as 'red mug' or 'leftmost can'. Empty lists every object."
    )


class SeenObject(BaseModel):
    id: int
    phrase: str | None
    center: list[float] | None
    """This and the size are left out where a picture has no depth."""
    size: list[float] | None
    box_xyxy: list[int] | None = None


class Unresolved(BaseModel):
    phrase: str
    ids: list[int]
    advice: str


class Detections(BaseModel):
    objects: list[SeenObject]
    missing: list[Unresolved]
    ambiguous: list[Unresolved]


def _detect(box: Toolbox, arguments: DetectArguments) -> Detections:
    sight = box.cell.sight
    sight.look()
    if arguments.phrases:
        box.cell.log.note(f"Finding: {', '.join(arguments.phrases)}")
    matches = box.cell.find(arguments.phrases)
    box.cell.log.picture("The scene, with each object's id", sight.marked())
    if not arguments.phrases:
        return Detections(objects=[_seen(box, key) for key in sight.graph().bodies], missing=[], ambiguous=[])
    result = Detections(objects=[], missing=[], ambiguous=[])
    for match in matches:
        if len(match.ids) > 1 and read_phrase(match.phrase).plural:
            result.objects += [_seen(box, key, match.phrase) for key in match.ids]
            continue
        try:
            result.objects.append(_seen(box, match.one(sight.listing()), match.phrase))
        except TaskError as error:
            ids = list(match.ids) if match.guess is None else [match.guess]
            (result.ambiguous if ids else result.missing).append(
                Unresolved(phrase=match.phrase, ids=ids, advice=str(error))
            )
    return result


def _seen(box: Toolbox, key: int, phrase: str | None = None) -> SeenObject:
    sight, track = box.cell.sight, box.cell.sight.track(key)
    center, size = _lengths(box, key, track.body.shape)
    pixels = sight.file_box(key) if isinstance(sight, PhotoSight) else None
    return SeenObject(id=key, phrase=phrase or track.name, center=center, size=size, box_xyxy=pixels)


def _has_lengths(box: Toolbox, key: int) -> bool:
    return not isinstance(box.cell.sight, PhotoSight) or box.cell.sight.is_measured(key)


def _lengths(box: Toolbox, key: int, shape: Shape) -> tuple[list[float] | None, list[float] | None]:
    return (rounded(shape.center), rounded(shape.size)) if _has_lengths(box, key) else (None, None)


def resolve(box: Toolbox, references: Sequence[ObjectRef]) -> list[int]:
    """Each reference's id. Those without one are found by name, together."""
    sight = box.cell.sight
    sight.graph()
    picked = iter(box.cell.finder.accept([(r.id, r.name) for r in references if r.id is not None]))
    phrases = list(dict.fromkeys(reference.name for reference in references if reference.id is None))
    found: dict[str | None, int] = {}
    if phrases:
        result = box.run(DETECT_OBJECTS, DetectArguments(phrases=phrases))
        for miss in (*result.missing, *result.ambiguous):
            doubt = miss.ids[0] if len(miss.ids) == 1 else None
            Match(miss.phrase, () if doubt else tuple(miss.ids), doubt).one(sight.listing())
        for phrase in phrases:
            keys = tuple(seen.id for seen in result.objects if seen.phrase == phrase)
            found[phrase] = Match(phrase, keys).one(sight.listing())
    return [found[reference.name] if reference.id is None else next(picked) for reference in references]


class SegmentArguments(Arguments):
    object: ObjectRef
    part: Phrase | None = Field(
        default=None, description="Such as 'handle'. Leave it out for the whole object."
    )


class Segment(BaseModel):
    id: int
    part: str | None
    points: int
    center: list[float] | None
    size: list[float] | None


def _segment(box: Toolbox, arguments: SegmentArguments) -> Segment:
    (key,) = resolve(box, [arguments.object])
    box.cell.sight.inspect(key)
    track = box.cell.sight.track(key)
    points = track.cloud.points if arguments.part is None else _part(box, key, arguments.part)
    shape = track.body.shape if arguments.part is None else Shape.of(points)
    what = f"The {track.label}" + (f"'s {arguments.part}" if arguments.part else "")
    box.cell.log.picture(f"{what}, with its mask", pictures.masked(track.frames, track.body, points))
    center, size = _lengths(box, key, shape)
    return Segment(id=key, part=arguments.part, points=len(points), center=center, size=size)


def _part(box: Toolbox, key: int, part: str) -> Array:
    cell = box.cell
    if isinstance(cell.finder, PhotoFinder):
        return cell.sight.track(cell.finder.part(key, part).one(cell.sight.listing())).cloud.points
    return part_points(cell, key, part)


class OrientArguments(Arguments):
    object: ObjectRef
    phrases: list[Phrase] = Field(
        min_length=1, max_length=8, description="Such as 'top', 'handle', 'pour out'."
    )


class Bearing(BaseModel):
    vector: list[float]
    confidence: float
    sure: bool
    equally_right: list[list[float]] | None = None


class Orientations(BaseModel):
    id: int
    directions: dict[str, Bearing]


def _orient(box: Toolbox, arguments: OrientArguments) -> Orientations:
    (key,) = resolve(box, [arguments.object])
    cell, track = box.cell, box.cell.sight.track(key)
    cell.sight.inspect(key)
    cell.log.note(f"Finding the {track.label}'s {' and '.join(arguments.phrases)}")
    found = cell.bearings.seek(key, arguments.phrases)
    vectors = {
        phrase + ("" if direction.sure else "?"): direction.vector for phrase, direction in found.items()
    }
    cell.log.picture(
        f"Directions of the {track.label}, in two views", pictures.arrows(track.frames, track.body, vectors)
    )
    directions = {
        phrase: Bearing(
            vector=rounded(direction.vector, 2),
            confidence=round(direction.confidence, 2),
            sure=direction.sure,
            equally_right=[rounded(other, 2) for other in direction.equivalents] or None,
        )
        for phrase, direction in found.items()
    }
    return Orientations(id=key, directions=directions)


class GraphArguments(Arguments):
    ids: list[int] = Field(
        default_factory=list, max_length=50, description="Only these objects. Empty for all."
    )


class Node(SeenObject):
    directions: dict[str, list[float]]


class Link(BaseModel):
    source: int
    target: int
    translation: list[float]
    size_ratio: float
    on: bool
    inside: bool


class Graph(BaseModel):
    nodes: list[Node]
    edges: list[Link]
    front: list[float]
    right: list[float]


def _graph(box: Toolbox, arguments: GraphArguments) -> Graph:
    sight = box.cell.sight
    graph = sight.graph()
    tracks = [sight.track(key) for key in arguments.ids or graph.bodies]
    nodes = [
        Node(
            **_seen(box, track.id).model_dump(),
            directions={phrase: rounded(known.vector, 2) for phrase, known in track.directions.items()},
        )
        for track in tracks
    ]
    measured = [track.id for track in tracks if _has_lengths(box, track.id)]
    edges = [e for e in graph.edges(measured) if e.source < e.target or e.on or e.inside]
    # A crowded table has hundreds of pairs. Those that touch or lie near are the ones that matter.
    edges.sort(key=lambda edge: (not (edge.on or edge.inside), float(edge.translation @ edge.translation)))
    links = [
        Link(
            source=edge.source,
            target=edge.target,
            translation=rounded(edge.translation),
            size_ratio=round(edge.size_ratio, 2),
            on=edge.on,
            inside=edge.inside,
        )
        for edge in edges[:MAX_EDGES]
    ]
    return Graph(
        nodes=nodes, edges=links, front=rounded(graph.viewer.front, 2), right=rounded(graph.viewer.right, 2)
    )


DETECT_OBJECTS = Tool(
    "detect_objects",
    "Look at the scene and match phrases to object ids. Gives centres and sizes (longest side first) in "
    "metres, a picture with the ids drawn on it, and the phrases that are missing or ambiguous.",
    DetectArguments,
    Detections,
    _detect,
)
SEGMENT = Tool(
    "segment",
    "Look closely at one object from all round. Gives its measured centre and size, or a named part's, and a "
    "close-up picture with the mask. Use it when the scene picture is too small to tell what an object is.",
    SegmentArguments,
    Segment,
    _segment,
)
PREDICT_SEMANTIC_ORIENTATION = Tool(
    "predict_semantic_orientation",
    "Find which way an object's sides, parts or uses point now. Gives a unit vector in the world frame for "
    "each phrase, its confidence, and a picture with arrows.",
    OrientArguments,
    Orientations,
    _orient,
)
BUILD_SCENE_GRAPH = Tool(
    "build_scene_graph",
    "List objects (centre, size, known directions) and their relations (translation from source to target, "
    "size ratio, source on or inside target), with the viewer's front and right in the world frame.",
    GraphArguments,
    Graph,
    _graph,
)
