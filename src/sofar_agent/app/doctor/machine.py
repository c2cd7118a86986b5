"""What runs on this machine: the renderer, the compute device and the plugins."""

from collections.abc import Iterator

import numpy as np

from sofar_agent.agent.settings import Settings
from sofar_agent.app.doctor.finding import Finding, tried
from sofar_agent.errors import InputError
from sofar_agent.perception.models.hub import resolve_device
from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.poses import make_pose

CUBE_M, EYE_M, TOLERANCE_M = 0.1, 0.5, 1e-3


def check_machine(settings: Settings) -> Iterator[Finding]:
    yield tried(
        "rendering", _render, "Reinstall the ray caster: pip install --force-reinstall --no-deps embreex"
    )
    yield tried("compute", lambda: _compute(settings.device), "Reinstall PyTorch, or use --device cpu.")
    yield tried("plugins", lambda: _plugins(settings), "Mend or uninstall the package that has this plugin.")


def _render() -> str:
    import trimesh

    from sofar_agent.sim.sensors.props import Prop
    from sofar_agent.sim.sensors.render import render

    cube = Prop(trimesh.creation.box((CUBE_M,) * 3))
    looking_down = make_pose(np.diag([1.0, -1, -1]), (0, 0, EYE_M))
    _, depth = render([(cube, make_pose())], Intrinsics.from_field_of_view(33, 33, 1.0), looking_down)
    if abs(depth[16, 17] - (EYE_M - CUBE_M / 2)) > TOLERANCE_M:
        raise InputError(f"{cube.caster.name} drew a test cube at the wrong depth.")
    return f"{cube.caster.name} draws a test cube at the right depth. It needs no display or GPU."


def _compute(name: str) -> str:
    import torch

    device = resolve_device(name)
    # A build for another GPU shows its fault only when it is first used.
    (torch.eye(4, device=device) @ torch.eye(4, device=device)).cpu()
    found = ["cpu"]
    found += [f"cuda:{i} ({torch.cuda.get_device_name(i)})" for i in range(torch.cuda.device_count())]
    found += ["mps"] * torch.backends.mps.is_available()
    return f"PyTorch {torch.__version__} runs on {device}. Available: {', '.join(found)}."


def _plugins(settings: Settings) -> str:
    from sofar_agent.tools.registry import Kind, load_plugin, load_skills, load_tools

    chosen: dict[Kind, str | None] = {
        "detector": settings.detector,
        "orientation": settings.orientation,
        "grasper": settings.grasper,
    }
    for kind, name in chosen.items():
        if name is not None:
            load_plugin(kind, name)
    if not (tools := load_tools(load_skills())):
        raise InputError("No tool is registered. Run `pip install -e .` in SoFar's folder.")
    return f"Tools: {', '.join(tool.name for tool in tools)}."
