"""Drawing a held tool along a surface with a light touch. A firm one drags a loose object over."""

from sofar_agent.control.arm import ArmController
from sofar_agent.motion.manipulation.pick_place import time_line
from sofar_agent.spatial.poses import UP, Array

FIRM_N = 4.0
EASE_M, MAX_EASED_M = 0.0005, 0.01
SPEED_M_S = 0.03


def skim(driver: ArmController, points: Array, free_n: Array) -> None:
    """Take the tool through `points`, rising wherever it presses. It stops at what it cannot rise over.

    `free_n` is the force on the tool while it touches nothing.
    """
    eased_m = 0.0
    for point in points:
        eased_m = max(0.0, eased_m - EASE_M)
        while True:
            path = driver.kinematics.line(
                driver.joints(), point + UP * eased_m - driver.tcp_to_world()[:3, 3]
            )
            if path is None:
                return
            if not driver.feel(time_line(driver.kinematics, path, SPEED_M_S), FIRM_N, free_n):
                break
            eased_m += EASE_M
            if eased_m > MAX_EASED_M or not driver.slide(UP * EASE_M):
                return
