"""Open containers to pack things into. They have no labelled directions."""

import numpy as np
import trimesh

from sofar_agent.sim.object_model import ObjectModel

CARDBOARD, INSIDE, TAPE = (196, 152, 98), (168, 126, 78), (222, 196, 150)
WALL_M = 0.005


def cardboard_box(rng: np.random.Generator) -> ObjectModel:
    """Low enough for a hand to reach its floor, with its flaps cut off."""
    length, width, height = rng.uniform((0.3, 0.22, 0.06), (0.33, 0.25, 0.075))
    slabs = [((length, width, WALL_M), (0, 0, WALL_M / 2), INSIDE)]
    for sign in (-1, 1):
        slabs.append(((length, WALL_M, height), (0, sign * (width - WALL_M) / 2, height / 2), CARDBOARD))
        slabs.append(((WALL_M, width, height), (sign * (length - WALL_M) / 2, 0, height / 2), CARDBOARD))
    tape = ((length + 0.0004, 0.05, 0.001), (0, 0, WALL_M - 0.0003), TAPE)
    meshes = [
        trimesh.creation.box(size, trimesh.transformations.translation_matrix(middle), face_colors=colour)
        for size, middle, colour in (*slabs, tape)
    ]
    return ObjectModel("", tuple(meshes), tuple(np.array(mesh.vertices) for mesh in meshes[:-1]), 0.4)
