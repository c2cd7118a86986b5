"""Tables with one piece of generated furniture, which the arm can work at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from sofar_agent.errors import InputError
from sofar_agent.evals.benchmarks.skills.kind import Drawing
from sofar_agent.evals.benchmarks.skills.layouts import candidates
from sofar_agent.evals.draws import shuffled
from sofar_agent.evals.records import Task
from sofar_agent.evals.tabletop import scoring
from sofar_agent.evals.tabletop.pool import MAX_GRIP_M, MAX_MASS_KG, Item
from sofar_agent.evals.tabletop.task import Placed
from sofar_agent.motion.paths.collision import CollisionWorld, PlanningState
from sofar_agent.motion.robots.kinematics import Kinematics
from sofar_agent.motion.robots.panda import panda_model
from sofar_agent.sim.object_model import ObjectModel
from sofar_agent.sim.objects.cabinets import JOINTED_KINDS, jointed
from sofar_agent.sim.objects.foods import household
from sofar_agent.sim.robots.panda import WORKSPACE
from sofar_agent.sim.scenes import SceneObject
from sofar_agent.spatial.joints import Joint
from sofar_agent.spatial.poses import UP, Array, make_pose, spin, transform, unit
from sofar_agent.spatial.scene_graph import SceneGraph
from sofar_agent.spatial.shapes import COMPASS, Shape

TALL_AREA_M, LOW_AREA_M = ((0.35, -0.42), (0.78, 0.42)), ((0.4, -0.28), (0.62, 0.28))
LOOSE_AREA_M = ((0.36, -0.36), (0.66, 0.36))
TALL_M = 0.1
FACING_RAD = np.radians(70)
"""Tall furniture faces the arm's base to within this."""
FRONT_ROOM_M, GAP_M = 0.2, 0.09
"""The table is kept clear this far before tall furniture, and this far round every object."""
LEANS_RAD = np.radians([20, 35])
CLEARANCE_M, WAY_IN_M = 0.008, 0.15
MAX_DRAWS = 1000


@dataclass(frozen=True, eq=False)
class Furniture:
    """Enough to rebuild it in another process."""

    kind: str
    seed: int
    pose: Array
    opened: tuple[tuple[str, float], ...] = ()
    """Each part that starts open, with the share of its travel."""

    @property
    def model(self) -> ObjectModel:
        return _model(self.kind, self.seed)

    @property
    def front(self) -> Array:
        return self.pose[:3, 0]

    def pieces(self) -> list[Array]:
        """The corners of each convex piece, where it stands."""
        pieces = list(self.model.pieces)
        for part in self.model.parts:
            change = Joint(part.axis, part.hinge).motion(dict(self.opened).get(part.name, 0) * part.travel)
            pieces += [transform(change, piece) for piece in part.pieces]
        return [transform(self.pose, piece) for piece in pieces]

    def lets_hand_at(self, point: Array, approach: Array, way_out: Array | None = None) -> bool:
        """Whether the open hand can go straight in to a point, with its fingers level and the arm clear."""
        kinematics, obstacles = _kinematics(), [Shape.of(piece) for piece in self.pieces()]
        world = CollisionWorld(
            kinematics.robot, SceneGraph({}, WORKSPACE, scoring.FRONT_VIEWER, (), obstacles)
        )
        hand, home = PlanningState(kinematics.robot.hand.rest), kinematics.robot.home
        side = unit(np.cross(approach, UP)) if abs(approach[2]) < 0.99 else self.pose[:3, 1]
        tools = [
            make_pose(np.column_stack([np.cross(y, approach), y, approach]), point) for y in (side, -side)
        ]
        if world.clearance(home, hand) < 0.019:
            return False
        lines = (
            kinematics.line(joints, WAY_IN_M * (-approach if way_out is None else way_out))
            for tool in tools
            for joints in kinematics.solutions(tool, home)
        )
        return any(line is not None and world.path_clearance(line, hand) > CLEARANCE_M for line in lines)

    def lets_hand_in(self, point: Array) -> bool:
        """The same on a level line from its front, with the hand leaning down a little."""
        return any(
            self.lets_hand_at(point, -self.front * np.cos(lean) - UP * np.sin(lean), self.front)
            for lean in LEANS_RAD
        )


@dataclass(frozen=True, eq=False)
class FurnishedTask(Task):
    """The first object is "0" in the scene, the furniture is "1", and the others follow."""

    furniture: Furniture
    objects: tuple[Placed, ...]
    seed: int

    def scene(self) -> list[SceneObject]:
        first, *others = (
            SceneObject(str(index + bool(index)), placed.item.model, placed.mesh_to_world)
            for index, placed in enumerate(self.objects)
        )
        furniture = self.furniture
        return [first, SceneObject("1", furniture.model, furniture.pose, dict(furniture.opened)), *others]


def standing(
    kind: str, seed: int, rng: np.random.Generator, opened: tuple[tuple[str, float], ...] = ()
) -> Iterator[Furniture]:
    """Random poses within the workspace. Raises InputError once too many have been turned down."""
    is_tall = max(piece[:, 2].max() for piece in _model(kind, seed).pieces) > TALL_M
    for _ in range(MAX_DRAWS):
        x, y = rng.uniform(*(TALL_AREA_M if is_tall else LOW_AREA_M))
        yaw_rad = np.arctan2(-y, -x) + rng.uniform(-1, 1) * (FACING_RAD if is_tall else np.pi)
        furniture = Furniture(kind, seed, make_pose(spin(UP, yaw_rad), (x, y, 0)), opened)
        if WORKSPACE.contains(np.concatenate(furniture.pieces()), 0.01).all():
            yield furniture
    raise InputError(f"No fair table was found for a {kind} and these objects. Choose other --objects.")


def laid_out(
    items: Sequence[Item], furniture: Furniture, rng: np.random.Generator
) -> tuple[Placed, ...] | None:
    """Items at random on the table, clear of the furniture and of each other. None if they find no room."""
    corners = np.concatenate(furniture.pieces())
    fixed = np.concatenate(furniture.model.pieces)
    before = transform(furniture.pose, fixed) + furniture.front * FRONT_ROOM_M * (fixed[:, 2].max() > TALL_M)
    taken, placed = [Shape.of(corners), Shape.of(before)], []
    for item in items:
        tries = (Placed.at_random(item, item.usual_side(), LOOSE_AREA_M, rng) for _ in range(40))
        found = next((one for one in tries if all(one.shape.gap(other) > GAP_M for other in taken)), None)
        if found is None:
            return None
        placed.append(found)
        taken.append(found.shape)
    return tuple(placed)


def small_items(drawing: Drawing, kinds: Sequence[str], max_m: Sequence[float]) -> list[Item]:
    """Shuffled objects of different kinds that the gripper can span, within a length and a height."""
    items: dict[str, Item] = {}
    for item in shuffled(candidates(drawing, kinds), drawing.rng):
        shape = Placed.resting(item, item.usual_side(), 0.0, np.zeros(2)).shape
        widths_m = np.ptp(shape.vertices[:, :2] @ COMPASS.T, axis=0)
        is_small = widths_m.max() < max_m[0] and shape.top < max_m[1] and widths_m.min() < MAX_GRIP_M
        if is_small and item.model.mass_kg < MAX_MASS_KG:
            items.setdefault(item.kind, item)
    if not items:
        raise InputError("None of these objects is small enough for the furniture. Choose other --objects.")
    return list(items.values())


@cache
def _model(kind: str, seed: int) -> ObjectModel:
    return jointed(kind, seed) if kind in JOINTED_KINDS else household(kind, seed)


@cache
def _kinematics() -> Kinematics:
    return Kinematics(panda_model())
