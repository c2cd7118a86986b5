"""`sofar eval open6dor`: the paper's benchmark, executed or only predicted."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from sofar_agent.app import flags
from sofar_agent.app.output import DeviceFlag, JsonFlag, reporting, say


class Setting(StrEnum):
    execution = "execution"
    perception = "perception"


def command(
    tasks: Annotated[
        Path, typer.Option(help="The published task folder, or a folder of JSONL task configs.")
    ],
    setting: Annotated[
        Setting, typer.Option(help="Execute each task, or only predict its pose.")
    ] = Setting.execution,
    track: Annotated[list[str] | None, typer.Option(help="position, rotation or 6dof. Default: all.")] = None,
    episodes: Annotated[int, typer.Option(min=1, max=10_000, help="How many in all.")] = 30,
    seed: flags.TaskSeed = None,
    objects: flags.Objects = None,
    out: flags.EvalOut = None,
    workers: flags.Workers = 1,
    ray: flags.Ray = None,
    oracle: flags.Oracle = None,
    vary: flags.Vary = None,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    cameras: flags.Cameras = None,
    depth_noise: flags.DepthNoise = None,
    detector: flags.Detector = None,
    orientation: flags.Orientation = None,
    checkpoint: flags.Checkpoint = None,
    grasper: flags.Grasper = None,
    device: DeviceFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Open6DOR V2, scored strictly and by its official rules side by side."""
    with reporting(as_json) as fields:
        from sofar_agent.agent.settings import load_settings
        from sofar_agent.app.evaluation import chosen, chosen_conditions, evaluate
        from sofar_agent.evals.open6dor.benchmark import prepare
        from sofar_agent.evals.open6dor.configs import TRACKS
        from sofar_agent.evals.runner import Workers

        settings = load_settings(
            seed=seed,
            model=model,
            base_url=base_url,
            cameras=cameras,
            depth_noise=depth_noise,
            detector=detector,
            orientation=orientation,
            checkpoint=checkpoint,
            grasper=grasper,
            device=device,
        )
        conditions, tracks = (
            chosen_conditions(settings, oracle, vary),
            chosen("track", track, TRACKS) or TRACKS,
        )
        say(f"Drawing {episodes} tasks.")
        bench = prepare(tasks, objects, tracks, episodes, conditions, execute=setting is Setting.execution)
        for name, share in bench.coverage.items():
            say(
                f"{name:>12}  {share['eligible']} of {share['tasks']} tasks are eligible "
                f"({share['share']:.0%})"
            )
        say(f"Left out while drawing, because the goal held or the layout had no room: {bench.left_out}")
        about = {
            "name": "open6dor",
            "setting": setting.value,
            "seed": settings.seed,
            "tasks": str(tasks.resolve()),
            "objects": objects and str(objects.resolve()),
            "sentences": "the tasks' own" if settings.uses_vlm else "templated",
        }
        title = f"{bench.title}, {setting.value}, {about['sentences']} sentences"
        fields.update(evaluate(title, bench.tasks, bench.play, conditions, about, out, Workers(workers, ray)))
        fields["metrics"] |= {"coverage": bench.coverage, "left_out": bench.left_out}
