"""A tool's JSON Schema as a model is sent it: as short as it can be, and allowing every valid call."""

import json
from functools import lru_cache
from typing import Any

from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel

Json = dict[str, Any]

LOCAL_LIMITS = ("minLength", "maxLength", "minItems", "maxItems")
"""Checked when a call arrives. llama.cpp spells such a limit out in its grammar, and refuses a long one."""


def function_schema(name: str, description: str, arguments: type[BaseModel]) -> Json:
    """A tool in OpenAI's form, which LangChain turns into any other provider's."""
    function = {"name": name, "description": description, "parameters": json.loads(_parameters(arguments))}
    return {"type": "function", "function": function}


@lru_cache(maxsize=256)
def _parameters(arguments: type[BaseModel]) -> str:
    """With references written out, which many local servers need. As text, so that no caller can alter it."""
    return json.dumps(_tightened(convert_to_openai_tool(arguments)["function"]["parameters"], set()))


def _tightened(schema: Json, described: set[str]) -> Json:
    """Leave out what tells a model nothing. `described` holds the descriptions that it has read already."""
    is_tuple = "minItems" in schema and schema["minItems"] == schema.get("maxItems")
    tight = {term: value for term, value in schema.items() if is_tuple or term not in LOCAL_LIMITS}
    if tight.get("default", ...) is None:
        del tight["default"]
    if tight.get("additionalProperties") is False:
        del tight["additionalProperties"]
    if "description" in tight:
        text = tight.pop("description")
        if text not in described:
            tight["description"] = " ".join(text.split())
        described.add(text)
    if "properties" in tight:
        tight["properties"] = {name: _tightened(one, described) for name, one in tight["properties"].items()}
    if isinstance(tight.get("items"), dict):
        tight["items"] = _tightened(tight["items"], described)
    if "anyOf" in tight:
        tight["anyOf"] = [_tightened(option, described) for option in tight["anyOf"]]
    return tight
