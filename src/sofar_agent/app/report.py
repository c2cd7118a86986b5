"""A run folder as one self-contained page."""

import base64
import mimetypes
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from sofar_agent.agent import run_folder
from sofar_agent.agent.job_folder import STEPS

mimetypes.add_type("image/webp", ".webp")


def render_page(template: str, **values: Any) -> str:
    pages = Environment(loader=PackageLoader("sofar_agent.app"), autoescape=True, undefined=StrictUndefined)
    return pages.get_template(template).render(**values)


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
    page = render_page(
        "report.html",
        run=record,
        pictures=pictures,
        steps=[_step(part, folder) for part in parts],
        after=pictures[checks[-1]["pictures"][-1]] if checks else None,
        animation=_inline(animation) if animation.exists() else None,
    )
    (folder / run_folder.REPORT).write_text(page, encoding="utf-8", errors="replace")
    return folder / run_folder.REPORT


def _step(part: Path, folder: Path) -> dict[str, str]:
    record, link = run_folder.load(part), write_report(part).relative_to(folder).as_posix()
    return {"text": record["instruction"], "link": link, **record["result"]}


def _inline(path: Path) -> str:
    return f"data:{mimetypes.guess_type(path)[0]};base64,{base64.b64encode(path.read_bytes()).decode()}"
