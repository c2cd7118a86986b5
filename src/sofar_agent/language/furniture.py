"""Words for the parts of furniture that open."""

import re

_OPEN_PART = re.compile(r"(?:the )?open (?:(top|middle|bottom|left|right) )?(drawer|door|lid)")


def parse_open_part(phrase: str) -> tuple[str | None, str] | None:
    """Which part, and of what kind, "the open top drawer" means: `("top", "drawer")`."""
    found = _OPEN_PART.fullmatch(" ".join(phrase.lower().split()))
    return (found[1], found[2]) if found else None
