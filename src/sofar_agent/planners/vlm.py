"""A connected VLM's picks among numbered marks and arrows."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from hashlib import sha256

from cachetools import LRUCache
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import HumanMessage
from PIL import Image

from sofar_agent.control.gate import Gate
from sofar_agent.graphs.context import image_part
from sofar_agent.graphs.endpoint import ask
from sofar_agent.graphs.schemas import function_schema
from sofar_agent.memory.run_log import RunLog
from sofar_agent.prompts import prompt
from sofar_agent.scene.arguments import Arguments
from sofar_agent.tools.base import BadCallError, parse_arguments

UNNAMED_MODEL = "default"
"""Servers that hold one model take any name."""
PICK_TRIES = 2
KEPT_ANSWERS = 64


class Choose(Arguments):
    numbers: list[int]


@dataclass(frozen=True)
class VlmChooser:
    model: BaseChatModel
    gate: Gate
    log: RunLog
    _answers: LRUCache[tuple[str, bytes], list[int]] = field(default_factory=lambda: LRUCache(KEPT_ANSWERS))

    def marks(self, phrase: str, picture: Image.Image, options: Sequence[int]) -> list[int]:
        return self._pick(prompt("pick_marks", phrase=phrase, options=list(options)), picture, options)

    def arrows(self, name: str, phrase: str, picture: Image.Image, options: Sequence[int]) -> list[int]:
        return self._pick(
            prompt("pick_arrows", name=name, phrase=phrase, options=list(options)), picture, options
        )

    def _pick(self, question: str, picture: Image.Image, options: Sequence[int]) -> list[int]:
        """Nothing is asked if there is no option, or if the same was asked of the same picture."""
        if not options:
            return []
        encoded = io.BytesIO()
        picture.save(encoded, "JPEG", quality=90)
        key = question, sha256(encoded.getvalue()).digest()
        if key not in self._answers:
            self._answers[key] = self._ask(question, encoded.getvalue(), options)
        return list(self._answers[key])

    def _ask(self, question: str, jpeg: bytes, options: Sequence[int]) -> list[int]:
        message = HumanMessage([{"type": "text", "text": question}, image_part(jpeg)])
        model = self.model.bind_tools(
            [function_schema("choose", "Answer with numbers from the picture.", Choose)]
        )
        for _ in range(PICK_TRIES):
            for call in ask(model, [message], self.log, self.gate).tool_calls[:1]:
                try:
                    numbers = parse_arguments("choose", Choose, call["args"]).numbers
                except BadCallError:
                    continue
                if set(numbers) <= set(options):
                    return list(dict.fromkeys(numbers))
        raise BadCallError(
            "The model did not choose among the numbers in the picture. Give object ids, or another model."
        )
