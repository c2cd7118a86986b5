"""From a measurement to the answer in words, or to one of the options."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from string import ascii_uppercase
from typing import TypeVar

import numpy as np

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language.patterns import Words, fits
from sofar_agent.planners.offline.questions import options as reading
from sofar_agent.planners.offline.questions.amount_rules import AMOUNT_SLOTS
from sofar_agent.planners.offline.questions.query import Query
from sofar_agent.planners.offline.questions.reading import decline
from sofar_agent.planners.offline.questions.subjects import ANYTHING, Named, read_one
from sofar_agent.scene.measuring.spec import AXES, Listed, Measured
from sofar_agent.spatial.poses import Array

T = TypeVar("T")

TIE_M = 0.005
OFF_RAD = math.radians(80)
"""A direction this far from every alternative is none of them."""
_UNITS = {"angle": "rad", "turn": "rad", "count": "count"}


@dataclass(frozen=True)
class Answerer:
    query: Query
    options: Sequence[str] = ()
    option_words: Sequence[Words] = ()

    def offered(self) -> "Answerer":
        """With the options as the objects to choose from. Options that cannot be read are declined here."""
        query = self.query
        if not self.options:
            return self
        if query.form not in ("pick", "members"):
            self._read_all({"number": self._amount, "way": self._heading}.get(query.form, _truth))
            return self
        things = list(self._read_all(self._named).values())
        if query.kind == "facing":
            return replace(self, query=replace(query, references=things))
        is_aimed = query.objects[0].part is not None and query.kind == "count"
        return replace(self, query=replace(query, objects=[t.aimed() if is_aimed else t for t in things]))

    def text(self, result: Measured) -> str:
        if self.options:
            index = self._choose(result)
            return f"{ascii_uppercase[index]}. {self.options[index].rstrip('.')}. {result.text}"
        if self.query.kind in ("order", "facing"):
            self._insist_on_all(result)
        verdict = self._verdict(result)
        return f"{verdict[:1].upper()}{verdict[1:]}. {result.text}" if verdict else result.text

    def _insist_on_all(self, result: Measured) -> None:
        """A comparison with something that is not there has no answer."""
        compared = self.query.objects if self.query.kind == "order" else self.query.references
        for thing in compared:
            if thing != ANYTHING and not any(_is(listed, thing) for listed in result.objects or []):
                raise NotUnderstoodError(f"I do not clearly see any {thing.name}. Use another name for it.")

    def _verdict(self, result: Measured) -> str:
        query = self.query
        if query.form == "number":
            unit, scale = reading.UNITS.get(query.asked_unit or "", ("", 1.0))
            is_shown = query.asked_unit == "degrees" or result.value is None or unit != result.unit
            return "" if is_shown else f"{(result.value or 0) / scale:.3g} {query.asked_unit}"
        if query.form == "way":
            if not query.ways:
                return ""
            ways = {way: self._heading(tuple(way.split())) for way in query.ways}
            return self._nearest_way(ways, result) or "neither"
        if query.form == "members":
            return ""
        if query.form == "pick":
            picked = self._picked(result)
            return "about the same" if self._is_tie(result) else _called(picked) if picked else "none"
        return "about the same" if self._is_tie(result) else "yes" if self._holds(result) else "no"

    def _choose(self, result: Measured) -> int:
        form = self.query.form
        if form == "number":
            ranges = self._read_all(self._amount)
            misses = {index: self._miss(result, *amount) for index, amount in ranges.items()}
            index = min(misses, key=lambda index: misses[index])
            chosen = None if result.unit == "count" and misses[index] else index
        elif form == "way":
            chosen = self._nearest_way(self._read_all(self._heading), result)
        elif form in ("pick", "members"):
            chosen = self._chosen_object(result)
        else:
            chosen = next((i for i, v in self._read_all(_truth).items() if v == self._holds(result)), None)
        chosen = self._option_like(reading.NONE) if chosen is None else chosen
        if chosen is None:
            raise decline(f"no one option fits what I measured ({result.text.rstrip('.')})")
        return chosen

    def _read_all(self, read: Callable[[Words], T | None]) -> dict[int, T]:
        found = {}
        for index, words in enumerate(self.option_words):
            if (value := read(words)) is not None:
                found[index] = value
            elif not fits(f"{reading.NO_ANSWER}|{reading.SAME}|{reading.NONE}", words):
                raise decline(f'I did not understand the option "{self.options[index][:48]}"')
        if not found:
            raise decline("no option is something that I can measure")
        return found

    def _option_like(self, pattern: str) -> int | None:
        return next((i for i, words in enumerate(self.option_words) if fits(pattern, words)), None)

    def _amount(self, words: Words) -> tuple[float, float, str | None] | None:
        """An option's range, and for a turn the way round that it names."""
        unit = _UNITS.get(self.query.kind, "m")
        ends = (
            range(1, len(words)) if self.query.kind == "turn" and "sense" not in self.query.settings else ()
        )
        for end, sense in [(len(words), None), *((at, AMOUNT_SLOTS["sense"](words[at:])) for at in ends)]:
            amount = reading.read_amount(words[:end], unit, self.query.asked_unit)
            if amount and (sense or end == len(words)):
                return (*amount, sense)
        return None

    def _miss(self, result: Measured, low: float, high: float, sense: str | None) -> float:
        value = result.value or 0.0
        if sense is not None or "sense" in self.query.settings:
            value = -value if sense == "clockwise" else value
            return abs(math.remainder(value - (low + high) / 2, 2 * math.pi))
        values = [abs(value), *([math.pi - value] if result.either_way else [])]
        return min(max(low - value, value - high, 0) for value in values)

    def _heading(self, words: Words) -> Array | None:
        """Zero stands for any level direction."""
        if fits(reading.LYING, words):
            return np.zeros(3)
        # "The mug is left of the bowl", for the same two in the same order.
        for at in range(1, len(words) - 1):
            if words[at] == "is" and read_one(words[:at]) == self.query.objects[0]:
                words = words[at + 1 :]
                break
        for at in range(1, len(words)):
            if [read_one(words[at:])] == list(self.query.references) and words[at - 1] != "from":
                words = words[:at]
                break
        return reading.read_heading(words)

    def _nearest_way(self, ways: dict[T, Array | None], result: Measured) -> T | None:
        seen = np.array([(result.axes or {}).get(axis, 0.0) for axis in AXES])
        seen /= max(float(np.linalg.norm(seen)), 1e-9)
        senses = [seen, -seen] if result.either_way else [seen]
        scores = {
            key: max(float(sense @ way) if way.any() else float(np.hypot(*sense[:2])) for sense in senses)
            for key, way in ways.items()
            if way is not None
        }
        if result.axes and "front" not in result.axes and any(w is not None and w[1] for w in ways.values()):
            raise NotUnderstoodError("What is in front or behind is unknown, as this picture has no depth.")
        best = max(scores, key=lambda key: scores[key])
        least = 0.0 if self.query.kind == "relation" else math.cos(OFF_RAD)
        return best if scores[best] > least else None

    def _named(self, words: Words) -> Named | None:
        """An option such as "the left one" means one of the question's kind."""
        if fits(reading.NONE, words):
            return None
        sort = self.query.objects[0]
        if self.query.kind != "facing" and sort != ANYTHING and fits("the (left|right) [one]", words):
            return Named(f"{words[1]}most {sort.name}")
        return read_one(words)

    def _chosen_object(self, result: Measured) -> int | None:
        if self._is_tie(result) and (same := self._option_like(reading.SAME)) is not None:
            return same
        listed = result.objects or []
        if self.query.kind == "facing" and not result.holds and self._option_like(reading.NONE) is not None:
            return None
        winners = listed if self.query.form == "members" else listed[self.query.place :][:1]
        chosen = [i for i, t in self._read_all(self._named).items() if any(_is(w, t) for w in winners)]
        if len(chosen) > 1:
            raise decline(f"several options fit what I measured ({result.text.rstrip('.')})")
        return chosen[0] if chosen else None

    def _picked(self, result: Measured) -> Listed | None:
        listed, place = result.objects or [], self.query.place
        return listed[place] if -len(listed) <= place < len(listed) and result.holds is not False else None

    def _is_tie(self, result: Measured) -> bool:
        values = [item.value for item in result.objects or [] if item.value is not None]
        is_length = self.query.kind == "order" and self.query.settings["by"] != "volume"
        return is_length and len(values) == 2 and abs(values[0] - values[1]) < TIE_M

    def _holds(self, result: Measured) -> bool:
        if self.query.form != "wins":
            return bool(result.holds)
        picked = self._picked(result)
        return picked is not None and _is(picked, self.query.objects[0])


def _truth(words: Words) -> bool | None:
    return True if fits("yes|true", words) else False if fits("no|false", words) else None


def _is(listed: Listed, thing: Named) -> bool:
    return thing.name in (listed.name.partition(" (")[0], f"object {listed.id}")


def _called(listed: Listed) -> str:
    return listed.name if listed.name[-1].isdigit() else f"the {listed.name}"
