"""One verb's worth of a request, and what the verb itself implies."""

from dataclasses import dataclass, field
from enum import Enum, auto

from sofar_agent.language import lexicon
from sofar_agent.language.phrases import parse_referent
from sofar_agent.language.referent import Referent
from sofar_agent.planners.offline.refusals import refusal
from sofar_agent.skills.place.goal_spec import DirectionSpec, PositionSpec, UseSpec
from sofar_agent.spatial.words import Heading

TOP_PARTS = frozenset(["top", "cap", "lid", "opening", "mouth", "neck", "rim"])
_STORES = frozenset(["basket", "bin", "box", "crate", "bag", "tray", "drawer", "caddy", "rack", "cooler"])
"""Holders that take "the milk" in its carton."""


class Verb(Enum):
    PICK = auto()
    MENTION = auto()
    PUT = auto()
    TOSS = auto()
    MOVE = auto()
    TURN = auto()
    POINT = auto()
    STAND = auto()
    LAY = auto()
    FLIP = auto()
    TIP = auto()
    CENTRE = auto()
    GET = auto()
    MAKE = auto()
    WANT = auto()
    NONE = auto()


VERBS = {
    Verb.PICK: "pick|picking|grab|grabbing|take|taking|lift|lifting|grasp|fetch|snag|scoop up|hold|raise",
    Verb.MENTION: """
        [[do|can] you] see|find|locate|look (at|for)|[do] you know|there (is|'s)|as for|regarding|about|for
        |i am (done|finished) with
    """,
    Verb.PUT: """
        put|putting|place|placing|set|setting|position|positioning|stick|sticking|pop|popping|drop|dropping
        |plop
        |plonk|plunk|park|stack|stacking|rest|sit|deposit|insert|tuck|arrange|leave|leaving|return|lower
        |situate
        |stash|perch|slip|balance|nest|stow|store|plant|seat|pile|settle|slot|load|land
    """,
    Verb.TOSS: "toss|chuck|throw|bung",
    Verb.MOVE: """
        move|moving|shift|shifting|slide|sliding|push|pushing|pull|pulling|drag|bring|bringing|carry|relocate
        |reposition|transfer|scoot|scooting|scooch|shove|nudge|nudging|budge|bump|edge|inch|ease|shuffle
        |scootch|skooch|tug|haul|shunt|send
    """,
    Verb.TURN: """
        turn|turning|rotate|rotating|spin|spinning|twist|swivel|swing|pivot|orient|orienting|orientate
        |reorient
        |re orient|adjust|angle|roll|tilt|straighten|fix
    """,
    Verb.POINT: "point|pointing|aim|aiming|face|direct",
    Verb.STAND: "stand|standing|upright|right|prop|erect",
    Verb.LAY: "lay|laying|lie",
    Verb.FLIP: "flip|flipping|invert|inverting|overturn|upturn|upend",
    Verb.TIP: "tip|tipping|knock|topple",
    Verb.CENTRE: "centre",
    Verb.GET: "get|getting",
    Verb.MAKE: "make|making",
    Verb.WANT: """
        [i am going to|i will|i|we] [really] (want|need|would (like|love|prefer)) [to (have|see)]
        |(what|all) (i|we) (want|need|would like) is [for]|let me have|(can|could|may) i (get|have)
        |it would be (nice|good|great) to have
        |have|having|keep|keeping|let
        |goes|belongs|should go|[that] (is|'s) (where|how) [(i|we) (want|need|would like)]
    """,
}

PARTICLES = {
    Verb.PICK: "up|hold of",
    Verb.PUT: "[back] down",
    Verb.TURN: "[back] over|around|round",
    Verb.STAND: "[back] up [straight] [again]|straight [up]",
    Verb.LAY: "[back] down [flat]|flat [down]",
    Verb.FLIP: "[back] over|around|round|back",
    Verb.TIP: "over|down",
}


@dataclass
class Clause:
    subject: Referent
    verb: Verb
    is_later: bool = False
    """It came after "then"."""
    particle: str = ""
    particle_first: bool = False
    """As in "flip over the cup", where a place that follows may still describe the cup."""
    positions: list[PositionSpec] = field(default_factory=list)
    directions: list[DirectionSpec] = field(default_factory=list)
    fronted_directions: int = 0
    """How many of the directions came before the verb."""
    on_table: bool = False
    stays: bool = False
    side_selected: bool = False
    """Its subject was narrowed by "on the left", which after some verbs could be the destination."""
    starts: Heading | None = None
    """Where the speaker says that the top points now."""

    use: UseSpec | None = None
    holds: bool = False
    """Its verb asks for the object in the hand, should nothing more be said of it."""

    @property
    def is_bare(self) -> bool:
        return not (self.positions or self.directions or self.use)

    @property
    def kind(self) -> str:
        return self.subject.head

    @property
    def flips(self) -> bool:
        if self.verb is Verb.FLIP:
            return "round" not in self.particle
        return self.verb is Verb.TURN and self.particle.endswith("over")


def finish(clause: Clause, top: Heading | None) -> None:
    """Add what the verb implies. `top` is where the subject's top points beforehand, if that is known."""
    _refuse_side_as_destination(clause)
    implied = _implied_top(clause, top)
    if implied is not None:
        clause.directions.insert(0, DirectionSpec(phrase="top", target=implied))
    if not clause.positions:
        if clause.verb is Verb.CENTRE:
            clause.positions.append(PositionSpec(relation="centre"))
        elif clause.on_table and not clause.directions and clause.verb not in (Verb.PICK, Verb.MENTION):
            clause.positions.append(PositionSpec(relation="on"))
    _refuse_doubt(clause)


def _implied_top(clause: Clause, top: Heading | None) -> Heading | None:
    stated = [d.target for d in clause.directions if d.phrase == "top"]
    vertical = {d.phrase for d in clause.directions if d.target in ("up", "down")}
    is_settled = bool(stated or (vertical & TOP_PARTS if clause.verb is Verb.LAY else vertical))
    if clause.verb is Verb.STAND:
        if clause.particle and stated and stated != ["up"]:
            raise refusal(f"I cannot tell whether the {clause.subject} must end upright")
        return None if is_settled else "up"
    if is_settled:
        return None
    if clause.verb is Verb.LAY and clause.kind in lexicon.LYING_THINGS:
        return "horizontal" if clause.is_bare and clause.particle and not clause.on_table else None
    if clause.verb is Verb.LAY and clause.kind not in lexicon.STANDING_THINGS:
        is_only_put = clause.directions or (clause.positions and not clause.particle)
        if is_only_put and "flat" not in clause.particle:
            return None
    if clause.verb is Verb.LAY or (clause.verb is Verb.TIP and clause.particle):
        return "horizontal"
    if not clause.flips or (clause.directions and not clause.particle and clause.kind not in lexicon.VESSELS):
        return None  # "Flip the knife so that its tip points left" only swaps its ends.
    if top == "down":
        return "up"
    if top == "horizontal" or "back" in clause.particle:
        raise refusal(
            f'I cannot tell which way up the {clause.subject} must end, so say "upright" or "upside down"'
        )
    return "down"


def _refuse_doubt(clause: Clause) -> None:
    verb, name, relations = clause.verb, clause.subject, [p.relation for p in clause.positions]
    is_raised = verb is Verb.PICK and clause.directions == [DirectionSpec(phrase="top", target="up")]
    if verb in (Verb.PICK, Verb.MENTION) and (relations or (clause.directions and not is_raised)):
        raise refusal(f"I cannot pick out the {name} by where or how it is now")
    if verb in (Verb.TURN, Verb.POINT, Verb.FLIP, Verb.TIP) and not clause.directions:
        raise refusal(f"I do not read relative turns, so say where a part of the {name} must point")
    if verb is Verb.TOSS and relations not in (["in"], ["on"]):
        raise refusal("I only pick objects up and set them down")
    holders = {
        parse_referent(r.name).head for p in clause.positions if p.relation == "in" for r in p.references
    }
    if clause.kind in lexicon.POURED and holders - _STORES:
        raise refusal(f"I move containers, so name the one that holds the {name}")


def _refuse_side_as_destination(clause: Clause) -> None:
    """ "Put the mug on the left" may say which mug, or where it goes."""
    if not clause.side_selected or clause.positions:
        return
    if clause.verb in (Verb.STAND, Verb.LAY):
        is_doubtful = not clause.particle and all(d.phrase != "top" for d in clause.directions)
    else:
        is_doubtful = clause.verb in (Verb.PUT, Verb.MOVE, Verb.WANT) or (
            clause.verb is Verb.NONE and not clause.is_bare
        )
    if is_doubtful:
        raise refusal(f'the side may say which {clause.kind} or where it goes; say "the {clause.subject}"')
