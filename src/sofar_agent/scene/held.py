"""Whether some words mean the object in the gripper, which no camera can name while it is there."""

from sofar_agent.language.phrases import parse_referent
from sofar_agent.memory.history import Memory
from sofar_agent.perception.naming.vocabulary import head, members
from sofar_agent.scene.arguments import ObjectRef
from sofar_agent.scene.scene import Scene


def load_meant(scene: Scene, memory: Memory, reference: ObjectRef) -> int | None:
    """The id of the held object, if the reference gives that id or a name that the object had."""
    key = scene.held
    if key is None:
        return None
    said = parse_referent(reference.name)
    if number := reference.id or said.id or memory.meaning(reference.name):
        return key if number == key else None
    known = parse_referent(scene.last_known(key).name or "object")
    if said.selector or said.relation or not set(said.attributes) <= set(known.attributes):
        return None
    return key if said.kind in (known.kind, known.head) and not said.is_anything else None


def may_be_alike(phrase: str, name: str | None) -> bool:
    """Whether a phrase might mean what has been called `name`, as "the fruit" might mean an apple."""
    if name is None:
        return True
    one, other = head(parse_referent(phrase).kind), head(parse_referent(name).kind)
    return one == other or "thing" in (one, other) or bool(members(one) & members(other))
