"""Attaches one place or direction to a clause, where its verb leaves only one reading."""

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language import lexicon
from sofar_agent.language.patterns import Cursor, all_or_nothing
from sofar_agent.language.referent import IT
from sofar_agent.planners.offline.commands.grammar.clause import Clause, Verb
from sofar_agent.planners.offline.commands.grammar.headings import POINTING, read_heading, read_posture
from sofar_agent.planners.offline.commands.grammar.parts import IS, LINK
from sofar_agent.planners.offline.commands.grammar.places import (
    DEFAULT_OFFSET_M,
    read_approach,
    read_offset,
    read_on_table,
    read_place,
)
from sofar_agent.planners.offline.refusals import refusal
from sofar_agent.skills.place.goal_spec import DirectionSpec, PositionSpec
from sofar_agent.spatial.words import Heading

_PLACED = "placed|put|set [down]|positioned|kept|sitting|sits|resting|rests|located|stacked|dropped"
_STAYS = """
    in place|[back] [right] where it (is|'s|was|stands|sits)|on the spot|[back] in the same (place|spot)
"""
_CAUSING = (Verb.MAKE, Verb.WANT, Verb.GET)
_PLACING = (Verb.PUT, Verb.STAND, Verb.LAY)
_TURNING = (Verb.TURN, Verb.POINT, Verb.FLIP, Verb.TIP)


def read_modifier(
    cursor: Cursor, clause: Clause, is_marked: bool, is_linked: bool, states_goals: bool
) -> bool:
    """Add the next phrase to `clause`.

    `is_marked` says that a comma or "and" came before it, and `is_linked` that a subject did: "so that it".
    """
    link = cursor.take(f"{LINK}|{IS}" if states_goals else LINK)
    if is_linked and not (link or states_goals):
        return False
    if not link and cursor.sees("to (face|point|aim|stand|lie|lay|sit|rest)"):
        link = cursor.pop()
    is_result = link or (clause.verb not in _PLACING and cursor.sees("flipped|turned|tipped|moved"))
    is_closing = link and cursor.sees("[turned|oriented|placed|positioned] (.|$)")
    if is_result and not (clause.is_bare or is_marked or is_linked or is_closing):
        if clause.subject == IT:
            return False  # "In the bowl goes the apple."

        raise _describes(clause)  # "The cup next to the bowl should be upright."
    is_linked = is_linked or bool(link)

    takes_verb = is_linked or (clause.verb in _CAUSING and clause.is_bare and not is_marked)
    if takes_verb:
        cursor.take("be|go|sit|rest|end up")
    if cursor.sees("(turned|rotated|oriented|placed|positioned|moved) (so|such|with|until|to face|to point)"):
        return bool(cursor.pop())
    if is_closing and not clause.is_bare and clause.verb is Verb.WANT:
        cursor.take("turned|oriented|placed|positioned")
        return True  # "Left of the bowl is where the mug should go."
    is_participle = clause.verb is not Verb.PICK and bool(cursor.take(_PLACED)) and not takes_verb
    is_set_apart = is_marked or is_linked
    if cursor.take(_STAYS):
        clause.stays = True
    elif cursor.take("in a (stable|steady) (pose|position)"):
        pass  # Every placement is.
    elif clause.positions and cursor.take("where it (belongs|goes|lives)"):
        pass
    elif part := _leading_part(cursor, clause):
        clause.directions.append(DirectionSpec(phrase=part, target="down"))
    elif table := read_on_table(cursor):
        is_destination = clause.verb is Verb.MOVE or not table.startswith(("on the", "on table"))
        if is_destination and any(place.relation in ("on", "in") for place in clause.positions):
            raise _describes(clause)  # "Move the apple in the bowl onto the table."
        clause.on_table = True
    elif direction := _direction(cursor, clause, takes_verb):
        _add_direction(clause, direction, is_set_apart)
    elif clause.verb is Verb.MAKE and clause.is_bare and not takes_verb:
        return False
    else:
        return _add_position(cursor, clause, is_set_apart, is_participle)
    return True


@all_or_nothing
def _leading_part(cursor: Cursor, clause: Clause) -> str | None:
    """What goes into a holder "tip first" points down."""
    part = cursor.pop()
    is_inserted = any(place.relation == "in" for place in clause.positions)
    return part if is_inserted and part in lexicon.PARTS and cursor.take("first") else None


def _describes(clause: Clause) -> NotUnderstoodError:
    return refusal(f"I cannot pick out the {clause.subject} by where or how it is now")


def _add_direction(clause: Clause, direction: DirectionSpec, is_set_apart: bool) -> None:
    follows_name = clause.is_bare and not (is_set_apart or clause.particle)
    if follows_name and clause.verb in (Verb.FLIP, Verb.MOVE, Verb.TIP) and direction.phrase != "top":
        raise _describes(clause)
    last = clause.directions[-1] if clause.directions else None
    # "Handle on the left, pointing left" says one thing twice.
    if last is None or (last.target, last.reference) != (direction.target, direction.reference):
        clause.directions.append(direction)


@all_or_nothing
def _direction(cursor: Cursor, clause: Clause, takes_verb: bool) -> DirectionSpec | None:
    if posture := _posture(cursor, clause, takes_verb):
        return DirectionSpec(phrase="top", target=posture)
    is_hollow = clause.kind in lexicon.VESSELS | {"plate", "saucer", "dish"}
    if side := cursor.take("face (up|down)|facedown|faceup"):
        return DirectionSpec(phrase="top" if is_hollow else "face", target="up" if "up" in side else "down")
    if support := cursor.take(
        "(on|onto) (its|it 's) (back|front|face|head|cap|lid|rim|spine|tip|handle|nose|mouth)"
    ):
        part = support.split()[-1]
        is_figurative = part == "head" and lexicon.POINTING_PART.get(clause.kind) != "head"
        return DirectionSpec(phrase="top" if is_figurative else part, target="down")
    pointing = cursor.take(POINTING) if takes_verb or not cursor.sees("point|face|aim|look") else ""
    # "Turn it left" is a relative turn; "turn it towards me" is not.
    is_turned = pointing == "turned" or (not pointing and clause.verb is Verb.TURN and not clause.directions)
    if is_turned and not cursor.sees("towards|away from"):
        return None
    if not (pointing or is_turned or (clause.verb is Verb.POINT and not clause.directions)):
        return None
    is_facing = pointing.startswith("fac")
    direction = read_heading(cursor, lexicon.POINTING_PART.get(clause.kind, "front"), is_facing)
    if direction and direction.target in ("up", "down") and (is_hollow or clause.kind in ("bottle", "can")):
        return DirectionSpec(phrase="top", target=direction.target)
    return direction


@all_or_nothing
def _posture(cursor: Cursor, clause: Clause, takes_verb: bool) -> Heading | None:
    stands = cursor.take("standing|stood|stands|stand" if takes_verb else "standing|stood")
    lies = cursor.take("lying|laying|laid|lies|lays|lie|lay" if takes_verb else "lying|laying|laid")
    turned = cursor.take("flipped|flipping|turned|turning|tipped")
    lies_already = clause.kind in lexicon.LYING_THINGS
    if lies_already and cursor.sees("sideways|side ways|horizontal|horizontally|vertical|vertically"):
        return None  # Of a pen on a table, these may mean across or along the view.
    if posture := read_posture(cursor):
        return posture
    if stands:
        cursor.take("[[back] up|straight|tall] [again]")
        return "up"
    if lies or cursor.sees("flat"):
        cursor.take("[down] [flat] [down]")
        return None if lies_already else "horizontal"
    if turned and (cursor.take("over") or turned.startswith("flip")):
        return "horizontal" if turned == "tipped" else "down"
    if clause.verb in (Verb.PUT, Verb.GET, Verb.TIP) and cursor.take("back up [again]"):
        return "up"
    return None


def _add_position(cursor: Cursor, clause: Clause, is_set_apart: bool, is_participle: bool) -> bool:
    is_moved = clause.verb in (*_CAUSING, Verb.NONE) and bool(cursor.take("moved|moving|shifted|slid|pushed"))
    is_motion = cursor.sees("onto|on to")
    place = read_place(cursor) or _offset(cursor, clause, is_moved)
    if place is None:
        return False
    # "Flip the cup by the bowl" and "point it at the apple in the bowl" say which cup and which apple.
    has_particle = clause.particle and not clause.particle_first
    describes_subject = clause.verb in _TURNING and not (clause.directions or has_particle or is_motion)
    aimed_at = clause.directions[-1].reference if clause.directions[clause.fronted_directions :] else None
    describes_other = clause.positions or aimed_at
    if not is_set_apart and (
        describes_subject or describes_other or (is_participle and clause.verb is not Verb.NONE)
    ):
        raise refusal('a place may pick out an object here; if it is a destination, say "and put it" first')
    clause.positions.append(place)
    return True


def _offset(cursor: Cursor, clause: Clause, is_moved: bool) -> PositionSpec | None:
    if clause.verb not in (Verb.MOVE, Verb.PUT, Verb.NONE, *_CAUSING, Verb.STAND, Verb.LAY):
        return None
    # Only a verb of motion makes a bare "to the left" a shift, and not a side of the table.
    is_shift = is_moved or (clause.verb is Verb.MOVE and not clause.directions)
    if not clause.is_bare and cursor.sees("right ?"):
        return None
    is_shift |= cursor.sees("closer|nearer|farther")
    offset = read_offset(cursor, DEFAULT_OFFSET_M if is_shift else None)
    return offset or (read_approach(cursor) if is_shift else None)
