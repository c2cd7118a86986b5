"""Distances and coordinates."""

import re

from sofar_agent.language.patterns import Cursor, all_or_nothing
from sofar_agent.planners.offline.commands.refusals import refusal

MIN_DISTANCE_M = 0.001
MAX_DISTANCE_M = 10.0
DECIMALS = 4
"""A tenth of a millimetre, so that a value survives being written out and read again."""

ROUGHLY = "about|around|roughly|approximately|approx [.]|exactly|precisely|like|maybe|say"
A_BIT = """
    [ever so] slightly|a (little|tiny|wee) bit|a (bit|little|tad|touch|smidge|smidgen|hair|notch
    |fraction|shade|nudge)|bit
"""

_UNITS_M = {"mm": 0.001, "cm": 0.01, "m": 1.0, "inch": 0.0254}
_SMALL = """one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen"""
_ONES = {word: value for value, word in enumerate(_SMALL.split(), 1)}
_TENS = {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}


@all_or_nothing
def read_distance_m(cursor: Cursor) -> float | None:
    cursor.take(f"[by] [{ROUGHLY}]")
    number = _read_number(cursor)
    if number is None and cursor.sees("[half] (a|an)"):
        number = 0.5 if cursor.take("[half] (a|an)").startswith("half") else 1.0
    if number is None or cursor.peek() not in _UNITS_M:
        return None
    distance_m = round(number * _UNITS_M[cursor.pop()], DECIMALS)
    if not MIN_DISTANCE_M <= distance_m <= MAX_DISTANCE_M:
        raise refusal(f"a distance must lie between {MIN_DISTANCE_M:g} m and {MAX_DISTANCE_M:g} m")
    cursor.take("or so")
    return distance_m


@all_or_nothing
def read_xyz(cursor: Cursor) -> list[float] | None:
    cursor.take(
        "[to|at] [the] [position|point|location|coordinates|coordinate|coords] [xyz|x , y , z] [=] [,]"
    )
    values: list[float] = []
    units: list[str] = []
    for axis in "xyz":
        cursor.take(f"[,] [and] [{axis} [=|,]]")
        number = _read_number(cursor)
        if number is None:
            return None
        values.append(number)
        units.append(cursor.take("[,] [in] (mm|cm|m)").split(" ")[-1])
    if any(units[:2]) and len(set(units)) > 1:
        return None
    xyz = [round(value * _UNITS_M[units[-1] or "m"], DECIMALS) + 0.0 for value in values]
    if max(map(abs, xyz)) > MAX_DISTANCE_M:
        raise refusal(f"coordinates are in metres, and must lie within {MAX_DISTANCE_M:g} m")
    return xyz


def _read_number(cursor: Cursor) -> float | None:
    word = cursor.peek()
    if re.fullmatch(r"-?(?:[0-9]*\.)?[0-9]+", word):
        return float(cursor.pop())
    if word in _TENS:
        tens = _TENS[cursor.pop()]
        return tens + (_ONES[cursor.pop()] if _ONES.get(cursor.peek(), 10) < 10 else 0)
    return _ONES[cursor.pop()] if word in _ONES else None
