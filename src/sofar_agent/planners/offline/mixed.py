"""A command that ends in a question: "open the top drawer and tell me what is inside"."""

from contextlib import suppress
from dataclasses import replace

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language.furniture import read_drawer
from sofar_agent.language.patterns import Cursor, Words, after, read_whole, replaced, splits
from sofar_agent.language.templates import Rule, Slots, first_reading
from sofar_agent.language.tokens import as_typed
from sofar_agent.planners.offline.commands.articulation import last_container
from sofar_agent.planners.offline.commands.grammar.joints import bare
from sofar_agent.planners.offline.commands.requests import CLAUSE_VERBS, read_request
from sofar_agent.planners.offline.commands.steps import QUESTION, Step
from sofar_agent.planners.offline.context import Context
from sofar_agent.planners.offline.questions.question import read_question

_JOINT = "(,|.|?) [and] [then]|and [then]|then|to|so [that] (i|we) can"
_ASKING = "tell me|let me know|see|check|count|measure|what|whats|which|where|how|is|are"
_INSIDE = "(inside|in) (it|there) [now] [?|.] $|inside [now] [?|.] $"
_LOOKS: list[Rule[Words]] = [
    (
        "(look|peek|(have|take) a (look|peek)|check) (in|into|inside) <drawer>; check <drawer>",
        lambda drawer: drawer,
    )
]
_SLOTS: Slots = {"drawer": lambda words: words if read_whole(read_drawer, words) else None}


def read_command_and_question(words: Words, context: Context) -> list[Step] | None:
    """The command's steps and then the question, if the words are both."""
    if drawer := first_reading(_LOOKS, _SLOTS, bare(words)):
        words = ("open", *drawer, "and", "see", "what", "is", "inside")
    for command, rest in splits(words):
        # With no verb, "the can next to the mug, how tall is it?" only describes the can.
        if Cursor(rest).sees(f"({_JOINT}) ({_ASKING})") and Cursor(bare(command)).sees(CLAUSE_VERBS):
            with suppress(NotUnderstoodError):
                steps = read_request(command)
                text = as_typed(_spelt_out(after(_JOINT, rest), steps))
                read_question(text, replace(context, focus=context.focus or 1))  # Refused before any motion.
                return [*steps, Step(text, QUESTION, {"text": text})]
    return None


def _spelt_out(question: Words, steps: list[Step]) -> Words:
    """The question with "inside" and "they" as what the last step names."""
    question = replaced(question, "see (what|whats|if|whether|how)", "tell me {last}")
    if container := last_container(steps):
        question = replaced(question, _INSIDE, f"in the {container}")
    if len(names := steps[-1].names) == 2 and "it" not in names:
        question = replaced(question, "they are", "are the {} and the {}".format(*names))
    return replaced(question, "how many are", "how many things are")
