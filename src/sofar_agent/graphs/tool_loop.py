"""Running the calls in one model message: in order, once each, and none after a failure."""

import json
from typing import Any, Literal

from langchain_core.messages import AIMessage, AnyMessage, ToolMessage
from pydantic import BaseModel

from sofar_agent.errors import AmbiguousError, StoppedError, TaskError, TrackingError
from sofar_agent.graphs.advice import advice
from sofar_agent.graphs.briefs import subtask_brief
from sofar_agent.graphs.context import brief
from sofar_agent.graphs.control import CONTROLS, GiveAnswer, MoreTools, PlanSubtasks, ReportProblem, controls
from sofar_agent.graphs.load import free_hand_for
from sofar_agent.graphs.offer import locked_tools
from sofar_agent.graphs.references import References
from sofar_agent.graphs.state import Answer, Problem, State
from sofar_agent.skills.outcomes import Outcome
from sofar_agent.skills.place.planning import GraspChoice
from sofar_agent.tools.arranging import Arrangement
from sofar_agent.tools.base import BadCallError, Toolbox, parse_arguments
from sofar_agent.tools.remembering import Question

MAX_REPEATS = 3
SKIPPED = "Not run, because an earlier call in this message failed or ended the step."


def problem_of(error: TaskError) -> Problem:
    if isinstance(error, AmbiguousError):
        return Problem(kind="question", stage=error.stage, message=str(error))
    if isinstance(error, TrackingError):
        return Problem(kind="halted", stage=error.stage, message=str(error))
    kind: Literal["failed", "cannot"] = "failed" if isinstance(error, BadCallError) else "cannot"
    return Problem(kind=kind, stage=error.stage, message=str(error))


class Batch:
    """One message's calls, and the changes that they make to the state."""

    def __init__(self, box: Toolbox, state: State, references: References | None = None) -> None:
        self._box, self._state, self._references = box, state, references
        self._update = State(attempted=None)
        self._after: list[AnyMessage] = []
        self._halted = False
        self._artifact: object = None
        """What the last call gives a local planner besides its text. It is never sent to an endpoint."""

    def run(self, message: AIMessage) -> State:
        log, replies = self._box.cell.log, []
        shown: list[int] = []
        readings = message.response_metadata.get("readings", {})
        self._update["readings"] = self._state.get("readings", {}) | readings
        for broken in message.invalid_tool_calls:
            error = BadCallError(
                f"The arguments of {broken['name']} are not a JSON object. Send the call again."
            )
            replies.append(ToolMessage(self._fail(error), tool_call_id=broken["id"] or "", status="error"))
        for call in message.tool_calls:
            self._artifact, taken = None, len(log.pictures)
            text = SKIPPED if self._halted else self._answer(call["name"], call["args"])
            # A call's last picture shows its result.
            shown += range(taken, len(log.pictures))[-1:]
            reply = ToolMessage(
                text, tool_call_id=call["id"] or "", name=call["name"], artifact=self._artifact
            )
            replies.append(reply)
        # Endpoints take pictures only from the user, and only after every call has its reply.
        pictures = [brief("pictures", "", pictures=shown)] if shown else []
        self._update["messages"] = [*replies, *pictures, *self._after]
        self._stop_if_looping(message)
        return self._update

    def _answer(self, name: str, arguments: dict[str, Any]) -> str:
        try:
            if name in controls(self._state["mode"]):
                return self._steer(parse_arguments(name, CONTROLS[name], arguments))
            result = self._call(name, arguments)
        except TaskError as error:
            return self._fail(error)
        except StoppedError as error:
            self._halted, self._update["ending"] = (
                True,
                Problem(kind="stopped", stage="execution", message=str(error)),
            )
            return str(error)
        if name == "compute_transform" or self._box.tools[name].moves or self._state["mode"] == "ask":
            self._update["last_error"] = None
        if isinstance(result, Arrangement):
            self._artifact = [goal.model_dump(mode="json", exclude_defaults=True) for goal in result.goals]
        if isinstance(result, Question):
            self._halted = True
            self._update["ending"] = Problem(kind="question", stage="language", message=result.question)
        if isinstance(result, GraspChoice) and result.plan is not None:
            self._update["plan"], self._halted = result.plan, True
        if (record := self._box.executor.last_run) is not None:
            self._update["attempted"] = record.id
            self._halted = not (record.met or self._box.cell.gate.dry_run)
        if isinstance(result, Outcome):
            return _brief_outcome(result)
        return result.model_dump_json(exclude_none=True)

    def _call(self, name: str, arguments: dict[str, Any]) -> BaseModel:
        tool = self._box.tool_named(name)
        if self._state["mode"] != "ask":
            free_hand_for(self._box.cell, tool, arguments)
        parsed = tool.parse(arguments)
        self._box.executor.last_run = None
        return self._box.run(tool, self._references.settled(parsed) if self._references else parsed)

    def _fail(self, error: TaskError) -> str:
        self._halted, self._update["last_error"] = True, problem_of(error)
        if isinstance(error, TrackingError):
            self._update["ending"] = problem_of(error)
        return f"Error: {error} {advice(error, self._box)}".strip()

    def _steer(self, call: object) -> str:
        if isinstance(call, MoreTools):
            # To be named in a reply is what unlocks a tool.
            names = call.names or locked_tools(self._box, self._state)
            tools = [self._box.tool_named(name) for name in names]
            return "\n".join(["Unlocked:", *(f"`{tool.name}`: {tool.description}" for tool in tools)])
        state, self._halted = self._state, True
        if isinstance(call, ReportProblem):
            last = self._update.get("last_error") or state["last_error"]
            stage = (
                "veto" if call.kind == "wrong_result" else last["stage"] if last else self._stage_of_refusal()
            )
            kind = "failed" if call.kind == "wrong_result" else call.kind
            self._update["ending"] = Problem(kind=kind, stage=stage, message=call.message)
            return "Reported."
        if isinstance(call, GiveAnswer):
            return self._accept(call)
        assert isinstance(call, PlanSubtasks)
        done = state["subtasks"][: state["current"]]
        self._update["subtasks"] = [*done, *call.steps]
        self._after.append(subtask_brief(self._box.cell, state | self._update, len(done)))
        self._update["last_error"] = None
        self._box.cell.log.note("Steps: " + "; ".join(call.steps))
        return f"Planned {len(call.steps)} steps."

    def _accept(self, call: GiveAnswer) -> str:
        cell = self._box.cell
        cited = list(dict.fromkeys([*call.measurements, *filter(None, [call.value_of])]))
        for name in set(cited) - set(cell.measurements):
            raise BadCallError(
                f"There is no measurement {name!r}. Made: {', '.join(cell.measurements) or 'none'}."
            )
        for record in cell.ledger.binding:
            if not record.met:
                raise BadCallError(
                    f"Goal {record.id} ({record.text}) does not hold. Carry it out, or report the problem."
                )
        self._update["answer"] = Answer(text=call.text, measurements=cited, value_of=call.value_of)
        return "Answered."

    def _stage_of_refusal(self) -> str:
        """With no error to go by: the model refused either the words, or what a search for them found."""
        searched = any(
            event.name == "detect_objects" and event.arguments["phrases"]
            for event in self._box.cell.log.events
            if event.kind == "tool"
        )
        return "detection" if searched else "language"

    def _stop_if_looping(self, message: AIMessage) -> None:
        """The same calls again and again, with no motion between them."""
        repeats = 0
        for earlier in reversed(self._state["messages"]):
            if earlier.response_metadata.get("brief") not in (None, "pictures", "subtask"):
                break
            repeats += isinstance(earlier, AIMessage) and _signature(earlier) == _signature(message)
        if repeats >= MAX_REPEATS and self._state["turns"] >= MAX_REPEATS and not self._update["attempted"]:
            last = self._update.get("last_error")
            cause = f" Each time: {last['message']}" if last else " Try a more capable model."
            text = f"The model made the same call {repeats} times.{cause}"
            self._update.setdefault("ending", Problem(kind="failed", stage="model", message=text))


def _brief_outcome(outcome: Outcome) -> str:
    checks = [f"{'ok' if check.ok else 'FAILED'}: {check}" for check in outcome.checks]
    return json.dumps({**outcome.model_dump(exclude_none=True), "checks": checks})


def _signature(message: AIMessage) -> list[tuple[str | None, Any]]:
    return [(c["name"], c["args"]) for c in message.tool_calls] + [
        (c["name"], None) for c in message.invalid_tool_calls
    ]
