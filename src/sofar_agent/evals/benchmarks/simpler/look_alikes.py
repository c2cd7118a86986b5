"""SimplerEnv's kinds of task, with its sentences, layouts and success rules, in our own simulator.

The robot, the cameras and the objects are ours, so a score here is no score on SimplerEnv.
"""

import math
from dataclasses import dataclass, field
from itertools import permutations, product
from pathlib import Path

import numpy as np

from sofar_agent.evals.agent import Conditions
from sofar_agent.evals.benchmarks import articulation
from sofar_agent.evals.benchmarks.simpler import rules
from sofar_agent.evals.benchmarks.simpler.kinds import KINDS, LEVELS, LOOK_ALIKE
from sofar_agent.evals.benchmarks.simpler.things import thing
from sofar_agent.evals.draws import new_seed
from sofar_agent.evals.episode import Table
from sofar_agent.evals.records import Record, Task, record_of
from sofar_agent.evals.tabletop import scoring
from sofar_agent.evals.tabletop.task import resting_pose
from sofar_agent.sim import truth
from sofar_agent.sim.objects.cabinets import jointed
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.spatial.poses import UP, Array, spin

# Places are the benchmark's, as seen from its robot's base. The WidowX's are moved out to suit a Panda.
CAN_X_M, CAN_Y_M = np.linspace(0.47, 0.7, 5), np.linspace(-0.22, 0.22, 5)
CAN_POSES = {
    "pick-horizontal": spin((1, 0, 0), np.pi / 2),
    "pick-vertical": spin((0, 1, 0), np.pi / 2),
    "pick-standing": np.eye(3),
}
TRIPLETS = (
    ("blue plastic bottle", "pepsi can", "orange"),
    ("7up can", "apple", "sponge"),
    ("coke can", "redbull can", "apple"),
    ("sponge", "blue plastic bottle", "7up can"),
    ("orange", "pepsi can", "redbull can"),
)
TRIANGLES_M = (((0.68, 0.17), (0.68, -0.13), (0.48, 0.02)), ((0.48, 0.17), (0.68, 0.02), (0.48, -0.13)))
MIDDLE_M = np.array([0.5, 0.0])
PUTTING = {
    "spoon": ("put the spoon on the towel", "spoon", "towel", (0.075,), (0, 90)),
    "carrot": ("put carrot on plate", "carrot", "plate", (0.075,), (180, -90)),
    "stack": ("stack the green block on the yellow block", "green block", "yellow block", (0.05, 0.1), (0,)),
    "eggplant": ("put eggplant into yellow basket", "eggplant", "yellow basket", (0.09,), (0, 45, -45)),
}
"""The sentence, the two objects, half the side of the square whose corners they take, and the yaws."""
START_OPEN_M = 0.2
WATCH_PERIOD_S = 0.2


@dataclass(frozen=True, eq=False)
class LookAlike(Task):
    seed: int
    things: tuple[tuple[str, Array], ...] = ()
    """Names and poses, with the object to move first and its target second."""
    drawer: tuple[str, Array] | None = None
    """Which drawer, and where its cabinet stands."""
    source: str = field(default=LOOK_ALIKE, kw_only=True)

    def scene(self) -> list[SceneObject]:
        if self.drawer is None:
            return [
                SceneObject(str(n), thing(name, self.seed), pose)
                for n, (name, pose) in enumerate(self.things)
            ]
        (name, pose), model = self.drawer, jointed("drawer_cabinet", self.seed)
        opened = {part.name: START_OPEN_M / part.travel for part in model.parts if part.name == name}
        return [SceneObject("0", model, pose, opened if self.track == "close-drawer" else {})]


def look_alike_tasks(count: int, seed: int, kinds: tuple[str, ...] = tuple(KINDS)) -> list[LookAlike]:
    """Kinds take turns. A kind's first tasks are the same whatever the count and the other kinds."""
    return [_draw(kinds[n % len(kinds)], n // len(kinds), seed) for n in range(count)]


def _draw(kind: str, index: int, seed: int) -> LookAlike:
    rng = np.random.default_rng([seed, list(KINDS).index(kind), index])
    name, own_seed = f"{kind}-{index:02}", int(rng.integers(2**30))
    if kind in CAN_POSES:
        rotation = CAN_POSES[kind] @ spin(UP, rng.uniform(0, 2 * np.pi))
        can = _resting("coke can", own_seed, rotation, np.array([rng.choice(CAN_X_M), rng.choice(CAN_Y_M)]))
        return LookAlike(name, kind, "pick coke can", own_seed, (can,))
    if kind == "move-near":
        names, places = TRIPLETS[index % len(TRIPLETS)], TRIANGLES_M[rng.integers(len(TRIANGLES_M))]
        order = rng.permutation(3)
        things = tuple(_resting(names[n], own_seed, np.eye(3), np.array(places[n])) for n in order)
        return LookAlike(name, kind, f"move {things[0][0]} near {things[1][0]}", own_seed, things)
    if kind in PUTTING:
        text, source, target, halves_m, yaws_deg = PUTTING[kind]
        corners = rng.choice(list(permutations(product((-1, 1), repeat=2), 2))) * rng.choice(halves_m)
        turn = spin(UP, np.radians(rng.choice(yaws_deg)))
        things = (
            _resting(source, own_seed, turn, MIDDLE_M + corners[0]),
            _resting(target, own_seed, np.eye(3), MIDDLE_M + corners[1]),
        )
        return LookAlike(name, kind, text, own_seed, things)
    # Opening and closing start on different levels, so that a few episodes of the two cover all three.
    part = f"{LEVELS[(index + (kind == 'close-drawer')) % len(LEVELS)]} drawer"
    model_seed, pose = _cabinet(part, rng)
    return LookAlike(name, kind, f"{kind.partition('-')[0]} {part}", model_seed, drawer=(part, pose))


def _cabinet(drawer: str, rng: np.random.Generator) -> tuple[int, Array]:
    """The seed of one with three drawers, and a pose in which a Panda can work that one."""
    while True:
        seed = new_seed(rng)
        model = jointed("drawer_cabinet", seed)
        parts = {part.name: part for part in model.parts}
        for _ in range(articulation.MAX_DRAWS if len(parts) == len(LEVELS) else 0):
            if layout := articulation.draw_layout("panda", model, parts[drawer], START_OPEN_M, rng):
                return seed, layout[0]


def _resting(name: str, seed: int, rotation: Array, place: Array) -> tuple[str, Array]:
    return name, resting_pose(truth.hull_of(thing(name, seed)), rotation, place)


def play_look_alike(conditions: Conditions, task: LookAlike, folder: Path | None) -> Record:
    table = Table(conditions, task.scene(), task.seed)
    world, effector, kind = table.world, table.robot.effector, KINDS[task.track]
    assert effector is not None
    grasped, next_s = False, 0.0

    def watch() -> None:
        nonlocal grasped, next_s
        if not grasped and world.now() >= next_s:
            next_s = world.now() + WATCH_PERIOD_S
            grasped = effector.state().holding and "robot" in truth.snapshot(world)["0"].touches

    world.on_step.append(watch)
    result = table.run(task.instruction, folder)
    steps = math.ceil(world.now() * kind.rate_hz)
    found = faults(task, table.start, table.settle())
    return record_of(result, found) | {
        "grasped": grasped,
        "steps": steps,
        "success_within_limit": not found and steps <= kind.step_limit,
    }


def faults(task: LookAlike, start: scoring.Snapshot, end: scoring.Snapshot) -> list[str]:
    if task.drawer is not None:
        return rules.drawer(end["0"].openings[task.drawer[0]], opens=task.track == "open-drawer")
    if task.track in CAN_POSES:
        return rules.picked(start, end)
    if task.track == "move-near":
        return rules.moved_near(start, end)
    if task.track == "eggplant":
        return rules.put_in(start, end)
    return rules.put_on(start, end, wholly=task.track != "spoon")
