"""The offline planner: it reads a text as a command, a question or a remark, which then makes the calls."""

from contextlib import suppress

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.graphs.state import Mode
from sofar_agent.planners.local import LocalPlanner, Response, Turn
from sofar_agent.planners.offline.commands.command import Command
from sofar_agent.planners.offline.commands.navigation import read_walk
from sofar_agent.planners.offline.commands.requests import read_request
from sofar_agent.planners.offline.commands.steps import QUESTION, Step
from sofar_agent.planners.offline.context import MAX_CHARS, Context
from sofar_agent.planners.offline.inabilities import inability
from sofar_agent.planners.offline.lessons import Teaching, read_lesson
from sofar_agent.planners.offline.mixed import read_command_and_question
from sofar_agent.planners.offline.questions.question import Question, read_question
from sofar_agent.planners.offline.questions.sorting import is_question
from sofar_agent.planners.offline.remarks import Remark, read_recall, read_reply, read_teaching
from sofar_agent.planners.offline.small_talk import SmallTalk, read_small_talk

Reading = Command | Question | Remark | SmallTalk | Teaching
ANY_ID = 999
"""Stands for an object while a script is checked, before there is a scene."""


class OfflinePlanner(LocalPlanner):
    @property
    def _llm_type(self) -> str:
        return "offline"

    def respond(self, turn: Turn) -> Response:
        context = Context.of(turn)
        if reading := turn.facts.get("reading"):
            step = Step(**reading)
            if step.tool == QUESTION:
                return read_question(step.arguments["text"], context).respond(turn)
            return Command([step], context).respond(turn)
        return read(turn.facts["sentence"], turn.facts["mode"], context).respond(turn)


def read(text: str, mode: Mode, context: Context) -> Reading:
    """Read what the user typed. Raises NotUnderstoodError unless every word is read."""
    try:
        return _read(text, mode, context)
    except NotUnderstoodError as error:
        if len(text) > MAX_CHARS or context.walks:
            raise
        words = context.words(text)
        if mode == "chat" and (steps := read_command_and_question(words, context)):
            return Command(steps, context)
        raise inability(words) or error from None


def _read(text: str, mode: Mode, context: Context) -> Reading:
    if mode == "chat" and (remark := read_teaching(text, context) or read_reply(text, context)):
        return remark
    if mode == "chat" and (lesson := read_lesson(text, context)):
        return lesson
    if mode != "run" and (talk := read_small_talk(text, context)):
        return talk
    if mode == "ask" or (mode == "chat" and mode_of(text) == "ask"):
        recall = read_recall(text, context) if context.remembers else None
        return recall or read_question(text, context)
    words = context.words(text)
    if context.walks and context.has_arm:
        with suppress(NotUnderstoodError):
            return Command(read_walk(words), context)
    return Command(read_request(words) if context.has_arm or not context.walks else read_walk(words), context)


def mode_of(text: str) -> Mode:
    """How a script takes a step that does not say what it is."""
    context = Context(focus=ANY_ID)
    try:
        if read_lesson(text, context):
            return "chat"
        if read_teaching(text, context) or read_command_and_question(context.words(text), context):
            return "chat"
        return "ask" if read_recall(text, context) or is_question(text) else "run"
    except NotUnderstoodError:
        return "run"


def why_unread(
    text: str, *, is_question: bool, walks: bool, taught: dict[str, int], has_arm: bool = False
) -> str | None:
    """Why a script's step would be refused for its words. `taught` gains any name that it teaches."""
    context = Context(focus=ANY_ID, heading="left", names=taught, walks=walks, has_arm=has_arm)
    try:
        reading = read(text, "ask" if is_question else "chat", context)
    except NotUnderstoodError as error:
        return str(error)
    if isinstance(reading, SmallTalk):
        return "This asks for no motion and no measurement. Leave it out."
    if isinstance(reading, Remark) and reading.teaches:
        taught[reading.teaches] = ANY_ID + 1 + len(taught)
    return None
