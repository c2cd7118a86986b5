"""Prompts, kept as Markdown files beside this one."""

from importlib.resources import files


def prompt(name: str, /, **fields: object) -> str:
    """Field values go in as plain text: braces in them mean nothing."""
    return files(__name__).joinpath(f"{name}.md").read_text(encoding="utf-8").strip().format(**fields)
