"""Running a script's steps one after another, and checking all their goals at the end."""

import re
from dataclasses import replace
from functools import partial

from sofar_agent.agent.engine import Engine, Request
from sofar_agent.agent.job_folder import JobFolder
from sofar_agent.agent.result import RunResult, StepResult, total_seconds
from sofar_agent.agent.script import Script, Step
from sofar_agent.graphs.state import Status
from sofar_agent.planners.offline.planner import mode_of, why_unread

LAST_CHECK = "Check that every goal of the script still holds"


def unread_steps(
    script: Script, *, walks: bool, has_arm: bool = False, only_vital: bool = False
) -> list[str]:
    """What the offline planner could not read, each with its line."""
    taught: dict[str, int] = {}
    return [
        f"{script.place(index)}: {cause}"
        for index, step in enumerate(script.steps)
        if (
            cause := why_unread(
                step.text, is_question=step.do is None, walks=walks, has_arm=has_arm, taught=taught
            )
        )
        and not (only_vital and (step.on_failure or script.on_failure) == "continue")
    ]


def run_script(engine: Engine, script: Script, folder: JobFolder | None) -> RunResult:
    """Steps that the folder shows as finished are not run again."""
    results: list[RunResult] = []
    unread = (
        unread_steps(script, walks=engine.cell.room is not None, has_arm=engine.cell.has_arm, only_vital=True)
        if engine.name == "offline"
        else []
    )
    for index, step in enumerate([] if unread else script.steps):
        policy = step.on_failure or script.on_failure
        mode = "ask" if step.do is None else mode_of(step.text)
        judge, moved = partial(_judged, engine, step, policy == "pause"), any(r.attempts for r in results)
        request = Request(step.text, mode, index + 1, under_way=moved, judge=judge)
        results.append(_play(engine, request, folder, f"{index + 1} of {len(script.steps)}: {step.text}"))
        if results[-1].resumable or (results[-1].status != "success" and policy == "stop"):
            break
    else:
        last = Request(LAST_CHECK, "check", len(script.steps) + 1, under_way=True)
        if not unread and (engine.cell.ledger.standing or (folder and folder.noted("begun", last.step))):
            results.append(_play(engine, last, folder, LAST_CHECK))
    if not (results and results[-1].resumable):
        engine.cell.ledger.forget_standing()
    whole = _summary(script, results, engine.name)
    if unread:
        whole = replace(whole, status="refused", message=" ".join(unread[:3]), failed_stage="language")
    if folder is not None:
        folder.finish(0, script.name, whole, engine.new_log())
    return whole


def _play(engine: Engine, request: Request, folder: JobFolder | None, heading: str) -> RunResult:
    stored = folder.result(request.step) if folder else None
    if stored is not None and not stored.resumable:
        return stored
    if folder is not None:
        folder.note("begun", request.step, True)
    if engine.cell.log.progress:
        engine.cell.log.progress("step", heading)
    return engine.play(request)


def _judged(engine: Engine, step: Step, pauses: bool, result: RunResult) -> RunResult:
    if step.check is not None and result.status == "success" and (wanted := _missed(step, result)):
        message = f"The check wanted {wanted}. {result.message}"
        result = replace(result, status="failed", message=message, failed_stage="check")
    if pauses and result.status != "success":
        return replace(result, resumable=True)
    if not result.resumable:
        engine.cell.ledger.keep_standing()
    return result


def _missed(step: Step, result: RunResult) -> str | None:
    low, high = step.at_least, step.at_most
    if low is None and high is None:
        word = "no" if step.expect is False else "yes"
        return None if re.match(rf"\W*{word}\b", result.answer or "", re.IGNORECASE) else word
    value = result.value
    holds = value is not None and (low is None or value >= low) and (high is None or value <= high)
    bounds = [f"at {end} {bound:g}" for end, bound in (("least", low), ("most", high)) if bound is not None]
    return None if holds else " and ".join(bounds)


def _summary(script: Script, results: list[RunResult], planner: str) -> RunResult:
    count, attempts = len(script.steps), sum(result.attempts for result in results)
    steps = [
        StepResult(step.text, line, r.status, r.message, r.answer, r.value, r.unit)
        for step, line, r in zip(script.steps, script.lines, results, strict=False)
    ]
    steps += [
        StepResult(step.text, line, "skipped", "")
        for step, line in list(zip(script.steps, script.lines, strict=True))[len(steps) :]
    ]
    failures = [(index, result) for index, result in enumerate(results) if result.status != "success"]
    status: Status = failures[-1][1].status if failures else "success"
    causes = [f"{script.place(i) if i < count else 'At the end'}: {r.message}" for i, r in failures[-3:]]
    done = sum(step.status == "success" for step in steps)
    return RunResult(
        status="failed" if status == "refused" and attempts else status,
        message=" ".join([f"{done} of {count} steps succeeded.", *causes]),
        attempts=attempts,
        model_turns=sum(result.model_turns for result in results),
        tool_calls=[name for result in results for name in result.tool_calls],
        seconds=total_seconds(results),
        planner=planner,
        failed_stage=failures[-1][1].failed_stage if failures else None,
        goals=[goal for result in results[:count] for goal in result.goals],
        tokens={way: sum(result.tokens.get(way, 0) for result in results) for way in ("input", "output")},
        resumable=bool(results) and results[-1].resumable,
        steps=steps,
    )
