"""A description of an object, as parsed from a noun phrase."""

from dataclasses import dataclass

ANY_KIND = ("one", "thing", "object", "item")
"""Kinds that every object is of."""


@dataclass(frozen=True)
class Referent:
    """Which object or objects some words mean. The grounder matches it against a scene."""

    name: str
    """The words that say what it is, as they were written: "red mugs", "mug's handle", "object 3"."""
    kind: str
    """In the singular, without its attributes: "mug", "can of soup". For a part, the part: "handle"."""
    attributes: tuple[str, ...] = ()
    """The words for colour, size and material that come before the kind."""
    plural: bool = False
    """Whether every object that fits is meant."""
    selector: str | None = None
    """Chooses among those that fit, such as "leftmost" or "second tallest". See `spatial.selectors`."""
    relation: str | None = None
    """Where it is now: left, right, front, behind, up, down, on, in, near, nearest, farthest, between, or
    centre (of the table)."""
    references: tuple["Referent", ...] = ()
    """What the relation is to: two for `between`, none for `centre`, and else one."""
    owner: "Referent | None" = None
    """The object of which this is a part. A reference may have one too: "in the top drawer of the chest"."""
    owner_is_implied: bool = False
    """The owner comes from a compound such as "bottle cap", which may also name an object of its own.
    A selector before the compound is then on both."""
    id: int | None = None
    """The number in "object 3"."""

    @property
    def singular(self) -> str:
        """The name of one of them: "red mug"."""
        return " ".join((*self.attributes, self.kind))

    @property
    def is_anything(self) -> bool:
        """Whether it names no kind, as "things" and "the left one" do."""
        return self.id is None and self.owner is None and self.singular in ANY_KIND
