"""An arm whose cameras give no depth."""

from dataclasses import replace

import numpy as np
import pytest
from support import centers, oracle_agent

from sofar_agent.errors import InputError
from sofar_agent.sim.generators import generate
from sofar_agent.sim.robots.arms import named_body
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.sim.sensors.cameras import as_webcam
from sofar_agent.spatial.poses import make_pose

SENTENCE = "Put the marker to the left of the can"


def so101(**keywords):
    places = {"marker": (0.2, 0.1, 0.01), "can": (0.25, 0.0, 0)}
    objects = [SceneObject(k, generate(k, 0, typical=True), make_pose(None, at)) for k, at in places.items()]
    return named_body("so101", objects, **keywords)


def test_one_webcam_is_refused():
    with pytest.raises(InputError, match="cannot tell how high"):
        oracle_agent(None, robot=so101(cameras=["wrist"], has_depth=False))


def test_beside_a_depth_camera_a_webcam_is_not_looked_through():
    robot = so101()
    robot = replace(robot, cameras={**robot.cameras, "wrist": as_webcam(robot.cameras["wrist"])})
    assert list(oracle_agent(None, robot=robot)._cell.observer.cameras) == ["front"]


def test_a_dry_run_finds_the_objects_without_moving():
    agent = oracle_agent(None, robot=so101(has_depth=False))
    start = agent.robot.arm.joints()
    agent._cell.begin_request(dry_run=True)
    seen = sorted(body.shape.center[1] for body in agent.seen().values())
    assert seen == pytest.approx(np.sort(centers(agent)[:, 1]), abs=0.015)
    assert np.array_equal(agent.robot.arm.joints(), start)


@pytest.mark.episodes
def test_an_object_is_moved_by_colour_alone_but_not_onto_another():
    agent = oracle_agent(None, robot=so101(has_depth=False, stereo=True))
    result = agent.run(SENTENCE)
    marker, can = centers(agent)
    assert result.status == "success" and marker[1] < can[1] - 0.04, result.message
    result = agent.run("Put the marker on the can")
    assert result.status == "refused" and "no depth" in result.message
