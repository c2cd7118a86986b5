"""Filling in the blanks of a shipped cell file: with what can be found, and else by asking."""

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from sofar_agent.app.output import say

BLANK = re.compile(r"^(?P<indent> +)(?P<key>address|interface|port|calibration): +# (?P<hint>.*)$", re.M)
OPTIONAL = "leave it blank"
"""A hint that begins like this is for a blank that may stay."""
SERIAL_DEVICES = ("dev/serial/by-id/*", "dev/tty.usbmodem*", "dev/tty.usbserial*")


def filled_in(template: str, given: Mapping[str, str | None]) -> tuple[str, list[str]]:
    """A cell file's text, and the keys that are still to be filled in. Only a terminal is asked."""
    left: list[str] = []

    def fill(blank: re.Match[str]) -> str:
        key, hint = blank["key"], blank["hint"]
        is_optional = hint.startswith(OPTIONAL)
        value = given.get(key) or _value(key, hint, [] if is_optional else _found(hint))
        if not value:
            left.extend([key] * (not is_optional))
            return blank[0]
        return f"{blank['indent']}{key}: {json.dumps(value)}  # {hint}"

    return BLANK.sub(fill, template), left


def choose(question: str, options: list[str]) -> str:
    """Ask at a terminal. A number picks an option. Elsewhere the answer is empty."""
    if not sys.stdin.isatty():
        return ""
    say(question, "bold")
    answer = sys.stdin.readline().strip()
    return dict(zip(map(str, range(1, len(options) + 1)), options, strict=True)).get(answer, answer)


def _value(key: str, hint: str, found: list[str]) -> str:
    if len(found) == 1:
        say(f"{key}: found {found[0]}. Check that it is this robot's.")
        return found[0]
    for number, option in enumerate(found, 1):
        say(f"{number:>3}  {option}")
    return choose(f"{key} ({hint}), or Enter to leave it blank:", found)


def _found(hint: str) -> list[str]:
    """What on this computer might be meant. Folders are listed, and no device is opened."""
    from sofar_agent.hardware.real.so101.calibration import saved_calibrations

    if "serial device" in hint:
        return sorted(str(path) for pattern in SERIAL_DEVICES for path in Path("/").glob(pattern))
    return [str(path) for path in saved_calibrations()] if "lerobot-calibrate" in hint else []
