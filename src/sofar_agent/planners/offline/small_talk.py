"""What is answered without a look: a greeting, thanks, "What can you do?" and "What are you holding?"."""

from dataclasses import dataclass

from sofar_agent.language.patterns import Words, meaning, replaced, trimmed
from sofar_agent.language.tokens import tokenise
from sofar_agent.planners.local import Response, Turn
from sofar_agent.planners.offline.commands.grammar.joints import bare
from sofar_agent.planners.offline.context import MAX_CHARS, Context

_TOPICS = {
    "abilities": """
        [tell me] (what [else] (can you|are you able to|you can|do you) do|what can i (say|ask))
        |help [me]|how (do i use you|does this work)|what are your (skills|abilities|capabilities|commands)
    """,
    "self": "(who|what) are you|(what 's|what is|whats) your name",
    "load": """
        (what are you|are you [still]) (holding|carrying) [anything|something]
        |(what 's|what is|whats|is [there] anything) in (your|the) (hand|gripper)
        |is (your|the) (hand|gripper) empty
        |(have you got|do you have) (anything|something) in your (hand|gripper)
        |what (have you got|do you have) in your (hand|gripper)
    """,
    "greeting": "are you (ready|there|awake|listening)|say (hi|hello)",
    "nothing": "never mind|nevermind|forget (it|that)|cancel [that]|nothing",
    "farewell": "goodbye|good (bye|night)|see you [later]",
}
_STOP = """
    [emergency] stop [it|that|moving|everything|(what|whatever) you are doing|(the|your) (arm|robot)]
    |halt|freeze|pause|abort|whoa|wait|(hold|hang) on|hold (still|it right there|your position)
    |do not move [an inch]
    |(stay|keep|stand) (still|put|[right] there|[right] where you are)|[that 's] enough|cut it out
"""
_AROUND_STOP = "[right] (there|now)|[for] a (moment|minute|second|sec)|immediately|and|no|hey|ok|robot|,|.|?"
_THANKS = ("thank", "cheers", "thx", "good job", "good work", "nice", "great", "well done", "perfect")
_REPLIES = {
    "self": 'I am SoFar, a robot that knows which way things point. Ask me "What can you do?"',
    "stop": "I am not moving, and will wait for your next request.",
    "nothing": "All right.",
    "farewell": "Goodbye.",
    "thanks": "You are welcome.",
    "greeting": 'I am listening. Tell me what to do, or ask "What can you do?"',
}
_WITH_ARM = (
    'I can put things somewhere ("put the apple in the bowl") and turn them ("stand the bottle upright", '
    '"turn the mug so its handle faces me"). I can stack, swap and line them up, pour, cut, hang up '
    'mugs, use shelves and drawers, turn knobs and press buttons. I take direct orders too: "hand me the '
    'can", "lift it 10 cm", "let go", "point at the mug", "go home".'
)
_WALKING = 'I can walk to one side of an object ("go to the front of the fridge").'
_PLANNING = 'I have no arm, but I can plan where a thing should go ("put the apple in the bowl").'
_ANSWERING = 'And I answer questions, such as "What do you see?" or "How far is the mug from the bowl?"'


@dataclass(frozen=True)
class SmallTalk:
    reply: str

    def respond(self, turn: Turn) -> Response:
        return Response([("answer", {"text": self.reply})])


def _is_stop(words: Words) -> bool:
    """Whether the words say "stop" in one way or several, and nothing else."""
    rest = replaced(words, _STOP, "")
    return rest != trimmed(words) and not bare(replaced(rest, _AROUND_STOP, ""))


def read_small_talk(text: str, context: Context) -> SmallTalk | None:
    """The reply to a line that asks for no motion and no measurement."""
    if len(text) > MAX_CHARS:
        return None
    words = tokenise(text)
    topic = meaning(_TOPICS, [word for word in words if word not in ".?"]) or meaning(_TOPICS, bare(words))
    if topic is None and _is_stop(words):
        topic = "stop"
    if topic is None and not bare(words):
        topic = "thanks" if any(word in text.lower() for word in _THANKS) else "greeting"
    if topic == "abilities":
        bodies = [*[_WITH_ARM] * context.has_arm, *[_WALKING] * context.walks]
        return SmallTalk(" ".join([*(bodies or [_PLANNING]), _ANSWERING]))
    if topic == "load":
        load = f"the {context.load_name}" if context.load_name else f"object {context.load}"
        return SmallTalk(f"I am holding {'nothing' if context.load is None else load}.")
    return SmallTalk(_REPLIES[topic]) if topic else None
