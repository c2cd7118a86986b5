"""A semantic direction of an object, with what is known about it."""

from dataclasses import dataclass, replace

import numpy as np

from sofar_agent.spatial.poses import Array


@dataclass(frozen=True, eq=False)
class Direction:
    """Unit vectors in the frame of the cloud that was asked about."""

    vector: Array
    """The best guess, also when it is not sure."""
    confidence: float
    """The chance that `vector` is within 45 degrees of a right answer."""
    sure: bool
    """Whether a robot may act on it."""
    equivalents: tuple[Array, ...] = ()
    """Other answers that are equally right by symmetry, such as the other end of a can."""
    candidates: tuple[Array, ...] = ()
    """Distinct guesses, best first, for someone who can see the object to choose from."""

    @property
    def options(self) -> Array:
        """Every equally right answer, (K, 3)."""
        return np.array([self.vector, *self.equivalents])

    def rotated(self, rotation: Array) -> "Direction":
        return replace(
            self,
            vector=rotation @ self.vector,
            equivalents=tuple(rotation @ v for v in self.equivalents),
            candidates=tuple(rotation @ v for v in self.candidates),
        )
