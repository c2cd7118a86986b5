"""Why no grasp serves, in words that say what may work in its place."""

from collections.abc import Sequence
from math import dist

from sofar_agent.errors import NoGraspError
from sofar_agent.motion.manipulation.pairing import PairSearch, Rejection
from sofar_agent.motion.manipulation.placement import Placement
from sofar_agent.motion.robots.hands import ParallelJaw, SuctionCup
from sofar_agent.spatial.lengths import dimensions
from sofar_agent.spatial.shapes import Shape

BESIDE_M = 0.06
"""An open hand needs about this much room beside what it takes."""
FLAT_M = 0.008
FINGER_ROOM_M = 0.004
MAX_NAMED = 3
AT_TARGET = (Rejection.NO_ROOM_AT_TARGET, Rejection.TARGET_OUT_OF_REACH)


def no_grasp(search: PairSearch, placements: Sequence[Placement]) -> NoGraspError:
    """The error for a search that found no pair, by the commonest reason for which it rejected one."""
    body = search.graph.bodies[search.key]
    if not search.rejections:
        return _by_shape(search)
    start, target = f"No grasp of the {body.label} allows this", body.shape.moved(placements[0].change)
    reasons = [reason for reason, _ in search.rejections.most_common()]
    if Rejection.TARGET_OUT_OF_REACH in reasons:
        # The target is tried only for a grasp that works, so the failures of the others are not the cause.
        reasons = [reason for reason in reasons if reason in AT_TARGET]
    match reasons[0]:
        case Rejection.CROWDED:
            blockers = _neighbours(search, body.shape) or "the things around it"
            return NoGraspError(
                f"{start}: the hand is blocked by {blockers}. Move that aside first.", instead=("push",)
            )
        case Rejection.NO_ROOM_AT_TARGET:
            blockers = _neighbours(search, target) or "the things around it"
            return NoGraspError(
                f"{start}: at the target the hand is blocked by {blockers}. Ask for a wider gap or another "
                "side, or move that aside first."
            )
        case Rejection.OBJECT_OUT_OF_REACH:
            return NoGraspError(
                f"{start}: the arm cannot reach it, {_where(search, body.shape)}. Have it put in the open, "
                "nearer the middle of the table."
            )
        case _ if search.kinematics.has_five_joints:
            return _five_joints(search)
        case _:
            return NoGraspError(
                f"{start}: the arm cannot reach the target in that pose, {_where(search, target)}. Choose a "
                "place nearer the middle of the table, or leave out a direction."
            )


def _by_shape(search: PairSearch) -> NoGraspError:
    """No grasp was worth trying, so the fault lies with the object's shape or with the pose."""
    body, hand = search.graph.bodies[search.key], search.kinematics.robot.hand
    sides = dimensions(body.shape)
    narrowest_m = sides["width"] if sides["depth"] == sides["height"] else sides["depth"]
    start, instead = f"The gripper has no grasp of the {body.label}", ("push", "pivot")
    if isinstance(hand, ParallelJaw) and narrowest_m > hand.max_width_m - FINGER_ROOM_M:
        cause = (
            f"it is too wide, at {100 * narrowest_m:.1f} cm across, where the fingers open to "
            f"{100 * hand.max_width_m:.1f} cm"
        )
    elif isinstance(hand, SuctionCup) and not search.grasps:
        cause = "no side of it is smooth and broad enough for the cup to seal"
    elif sides["height"] < FLAT_M and not search.grasps:
        cause = f"it is too flat, at {1000 * sides['height']:.0f} mm, for the fingers to clear the table"
    elif search.kinematics.has_five_joints and search.grasps:
        return _five_joints(search)
    else:
        size = " x ".join(f"{100 * side:.0f}" for side in body.shape.size)
        return NoGraspError(
            f"{start} ({size} cm) that lets it be put down that way. Leave out a direction, or ask for "
            "another pose.",
            instead=("pivot",),
        )
    return NoGraspError(
        f"{start}: {cause}. Move the other objects and leave it where it is.", instead=instead
    )


def _five_joints(search: PairSearch) -> NoGraspError:
    body = search.graph.bodies[search.key]
    return NoGraspError(
        f"That move of the {body.label} is beyond this arm. It has five joints, so its hand points only "
        "down, or in line with the arm, and no grasp serves both where the object lies, "
        f"{_where(search, body.shape)}, and where it should go. Choose another place, or leave out a "
        "direction."
    )


def _neighbours(search: PairSearch, shape: Shape) -> str:
    gaps_m = {body.label: float(shape.gap(body.shape)) for body in search.graph.others(search.key).values()}
    near = [label for label in sorted(gaps_m, key=gaps_m.__getitem__) if gaps_m[label] < BESIDE_M]
    return " and ".join(f"the {label}" for label in near[:MAX_NAMED])


def _where(search: PairSearch, shape: Shape) -> str:
    beside = _neighbours(search, shape)
    distance_m = dist(shape.center[:2], search.kinematics.base[:2])
    return f"{distance_m:.2f} m from its base{f' and beside {beside}' if beside else ''}"
