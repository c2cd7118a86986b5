"""The public types that plugins implement and exchange. See docs/plugins.md."""

from sofar_agent.hardware.ports import Arm, Base, Camera, Clock, EffectorState, EndEffector, Lidar, Robot
from sofar_agent.motion.grasping.grasps import Grasp, Grasper
from sofar_agent.motion.paths.limits import Limits
from sofar_agent.motion.paths.timing import Trajectory
from sofar_agent.motion.robots.hands import EffectorCommand, Hand, ParallelJaw, SuctionCup
from sofar_agent.motion.robots.leap import LeapHand
from sofar_agent.motion.robots.robot_model import RobotModel
from sofar_agent.perception.naming.detection import Detector, Proposal
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.spatial.camera import Frame, Intrinsics
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.scene_graph import Body, Workspace
from sofar_agent.tools.base import Tool, Toolbox

__all__ = [
    "Arm",
    "Base",
    "Body",
    "Camera",
    "Clock",
    "Detector",
    "Direction",
    "EffectorCommand",
    "EffectorState",
    "EndEffector",
    "Frame",
    "Grasp",
    "Grasper",
    "Hand",
    "Intrinsics",
    "LeapHand",
    "Lidar",
    "Limits",
    "OrientationModel",
    "ParallelJaw",
    "Proposal",
    "Robot",
    "RobotModel",
    "SuctionCup",
    "Tool",
    "Toolbox",
    "Trajectory",
    "Workspace",
]
