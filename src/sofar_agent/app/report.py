"""Runs and evaluations as self-contained pages."""

import base64
import mimetypes
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sofar_agent.agent import run_folder
from sofar_agent.app.timeline import timeline
from sofar_agent.errors import WriteError
from sofar_agent.evals.runner import RUNS
from sofar_agent.files import write_whole

mimetypes.add_type("image/webp", ".webp")


def write_page(path: Path, template: str, **values: Any) -> Path:
    """Fill in a template, in which `inline` embeds a picture's file."""
    pages = Environment(loader=PackageLoader("sofar_agent.app"), autoescape=True, undefined=StrictUndefined)
    page = pages.get_template(template).render(inline=_inline, **values)
    write_whole(path, page)
    return path


def write_evaluation_page(folder: Path, result: dict[str, Any]) -> Path:
    """Write an evaluation's figures, with a link to a page of each failed run."""
    failed = [folder / RUNS / record["id"] for record in result["episodes"] if not record["success"]]
    kept = [run for run in failed if run_folder.is_run_file(run / run_folder.RUN_FILE)]
    links = {run.name: write_report(run).relative_to(folder).as_posix() for run in kept}
    return write_page(Path(result["report"]), "evaluation.html", links=links, **result)


def write_report(folder: Path) -> Path:
    """A script gets a page for each step and one that lists them. A conversation gets its latest turn's."""
    try:
        return _write_pages(folder)
    except WriteError as error:
        raise WriteError(f"{error} Only the page is missing: the result is stored in {folder}.") from error


def _write_pages(folder: Path) -> Path:
    records = folder.glob(f"{run_folder.STEPS}/*/{run_folder.RUN_FILE}")
    parts = sorted(path.parent for path in records if run_folder.is_run_file(path))
    if parts and not (folder / run_folder.RUN_FILE).exists():
        # A resumed turn may have moved the robot after turns that follow it.
        played = sorted(parts, key=lambda part: (part / run_folder.RUN_FILE).stat().st_mtime_ns)
        return _write_pages(played[-1])
    record = run_folder.load(folder)
    pictures = [
        {"caption": item["caption"], "source": _inline(folder / item["file"])} for item in record["pictures"]
    ]
    moments = timeline(record["events"], pictures)
    # A run that was stopped and resumed also holds such a picture from before its later motions.
    has_last = bool(moments) and moments[-1].item.get("caption") == run_folder.LAST_PICTURE
    animation = folder / run_folder.ANIMATION
    return write_page(
        folder / run_folder.REPORT,
        "report.html",
        run=record,
        pictures=pictures,
        moments=moments,
        steps=[_step(part, folder) for part in parts],
        after=pictures[-1] if has_last else None,
        animation=_inline(animation) if animation.exists() else None,
    )


def _step(part: Path, folder: Path) -> dict[str, str]:
    record, link = run_folder.load(part), _write_pages(part).relative_to(folder).as_posix()
    return {"text": record["instruction"], "link": link, **record["result"]}


def _inline(path: Path) -> str:
    """Embed a picture. One that is lost leaves its caption, and the rest of the page."""
    if not path.is_file():
        return "data:,"
    return f"data:{mimetypes.guess_type(path)[0]};base64,{base64.b64encode(path.read_bytes()).decode()}"
