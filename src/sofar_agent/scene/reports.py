"""What the seeing tools tell their caller. Lengths are in metres, in the world frame."""

from collections.abc import Iterable, Sequence

from pydantic import BaseModel

from sofar_agent.errors import TaskError
from sofar_agent.scene.grounder import Match
from sofar_agent.scene.scene import Scene
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.shapes import Shape

MAX_EDGES = 30


def rounded(values: Iterable[float], digits: int = 3) -> list[float]:
    return [round(float(value), digits) + 0.0 for value in values]


def _lengths(scene: Scene, key: int, shape: Shape) -> dict[str, list[float] | None]:
    if not scene.proposer.is_measured(key):
        return {"center": None, "size": None}
    return {"center": rounded(shape.center), "size": rounded(shape.size)}


class SeenObject(BaseModel):
    id: int
    phrase: str | None
    center: list[float] | None
    """This and the size are left out where a picture has no depth."""
    size: list[float] | None
    box_xyxy: list[int] | None = None

    @classmethod
    def of(cls, scene: Scene, key: int, phrase: str | None = None) -> "SeenObject":
        track = scene.track(key)
        lengths = _lengths(scene, key, track.body.shape)
        return cls(id=key, phrase=phrase or track.name, box_xyxy=scene.proposer.box_xyxy(key), **lengths)


class Unresolved(BaseModel):
    phrase: str
    ids: list[int]
    advice: str


class Detections(BaseModel):
    objects: list[SeenObject]
    missing: list[Unresolved]
    ambiguous: list[Unresolved]

    @classmethod
    def of(cls, scene: Scene, matches: Sequence[Match]) -> "Detections":
        """With no matches, it lists every object."""
        listed = [] if matches else [SeenObject.of(scene, key) for key in sorted(scene.objects)]
        result = cls(objects=listed, missing=[], ambiguous=[])
        for match in matches:
            try:
                keys = match.ids if match.status == "found" else [match.one(scene)]
                result.objects += [SeenObject.of(scene, key, match.phrase) for key in keys]
            except TaskError as error:
                ids = list(match.ids) if match.guess is None else [match.guess]
                unresolved = Unresolved(phrase=match.phrase, ids=ids, advice=str(error))
                (result.ambiguous if ids else result.missing).append(unresolved)
        return result


class Segment(BaseModel):
    id: int
    part: str | None
    points: int
    center: list[float] | None
    size: list[float] | None

    @classmethod
    def of(cls, scene: Scene, key: int, part: str | None, points: int, shape: Shape) -> "Segment":
        return cls(id=key, part=part, points=points, **_lengths(scene, key, shape))


class Bearing(BaseModel):
    vector: list[float]
    confidence: float
    sure: bool
    equally_right: list[list[float]] | None = None

    @classmethod
    def of(cls, direction: Direction) -> "Bearing":
        return cls(
            vector=rounded(direction.vector, 2),
            confidence=round(direction.confidence, 2),
            sure=direction.sure,
            equally_right=[rounded(other, 2) for other in direction.equivalents] or None,
        )


class Orientations(BaseModel):
    id: int
    directions: dict[str, Bearing]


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

    @classmethod
    def of(cls, scene: Scene, keys: Sequence[int]) -> "Graph":
        """With no keys, it holds every object."""
        graph = scene.graph()
        keys = keys or list(graph.bodies)
        nodes = [
            Node(
                **SeenObject.of(scene, key).model_dump(),
                directions={
                    phrase: rounded(way.vector, 2) for phrase, way in scene.track(key).directions.items()
                },
            )
            for key in keys
        ]
        edges = graph.edges([key for key in keys if scene.proposer.is_measured(key)])
        edges = [edge for edge in edges if edge.source < edge.target or edge.on or edge.inside]
        # A crowded table has hundreds of pairs. Those that touch or lie near are the ones that matter.
        edges.sort(
            key=lambda edge: (not (edge.on or edge.inside), float(edge.translation @ edge.translation))
        )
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
        viewer = graph.viewer
        return cls(nodes=nodes, edges=links, front=rounded(viewer.front, 2), right=rounded(viewer.right, 2))
