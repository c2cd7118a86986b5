"""A run's status and its reply, from what was measured. The model's own words never make a success.

The reply is for a person. Every check, with its figure, stays in the result's `goals` and in the report.
"""

from sofar_agent.graphs.state import Problem, State, Status
from sofar_agent.language.plurals import in_words
from sofar_agent.skills.goals import GoalRecord
from sofar_agent.skills.outcomes import shortfall_in_words
from sofar_agent.skills.workcell import Workcell

MAX_SENTENCES = 6
"""With more goals than this, the reply counts them and tells only the last."""
TRY_NEXT = "Try another place, or make more room around it."


def conclude(cell: Workcell, state: State) -> tuple[Status, str]:
    problems = [*state["given_up"], *filter(None, [state["ending"]])]
    if not problems:
        return _without_problems(cell, state)
    ending, message = problems[-1], " ".join(problem["message"] for problem in problems)
    message = " ".join([message, *_state_of_things(cell, state, ending, message)])
    if ending["kind"] == "question":
        return "needs_input", message
    if ending["kind"] == "stopped":
        return "stopped", message
    return "refused" if ending["kind"] == "cannot" and not cell.ledger.has_moved else "failed", message


def not_achieved(record: GoalRecord) -> str:
    """What happened to a goal that is given up, and what to try."""
    tries = "once" if record.attempts == 1 else f"{record.attempts} times"
    start = f"I tried {tries}, and could not do this" if record.attempts else "This does not hold any more"
    return " ".join(filter(None, [f"{start} ({record.text}).", shortfall_in_words(record), TRY_NEXT]))


def _without_problems(cell: Workcell, state: State) -> tuple[Status, str]:
    records = cell.ledger.records
    if state["plan"] or (cell.gate.dry_run and not all(record.met for record in records)):
        note = (state["plan"] or {}).get("note") or ""
        return "planned", f"Planned, and nothing moved ({records[-1].text}). {note}".strip()
    met = [record for record in records if record.met and not record.incidental]
    needed_nothing = met and not (cell.ledger.has_moved or cell.set_down or state["mode"] == "check")
    parts = ["That is already so."] if needed_nothing else []
    parts += [*_achievements(cell, met), *_side_effects(cell)]
    parts += dict.fromkeys(record.goal.caveat for record in met if record.goal.caveat)
    return "success", " ".join([*parts, state["answer"]["text"]] if state["answer"] else parts)


def _achievements(cell: Workcell, met: list[GoalRecord]) -> list[str]:
    """A sentence for each goal. One that later goals have undone is told as past, or left to them."""
    sentences = []
    for at, record in enumerate(met):
        goal = record.goal
        is_replaced = goal.fills_the_hand or any(later.goal.topic == goal.topic for later in met[at + 1 :])
        if not record.superseded or not (goal.lasts or goal.fills_the_hand):
            sentences.append(goal.told(cell.scene))
        elif not is_replaced:
            sentences.append(f"Done on the way: {record.text}.")
    if len(sentences) > MAX_SENTENCES:
        return [f"I finished {len(met)} steps.", sentences[-1]]
    return list(dict.fromkeys(sentences))


def _side_effects(cell: Workcell) -> list[str]:
    """What was moved though nobody asked, and what was taught.

    What proved too heavy to clear away was only weighed.
    """
    begun = [record for record in cell.ledger.records if record.attempts]
    asides = {
        record.goal.subject: record
        for record in begun
        if record.incidental and not (record.goal.fills_the_hand or record.goal.subject in cell.memory.heavy)
    }
    sentences = (
        [f"To make way, I moved {in_words([_called(cell, key) for key in asides])}."] if asides else []
    )
    handled = {record.goal.subject for record in begun if not record.incidental}
    sentences += [
        last.goal.told(cell.scene) for key, last in asides.items() if last.met and key not in handled
    ]
    sentences += cell.learned
    if cell.set_down is not None and cell.set_down not in handled:
        sentences.append(f"I put {_called(cell, cell.set_down)} down to free my hand.")
    return sentences


def _state_of_things(cell: Workcell, state: State, ending: Problem, said: str) -> list[str]:
    """After a request that was not finished: what was done, what was left half done, and what is held."""
    ledger, sentences = cell.ledger, []
    done = [record for record in ledger.records if record.met and record.attempts and not record.incidental]
    if done and ending["stage"] != "veto":
        lead = "The rest is done." if state["given_up"] and not state["ending"] else "Part of it is done."
        sentences += [lead, *_achievements(cell, done)]
    for record in ledger.records:
        if record.attempts and not record.met and record.goal.subject not in cell.memory.heavy:
            sentences += _half_done(cell, record, said)
    sentences += _side_effects(cell)
    if (held := cell.scene.held) is not None and ending["stage"] != "language":
        is_told = any(f"holding {_called(cell, held)}" in text for text in (said, *sentences))
        sentences += [] if is_told else [f"I am still holding {_called(cell, held)}."]
    is_refusal = ending["kind"] == "cannot" and ending["stage"] != "language" and state["mode"] != "ask"
    if is_refusal and cell.has_arm and not (sentences or ledger.has_moved):
        sentences.append("I have not moved anything.")
    return list(dict.fromkeys(sentences))


def _half_done(cell: Workcell, record: GoalRecord, said: str) -> list[str]:
    """How a goal that the robot had begun was left."""
    key, shortfall = record.goal.subject, shortfall_in_words(record)
    is_told = f"({record.text})" in said or record.superseded
    sentences = [] if is_told else [f"I began this, and did not finish ({record.text}). {shortfall}".strip()]
    place = cell.memory.latest.get(key)
    # Only a look since the last motion shows where it lies.
    if place is not None and record.checks and key in cell.scene.objects and key != cell.scene.held:
        sentences.append(f"The {cell.scene.track(key).label} is now {place.words}.")
    return sentences


def _called(cell: Workcell, key: int) -> str:
    track = cell.scene.objects.get(key) or cell.scene.lost.get(key)
    return f"the {track.label}" if track else f"object {key}"
