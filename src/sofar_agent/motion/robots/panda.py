"""The Franka Panda, from the MuJoCo Menagerie description that a package ships."""

from functools import cache, partial

import mujoco
import numpy as np

from sofar_agent.motion.robots.hands import ParallelJaw
from sofar_agent.motion.robots.mjcf import menagerie
from sofar_agent.motion.robots.mujoco_parts import remove_visuals
from sofar_agent.motion.robots.robot_model import TCP_SITE, RobotModel
from sofar_agent.spatial.goals import Xyz
from sofar_agent.spatial.poses import UP, make_pose, spin

DESCRIPTION = "franka_emika_panda/panda.xml"
HOME = (0.0, -0.95, 0.0, -2.25, 0.0, 1.6, np.pi / 4)
MAX_SPEED_RAD_S = (1.1, 1.1, 1.1, 1.1, 1.4, 1.4, 1.6)
"""About half of what the arm can do, so that held things stay put."""
MAX_ACCELERATION_RAD_S2 = (3.0, 2.5, 3.0, 3.0, 4.0, 4.0, 5.0)
PAD_CENTRE_M = 0.1029
"""From the flange to the middle of the finger pads."""

CAMERA_TO_TCP = make_pose(spin(UP, np.pi / 2), (0.047, 0, -0.06))
"""The wrist camera looks past the fingers, with the hand's +x as the top of its picture."""
CAMERA_BOX = ((0.032, -0.021, -0.085), (0.057, 0.021, -0.062))

JAW = ParallelJaw(
    max_width_m=0.08,
    finger=(((-0.0105, 0, -0.012), (0.0105, 0.016, 0.0095)), ((-0.0105, 0, -0.04), (0.0105, 0.0265, -0.012))),
    body=(
        ((-0.022, -0.104, -0.075), (0.022, 0.104, -0.037)),
        ((-0.032, -0.104, -0.129), (0.032, 0.104, -0.075)),
        ((-0.044, -0.054, -0.2), (0.044, 0.054, -0.103)),
        CAMERA_BOX,
    ),
)


def panda_spec(base: Xyz = (0, 0, 0), *, camera: bool = True) -> mujoco.MjSpec:
    """Its collision model, with the tool's site and, if `camera`, the wrist camera's housing."""
    spec = _bare_spec().copy()
    spec.body("link0").pos = base
    hand = spec.body("hand")
    hand.add_site(name=TCP_SITE, pos=(0, 0, PAD_CENTRE_M))
    if camera:
        low, high = np.array(CAMERA_BOX) + np.array([0, 0, PAD_CENTRE_M])
        hand.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, pos=(low + high) / 2, size=(high - low) / 2, group=3)
    return spec


@cache
def _bare_spec() -> mujoco.MjSpec:
    spec = mujoco.MjSpec.from_file(str(menagerie(DESCRIPTION)))
    for key in list(spec.keys):
        spec.delete(key)
    remove_visuals(spec)
    return spec


def panda_model(base: Xyz = (0, 0, 0)) -> RobotModel:
    return RobotModel(
        name="panda",
        make_spec=partial(panda_spec, base),
        home=np.array(HOME),
        max_speed=np.array(MAX_SPEED_RAD_S),
        max_acceleration=np.array(MAX_ACCELERATION_RAD_S2),
        hand=JAW,
    )
