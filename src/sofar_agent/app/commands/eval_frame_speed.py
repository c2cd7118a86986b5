"""`sofar eval frame-speed`: the time that questions about an RGB-D frame take."""

from dataclasses import asdict
from pathlib import Path
from statistics import median
from typing import Annotated

import typer

from sofar_agent.app import flags
from sofar_agent.app.output import DeviceFlag, JsonFlag, reporting, say


def command(
    frames: Annotated[
        int, typer.Option("--frames", "--episodes", min=1, max=1000, help="How many to time.")
    ] = 5,
    seed: Annotated[int | None, typer.Option(help="Chooses the scenes. Default: 0.")] = None,
    objects: Annotated[
        Path | None, typer.Option(help="A folder of meshes with objects.json. Default: generated objects.")
    ] = None,
    detector: flags.Detector = None,
    device: DeviceFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Seconds for a question with three names about a frame of five objects, and for a second question."""
    from sofar_agent.agent.settings import load_settings
    from sofar_agent.evals.benchmarks.frame_speed import time_frames

    with reporting(as_json) as fields:
        settings = load_settings(seed=seed, detector=detector, device=device, model="offline")
        say("Loading the models, on a frame that is not timed.")
        pairs = []
        for pair in time_frames(frames, settings, objects):
            pairs.append(pair)
            for one in pair:
                line = f"{one.seconds:6.2f} s (CPU {one.cpu_seconds:5.2f})  {one.question}  {one.message}"
                say(line, None if one.answered else "red")
        for name, timings in zip(("first", "second"), zip(*pairs, strict=True), strict=True):
            figures = {
                "median_seconds": round(median(one.seconds for one in timings), 2),
                "max_seconds": max(one.seconds for one in timings),
                "median_cpu_seconds": round(median(one.cpu_seconds for one in timings), 2),
                "max_cpu_seconds": max(one.cpu_seconds for one in timings),
                "answered": sum(one.answered for one in timings),
            }
            say(
                "{:>6} question: median {median_seconds:g} s, at most {max_seconds:g} s (CPU: "
                "{median_cpu_seconds:g} and {max_cpu_seconds:g} s); {answered} of {} answered".format(
                    name, frames, **figures
                )
            )
            fields[name] = {**figures, "questions": [asdict(one) for one in timings]}
