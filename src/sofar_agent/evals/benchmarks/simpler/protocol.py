"""The episodes of SimplerEnv's published evaluation scripts.

The variants are those that its own metrics average, so the turned cameras are left out.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice, product
from operator import or_
from typing import Any

import numpy as np

from sofar_agent.evals.benchmarks.simpler.kinds import KINDS, LEVELS, MATCHING, VARIANTS
from sofar_agent.evals.draws import in_turn, shuffled
from sofar_agent.evals.records import Task
from sofar_agent.sim.simpler.robot import Site

Keywords = dict[str, Any]

COUNTER = Site((-0.58, 0.0), (-0.09, 0.51), 0.87, edge_x_m=0.02)
FLOOR = Site((-0.65, 0.4), (-0.45, 0.45), 0.017, height_m=1.0)
BENCH, SINK = Site((-0.34, 0.0), (-0.18, 0.18), 0.87), Site((-0.3, -0.02), (-0.08, 0.3), 0.87)

KITCHEN = "google_pick_coke_can_1_v4"
PAINTS: list[Keywords] = [
    {"urdf_version": None},
    *({"urdf_version": f"recolor_tabletop_visual_matching_{n}"} for n in (1, 2)),
    {"urdf_version": "recolor_cabinet_visual_matching_1"},
]
KITCHENS: list[Keywords] = [
    {},
    *({"scene_name": f"{KITCHEN}_alt_background{end}"} for end in ("", "_2")),
    *({f"slightly_{how}_lighting": True} for how in ("darker", "brighter")),
    *({"scene_name": f"Baked_sc1_staging_objaverse_cabinet{n}_h870"} for n in (1, 2)),
]
CAN_POSES = {"pick-horizontal": "lr_switch", "pick-vertical": "laid_vertically", "pick-standing": "upright"}
CAN_PLACES_M = list(product(np.linspace(-0.35, -0.12, 5).tolist(), np.linspace(-0.02, 0.42, 5).tolist()))
ROOMS: list[Keywords] = [
    {},
    *({"scene_name": f"modern_{room}_no_roof"} for room in ("bedroom", "office")),
    *({"light_mode": how} for how in ("brighter", "darker")),
    *({"station_name": f"mk_station{n}"} for n in (2, 3)),
]
DRAWER_STANCES = {
    "a0": (0.644, -0.179, -0.03),
    "a1": (0.765, -0.182, -0.02),
    "a2": (0.889, -0.203, -0.06),
    "b0": (0.652, 0.009, 0.0),
    "b1": (0.752, 0.009, 0.0),
    "b2": (0.851, 0.035, 0.0),
    "c0": (0.665, 0.224, 0.0),
    "c1": (0.765, 0.222, -0.025),
    "c2": (0.865, 0.222, -0.025),
}
"""The robot's x, y and yaw, for each photograph of the room."""
PUTS = {
    "spoon": "PutSpoonOnTableClothInScene-v0",
    "carrot": "PutCarrotOnPlateInScene-v0",
    "stack": "StackGreenCubeOnYellowCubeBakedTexInScene-v0",
    "eggplant": "PutEggplantInBasketScene-v0",
}
NEAR_LAYOUTS, PUT_LAYOUTS = 60, 24


@dataclass(frozen=True)
class Scene:
    environment: str
    build: Keywords
    overlay: str | None
    """The photograph behind the objects."""
    stance: tuple[float, float, float]
    objects: Keywords
    site: Site

    @property
    def reset_options(self) -> Keywords:
        x, y, yaw = self.stance
        half = (yaw + np.pi) / 2
        robot = {"init_xy": [x, y], "init_rot_quat": [float(np.cos(half)), 0.0, 0.0, float(np.sin(half))]}
        return {"robot_init_options": robot, "obj_init_options": self.objects}


@dataclass(frozen=True)
class SimplerTask(Task):
    """Its source is its setup. The benchmark gives the sentence only once the episode has begun."""

    scene: Scene


def simpler_tasks(count: int, seed: int, kinds: Sequence[str], setups: Sequence[str]) -> list[SimplerTask]:
    """Take kinds and setups in turn, each in a seeded order, until `count` or all of them are taken."""
    queues = [_queue(kind, setup, seed) for setup, kind in product(setups, kinds)]
    return list(islice(in_turn(queues), count))


def _queue(kind: str, setup: str, seed: int) -> Iterator[SimplerTask]:
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    for number, scene in shuffled(list(enumerate(scenes_of(kind, setup))), rng):
        yield SimplerTask(
            f"{setup.split()[0]}-{kind}-{number:03}", kind, scene.environment, scene, source=setup
        )


def scenes_of(kind: str, setup: str) -> Iterator[Scene]:
    if kind in PUTS:
        return _puts(kind) if setup == MATCHING else iter(())
    if kind in CAN_POSES:
        return _picks(kind, setup)
    return _moves(setup) if kind == "move-near" else _drawers(kind.partition("-")[0].title(), setup)


def _google(*parts: Keywords) -> Keywords:
    return reduce(or_, parts, {"robot": "google_robot_static", "scene_name": KITCHEN})


def _picks(kind: str, setup: str) -> Iterator[Scene]:
    name = "GraspSingleOpenedCokeCan{}InScene-v0"
    variants = [(name.format(""), build) for build in (KITCHENS if setup == VARIANTS else PAINTS)]
    if setup == VARIANTS:
        variants += [(name.format("Distractor"), {"distractor_config": many}) for many in ("less", "more")]
    overlay = None if setup == VARIANTS else "google_coke_can_real_eval_1.png"
    for (environment, variant), place in product(variants, CAN_PLACES_M):
        build = _google(variant, {CAN_POSES[kind]: True})
        yield Scene(environment, build, overlay, (0.35, 0.2, 0.0), {"init_xy": list(place)}, COUNTER)


def _moves(setup: str) -> Iterator[Scene]:
    name, overlay, variants = "MoveNearGoogleBakedTexInScene-v0", "google_move_near_real_eval_1.png", PAINTS
    if setup == VARIANTS:
        name, overlay, variants = "MoveNearGoogleInScene-v0", "", [*KITCHENS, {"no_distractor": True}]
    for variant, layout in product(variants, range(NEAR_LAYOUTS)):
        yield Scene(
            name, _google(variant), overlay or None, (0.35, 0.21, -0.09), {"episode_id": layout}, COUNTER
        )


def _drawers(verb: str, setup: str) -> Iterator[Scene]:
    views: list[tuple[str | None, tuple[float, float, float]]]
    if setup == VARIANTS:
        room, variants = {"scene_name": "frl_apartment_stage_simple"}, ROOMS
        views = [(None, (x, y, 0.0)) for x, y in product((0.65, 0.75, 0.85), (-0.2, 0.0, 0.2))]
    else:
        room = {"scene_name": "dummy_drawer", "station_name": "mk_station_recolor", "light_mode": "simple"}
        variants = [{"disable_bad_material": True, **paint} for paint in PAINTS]
        views = [(f"open_drawer_{name}.png", stance) for name, stance in DRAWER_STANCES.items()]
    for level, variant, (overlay, stance) in product(LEVELS, variants, views):
        name = f"{verb}{level.title()}DrawerCustomInScene-v0"
        build = _google({"shader_dir": "rt"}, room, variant)
        yield Scene(name, build, overlay, stance, {"init_xy": [0.0, 0.0]}, FLOOR)


def _puts(kind: str) -> Iterator[Scene]:
    build, overlay = {"robot": "widowx", "scene_name": "bridge_table_1_v1"}, "bridge_real_eval_1.png"
    stance, site = (0.147, 0.028, 0.0), BENCH
    if kind == "eggplant":
        build = {"robot": "widowx_sink_camera_setup", "scene_name": "bridge_table_1_v2"}
        overlay = "bridge_sink.png"
        stance, site = (0.127, 0.06, 0.0), SINK
    for layout in range(PUT_LAYOUTS):
        yield Scene(PUTS[kind], build, overlay, stance, {"episode_id": layout}, site)
