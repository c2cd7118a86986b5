"""Turning "this one" into the object that was clicked, in words that every planner reads."""

import re
from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from sofar_agent.perception.naming.vocabulary import COLOURS, VAGUE, members
from sofar_agent.spatial.poses import Array

POINTER = re.compile(r"\b(this|that|these|those|them|it)\b(?!['’])", re.IGNORECASE)
PLURALS = ("these", "those", "them")
NO_OBJECT_BEFORE = {"so", "such", "sure", "after", "before", "like", "do", "undo"}
"""As in "so that" and "after that"."""
NO_OBJECT_AFTER = {"way", "side", "end", "time", "much", "far", "direction", "image", "picture", "scene"}
MAX_NAME_WORDS = 4
UNDER_CLICK_SHARE = 0.03
"""Of an object's size on the screen. Of the points this near to a click, the frontmost is meant."""


class Spot(BaseModel):
    """Where on an object a click fell."""

    at: tuple[FiniteFloat, FiniteFloat]
    """From -1 to 1, rightwards and upwards in the view."""
    projection: list[FiniteFloat] = Field(min_length=16, max_length=16)
    """From the object's points into that view, column by column."""

    def point_among(self, points: Array) -> Array | None:
        """The point that was clicked, or None if none is in view."""
        x, y, _, depth = (
            np.column_stack([points, np.ones(len(points))]) @ np.reshape(self.projection, (4, 4))
        ).T
        is_ahead = depth > 0
        if not is_ahead.any():
            return None
        places = np.column_stack([x, y])[is_ahead] / depth[is_ahead, None]
        misses = np.linalg.norm(places - self.at, axis=1)
        is_under = misses <= misses.min() + UNDER_CLICK_SHARE * np.ptp(places, axis=0).max()
        return points[is_ahead][np.where(is_under, depth[is_ahead], np.inf).argmin()]


def with_clicked(text: str, clicked: Sequence[int]) -> tuple[str, list[int]]:
    """Put the clicked objects, in order, in the place of "this", "that mug" and the like.

    "It" takes one only if more were clicked than those words need. Returns the text, and the ids it used.
    """
    pointers = [match for match in POINTER.finditer(text) if _points(match)]
    spare = len(clicked) - sum(match[0].lower() != "it" for match in pointers)
    left, pieces, position = list(clicked), [], 0
    for index, match in enumerate(pointers):
        word = match[0].lower()
        # A later "it" is the thing that the sentence began with: "take this and put it in that".
        if not left or (word == "it" and (spare <= 0 or index > 0)):
            continue
        later = sum(other[0].lower() in ("this", "that") for other in pointers[index + 1 :])
        count = max(len(left) - later, 1) if word in PLURALS else 1
        pieces += [text[position : match.start()], " and ".join(f"object {key}" for key in left[:count])]
        left, position = left[count:], match.end() if word in ("it", "them") else _end_of_name(match)
    return "".join([*pieces, text[position:]]), list(clicked[: len(clicked) - len(left)])


def _points(match: re.Match[str]) -> bool:
    """Whether the word stands for an object, unlike those in "the mug that is red" and "this way"."""
    text, word = match.string.lower(), match[0].lower()
    before = "".join(re.findall(r"(\w+) +$", text[: match.start()]))
    after = "".join(re.findall(r"^ +(\w+)", text[match.end() :]))
    if word not in ("this", "that") or _end_of_name(match) > match.end():
        return True
    is_relative = word == "that" and (bool(members(before)) or after in ("is", "are", "was", "were", "the"))
    return not (is_relative or before in NO_OBJECT_BEFORE or after in NO_OBJECT_AFTER)


def _end_of_name(match: re.Match[str]) -> int:
    """Where the name after the word ends, as in "this red coffee mug" or "that can of soup"."""
    rest, end = match.string[match.end() :].lower(), 0
    words = list(re.finditer(r" +(\w+)", re.split(r"[^\w ]", rest)[0]))[:MAX_NAME_WORDS]
    for count in range(1, len(words) + 1):
        name = [word[1] for word in words[:count]]
        while name and (name[0] in COLOURS or name[0] in VAGUE) and len(name) > 1:
            name.pop(0)
        if members(" ".join(name)):
            end = words[count - 1].end()
    return match.end() + end
