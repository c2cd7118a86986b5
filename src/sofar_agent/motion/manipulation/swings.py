"""Swinging an object onto another side by a grasp of its neck, rim or edge.

Its foot stays just over the support, which takes the weight if the grip gives. Where the hand cannot
follow it all the way, it is let go once it is past its balance, and falls the rest.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from sofar_agent.motion.grasping.antipodal import neck_grasps
from sofar_agent.motion.grasping.grasps import Grasp
from sofar_agent.motion.grasping.rims import SCOOP_RAD, RimGrasp, rim_grasps
from sofar_agent.motion.manipulation.maneuvers import Maneuver, Surroundings
from sofar_agent.motion.manipulation.pairing import OVERSHOOT_M, OWN_CLEARANCE_M, STANDOFFS_M
from sofar_agent.motion.manipulation.pick_place import doubted
from sofar_agent.motion.manipulation.rolling import MAX_FALL_M, Roll, rolls_onto
from sofar_agent.motion.robots.hands import EffectorCommand, ParallelJaw, box_corners, clearance
from sofar_agent.spatial.clouds import voxel_downsample
from sofar_agent.spatial.poses import UP, Array, glide, make_pose, shifted, unit
from sofar_agent.spatial.shapes import COMPASS

HOVER_M = 0.008
"""The foot is held this far over the support, so that an error in the object's size does not jam it."""
RIM_HOVER_SHARE = 2.5
HAND_ROOM_M = 0.006
MAX_DROP_M, MAX_LIFT_M = 0.025, 0.06
"""The hand may raise the foot this far for its own sake: as it lets go, and on the way."""
PAST_BALANCE_RAD, WELL_PAST_RAD = np.radians(10), np.radians(25)
FROM_BELOW = 0.25
MARGIN_M, FALL_MARGIN_M = 0.012, 0.025
PLACE_STEP_M, MAX_SHIFT_M, PLACES_TRIED = 0.04, 0.24, 3
FALL_COST, DROP_COST, MISS_COST = 25.0, 60.0, 8.0
"""For each metre that the centre falls, that the foot falls, and that it lands from where it is wanted."""
SHEDDING_RAD, LEANS_AT_M = np.radians(60), 0.03
"""How steeply the fingers dip for an object to slide off, and how far behind their tips it lies on them."""
SHED_M, PIVOT_SHARE = 0.04, 0.25
"""The hand draws back this far as it dips. It turns about a point this share of its opening down."""
ROLLING_SHARE = 0.4
"""For this much of the turn the foot may still bear weight, so it is not dragged."""
HIGH_SHARE = 0.65
"""What is let fall is held this high up. Any lower, it would rest on the hand and be dragged along."""
MAX_TRIES, MAX_TRACES = 600, 70


@dataclass(frozen=True, eq=False)
class Swing(Maneuver):
    grasp: Grasp
    scoop: Array
    """Joint waypoints of the open hand between its approach and the grip. Most grasps have only one."""
    scooped: Array
    """How the object has moved by then."""
    lower: Array
    """Joint waypoints from the stroke's end straight down, as far as the hand may feel for the support."""
    hover_m: float
    """How far down the foot should meet it."""
    release: EffectorCommand
    falls: bool
    """Whether it is let go before it rests on its new side."""


def plan_swings(
    around: Surroundings, grasps: Sequence[Grasp], down: Array, aim: Array, failed: Sequence[Grasp] = ()
) -> Iterator[Swing]:
    """Swings that leave the side that now faces `down` on the support, best first, and near `aim`.

    Grasps like those that have `failed` come last.
    """
    hand, body = around.kinematics.robot.hand, around.body
    if not isinstance(hand, ParallelJaw):
        return
    own, grasps = voxel_downsample(body.surface, 0.005), [*grasps, *neck_grasps(body, hand)]
    rolls = [_Options(around, roll, grasps, hand, aim, failed) for roll in rolls_onto(body, down)]
    rolls, traces = [options for options in rolls if options.costs.size], 0
    for _ in range(MAX_TRIES if rolls else 0):
        options = min(rolls, key=lambda one: one.least_cost)
        if traces >= MAX_TRACES or not np.isfinite(options.least_cost):
            return
        row, stage = (int(index) for index in np.unravel_index(options.costs.argmin(), options.costs.shape))
        grasp = options.grasps[row]
        boxes, pose = hand.boxes(grasp.ready), grasp.tcp_to_world
        fits = isinstance(grasp, RimGrasp) or clearance(boxes, pose, own) > OWN_CLEARANCE_M
        if not (fits and around.hand_fits(grasp.ready, pose[None])):
            for other in rolls:
                other.drop(grasp)
            continue
        for place in options.places(row, stage):
            traces += 1
            if (swing := options.swing(row, stage, place)) is not None:
                yield swing
                break
        options.note_tried(row, stage)


def _backed_off(tool: Array) -> Array:
    back = -STANDOFFS_M[0] * tool[:3, 2]
    return shifted(tool, np.append(back[:2], max(back[2], 0.0)))


class _Options:
    """The ways to make one roll. `costs` has a row for each grasp, and a column for each release."""

    def __init__(
        self,
        around: Surroundings,
        roll: Roll,
        grasps: Sequence[Grasp],
        hand: ParallelJaw,
        aim: Array,
        failed: Sequence[Grasp],
    ) -> None:
        self._around, self._roll, self._aim = around, roll, aim
        # A grasp on the side that goes down would end under the object.
        self.grasps = [
            *(g for g in grasps if self._ends_on_top(g)),
            *rim_grasps(around.body, hand, roll.heading, around.floor_z_m),
        ]
        self._turned = np.array([self._turn(grasp) for grasp in self.grasps])
        """(G, T, 4, 4): the tool's poses about the object's centre of mass."""
        self._places: dict[int, Array] = {}
        self.costs, self.least_cost = np.zeros((0, 0)), np.inf
        if self.grasps:
            corners = {ready: box_corners(hand.boxes(ready)) for ready in {g.ready for g in self.grasps}}
            lowest = self._turned[..., 2, :3] @ np.array([corners[g.ready].T for g in self.grasps])
            self._rooms_m = lowest.min(axis=-1) + self._turned[..., 2, 3] + roll.heights_m
            """(G, T): from the hand to the support, were the object's foot on that."""
            self.costs = self._costs([doubted(grasp, failed).score for grasp in self.grasps])
            self.least_cost = float(self.costs.min())

    def drop(self, grasp: Grasp) -> None:
        if grasp in self.grasps:
            self.costs[self.grasps.index(grasp)] = np.inf
            self.least_cost = float(self.costs.min())

    def note_tried(self, row: int, stage: int) -> None:
        """Others that end with the tool turned alike will probably fare alike."""
        likeness = np.einsum("gtij,ij->gt", self._turned[..., :3, :3], self._turned[row, stage, :3, :3])
        self.costs += 0.6 * (likeness > 2.85)
        self.costs[row, stage] = np.inf
        if not len(self._places[stage]):
            self.costs[:, stage] = np.inf
        self.least_cost = float(self.costs.min())

    def places(self, row: int, stage: int) -> list[Array]:
        """A few well separated places for the centre of mass as it is let go, best first."""
        if stage not in self._places:
            self._places[stage] = self._free_places(stage)
        places, tool = self._places[stage], self._turned[row, stage]
        wrists = places + (tool[:3, 3] - 0.2 * tool[:3, 2])[:2]
        costs = MISS_COST * np.linalg.norm(places + self._fall(stage) - self._aim[:2], axis=1)
        costs += 12 * np.clip(np.abs(self._reach_m(wrists) - self._easy_reach_m) - 0.1, 0, None)
        chosen: list[Array] = []
        for place in places[np.argsort(costs)]:
            if len(chosen) < PLACES_TRIED and all(
                np.linalg.norm(place - c) > 2 * PLACE_STEP_M for c in chosen
            ):
                chosen.append(place)
        return chosen

    def swing(self, row: int, stage: int, place: Array) -> Swing | None:
        roll, grasp, around = self._roll, self.grasps[row], self._around
        lifts_m, falls = self._lifts_m(row, stage), stage < len(roll.angles_rad) - 1
        heights_m = np.append(roll.center[2], (around.floor_z_m + roll.heights_m[: stage + 1] + lifts_m)[1:])
        centers = np.column_stack([self._track(place[None], stage)[0], heights_m])
        tools, changes = self._turned[row, : stage + 1].copy(), roll.changes(centers)
        tools[:, :3, 3] += centers
        gripped = 0
        if isinstance(grasp, RimGrasp):
            tools, changes = (
                np.concatenate([grasp.tcp_to_world[None], tools]),
                changes[[0, *range(stage + 1)]],
            )
            gripped = int(np.searchsorted(roll.angles_rad, SCOOP_RAD + 1e-6))
        room_m = lifts_m[-1] + min(OVERSHOOT_M, self._rooms_m[row, stage] - HAND_ROOM_M)
        lowering = glide(tools[-1], shifted(tools[-1], -UP * max(room_m, 1e-3)))
        path = around.trace(
            grasp.ready,
            np.concatenate([tools, lowering]),
            np.concatenate([changes, [changes[-1]] * len(lowering)]),
            way_in=-STANDOFFS_M[0] * tools[0, :3, 2],
            way_out=self._out_from_under(lowering[-1], stage) if falls else [_backed_off(lowering[-1])],
        )
        # What falls would wedge between fingers that are only just apart.
        release = around.kinematics.robot.hand.rest if falls else grasp.ready
        if path is None or not around.hand_fits(release, lowering[-1:]):
            return None
        rest = np.append(place + self._fall(stage), around.floor_z_m + roll.heights_m[-1])
        change = make_pose(roll.rotations[-1], rest - roll.rotations[-1] @ roll.center)
        return Swing(
            hand=grasp.ready,
            path=replace(path, stroke=path.stroke[gripped : len(tools)]),
            change=change,
            grasp=grasp,
            scoop=path.stroke[: gripped + 1],
            scooped=changes[gripped],
            lower=path.stroke[len(tools) - 1 :],
            hover_m=float(min(lifts_m[-1], room_m)),
            release=release,
            falls=falls,
        )

    def _out_from_under(self, tool: Array, stage: int) -> list[Array]:
        """The hand rolls and dips until what leans on it slides off, and leaves the way of that one's fall.

        Level fingers would drag it along, and a thin rim would catch on the step behind a pad.
        """
        roll, hand, approach = self._roll, self._around.kinematics.robot.hand, tool[:3, 2]
        assert isinstance(hand, ParallelJaw)
        across = np.cross(UP, roll.heading)
        across *= np.copysign(1, across @ tool[:3, 1])
        dipped = -np.cos(SHEDDING_RAD) * roll.heading - np.sin(SHEDDING_RAD) * UP
        below = -np.copysign(hand.max_width_m * PIVOT_SHARE, tool[2, 1]) * tool[:3, 1]
        contact, poses = tool[:3, 3] + below - LEANS_AT_M * approach, []
        for z, back_m in ((approach, 0.0), (dipped, SHED_M)):
            x = unit(np.cross(across, z))
            turn = np.column_stack([x, np.cross(z, x), z]) @ tool[:3, :3].T
            poses.append(make_pose(turn, contact - turn @ contact + back_m * roll.heading) @ tool)
        forward = int((COMPASS @ roll.heading[:2]).argmax())
        advance_m = np.ptp(roll.travels_m[stage:] + roll.outlines[stage:, forward])
        return [*poses, shifted(poses[-1], (advance_m + STANDOFFS_M[0]) * roll.heading)]

    def _lifts_m(self, row: int, stage: int) -> Array:
        """How far the foot is over the support at each stage."""
        lifts_m = np.maximum(HOVER_M, HAND_ROOM_M - self._rooms_m[row, : stage + 1])
        if isinstance(self.grasps[row], RimGrasp):
            # It stays down while it is scooped. How it then hangs in the fingers is less sure.
            lifts_m *= np.clip(self._roll.angles_rad[: stage + 1] / SCOOP_RAD - 1, 0, RIM_HOVER_SHARE)
        # What has sagged in the grip hangs lower than planned. So the hand stays high and feels its way down.
        tools_m = self._turned[row, : stage + 1, 2, 3] + self._roll.heights_m[: stage + 1] + lifts_m
        highest = int(tools_m.argmax())
        lifts_m[highest:] += tools_m[highest] - tools_m[highest:]
        return lifts_m

    def _ends_on_top(self, grasp: Grasp) -> bool:
        balanced = self._roll.rotations[self._roll.heights_m.argmax()]
        rise_m = balanced[2] @ (grasp.tcp_to_world[:3, 3] - self._roll.center)
        return bool(rise_m > -0.02 and balanced[2] @ grasp.approach < FROM_BELOW)

    def _turn(self, grasp: Grasp) -> Array:
        roll = self._roll
        if isinstance(grasp, RimGrasp):
            rims = roll.rotations @ (grasp.rim - roll.center)
            return np.array([grasp.pose_at(*pair) for pair in zip(rims, roll.angles_rad, strict=True)])
        return roll.changes(np.zeros((len(roll.rotations), 3))) @ grasp.tcp_to_world

    def _costs(self, scores: Sequence[float]) -> Array:
        roll, approaches = self._roll, self._turned[..., :3, 2]
        falls_m, past_rad = roll.heights_m - roll.heights_m[-1], roll.angles_rad - roll.balance_rad
        past_rad[-1] = WELL_PAST_RAD
        drops_m = np.maximum(HAND_ROOM_M - self._rooms_m, 0)
        strains = 1.2 * (np.arccos(np.clip(-approaches[..., 2], -1, 1)) / (np.pi / 2)) ** 2
        wrists = roll.center[:2] + self._turned[..., :2, 3] - 0.2 * approaches[..., :2]
        strains += 4 * np.clip(np.abs(self._reach_m(wrists) - self._easy_reach_m) - 0.15, 0, None)
        holds = -np.log(np.maximum(scores, 1e-3))
        costs = (holds + strains[:, 0])[:, None] + strains + FALL_COST * falls_m + DROP_COST * drops_m
        costs += 3 * np.clip(1 - past_rad / WELL_PAST_RAD, 0, 1)
        is_blocked = np.maximum.accumulate((drops_m > MAX_LIFT_M) | (approaches[..., 2] > FROM_BELOW), axis=1)
        is_blocked |= (drops_m > MAX_DROP_M) | (self._rooms_m[:, :1] < -1e-3)
        is_blocked |= (past_rad < PAST_BALANCE_RAD) | (falls_m > MAX_FALL_M)
        balance = roll.heights_m.argmax()
        top_m = ((self._around.body.shape.vertices - roll.center) @ roll.rotations[balance, 2]).max()
        is_blocked[self._turned[:, balance, 2, 3] < HIGH_SHARE * top_m, :-1] = True
        return np.where(is_blocked, np.inf, costs)

    def _free_places(self, stage: int) -> Array:
        """(N, 2): where it can be let go at a stage, with room on the way there and for its fall."""
        roll, around, steps = (
            self._roll,
            self._around,
            np.arange(-MAX_SHIFT_M, MAX_SHIFT_M + 1e-9, PLACE_STEP_M),
        )
        grid = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2) + roll.center[:2]
        places = np.vstack([self._aim[:2] - self._fall(stage), grid])
        places = places[np.linalg.norm(places - roll.center[:2], axis=1) <= MAX_SHIFT_M]
        held = self._track(places, stage)[:, ::2]
        fits = around.has_room(roll.outlines[: stage + 1 : 2] + held @ COMPASS.T, held, MARGIN_M).all(axis=1)
        falling = places[:, None] + np.outer(roll.travels_m[stage:] - roll.travels_m[stage], roll.heading[:2])
        margin_m = MARGIN_M if stage == len(roll.angles_rad) - 1 else FALL_MARGIN_M
        fits &= around.has_room(roll.outlines[stage:] + falling @ COMPASS.T, falling, margin_m).all(axis=1)
        return places[fits]

    def _track(self, places: Array, stage: int) -> Array:
        """(N, T, 2): the centre of mass at each stage on its way to each place."""
        roll, shares = self._roll, np.linspace(0, 1, stage + 1)
        rolled = roll.center[:2] + np.outer(roll.travels_m[: stage + 1], roll.heading[:2])
        drifts = np.clip((shares - ROLLING_SHARE) / (1 - ROLLING_SHARE), 0, 1)
        return rolled + drifts[:, None] * (places - rolled[-1])[:, None]

    def _fall(self, stage: int) -> Array:
        """How far the centre of mass goes on along the support, once it is let go."""
        return self._roll.heading[:2] * (self._roll.travels_m[-1] - self._roll.travels_m[stage])

    def _reach_m(self, points_xy: Array) -> Array:
        return np.linalg.norm(points_xy - self._around.kinematics.base[:2], axis=-1)

    @property
    def _easy_reach_m(self) -> float:
        """The workspace's middle is taken to be where the arm is freest."""
        return float(self._reach_m(self._around.graph.workspace.center[:2]))
