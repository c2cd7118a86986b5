"""A workcell for one picture from a file: a robot with a camera that always shows it, and no arm."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from sofar_agent.agent.settings import Settings
from sofar_agent.agent.wiring import build_models
from sofar_agent.hardware.ports import Robot
from sofar_agent.hardware.real.link import WallClock
from sofar_agent.hardware.still import StillCamera
from sofar_agent.perception.photo.layout import lay_out
from sofar_agent.perception.photo.monocular import estimate_depth
from sofar_agent.perception.photo.reading import Photo, read_photo
from sofar_agent.scene.models import Models
from sofar_agent.scene.orientation import Aids
from sofar_agent.scene.picture.grounder import PhotoFinder
from sofar_agent.scene.picture.orientation import PhotoBearings
from sofar_agent.scene.picture.proposer import PhotoSight
from sofar_agent.skills.workcell import Workcell

if TYPE_CHECKING:
    from sofar_agent.perception.models.sam import Sam


def photo_cell(
    image: Path, depth: Path | None, camera: Path | None, settings: Settings, parts: Models, aids: Aids
) -> Workcell:
    estimate = (
        partial(estimate_depth, settings.depth_model, settings.device) if settings.depth_model else None
    )
    return cell_of(read_photo(image, depth, camera, estimate), settings, parts, aids)


def cell_of(photo: Photo, settings: Settings, parts: Models, aids: Aids) -> Workcell:
    layout = lay_out(photo)
    robot = Robot("photo", {layout.frame.camera: StillCamera(layout.frame)}, WallClock(), layout.workspace)
    sight = PhotoSight(robot, photo, layout, partial(_sam, settings), eager=parts.chooser is not None)
    finder = PhotoFinder(sight, parts.detector, parts.orientation)
    cell = Workcell(sight, finder, parts, aids)
    cell.bearings = PhotoBearings(sight, finder, parts, aids)
    return cell


class PhotoOpener:
    """Opens pictures with one set of models, for commands that need no planner."""

    def __init__(self, settings: Settings) -> None:
        self._settings, chooser = settings, None
        if settings.uses_vlm:
            from sofar_agent.agent.endpoint import connect
            from sofar_agent.planners.vlm import VlmChooser

            chooser = VlmChooser(connect(settings), lambda: self._cell)
        self._parts = build_models(settings, chooser)

    def open(self, image: Path, depth: Path | None, camera: Path | None) -> Workcell:
        aids = Aids(vlm_arrows=self._settings.vlm_arrows, use_symmetry=self._settings.use_symmetry)
        self._cell: Workcell = photo_cell(image, depth, camera, self._settings, self._parts, aids)
        return self._cell


def _sam(settings: Settings) -> "Sam":
    from sofar_agent.perception.models.sam import load_sam

    return load_sam(settings.sam_model, settings.device)
