"""Letting go of a handle and backing off, after a pull or after a stop in the middle of one."""

import numpy as np

from sofar_agent.control.arm import ArmController
from sofar_agent.control.gate import Motion
from sofar_agent.motion.manipulation.pick_place import time_line
from sofar_agent.motion.manipulation.pulls import FINGER_ROOM_M, STANDOFFS_M
from sofar_agent.motion.robots.hands import EffectorCommand, ParallelJaw
from sofar_agent.scene.scene import Scene
from sofar_agent.scene.table.furniture import MIN_SIZE_M, is_open_part

AT_IT_M = 0.05
BACKING_N = 25.0


def back_off(driver: ArmController, distance_m: float) -> None:
    """Fingers open only a little, since the panel is close behind them."""
    hand, state = driver.arm.model.hand, driver.effector.state()
    if isinstance(hand, ParallelJaw) and (state.holding or sum(state.joints) < FINGER_ROOM_M / 2):
        driver.shape_hand(hand.opened(sum(state.joints) + FINGER_ROOM_M))
    else:
        driver.shape_hand(EffectorCommand(state.joints))
    for share in (1, 0.7, 0.4):
        line = driver.kinematics.line(driver.joints(), -driver.tcp_to_world()[:3, 2] * distance_m * share)
        if line is not None:
            driver.feel(time_line(driver.kinematics, line), BACKING_N)
            return


def leave_handle(sight: Scene) -> None:
    """For an arm that carries nothing. The part may be anywhere along its way, so it is looked for afresh."""
    driver = sight.driver
    sight.look()
    tool = driver.tcp_to_world()
    is_at_furniture = any(
        body.shape.outside(tool[None, :3, 3])[0] < AT_IT_M
        for body in sight.graph().bodies.values()
        if is_open_part(body.label) or np.all(body.shape.size[:2] > MIN_SIZE_M[:2])
    )
    if not (is_at_furniture or driver.effector.state().holding):
        return
    motion = Motion("Let go, and back off", path=tool[:3, 3] - np.outer((0, STANDOFFS_M[0]), tool[:3, 2]))
    driver.gate.ask(motion)
    with driver.gate.passing(motion):
        back_off(driver, STANDOFFS_M[0])
    sight.look()
