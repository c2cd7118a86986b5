"""A run's status and message, from what was measured. The model's own words never make a success."""

from sofar_agent.graphs.state import Problem, Status
from sofar_agent.runtime.job import Job
from sofar_agent.runtime.workcell import Workcell


def conclude(cell: Workcell, ending: Problem | None) -> tuple[Status, str]:
    if ending is None:
        if cell.dry_run and not all(job.met for job in cell.jobs):
            return "planned", f"Planned, and nothing moved ({cell.jobs[-1].text})."
        return "success", " ".join(_achieved(job) for job in cell.jobs if job.met)
    done = [job.text for job in cell.jobs if job.met and job.attempts]
    message = ending["message"] + (
        f" Done before that: {'; '.join(done)}." if done and ending["stage"] != "veto" else ""
    )
    for job in cell.jobs:
        if job.attempts and not job.met and job.shortfall not in message:
            message += f" The robot had begun ({job.text}), and left it so: {job.shortfall}."
    if ending["kind"] == "question":
        return "needs_input", message
    if ending["kind"] == "stopped":
        return "stopped", message
    return "refused" if ending["kind"] == "cannot" and not cell.has_moved else "failed", message


def _achieved(job: Job) -> str:
    readings = "; ".join(f"{check.part} {check.reading}" for check in job.checks if check.reading)
    return (
        f"{'Done' if job.attempts else 'Already so'} ({job.text}). Measured: {readings}. {job.caveat}".strip()
    )
