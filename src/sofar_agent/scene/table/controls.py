"""Looking an appliance over for its knobs and buttons."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from sofar_agent.perception.furniture.controls import BESIDE_M, WIDEST_M, Control, find_controls
from sofar_agent.perception.tabletop.foreground import Cloud
from sofar_agent.scene.table.observer import ArmObserver
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.interiors import upright_axes
from sofar_agent.spatial.poses import UP, Array, unit

MIN_POINTS = 400
SAME_CONTROL_M, SAME_FACE_COS = 0.02, 0.9
MIN_PANEL_M = 0.07
"""A lower side has no room for the hand before a control."""
FACING_THE_ARM = -0.3

Choose = Callable[[Sequence[Control]], Sequence[Control]]


@dataclass(frozen=True, eq=False)
class CloseView:
    """The controls that one frame from the wrist shows."""

    controls: list[Control]
    frame: Frame

    def at(self, tip: Array) -> Control | None:
        near = [control for control in self.controls if np.linalg.norm(control.tip - tip) < SAME_CONTROL_M]
        return min(near, key=lambda control: float(np.linalg.norm(control.tip - tip)), default=None)


def seek_controls(
    observer: ArmObserver, key: int, choose: Choose
) -> tuple[Sequence[Control], CloseView | None]:
    """Look at one face after another, until a close view shows what `choose` wants."""
    track, viewed = observer.scene.track(key), list[Array]()
    hinted = choose(find_controls(_with_small_neighbours(observer, key)))
    for point, normal in [*((control.tip, control.normal) for control in hinted), *_faces(observer, key)]:
        if any(normal @ seen > SAME_FACE_COS for seen in viewed):
            continue
        viewed.append(normal)
        observer.log.note(f"Looking closely at the {track.label}")
        view = view_controls(observer, key, point, normal)
        facing = [] if view is None else [one for one in view.controls if one.normal @ normal > SAME_FACE_COS]
        if chosen := choose(facing):
            return chosen, view
    return [], None


def view_controls(observer: ArmObserver, key: int, point: Array, normal: Array) -> CloseView | None:
    """Face a point of an appliance, and find its controls afresh. None if the camera cannot get there."""
    scene = observer.scene
    if observer.wrist is None or not observer.face(point, normal):
        return None
    with observer.log.stage("perception"):
        (frame,), cloud = scene.tracker.aligned([observer.wrist.capture()], observer.arm.is_robot)
        cloud = cloud[scene.last_known(key).body.shape.covers(cloud.points) > -BESIDE_M]
        return CloseView(find_controls(cloud) if len(cloud) > MIN_POINTS else [], frame)


def _with_small_neighbours(observer: ArmObserver, key: int) -> Cloud:
    """A knob on a base of its own may have been taken for another object."""
    own = observer.scene.track(key)
    knobs = [
        track.cloud
        for track in observer.scene.objects.values()
        if track.name is None
        and track.body.shape.size[0] < WIDEST_M["knob"]
        and track.body.shape.gap(own.body.shape) < BESIDE_M / 2
    ]
    return Cloud.joined([own.cloud, *knobs])


def _faces(observer: ArmObserver, key: int) -> list[tuple[Array, Array]]:
    """The middle and the normal of an object's top, and of each side that the arm could work at."""
    body = observer.scene.track(key).body
    shape, axes = body.shape, upright_axes(body.points)
    to_arm = unit((observer.arm.kinematics.base - shape.center) * (1, 1, 0))
    is_tall = shape.top - shape.bottom > MIN_PANEL_M
    sides = [way for way in (*axes[:2], *-axes[:2]) if is_tall and way @ to_arm > FACING_THE_ARM]
    ways = [*sorted(sides, key=lambda way: -float(way @ to_arm)), UP]
    return [(shape.center + way * shape.extent(way), way) for way in ways]
