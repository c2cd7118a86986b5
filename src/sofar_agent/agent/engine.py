"""Taking one request through the graph, and keeping its record."""

import gc
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.runnables import RunnableConfig
from langgraph.checkpoint.memory import InMemorySaver
from PIL import Image

from sofar_agent.agent.calls import DirectCalls
from sofar_agent.agent.job_folder import JobFolder
from sofar_agent.agent.plan_record import record_plan
from sofar_agent.agent.recording.recorder import Recorder
from sofar_agent.agent.result import GoalResult, RunResult
from sofar_agent.agent.run_folder import LAST_PICTURE
from sofar_agent.agent.settings import Settings
from sofar_agent.errors import InputError, SofarError, StoppedError, TaskError, WriteError
from sofar_agent.graphs.context import Budget
from sofar_agent.graphs.endpoint import request_rules, traced
from sofar_agent.graphs.machine import build_graph
from sofar_agent.graphs.state import Mode, Pending, Problem, State, initial_state
from sofar_agent.graphs.tool_loop import problem_of
from sofar_agent.graphs.verdict import conclude
from sofar_agent.memory.run_log import Event, RunLog
from sofar_agent.planners.local import LocalPlanner
from sofar_agent.scene.observer import viewer_camera
from sofar_agent.skills.checkpointer import Checkpointer
from sofar_agent.tools.base import Toolbox

MAX_INSTRUCTION_CHARS = 4000
LAST_PICTURE_WIDTH_PX = 640
MAX_GRAPH_STEPS = 100_000
"""Out of reach: the turn budget is what ends a run."""


@dataclass(frozen=True)
class Request:
    text: str
    mode: Mode = "run"
    step: int = 0
    dry_run: bool = False
    under_way: bool = False
    """Earlier steps of the job have moved things, so even a bad set-up must end in a result."""
    history: str = ""
    pending: Pending | None = None
    judge: Callable[[RunResult], RunResult] = lambda result: result
    """Has the last word on the result before it is stored."""

    def __post_init__(self) -> None:
        if not self.text.strip() or len(self.text) > MAX_INSTRUCTION_CHARS:
            raise InputError(
                f"An instruction has 1 to {MAX_INSTRUCTION_CHARS} characters, such as 'stand the bottle "
                "upright'."
            )

    @property
    def is_demonstration(self) -> bool:
        """Whether its words are a whole instruction, which the robot is to carry out."""
        return self.mode == "run" and not self.dry_run and self.pending is None


class Engine:
    def __init__(self, box: Toolbox, planner: BaseChatModel, name: str, settings: Settings) -> None:
        self.box, self.cell, self.direct = box, box.cell, DirectCalls(box)
        self.name, self.settings, self._planner = name, settings, planner
        self.on_event: list[Callable[[Event], None]] = []
        self.films = True
        """Whether a stored run gets an animation."""
        self.pending: Pending | None = None
        """What the last request left waiting for the user's reply."""
        self.left_steps: list[str] = []
        """The steps after the one that the last request ended in."""
        self.recorder: Recorder | None = None
        if settings.record is not None:
            folder = Path(settings.record).expanduser()
            self.recorder = Recorder(self.cell.robot, folder, settings.record_fps, settings.record_width_px)
        self._kept: tuple[JobFolder, Checkpointer] | None = None
        self.cell.gate.on_decision.append(partial(record_plan, self.cell))

    @contextmanager
    def keeping(self, folder: JobFolder | None, *, restore: bool = False) -> Iterator[None]:
        """While this lasts, requests are recorded in the folder and can be resumed from it."""
        if folder is None:
            yield
            return
        with folder:
            if self._kept is not None:
                raise InputError(f"This agent is at work in {self._kept[0].path}. Close that first.")
            checkpointer = Checkpointer(self.box.executor, folder.store)
            if restore:
                checkpointer.restore()
            checkpointer.attach()
            self._kept = folder, checkpointer
            try:
                checkpointer.save()
                yield
            except WriteError as error:
                resume = f"sofar resume {shlex.quote(str(folder.path))}"
                raise WriteError(f"{error} The robot holds still. To go on: {resume}") from error
            finally:
                self._kept = None
                checkpointer.detach()

    @property
    def checkpointer(self) -> Checkpointer | None:
        """What saves the workcell, while a folder is kept."""
        return self._kept[1] if self._kept else None

    def new_log(self, *, filming: bool = False) -> RunLog:
        """The workcell's log, emptied for a new request."""
        self.cell.log.restart(filming=filming)
        self.cell.log.on_event.append(self._announce)
        return self.cell.log

    def play(self, request: Request, *, kept: bool = True) -> RunResult:
        """Start the request, or go on with it if its step was begun in the folder."""
        cell, settings = self.cell, self.settings
        folder, checkpointer = self._kept if self._kept and kept else (None, None)
        log = self.new_log(filming=self.films and folder is not None)
        budget = Budget(
            settings.max_turns,
            settings.max_pictures,
            settings.max_context_chars,
            settings.reasoning_steps,
            is_local=isinstance(self._planner, LocalPlanner),
        )
        graph = build_graph(self._planner, self.box, budget, folder.saver if folder else InMemorySaver())
        config = RunnableConfig(
            recursion_limit=MAX_GRAPH_STEPS,
            configurable={"thread_id": str(request.step)},
            metadata=self._request_rules(),
        )
        if folder and checkpointer and checkpointer.step == request.step and folder.has_begun(request.step):
            cell.continue_request(dry_run=request.dry_run)
            start, recorder = State(next="resume"), None
        else:
            start, recorder = self._begin(request), self.recorder if request.is_demonstration else None
        if folder and checkpointer:
            checkpointer.step = request.step
            checkpointer.save()
            folder.follow(request.step, log)
            log.on_event.append(lambda _, event: checkpointer.save() if _is_milestone(event) else None)
        earlier_plan = self.box.executor.planned
        with log.stage("agent"), traced(settings.tracing), recorder.filming() if recorder else nullcontext():
            ending = self._drive(
                request, lambda: graph.invoke(start, config, durability="sync" if folder else "exit")
            )
        planned = self.box.executor.planned
        if request.dry_run and planned is not None and planned is not earlier_plan:
            record_plan(cell, planned.motion, "dry_run")
        if folder:
            self._take_last_picture()
        state: Any = {**initial_state(request.text), **graph.get_state(config).values}
        state["ending"] = ending or state["ending"]
        result, self.pending = request.judge(self._result(state)), _pending(state, log)
        self.direct.was_cut_short = result.resumable
        self.left_steps = state["subtasks"][state["current"] + 1 :]
        if folder and checkpointer:
            checkpointer.save()
            folder.finish(request.step, request.text, result, log)
        if recorder:
            line = recorder.finish(log.redact(request.text), verified=result.status == "success")
            if log.progress:
                log.progress("record", line)
        return result

    def halt(self) -> None:
        """From any thread."""
        self.cell.gate.stop_latch.set()
        self._stand_still()

    def _stand_still(self) -> None:
        robot = self.cell.robot
        if robot.arm is not None:
            robot.arm.stop()
        if robot.base is not None:
            robot.base.drive(0, 0, 0)

    def _request_rules(self) -> dict[str, Any]:
        """These also bind a chat model that the caller made. Our own local planners may take their time."""
        settings = self.settings
        timeout_s = None if isinstance(self._planner, LocalPlanner) else settings.timeout_s
        return request_rules(timeout_s, settings.retries, tracing=settings.tracing)

    def _begin(self, request: Request) -> State:
        cell = self.cell
        if not self.settings.memory:
            cell.forget()
        if request.pending is None:
            cell.memory.meant = {}
        cell.begin_request(dry_run=request.dry_run)
        if request.step > 1:
            # The last step's film and collision worlds sit in cycles, and are large though they are few.
            gc.collect()
        if request.mode == "check":
            cell.ledger.renew_standing()
        state = initial_state(request.text, request.mode, request.history, request.pending)
        return state | State(credited=[record.id for record in cell.ledger.records])

    def _drive(self, request: Request, invoke: Callable[[], object]) -> Problem | None:
        """Returns why the graph was cut short, if it was."""
        try:
            invoke()
        except KeyboardInterrupt:
            self.halt()
            return Problem(kind="stopped", stage="execution", message="Interrupted. The robot holds still.")
        except StoppedError as error:
            return Problem(kind="stopped", stage="execution", message=str(error))
        except TaskError as error:
            return problem_of(error)
        except WriteError:
            # No result can be stored, and nothing may move that the journal does not hold.
            self._stand_still()
            self.direct.was_cut_short = True
            raise
        except InputError as error:
            if not (self.cell.ledger.has_moved or request.under_way):
                raise
            return Problem(kind="halted", stage="setup", message=str(error))
        return None

    def _take_last_picture(self) -> None:
        """Record the scene as the request left it. After a stop, no earlier picture shows that."""
        robot, log = self.cell.robot, self.cell.log
        if self.cell.gate.dry_run or (robot.arm is None and robot.base is None):
            return
        camera = robot.cameras[viewer_camera(robot.cameras, self.settings.viewer)]
        try:
            with log.stage("report"):
                picture = Image.fromarray(camera.capture(LAST_PICTURE_WIDTH_PX).color)
        except SofarError as error:
            log.note(f"There is no picture of how things ended. {error}")
            return
        log.picture(LAST_PICTURE, picture)
        if log.film:
            log.film.append(picture.resize(log.film[0].size))

    def _result(self, state: State) -> RunResult:
        cell, log, answer = self.cell, self.cell.log, state["answer"]
        status, message = conclude(cell, state)
        ending = state["ending"] or next(reversed(state["given_up"]), None)
        used = [event.tokens for event in log.events if event.tokens]
        result = RunResult(
            status=status,
            message=log.redact(message),
            attempts=sum(record.attempts for record in cell.ledger.records),
            model_turns=sum(event.kind == "model" for event in log.events),
            tool_calls=[event.name for event in log.events if event.kind == "tool"],
            seconds=log.rounded_seconds(),
            planner=self.name,
            failed_stage=ending["stage"] if ending else None,
            goals=[
                GoalResult(record.text, record.met, record.attempts, list(record.checks), record.binds)
                for record in cell.ledger.records
            ],
            tokens={way: sum(tokens[way] for tokens in used) for way in ("input", "output")},
            plan=state["plan"],
            resumable=ending is not None and ending["kind"] in ("stopped", "halted"),
            remark=state["remark"] and log.redact(state["remark"]),
        )
        if answer is None:
            return result
        number = cell.measurements.get(answer["value_of"] or "")
        return replace(
            result,
            answer=log.redact(answer["text"]),
            value=number.value if number else None,
            unit=number.unit if number else None,
            measurements=[cell.measurements[name] for name in answer["measurements"]],
        )

    def _announce(self, _: int, event: Event) -> None:
        for listener in self.on_event:
            listener(replace(event))


def _is_milestone(event: Event) -> bool:
    return event.kind == "tool" and event.finished and event.depth == 0


def _pending(state: State, log: RunLog) -> Pending | None:
    ending = state["ending"]
    if ending is None or ending["kind"] != "question":
        return None
    looks = [event.result for event in log.events if event.name == "detect_objects" and event.result]
    doubt: dict[str, Any] = next(iter(looks[-1]["ambiguous"]), {}) if looks else {}
    steps, earlier = state["subtasks"][state["current"] :], state["pending"]
    if earlier and steps == [state["instruction"]]:
        # The reply settled nothing, so the request that it was a reply to still waits.
        return {**earlier, "question": ending["message"]}
    return Pending(
        question=ending["message"],
        steps=steps,
        phrase=doubt.get("phrase"),
        ids=doubt.get("ids", []),
        readings={step: state["readings"][step] for step in steps if step in state["readings"]},
    )
