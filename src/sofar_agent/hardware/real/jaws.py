"""The checks that every real jaw makes of a command, and of how it ended."""

import numpy as np

from sofar_agent.errors import LimitError, TrackingError
from sofar_agent.motion.robots.hands import EffectorCommand, ParallelJaw

EMPTY_WIDTH_M = 0.002
"""Empty fingers read a millimetre or more, so anything thinner counts as missed."""
WIDTH_TOLERANCE_M = 0.005


def wanted_width_m(jaw: ParallelJaw, command: EffectorCommand) -> float:
    """Raises LimitError unless the command is one for this jaw."""
    count = len(jaw.rest.joints)
    if len(command.joints) == count and np.isfinite(command.joints).all():
        width_m = jaw.width_m(command.joints)
        if 0 <= width_m <= jaw.max_width_m + 1e-6:
            return width_m
    raise LimitError(
        f"This gripper takes {count} joint values, for an opening of at most {jaw.max_width_m:.3f} m."
    )


def check_arrival(reached_m: float, wanted_m: float) -> None:
    if abs(reached_m - wanted_m) > WIDTH_TOLERANCE_M:
        raise TrackingError(
            f"The fingers stopped at {1000 * reached_m:.0f} mm on their way to {1000 * wanted_m:.0f} mm. "
            "Free them, then resume the run."
        )
