"""One way to load either orientation model."""

from pathlib import Path

from sofar_agent.errors import InputError
from sofar_agent.perception.models.hub import resolve_device
from sofar_agent.perception.models.sharing import loaded_once
from sofar_agent.perception.orientation.checkpoint_file import checkpoint_path, is_safetensors
from sofar_agent.perception.orientation.protocol import OrientationModel
from sofar_agent.perception.orientation.text import DEFAULT_TEXT_ENCODER


def load_orientation_model(
    checkpoint: str | Path | None = None,
    *,
    device: str = "auto",
    text_encoder: str = DEFAULT_TEXT_ENCODER,
    raw: bool = False,
) -> OrientationModel:
    """The shipped model, or the one at a path or hub name (`owner/repo/file`). The file tells its kind.

    `text_encoder` is fetched only when the scorer meets words that it was not trained on. The same arguments
    give the same object until the file changes, so do not alter or train it.
    """
    from sofar_agent.perception.orientation.scorer.checkpoint import SHIPPED

    resolve_device(device)  # A bad device is refused before any download.
    if checkpoint is None and not SHIPPED.is_file():
        raise InputError(f"The shipped orientation model is missing from {SHIPPED}. Reinstall sofar-agent.")
    path = SHIPPED if checkpoint is None else checkpoint_path(checkpoint)
    return _load(str(path), device, text_encoder, raw)


@loaded_once
def _load(file: str, device: str, text_encoder: str, raw: bool) -> OrientationModel:
    from sofar_agent.perception.orientation.scorer.checkpoint import load_scorer
    from sofar_agent.perception.orientation.scorer.model import ScorerModel

    if is_safetensors(Path(file)):
        return ScorerModel(load_scorer(Path(file)), device=device, text_encoder=text_encoder, raw=raw)

    from sofar_agent.perception.orientation.pointso.model import PointSO

    return PointSO.load(file, device=device, raw=raw)
