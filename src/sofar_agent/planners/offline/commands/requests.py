"""From the words of a request to an arm to its steps, in order."""

from contextlib import suppress
from itertools import pairwise

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language.patterns import Cursor, Words
from sofar_agent.planners.offline.commands import articulation, followups, groups, idioms, orders
from sofar_agent.planners.offline.commands.choosing import with_choices_made
from sofar_agent.planners.offline.commands.grammar.goals import read_goals
from sofar_agent.planners.offline.commands.grammar.joints import bare, clause_starts
from sofar_agent.planners.offline.commands.steps import Step
from sofar_agent.planners.offline.refusals import refusal, unclear_pronoun

CLAUSE_READERS = (
    orders.read_order,
    articulation.read_articulation,
    followups.read_followup,
    idioms.read_idiom,
    groups.read_group,
)
"""Each takes one whole clause that is no plain goal, and gives its step or None. A new order goes here."""

_VERBS = f"""
    put|place|move|turn|rotate|stand|lay|flip|stack|swap|line|arrange|return|bring|set
    |{groups.GATHER}|{articulation.VERBS}|{orders.VERBS}|{idioms.VERBS}
"""
"""After "and" or a comma, these start a new clause."""
_PLAIN_VERBS = {"moving": "move", "putting": "put", "placing": "place", "opening": "open", "closing": "close"}


def read_request(words: Words) -> list[Step]:
    """The steps that the words ask for. Raises NotUnderstoodError unless every word is read."""
    words = with_choices_made(_in_order(words))
    try:
        steps = _goal_steps(words)
    except NotUnderstoodError:
        steps = _mixed_steps(words)
        if not steps:
            raise
    steps = articulation.with_drawers_opened(steps)
    for step, following in pairwise(steps):
        if step.arguments.get("hold") and following.tool not in orders.TOOLS:
            raise refusal(f'I was not told where "{step.names[0]}" goes')
        if step.refers_to_it and following.refers_to_it:
            raise unclear_pronoun()  # By then, "it" would be what the first step moved.
    return steps


def _in_order(words: Words) -> Words:
    """Reword "before moving A, put B ..." as "put B ..., then move A"."""
    cursor = Cursor(bare(words))
    if not cursor.take("before [you]") or cursor.rest.count(",") != 1 or {".", "then"} & set(cursor.rest):
        return words
    verb, rest = _PLAIN_VERBS.get(word := cursor.pop(), word), cursor.rest
    comma = rest.index(",") if "," in rest else 0
    # A pronoun would come before what it stands for, or mean something else.
    is_clear = comma and not {"it", "its", "that", "them"} & set(rest)
    return (*rest[comma + 1 :], ".", "then", verb, *rest[:comma]) if is_clear else words


def _goal_steps(words: Words) -> list[Step]:
    return [Step.of(goal) for goal in read_goals(words)]


def _mixed_steps(words: Words) -> list[Step]:
    """Read the clauses that have a reader of their own, and each run of others with the grammar."""
    steps: list[Step] = []
    run: Words = ()
    for start, end in pairwise([0, *clause_starts(words, _VERBS), len(words)]):
        clauses = groups.split_sorting(bare(words[start:end]))
        found = [_clause_step(clause) for clause in clauses]
        if not any(found):
            run += words[start:end]
            continue
        steps += _goal_steps(run) if bare(run) else []
        run = ()
        for clause, step in zip(clauses, found, strict=True):
            steps += [step] if step else _goal_steps(clause)
    return steps + _goal_steps(run) if steps and bare(run) else steps


def _clause_step(words: Words) -> Step | None:
    """The step of a clause that the grammar does not read, if another reader does."""
    with suppress(NotUnderstoodError):
        read_goals(words)
        return None
    return next(filter(None, (read(words) for read in CLAUSE_READERS)), None) if words else None
