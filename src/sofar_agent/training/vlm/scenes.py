"""A simulated table of generated objects, as the planner would be shown it, with the truth about each."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from sofar_agent.evals.draws import any_of, new_seed
from sofar_agent.evals.tabletop.layout import free_spot
from sofar_agent.evals.tabletop.pool import GENERATED_KINDS, Item, generated, surface_points
from sofar_agent.evals.tabletop.scoring import FRONT_VIEWER
from sofar_agent.evals.tabletop.task import Placed
from sofar_agent.perception import pictures
from sofar_agent.sim import truth
from sofar_agent.sim.generators import KINDS
from sofar_agent.sim.robots.panda import WORKSPACE, simulated_panda
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array, transform
from sofar_agent.spatial.scene_graph import Body, SceneGraph

KINDS_IN_SCENE = (3, 4)
TWIN_SHARE, EVERYDAY_SHARE, TOPPLED_SHARE = 0.5, 0.3, 0.25
MAX_SIDE_M, GAP_M = 0.3, 0.02
PLACING_TRIES = 30
HUES_DEG = {"red": 0, "yellow": 54, "green": 125, "blue": 215, "purple": 280}
HUE_SLACK_DEG, VIVID, PLAIN_SHARE = 20, 110, 0.6
"""An object has a colour if this share of its pixels are near the hue, and as saturated as this of 255."""


@dataclass(frozen=True)
class Thing:
    name: str
    phrases: tuple[str, ...]
    """Its labelled directions."""
    colour: str | None = None


@dataclass(frozen=True)
class Scene:
    picture: Image.Image
    graph: SceneGraph
    things: dict[int, Thing]

    def named(self, name: str) -> list[int]:
        return [key for key, thing in self.things.items() if thing.name == name]


def draw_scene(rng: np.random.Generator) -> Scene:
    placed = _lay_out(rng)
    keys = (rng.permutation(len(placed)) + 1).tolist()
    objects = [SceneObject(str(k), p.item.model, p.mesh_to_world) for k, p in zip(keys, placed, strict=True)]
    robot = simulated_panda(objects, cameras=("front",))
    world, frame = truth.world_of(robot), robot.cameras["front"].capture(pictures.SCENE_PX)
    assert world is not None
    bodies, things = {}, {}
    for key, item in sorted((int(key), item) for key, item in truth.snapshot(world).items()):
        points = transform(item.mesh_to_world, surface_points(item.model))
        bodies[key] = Body(item.model.name, points, item.shape)
        things[key] = Thing(item.model.name, tuple(item.model.directions), _colour(frame, points))
    return Scene(pictures.marked(frame, bodies), SceneGraph(bodies, WORKSPACE, FRONT_VIEWER), things)


def draw_item(rng: np.random.Generator, unlike: list[str]) -> Item:
    """An object that none of these names could be taken to mean."""
    taken = {Item(name, name).kind for name in unlike}
    while True:
        key = str(rng.choice(GENERATED_KINDS if rng.random() < EVERYDAY_SHARE else KINDS))
        item = generated(key, new_seed(rng))
        if item.kind not in taken:
            return item


def _lay_out(rng: np.random.Generator) -> list[Placed]:
    placed: list[Placed] = []
    count = int(rng.choice(KINDS_IN_SCENE))
    while len(placed) < count:
        placed += _place(draw_item(rng, [one.item.name for one in placed]), placed, rng)
    if rng.random() < TWIN_SHARE:
        first = placed[0].item
        placed += _place(Item(first.name, first.key, seed=first.seed + 1), placed, rng)
    return placed


def _place(item: Item, others: list[Placed], rng: np.random.Generator) -> list[Placed]:
    """Nothing, if there is no room for it."""
    if item.shape.size[0] > MAX_SIDE_M:
        return []
    sides = item.steady_sides() if rng.random() < TOPPLED_SHARE else []
    down = any_of(sides, rng) if sides else item.usual_side()
    return free_spot(item, down, others, GAP_M, PLACING_TRIES, rng)


def _colour(frame: Frame, points: Array) -> str | None:
    columns, rows = frame.project(points[frame.sees(points)])[0].astype(int).T
    if not len(rows):
        return None
    hue, saturation, _ = np.asarray(Image.fromarray(frame.color[rows, columns][None]).convert("HSV"))[0].T
    for name, centre_deg in HUES_DEG.items():
        off_deg = np.abs((hue * (360 / 255) - centre_deg + 180) % 360 - 180)
        if np.mean((off_deg < HUE_SLACK_DEG) & (saturation > VIVID)) > PLAIN_SHARE:
            return name
    return None
