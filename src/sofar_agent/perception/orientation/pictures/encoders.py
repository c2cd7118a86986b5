"""The pretrained models that the probes read from. Each view is encoded once."""

from collections.abc import Hashable, Sequence

import numpy as np
from cachetools import LRUCache

from sofar_agent.perception.models.sharing import computed_once, picture_key
from sofar_agent.perception.naming.siglip_detector import load_vectors
from sofar_agent.perception.orientation.pictures.cutouts import View
from sofar_agent.spatial.poses import Array, unit

KEPT_VIEWS = 128


class PretrainedEncoders:
    """DINOv2 for patches. SigLIP for whole views, since it can tell print from print upside down."""

    def __init__(self, patch_model: str, naming_model: str, device: str) -> None:
        self._patch_model, self._naming_model, self._device = patch_model, naming_model, device
        self._features: LRUCache[Hashable, Array] = LRUCache(KEPT_VIEWS)

    def patches(self, views: Sequence[View]) -> Array:
        return np.array(computed_once(self._features, views, self._encode, _key))

    def wholes(self, views: Sequence[View]) -> Array | None:
        vectors = load_vectors(self._naming_model, self._device)
        return unit(vectors.of_pictures([view.picture for view in views])) if vectors.is_default else None

    def _encode(self, views: list[View]) -> Array:
        from sofar_agent.perception.models.dino import load_dino  # It brings in torch.

        encoder = load_dino(self._patch_model, self._device)
        return encoder.features([view.picture for view in views], [view.patches for view in views])


def _key(view: View) -> Hashable:
    return picture_key(view.picture), view.patches.tobytes()
