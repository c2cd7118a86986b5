from collections import Counter

import pytest

from sofar_agent.evals.benchmarks.questions.kinds import CLASSES
from sofar_agent.evals.benchmarks.questions.simulated import Questions
from sofar_agent.planners.offline.context import Context
from sofar_agent.planners.offline.questions.question import read_question


@pytest.fixture(scope="module")
def questions():
    return Questions(episodes=16).tasks()


def test_questions_are_balanced_readable_and_answered_by_measuring(questions):
    """One test, so that parallel workers do not each draw the scenes."""
    letters = Counter((question.track, question.choice.answer) for question in questions)
    assert letters == {(track, slot): 1 for track in CLASSES for slot in range(4)}
    for question in questions:
        assert len(set(question.choice.options)) == 4
        assert read_question(question.choice.text, Context()).next_calls([])
    benchmark = Questions(oracle=["masks", "names", "orientation"])
    records = [benchmark.play(question, None) for question in questions[1:3]]
    assert [record["faults"] for record in records] == [[], []]
