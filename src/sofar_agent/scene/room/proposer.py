"""The objects in a room: what is neither floor nor wall, grouped as seen from above."""

from collections.abc import Mapping, Sequence

from PIL import Image

from sofar_agent.perception.room import room_pictures
from sofar_agent.perception.room.room_pictures import Shot
from sofar_agent.perception.room.room_tracking import RoomTracker
from sofar_agent.scene.scene import Proposer
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Workspace


class RoomProposer(Proposer):
    tracker: RoomTracker

    def __init__(self, floor: Workspace) -> None:
        self.tracker = RoomTracker(floor)
        self.shots: dict[int, list[Shot]] = {}
        """Each object's best view from each side."""

    def update(self, frames: Sequence[Frame], expected: Mapping[int, Array]) -> None:
        for frame in frames:
            self.tracker.take_in(frame)
        self.tracker.regroup()
        self.shots = room_pictures.best_shots(self.tracker, self.shots)

    def marked(self, overview: Frame) -> Image.Image:
        """The view ahead, and a numbered crop of each object that has been seen."""
        crops = {key: shots[0].crop.image for key, shots in sorted(self.shots.items()) if shots}
        return room_pictures.sheet(overview, crops)
