"""A question that has been read, and the calls that answer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sofar_agent.planners.local import Call, Response, Turn
from sofar_agent.planners.offline.context import Context
from sofar_agent.planners.offline.questions.answers import Answerer
from sofar_agent.planners.offline.questions.options import split_options
from sofar_agent.planners.offline.questions.query import Query
from sofar_agent.planners.offline.questions.reading import plain_words, read_query
from sofar_agent.scene.measuring.spec import Measured
from sofar_agent.scene.measuring.things import ANY_NAMES, FLOOR_NAMES, TABLE_NAMES, VIEWER_NAMES

Reply = dict[str, Any]

_NOT_SOUGHT = (*ANY_NAMES, *FLOOR_NAMES, *TABLE_NAMES, *VIEWER_NAMES)


@dataclass(frozen=True)
class Question:
    answerer: Answerer

    def respond(self, turn: Turn) -> Response:
        return Response(self.next_calls(turn.results))

    def next_calls(self, replies: Sequence[Reply]) -> list[Call]:
        """Find the objects if need be, measure, and answer. `replies` are the results of the calls so far."""
        query = self.answerer.query
        # An option must be chosen, so a doubtful name is taken at its best guess, and the answer says so.
        names = _presumed(query) if self.answerer.options else []
        if names and not replies:
            return [("detect_objects", {"phrases": names})]
        found = {seen["phrase"]: seen["id"] for seen in replies[0]["objects"]} if names else {}
        guesses = _guesses(replies[0]["ambiguous"], set(found.values())) if names else {}
        if len(replies) == bool(names):
            return [("measure", query.arguments(found | guesses))]
        result = Measured.model_validate(replies[-1])
        doubts = "".join(f" I am unsure that object {key} is the {name}." for name, key in guesses.items())
        cited = {"text": self.answerer.text(result) + doubts, "measurements": [result.id]}
        has_value = query.form == "number" and result.value is not None
        return [("answer", cited | ({"value_of": result.id} if has_value else {}))]


def read_question(text: str, context: Context) -> Question:
    """Read a question and any options. Raises NotUnderstoodError unless every word is read."""
    stem, options = split_options(text)
    query = read_query(stem, context)
    return Question(Answerer(query, options, [plain_words(option, context) for option in options]).offered())


def _presumed(query: Query) -> list[str]:
    """The names that the question takes to be there, one of each."""
    is_counted = query.kind == "count" and query.form != "members"
    names = [thing.name for thing in (*(() if is_counted else query.objects), *query.references)]
    return [name for name in names if name not in _NOT_SOUGHT and names.count(name) == 1]


def _guesses(doubts: Sequence[Reply], taken: set[int]) -> dict[str, int]:
    """The names in doubt that have just one object left, which no other name has."""
    guesses = {}
    for doubt in doubts:
        if len(free := set(doubt["ids"]) - taken) == 1:
            guesses[doubt["phrase"]] = min(free)
            taken |= free
    return guesses
