"""Snapshots of what is public, and the rule by which the present code may differ from them.

A surface maps each owner (a command, a tool, a class) to its fields, and each field to its terms.
The terms are those of JSON Schema, such as `type`, `default` and `maximum`, with `required` and `position`.
"""

import math
import os
from collections import defaultdict
from pathlib import Path

import pytest
import yaml

FOLDER = Path(__file__).parent / "pinned"
SHARING = ("commands", "json_keys", "tool_arguments", "tool_names")
FLOORS = ("minimum", "exclusiveMinimum", "minLength", "minItems")
CEILINGS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems")
SCHEMA_TERMS = ("default", "enum", "pattern", *FLOORS, *CEILINGS)
UNCHANGING = ("default", "position")
ABILITIES = ("repeatable", "nullable")
KEYED_BY_NAME = ("truth", "tracks", "directions")
KEYED_BY_OUTCOME = ("seconds", "median_seconds", "failures", "failures_by_stage")
"""Which keys these have depends on how a run went."""


def breaks(old, new):
    """A line for each change that would fail a caller who was written for the old surface."""
    found = []
    for owner, fields in old.items():
        if owner not in new:
            found.append(f"{owner} is gone")
            continue
        for name, terms in fields.items():
            faults = _changes(terms, new[owner][name]) if name in new[owner] else ["is gone"]
            found += [f"{owner}: {name} {fault}" for fault in faults]
        for name in new[owner].keys() - fields.keys():
            parent = name.rpartition(".")[0]
            if new[owner][name].get("required") and (not parent or parent in fields):
                found.append(f"{owner}: {name} is new and required")
    return found


def _changes(old, new):
    for term in sorted(old.keys() | new.keys()):
        if not _still_accepts(term, old, new):
            yield f"had {term} {old.get(term)!r}, and now has {new.get(term)!r}"


def _still_accepts(term, old, new):
    was, now = old.get(term), new.get(term)
    if term in UNCHANGING:
        return was == now or (was is None and (term == "position" or old.get("required", False)))
    if term in ABILITIES:
        return now or not was
    if now is None:
        return True
    if was is None:
        return False
    if term in FLOORS:
        return now <= was
    if term in CEILINGS:
        return now >= was
    if term == "type":
        return set(was.split("|")) <= {*now.split("|"), *(["integer"] if "number" in now else [])}
    return set(was) <= set(now) if term == "enum" else was == now


def fields_of(schema):
    """A JSON Schema's fields by their paths, such as `position[].relation`."""
    fields = {}

    def options_of(node):
        if "$ref" in node:
            return options_of(schema["$defs"][node["$ref"].rpartition("/")[2]])
        listed = node.get("anyOf") or node.get("oneOf")
        return [option for each in listed for option in options_of(each)] if listed else [node]

    def visit(path, node, required, above):
        options = [option for option in options_of(node) if option.get("type") != "null"]
        terms = _terms(options) | {"default": node.get("default")}
        terms |= {"required": required or None, "nullable": len(options) < len(options_of(node)) or None}
        if path:
            fields[path] = {term: value for term, value in terms.items() if value is not None}
        for option in (option for option in options if option not in above):
            for name, child in option.get("properties", {}).items():
                visit(
                    f"{path}.{name}".lstrip("."), child, name in option.get("required", ()), [*above, option]
                )
            if child := option.get("items") or option.get("additionalProperties"):
                visit(f"{path}[]", {} if child is True else child, False, [*above, option])

    visit("", schema, False, [])
    return fields


def _terms(options):
    """What a union accepts: every option's type, and the limits of those options that have any."""
    options = [option | ({"enum": [option["const"]]} if "const" in option else {}) for option in options]
    terms = {term: option[term] for option in options for term in SCHEMA_TERMS if term in option}
    if all("type" in option for option in options):
        terms["type"] = "|".join(sorted({option["type"] for option in options}))
    if "enum" in terms:
        is_open = any(option.get("type") == "string" and "enum" not in option for option in options)
        terms["enum"] = None if is_open else [value for option in options for value in option.get("enum", ())]
    return terms


def names(listed):
    """Fields that have no terms: they only have to exist."""
    return {name: {} for name in listed}


def check(title, surface):
    """Fail if the surface breaks its part of the snapshot. PIN_ADDITIONS=1 then adds what is new to it."""
    path = FOLDER / f"{title}.yaml"
    pinned = read(path) if path.exists() else {}
    if found := breaks(pinned, surface):
        pytest.fail("\n".join([f"This breaks what {path.name} promises:", *found]), pytrace=False)
    if os.environ.get("PIN_ADDITIONS"):
        write(path, surface)
    assert path.exists(), f"There is no {path.name}. Write it with PIN_ADDITIONS=1."


def check_keys(case, printed):
    """As `check`, for the JSON object that one command printed."""
    pinned = read(FOLDER / "json_keys.yaml")
    assert case in pinned or os.environ.get("PIN_ADDITIONS"), f"Pin {case!r} with PIN_ADDITIONS=1."
    check("json_keys", pinned | {case: names(_key_paths(printed))})


def _key_paths(value, path=""):
    if isinstance(value, list):
        for item in value:
            yield from _key_paths(item, f"{path}[]")
    elif isinstance(value, dict) and path.rpartition(".")[2] not in KEYED_BY_OUTCOME:
        for key, item in value.items():
            below = f"{path}.{'*' if path.rpartition('.')[2] in KEYED_BY_NAME else key}".lstrip(".")
            yield below
            yield from _key_paths(item, below)


def read(path):
    surface = defaultdict(dict)
    for group in yaml.safe_load(path.read_text(encoding="utf-8")):
        for owner in group["of"]:
            surface[owner] |= names(group.get("names", ())) | group.get("fields", {})
    return dict(surface)


def write(path, surface):
    """In the longest snapshots, a field that several owners share is written once."""
    sharers = defaultdict(list)
    for owner in sorted(surface):
        for name, terms in surface[owner].items():
            alone = None if path.stem in SHARING else owner
            sharers[name, repr(sorted(terms.items())), alone].append(owner)
    groups = defaultdict(dict, {(owner,): {} for owner, fields in surface.items() if not fields})
    for (name, *_), owners in sharers.items():
        groups[tuple(owners)][name] = surface[owners[0]][name]
    lines = []
    for owners, fields in sorted(groups.items()):
        lines.append(_wrapped("- of", owners))
        if bare := [name for name, terms in fields.items() if not terms]:
            lines.append(_wrapped("  names", sorted(bare)))
        if described := {name: terms for name, terms in fields.items() if terms}:
            lines.append("  fields:")
            lines += [f"    {_inline({name: terms})[1:-1]}" for name, terms in described.items()]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _inline(value):
    return yaml.safe_dump(value, default_flow_style=True, width=math.inf, allow_unicode=True).strip()


def _wrapped(key, items):
    lines = [f"{key}:"]
    for item in _inline(list(items)).split(", "):
        if len(lines[-1]) + len(item) > 105:
            lines.append("   ")
        lines[-1] += f" {item},"
    return "\n".join(lines).removesuffix(",")
