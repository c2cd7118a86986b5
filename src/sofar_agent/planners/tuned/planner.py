"""A tuned VLM as the planner: behind LangChain's chat-model interface, making the same calls as any other."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any
from uuid import uuid4

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, BaseMessage, ToolMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from PIL import Image

from sofar_agent.errors import AmbiguousError, NotUnderstoodError, TaskError
from sofar_agent.perception.models.hub import resolve_device
from sofar_agent.planners.offline.talk.remarks import Call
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
from sofar_agent.skills.workcell import Workcell
from sofar_agent.spatial.selectors import ORDINALS

MAX_OF_A_KIND = 4

Reply = Callable[[Image.Image, Sequence[str]], str]
"""A picture and the turns so far, to the model's next turn."""


class TunedPlanner(BaseChatModel):
    reply: Reply
    cell: Callable[[], Workcell]
    """Where the picture and the scene graph come from. Both are what the cameras saw."""
    offered: tuple[str, ...] = ()

    @property
    def _llm_type(self) -> str:
        return "tuned"

    def bind_tools(self, tools: Sequence[Any], **_: Any) -> "TunedPlanner":
        return self.model_copy(update={"offered": tuple(tool["function"]["name"] for tool in tools)})

    def _generate(
        self, messages: list[BaseMessage], stop: Any = None, run_manager: Any = None, **_: Any
    ) -> ChatResult:
        try:
            said, calls = self._next(messages)
        except AmbiguousError as error:
            said, calls = "", [("ask_user", {"question": str(error)})]
        except TaskError as error:
            said, calls = "", [("report_problem", {"kind": "cannot", "message": str(error)})]
        message = AIMessage(said, tool_calls=[{"name": n, "args": a, "id": uuid4().hex} for n, a in calls])
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _next(self, messages: list[BaseMessage]) -> tuple[str, list[Call]]:
        """What the model said, and the calls that it stands for."""
        kinds = [message.response_metadata.get("brief") for message in messages]
        start = max(number for number, kind in enumerate(kinds) if kind not in (None, "pictures"))
        facts, since = messages[start].response_metadata, messages[start:]
        results = [message.text for message in since if isinstance(message, ToolMessage)]
        if kinds[start] not in ("task", "subtask", "retry") or any(r.startswith("Error") for r in results):
            return "Finished.", []
        if kinds[start] == "retry":
            return "", [tuple(facts["call"])]
        if "compute_transform" not in self.offered:
            raise NotUnderstoodError(f"The tuned model does not answer questions or walk. {ABILITY}")
        sight = self.cell().sight
        graph, picture = sight.graph(), sight.marked()
        turns = [opening(graph, facts["sentence"])]
        if not results:
            sought = read_search(self.reply(picture, turns))
            phrases = [phrase for one in sought for phrase in _phrases(one)]
            return search(sought), [("detect_objects", {"phrases": phrases})]
        turns.append(next(message.text for message in since if isinstance(message, AIMessage)))
        found = {one.name: _ids(one, json.loads(results[0])) for one in read_search(turns[-1])}
        said = self.reply(picture, [*turns, findings(graph, found)])
        goal = read_goal(said, found).model_dump(exclude_defaults=True)
        act = "execute_motion" if "execute_motion" in self.offered else "grasp"
        return said, [("compute_transform", goal), (act, {"goal": "latest"})]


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


def _phrases(sought: Sought) -> list[str]:
    """A bare name finds only its best match. Counting from the left finds the poorer ones too."""
    ranks = ORDINALS[:MAX_OF_A_KIND] if sought.every else ()
    return [sought.name, *(f"{rank} {sought.name} from the left" for rank in ranks)]


def _ids(sought: Sought, detections: dict[str, Any]) -> list[int]:
    phrases = _phrases(sought)
    ids = {seen["id"] for seen in detections["objects"] if seen["phrase"] in phrases}
    doubts = [doubt for doubt in detections["ambiguous"] if doubt["phrase"] in phrases]
    ids |= {key for doubt in doubts if len(doubt["ids"]) > 1 for key in doubt["ids"]}
    if doubts and not ids:
        raise AmbiguousError(f"I do not clearly see any {sought.name}. Ask again with another name for it.")
    return sorted(ids)
