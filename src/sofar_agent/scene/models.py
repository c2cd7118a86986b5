"""The models that a scene is seen and planned with."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sofar_agent.motion.grasping.grasps import Grasper
from sofar_agent.perception.naming.detection import Chooser, Detector
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.perception.tabletop.separation import Separate

if TYPE_CHECKING:
    from sofar_agent.perception.models.sam import Sam
    from sofar_agent.perception.orientation.lessons.lessons import Lessons
    from sofar_agent.perception.orientation.pictures.model import PictureModel


@dataclass(frozen=True)
class Models:
    detector: Detector
    orientation: OrientationModel
    grasper: Grasper
    separate: Separate
    chooser: Chooser | None = None
    load_pictures: Callable[[], "PictureModel"] | None = None
    """Without it, directions come from shape alone."""
    lessons: "Lessons | None" = None
    """The directions that the user has taught. Without it, none is kept or recalled."""
    extra_views: bool = True
    """This and the next two are the aids for a direction of which the orientation model is unsure."""
    vlm_arrows: bool = True
    use_symmetry: bool = True
    load_sam: Callable[[], "Sam"] | None = None
    """Without it, depth alone draws the objects on a table."""
