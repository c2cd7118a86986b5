"""The offline planner's questions: English to one measurement, and the measurement to an answer."""

from sofar_agent.planners.offline.questions.dialogue import next_calls
from sofar_agent.planners.offline.questions.sorting import is_question

__all__ = ["is_question", "next_calls"]
