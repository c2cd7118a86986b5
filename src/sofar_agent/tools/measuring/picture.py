"""How measuring differs in a picture from a file: it has parts of its own, holes, and perhaps no floor."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sofar_agent.errors import NotFoundError, TaskError
from sofar_agent.scene.grounder import Match
from sofar_agent.scene.picture.grounder import PhotoFinder
from sofar_agent.scene.picture.proposer import PhotoSight
from sofar_agent.spatial.lengths import Spot
from sofar_agent.spatial.poses import Array
from sofar_agent.tools.measuring.things import FLOOR_NAMES, TABLE_NAMES, Survey, Thing, sentence


@dataclass
class PictureSurvey(Survey):
    sight: PhotoSight
    finder: PhotoFinder

    def need_depth(self, what: str, *things: Thing) -> None:
        super().need_depth(what)
        for thing in things:
            if thing.key is not None and not self.sight.is_measured(thing.key):
                raise TaskError(
                    f"{sentence(what)} is unknown, because the depth has a hole at {thing.whole}, as glass "
                    "and screens leave. Ask about something beside it."
                )

    def rests(self, key: int, relation: str, holder: int) -> bool:
        """One view gives no whole shelf or bin, so the outlines in the picture decide."""
        return bool(self.finder.find([f"object {key} {relation} object {holder}"])[0].ids)

    def axes(self, reference: Thing, own_side: bool) -> Array:
        if self.has_lengths or own_side:
            return super().axes(reference, own_side)
        right, down, _ = self.sight.overview.camera_to_world[:3, :3].T
        return np.array([right, np.zeros(3), -down])

    def floor_z_m(self, floor: Thing) -> float:
        heights = [support.z_m for support in self.sight.layout.supports]
        if not heights:
            raise NotFoundError(f"I see no {floor.name} in the picture. Measure from an object instead.")
        if floor.name not in FLOOR_NAMES:
            return heights[0]
        if self.sight.layout.is_tabletop and len(heights) == 1:
            is_world = self.sight.output_frame == "world"
            taken = "z = 0 of the camera file" if is_world else "the only level surface in view"
            self.doubts.append(f"{taken} is taken for the floor")
            return min(0.0, heights[0]) if is_world else heights[0]
        return min(heights)

    def _surface(self, name: str) -> Thing | None:
        # A table is an object in a picture of a room, and the level surface itself in a picture of its top.
        is_top = name in TABLE_NAMES and self.sight.layout.is_tabletop
        return Thing(name) if is_top or name in FLOOR_NAMES else None

    def _find_all(self, names: Sequence[str], beside: Sequence[str]) -> list[Match]:
        return self.finder.find([f"all {name}" for name in names])

    def _everything(self) -> Sequence[int]:
        return self.finder.find(["things"])[0].every

    def _part(self, key: int, part: str) -> Spot:
        body = self.sight.track(self.finder.part(key, part).one(self.sight.listing())).body
        return Spot(body.points, body.shape.center)
