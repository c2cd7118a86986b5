"""Tools for a conversation: what was, what things are called, and asking the user."""

from pydantic import BaseModel, Field

from sofar_agent.errors import TaskError
from sofar_agent.language.phrases import plain_name
from sofar_agent.memory.history import Move
from sofar_agent.scene.arguments import Arguments, ObjectRef, Phrase
from sofar_agent.skills.workcell import Workcell
from sofar_agent.tools.base import Tool, Toolbox

TOLD_MOVES = 10
MAX_NAMES = 100


class RecallArguments(Arguments):
    object: ObjectRef | None = Field(default=None, description="Leave it out for what you have done lately.")


class Recollection(BaseModel):
    id: str
    """To cite, as a measurement's is."""
    text: str
    first_center: list[float] | None = None


def _recall(box: Toolbox, arguments: RecallArguments) -> Recollection:
    cell = box.cell
    cell.remember_places()
    if arguments.object is None:
        deeds = [_deed(move) for move in cell.memory.moves if move.text is not None][-TOLD_MOVES:]
        text = f"Oldest first: {'; '.join(deeds)}." if deeds else "I have not moved anything."
        return Recollection(id=cell.keep_measurement(text).id, text=text)
    key = _out_of_view(cell, arguments.object) or cell.find(arguments.object)
    cell.remember_places()
    if key not in cell.memory.latest:
        raise TaskError("There is nothing to recall of a single picture.")
    cell.memory.focus, text = key, _whereabouts(cell, key)
    return Recollection(
        id=cell.keep_measurement(text).id, text=text, first_center=list(cell.memory.first[key].center)
    )


def _out_of_view(cell: Workcell, reference: ObjectRef) -> int | None:
    """An object that has gone can only be known by a name or a number that it had."""
    name, tracker = plain_name(reference.name), cell.scene.tracker
    if reference.id is None and any(track.name == name for track in tracker.tracks.values()):
        return None
    meant = (reference.id, cell.memory.meaning(name))
    known = (k for k, t in tracker.lost.items() if k in meant or name in (t.name, f"object {k}"))
    return next(known, None)


def _whereabouts(cell: Workcell, key: int) -> str:
    memory, label = cell.memory, cell.scene.last_known(key).label
    moves, first = memory.of(key), memory.first[key]
    if key == cell.scene.held:
        return f"I am holding the {label}. Before that it was {memory.latest[key].words}."
    now = "I last saw it" if key in cell.scene.lost else "It is now"
    subject = f"The {label}"
    if not moves:
        return f"{subject} has not been seen to move. {now} {memory.latest[key].words}."
    last = moves[-1]
    mover = "I moved it" if last.text is not None else "it moved without my carrying it"
    start = f" At first it was {first.words}." if len(moves) > 1 else ""
    return f"{subject} was {last.before.words} before {mover}.{start} {now} {memory.latest[key].words}."


def _deed(move: Move) -> str:
    return f"{move.text}{'' if move.done else ' (not achieved)'}"


class RememberArguments(Arguments):
    name: Phrase = Field(description="As the user says it, such as 'my cup'.")
    object: ObjectRef
    lasting: bool = Field(default=True, description="False if it only settles which one this request means.")
    movable: bool | None = Field(
        default=None,
        description="False if the user says never to move the object, and true to take that back.",
    )


class Remembered(BaseModel):
    name: str
    id: int


def _remember(box: Toolbox, arguments: RememberArguments) -> Remembered:
    memory, name = box.cell.memory, plain_name(arguments.name)
    key = box.cell.find(arguments.object)
    if arguments.movable is not None:
        memory.fixed = memory.fixed - {key} if arguments.movable else memory.fixed | {key}
        return Remembered(name=name, id=key)
    if len(memory.names) >= MAX_NAMES and name not in memory.names:
        raise TaskError(f"I keep at most {MAX_NAMES} names. Use one of them again.")
    (memory.names if arguments.lasting else memory.meant)[name] = memory.focus = key
    return Remembered(name=name, id=key)


class Question(Arguments):
    question: str = Field(min_length=1, max_length=2000)


RECALL = Tool(
    "recall",
    "Say where an object was and is, even if it is hidden or gone; or what you have done.",
    RecallArguments,
    Recollection,
    _recall,
    ports=("arm",),
    cues=("where", "was", "were", "did", "done", "before", "earlier", "last", "moved"),
)
REMEMBER = Tool(
    "remember",
    "Keep a name that the user gives an object. It then works wherever a name does. Or keep that an object "
    "must never be moved.",
    RememberArguments,
    Remembered,
    _remember,
    cues=(
        "call",
        "name",
        "remember",
        "my",
        "mine",
        "this is",
        "that is",
        "never",
        "don",
        "do not",
        "may move",
    ),
)
ASK_USER = Tool(
    "ask_user",
    "Ask the user one short question, and end this turn. In a conversation you go on from their reply.",
    Question,
    Question,
    lambda box, question: question,
)
