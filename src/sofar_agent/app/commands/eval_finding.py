"""`sofar eval finding`: names that are on the table, and names that are not."""

from collections import Counter
from functools import partial
from typing import Any

from sofar_agent.app.eval_flags import Episodes, EvalFlags, evaluation
from sofar_agent.app.output import say


@evaluation
def command(flags: EvalFlags, episodes: Episodes = 40) -> dict[str, Any]:
    """How often a named object is found, and how often an absent one is reported missing or unsure."""
    from sofar_agent.app.evaluation import begin, evaluate
    from sofar_agent.evals.benchmarks.finding import finding_tasks, run_finding

    conditions = begin(flags, episodes)
    tasks = finding_tasks(episodes, conditions.settings.seed, flags.objects)
    fields = evaluate("Finding", tasks, partial(run_finding, conditions), conditions, flags, name="finding")
    for track in fields["metrics"]["tracks"]:
        records = [record for record in fields["episodes"] if record["track"] == track]
        answers = Counter(record.get("answer", "crash") for record in records)
        looked = sum(record.get("closer_looks", 0) > 0 for record in records)
        listed = ", ".join(f"{answer} {count}" for answer, count in sorted(answers.items()))
        say(f"{track:>12}  {listed}; {looked} with a closer look")
    return fields
