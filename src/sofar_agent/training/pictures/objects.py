"""The objects that the picture network is trained on, each as a dense cloud in varied colours."""

import zlib
from dataclasses import replace

import numpy as np

from sofar_agent.evals.datasets.labelled import Labelled
from sofar_agent.perception.orientation.mesh_points import outside_points
from sofar_agent.sim.generators import KINDS, generate
from sofar_agent.sim.generators.catalogue import build
from sofar_agent.sim.generators.design import Draw
from sofar_agent.sim.generators.paint import LABEL_HEIGHT_PX
from sofar_agent.sim.object_model import ObjectModel
from sofar_agent.training.orientation.dataset import EVERYDAY
from sofar_agent.training.pictures import gadgets, toys
from sofar_agent.training.pictures.augment import repainted
from sofar_agent.training.pictures.packages import printed_box, printed_can
from sofar_agent.training.pictures.prints import Printer

POINTS, PRINTED_POINTS = 40_000, 90_000
PACKAGES = {"printed_box": printed_box, "printed_can": printed_can}
TOYS = (toys.character, toys.beast, toys.bird, toys.swimmer, toys.rider)
DESIGNS = {one.__name__: one for one in (*TOYS, gadgets.keypad, gadgets.capped_pen, gadgets.zipped_bag)}
FAMILIES = (*KINDS, *EVERYDAY, *[*PACKAGES] * 20, *[*DESIGNS] * 5, *["character", "beast", "bottle"] * 5)
"""In turn. One that is listed more often is drawn more often."""
FACING = (
    *("toy_animal", "toy_dinosaur", "toy_figure", "toy_fish", "teddy_bear", "rubber_duck", "toy_car"),
    *("toy_truck", "toy_airplane", "shoe", "mug", "pitcher", "teapot", "drill", "spray_bottle", "bottle"),
    *("squeeze_bottle", "jar", "can", "box", "drink_can", "milk_carton", "camera", "alarm_clock"),
)
UPRIGHT_FAMILIES = (*KINDS, *FACING * 9, *[toy.__name__ for toy in TOYS] * 16, *[*PACKAGES] * 50)
"""Those of which views are taken the right way up: mostly things that have a front."""
TURNED_FAMILIES = (*KINDS, *FACING, *[toy.__name__ for toy in TOYS] * 12, *[*PACKAGES] * 100)
"""Those from which it is learned what looks upright: mostly print."""
REPRINTED_SHARE, REPAINTED_SHARE, TYPICAL_SHARE = 0.65, 0.65, 0.2


def pictured_object(family: str, seed: int) -> Labelled:
    """Its directions include those that only its print tells, unless that is painted over."""
    rng = np.random.default_rng([zlib.crc32(family.encode()), seed])
    if family in PACKAGES:
        return PACKAGES[family](rng)
    if family in DESIGNS:
        model = build(DESIGNS[family](Draw(rng, typical=False)))
    else:
        model = generate(family, seed, typical=rng.random() < TYPICAL_SHARE)
    has_label = "label" in model.texture_directions
    if has_label and rng.random() < REPRINTED_SHARE:
        _reprint(model, rng)
    cloud = outside_points(model.surfaces, PRINTED_POINTS if has_label else POINTS, rng)
    item = Labelled(
        family, model.name, cloud, {**model.directions, **model.texture_directions}, generated=True
    )
    if rng.random() < REPAINTED_SHARE / (3 if model.texture_directions else 1):
        return replace(item, cloud=repainted(cloud, rng), directions=dict(model.directions))
    return item


def _reprint(model: ObjectModel, rng: np.random.Generator) -> None:
    """The simulator's labels all have one layout, so put a new print in their place."""
    for surface in model.surfaces:
        image = surface.visual.material.image if surface.visual.kind == "texture" else None
        if image is not None and image.height == LABEL_HEIGHT_PX and image.width >= LABEL_HEIGHT_PX / 2:
            surface.visual.material.image = Printer(rng).wrap(image.width * 3 // 4, image.height * 3 // 4)
