"""Flags that several commands take.

None means "not given", so that variables and `sofar.toml` still count.
"""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[str | None, typer.Option(help="A VLM's name, or 'offline' for the built-in grammar.")]
BaseUrl = Annotated[
    str | None, typer.Option(help="An OpenAI-compatible endpoint, such as http://127.0.0.1:8000/v1.")
]
Robot = Annotated[str | None, typer.Option(help="A registered robot or module:Class. Default: panda.")]
Detector = Annotated[str | None, typer.Option(help="smolvlm, vlm or module:Class.")]
Orientation = Annotated[str | None, typer.Option(help="shipped, pointso or module:Class.")]
Checkpoint = Annotated[str | None, typer.Option(help="Weights for the orientation model.")]
Grasper = Annotated[str | None, typer.Option(help="antipodal or module:Class.")]
Cameras = Annotated[
    str | None, typer.Option(help="Simulated cameras, from front, side and wrist. Default: front,wrist.")
]
DepthNoise = Annotated[
    float | None, typer.Option(help="Simulated depth noise and holes. 1 is like a stereo camera.")
]

Objects = Annotated[
    Path | None, typer.Option(help="A folder of meshes with objects.json. Default: generated objects.")
]
TaskSeed = Annotated[int | None, typer.Option(help="Chooses the tasks. Default: 0.")]
EvalOut = Annotated[Path | None, typer.Option(help="The results folder. Giving it again resumes.")]
Workers = Annotated[int, typer.Option(min=1, max=256, help="Local processes.")]
Oracle = Annotated[
    list[str] | None, typer.Option(help="Answer a stage from simulator truth: masks, names, orientation.")
]
Ray = Annotated[str | None, typer.Option(help="A Ray cluster's address. Needs the `ray` extra.")]
Vary = Annotated[
    list[str] | None,
    typer.Option(help="push, grey, paper-way, no-orientation or no-cot. See docs/evaluation.md."),
]
