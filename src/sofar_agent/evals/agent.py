"""The agent under test. Only this module reaches into an agent's private parts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from langchain_core.language_models import BaseChatModel

from sofar_agent.agent.agent import Agent
from sofar_agent.agent.settings import Settings
from sofar_agent.agent.wiring import build_models
from sofar_agent.evals.oracle import with_oracles
from sofar_agent.evals.tabletop.scoring import FRONT_VIEWER
from sofar_agent.evals.variations import Unoriented, pusher
from sofar_agent.hardware.ports import Robot
from sofar_agent.planners.vlm import VlmChooser
from sofar_agent.scene.models import Models
from sofar_agent.sim import truth
from sofar_agent.skills.workcell import LATEST
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import Shape
from sofar_agent.tools.base import Toolbox
from sofar_agent.tools.seeing import DETECT_OBJECTS, DetectArguments, Detections

_shared_models = lru_cache(maxsize=1)(build_models)


@dataclass(frozen=True)
class Conditions:
    """How every episode of an evaluation is run."""

    settings: Settings
    oracles: tuple[str, ...] = ()
    variations: tuple[str, ...] = ()

    def describe(self) -> Mapping[str, Any]:
        """List what a results folder records, and a resumed evaluation must match."""
        hidden = {"api_key", "base_url", "scene", "seed", "viewer", "naming_cache", "flexiv_python"}
        return {
            **self.settings.model_dump(exclude=hidden),
            "oracle": self.oracles,
            "variations": self.variations,
        }


class EvaluatedAgent(Agent):
    """The product's agent under an evaluation's conditions, with models loaded once for all episodes."""

    def __init__(
        self, robot: Robot | None, conditions: Conditions, model: BaseChatModel | None = None, **keywords: Any
    ) -> None:
        """Other keywords are `Agent`'s. With no robot, they name a picture's files."""
        self._conditions = conditions
        settings = conditions.settings.model_dump(exclude={"robot", "scene", "viewer", "model"})
        settings["reasoning_steps"] &= "no-cot" not in conditions.variations
        settings["memory"] &= "no-memory" not in conditions.variations
        super().__init__(robot=robot, model=model or conditions.settings.model, **settings | keywords)
        self._engine.films = False
        self._cell.naive = "paper-way" in conditions.variations
        if robot is None or robot.arm is None:
            return
        if conditions.settings.camera_names:
            # A task's words are those of someone in front of the table, wherever the cameras are.
            self._cell.sight.viewer = FRONT_VIEWER
        if "push" in conditions.variations and (world := truth.world_of(robot)) is not None:
            self._engine.progress = pusher(world)

    def seen(self) -> Mapping[int, Body]:
        """Return the objects that the agent believes in, by id."""
        return self._cell.sight.graph().bodies

    def predicted(self) -> tuple[Shape, Array] | None:
        """Return the last goal's object as it was seen, and the (4, 4) change that would meet the goal."""
        if not self._cell.jobs:
            return None
        job = self._cell.job(LATEST)
        return job.start, job.target

    def detect(self, name: str) -> Detections:
        """Look for one name, with no planner."""
        return Toolbox(self._cell, [DETECT_OBJECTS]).run(DETECT_OBJECTS, DetectArguments(phrases=[name]))

    def closer_looks(self) -> int:
        """Count the close-ups taken so far, over all objects."""
        return sum(len(track.crops[1:]) for track in self._cell.sight.tracker.tracks.values())

    def _parts(self, chooser: VlmChooser | None, robot: Robot | None) -> Models:
        if chooser is None:
            models = _shared_models(self._conditions.settings)
        else:
            models = build_models(self._settings, chooser)
        if "no-orientation" in self._conditions.variations:
            models = replace(models, orientation=Unoriented())
        return models if robot is None else with_oracles(models, robot, self._conditions.oracles)
