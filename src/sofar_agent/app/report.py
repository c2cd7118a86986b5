"""Runs and evaluations as self-contained pages."""

import base64
import mimetypes
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sofar_agent.agent import run_folder
from sofar_agent.agent.job_folder import STEPS
from sofar_agent.evals.runner import RUNS

mimetypes.add_type("image/webp", ".webp")


def write_page(path: Path, template: str, **values: Any) -> Path:
    """Fill in a template, in which `inline` embeds a picture's file."""
    pages = Environment(loader=PackageLoader("sofar_agent.app"), autoescape=True, undefined=StrictUndefined)
    page = pages.get_template(template).render(inline=_inline, **values)
    path.write_text(page, encoding="utf-8", errors="replace")
    return path


def write_evaluation_page(folder: Path, result: dict[str, Any]) -> Path:
    """Write an evaluation's figures, with a link to a page of each failed run."""
    failed = [folder / RUNS / record["id"] for record in result["episodes"] if not record["success"]]
    kept = [run for run in failed if (run / run_folder.RUN_FILE).exists()]
    links = {run.name: write_report(run).relative_to(folder).as_posix() for run in kept}
    return write_page(Path(result["report"]), "evaluation.html", links=links, **result)


def write_report(folder: Path) -> Path:
    """A script gets a page for each step and one that lists them. A conversation gets its last turn's."""
    parts = sorted(path.parent for path in folder.glob(f"{STEPS}/*/{run_folder.RUN_FILE}"))
    if parts and not (folder / run_folder.RUN_FILE).exists():
        return write_report(parts[-1])
    record = run_folder.load(folder)
    pictures = [
        {"caption": item["caption"], "source": _inline(folder / item["file"])} for item in record["pictures"]
    ]
    checks = [event for event in record["events"] if event["name"] == "verify_success" and event["pictures"]]
    animation = folder / run_folder.ANIMATION
    return write_page(
        folder / run_folder.REPORT,
        "report.html",
        run=record,
        pictures=pictures,
        steps=[_step(part, folder) for part in parts],
        after=pictures[checks[-1]["pictures"][-1]] if checks else None,
        animation=_inline(animation) if animation.exists() else None,
    )


def _step(part: Path, folder: Path) -> dict[str, str]:
    record, link = run_folder.load(part), write_report(part).relative_to(folder).as_posix()
    return {"text": record["instruction"], "link": link, **record["result"]}


def _inline(path: Path) -> str:
    return f"data:{mimetypes.guess_type(path)[0]};base64,{base64.b64encode(path.read_bytes()).decode()}"
