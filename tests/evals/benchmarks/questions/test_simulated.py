from collections import Counter

import pytest

from sofar_agent.agent.settings import load_settings
from sofar_agent.evals.agent import Conditions
from sofar_agent.evals.benchmarks.questions.kinds import CLASSES
from sofar_agent.evals.benchmarks.questions.simulated import ask_simulated, simulated_questions
from sofar_agent.planners.offline.questions import next_calls


@pytest.fixture(scope="module")
def questions():
    return simulated_questions(16, 0)


def test_questions_are_balanced_readable_and_answered_by_measuring(questions):
    """One test, so that parallel workers do not each draw the scenes."""
    letters = Counter((question.track, question.choice.answer) for question in questions)
    assert letters == {(track, slot): 1 for track in CLASSES for slot in range(4)}
    for question in questions:
        assert len(set(question.choice.options)) == 4
        assert next_calls(question.choice.text, [])
    conditions = Conditions(load_settings(), ("masks", "names", "orientation"))
    records = [ask_simulated(conditions, question, None) for question in questions[1:3]]
    assert [record["faults"] for record in records] == [[], []]
