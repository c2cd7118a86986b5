"""The state machine that takes an instruction to a verified result.

instruction -> decompose -> [ model <-> tools ] -> verify -> next subtask ... -> report
                   ^               ^                 |
                   +-- replan -----+---- retry ------+
"""

from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AnyMessage
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.graph import END, START, StateGraph
from langgraph.graph.state import CompiledStateGraph

from sofar_agent.errors import TaskError
from sofar_agent.graphs.context import Budget, brief, context
from sofar_agent.graphs.control import offered_schemas
from sofar_agent.graphs.endpoint import ask
from sofar_agent.graphs.state import Problem, State
from sofar_agent.graphs.tool_loop import Batch, problem_of, subtask_brief
from sofar_agent.graphs.verdict import conclude
from sofar_agent.prompts import prompt
from sofar_agent.runtime.job import MAX_ATTEMPTS, Job
from sofar_agent.runtime.transfer import recover
from sofar_agent.tools.acting import VERIFY_SUCCESS, VerifyArguments
from sofar_agent.tools.base import Toolbox, rounded
from sofar_agent.tools.seeing import DETECT_OBJECTS, DetectArguments

NO_TOOLS = (
    "The model answered in words and did not call the tools that move the robot. If it never does, its "
    "server may be dropping `tools`: turn on tool calling there, or choose another model."
)


def build_graph(
    model: BaseChatModel, box: Toolbox, budget: Budget, checkpointer: BaseCheckpointSaver[Any] | None = None
) -> CompiledStateGraph[Any]:
    nodes, graph = _Nodes(model, box, budget), StateGraph(State)
    onward = {
        "decompose": ["model"],
        "model": ["model", "tools", "verify", "report"],
        "tools": ["model", "verify", "report"],
        "verify": ["model", "decompose", "report"],
    }
    for name in (*onward, "report"):
        graph.add_node(name, getattr(nodes, name))
    for name, targets in onward.items():
        graph.add_conditional_edges(name, lambda state: state["next"], targets)
    graph.add_edge(START, "decompose")
    graph.add_edge("report", END)
    return graph.compile(checkpointer)


class _Nodes:
    def __init__(self, model: BaseChatModel, box: Toolbox, budget: Budget) -> None:
        self._model = model.bind_tools(offered_schemas(box.tools.values()))
        self._box, self._cell, self._budget = box, box.cell, budget

    def decompose(self, state: State) -> State:
        """Show the whole scene.

        The model splits the request only if it has several steps, which saves a turn.
        """
        cell = self._cell
        cell.log.note("Looking at the table")
        recover(cell.sight)
        self._box.run(DETECT_OBJECTS, DetectArguments(phrases=[]))
        objects = self._objects()
        viewer, picture = cell.sight.graph().viewer, [len(cell.log.pictures) - 1]
        if state["attempted"] is None:
            front, right = rounded(viewer.front, 2), rounded(viewer.right, 2)
            text = prompt("task", instruction=state["instruction"], front=front, right=right, objects=objects)
            message = brief("task", text, pictures=picture, sentence=state["instruction"])
        else:
            job = cell.job(state["attempted"])
            text = prompt("replan", goal=job.id, text=job.text, shortfall=job.shortfall, objects=objects)
            message = brief("retry", text, pictures=picture, goal=job.id)
        return State(messages=[message], attempted=None, next="model")

    def model(self, state: State) -> State:
        if state["turns"] >= self._budget.max_turns:
            last = state["last_error"]
            text = f"The model used its {state['turns']} turns for one step without finishing it."
            return _end(
                Problem(
                    kind="failed", stage="model", message=f"{text} {last['message'] if last else ''}".strip()
                )
            )
        log = self._cell.log
        reply = ask(self._model, context(state["messages"], log.pictures, self._budget), log)
        update = State(messages=[reply], turns=state["turns"] + 1, attempted=None)
        if reply.tool_calls or reply.invalid_tool_calls:
            return update | State(next="tools")
        if state["last_error"] is not None:
            return update | _end(state["last_error"])
        if state["current"] >= len(state["subtasks"]):
            return update | State(next="verify")
        if state["nudged"]:
            return update | _end(Problem(kind="failed", stage="model", message=NO_TOOLS))
        return update | State(messages=[reply, brief("nudge", prompt("nudge"))], nudged=True, next="model")

    def tools(self, state: State) -> State:
        message = state["messages"][-1]
        assert isinstance(message, AIMessage)
        update = Batch(self._box, state).run(message)
        return update | State(
            next="report" if update.get("ending") else "verify" if update["attempted"] else "model"
        )

    def verify(self, state: State) -> State:
        if state["attempted"] is None:
            return self._final_check()
        job = self._cell.job(state["attempted"])
        if self._cell.dry_run and not job.met:
            return State(next="report")
        if not job.met:
            return self._try_again(job)
        fresh = [other.id for other in self._cell.jobs if other.met and other.id not in state["credited"]]
        subtasks, messages = state["subtasks"], list[AnyMessage]()
        current = min(state["current"] + len(fresh), len(subtasks))
        if state["last_error"] is None:
            messages.append(
                subtask_brief(subtasks, current)
                if current < len(subtasks)
                else brief("done", prompt("done", objects=self._objects()))
            )
        # Only a goal that is newly met renews the budget, so a model cannot run one for ever.
        turns = (
            0 if fresh and len(state["credited"]) < len(subtasks) + self._budget.max_turns else state["turns"]
        )
        credited = [*state["credited"], *fresh]
        return State(
            messages=messages, current=current, credited=credited, turns=turns, nudged=False, next="model"
        )

    def report(self, state: State) -> State:
        status, message = conclude(self._cell, state["ending"])
        return State(status=status, message=message)

    def _objects(self) -> str:
        lines = []
        for key, body in self._cell.sight.graph().bodies.items():
            name, shape = self._cell.sight.track(key).name, body.shape
            measures = f"centre {rounded(shape.center)}, height {shape.top - shape.bottom:.3f}"
            lines.append(
                f"- {key}{f' ({name})' if name else ''}: {measures}, sides from longest {rounded(shape.size)}"
            )
        return "\n".join(lines) or "none"

    def _try_again(self, job: Job) -> State:
        if not job.may_retry:
            tries = f"{job.attempts} attempt{'s' * (job.attempts != 1)}"
            stage = "execution" if job.fault else "verification"
            return _end(
                Problem(
                    kind="failed",
                    stage=stage,
                    message=f"Not achieved after {tries} ({job.text}): {job.shortfall}.",
                )
            )
        self._cell.log.note(f"Not there yet: {job.shortfall}")
        if job.attempts != 1:
            return State(attempted=job.id, next="decompose")
        text = prompt(
            "retry", attempt=job.attempts, attempts=MAX_ATTEMPTS, goal=job.id, shortfall=job.shortfall
        )
        return State(messages=[brief("retry", text, goal=job.id)], next="model")

    def _final_check(self) -> State:
        """The model says that it is finished.

        Every goal that still binds must hold in the scene as it is now.
        """
        sight = self._cell.sight
        try:
            sight.look()
            for job in self._cell.jobs:
                if not job.superseded and job.checked_revision != sight.tracker.revision:
                    self._box.run(VERIFY_SUCCESS, VerifyArguments(goal=job.id))
        except TaskError as error:
            return _end(problem_of(error))
        broken = [job for job in self._cell.jobs if not job.superseded and not job.met]
        return self._try_again(broken[0]) if broken else State(next="report")


def _end(problem: Problem) -> State:
    return State(ending=problem, next="report")
