"""Attaches one place or direction to a clause, where its verb leaves only one reading."""

from dataclasses import replace

from sofar_agent.agent.grammar import lexicon
from sofar_agent.agent.grammar.clause import Clause, Verb
from sofar_agent.agent.grammar.cursor import Cursor, all_or_nothing
from sofar_agent.agent.grammar.headings import read_heading, read_posture
from sofar_agent.agent.grammar.names import POINTING, Part, read_part
from sofar_agent.agent.grammar.places import DEFAULT_OFFSET_M, ON_TABLE, read_offset, read_place
from sofar_agent.agent.grammar.refusals import refusal
from sofar_agent.spatial.words import Heading
from sofar_agent.tools.goal_spec import DirectionSpec

_MODAL = "(should|must|shall|(needs|need|has|have|ought|is|has got|'s got) to) [also]"
_BECOME = "(be|go|end up|stay|remain)"
LINK = f"{_MODAL} [{_BECOME}]|(can|to) {_BECOME}|goes|belongs|ends up|stays|remains|needs|gets"
_IS = "(is|'s|are|will be) [also|all|still]"
_DONE = "placed|put|set [down]|positioned|kept|sitting|sits|resting|rests|located|stacked|dropped"
_CAUSING = (Verb.MAKE, Verb.WANT, Verb.GET)
_SLIDING = (Verb.MOVE, Verb.PUT)
_TURNING = (Verb.TURN, Verb.POINT, Verb.FLIP, Verb.TIP)
_STAYS = "in place|[right] where it (is|'s|stands|sits)|on the spot|in the same (place|spot)"


@all_or_nothing
def read_part_direction(
    cursor: Cursor, states_goals: bool, expected: bool, after_verb: bool = False
) -> tuple[Part, DirectionSpec] | None:
    """A part and where it points: "its handle should face left"."""
    if (
        cursor.sees("(front|back|top|bottom) of|face (up|down)|point|[the] right (side|way) up")
        and not after_verb
    ):
        is_aimed_part = cursor.sees("(front|back|top|bottom) of the") and states_goals
        if not is_aimed_part:
            return None
    part = read_part(cursor, expected)
    if part is None or (
        part.phrase in ("face", "point")
        and part.owner is not None
        and after_verb
        and not cursor.sees(POINTING)
    ):
        return None
    if after_verb:
        cursor.take("around|round")
    restated = after_verb and cursor.take("[,] (so [that]|until) (it|its)")
    cursor.take(f"{LINK}|{_IS}" if states_goals or restated else f"{LINK}|,")
    if cursor.sees(f"to ({POINTING})"):
        cursor.pop()
    pointing = cursor.take(POINTING)
    direction = read_heading(cursor, part.phrase, is_facing=pointing.startswith("fac"))
    if direction is None:
        return None
    return replace(part, may_be_object=part.may_be_object and not pointing), direction


def read_modifier(
    cursor: Cursor, clause: Clause, is_marked: bool, is_linked: bool, states_goals: bool
) -> bool:
    """Add the next phrase to `clause`. `is_marked`: a comma or "and" came first. `is_linked`: "so that it" did."""
    link = cursor.take(f"{LINK}|{_IS}" if states_goals else LINK)
    if is_linked and not (link or states_goals):
        return False
    if not link and cursor.sees("to (face|point|aim|stand|lie|lay|sit|rest)"):
        link = cursor.pop()
    is_linked = is_linked or bool(link)
    takes_verb = is_linked or (clause.verb in _CAUSING and clause.is_bare and not is_marked)
    if takes_verb:
        cursor.take("be|go|sit|rest|end up")
    is_done = bool(cursor.take(_DONE))
    if cursor.take(_STAYS):
        clause.stays = True
        return True
    if directions := _direction(cursor, clause, takes_verb):
        if clause.verb is Verb.FLIP and clause.is_bare and not (is_linked or is_marked or clause.particle):
            _refuse_participle(directions, clause)
        clause.directions += [d for d in directions if d not in clause.directions]
        return True
    if clause.verb is Verb.MAKE and clause.is_bare and not takes_verb:
        return False
    return _position(cursor, clause, is_marked or is_linked, is_done and not takes_verb)


def _refuse_participle(directions: list[DirectionSpec], clause: Clause) -> None:
    if directions[0].phrase != "top":
        raise refusal(f"it cannot pick out the {clause.subject} by how it is now")


@all_or_nothing
def _direction(cursor: Cursor, clause: Clause, takes_verb: bool) -> list[DirectionSpec] | None:
    if posture := _posture(cursor, clause, takes_verb):
        return [DirectionSpec(phrase="top", target=posture)]
    if side := cursor.take("face (up|down)|facedown|faceup"):
        phrase = "top" if clause.kind in lexicon.VESSELS | {"plate", "saucer", "dish"} else "face"
        return [DirectionSpec(phrase=phrase, target="up" if side.endswith("up") else "down")]
    if cursor.take("(on|onto) (its|it 's) back"):
        return [DirectionSpec(phrase="back", target="down")]
    is_bare_verb = cursor.sees("point|face|aim|goes|going")
    pointing = (
        cursor.take(POINTING) if (takes_verb or not is_bare_verb) and not cursor.sees("goes|going") else ""
    )
    # "Turn it left" is a relative turn; "turn it towards me" is not.
    is_aimed = clause.verb is Verb.POINT and not clause.directions
    is_aimed |= clause.verb is Verb.TURN and not clause.directions and cursor.sees("towards|away from")
    if pointing == "turned" and not cursor.sees("towards|away from"):
        return None
    if not (pointing or is_aimed):
        return None
    phrase = lexicon.POINTING_PART.get(clause.kind, "front")
    direction = read_heading(cursor, phrase, is_facing=pointing.startswith("fac"))
    if direction is None:
        return None
    if direction.target in ("up", "down") and clause.kind in lexicon.VESSELS | {"bottle", "can"}:
        return [DirectionSpec(phrase="top", target=direction.target)]
    return [direction]


@all_or_nothing
def _posture(cursor: Cursor, clause: Clause, takes_verb: bool) -> Heading | None:
    stands = cursor.take("standing|stood|stands|stand" if takes_verb else "standing|stood")
    lies = cursor.take("lying|laying|laid|lies|lays|lie|lay" if takes_verb else "lying|laying|laid")
    turned = cursor.take("flipped|flipping|turned|turning|tipped|rotated")
    is_vague = cursor.sees("sideways|side ways|horizontal|horizontally")
    if posture := read_posture(cursor):
        return None if is_vague and clause.kind in lexicon.LYING_THINGS else posture
    if stands:
        cursor.take("[back] up [again]|straight|tall")
        return "up"
    if lies or cursor.sees("flat"):
        cursor.take("[down] [flat] [down]")
        return None if clause.kind in lexicon.LYING_THINGS else "horizontal"
    if turned and (cursor.take("over") or turned.startswith("flip")):
        return "horizontal" if turned == "tipped" else None if turned == "rotated" else "down"
    if clause.verb in (Verb.PUT, Verb.GET, Verb.TIP) and cursor.take("back up [again]"):
        return "up"
    return None


def _position(cursor: Cursor, clause: Clause, is_marked: bool, is_participle: bool) -> bool:
    if cursor.take(ON_TABLE):
        clause.on_table = True
        return True
    is_moved = (
        bool(cursor.take("moved|shifted|slid|pushed|brought|move|moving"))
        if _may_be_moved(cursor, clause)
        else False
    )
    is_motion = cursor.sees("onto|into|on to|in to")
    place = read_place(cursor)
    if place is None:
        if not (is_moved or clause.verb in (*_SLIDING, Verb.NONE, Verb.WANT)):
            return False
        is_plain = is_moved or (clause.verb is Verb.MOVE and not clause.directions)
        is_plain |= cursor.sees("closer|nearer|farther") or (clause.verb is Verb.PUT and cursor.sees("to"))
        place = read_offset(cursor, DEFAULT_OFFSET_M if is_plain else None)
        if place is None or any(p.relation != "offset" for p in clause.positions):
            return False
    is_undirected = clause.verb in _TURNING and not (clause.directions or clause.particle or is_motion)
    is_described = is_undirected or (is_participle and clause.verb is not Verb.NONE)
    if not is_marked and (clause.positions or is_described):
        raise refusal(
            'it cannot tell whether a place picks out an object or is a destination; join two destinations with "and"'
        )
    clause.positions.append(place)
    return True


def _may_be_moved(cursor: Cursor, clause: Clause) -> bool:
    return (
        clause.verb in (*_CAUSING, Verb.NONE) and clause.is_bare and not cursor.sees("(move|moving) (it|the)")
    )
