"""Flags that several commands take.

None means "not given", so that variables and `sofar.toml` still count.
"""

from pathlib import Path
from typing import Annotated

import typer

Model = Annotated[
    str | None,
    typer.Option(help="A VLM's name, a tuned model's folder, or 'offline' for the built-in grammar."),
]
BaseUrl = Annotated[
    str | None, typer.Option(help="An OpenAI-compatible endpoint, such as http://127.0.0.1:8000/v1.")
]
Robot = Annotated[
    str | None,
    typer.Option(help="panda (the default), panda-suction, ur5-leap, go2, a cell file or module:Class."),
]
Detector = Annotated[str | None, typer.Option(help="siglip, smolvlm, vlm, florence, dino or module:Class.")]
Preset = Annotated[str | None, typer.Option(help="paper: Florence-2, SAM and PointSO together.")]
Out = Annotated[Path | None, typer.Option(help="The run folder. Default: runs/DATE-TIME.")]
Orientation = Annotated[str | None, typer.Option(help="shipped, pointso or module:Class.")]
Checkpoint = Annotated[str | None, typer.Option(help="Weights for the orientation model.")]
Grasper = Annotated[str | None, typer.Option(help="auto, antipodal, suction, tripod or module:Class.")]
Cameras = Annotated[
    str | None, typer.Option(help="Simulated cameras, from front, side and wrist. Default: front,wrist.")
]
DepthNoise = Annotated[
    float | None, typer.Option(help="Simulated depth noise and holes. 1 is like a stereo camera.")
]
