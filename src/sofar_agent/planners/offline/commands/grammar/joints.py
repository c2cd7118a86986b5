"""What stands between two phrases: punctuation, conjunctions, greetings and ways of asking."""

from dataclasses import dataclass

from sofar_agent.language.patterns import Cursor, Words
from sofar_agent.planners.offline.commands.grammar.clause import VERBS

_VERB = "|".join(VERBS.values())
_GREETING = """
    (hey|hi|hello|hiya|heya|yo|oi|howdy|dear|good (morning|afternoon|evening)|morning) [there] [,]
    [robot|bot|sofar|buddy|mate|friend|dude] | (robot|bot|sofar) | excuse me | sorry [to (bother|trouble)
    you] | oops | whoops | anyway | sure | actually | so | well | oh | ah | right (,|.|then|so) | all right
    | listen | look , | maybe | perhaps | like | (one|a) (more|last|quick|small)
    (thing|task|job|favour|request) | (quick|small|easy|next|new) (one|task|job|favour|request|thing)
    | (task|goal|instruction|request|job|todo|to do) , | to (start|begin) [with] | start by
    | (two|three|a couple [of]|a few) [quick|small|more] (things|tasks|jobs|steps) | next up | up next
    | pardon me
    | (by the way|btw) | wait , | here 's (the plan|what i (want|need)) | step (1|one) | (good|nice
    |great) (job|work) | well done
    | greetings | yay | aight | urgent | quick | ugh | yikes | ooh | aha | psst | anyways | awesome
    | excellent | lovely , | fine , | alrighty
    | righto | honestly | ideally | for (starters|now) | if you are free | help (,|.)
    | one (sec|second|moment) | [i] hope you are (well|doing well) | how are you [doing] | question ,
    | i am (hungry|thirsty|busy|tired) (,|.) | note , | update , | new plan
    | [it] (looks|seems) like
"""
_ASKING = """
    [do you think|i (wonder|was wondering|am wondering) (if|whether)|[is there] any (chance|way) [that] |it
    would be (great|nice|good|helpful|lovely|awesome) if|i would (appreciate|love|like) it if|i was hoping]
    you (could|can|would) [maybe|possibly] | if you (could|would) | (can|could|would|will) you
    [maybe|possibly|perhaps] [be able to|be so (kind|good) as to|mind|like to] | (can|could|shall) we | [do
    you] mind | (is it|would it be) possible [for you] to | how about [you|we] | what about | why do not
    (you|we) | [i|we] (want|need|would (like|love)) you to | i am going to need you to | you (should|need
    to|have to|must) | your (task|job) is to | let ('s|us) | [it 's|it is] time to | be a dear [and] | do
    (me|us) a (favour|solid) | help me [out] [by|to] | go (ahead|on and|on ,) | ((be|make|making)
    sure|remember) to | make sure you | try [to|and] | (i|we) (think|reckon|guess) | you mind
    | are you able to | any chance of | (we|you) are going to | feel free to
    | i would (appreciate|love) (you|your) | i would be (grateful|glad|obliged) if you (could|would) | care to
    | (can|could|may) i (ask|get|trouble) you to | be so (kind|good) as to | (see if|think) you (can|could)
    | (i|we) (would like|want|need) for you to | need you to | (you|we) (have got|got) to | got to | we should
    | you (can|may) | proceed to | (your|the) (next|first) (task|job|step) is to | all you (need
    |have) to do is
"""
_BEFORE_VERB = "[i|we] (want|need|would like|have) to|go|you|to"
_LATER = """
    then|after (that|this|which)|afterwards|afterward|finally|lastly|second (,|thing)|secondly|third ,|next
    ,|followed by |(once|when|after) (that|it|you) ('s|is|are) (done|finished)|once done|last ,
    |next up|after doing (that|so)|following that|subsequently|last (thing|of all|but not least)
    |to finish [up]
    |when (done|finished)|step (2|3|4|two|three|four)
"""
_FILLER = "ok|now|also|plus|oh|yeah|yep|yes|great|cool|nice (,|.)|good (,|.)|perfect|while you are at it"
_SPECIFICATION = """
    [we|i] [also] need to specify the (rotation|orientation|pose) [of the object] [after (placement|placing
    it)] |[the] (final|target|desired) (rotation|orientation|pose) ,|(rotation|orientation) ,
"""
_NOT_OPENINGS = """
    so (that (its|the|it)|its)|first aid|quick (release|clamp)|robot (toy|figure|figurine|arm|dog|vacuum)
"""
_LIST_NUMBER = "(1|2|3|4|5) (.|,)"
_DOING = "moving|putting|placing|setting|turning|flipping|standing|laying|sliding|pushing|pointing"
_CLAUSE_BREAK = "[.|?|,] [and] (then|after that|afterwards|finally) [,]|.|?"
_GLOSS = "while|whereas|which means [that]|meaning [that]|indicating that|that is ,|i . e ."


@dataclass
class Joint:
    is_marked: bool = False
    """Something stood there, so what follows need not belong to the last word."""
    is_stop: bool = False
    has_and: bool = False
    is_later: bool = False
    is_request: bool = False
    specifies: bool = False
    """A heading said that what follows describes the wanted result."""


def read_joint(cursor: Cursor, clauses_so_far: int, states_goals: bool) -> Joint:
    """Step over all that stands before the next phrase, and say what it was."""
    joint = Joint()
    while True:
        may_start = joint.is_marked or clauses_so_far == 0
        if cursor.take(".|?"):
            joint.is_stop = True
        elif cursor.take("and|but"):
            joint.has_and = True
        elif cursor.take(_LATER) or (cursor.sees(f"next ({_VERB})") and cursor.take("next")):
            joint.is_later = True
        elif cursor.take(_LIST_NUMBER) or _take_before_doing(cursor, clauses_so_far):
            joint.is_later = joint.is_stop = True
        elif cursor.take(_SPECIFICATION):
            joint.specifies = True
        elif cursor.take(_ASKING) or (may_start and _take_before_verb(cursor)):
            joint.is_request = True
        elif not (
            cursor.take(f",|{_FILLER}|[i [would]] [really] appreciate it")
            or (states_goals and cursor.take(_GLOSS))
            or (clauses_so_far == 1 and not joint.is_marked and cursor.take("first [of all|off]|firstly"))
            or (clauses_so_far == 0 and _take_opening(cursor))
            or (joint.is_marked and cursor.sees(f"so ({_VERB}|(can|could) you)") and cursor.take("so"))
            or (cursor.sees("while keeping") and cursor.take("while"))
            or (joint.is_marked and cursor.sees("robot (,|.|?|$)") and cursor.take("robot"))
        ):
            return joint
        joint.is_marked = True


def bare(words: Words) -> Words:
    """A clause without greetings and ways of asking before it, or punctuation after."""
    cursor = Cursor(words)
    read_joint(cursor, 0, False)
    rest = cursor.rest
    while rest and rest[-1] in ("now", ".", ",", "?"):
        rest = rest[:-1]
    return rest


def clause_starts(words: Words, verbs: str = "") -> list[int]:
    """Where each later clause may start, with its joint. After "and" or a comma, one of `verbs` must come."""
    starts: list[int] = []
    cursor = Cursor(words)
    while cursor.pop():
        start = len(words) - len(cursor.rest)
        is_listed = cursor.sees(f"([,] and|,) ({verbs})")
        if cursor.take(_CLAUSE_BREAK) or (is_listed and cursor.take("[,] and|,")):
            starts.append(start)
    return starts


def _take_before_doing(cursor: Cursor, clauses_so_far: int) -> bool:
    """After a clause, "before moving it" leaves the clauses in their order."""
    is_joined = clauses_so_far > 0 and cursor.behind not in (".", "?", "and", "but", "then")
    return is_joined and cursor.sees(f"before ({_DOING}) it") and bool(cursor.pop())


def _take_opening(cursor: Cursor) -> bool:
    if cursor.sees(_NOT_OPENINGS):
        return False
    if cursor.sees(f"after [you] ({_VERB})"):  # At the start, it leaves the clauses in their order.
        return bool(cursor.take("after [you]"))
    return bool(cursor.take(f"first [of all|off]|firstly|{_GREETING}"))


def _take_before_verb(cursor: Cursor) -> bool:
    is_link = cursor.sees(
        "to (face|point|stand|lie|sit|rest)|you (see|know)|[i|we] (want|need|would like) to see"
    )
    return not is_link and cursor.sees(f"({_BEFORE_VERB}) ({_VERB})") and bool(cursor.take(_BEFORE_VERB))
