"""Small rooms that the navigation tests share."""

import numpy as np

from sofar_agent.agent.settings import load_settings
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.sim.objects.foods import household
from sofar_agent.sim.robots.go2 import simulated_go2
from sofar_agent.sim.room import Walls
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.spatial.stances import pose_of

WALLS = Walls(pose_of((1.3, 0, 0)), np.array([2.7, 2.3]))
"""From -1.4 to 4 in x."""


def piece(kind, x, y, yaw_deg=180, id=None):
    return SceneObject(id or kind, household(kind, 0), pose_of((x, y, np.radians(yaw_deg))))


def go2(*objects, **options):
    return simulated_go2(objects, WALLS, **options)


def walking_agent(robot, *, oracles=("names", "orientation"), approve=None, **settings):
    return EvaluatedAgent(robot, Conditions(load_settings(**settings), oracles), approve=approve)
