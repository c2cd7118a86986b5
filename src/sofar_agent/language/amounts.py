"""Numbers and lengths, in digits or in words."""

import re

from sofar_agent.language.patterns import Cursor, all_or_nothing

DECIMALS = 4
"""Lengths are rounded to a tenth of a millimetre."""
ROUGHLY = "about|around|roughly|approximately|approx [.]|exactly|precisely|like|maybe|say"
UNITS_M = {"mm": 0.001, "cm": 0.01, "m": 1.0, "inch": 0.0254, "feet": 0.3048}
UNIT_SPELLINGS = {"ft": "feet", "foot": "feet"}
"""These are units only after a number, so the tokenizer leaves them alone."""

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
    sixteen seventeen eighteen nineteen"""
_ONES = {word: value for value, word in enumerate(_SMALL.split())}
_TENS = {
    "twenty": 20,
    "thirty": 30,
    "forty": 40,
    "fifty": 50,
    "sixty": 60,
    "seventy": 70,
    "eighty": 80,
    "ninety": 90,
}
_BEFORE_UNIT = {1.5: "one and a half", 0.5: "half (a|an)", 2.0: "a couple [of]", 1.0: "a|an"}


def read_number(cursor: Cursor) -> float | None:
    """Read "-0.5", "three" or "twenty five"."""
    word = cursor.peek()
    if re.fullmatch(r"-?(?:[0-9]*\.)?[0-9]+", word):
        return float(cursor.pop())
    if word in _TENS:
        tens = _TENS[cursor.pop()]
        return tens + (_ONES[cursor.pop()] if 0 < _ONES.get(cursor.peek(), 0) < 10 else 0)
    return _ONES[cursor.pop()] if word in _ONES else None


@all_or_nothing
def read_length_m(cursor: Cursor) -> float | None:
    """Read "about 5 cm" or "half a metre"."""
    cursor.take(ROUGHLY)
    number = cursor.choose(_BEFORE_UNIT) or read_number(cursor)
    word = cursor.pop()
    unit = UNIT_SPELLINGS.get(word, word)
    if number is None or unit not in UNITS_M:
        return None
    cursor.take("or so")
    return round(number * UNITS_M[unit], DECIMALS)
