"""Opening and closing generated drawers, doors and lids, judged on the simulator's joints."""

import time
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.evals.agent import Conditions, EvaluatedAgent
from sofar_agent.evals.records import Record, record_of
from sofar_agent.evals.tabletop import scoring
from sofar_agent.evals.tabletop.robots import simulated_robot
from sofar_agent.motion.paths.collision import CollisionWorld, PlanningState
from sofar_agent.motion.robots.descriptions import assemble
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.sim import truth
from sofar_agent.sim.object_model import MovingPart, ObjectModel
from sofar_agent.sim.objects.cabinets import jointed
from sofar_agent.sim.objects.foods import household
from sofar_agent.sim.robots.arms import BODIES
from sofar_agent.sim.robots.panda import WORKSPACE
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.spatial.joints import Joint
from sofar_agent.spatial.poses import UP, Array, make_pose, spin, transform
from sofar_agent.spatial.scene_graph import Body, SceneGraph
from sofar_agent.spatial.shapes import Shape, polygon_depth

KINDS = {
    "drawer": ("drawer_cabinet",),
    "door": ("cupboard", "microwave_oven"),
    "lid": ("chest", "lidded_bin"),
}
ROBOTS = ("panda", "panda-suction")
OPEN_M, OPEN_RAD, SHUT_M, SHUT_RAD = 0.15, np.radians(60), 0.01, np.radians(5)
START_OPEN_M, START_OPEN_RAD = (0.15, 0.2), np.radians([60, 85])
AREA_M = ((0.35, -0.38), (0.75, 0.38))
BYSTANDERS, BYSTANDER_GAP_M = ("can", "apple", "mug", "box"), 0.12
WRIST_RANGE_M = (0.3, 0.7)
REACH_STEPS, MAX_DRAWS = 8, 2000


@dataclass(frozen=True, eq=False)
class Task:
    id: str
    track: str
    instruction: str
    robot: str
    kind: str
    seed: int
    pose: Array
    part: str
    start: float
    """How far the part is open at first, in metres or radians. If at all, the task is to close it."""
    bystander: tuple[str, Array]
    source: str = ""

    def scene(self) -> list[SceneObject]:
        model, (kind, place) = jointed(self.kind, self.seed), self.bystander
        opened = {part.name: self.start / part.travel for part in model.parts if part.name == self.part}
        return [
            SceneObject("0", model, self.pose, opened),
            SceneObject("1", household(kind, self.seed), make_pose(None, np.append(place, 0))),
        ]


def articulation_tasks(count: int, seed: int, robots: tuple[str, ...] = ROBOTS) -> list[Task]:
    """Models, actions and robots take turns. The first tasks are the same whatever the count."""
    return [
        _draw(n, seed, list(KINDS)[n % 3], n // 3 % 2 == 0, robots[(n + n // 6) % len(robots)])
        for n in range(count)
    ]


def _draw(index: int, seed: int, track: str, opening: bool, robot: str) -> Task:
    rng = np.random.default_rng([seed, index])
    kind, model_seed = str(rng.choice(KINDS[track])), int(rng.integers(2**31))
    model = jointed(kind, model_seed)
    for _ in range(MAX_DRAWS):
        part = model.parts[int(rng.integers(len(model.parts)))]
        wide = float(rng.uniform(*(START_OPEN_M if part.hinge is None else START_OPEN_RAD)))
        if layout := draw_layout(robot, model, part, wide, rng):
            pose, place = layout
            text = f"{'Open' if opening else 'Close'} the {part.name}" + f" of the {model.name}" * (
                index % 4 < 2
            )
            name, other = f"{track}-{index:02}-{robot}", (str(rng.choice(BYSTANDERS)), place)
            return Task(
                name, track, f"{text}.", robot, kind, model_seed, pose, part.name, wide * (not opening), other
            )
    raise InputError(f"The robot {robot} can reach no {track} on this table. Choose another --robot.")


def draw_layout(
    robot: str, model: ObjectModel, part: MovingPart, wide: float, rng: np.random.Generator
) -> tuple[Array, Array] | None:
    """The furniture's pose and a bystander's place. None if the robot could not open the part that wide."""
    fixed = truth.hull_of(model)
    pose = make_pose(spin(UP, rng.uniform(0, 2 * np.pi)), np.append(rng.uniform(*AREA_M), 0))
    changes = [Joint(part.axis, part.hinge).motion(a) for a in np.linspace(0, wide, REACH_STEPS + 1)]
    swept = np.concatenate([transform(change, np.concatenate(part.pieces)) for change in changes])
    room = transform(pose, np.concatenate([fixed.vertices, swept]))
    place = rng.uniform(*AREA_M)
    is_fair = (
        WORKSPACE.contains(room, 0.01).all()
        and polygon_depth(room[:, :2], place) < -BYSTANDER_GAP_M - 0.05
        and _is_in_reach(robot, fixed.moved(pose), part, [pose @ change for change in changes], place)
    )
    return (pose, place) if is_fair else None


def _is_in_reach(robot: str, fixed: Shape, part: MovingPart, poses: list[Array], place: Array) -> bool:
    """The tool can keep square to the panel at its handle all the way, with the arm clear of the rest."""
    assert part.handle is not None
    kinematics, out = _kinematics(robot), UP if part.name == "lid" else np.eye(3)[0]
    grips = [transform(pose, part.handle) for pose in poses]
    wrists = np.array([grip + 0.22 * pose[:3, :3] @ out for grip, pose in zip(grips, poses, strict=True)])
    distances = np.linalg.norm(wrists[:, :2], axis=1)
    if distances.min() < WRIST_RANGE_M[0] or distances.max() > WRIST_RANGE_M[1]:
        return False
    post = Shape.of(np.array(list(product(*[(c - 0.05, c + 0.05) for c in place], (0, 0.2)))))
    bodies = {key: Body("", shape.vertices, shape) for key, shape in ((1, fixed), (2, post))}
    world = CollisionWorld(kinematics.robot, SceneGraph(bodies, WORKSPACE, scoring.FRONT_VIEWER))
    hand, across = (
        PlanningState(kinematics.robot.hand.rest),
        np.eye(3)[1] if part.hinge is None else part.axis,
    )
    if world.clearance(kinematics.robot.home, hand) < 0.019:
        return False
    for side in (across, -across):
        tools = np.array(poses) @ make_pose(np.column_stack([side, np.cross(side, out), -out]), part.handle)
        for start in kinematics.solutions(tools[0], kinematics.robot.home):
            path = kinematics.track(start, tools[1:])
            if path is not None and all(
                world.clearance(joints, replace(hand, ignore=(1,))) > 0.01 for joints in path
            ):
                return True
    return False


@cache
def _kinematics(robot: str) -> Kinematics:
    if robot not in ROBOTS:
        raise InputError(
            f"This evaluation runs on {' and '.join(ROBOTS)}. Give one of them, or leave out --robot."
        )
    return Kinematics(assemble(*BODIES[robot]).model)


def play(conditions: Conditions, task: Task, folder: Path | None) -> Record:
    started = time.perf_counter()
    robot = simulated_robot(
        conditions.settings.model_copy(update={"robot": task.robot}), task.scene(), task.seed
    )
    world = truth.world_of(robot)
    assert world is not None
    start = truth.watch(world, 0.25)
    with EvaluatedAgent(robot, conditions) as agent:
        result = agent.run(task.instruction, out=folder)
    end = truth.watch(world, scoring.SETTLE_S)
    record = record_of(result, faults(task, start, end), started, claimed=result.status == "success")
    opening = round(end["0"].openings[task.part], 4)
    return record | {"robot": task.robot, "opening": opening}


def faults(task: Task, start: scoring.Snapshot, end: scoring.Snapshot) -> list[str]:
    found = []
    for part in end["0"].model.parts:
        value, (wide, shut) = (
            end["0"].openings[part.name],
            (OPEN_M, SHUT_M) if part.hinge is None else (OPEN_RAD, SHUT_RAD),
        )
        if part.name != task.part:
            found += ["another part moved"] * bool(value > shut)
        else:
            found += ["not closed"] * bool(value > shut) if task.start else ["not open"] * bool(value < wide)
    shift_m = np.linalg.norm(end["0"].shape.vertices - start["0"].shape.vertices, axis=1).max()
    return (
        found
        + ["the furniture moved"] * bool(shift_m > scoring.DISTURBED_M)
        + scoring.handling_faults(start, end)
    )
