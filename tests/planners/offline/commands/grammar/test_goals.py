from pathlib import Path

import pytest

from sofar_agent.errors import NotUnderstoodError
from sofar_agent.planners.local import Turn
from sofar_agent.planners.offline.commands.command import Command
from sofar_agent.planners.offline.commands.grammar.goals import MAX_STEPS, read_goals
from sofar_agent.planners.offline.commands.steps import Step
from sofar_agent.planners.offline.context import MAX_CHARS, Context


def parse(text):
    """The goals of a text that opens a conversation, where "it" stands for nothing yet."""
    goals = read_goals(Context().words(text))
    Command([Step.of(goals[0])], Context()).respond(Turn({}))
    return goals


def lines(name):
    text = Path(__file__).with_name(name).read_text(encoding="utf-8")
    return [line for line in text.splitlines() if line and not line.startswith("#")]


def readings():
    expected = None
    for line in lines("readings.txt"):
        if line.startswith(" "):
            yield line.strip(), expected
        else:
            expected = line


def shorthand(goal):
    parts = []
    for place in goal.position:
        details = [*(r.name for r in place.references), place.direction, place.distance_m, *(place.xyz or [])]
        details += [place.region] * bool(place.references)
        parts.append(f"{place.relation}({', '.join(str(d) for d in details if d is not None)})")
    for way in goal.directions:
        parts.append(f"{way.phrase}={way.target}" + (f"({way.reference.name})" if way.reference else ""))
    parts += [f"{goal.use.action}({goal.use.target.name})"] if goal.use else []
    parts += ["held"] * goal.hold
    return f"{goal.object.name}: {' '.join(parts)}"


@pytest.mark.parametrize(("text", "expected"), list(readings()))
def test_reads(text, expected):
    assert "; ".join(map(shorthand, parse(text))) == expected


@pytest.mark.parametrize("text", lines("refused.txt"))
def test_refuses_with_a_way_forward(text):
    with pytest.raises(NotUnderstoodError, match=r"Try wording like .* --model"):
        parse(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("put the mug under the plate", '"under the plate"'),
        ("don't flip the cup", "negations"),
        ("flip the cup if it is empty", "conditions"),
        ("is the cup upright?", "questions"),
        ("rotate the mug 90 degrees", "relative turns"),
        ("flip the cups", "several objects"),
        ("", "which object"),
        ("x" * (MAX_CHARS + 1), f"at most {MAX_CHARS} characters"),
        ("move the mug left" + ", then left" * MAX_STEPS, f"at most {MAX_STEPS} steps"),
    ],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(NotUnderstoodError, match=cause):
        parse(text)
