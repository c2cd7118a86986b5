"""A picture in a level frame: what supports things, and the things that depth alone sets apart."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import ndimage

from sofar_agent.perception.photo.planes import PARALLEL, SQUARE, Plane, estimate_up, find_planes, point_map
from sofar_agent.perception.photo.reading import Photo
from sofar_agent.perception.photo.regions import Region
from sofar_agent.perception.photo.steps import MIN_THING_SHARE, divide_by_depth, standing_on
from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import at_most
from sofar_agent.spatial.poses import UP, Array, invert, make_pose, perpendicular, transform, unit
from sofar_agent.spatial.scene_graph import Workspace
from sofar_agent.spatial.shapes import Shape
from sofar_agent.spatial.supports import OVERHANG_M, STANDING_M, Support

STAND_IN_UP = unit([0.0, -1.0, -1.0])
"""Without depth, higher in the picture may be higher or farther. On a sheet at this slant it is both."""
STAND_IN_DEPTH_M = 1.0
MIN_SUPPORT_M, MIN_WALL_M = (0.3, 0.2), (1.0, 0.8)
MIN_FURNITURE_SHARE = 0.004
SHARP_NOISE_M, TABLETOP_THING_M = 0.005, 0.5
TABLETOP_RANGE_M = 2.0
LOW_THING_M, ONE_SURFACE_SHARE = 0.15, 0.8
TYPICAL_NOISE = 0.003
"""A stereo camera's, in inverse depth, for a picture with no plane to measure it on."""


@dataclass(frozen=True, eq=False, kw_only=True)
class SeenSupport(Support):
    """A floor, table or shelf, with where the picture shows it."""

    outline: Shape
    region: Region
    noise_m: float

    @property
    def workspace(self) -> Workspace:
        low, high = (bound(self.outline.vertices, axis=0).round(3).tolist() for bound in (np.min, np.max))
        return Workspace((low[0], high[0]), (low[1], high[1]), self.z_m)


@dataclass(frozen=True, eq=False)
class Layout:
    frame: Frame
    """Its world is level, with z up."""
    level_to_output: Array
    supports: tuple[SeenSupport, ...] = ()
    """The main one first."""
    things: tuple[Region, ...] = ()
    """Small clusters in depth that stand on a support, from left to right. Things that touch are one."""
    furniture: tuple[Region, ...] = ()
    """All else that is no backdrop, as far as steps in depth divide it."""
    panels: tuple[Region, ...] = ()
    """Flat upright faces, such as doors and drawer fronts, which are often of one colour with their frame."""
    backdrop: Region | None = None
    """Floor and walls."""
    noise: float = np.inf
    """Of inverse depth."""
    is_tabletop: bool = False
    """Whether the main support is near, and most of what stands on it is small."""

    def is_sharp(self, points: Array) -> bool:
        """Whether depth is good enough, as far away as these points, to show a shape."""
        range_m = float(np.median(self.frame.project(at_most(points, 200))[1]))
        return self.noise * range_m**2 < SHARP_NOISE_M

    def unloaded(self, region: Region) -> Region:
        """A table's mask without the things that stand on it."""
        if not any(region.shared(support.region) > support.region.area / 2 for support in self.supports):
            return region
        loads = np.any([np.zeros_like(region.mask), *(thing.mask for thing in self.things)], axis=0)
        # Their sides that are seen edge on are in no mask.
        return replace(region, mask=region.mask & ~ndimage.maximum_filter(loads, 5))

    @property
    def workspace(self) -> Workspace:
        if self.supports:
            return self.supports[0].workspace
        local = point_map(self.frame.depth, self.frame.intrinsics)[self.frame.depth > 0]
        low, high = np.quantile(
            transform(self.frame.camera_to_world, local[::7]), [0.01, 0.99], axis=0
        ).tolist()
        return Workspace((low[0], high[0]), (low[1], high[1]), low[2], high[2] - low[2])


def lay_out(photo: Photo) -> Layout:
    lens = photo.intrinsics
    if photo.depth is None:
        flat, pose = np.full(photo.color.shape[:2], STAND_IN_DEPTH_M), _level_pose(STAND_IN_UP)
        to_world = np.eye(4) if photo.camera_to_world is None else photo.camera_to_world
        return Layout(Frame("photo", photo.color, flat, lens, pose), to_world @ invert(pose))
    local = point_map(photo.depth, lens)
    planes = find_planes(local)
    if photo.camera_to_world is not None:
        pose, to_output = photo.camera_to_world, np.eye(4)
    else:
        up = estimate_up(planes)
        pose = _level_pose(up, max((p.distance_m for p in planes if p.normal @ up > PARALLEL), default=0.0))
        to_output = invert(pose)
    return _divide(Layout(Frame("photo", photo.color, photo.depth, lens, pose), to_output), local, planes)


def _level_pose(up: Array, height_m: float = 0.0) -> Array:
    """`camera_to_world`, with +x towards the viewer and +y to their right, as in a simulated scene."""
    right = np.eye(3)[0] - up[0] * up
    right = unit(right) if np.linalg.norm(right) > 0.1 else perpendicular(up)
    return make_pose(np.array([np.cross(right, up), right, up]), UP * height_m)


def _divide(layout: Layout, local: Array, planes: list[Plane]) -> Layout:
    frame = layout.frame
    world, up, valid = transform(frame.camera_to_world, local), frame.camera_to_world[2, :3], frame.depth > 0
    walls, flat = np.zeros_like(valid), np.zeros_like(valid)
    supports: list[SeenSupport] = []
    panels: list[Region] = []
    for plane in planes:
        is_level, is_upright = plane.normal @ up > PARALLEL, abs(plane.normal @ up) < SQUARE
        near = valid & ~flat & (np.abs(plane.heights(local)) < plane.tolerance_m(local))
        if not (is_level or is_upright) or (patch := _broad_patch(near)) is None:
            continue
        points = at_most(world[patch], 4000)
        outline = Shape.of(points)
        if is_level and _is_tops_of_things(patch, outline, supports):
            continue
        if is_level and np.all(outline.size[:2] > MIN_SUPPORT_M):
            outline = Shape(outline.vertices, (points.min(axis=0) + points.max(axis=0)) / 2)
            noise_m = plane.noise * plane.distance_m * float(np.median(frame.depth[patch]))
            supports.append(
                SeenSupport(
                    float(np.median(points[:, 2])), outline=outline, region=Region(patch), noise_m=noise_m
                )
            )
            flat[near] |= outline.covers(world[near][:, :2].astype(np.float32)) > -OVERHANG_M
        elif is_upright and outline.size[0] > MIN_WALL_M[0] and outline.top - outline.bottom > MIN_WALL_M[1]:
            walls |= near
        elif is_upright and plane.noise * plane.distance_m**2 < SHARP_NOISE_M:
            faces = divide_by_depth(patch, frame, MIN_FURNITURE_SHARE)
            panels += [Region(ndimage.binary_fill_holes(face.mask)) for face in faces]
    loose = [
        (piece, world[piece.mask])
        for piece in divide_by_depth(valid & ~flat & ~walls, frame, MIN_THING_SHARE / 4)
    ]
    loads = [standing_on(support, loose, support.noise_m) for support in supports]
    order = sorted(range(len(supports)), key=lambda i: -supports[i].region.area * (0.2 + len(loads[i])))
    supports, loads = [supports[i] for i in order], [loads[i] for i in order]
    floor = min(supports, key=lambda support: support.z_m, default=None)
    # A table that fills the picture is as much a backdrop as a floor.
    backdrop = walls | (floor.region.mask if floor and floor.region.edges_touched > 1 else False)
    small = [[t for t in load if np.ptp(world[t.mask], axis=0).max() < TABLETOP_THING_M] for load in loads]
    things = [thing for load in small for thing in load]
    free = valid & ~np.any([backdrop, *(thing.mask for thing in things)], axis=0)
    furniture = _with_legs(divide_by_depth(free, frame, MIN_FURNITURE_SHARE), supports, world)
    is_near = bool(small) and any(np.median(frame.depth[one.mask]) < TABLETOP_RANGE_M for one in small[0])
    return replace(
        layout,
        frame=replace(frame, noise_m=supports[0].noise_m if supports else SHARP_NOISE_M),
        supports=tuple(supports),
        things=tuple(sorted(things, key=lambda thing: thing.box[0] + thing.box[2])),
        furniture=tuple(furniture),
        panels=tuple(panels),
        backdrop=Region(backdrop) if backdrop.any() else None,
        noise=planes[0].noise if planes else TYPICAL_NOISE,
        is_tabletop=is_near and len(small[0]) > 0.6 * len(loads[0]),
    )


def _broad_patch(near: Array) -> Array | None:
    """A plane's own surface, without the lines along which it cuts other things."""
    width = max(near.shape) // 80 | 1
    broad = ndimage.maximum_filter(ndimage.minimum_filter(near, width), width)
    labels, count = ndimage.label(broad)
    sizes = np.bincount(labels.ravel(), minlength=count + 1)
    sizes[0] = 0
    return (sizes > sizes.max() / 10)[labels] if sizes.max() > MIN_FURNITURE_SHARE * near.size else None


def _is_tops_of_things(patch: Array, outline: Shape, supports: list[SeenSupport]) -> bool:
    """Whether a level plane only links scattered things that are equally tall, and so bears nothing."""
    sizes = np.bincount(ndimage.label(patch)[0][patch])
    return sizes.max() < ONE_SURFACE_SHARE * sizes.sum() and any(
        0 < outline.center[2] - support.z_m < LOW_THING_M and support.covers(outline.center) > 0
        for support in supports
    )


def _with_legs(pieces: list[Region], supports: list[SeenSupport], world: Array) -> list[Region]:
    """A table's top hides where its legs join it."""
    for support in supports:
        parts = [
            piece
            for piece in pieces
            if np.mean(support.outline.covers(points := at_most(world[piece.mask], 500)) > -OVERHANG_M) > 0.8
            and np.median(points[:, 2]) < support.z_m + STANDING_M
        ]
        if len(parts) > 1:
            whole = Region(np.any([part.mask for part in parts], axis=0))
            pieces = [whole, *(piece for piece in pieces if piece not in parts)]
    return pieces
