"""`Scene`: what the robot believes is around it, built from any frames.

A table, a picture and a room differ only in their `Proposer`, which finds the objects in the frames.
"""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from PIL import Image

from sofar_agent.errors import GoalError, NotFoundError
from sofar_agent.perception import pictures
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.perception.tabletop.tracking import Tracker
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.goals import Goal
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import SceneGraph
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.supports import Support
from sofar_agent.spatial.words import Viewer


class Proposer(Protocol):
    """Finds objects and supports in frames. The methods' bodies suit calibrated depth cameras."""

    tracker: Tracker
    """Holds the objects that it has found."""
    has_lengths: bool = True
    """False without depth, where only directions across the picture mean anything."""
    is_picture: bool = False
    """Whether objects are outlines in one frame. A part, such as a handle, can then be an object too."""
    output_frame: str = "world"
    """The frame in which the user reads results: "world" or "camera"."""
    to_output: Array = np.eye(4)
    """From the scene's own frame, which is level with z up, to that one."""

    def update(self, frames: Sequence[Frame], expected: Mapping[int, Array]) -> Sequence[Frame] | None:
        """Take in frames of one moment. `expected` holds the change that the robot made to each object.

        Returns the frames as it has corrected them, or None if it has not.
        """
        ...

    @property
    def supports(self) -> Sequence[Support]:
        """The main one first."""
        return (Support(self.tracker.workspace.table_z_m),)

    def lacks_depth(self, frame: Frame) -> bool:
        """Whether a frame has holes that matter, and that a second one might fill."""
        return False

    @property
    def obstacles(self) -> Sequence[Shape]:
        """Space that may hold something, though it shows no object."""
        return ()

    @property
    def held(self) -> tuple[int, Array] | None:
        """The id of the object in the gripper, and how it has moved since it was last seen."""
        return None

    @property
    def shows_tabletop(self) -> bool:
        """Whether "the table" is the main support, rather than an object that stands on it."""
        return True

    def is_measured(self, key: int) -> bool:
        """Whether an object's lengths are known."""
        return True

    def is_held_by(self, graph: SceneGraph, key: int, holder: int) -> bool:
        """Whether one object is on or in another."""
        return graph.is_held_by(key, holder)

    def box_xyxy(self, key: int) -> list[int] | None:
        """Where an object is in the user's own picture, if there is one."""
        return None

    def planning_graph(self, graph: SceneGraph, goal: Goal) -> SceneGraph:
        """The graph with all that a plan for this goal must avoid."""
        return graph

    def drawn_at(self, overview: Frame, track: Track, change: Array) -> Image.Image:
        """A picture with an object drawn where a change would take it."""
        return pictures.marked(overview, {track.id: track.body.moved(change)})

    def marked(self, overview: Frame) -> Image.Image:
        """A picture with each object's id on it."""
        return pictures.marked(overview, self.tracker.bodies())


class Scene:
    """Objects keep their ids from one look to the next. Everything is in the world frame."""

    def __init__(self, proposer: Proposer) -> None:
        self.proposer, self.tracker = proposer, proposer.tracker
        self.viewer: Viewer | None = None
        """Whose left and front the words mean. It is set at the first look."""
        self.last_overview: Frame | None = None

    @property
    def objects(self) -> Mapping[int, Track]:
        """Those that are in view, or hidden where they were last seen."""
        return self.tracker.tracks

    @property
    def lost(self) -> Mapping[int, Track]:
        """Those that have left their place and not been found again."""
        return self.tracker.lost

    @property
    def held(self) -> int | None:
        """The object in the gripper. The cameras leave it out, so it is known only as it was last seen."""
        return None if self.proposer.held is None else self.proposer.held[0]

    @property
    def revision(self) -> int:
        """Rises whenever an object comes, goes or moves. A plan is good for one revision."""
        return self.tracker.revision

    @property
    def has_lengths(self) -> bool:
        return self.proposer.has_lengths

    @property
    def overview(self) -> Frame:
        """The viewer's last clear frame."""
        assert self.last_overview is not None, "nothing has looked yet"
        return self.last_overview

    def graph(self) -> SceneGraph:
        """A snapshot of the geometry."""
        assert self.viewer is not None, "nothing has looked yet"
        tracker, proposer = self.tracker, self.proposer
        return SceneGraph(
            tracker.bodies(), tracker.workspace, self.viewer, proposer.supports, proposer.obstacles
        )

    def graph_with_load(self) -> SceneGraph:
        """The graph, with the object in the gripper where the arm has taken it."""
        if self.proposer.held is None:
            return self.graph()
        key, change = self.proposer.held
        return self.graph().with_body(key, self.last_known(key).body.moved(change))

    def graph_for(self, goal: Goal) -> SceneGraph:
        """The graph in which a goal is planned and checked. Raises GoalError if it lacks lengths."""
        for key in (goal.object_id, *goal.references):
            label = self.track(key).label
            if not self.proposer.is_measured(key):
                where = f"on the {label}" if self.has_lengths else "with this picture"
                raise GoalError(
                    f"There is no depth {where}, and a plan needs lengths. Give --depth that covers it."
                )
        return self.proposer.planning_graph(self.graph(), goal)

    def track(self, key: int) -> Track:
        """All that is known of an object. Raises NotFoundError if it is not there."""
        if key in self.lost and key == self.held:
            raise NotFoundError(
                f"I am holding the {self.lost[key].label}, and cannot look at it closely there. "
                "Have me put it down first."
            )
        if key in self.lost:
            raise NotFoundError(f"The {self.lost[key].label} is no longer in view. {self.listing()}")
        if key not in self.objects:
            raise NotFoundError(f"There is no object {key}. {self.listing()}")
        return self.objects[key]

    def last_known(self, key: int) -> Track:
        """An object as it was last seen, even if it has gone since."""
        return self.lost.get(key) or self.track(key)

    def fresh_views(self, key: int) -> list[Frame]:
        """The frames that show an object among its neighbours as they now are."""
        track = self.track(key)
        fresh = [frame for frame in track.frames if frame not in track.outdated]
        return fresh if fresh and len(fresh) == len(track.frames) else [*fresh, self.overview]

    def all_points(self) -> Array:
        return np.concatenate([track.cloud.points for track in self.objects.values()])

    def listing(self) -> str:
        """A sentence that names each object, for error messages."""
        names = [f"{key} ({track.name or track.appearance})" for key, track in sorted(self.objects.items())]
        return f"Objects in view: {', '.join(names)}." if names else "I see no object at all."

    def marked(self) -> Image.Image:
        """The viewer's last clear picture, with each object's id on it."""
        return self.proposer.marked(self.overview)
