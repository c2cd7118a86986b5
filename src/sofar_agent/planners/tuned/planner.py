"""A tuned VLM as the planner. It names what to find, and then states the goal."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from langchain_core.messages import AIMessage
from PIL import Image

from sofar_agent.errors import AmbiguousError, NotUnderstoodError
from sofar_agent.perception.models.hub import resolve_device
from sofar_agent.planners.local import LocalPlanner, Response, Turn
from sofar_agent.planners.tuned.dialogue import (
    ABILITY,
    Sought,
    findings,
    opening,
    read_goal,
    read_search,
    search,
)
from sofar_agent.planners.tuned.folder import ADAPTER_FILES, read_card
from sofar_agent.scene.scene import Scene

Reply = Callable[[Image.Image, Sequence[str]], str]
"""A picture and the turns so far, to the model's next turn."""


class TunedPlanner(LocalPlanner):
    reply: Reply
    scene: Scene
    """Where the picture and the scene graph come from. Both are what the cameras saw."""

    @property
    def _llm_type(self) -> str:
        return "tuned"

    def respond(self, turn: Turn) -> Response:
        if "compute_transform" not in turn.offered:
            raise NotUnderstoodError(f"The tuned model does not answer questions or walk. {ABILITY}")
        graph, picture = self.scene.graph(), self.scene.marked()
        turns = [opening(graph, turn.facts["sentence"])]
        if not turn.results:
            sought = read_search(self.reply(picture, turns))
            phrases = [_phrase(one) for one in sought]
            return Response([("detect_objects", {"phrases": phrases})], search(sought))
        turns.append(next(message.text for message in turn.messages if isinstance(message, AIMessage)))
        found = {one.name: _ids(one, turn.results[0]) for one in read_search(turns[-1])}
        said = self.reply(picture, [*turns, findings(graph, found)])
        goal = read_goal(said, found).model_dump(exclude_defaults=True)
        return Response(turn.carry_out(goal), said)


def load_tuned(folder: Path, device: str) -> Reply:
    read_card(folder)
    return _loaded(folder, device, (folder / ADAPTER_FILES[1]).stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _loaded(folder: Path, device: str, _written_ns: int) -> Reply:
    """An evaluation makes an agent for each episode, and they share the weights."""
    from sofar_agent.planners.tuned.model import LocalVlm, require_extra

    require_extra()
    card = read_card(folder)
    vlm = LocalVlm(card.base, card.picture_px, resolve_device(device))
    vlm.adopt(folder)
    return vlm.reply


def _phrase(sought: Sought) -> str:
    """A bare name finds only its best match."""
    return f"all {sought.name}" if sought.every else sought.name


def _ids(sought: Sought, detections: dict[str, Any]) -> list[int]:
    phrase = _phrase(sought)
    ids = {seen["id"] for seen in detections["objects"] if seen["phrase"] == phrase}
    doubts = [doubt for doubt in detections["ambiguous"] if doubt["phrase"] == phrase]
    ids |= {key for doubt in doubts if len(doubt["ids"]) > 1 for key in doubt["ids"]}
    if doubts and not ids:
        raise AmbiguousError(f"I do not clearly see any {sought.name}. Ask again with another name for it.")
    return sorted(ids)
