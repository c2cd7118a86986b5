"""One episode of SimplerEnv, judged by SimplerEnv's own check."""

import time
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.benchmarks.simpler.kinds import KINDS
from sofar_agent.evals.benchmarks.simpler.protocol import Task
from sofar_agent.evals.records import Record, record_of
from sofar_agent.sim.simpler.bodies import BODIES
from sofar_agent.sim.simpler.robot import simpler_robot
from sofar_agent.sim.simpler.world import Launch, SimplerWorld


def play(launch: Launch, conditions: Conditions, task: Task, folder: Path | None) -> Record:
    """As in the benchmark, the check after the last step decides. The agent is never told of it.

    It is not cut off at the limit of steps, but the check at that step is recorded too. If the benchmark's
    process fails, this raises InputError, so that the episode is not scored.
    """
    started, scene, kind = time.perf_counter(), task.scene, KINDS[task.track]
    # A world in another process cannot be saved, which would otherwise mark its robot as real.
    conditions = replace(conditions, settings=conditions.settings.model_copy(update={"approval": False}))
    with closing(SimplerWorld(launch, BODIES[kind.robot])) as world:
        build = scene.build | {"max_episode_steps": kind.step_limit}
        world.start(scene.environment, build, scene.overlay, scene.reset_options)
        with EvaluatedAgent(simpler_robot(world, scene.site), conditions) as agent:
            result = agent.run(world.instruction, out=folder)
        passes, grasped = world.verdict()
    found = [] if any(passes[-1:]) else ["SimplerEnv's check does not pass"]
    return record_of(result, found, started, claimed=result.status == "success") | {
        "instruction": world.instruction,
        "environment": scene.environment,
        "grasped": grasped,
        "steps": len(passes),
        "success_within_limit": any(passes[: kind.step_limit][-1:]),
    }
