"""`sofar run`: one instruction, carried out and verified."""

import os
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sofar_agent.app import flags
from sofar_agent.app.output import DeviceFlag, JsonFlag, reporting, say

if TYPE_CHECKING:
    from sofar_agent.agent.agent import Agent
    from sofar_agent.agent.result import RunResult


def command(
    text: Annotated[
        str, typer.Argument(help="What to do, such as 'Stand the bottle upright left of the mug'.")
    ],
    scene: Annotated[
        str | None, typer.Option(help="desk, kitchen, workshop or a scene file. Default: desk.")
    ] = None,
    robot: flags.Robot = None,
    seed: Annotated[
        int | None, typer.Option(help="Chooses the generated objects and the depth noise.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder. Default: runs/DATE-TIME.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Plan the first move and stop. Nothing moves.")
    ] = False,
    model: flags.Model = None,
    base_url: flags.BaseUrl = None,
    viewer: Annotated[
        str | None, typer.Option(help="The camera whose left and front the words mean.")
    ] = None,
    cameras: flags.Cameras = None,
    depth_noise: flags.DepthNoise = None,
    detector: flags.Detector = None,
    orientation: flags.Orientation = None,
    checkpoint: flags.Checkpoint = None,
    grasper: flags.Grasper = None,
    device: DeviceFlag = None,
    as_json: JsonFlag = False,
) -> None:
    """Carry out an instruction, look again, and report what was measured."""
    with reporting(as_json) as fields:
        from sofar_agent.agent.agent import Agent
        from sofar_agent.app.report import write_report

        folder = out or Path("runs") / f"{datetime.now():%Y%m%d-%H%M%S-%f}"[:-3]
        with Agent(
            scene,
            robot=robot,
            model=model,
            progress=lambda stage, line: say(f"{stage:>13}  {line}", "dim"),
            seed=seed,
            base_url=base_url,
            viewer=viewer,
            cameras=cameras,
            depth_noise=depth_noise,
            detector=detector,
            orientation=orientation,
            checkpoint=checkpoint,
            grasper=grasper,
            device=device,
        ) as agent:
            say(f"Planner: {agent.planner}")
            if agent.planner == "offline" and os.environ.get("OPENAI_API_KEY"):
                say("OPENAI_API_KEY is set. Add --model NAME to send pictures to a VLM and use any wording.")
            start = _true_poses(agent)
            result = agent.run(text, out=folder, dry_run=dry_run)
            end = _true_poses(agent)
        fields.update(result.to_dict(), run_dir=str(folder), report=str(write_report(folder)))
        if start is not None and end is not None:
            fields["truth"] = {key: {"start": start[key], "end": end[key]} for key in start}
        _show(result, fields["report"])


def _true_poses(agent: "Agent") -> dict[str, Any] | None:
    from sofar_agent.hardware.sim import truth

    world = truth.world_of(agent.robot)
    return None if world is None else {key: item.pose_fields() for key, item in truth.snapshot(world).items()}


def _show(result: "RunResult", report: str) -> None:
    for goal in result.goals:
        for check in goal.checks:
            say(f"{'ok' if check.ok else 'NO':>13}  {check}", "green" if check.ok else "red")
    say(
        f"{result.status}: {result.message}",
        "bold green" if result.status in ("success", "planned") else "bold red",
    )
    say(f"Report: {report}")
