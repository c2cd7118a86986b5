"""A tool of your own. Once this package is installed, the planner and MCP clients are offered it."""

from math import prod

from pydantic import BaseModel, Field

from sofar_agent import TaskError
from sofar_agent.plugins import Tool, Toolbox


class Query(BaseModel, extra="forbid"):
    count: int = Field(default=1, ge=1, le=20, description="How many to list.")


class Entry(BaseModel):
    id: int
    litres: float


class Largest(BaseModel):
    objects: list[Entry]


def find_largest(toolbox: Toolbox, query: Query) -> Largest:
    seen = toolbox.call("detect_objects", {"phrases": []}).model_dump()["objects"]
    entries = [
        Entry(id=item["id"], litres=round(1000 * prod(item["size"]), 2)) for item in seen if item["size"]
    ]
    if len(entries) < query.count:
        raise TaskError(f"Only {len(entries)} objects can be measured. Ask for no more than that.")
    return Largest(objects=sorted(entries, key=lambda entry: -entry.litres)[: query.count])


FIND_LARGEST = Tool(
    name="find_largest",
    description="List the largest objects in view, by the volume of the box around each. Moves nothing.",
    arguments=Query,
    result=Largest,
    run=find_largest,
)
