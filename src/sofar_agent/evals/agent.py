"""The agent under test. Only this module reaches into an agent's private parts."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from langchain_core.language_models import BaseChatModel

from sofar_agent.agent.agent import Agent
from sofar_agent.agent.recording.episode import Episode
from sofar_agent.agent.settings import NO_LESSONS, RECORD_SETTINGS, Settings
from sofar_agent.evals.oracle import with_oracles
from sofar_agent.evals.tabletop.scoring import FRONT_VIEWER
from sofar_agent.evals.variations import Unoriented, pusher
from sofar_agent.hardware.ports import Robot
from sofar_agent.scene.models import Models
from sofar_agent.sim import truth
from sofar_agent.skills.ledger import LATEST
from sofar_agent.skills.place.goal import PlaceGoal
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Body
from sofar_agent.spatial.shapes import Shape
from sofar_agent.tools.seeing import DETECT_OBJECTS, DetectArguments, Detections


@dataclass(frozen=True)
class Conditions:
    """How every episode of an evaluation is run."""

    settings: Settings
    oracles: tuple[str, ...] = ()
    variations: tuple[str, ...] = ()
    filmed: list[Episode] = field(default_factory=list, compare=False)
    """While recording: what the agent has verified in the task under way, and is yet to be scored."""

    def describe(self) -> Mapping[str, Any]:
        """List what a results folder records, and a resumed evaluation must match."""
        hidden = {
            "api_key",
            "base_url",
            "scene",
            "seed",
            "viewer",
            "naming_cache",
            "flexiv_python",
            "lessons",
        }
        return {
            **self.settings.model_dump(exclude=hidden | RECORD_SETTINGS),
            "oracle": self.oracles,
            "variations": self.variations,
        }


class EvaluatedAgent(Agent):
    """The product's agent under an evaluation's conditions."""

    def __init__(
        self, robot: Robot | None, conditions: Conditions, model: BaseChatModel | None = None, **keywords: Any
    ) -> None:
        """Other keywords are `Agent`'s. With no robot, they name a picture's files."""
        self._conditions = conditions
        settings = conditions.settings.model_dump(exclude={"robot", "scene", "viewer", "model"})
        settings["lessons"] = NO_LESSONS
        settings["reasoning_steps"] &= "no-cot" not in conditions.variations
        settings["memory"] &= "no-memory" not in conditions.variations
        super().__init__(robot=robot, model=model or conditions.settings.model, **settings | keywords)
        self._engine.films = False
        if self._engine.recorder is not None:
            self._engine.recorder.store = conditions.filmed.append
        self._cell.naive = "paper-way" in conditions.variations
        if robot is None or robot.arm is None:
            return
        if conditions.settings.camera_names:
            # A task's words are those of someone in front of the table, wherever the cameras are.
            self._cell.scene.viewer = FRONT_VIEWER
        if "push" in conditions.variations and (world := truth.world_of(robot)) is not None:
            self._cell.log.progress = pusher(world)

    def seen(self) -> Mapping[int, Body]:
        """Return the objects that the agent believes in, by id."""
        self._cell.observer.look_if_new()
        return self._cell.scene.graph().bodies

    def predicted(self) -> tuple[Shape, Array] | None:
        """Return the last goal's object as it was seen, and the (4, 4) change that would meet the goal."""
        goal = self._cell.ledger.get(LATEST).goal if self._cell.ledger.records else None
        return (goal.start, goal.means.target) if isinstance(goal, PlaceGoal) else None

    def detect(self, name: str) -> Detections:
        """Look for one name, with no planner."""
        return self._engine.box.run(DETECT_OBJECTS, DetectArguments(phrases=[name]))

    def closer_looks(self) -> int:
        """Count the close-ups taken so far, over all objects."""
        return sum(len(track.crops[1:]) for track in self._cell.scene.objects.values())

    def _adapt(self, models: Models, robot: Robot | None) -> Models:
        if "no-orientation" in self._conditions.variations:
            models = replace(models, orientation=Unoriented(), load_pictures=None)
        return models if robot is None else with_oracles(models, robot, self._conditions.oracles)
