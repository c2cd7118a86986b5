"""The options of a multiple-choice question, and the amounts and directions in them."""

import math
import re
from itertools import pairwise
from string import ascii_uppercase

import numpy as np

from sofar_agent.language.amounts import ROUGHLY, UNIT_SPELLINGS, UNITS_M, read_number
from sofar_agent.language.patterns import Cursor, Words, meaning
from sofar_agent.spatial.poses import Array

UNITS = {unit: ("m", metres) for unit, metres in UNITS_M.items()}
UNITS |= {"degrees": ("rad", math.pi / 180), "radians": ("rad", 1.0)}
"""Each unit's SI unit, and its size in that."""
_SPELT = {**UNIT_SPELLINGS, "in": "inch", "degree": "degrees", "rad": "radians", "none": "zero"}
_MARK = re.compile(r"(?:^|(?<=\s))(?:\(([A-Za-z])\)|([A-Za-z])[.):])\s+", re.MULTILINE)
_HEADINGS = {
    (-1, 0, 0): "left",
    (1, 0, 0): "right",
    (0, 1, 0): "front|towards (me|us|you|camera|viewer|observer)|(me|us|you|camera|viewer)",
    (0, -1, 0): "back|behind|rear|backward|away [from (me|us|you|camera|viewer|observer)]",
    (0, 0, 1): "up|upward|above|over|top|upper|upright|right way up",
    (0, 0, -1): "down|downward|below|under|beneath|underneath|bottom|lower|upside down",
}
_FILLERS = ("the", "to", "on", "in", "at", "of", "and", "its", "it", "is", "side", "hand", "straight", ",")
_FILLERS_BEFORE = ("pointing", "facing", "points", "faces", "standing")
LYING = "[it is] (lying [down|flat]|[lying] on its side|sideways|horizontal)"
NO_ANSWER = """
    (can not|unable to) [be] (determine|determined|tell|say)|[it 's|it is] (hard|impossible) to (tell|say)
    |unknown|not sure|partially|not enough information
"""
SAME = "[they are|both are|both] [of] [about] [the] (same|equal) [height|length|size|width|distance]"
NONE = "none [of (them|these|the above)]|nothing|neither"


def split_options(text: str) -> tuple[str, list[str]]:
    """The text without its options, and those that follow "A." and "B." or "(a)" and "(b)"."""
    marks: list[re.Match[str]] = []
    for mark in _MARK.finditer(text):
        letter = (mark[1] or mark[2]).upper()
        if letter == ascii_uppercase[len(marks) % 26]:
            marks.append(mark)
    if len(marks) < 2:
        return text, []
    last, _, after = text[marks[-1].end() :].partition("\n")
    options = [text[one.end() : two.start()] for one, two in pairwise(marks)]
    return f"{text[: marks[0].start()]}\n{after}", [option.strip(" \t\r\n,;") for option in (*options, last)]


def read_amount(words: Words, unit: str, usual: str | None) -> tuple[float, float] | None:
    """The least and most that an option allows, in metres, radians or a count."""
    values: list[float] = []
    scales: list[float] = []
    cursor = Cursor([_SPELT.get(word, word) for word in words])
    while word := cursor.peek():
        if (number := read_number(cursor)) is not None:
            values.append(abs(number))  # The dash of "10-20" comes as a sign.
        elif word in UNITS and UNITS[word][0] == unit and len(scales) < len(values):
            scales += [UNITS[cursor.pop()][1]] * (len(values) - len(scales))
        elif not cursor.take(f"{ROUGHLY}|to|or|between|and|,"):
            return None
    usual = usual or {"rad": "degrees"}.get(unit)
    if unit == "count" or (usual and UNITS[usual][0] == unit):
        scales += [1.0 if unit == "count" else UNITS[usual or ""][1]] * (len(values) - len(scales))
    if not 0 < len(values) == len(scales) <= 2:
        return None
    amounts = [value * scale for value, scale in zip(values, scales, strict=True)]
    return min(amounts), max(amounts)


def read_heading(words: Words) -> Array | None:
    """A unit vector of right, front and up, for "left", "towards me" or "behind and to the right"."""
    rest = tuple(word for word in words if word not in (*_FILLERS, *_FILLERS_BEFORE))
    if whole := meaning(_HEADINGS, rest):
        return np.array(whole, dtype=float)
    for at in range(1, len(rest)):
        one, two = meaning(_HEADINGS, rest[:at]), meaning(_HEADINGS, rest[at:])
        if one and two and np.dot(one, two) == 0:
            return np.add(one, two) / np.sqrt(2)
    return None
