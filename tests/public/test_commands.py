"""Commands with their flags, and settings."""

from enum import Enum

import typer
from public import snapshots
from pydantic import TypeAdapter

from sofar_agent.agent.settings import Settings
from sofar_agent.app.cli import app


def commands_under(command, words=()):
    if not hasattr(command, "commands"):
        yield " ".join(words), command
    for name, child in getattr(command, "commands", {}).items():
        yield from commands_under(child, (*words, name))


def terms_of(parameter):
    values = snapshots.fields_of(TypeAdapter(list[parameter.type_descriptor.annotation]).json_schema())
    value, default = values.get("[][]", values["[]"]), parameter.default
    terms = {
        "type": value.get("type"),
        "enum": value.get("enum"),
        "default": default.value if isinstance(default, Enum) else default,
        "minimum": parameter.min,
        "maximum": parameter.max,
        "required": parameter.required or None,
        "repeatable": parameter.multiple or parameter.nargs == -1 or None,
    }
    return {term: value for term, value in terms.items() if value is not None}


def flags_of(command):
    """An argument goes by its place, since nobody types its name."""
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    options = [each for each in command.params if each not in arguments]
    fields = {f"argument {place}": terms_of(each) for place, each in enumerate(arguments, 1)}
    return fields | {flag: terms_of(each) for each in options for flag in each.opts + each.secondary_opts}


def test_every_command_line_that_was_valid_still_is():
    commands = commands_under(typer.main.get_command(app))
    snapshots.check("commands", {name: flags_of(command) for name, command in commands})


def test_settings_keep_their_names_defaults_and_ranges():
    snapshots.check("settings", {"settings": snapshots.fields_of(Settings.model_json_schema())})
