"""`sofar eval boxes`: finding named things in real pictures."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from sofar_agent.app import flags
from sofar_agent.app.output import DeviceFlag, JsonFlag, reporting, say


def command(
    labels: Annotated[
        Path, typer.Argument(help="JSON lines with image, phrase and box_xyxy (null if absent).")
    ],
    episodes: Annotated[int | None, typer.Option(min=1, help="Only the first so many lines.")] = None,
    preset: flags.Preset = None,
    detector: flags.Detector = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    device: DeviceFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """The share of labelled boxes that `sofar perceive` finds, at IoU 0.5."""
    with reporting(as_json) as result:
        from sofar_agent.agent.endpoint import describe_planner
        from sofar_agent.agent.photo import PhotoOpener
        from sofar_agent.agent.settings import load_settings
        from sofar_agent.evals.benchmarks.boxes import MIN_IOU, read_labels, score_boxes
        from sofar_agent.evals.metrics import rate

        settings = load_settings(
            preset=preset, detector=detector, model=model, base_url=base_url, device=device
        )
        records = []
        for record in score_boxes(read_labels(labels)[:episodes], labels.parent, PhotoOpener(settings)):
            records.append(record)
            verdict = record["fault"] or "ok"
            say(
                f"{record['image']}  {record['phrase']}: {verdict}, IoU {record['iou']:.2f}",
                record["fault"] and "red",
            )
        metrics = rate(sum(record["success"] for record in records), len(records))
        say("{successes} of {episodes}  (95%: {interval[0]:.0%} to {interval[1]:.0%})".format(**metrics))
        result["metrics"] = metrics | {"failures": dict(Counter(r["fault"] for r in records if r["fault"]))}
        result["episodes"] = records
        result["settings"] = {
            "name": "boxes",
            "labels": str(labels),
            "min_iou": MIN_IOU,
            "planner": describe_planner(settings),
            "preset": settings.preset,
            "detector": settings.detector,
        }
