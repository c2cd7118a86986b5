"""The question benchmarks' results, in the columns of the paper's tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from sofar_agent.evals.metrics import rate
from sofar_agent.evals.records import Record

CLASS_COLUMNS = {
    "position-relative": "Position rel.",
    "position-absolute": "Position abs.",
    "orientation-relative": "Orientation rel.",
    "orientation-absolute": "Orientation abs.",
}


def by_subject(records: Sequence[Record]) -> dict[str, Any]:
    """Position and orientation, each over its two classes."""
    groups = {s: [r for r in records if r["track"].startswith(s)] for s in ("position", "orientation")}
    return {
        subject: rate(sum(r["success"] for r in some), len(some)) for subject, some in groups.items() if some
    }


def table_6(method: str, estimates_depth: bool, metrics: Mapping[str, Any]) -> str:
    cells = {"Method": method, "Depth-Esti": "yes" if estimates_depth else "no"}
    cells |= {title: _percent(metrics["tracks"].get(track), 1) for track, title in CLASS_COLUMNS.items()}
    return _table(cells | {"Total": _percent(metrics, 1)})


def table_8(method: str, metrics: Mapping[str, Any]) -> str:
    """Likelihood needs a model's own probabilities, which an agent has not."""
    return _table({"Model": method, "Generation": _percent(metrics, 2), "Likelihood": "-"})


def _percent(figure: Mapping[str, Any] | None, digits: int) -> str:
    return "-" if figure is None else f"{100 * figure['success']:.{digits}f}"


def _table(cells: Mapping[str, str]) -> str:
    widths = [max(len(title), len(cell)) for title, cell in cells.items()]
    rows = (cells.keys(), cells.values())
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
