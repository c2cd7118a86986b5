"""Questions that ask for a length, an angle or a count."""

from functools import partial

from sofar_agent.language.patterns import meaning
from sofar_agent.language.templates import Rule, Slots
from sofar_agent.planners.offline.questions.query import Form, Query
from sofar_agent.planners.offline.questions.slots import AIMED, AT, POINTING, POINTS, PUT, Condition, Rank
from sofar_agent.planners.offline.questions.subjects import FLOOR, VIEWER, Named

WHAT = "[what (is|are)|how (big|large|wide|long|great|much) is|measure|find|estimate|get|give me] [the]"
THERE = """(are|is) [there] [visible|present|shown|in view|here]|there (are|is)
    |(can|do) (you|i|we) (see|count|find|spot)"""
_HOW_FAR = "(how (far|distant|close|near)|at what distance) [away|apart]"
_DISTANCE = "[straight line|centre to centre|euclidean|3 d] (distance|separation)"
_GAP = """(gap|clearance|[free|empty] space|room|spacing
    |(shortest|minimum|smallest|closest|edge to edge|surface to surface) distance)"""
_BY_CENTRES = "[[measured] [from] centre to centre]"
_BY_EDGES = (
    "([measured] [from] (edge to edge|surface to surface)|at (their|the) (closest|nearest) [point|points])"
)
_ANGLE = (
    f"({WHAT} (angle [difference]|angular difference|difference in angle)|how many degrees [is|are] [there])"
)
_HOW_MUCH = "([by] how (many degrees|much|far)|[by|through] what angle|what is the [minimum|smallest] angle)"
_MUST = "[must|should|does|do|would|will]"
_NEED = "[(need|needs|have|has) to]"
_TURN = "(turn|rotate|spin|swivel|be (turned|rotated))"
_SO_THAT = f"([in order] to|so [that] it|for it to|before it|until it|to make it) [directly] {POINTS} {AT}"
_LINE_UP = f"[in order] to (align|line up|be aligned) with|to {POINTS} [in] the same (way|direction) as"

_ADJECTIVES = {
    "height": "tall|high",
    "length": "long",
    "width": "wide [across]|broad|far across",
    "depth": "deep",
    "thickness": "thick",
}
_NOUNS = {**{name: name for name in _ADJECTIVES}, "width": "width|diameter"}
_ALONG = {
    "vertical": "vertical|vertically",
    "level": "horizontal|horizontally",
    "left_right": "lateral|sideways",
}
_OFFSETS = {
    "left_right": "[to] [the] (left|right) (of|from)",
    "front_back": "in front of|behind",
}
_SENSES = {
    "clockwise": "clockwise|[to] [the|its] right",
    "counterclockwise": "counterclockwise|anticlockwise|(counter|anti) clockwise|[to] [the|its] left",
}
AMOUNT_SLOTS: Slots = {
    "adjective": partial(meaning, _ADJECTIVES),
    "noun": partial(meaning, _NOUNS),
    "along": partial(meaning, _ALONG),
    "offset": partial(meaning, _OFFSETS),
    "sense": partial(meaning, _SENSES),
}


def _between(
    kind: str, a: Named = VIEWER, b: Named = VIEWER, pair: tuple[Named, Named] | None = None, **settings: str
) -> Query | None:
    if pair is None and a == b:
        return None
    a, b = pair or (a, b)
    if kind == "distance" and "floor" in (a.name, b.name):
        kind = "gap"  # A thing's height above the floor is that of its underside.
    return Query("number", kind, [a], [b], settings)


def _size(a: Named, adjective: str | None = None, noun: str | None = None) -> Query | None:
    by = adjective or noun
    return None if a.is_fixture else Query("number", "size", [a], settings={"by": by} if by else {})


def _difference(more: Rank, a: Named, b: Named) -> Query | None:
    if more.by in _ADJECTIVES:
        return _between("size", a, b, by=more.by)
    along = {"elevation": "vertical", "left_to_right": "left_right"}.get(more.by)
    return _between("distance", a, b, along=along) if along else None


def _height_difference(noun: str, pair: tuple[Named, Named]) -> Query | None:
    """Of two parts, such as two seats, it is how much higher one is."""
    if noun == "height" and (pair[0].part or pair[1].part):
        return _between("distance", pair=pair, along="vertical")
    return _between("size", pair=pair, by=noun)


def _turn(a: Named, b: Named, sense: str | None = None, *, lines_up: bool = False) -> Query | None:
    if a.is_fixture or (b.part and not lines_up):
        return None
    settings = {"sense": sense} if sense else {}
    return _between("turn", a.aimed(), b.aimed() if lines_up else b, None, **settings)


def _turn_templates(purpose: str) -> str:
    starts = (
        f"{_HOW_MUCH} {_MUST} <a> {_NEED} {_TURN}",
        f"{_HOW_MUCH} {_MUST} (you|i|we) {_NEED} {_TURN} <a>",
    )
    firsts = (start.replace(_HOW_MUCH, f"{_HOW_MUCH} <sense>") for start in starts)
    return ";".join(
        f"{start} ({purpose}) <b>" for start in (*starts, *firsts, *(f"{s} <sense>" for s in starts))
    )


def counted(form: Form, kind: Named, condition: Condition | None = None) -> Query:
    if condition is None:
        return Query(form, "count", [kind])
    settings = {"condition": condition.name} | ({"own_side": True} if condition.own_side else {})
    subject = kind.aimed() if condition.name in AIMED else kind
    return Query(form, "check" if form == "truth" else "count", [subject], condition.references, settings)


AMOUNT_RULES: list[Rule[Query]] = [
    (
        f"""{_HOW_FAR} is <a> {PUT} [away] (from|to) <b> {_BY_CENTRES}; {_HOW_FAR} is <a> [away];
        {_HOW_FAR} (from|to) <b> is <a>; {_HOW_FAR} (am i|are we|are you) [away] (from|to) <a>;
        {_HOW_FAR} are <pair> {PUT} [apart] [(from|to) (each other|one another)] {_BY_CENTRES};
        {_HOW_FAR} [is it] from <a> to <b>; {_HOW_FAR} [is it] between <pair>; {_HOW_FAR} [is it] to <a>;
        {WHAT} {_DISTANCE} (between|separating|of) <pair> {_BY_CENTRES}; {WHAT} {_DISTANCE} (to|of) <a>;
        {WHAT} {_DISTANCE} (from|between|of) <a> (to|from) <b> {_BY_CENTRES};
        {WHAT} <a> 's distance (from|to) <b>; measure from <a> to <b>;
        (what|how much) distance (separates|is [there] between) <pair>""",
        partial(_between, "distance"),
    ),
    (
        f"""{WHAT} [(size|width) of the] {_GAP} (between|separating) <pair>; {WHAT} {_GAP} from <a> to <b>;
        how much {_GAP} [is [there|left]|lies] between <pair>; how much {_GAP} separates <pair>;
        {_HOW_FAR} are <pair> [apart] {_BY_EDGES}; {_HOW_FAR} is <a> (from|to) <b> {_BY_EDGES};
        {WHAT} distance between <pair> {_BY_EDGES}""",
        partial(_between, "gap"),
    ),
    (
        f"""{WHAT} <along> (distance|offset) between <pair>; {WHAT} <along> (distance|offset) from <a> to <b>;
        {_HOW_FAR} is <a> from <b> <along>; {_HOW_FAR} are <pair> [apart] <along>""",
        partial(_between, "distance"),
    ),
    (
        "how far [to] [the] (left|right) is <a> (from|of) <b>",
        partial(_between, "distance", along="left_right"),
    ),
    (
        "how far <offset> <b> is <a>; how far is <a> <offset> <b>",
        lambda offset, a, b: _between("distance", a, b, along=offset),
    ),
    (
        f"""how high [up] is <a> (above|over|off|from) <b>; how high (above|over|off|from) <b> is <a>;
        how far is <a> (above|over|off|below) <b>; how far (above|over|off|below) <b> is <a>;
        {WHAT} height (of|from) <a> (above|over|off|from|to) <b>""",
        partial(_between, "gap", along="vertical"),
    ),
    (f"how high up is <a>; at what height is <a> {PUT}", partial(_between, "gap", b=FLOOR)),
    (
        f"{WHAT} height of <a>; how high is <a>",
        lambda a: _between("gap", a, FLOOR) if a.part or a == VIEWER else None,
    ),
    (
        f"""how <adjective> (is|are) <a> [overall|[from] end to end];
        how <adjective> does <a> (stand|measure);
        {WHAT} [overall|total] <noun> of <a>; {WHAT} <a> ['s] <noun>; what <noun> (is|are) <a>;
        how (big|large) (is|are) <a>; {WHAT} (size|dimensions|measurements) of <a>; what size (is|are) <a>;
        {WHAT} <a> 's (size|dimensions)""",
        _size,
    ),
    ("[by] how much <more> is <a> than <b>; [by] how much is <a> <more> than <b>", _difference),
    (
        f"{WHAT} <noun> difference (between|of) <pair>; {WHAT} difference in <noun> (between|of) <pair>",
        _height_difference,
    ),
    (
        f"""{_ANGLE} [formed|made] (between|by|of) <pair>; at what angle are <pair> [to each other];
        what angle (do|is [there|formed] between) <pair> [make|form] [with each other];
        (at what angle|what angle) is <a> {PUT} (to|from|with|relative to) <b>;
        what angle does <a> (make|form) with <b>;
        {_ANGLE} of <a> (to|with|from|relative to|in relation to) <b>""",
        partial(_between, "angle"),
    ),
    (
        f"{WHAT} (tilt|inclination|slope) [angle] of <a>; how steep is <a>",
        partial(_between, "angle", b=FLOOR),
    ),
    (_turn_templates(f"{_SO_THAT}|to be {POINTING} {AT}"), _turn),
    (_turn_templates(_LINE_UP), partial(_turn, lines_up=True)),
    (
        f"""how many <kind> [{THERE}]; (count|count up) [all] [of] [the] [number of] <kind>;
        {WHAT} [total] (number|count) of <kind> [there are]; how many <kind> (do (we|i) have|you [can] see);
        how many [of the] <kind> ({THERE}) [that are] <condition>; how many <kind> <condition>;
        how many [of the] <kind> stand <condition>; how many <kind> <condition> are there;
        how many <condition> <kind> [{THERE}];
        count [all] [the] [number of] <kind> [that are] <condition>;
        {WHAT} [total] (number|count) of <kind> [that are] <condition>""",
        partial(counted, "number"),
    ),
]
