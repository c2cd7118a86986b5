"""Telling when typed words ask the robot to stop. No planner is asked, so that it happens at once."""

import re

STOP_WORDS = {"stop", "halt", "freeze", "abort"}
HURRIED = re.compile(r"\b(sto+p+|halt|freeze|abort|cancel|wait|pause|whoa|hold (on|it|still))\b|^\W*no+\b")
FILLERS = {"please", "now", "it", "that", "right", "there", "moving", "the", "robot", "arm", "emergency"}


def asks_to_stop(text: str, *, busy: bool) -> bool:
    """A busy robot takes no request, so any hint of a stop counts. An idle one needs "stop" by itself."""
    if busy:
        return HURRIED.search(text.lower()) is not None
    words = set(re.findall(r"\w+", text.lower())) - FILLERS
    return bool(words) and words <= STOP_WORDS
