"""Finding a checkpoint of either model, on disk or on the hub."""

import re
from pathlib import Path

from sofar_agent.errors import InputError

RELEASED = "qizekun/PointSO"
DEFAULT_HUB_FILE = "small.pth"

_HUB_NAME = re.compile(r"(?P<repo>\w[\w.-]*/\w[\w.-]*)(?:/(?P<file>\w[\w./-]*\.(?:pth?|safetensors)))?")
_FILE_SUFFIXES = {".pth", ".pt", ".ckpt", ".bin", ".safetensors"}


def is_safetensors(path: Path) -> bool:
    """Such a file starts with the length of its JSON header, and then that header."""
    with path.open("rb") as file:
        return path.suffix == ".safetensors" or file.read(10)[4:] == b'\0\0\0\0{"'


def checkpoint_path(source: str | Path) -> Path:
    """The local file for a path or hub name, downloaded if need be."""
    path = Path(source).expanduser()
    if path.is_file():
        return path
    name = _HUB_NAME.fullmatch(str(source))
    # A mistyped relative path has the form of a hub name, and should not be sent to the hub.
    if name is None or Path(path.parts[0]).exists() or Path(name["repo"]).suffix in _FILE_SUFFIXES:
        raise InputError(
            f"There is no checkpoint file at {source}. Check the path, or give a hub name such as {RELEASED}."
        )
    return _download(name["repo"], name["file"] or DEFAULT_HUB_FILE)


def _download(repo: str, filename: str) -> Path:
    import huggingface_hub

    try:
        cached = huggingface_hub.try_to_load_from_cache(repo, filename)
        return Path(cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(repo, filename))
    except Exception as error:  # The hub client raises its HTTP library's errors as well as its own.
        raise InputError(
            f"Could not download {filename} from {repo} ({type(error).__name__}). Check the name and the "
            "connection to huggingface.co, or fetch the file elsewhere and give its path."
        ) from error
