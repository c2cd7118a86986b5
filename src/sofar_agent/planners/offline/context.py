"""What the conversation so far makes of a text: who "it" is, and the names that the user has taught."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from sofar_agent.graphs.state import Pending
from sofar_agent.language.patterns import Words, replaced
from sofar_agent.language.referent import IT, Referent
from sofar_agent.language.tokens import tokenise
from sofar_agent.planners.local import Turn
from sofar_agent.planners.offline.refusals import refusal, unclear_pronoun
from sofar_agent.scene.held import may_be_alike

MAX_CHARS = 1000
_FACTS = ("focus", "focus_name", "heading", "names", "pending", "load", "load_name", "shown")


@dataclass(frozen=True)
class Context:
    focus: int | None = None
    """The object that "it" means."""
    focus_name: str | None = None
    heading: str | None = None
    """The way in which that one was last sent."""
    names: Mapping[str, int] = field(default_factory=dict)
    pending: Pending | None = None
    """The robot's question, if one waits for a reply."""
    load: int | None = None
    """The object in the gripper."""
    load_name: str | None = None
    shown: Mapping[str, Any] | None = None
    """The directions last shown or used: the object's `key`, the `phrases`, and whether it `is_latest`."""
    walks: bool = False
    has_arm: bool = False
    remembers: bool = True

    @classmethod
    def of(cls, turn: Turn) -> "Context":
        facts = {key: turn.facts[key] for key in _FACTS if key in turn.facts}
        offered = turn.offered
        return cls(
            **facts,
            walks="navigate_to" in offered,
            has_arm="execute_motion" in offered,
            remembers="recall" in offered,
        )

    @property
    def shown_phrases(self) -> list[str]:
        return self.shown["phrases"] if self.shown else []

    def name(self, referent: Referent) -> str:
        """The name that a tool is given for a referent. Refuses an "it" that stands for nothing."""
        if referent != IT:
            return str(referent)
        if self.focus is None:
            raise unclear_pronoun()
        return f"object {self.focus}"

    def may_be_load(self, name: str) -> bool:
        """Whether a name might be that of the object in the gripper, which cannot be looked for."""
        return self.load is not None and (name == f"object {self.load}" or may_be_alike(name, self.load_name))

    def words(self, text: str) -> Words:
        """The words of a text, with each taught name as its object's number."""
        return self.numbered(limited_words(text))

    def numbered(self, words: Words) -> Words:
        """Replace each taught name by its object's number, the longest name first."""
        for name in sorted(self.names, key=len, reverse=True):
            if pattern := " ".join(word for word in tokenise(name) if word not in "|$"):
                words = replaced(words, f"[the] {pattern}", f"object {self.names[name]}")
        return words


def limited_words(text: str) -> Words:
    """Tokenise a text, or refuse one that is too long."""
    if len(text) > MAX_CHARS:
        raise refusal(f"I read at most {MAX_CHARS} characters, so send the steps one at a time")
    return tokenise(text)
