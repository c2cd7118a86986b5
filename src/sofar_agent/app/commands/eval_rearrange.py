"""`sofar eval rearrange`: seeded tasks under strict scoring."""

from typing import Annotated

import typer

from sofar_agent.app import flags
from sofar_agent.app.output import DeviceFlag, JsonFlag, reporting


def command(
    episodes: Annotated[int, typer.Option(min=1, max=10_000, help="How many in all.")] = 20,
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
    """Position, orientation and mixed tasks in the simulator, with failures counted by stage."""
    with reporting(as_json) as fields:
        from functools import partial

        from sofar_agent.agent.settings import load_settings
        from sofar_agent.app.evaluation import chosen_conditions, evaluate
        from sofar_agent.app.output import say
        from sofar_agent.evals.episode import run_episode
        from sofar_agent.evals.rearrange import rearrange_tasks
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
        conditions = chosen_conditions(settings, oracle, vary)
        say(
            f"Drawing {episodes} tasks."
            + (" Each new mesh is first split into convex pieces, once." if objects else "")
        )
        tasks = rearrange_tasks(episodes, settings.seed, objects)
        about = {"name": "rearrange", "seed": settings.seed, "objects": objects and str(objects.resolve())}
        play = partial(run_episode, conditions)
        fields.update(evaluate("Rearrangement", tasks, play, conditions, about, out, Workers(workers, ray)))
