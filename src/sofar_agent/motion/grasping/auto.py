"""The default grasper, which is whichever suits the hand."""

from collections.abc import Sequence

from sofar_agent.motion.grasping.antipodal import AntipodalGrasper
from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.grasping.suction import SuctionGrasper
from sofar_agent.motion.grasping.tripod import TripodGrasper
from sofar_agent.motion.robots.hands import Hand, SuctionCup
from sofar_agent.motion.robots.leap import LeapHand
from sofar_agent.spatial.scene_graph import Body


class AutoGrasper:
    def propose(self, body: Body, hand: Hand) -> Sequence[Grasp]:
        if isinstance(hand, SuctionCup):
            return SuctionGrasper().propose(body, hand)
        if isinstance(hand, LeapHand):
            return TripodGrasper().propose(body, hand)
        return AntipodalGrasper().propose(body, hand)
