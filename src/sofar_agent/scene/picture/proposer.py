"""The objects in one picture from a file. It never changes, so whatever is worked out from it is kept."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image
from scipy import ndimage

from sofar_agent.memory.run_log import RunLog
from sofar_agent.perception.photo import drawing
from sofar_agent.perception.photo.instances import find_instances
from sofar_agent.perception.photo.layout import Layout
from sofar_agent.perception.photo.lifting import body_of, is_measured, lift
from sofar_agent.perception.photo.reading import Photo
from sofar_agent.perception.photo.regions import SAME_IOU, Region, distinct
from sofar_agent.perception.photo.salience import is_backdrop, is_wide, outstanding, wholes, worth_naming
from sofar_agent.perception.photo.segmenter import Segmenter
from sofar_agent.perception.tabletop.track import Track
from sofar_agent.perception.tabletop.tracking import Tracker
from sofar_agent.scene.picture.obstacles import with_obstacles
from sofar_agent.scene.scene import Proposer
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.goals import Goal
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import SceneGraph
from sofar_agent.spatial.supports import Support

if TYPE_CHECKING:
    from sofar_agent.perception.models.sam import Sam


RESTING_SHARE = 0.15
"""Of a holder's height in the picture: how far above its box the foot of what it holds may be."""
MAX_NAMED, MAX_NAMED_BESIDE_INSTANCES = 72, 8
"""Regions to name in a whole picture, and in what is left of one that shows a tabletop."""
LOWER_LEVEL_M = 0.15
"""A support this far below the main one is the floor or a seat, and what stands on it is not on the table."""


class PictureProposer(Proposer):
    """Every region has an id. Those that stand out, and those that a phrase has picked, are objects too."""

    is_picture = True

    def __init__(
        self, photo: Photo, layout: Layout, load_sam: Callable[[], "Sam"], log: RunLog, *, eager: bool
    ) -> None:
        """With `eager`, the first look marks all that stands out, for a VLM to choose from."""
        self.photo, self.layout, self.log = photo, layout, log
        self._load_sam, self._eager = load_sam, eager
        self.tracker = Tracker(layout.workspace)
        self.has_lengths = photo.depth is not None
        self.to_output = layout.level_to_output
        self.output_frame = "camera" if photo.camera_to_world is None else "world"
        self.regions: dict[int, Region] = {}
        self.things: list[int] = []
        """The ids of what a person would call the objects in the picture."""
        self.candidates: list[int] = []
        """The ids of all that a name may mean, once the picture is segmented."""
        self.lesser: set[int] = set()
        """Those of them that are part of another, or have a rough outline."""
        self.is_segmented = False

    @cached_property
    def segmenter(self) -> Segmenter:
        return Segmenter(self.photo.color, self._load_sam)

    def update(self, frames: Sequence[Frame], expected: Mapping[int, Array]) -> None:
        if self.instances:
            self.things = [self.take_up(key).id for key in self.instances]
        elif self._eager:
            self.segment()

    @cached_property
    def instances(self) -> list[int]:
        """The ids of what stands on the table, if the picture is of one."""
        if not self.layout.is_tabletop:
            return []
        # A higher one may be only the tops of boxes that are equally tall.
        supports = [one for one in self.supports if 0 <= self.supports[0].z_m - one.z_m < LOWER_LEVEL_M]
        with self.log.stage("perception"):
            return [self.add(one) for one in find_instances(self.layout.frame, supports, self.segmenter)]

    @property
    def supports(self) -> Sequence[Support]:
        return self.layout.supports

    @property
    def shows_tabletop(self) -> bool:
        return self.layout.is_tabletop

    def is_measured(self, key: int) -> bool:
        return self.has_lengths and is_measured(self.layout.frame, self.regions[key])

    def is_held_by(self, graph: SceneGraph, key: int, holder: int) -> bool:
        """One view shows no whole shelf or bin, so it is enough that its foot is within the other's box."""
        left, _, right, foot = self.regions[key].box
        box = self.regions[holder].box
        slack = RESTING_SHARE * (box[3] - box[1])
        return bool(box[0] < (left + right) / 2 < box[2] and box[1] - slack < foot < box[3] + slack / 3)

    def box_xyxy(self, key: int) -> list[int]:
        """In the pixels of the upright file."""
        return self.photo.file_box(self.regions[key].mask)

    def planning_graph(self, graph: SceneGraph, goal: Goal) -> SceneGraph:
        return with_obstacles(graph, goal, self.layout, self.regions)

    def drawn_at(self, overview: Frame, track: Track, change: Array) -> Image.Image:
        return drawing.moved(overview, self.regions[track.id], track.body, track.cloud.colors, change)

    def marked(self, overview: Frame | None = None, keys: Sequence[int] | None = None) -> Image.Image:
        shown = self.tracker.tracks if keys is None else keys
        return drawing.marked(self.photo.color, {key: self.regions[key] for key in shown})

    def segment(self) -> None:
        """Outline all else that a name may mean: flat things, furniture, parts and groups."""
        if self.is_segmented:
            return
        self.log.note("Segmenting the picture")
        instances = [self.regions[key] for key in self.instances]
        with self.log.stage("perception"):
            fresh, clean = self._other_regions(instances)
            entire = wholes([*self.regions.values(), *clean], self.layout.backdrop)
            if not instances:
                marks = [self.take_up(self.add(one)).id for one in outstanding(entire, self.layout.backdrop)]
                inner = [
                    key
                    for key in marks
                    if not (self.regions[key].edges_touched or is_wide(self.regions[key]))
                ]
                self.things = inner or marks
            self.candidates = list(dict.fromkeys([*self.things, *map(self.add, fresh)]))
            self.lesser = {self.add(region) for region in fresh if region not in entire}
        self.is_segmented = True

    def _other_regions(self, instances: list[Region]) -> tuple[list[Region], list[Region]]:
        """The new regions that are most worth naming, and those of them that SAM drew."""
        layout = self.layout
        rough = [*layout.furniture, *layout.panels]
        if instances:
            table = layout.supports[0].region.mask
            bare = ndimage.binary_fill_holes(table) & ~np.any([one.mask for one in instances], axis=0)
            found, most = self.segmenter.everything(rough, bare), MAX_NAMED_BESIDE_INSTANCES
        else:
            rough += layout.things
            found, most = self.segmenter.everything(rough), MAX_NAMED
        drawn = [layout.unloaded(region) for region in found]
        # Depth draws a panel more exactly than colour does, and holds a table and its legs together.
        fresh = distinct([*layout.panels, *drawn, *rough], list(self.regions.values()))
        fresh = [one for one in fresh if not any(one.is_within(whole) for whole in instances)]
        fresh = worth_naming(fresh, rough)[:most]
        return fresh, [region for region in fresh if region in drawn]

    def add(self, region: Region, same_iou: float = SAME_IOU) -> int:
        """The id of a region, or of a known one that is much the same."""
        key = next((key for key, known in self.regions.items() if region.iou(known) >= same_iou), None)
        if key is None:
            self.regions[key := len(self.regions) + 1] = region
        return key

    def take_up(self, key: int) -> Track:
        """Make a region an object of the scene."""
        if key not in self.tracker.tracks:
            region = self.regions[key]
            cloud = lift(self.layout.frame, region, exact=not self.has_lengths or region.from_depth)
            body = body_of(f"object {key}", cloud.points, self.layout)
            self.tracker.tracks[key] = Track(key, cloud, [self.layout.frame], body, inspected=True)
        return self.tracker.tracks[key]

    def is_backdrop(self, key: int) -> bool:
        """Whether a region looks like floor, wall or ceiling."""
        return key not in self.instances and is_backdrop(self.regions[key], self.layout.backdrop)
