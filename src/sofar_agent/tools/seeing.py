"""Tools that look. They change nothing on the table, though the arm may move to see better."""

from pydantic import Field

from sofar_agent.scene.arguments import Arguments, ObjectRef, Phrase
from sofar_agent.scene.reports import Detections, Graph, Orientations, Segment
from sofar_agent.tools.base import Tool, Toolbox


class DetectArguments(Arguments):
    phrases: list[Phrase] = Field(
        max_length=20, description="Names such as 'red mug' or 'leftmost can'. Empty lists every object."
    )


def _detect(box: Toolbox, arguments: DetectArguments) -> Detections:
    return Detections.of(box.cell.scene, box.cell.perceiver.detect(arguments.phrases))


class SegmentArguments(Arguments):
    object: ObjectRef
    part: Phrase | None = Field(
        default=None, description="Such as 'handle'. Leave it out for the whole object."
    )


def _segment(box: Toolbox, arguments: SegmentArguments) -> Segment:
    return box.cell.perceiver.segment(box.cell.find(arguments.object), arguments.part)


class OrientArguments(Arguments):
    object: ObjectRef
    phrases: list[Phrase] = Field(
        min_length=1, max_length=8, description="Such as 'top', 'handle', 'pour out'."
    )


def _orient(box: Toolbox, arguments: OrientArguments) -> Orientations:
    return box.cell.perceiver.orient(box.cell.find(arguments.object), arguments.phrases)


class GraphArguments(Arguments):
    ids: list[int] = Field(
        default_factory=list, max_length=50, description="Only these objects. Empty for all."
    )


def _graph(box: Toolbox, arguments: GraphArguments) -> Graph:
    box.cell.observer.look_if_new()
    return Graph.of(box.cell.scene, arguments.ids)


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
    cues=("question", "look", "inspect", "read", "label"),
)
PREDICT_SEMANTIC_ORIENTATION = Tool(
    "predict_semantic_orientation",
    "Find which way an object's sides, parts or uses point now. Gives a unit vector in the world frame for "
    "each phrase, its confidence, and a picture with arrows.",
    OrientArguments,
    Orientations,
    _orient,
    cues=(),
)
BUILD_SCENE_GRAPH = Tool(
    "build_scene_graph",
    "List objects (centre, size, known directions) and their relations (translation from source to target, "
    "size ratio, source on or inside target), with the viewer's front and right in the world frame.",
    GraphArguments,
    Graph,
    _graph,
    cues=(),
)
