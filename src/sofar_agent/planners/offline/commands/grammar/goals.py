"""Clauses to goals: one for each object, unless its clauses can only hold one after another."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

from sofar_agent.language import lexicon
from sofar_agent.language.furniture import HOOKS, last_word
from sofar_agent.language.patterns import Words
from sofar_agent.language.phrases import parse_referent
from sofar_agent.language.referent import IT, Referent
from sofar_agent.planners.offline.commands.grammar.clause import TOP_PARTS, Clause, Verb, finish
from sofar_agent.planners.offline.commands.grammar.reader import Reader
from sofar_agent.planners.offline.refusals import refusal, unclear_pronoun
from sofar_agent.scene.arguments import ObjectRef
from sofar_agent.skills.place.goal_spec import DirectionSpec, GoalSpec, PositionSpec, UseSpec
from sofar_agent.spatial.words import Heading

MAX_STEPS = 12
MAX_PARTS = 4
"""Places, and directions, in one goal."""

_OPPOSITES = ({"left", "right"}, {"front", "behind"})
_EXCLUSIVE = (*_OPPOSITES, {"on", "in"}, {"on"}, {"in"}, {"xyz"}, {"centre"})


def read_goals(words: Words) -> list[GoalSpec]:
    """The goals that the words ask for, in order. Raises `NotUnderstoodError` unless every word is read.

    An object keeps the name "it" where the words themselves do not say which one that is.
    """
    merged: list[Clause] = []
    tops: dict[Referent, Heading | None] = {}
    clauses = Reader(words).read()
    for index, clause in enumerate(clauses):
        _resolve_it(clause, merged)
        if _is_explained(clause, clauses[index + 1 : index + 2]):
            continue
        finish(clause, tops.get(clause.subject))
        if clause.is_bare and not any(c.subject == clause.subject for c in clauses[index + 1 : index + 2]):
            _refuse_idle_ending(clause, merged)
        tops[clause.subject] = clause.starts or _top(clause) or tops.get(clause.subject)
        for piece in _one_offset_each(clause):
            if merged and _joins(merged[-1], piece):
                merged[-1] = _joined(merged[-1], piece)
            else:
                merged.append(piece)
    for clause in merged[:-1]:
        clause.holds = False  # The one hand is needed again, so only the last step can keep hold.
    goals = [
        _goal(clause) for index, clause in enumerate(merged) if not _is_scenery(clause, merged[index + 1 :])
    ]
    if len(goals) > MAX_STEPS:
        raise refusal(f"I take at most {MAX_STEPS} steps at a time")
    return goals


def _is_explained(clause: Clause, following: list[Clause]) -> bool:
    """Whether the next clause says what a bare turn is for: "Rotate the cup. I want its handle left"."""
    is_turn = clause.verb is Verb.TURN and clause.is_bare and not clause.flips and not clause.side_selected
    return is_turn and any(c.subject == clause.subject and c.directions and not c.is_later for c in following)


def _refuse_idle_ending(clause: Clause, earlier: list[Clause]) -> None:
    """An object's last clause that states no goal must add nothing, or merging would drop it."""
    if not earlier or earlier[-1].subject != clause.subject or earlier[-1].is_bare:
        return
    is_set_down = clause.verb in (Verb.PUT, Verb.WANT) and (clause.particle or clause.stays)
    is_reason = clause.verb is Verb.MENTION and (
        clause.starts is None or _top(earlier[-1]) not in (None, clause.starts)
    )
    if not (is_set_down or is_reason or (clause.holds and clause.is_later)):
        raise refusal(f"I cannot tell what the last clause asks of the {clause.subject}")


def _top(clause: Clause) -> Heading | None:
    targets = {d.target for d in clause.directions if d.phrase == "top"}
    return "up" if "up" in targets else "down" if "down" in targets else "horizontal" if targets else None


def _references(clause: Clause) -> list[str]:
    aimed = [d.reference.name for d in clause.directions if d.reference is not None]
    aimed += [clause.use.target.name] if clause.use else []
    return [reference.name for place in clause.positions for reference in place.references] + aimed


def _resolve_it(clause: Clause, earlier: list[Clause]) -> None:
    """Replace "it" as a reference by the one other object that it can mean."""
    known = {name for name in _references(clause) if name != IT.name}
    if earlier:
        known |= {str(earlier[-1].subject), *_references(earlier[-1])}
    known.discard(str(clause.subject))

    def resolved(
        reference: ObjectRef, must_hold: bool = False, others: Sequence[ObjectRef] = ()
    ) -> ObjectRef:
        candidates = known - {other.name for other in others if other != reference}
        is_from_before = not candidates and all(other.is_bare for other in earlier)
        if reference.name != IT.name or is_from_before:
            return reference
        if must_hold and len(candidates) > 1:
            candidates = set(filter(_may_hold, candidates))
        if len(candidates) != 1:
            raise unclear_pronoun()
        return ObjectRef(name=candidates.pop())

    for index, place in enumerate(clause.positions):
        must_hold = place.relation in ("on", "in")
        references = _mirrored(place, earlier) or [
            resolved(r, must_hold, place.references) for r in place.references
        ]
        clause.positions[index] = place.model_copy(update={"references": references})
    for index, direction in enumerate(clause.directions):
        if direction.reference is not None:
            clause.directions[index] = direction.model_copy(
                update={"reference": resolved(direction.reference)}
            )
    if clause.use:
        target = resolved(clause.use.target, must_hold=clause.use.action == "pour")
        clause.use = clause.use.model_copy(update={"target": target})


def _mirrored(place: PositionSpec, earlier: list[Clause]) -> list[ObjectRef]:
    """In "A left of the bowl and B right of it", the two sides are of the same object."""
    before = earlier[-1].positions if earlier else []
    if len(before) != 1 or place.references != [ObjectRef(name=IT.name)]:
        return []
    return before[0].references if {before[0].relation, place.relation} in _OPPOSITES else []


def _may_hold(name: str) -> bool:
    return parse_referent(name).head in lexicon.HOLDERS | {"drawer", IT.name}


def _one_offset_each(clause: Clause) -> list[Clause]:
    """An offset names one point, so "left and towards me" is two moves."""
    if len(clause.positions) < 2 or all(place.relation != "offset" for place in clause.positions):
        return [clause]
    if any(place.relation != "offset" for place in clause.positions):
        raise refusal("I cannot combine a shift with another place in one move")
    first, *others = clause.positions
    if len({place.direction for place in clause.positions}) < len(clause.positions):
        # "Back, away from me" says one way twice.
        if any(place != first for place in others):
            raise refusal('I was told the same way twice; say "then" if that is two moves')
        others = []
    return [replace(clause, positions=[first])] + [
        Clause(clause.subject, Verb.MOVE, is_later=True, positions=[p]) for p in others
    ]


def _joins(first: Clause, second: Clause) -> bool:
    if first.subject != second.subject or first.use or (second.use and not first.is_bare):
        return False
    if second.holds and second.is_bare and second.is_later and not first.is_bare:
        return False
    if first.is_bare and first.verb in (Verb.PUT, Verb.MOVE, Verb.LAY) and second.verb is not Verb.WANT:
        return False  # "Move it and flip it" does not say where to.
    if first.positions and second.positions:
        if second.is_later or "offset" in (first.positions[0].relation, second.positions[0].relation):
            return False
        if second.verb is not Verb.WANT:
            raise refusal(
                f'I was given two places for the {first.subject}; say "then" if one follows the other'
            )
    is_conflict = any(_directions_clash(a, b) for a in first.directions for b in second.directions)
    return not (is_conflict and second.is_later)


def _joined(first: Clause, second: Clause) -> Clause:
    return replace(
        first,
        verb=second.verb if first.is_bare and first.verb is not Verb.PICK else first.verb,
        positions=first.positions + second.positions,
        directions=first.directions + second.directions,
        stays=first.stays or second.stays,
        use=second.use,
        holds=second.holds,
    )


def _directions_clash(one: DirectionSpec, two: DirectionSpec) -> bool:
    targets = {one.target, two.target}
    is_same_way = (one.target, one.reference) == (two.target, two.reference)
    if one.phrase == two.phrase or (
        "top" in (one.phrase, two.phrase) and {one.phrase, two.phrase} <= TOP_PARTS
    ):
        return not is_same_way and not ("horizontal" in targets and targets.isdisjoint({"up", "down"}))
    return is_same_way and one.target != "horizontal" and "top" not in (one.phrase, two.phrase)


def _places_clash(one: PositionSpec, two: PositionSpec) -> bool:
    relations = {one.relation, two.relation}
    is_sided = relations <= {"left", "right", "front", "behind"}
    return relations in _EXCLUSIVE and (one.references == two.references or not is_sided)


def _is_scenery(clause: Clause, later: list[Clause]) -> bool:
    """Whether it only brings up an object for a later clause: "See the bowl? Put the apple in it"."""
    is_mention = clause.is_bare and clause.verb is Verb.MENTION and clause.starts is None
    return is_mention and any(str(clause.subject) in _references(other) for other in later)


def _goal(clause: Clause) -> GoalSpec:
    """The goal of a merged clause. Refuses one that asks for nothing, too much, or a contradiction."""
    name = str(clause.subject)
    positions = [p for i, p in enumerate(clause.positions) if p not in clause.positions[:i]]
    directions = [d for i, d in enumerate(clause.directions) if d not in clause.directions[:i]]
    if clause.is_bare and clause.holds and not (clause.stays or clause.on_table):
        return GoalSpec(object=ObjectRef(name=name), hold=True)
    if clause.is_bare:
        raise refusal(f'I was not told where "{name}" goes or which way it must point')
    if clause.use and (positions or directions):
        raise refusal(f'I cannot {clause.use.action} and place in one move; say "then put the {name}"')
    if len(positions) > 1 and any(place.is_free_spot for place in positions):
        raise refusal("I cannot combine a part of the table, or a shift, with another place in one move")
    if max(len(positions), len(directions)) > MAX_PARTS:
        raise refusal(f"I take at most {MAX_PARTS} places and {MAX_PARTS} directions for one object")
    if name in _references(clause) or any(
        len({r.name for r in p.references}) < len(p.references) for p in positions
    ):
        raise refusal(
            "two objects have the same name, so tell them apart by a colour or a word like leftmost"
        )
    if (
        (clause.stays and positions)
        or any(_places_clash(*pair) for pair in combinations(positions, 2))
        or any(_directions_clash(*pair) for pair in combinations(directions, 2))
    ):
        raise refusal(
            f'what is asked of the {name} contradicts itself; say "then" if one thing follows another'
        )
    if [(p.relation, last_word(r.name) in HOOKS) for p in positions for r in p.references] == [("on", True)]:
        if directions:
            raise refusal(f"I cannot choose which way the {name} points once it hangs")
        return GoalSpec(
            object=ObjectRef(name=name), use=UseSpec(action="hang", target=positions[0].references[0])
        )
    return GoalSpec(object=ObjectRef(name=name), position=positions, directions=directions, use=clause.use)
