"""The tools, as a plugin finds them in its toolbox and as a model is offered them."""

import pytest
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from public import snapshots
from pydantic import BaseModel

from sofar_agent import Agent
from sofar_agent.plugins import Tool

ROBOTS = ("panda", "go2")
MUG, BOWL = {"name": "mug"}, {"name": "bowl", "id": 2}
POSITIONS = [
    {"relation": "left", "references": [BOWL], "distance_m": 0.1},
    {"relation": "between", "references": [MUG, BOWL]},
    {"relation": "on"},
    {"relation": "centre"},
    {"relation": "offset", "direction": "back", "distance_m": 0.05},
    {"relation": "xyz", "xyz": [0.5, 0.0, 0.05]},
    {"relation": "aside", "distance_m": 0.1},
    {"relation": "back", "references": [BOWL], "since": "start"},
]
VALID_CALLS = [
    ("detect_objects", {"phrases": []}),
    *(("compute_transform", {"object": MUG, "position": [position]}) for position in POSITIONS),
    ("execute_motion", {"goal": "latest"}),
    ("measure", {"kind": "distance", "objects": [MUG], "references": [{"name": "viewer"}]}),
    ("measure", {"kind": "direction", "objects": [MUG | {"part": "handle"}]}),
    ("articulate", {"action": "open", "part": "drawer", "which": "top"}),
    ("navigate_to", {"object": {"name": "fridge"}, "side": "door", "distance_m": 1.5}),
]
"""A schema does not show a validator, so these stand for the calls that one could turn away."""


class Nothing(BaseModel):
    pass


def note_the_toolbox(toolbox, arguments):
    toolboxes.append(dict(toolbox.tools))
    return arguments


toolboxes = []
PROBE = Tool("probe", "Note the other tools.", Nothing, Nothing, note_the_toolbox)


class Prober(BaseChatModel):
    """Calls the probe, unlocks every tool and gives up. It notes the schemas that it is offered."""

    offered: dict

    @property
    def _llm_type(self):
        return "prober"

    def bind_tools(self, tools, **_):
        self.offered |= {tool["function"]["name"]: tool["function"]["parameters"] for tool in tools}
        return self

    def _generate(self, messages, stop=None, run_manager=None, **_):
        calls = [{"name": "probe", "args": {}}, {"name": "more_tools", "args": {}}]
        if any(message.type == "tool" for message in messages):
            calls = [{"name": "report_problem", "args": {"kind": "cannot", "message": "That is all."}}]
        reply = AIMessage("", tool_calls=[call | {"id": call["name"]} for call in calls])
        return ChatResult(generations=[ChatGeneration(message=reply)])


@pytest.fixture(scope="module")
def probed(tmp_path_factory):
    """The tools by name, and for each robot the schemas that its model is offered."""
    record = tmp_path_factory.mktemp("plugin") / "probe-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: probe\nVersion: 1\n")
    (record / "entry_points.txt").write_text(f"[sofar_agent.tool]\nprobe = {__name__}:PROBE\n")
    offered = {}
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(record.parent)
        for robot in ROBOTS:
            model = Prober(offered={})
            with Agent(robot=robot, model=model, detector="stored.v1.plugins:BySize") as agent:
                agent.run("Call the probe", dry_run=True)
                agent.ask("Which tools are there?")
            offered[robot] = {name: schema for name, schema in model.offered.items() if name != "probe"}
    return {name: tool for tools in toolboxes for name, tool in tools.items() if name != "probe"}, offered


def test_each_robot_is_offered_the_tools_that_it_was(probed):
    _, offered = probed
    snapshots.check("tool_names", {robot: snapshots.names(schemas) for robot, schemas in offered.items()})


def test_every_call_that_a_schema_allowed_is_still_allowed(probed):
    tools, offered = probed
    schemas = offered["panda"] | {name: tool.arguments.model_json_schema() for name, tool in tools.items()}
    snapshots.check("tool_arguments", {name: snapshots.fields_of(schema) for name, schema in schemas.items()})


@pytest.mark.parametrize(("name", "arguments"), VALID_CALLS)
def test_a_call_that_was_valid_keeps_its_values(probed, name, arguments):
    tools, _ = probed
    parsed = tools[name].arguments.model_validate(arguments)
    assert parsed.model_dump(mode="json", exclude_unset=True) == arguments


def test_results_keep_their_keys(probed):
    tools, _ = probed
    schemas = {name: tool.result.model_json_schema(mode="serialization") for name, tool in tools.items()}
    keys = {name: snapshots.names(snapshots.fields_of(schema)) for name, schema in schemas.items()}
    snapshots.check("tool_results", keys)
