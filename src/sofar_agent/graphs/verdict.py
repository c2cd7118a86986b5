"""A run's status and message, from what was measured. The model's own words never make a success."""

from sofar_agent.graphs.state import State, Status
from sofar_agent.skills.goals import GoalRecord
from sofar_agent.skills.workcell import Workcell


def conclude(cell: Workcell, state: State) -> tuple[Status, str]:
    problems = [*state["given_up"], *filter(None, [state["ending"]])]
    if not problems:
        return _without_problems(cell, state)
    ending, message = problems[-1], " ".join(problem["message"] for problem in problems)
    done = [record.text for record in cell.ledger.records if record.met and record.attempts]
    if done and ending["stage"] != "veto":
        message += f" Done {'besides' if state['given_up'] else 'before that'}: {'; '.join(done)}."
    for record in _deeds(cell):
        if not record.met and record.shortfall not in message and not record.superseded:
            message += f" The robot had begun ({record.text}), and left it so: {record.shortfall}."
    if ending["kind"] == "question":
        return "needs_input", message
    if ending["kind"] == "stopped":
        return "stopped", message
    return "refused" if ending["kind"] == "cannot" and not cell.ledger.has_moved else "failed", message


def _deeds(cell: Workcell) -> list[GoalRecord]:
    """The goals for which something was moved. What proved too heavy to clear away was only weighed."""
    begun = [record for record in cell.ledger.records if record.attempts]
    return [
        record for record in begun if not (record.incidental and record.goal.subject in cell.memory.heavy)
    ]


def _without_problems(cell: Workcell, state: State) -> tuple[Status, str]:
    if state["plan"] or (cell.gate.dry_run and not all(record.met for record in cell.ledger.records)):
        note = (state["plan"] or {}).get("note") or ""
        return "planned", f"Planned, and nothing moved ({cell.ledger.records[-1].text}). {note}".strip()
    met = [record for record in cell.ledger.records if record.met and not record.incidental]
    # A long record's readings are in its goals, and would bury what was done.
    parts = [_achieved(record) for record in met]
    if len(met) > 1:
        done = "Done, and measured" if all(record.skill for record in met) else "Done"
        parts = [
            f"{done}: {'; '.join(record.text for record in met)}.",
            *dict.fromkeys(record.goal.caveat for record in met if record.goal.caveat),
        ]
    parts += [f"To make way ({record.text})." for record in _deeds(cell) if record.incidental]
    return "success", " ".join([*parts, state["answer"]["text"]] if state["answer"] else parts)


def _achieved(record: GoalRecord) -> str:
    readings = "; ".join(f"{check.part} {check.reading}" for check in record.checks if check.reading)
    start = f"{'Done' if record.attempts else 'Already so'} ({record.text})."
    return " ".join(filter(None, [start, readings and f"Measured: {readings}.", record.goal.caveat]))
