"""Scene for one picture from a file. It never changes, so whatever is worked out from it is kept."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from sofar_agent.errors import GoalError
from sofar_agent.hardware.ports import Robot
from sofar_agent.perception.photo import drawing
from sofar_agent.perception.photo.layout import Layout
from sofar_agent.perception.photo.lifting import body_of, is_measured, lift
from sofar_agent.perception.photo.reading import Photo
from sofar_agent.perception.photo.regions import SAME_IOU, Region, distinct
from sofar_agent.perception.photo.salience import is_wide, outstanding, wholes, worth_naming
from sofar_agent.perception.photo.segmenter import Segmenter
from sofar_agent.perception.tabletop.tracking import Tracker
from sofar_agent.perception.track import Track
from sofar_agent.scene.picture.obstacles import stage
from sofar_agent.scene.scene import Scene
from sofar_agent.spatial.goals import Goal
from sofar_agent.spatial.poses import Array, transform
from sofar_agent.spatial.scene_graph import SceneGraph
from sofar_agent.spatial.words import Viewer

if TYPE_CHECKING:
    from sofar_agent.perception.models.sam import Sam


class PhotoSight(Scene):
    """Every region has an id. Those that stand out, and those that a phrase has picked, are tracks too."""

    def __init__(
        self, robot: Robot, photo: Photo, layout: Layout, load_sam: Callable[[], "Sam"], *, eager: bool
    ) -> None:
        """With `eager`, the first look marks all that stands out, for a VLM to choose from."""
        super().__init__(robot, None, Tracker(robot.workspace), layout.frame.camera)
        self.photo, self.layout, self.load_sam, self._eager = photo, layout, load_sam, eager
        self.has_lengths = photo.depth is not None
        self.level_to_output = layout.level_to_output
        self.output_frame = "camera" if photo.camera_to_world is None else "world"
        self._overview, self.viewer = layout.frame, Viewer.from_camera(layout.frame.camera_to_world)
        self.regions: dict[int, Region] = {}
        self.things: list[int] = []
        """The ids of what a person would call the objects in the picture."""
        self.candidates: list[int] = []
        """The ids of all that a name may mean, once the picture is segmented."""
        self.lesser: set[int] = set()
        """Those of them that are part of another, or have a rough outline."""
        self.is_segmented = False
        if layout.is_tabletop:
            self.things = [self.take_up(self.add(region)).id for region in layout.things]

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self.photo.color, self.load_sam)

    def look(self, expected: Mapping[int, Array] | None = None) -> None:
        if self._eager and not self.layout.is_tabletop:
            self.segment()

    def graph_for(self, goal: Goal) -> SceneGraph:
        for key in (goal.object_id, *goal.references):
            if not self.is_measured(key):
                where = f"on the {self.track(key).label}" if self.has_lengths else "with this picture"
                raise GoalError(
                    f"There is no depth {where}, and a plan needs lengths. Give --depth that covers it."
                )
        return stage(goal, self.graph(), self.layout, self.regions)

    def segment(self) -> None:
        """Add SAM's masks to what depth has set apart."""
        if self.is_segmented:
            return
        self.log.note("Segmenting the picture")
        layout, known = self.layout, list(self.regions.values())
        with self.log.stage("perception"):
            rough = [
                region
                for region in (*layout.things, *layout.furniture, *layout.panels)
                if region not in known
            ]
            drawn = [layout.unloaded(region) for region in self.segmenter.everything(rough)]
            # Depth draws a panel more exactly than colour does, and holds a table and its legs together.
            fresh = worth_naming(distinct([*layout.panels, *drawn, *rough], known), rough)
            clean = [region for region in fresh if region in drawn]
            entire = wholes([*known, *clean], layout.backdrop)
            if not layout.is_tabletop:
                marks = [self.take_up(self.add(one)).id for one in outstanding(entire, layout.backdrop)]
                inner = [
                    key
                    for key in marks
                    if not (self.regions[key].edges_touched or is_wide(self.regions[key]))
                ]
                self.things = inner or marks
            self.candidates = list(dict.fromkeys([*self.things, *map(self.add, fresh)]))
            self.lesser = {self.add(region) for region in fresh if region not in entire}
        self.is_segmented = True

    def add(self, region: Region, same_iou: float = SAME_IOU) -> int:
        """The id of a region, or of a known one that is much the same."""
        key = next((key for key, known in self.regions.items() if region.iou(known) >= same_iou), None)
        if key is None:
            self.regions[key := len(self.regions) + 1] = region
        return key

    def take_up(self, key: int) -> Track:
        """Make a region an object of the scene."""
        if key not in self.tracker.tracks:
            cloud = lift(
                self.layout.frame, self.regions[key], exact=not self.has_lengths or self.stands_apart(key)
            )
            body = body_of(f"object {key}", cloud.points, self.layout)
            self.tracker.tracks[key] = Track(key, cloud, [self.layout.frame], body, inspected=True)
        return self.tracker.tracks[key]

    def stands_apart(self, key: int) -> bool:
        """Whether sharp depth drew its outline."""
        return self.layout.is_tabletop and self.regions[key] in self.layout.things

    def is_measured(self, key: int) -> bool:
        """Whether its lengths are known."""
        return self.has_lengths and is_measured(self.layout.frame, self.regions[key])

    def file_box(self, key: int) -> list[int]:
        """In the pixels of the upright file."""
        return np.rint(self.regions[key].box * self.photo.file_scale).astype(int).tolist()

    def output_points(self, points: Array) -> Array:
        return transform(self.level_to_output, points)

    def output_vectors(self, vectors: Array) -> Array:
        return vectors @ self.level_to_output[:3, :3].T

    def listing(self) -> str:
        return super().listing() if self.tracker.tracks else "Nothing is marked in the picture."

    def marked(self, keys: Sequence[int] | None = None) -> Image.Image:
        shown = self.tracker.tracks if keys is None else keys
        return drawing.marked(self.photo.color, {key: self.regions[key] for key in shown})
