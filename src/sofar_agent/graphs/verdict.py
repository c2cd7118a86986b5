"""A run's status and message, from what was measured. The model's own words never make a success."""

from sofar_agent.graphs.state import State, Status
from sofar_agent.skills.ledger import GoalRecord
from sofar_agent.skills.workcell import Workcell


def conclude(cell: Workcell, state: State) -> tuple[Status, str]:
    problems = [*state["given_up"], *filter(None, [state["ending"]])]
    if not problems:
        return _without_problems(cell, state)
    ending, message = problems[-1], " ".join(problem["message"] for problem in problems)
    done = [job.text for job in cell.jobs if job.met and job.attempts]
    if done and ending["stage"] != "veto":
        message += f" Done {'besides' if state['given_up'] else 'before that'}: {'; '.join(done)}."
    for job in cell.jobs:
        if job.attempts and not job.met and job.shortfall not in message and not job.superseded:
            message += f" The robot had begun ({job.text}), and left it so: {job.shortfall}."
    if ending["kind"] == "question":
        return "needs_input", message
    if ending["kind"] == "stopped":
        return "stopped", message
    return "refused" if ending["kind"] == "cannot" and not cell.has_moved else "failed", message


def _without_problems(cell: Workcell, state: State) -> tuple[Status, str]:
    if state["plan"] or (cell.dry_run and not all(job.met for job in cell.jobs)):
        note = (state["plan"] or {}).get("note") or ""
        return "planned", f"Planned, and nothing moved ({cell.jobs[-1].text}). {note}".strip()
    met = [job for job in cell.jobs if job.met and not job.incidental]
    # A long job's readings are in its goals, and would bury what was done.
    parts = [_achieved(job) for job in met]
    if len(met) > 1:
        parts = [
            f"Done, and measured: {'; '.join(job.text for job in met)}.",
            *(j.caveat for j in met if j.caveat),
        ]
    parts += [f"To make way ({job.text})." for job in cell.jobs if job.incidental and job.attempts]
    return "success", " ".join([*parts, state["answer"]["text"]] if state["answer"] else parts)


def _achieved(job: GoalRecord) -> str:
    readings = "; ".join(f"{check.part} {check.reading}" for check in job.checks if check.reading)
    start = f"{'Done' if job.attempts else 'Already so'} ({job.text})."
    return f"{start} Measured: {readings}. {job.caveat}".strip()
