"""Running one task in the simulator, and scoring it."""

import zlib
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from sofar_agent.agent.result import RunResult
from sofar_agent.agent.settings import Settings
from sofar_agent.errors import InputError
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.benchmark import AgentBenchmark
from sofar_agent.evals.records import Record, record_of
from sofar_agent.evals.tabletop.scoring import SETTLE_S, Snapshot, faults
from sofar_agent.evals.tabletop.task import TableTask
from sofar_agent.evals.variations import grey
from sofar_agent.hardware.cell_file import is_cell_file, read_cell
from sofar_agent.hardware.ports import Robot
from sofar_agent.sim import truth
from sofar_agent.sim.physics import World
from sofar_agent.sim.robots.arms import named_body
from sofar_agent.sim.robots.cell import simulated_cell
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.sim.sensors.cameras import DEFAULT_CAMERAS


class Table:
    """One episode's simulated robot and objects. A cell file's robot is simulated too, whatever it names."""

    def __init__(
        self, conditions: Conditions, objects: Sequence[SceneObject], seed: int, robot: str | None = None
    ) -> None:
        if "grey" in conditions.variations:
            objects = [grey(item) for item in objects]
        self.conditions = conditions
        # So that each episode has its own errors of calibration.
        seed = zlib.crc32(np.round([item.mesh_to_world for item in objects], 3).tobytes(), seed)
        self.robot = _simulated_robot(robot or conditions.settings.robot, conditions.settings, objects, seed)
        world = truth.world_of(self.robot)
        assert world is not None
        self.world: World = world
        self.start = truth.snapshot(world)

    def agent(self) -> EvaluatedAgent:
        return EvaluatedAgent(self.robot, self.conditions)

    def run(self, instruction: str, folder: Path | None) -> RunResult:
        with self.agent() as agent:
            return agent.run(instruction, out=folder)

    def settle(self) -> Snapshot:
        """Let everything come to rest, and return the truth then."""
        return truth.watch(self.world, SETTLE_S)


class TableBenchmark(AgentBenchmark[TableTask]):
    """A benchmark of single moves under strict scoring."""

    def play(self, task: TableTask, folder: Path | None) -> Record:
        table = Table(self.conditions, task.scene(), task.seed)
        result = table.run(task.instruction, folder)
        return record_of(result, faults(task.wanted, table.start, table.settle()))


def _simulated_robot(name: str, settings: Settings, objects: Sequence[SceneObject], seed: int) -> Robot:
    if not is_cell_file(name):
        cameras = settings.camera_names or DEFAULT_CAMERAS
        return named_body(
            name,
            objects,
            cameras=cameras,
            depth_noise=settings.depth_noise,
            stereo=settings.is_stereo,
            seed=seed,
            has_depth=settings.has_depth,
        )
    cell = read_cell(Path(name).expanduser())
    if cell.arm is None:
        raise InputError(f"{cell.path} names no arm, and this evaluation needs one. Choose another --robot.")
    return simulated_cell(
        cell,
        objects,
        depth_noise=settings.depth_noise,
        stereo=settings.is_stereo,
        seed=seed,
        calibrated=False,
        has_depth=settings.has_depth,
    )
