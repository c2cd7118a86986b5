"""From nothing to a file of picture probes. An interrupted build carries on from its last shard."""

from collections.abc import Callable
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from sofar_agent.agent.settings import Settings
from sofar_agent.errors import InputError, install_extra
from sofar_agent.perception.orientation.pictures.encoders import PretrainedEncoders
from sofar_agent.perception.orientation.pictures.model import PictureModel
from sofar_agent.perception.orientation.pictures.probes import save_probes
from sofar_agent.perception.orientation.text import TextEmbedder
from sofar_agent.spatial.poses import Array
from sofar_agent.training.orientation.dataset import Manifest, write_shards
from sofar_agent.training.pictures.calibration import fit_cue_weights, labelled_cues
from sofar_agent.training.pictures.dataset import TurnWriter, ViewWriter, read_shards, read_turns
from sofar_agent.training.pictures.fitting import fit_probes

PARTS = {"any": (2600, 4), "upright": (1100, 3), "turns": (500, 1)}
"""The objects in each part of the data, and the views of each."""
CALIBRATION_OBJECTS, MIN_CALIBRATION_OBJECTS = 160, 20
PROBES_FILE = "pictures.safetensors"


def build_probes(
    folder: Path, settings: Settings, share: float, workers: int, progress: Callable[[int, int], None]
) -> Path:
    """Draw and encode views, fit the probes, and weigh the cues. `share` scales the number of objects."""
    if find_spec("matplotlib") is None:
        raise InputError(f"Training needs the `train` extra. {install_extra('train')}")
    manifests = {
        part: Manifest(source=part, objects=round(share * objects), views=views, seed=seed)
        for seed, (part, (objects, views)) in enumerate(PARTS.items())
    }
    writers: dict[str, Callable[[int], int]] = {
        part: ViewWriter(
            manifests[part], folder / part, settings.patch_model, settings.device, part == "upright"
        )
        for part in ("any", "upright")
    }
    writers["turns"] = TurnWriter(
        manifests["turns"], folder / "turns", settings.naming_model, settings.device
    )
    calibrated_on = max(round(share * CALIBRATION_OBJECTS), MIN_CALIBRATION_OBJECTS)
    done, total = 0, sum(manifest.objects for manifest in manifests.values()) + calibrated_on
    for part, manifest in manifests.items():
        for count in write_shards(writers[part], manifest, folder / part, workers):
            progress(done + count, total)
        done += manifest.objects

    at_any_roll, upright = (read_shards(folder / part, manifests[part]) for part in ("any", "upright"))
    turns = read_turns(folder / "turns", manifests["turns"])
    probes = fit_probes(at_any_roll, upright, turns, TextEmbedder(settings.text_encoder))

    encoders = PretrainedEncoders(settings.patch_model, settings.naming_model, settings.device)
    model = PictureModel(probes, encoders, settings.text_encoder)
    cues: dict[bool, list[Array]] = {False: [], True: []}
    for index in range(calibrated_on):
        for is_across, row in labelled_cues(model, index):
            cues[is_across].append(row)
        progress(done + index + 1, total)
    usual, across = (fit_cue_weights(np.array(rows)) for rows in cues.values())
    save_probes(folder / PROBES_FILE, replace(probes, cue_weights=usual, across_weights=across))
    return folder / PROBES_FILE
