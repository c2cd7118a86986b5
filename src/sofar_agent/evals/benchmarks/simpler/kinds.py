"""SimplerEnv's kinds of task, one for each column of the paper's Tables 4 and 5."""

from dataclasses import dataclass

MATCHING, VARIANTS, LOOK_ALIKE = "visual matching", "variant aggregation", "look-alike"
"""The benchmark's two setups, and ours. The WidowX has only the first."""
LEVELS = ("top", "middle", "bottom")


@dataclass(frozen=True)
class Kind:
    robot: str
    rate_hz: int
    step_limit: int


GOOGLE, WIDOWX = "google_robot", "widowx"
KINDS = {
    "pick-horizontal": Kind(GOOGLE, 3, 80),
    "pick-vertical": Kind(GOOGLE, 3, 80),
    "pick-standing": Kind(GOOGLE, 3, 80),
    "move-near": Kind(GOOGLE, 3, 80),
    "open-drawer": Kind(GOOGLE, 3, 113),
    "close-drawer": Kind(GOOGLE, 3, 113),
    "spoon": Kind(WIDOWX, 5, 60),
    "carrot": Kind(WIDOWX, 5, 60),
    "stack": Kind(WIDOWX, 5, 60),
    "eggplant": Kind(WIDOWX, 5, 120),
}
