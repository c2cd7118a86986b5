"""The one sentence frame that benchmarks fill in, with awkward names and parts."""

from hypothesis import given, settings
from hypothesis import strategies as st

from sofar_agent.language.tokens import tokenise
from sofar_agent.planners.offline.commands.grammar.goals import read_goals

NAMES = [
    *(
        "object 3",
        "watering can",
        "cake stand",
        "keys",
        "binder clips",
        "hand sanitizer",
        "desk fan",
        "level",
    ),
    *("bottle cap", "razor blade", "spinning top", "night light", "light bulb", "9v battery", "side plate"),
    *("box of tissues", "table lamp", "top hat", "chess king", "c clamp", "power supply", "flip flop"),
]
PARTS = ["largest face", "tines", "blades", "cutting edge", "long axis", "left side", "point", "usb port"]
POSTURES = {"": None, " upright": "up", " upside down": "down", " on its side": "horizontal"}
PLACES = {
    "to the left of the {}": "left",
    "in front of the {}": "front",
    "behind the {}": "behind",
    "on top of the {}": "on",
    "in the {}": "in",
    "between the {} and the {}": "between",
    "in the middle of the {}, the {} and the {}": "centre",
}
WAYS = {
    "to the left": "left",
    "to the right": "right",
    "towards me": "front",
    "away from me": "back",
    "up": "up",
    "down": "down",
}


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.permutations(NAMES),
    st.sampled_from(list(POSTURES)),
    st.sampled_from(list(PLACES)),
    st.none() | st.sampled_from(PARTS),
    st.sampled_from(list(WAYS)),
)
def test_the_frame_reads_whatever_fills_it(names, posture, place, part, way):
    name, references = names[0], names[1 : 1 + place.count("{}")]
    aim = f" with its {part} pointing {way}" if part else ""
    [goal] = read_goals(tokenise(f"Place the {name}{posture} {place.format(*references)}{aim}."))

    [position] = goal.position
    directions = [("top", POSTURES[posture])] * bool(posture) + [(part, WAYS[way])] * bool(part)
    assert goal.object.name == name
    assert (position.relation, [r.name for r in position.references]) == (PLACES[place], references)
    assert [(d.phrase, d.target) for d in goal.directions] == directions
