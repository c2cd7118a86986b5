import re
import shlex
from pathlib import Path

import pytest
import typer

from sofar_agent.app.cli import app
from sofar_agent.errors import install_extra

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.M | re.S)
SOFAR = typer.main.get_command(app)

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def code_lines(page):
    """Inline code, and the lines of shell blocks."""
    lines = re.findall(r"`([^`\n]+)`", prose(page))
    for language, block in FENCE.findall(page.read_text(encoding="utf-8")):
        if language in ("", "sh", "bash"):
            lines += block.replace("\\\n", " ").splitlines()
    return lines


def flags_of(command):
    return {"--help"} | {flag for each in command.params for flag in each.opts + each.secondary_opts}


def flags_under(command):
    return flags_of(command).union(*map(flags_under, getattr(command, "commands", {}).values()))


def unknown_words(line):
    """The commands and flags in a line that `sofar` does not have."""
    if called := re.search(r"(?:^|[\s/])sofar (.*)", line):
        command, words = SOFAR, shlex.split(called[1], comments=True)
        while hasattr(command, "commands") and words and re.fullmatch(r"[a-z][\w-]*", words[0]):
            if words[0] not in command.commands:
                return words[:1]
            command = command.commands[words.pop(0)]
    elif line.startswith("--"):
        command, words = SOFAR, line.split()
    else:
        return []
    return sorted({word.partition("=")[0] for word in words if word.startswith("--")} - flags_under(command))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize(
    ("line", "unknown"),
    [
        ('sofar run "Open it" --dry-run  # --no-such', []),
        ("sofar eval rearange", ["rearange"]),
        ("printf x | sofar chat --episodes 2", ["--episodes"]),
        ("--no-such-flag 3", ["--no-such-flag"]),
    ],
)
def test_a_wrong_command_or_flag_is_noticed(line, unknown):
    assert unknown_words(line) == unknown


@every_page
def test_every_command_and_flag_shown_exists(page):
    assert {line: unknown for line in code_lines(page) if (unknown := unknown_words(line))} == {}


@every_page
def test_every_relative_link_resolves(page):
    links = re.findall(r"\]\((?!https?:)([^)]+)\)", prose(page))
    assert [link for link in links if not resolves(page, link)] == []


def test_pages_that_the_source_names_exist():
    sources = [path for path in (ROOT / "src").rglob("*") if path.suffix in (".py", ".yaml")]
    texts = (path.read_text(encoding="utf-8") for path in sources)
    named = {page for text in texts for page in re.findall(r"docs/[\w-]+\.md", text)}
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []


def test_the_advice_for_a_missing_extra_is_the_manual_s_command():
    command = re.search(r"`(.+)`", install_extra("train"))[1]
    assert command in code_lines(ROOT / "docs" / "start.md")
