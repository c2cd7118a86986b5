"""`sofar eval questions`: four-option questions with exact answers, about simulated scenes."""

from functools import partial
from typing import Any

from sofar_agent.app.eval_flags import Episodes, EvalFlags, evaluation
from sofar_agent.app.output import say


@evaluation
def command(flags: EvalFlags, episodes: Episodes = 24) -> dict[str, Any]:
    """Spatial questions about simulated scenes, in SpatialBench's four classes. Guessing gets 25%."""
    from sofar_agent.app.evaluation import begin, evaluate
    from sofar_agent.evals.benchmarks.questions.simulated import ask_simulated, simulated_questions
    from sofar_agent.evals.benchmarks.questions.tables import by_subject

    conditions = begin(flags, episodes)
    questions = simulated_questions(episodes, conditions.settings.seed, flags.objects)
    fields = evaluate(
        "Questions", questions, partial(ask_simulated, conditions), conditions, flags, name="questions"
    )
    for subject, figure in by_subject(fields["episodes"]).items():
        fields["metrics"][subject] = figure
        say(f"{subject:>12}  {figure['successes']} of {figure['episodes']}  ({figure['success']:.0%})")
    return fields
