from hypothesis import given, settings
from hypothesis import strategies as st

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.language import lexicon
from sofar_agent.planners.offline.commands.grammar.goals import read_goals
from sofar_agent.planners.offline.commands.wording import sentence
from sofar_agent.planners.offline.context import MAX_CHARS, Context
from sofar_agent.scene.arguments import ObjectRef
from sofar_agent.skills.place.goal_spec import DirectionSpec, GoalSpec, PositionSpec

seeded = settings(max_examples=100, derandomize=True, deadline=None, database=None)

NAMES = ["mug", "can", "tomato soup can", "rubik's cube", "leftmost cup", "gizmo", "can of soup", "scissors"]
SIDES = ["left", "right", "front", "behind"]
WORDS = sorted(lexicon.NOT_NAMES | lexicon.PARTS) + [*NAMES, "the", "it", ",", "."] * 20 + ["5 cm", "'s", "?"]
PHRASES = [
    *(
        f"{verb} {name}"
        for verb in ("put", "move", "turn", "flip", "stand", "point")
        for name in ("it", "the mug")
    ),
    *(
        "left of the can",
        "in it",
        "on the table",
        "between the cup and the box",
        "in the middle",
        "a bit left",
    ),
    *(
        "upright",
        "on its side",
        "facing me",
        "at the cup",
        "with its handle left",
        "tip down",
        "the nearest cup",
    ),
    *("and", "then", ",", ".", "so that it is", "should be", "5 cm", "to (1, 0, 0)", "over", "back"),
]


@st.composite
def goals(draw):
    name, *others = (ObjectRef(name=name) for name in draw(st.permutations(NAMES)))
    millimetres = st.integers(1, 2000).map(lambda mm: mm / 1000)
    ways = st.sampled_from(["left", "right", "front", "back"])
    position = draw(
        st.one_of(
            st.none(),
            st.builds(
                PositionSpec,
                relation=st.sampled_from(SIDES),
                references=st.just(others[:1]),
                distance_m=st.none() | millimetres,
            ),
            st.builds(PositionSpec, relation=st.just("offset"), direction=ways, distance_m=millimetres),
            st.builds(
                PositionSpec,
                relation=st.just("xyz"),
                xyz=st.lists(millimetres | millimetres.map(lambda m: -m), min_size=3, max_size=3),
            ),
            st.sampled_from(
                [("on", 0), ("on", 1), ("in", 1), ("near", 1), ("between", 2), ("centre", 0), ("centre", 3)]
            ).map(lambda pair: PositionSpec(relation=pair[0], references=others[: pair[1]])),
        )
    )
    phrases = draw(st.lists(st.sampled_from(["top", "handle", "front", "sharp end", "clicker"]), unique=True))
    targets = draw(
        st.permutations(["up", "down", "left", "front", "back", "horizontal", "towards", "away_from"])
    )
    directions = [
        DirectionSpec(phrase=p, target=t, reference=others[-1] if t in ("towards", "away_from") else None)
        for p, t in zip(phrases[:3] or ([] if position else ["top"]), targets, strict=False)
    ]
    return GoalSpec(object=name, position=[position] if position else [], directions=directions)


def parse(text):
    return read_goals(Context().words(text))


def goals_or_none(text):
    try:
        return parse(text)
    except NotUnderstoodError:
        return None


@seeded
@given(goals())
def test_a_goals_sentence_reads_back_as_that_goal(goal):
    assert parse(sentence(goal)) == [goal]


@seeded
@given(
    goals(),
    st.sampled_from(["{}", "Please, {}!!", "hey could you {} for me? thanks", "  {} ..."]),
    st.booleans(),
)
def test_courtesy_case_and_articles_change_nothing(goal, frame, shouted):
    text = frame.format(sentence(goal).replace(" the ", " "))
    assert parse(text.upper() if shouted else text) == [goal]


@seeded
@given(goals(), st.sampled_from(["not", "never", "unless", "or", "except", "all", "90 degrees"]), st.data())
def test_a_word_that_changes_the_meaning_is_never_dropped(goal, word, data):
    words = sentence(goal).split()
    words.insert(data.draw(st.integers(0, len(words))), word)
    assert goals_or_none(" ".join(words)) is None


@seeded
@given(
    st.text(max_size=MAX_CHARS + 10)
    | st.lists(st.sampled_from(WORDS), max_size=12).map(lambda words: "put the mug " + " ".join(words))
    | st.lists(st.sampled_from(PHRASES), max_size=6).map(lambda words: "put the bottle " + " ".join(words))
)
def test_any_text_is_refused_or_gives_goals(text):
    assert goals_or_none(text) != []
