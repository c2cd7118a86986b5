"""`sofar lessons`: listing and forgetting the directions that the user has taught."""

from typing import Annotated

import typer

from sofar_agent.app.flags import Fields, with_flags
from sofar_agent.app.output import say
from sofar_agent.errors import InputError


@with_flags()
def command(
    forget: Annotated[
        str | None, typer.Option(metavar="PHRASE", help="Delete the lessons on this direction.")
    ] = None,
    name: Annotated[str | None, typer.Option(help="Only the lessons on objects of this name.")] = None,
    forget_all: Annotated[bool, typer.Option("--forget-all", help="Delete them on every direction.")] = False,
) -> Fields:
    """List the directions that you have taught, or forget some."""
    from sofar_agent.agent.settings import load_settings
    from sofar_agent.agent.wiring import require_lessons

    if forget is not None and forget_all:
        raise InputError("Give either --forget or --forget-all.")
    lessons = require_lessons(load_settings())
    forgets = forget is not None or forget_all
    titles = lessons.forget(forget, name) if forgets else list(lessons.titles(name=name).values())
    for title in titles:
        say(f"Forgot {title}." if forgets else f"{title.taught_at.astimezone():%Y-%m-%d %H:%M}  {title}")
    if not titles:
        say(f"There is no {'such ' * bool(forget or name)}lesson in {lessons.folder.path}.")
    listed = [title.model_dump(mode="json", include={"phrase", "name", "taught_at"}) for title in titles]
    return {"folder": str(lessons.folder.path), "forgotten" if forgets else "lessons": listed}
