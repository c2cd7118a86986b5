"""One piece of an object: its surface, its convex collision pieces and its looks."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from sofar_agent.sim.generators.paint import GREY, Colour, Painter
from sofar_agent.spatial.poses import Array


@dataclass(frozen=True, eq=False)
class Part:
    vertices: Array
    faces: NDArray[np.int64]
    uv: Array
    """u runs round the part, with +x at 0.25 as it was built; v runs along it."""
    pieces: tuple[Array, ...]
    volume_m3: float
    colour: Colour = GREY
    painter: Painter | None = None

    def painted(self, colour: Colour, painter: Painter | None = None) -> "Part":
        """`colour` is used where there is no painter, or textures are switched off."""
        return replace(self, colour=colour, painter=painter)

    def detail(self) -> "Part":
        """Seen, but too small to need collision pieces."""
        return replace(self, pieces=())

    def skin(self) -> "Part":
        """A covering over another part, which adds neither mass nor collision pieces."""
        return replace(self, pieces=(), volume_m3=0)

    def convex(self) -> "Part":
        """Collides as its hull, for a part whose dents are too shallow to matter."""
        return replace(self, pieces=(self.vertices,))

    def warped(self, move: Callable[[Array], Array]) -> "Part":
        """`move` maps points (N, 3), and must be close to linear across any one piece."""
        return replace(self, vertices=move(self.vertices), pieces=tuple(move(p) for p in self.pieces))

    def bent(self, axis: str, shift: Callable[[Array], Array]) -> "Part":
        """Each of its points (N, 3) moves along the "x", "y" or "z" axis by what `shift` gives for it."""
        return self.warped(lambda points: points + np.outer(shift(points), np.eye(3)["xyz".index(axis)]))

    def at(self, x: float = 0, y: float = 0, z: float = 0) -> "Part":
        offset = np.array([x, y, z])
        return self.warped(lambda points: points + offset)

    def floored(self, z: float = 0) -> "Part":
        """What lay below `z` is pressed flat onto it, as a sole is."""
        return self.warped(lambda points: np.maximum(points, [-np.inf, -np.inf, z]))

    def turned(self, axis: str, degrees: float) -> "Part":
        """A right-handed turn about the frame's "x", "y" or "z" axis."""
        i, j = {"x": (1, 2), "y": (2, 0), "z": (0, 1)}[axis]
        cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
        matrix = np.eye(3)
        matrix[[i, i, j, j], [i, j, i, j]] = cos, -sin, sin, cos
        return self.warped(lambda points: points @ matrix.T)

    def forward(self) -> "Part":
        """Tipped over, so that what pointed up points along +x."""
        return self.turned("y", 90)

    def sideways(self) -> "Part":
        """Tipped over, so that what pointed up points along +y."""
        return self.turned("x", -90)

    def scaled(self, x: float, y: float, z: float) -> "Part":
        """An odd number of negative factors mirrors the part."""
        factors = np.array([x, y, z])
        faces = self.faces if x * y * z > 0 else self.faces[:, ::-1]
        moved = self.warped(lambda points: points * factors)
        return replace(moved, faces=faces, volume_m3=self.volume_m3 * abs(x * y * z))

    def pair(self) -> list["Part"]:
        """The part and its mirror image on the other side of y = 0."""
        return [self, self.scaled(1, -1, 1)]

    def around(self, axis: str, count: int, start_deg: float = 0) -> list["Part"]:
        """Copies spaced evenly about an axis, as spokes or blades are."""
        return [self.turned(axis, start_deg + 360 * index / count) for index in range(count)]

    def four(self) -> list["Part"]:
        """The part mirrored into all four corners, as legs or wheels are."""
        return [*self.pair(), *self.scaled(-1, 1, 1).pair()]


def coloured(colour: Colour, *parts: Part) -> list[Part]:
    return [part.painted(colour) for part in parts]


def joined(parts: list[Part]) -> Part:
    """Many parts as one, in the first one's colour, so that they move and collide together."""
    starts = np.cumsum([0, *(len(part.vertices) for part in parts[:-1])])
    return Part(
        np.concatenate([part.vertices for part in parts]),
        np.concatenate([part.faces + start for part, start in zip(parts, starts, strict=True)]),
        np.concatenate([part.uv for part in parts]),
        tuple(piece for part in parts for piece in part.pieces),
        sum(part.volume_m3 for part in parts),
        parts[0].colour,
    )


def resized(factor: float, *parts: Part) -> list[Part]:
    """For shapes that are easier to write at unit length."""
    return [part.scaled(factor, factor, factor) for part in parts]
