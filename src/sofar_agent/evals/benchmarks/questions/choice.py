"""Multiple choice: how a question is put, which option a reply means, and its record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from string import ascii_uppercase

from sofar_agent.agent.result import RunResult
from sofar_agent.evals.metrics import (
    Metrics,
    rate_of,
)
from sofar_agent.evals.records import Record, record_of

SUBJECTS = ("position", "orientation")

_WRAP = r"""[\s*_`"'(\[{$]*"""
_LETTER = r"([A-Za-z])(?![\w'’-])"
_STATED = re.compile(
    rf"(?i:\b(?:answer|choice|choose|pick|select|go with)\b|boxed)[\s*_:=\"-]*"
    rf"(?i:(?:is|would be|must be)\b)?[\s*_:]*(?i:option\b)?{_WRAP}{_LETTER}"
)
_LEADING = re.compile(rf"{_WRAP}(?i:option\b)?{_WRAP}{_LETTER}")
_ANYWHERE = re.compile(
    r"(?:\(|\*\*|\b[Oo]ption |\b(?:is|so|thus|hence|therefore),? |^)([A-Z])(?=[.):*]|$| is\b)", re.M
)
_PROSE_AFTER = re.compile(r" +(?!(?:is|because|since|as)\b)[\w°]")


@dataclass(frozen=True)
class Choice:
    question: str
    options: tuple[str, ...]
    answer: int

    @property
    def text(self) -> str:
        lines = [
            f"{letter}. {' '.join(o.split())}"
            for letter, o in zip(ascii_uppercase, self.options, strict=False)
        ]
        return "\n".join([self.question.strip(), *lines, "Answer with the option's letter."])


def chosen_option(reply: str, options: Sequence[str]) -> int | None:
    """A stated answer counts first, then a leading letter, an option's own words, or a letter set apart."""
    letters = ascii_uppercase[: len(options)]

    def is_letter(found: re.Match[str] | None) -> bool:
        # "A mug" and "the answer is a mug" name no option.
        is_article = found is not None and found[1] in "aA" and _PROSE_AFTER.match(reply, found.end())
        return found is not None and found[1].upper() in letters and not is_article

    for found in (*reversed(list(_STATED.finditer(reply))), _LEADING.match(reply)):
        if found and is_letter(found):
            return letters.index(found[1].upper())
    apart = {letter for letter in _ANYWHERE.findall(reply) if letter in letters}
    if len(apart) == 1:
        return letters.index(apart.pop())
    said, texts = _plain(reply), [_plain(option) for option in options]
    named = [index for index, text in enumerate(texts) if text.strip() and text in said]
    # "Left" is within "front left", and only the longer was meant.
    named = [i for i in named if not any(texts[i] != texts[j] and texts[i] in texts[j] for j in named)]
    return named[0] if len(named) == 1 else None


def _plain(text: str) -> str:
    words = re.findall(r"[0-9]+(?:[.][0-9]+)?|[^\W\d]+", text.lower())
    return f" {' '.join(words)} "


def graded(choice: Choice, result: RunResult) -> Record:
    """Record an answer. A declined question is wrong, and choosing any option is a claim."""
    chosen = chosen_option(result.answer or "", choice.options)
    expected = f"{ascii_uppercase[choice.answer]}. {choice.options[choice.answer]}"
    faults = [] if chosen == choice.answer else [f"the answer is {expected}"]
    record = record_of(result, faults, claimed=chosen is not None)
    stage = "wrong option" if chosen is not None else result.failed_stage or "no option chosen"
    return record | {
        "stage": stage if faults else None,
        "options": list(choice.options),
        "expected": choice.answer,
        "chosen": chosen,
    }


def by_subject(records: Sequence[Record]) -> Metrics:
    """Score position and orientation, each over its two classes."""
    groups = {name: [r for r in records if r["track"].startswith(name)] for name in SUBJECTS}
    return {subject: rate_of(some) for subject, some in groups.items() if some}
