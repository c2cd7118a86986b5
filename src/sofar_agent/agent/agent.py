"""`Agent`: a robot, its models and the graph, behind one object."""

import os
from pathlib import Path
from types import TracebackType
from typing import Any, Self

from langchain_core.language_models import BaseChatModel

from sofar_agent.agent import run_folder
from sofar_agent.agent.offline import OfflinePlanner
from sofar_agent.agent.result import GoalResult, RunResult
from sofar_agent.agent.settings import Settings, load_settings
from sofar_agent.agent.vlm import VlmChooser, connect, describe_planner
from sofar_agent.agent.wiring import build_parts, build_robot
from sofar_agent.errors import InputError, StoppedError, TaskError
from sofar_agent.graphs.context import Budget
from sofar_agent.graphs.rearrange import build_graph
from sofar_agent.graphs.state import Problem, initial_state
from sofar_agent.graphs.tool_loop import problem_of
from sofar_agent.graphs.verdict import conclude
from sofar_agent.hardware.ports import Robot
from sofar_agent.runtime.bearings import Aids
from sofar_agent.runtime.log import Progress, RunLog
from sofar_agent.runtime.workcell import Parts, Workcell, arm_cell
from sofar_agent.tools.base import Toolbox
from sofar_agent.tools.registry import load_tools

MAX_INSTRUCTION_CHARS = 4000
MAX_GRAPH_STEPS = 100_000
"""Out of reach: the turn budget is what ends a run."""


class Agent:
    _films = True
    """Whether a stored run gets an animation."""

    def __init__(
        self,
        scene: str | os.PathLike[str] | None = None,
        *,
        robot: str | Robot | None = None,
        model: str | BaseChatModel | None = None,
        progress: Progress | None = None,
        **settings: Any,
    ) -> None:
        """`model` is a name or any LangChain chat model. Other keywords are settings, as in `sofar.toml`.

        `progress` hears a stage and a line of text as the work goes on. A bad set-up raises InputError.
        """
        self._settings: Settings = load_settings(
            scene=scene and os.fspath(scene),
            robot=robot if isinstance(robot, str) else None,
            model=model if isinstance(model, str) else None,
            **settings,
        )
        given = model if isinstance(model, BaseChatModel) else None
        vlm = given or (connect(self._settings) if self._settings.uses_vlm else None)
        self.planner: str = type(given).__name__ if given else describe_planner(self._settings)
        self._progress, self._closed = progress, False
        parts = self._parts(VlmChooser(vlm, lambda: self._cell.log) if vlm else None)
        self.robot: Robot = robot if isinstance(robot, Robot) else build_robot(self._settings, self._note)
        try:
            self._assemble(vlm or OfflinePlanner(), parts)
        except BaseException:
            self.close()
            raise

    def run(
        self, instruction: str, *, out: str | os.PathLike[str] | None = None, dry_run: bool = False
    ) -> RunResult:
        """Carry out one instruction.

        `out` is a folder to store the run in. A dry run plans and does not move.
        Whatever becomes of the task is in the result. A bad set-up raises InputError, unless the robot has
        moved.
        """
        if self._closed:
            raise InputError("This agent is closed. Make a new one.")
        if not instruction.strip() or len(instruction) > MAX_INSTRUCTION_CHARS:
            raise InputError(
                f"An instruction has 1 to {MAX_INSTRUCTION_CHARS} characters, such as 'stand the bottle "
                "upright'."
            )
        if out is not None:
            run_folder.prepare(Path(out))
        log = RunLog(self._progress, filming=self._films and out is not None, secret=self._settings.key)
        self._cell.driver.stop_latch.clear()
        self._cell.begin(log, dry_run=dry_run)
        with log.stage("agent"):
            ending = self._drive(instruction)
        result = self._result(ending)
        if out is not None:
            run_folder.save(Path(out), instruction, result, log)
        return result

    def stop(self) -> None:
        """Halt the present run, from any thread. The arm holds its position and keeps hold of its load."""
        self._cell.driver.stop_latch.set()

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self.robot.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()

    def _parts(self, chooser: VlmChooser | None) -> Parts:
        return build_parts(self._settings, chooser)

    def _assemble(self, planner: BaseChatModel, parts: Parts) -> None:
        settings = self._settings
        aids = Aids(settings.extra_views, settings.vlm_arrows, settings.use_symmetry)
        self._cell: Workcell = arm_cell(self.robot, parts, aids, settings.viewer)
        budget = Budget(
            settings.max_turns, settings.max_pictures, settings.max_context_chars, settings.reasoning_steps
        )
        self._graph = build_graph(planner, Toolbox(self._cell, load_tools()), budget)

    def _note(self, text: str) -> None:
        if self._progress:
            self._progress("setup", text)

    def _drive(self, instruction: str) -> Problem | None:
        """Returns why the run ended without success, if it did."""
        try:
            return self._graph.invoke(initial_state(instruction), {"recursion_limit": MAX_GRAPH_STEPS})[
                "ending"
            ]
        except (StoppedError, KeyboardInterrupt) as error:
            self._cell.driver.arm.stop()
            return Problem(
                kind="stopped", stage="execution", message=str(error) or "Interrupted. The arm holds still."
            )
        except TaskError as error:
            return problem_of(error)
        except InputError as error:
            if not self._cell.has_moved:
                raise
            return Problem(kind="failed", stage="setup", message=str(error))

    def _result(self, ending: Problem | None) -> RunResult:
        cell, log = self._cell, self._cell.log
        status, message = conclude(cell, ending)
        return RunResult(
            status=status,
            message=log.redact(message),
            attempts=sum(job.attempts for job in cell.jobs),
            model_turns=sum(event.kind == "model" for event in log.events),
            tool_calls=[event.name for event in log.events if event.kind == "tool"],
            seconds={stage: round(seconds, 2) for stage, seconds in log.seconds.items()},
            planner=self.planner,
            failed_stage=ending["stage"] if ending else None,
            goals=[GoalResult(job.text, job.met, job.attempts, list(job.checks)) for job in cell.jobs],
        )
