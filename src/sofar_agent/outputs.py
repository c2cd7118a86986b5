"""Telling our own files from the user's, so that a command replaces only what it wrote."""

import io
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from sofar_agent.errors import InputError
from sofar_agent.files import make_folder, write_whole

if TYPE_CHECKING:
    from PIL import Image

SIGNATURE = "Written by SoFar"
"""In the header of a file that has no other way to show that it is ours."""
HEADER_BYTES = 256
MAX_JSON_BYTES = 2**28


def refuse_to_replace(folder: Path, names: Iterable[str]) -> None:
    """Raise InputError if anything of these names is in the folder. Give the names that are not ours."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, so it cannot be the output folder. Choose another --out.")
    for name in names:
        path = folder / name
        is_empty_folder = path.is_dir() and not any(path.iterdir())
        if os.path.lexists(path) and not is_empty_folder:
            raise InputError(
                f"{path} is in the way, and this command did not write it. Move it, or choose another place."
            )


def is_json_with(path: Path, *keys: str) -> bool:
    """Whether a file holds a JSON object with all these keys, as one of our formats does."""
    try:
        if not path.is_file() or path.stat().st_size > MAX_JSON_BYTES:
            return False
        content = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(content, dict) and content.keys() >= set(keys)


def is_signed(path: Path) -> bool:
    """Whether a file has `SIGNATURE` in its header."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return SIGNATURE.encode() in file.read(HEADER_BYTES)


def refuse_unless_signed(path: Path) -> None:
    """Raise InputError if there is a file at the path, and it lacks our signature."""
    if not is_signed(path):
        refuse_to_replace(path.parent, [path.name])


def write_picture(path: Path, picture: "Image.Image") -> None:
    """Write a signed PNG or JPEG, as the path's suffix says. It replaces only another such one."""
    from PIL.PngImagePlugin import PngInfo

    refuse_unless_signed(path)
    header, encoded = PngInfo(), io.BytesIO()
    if path.suffix.lower() in (".jpg", ".jpeg"):
        picture.save(encoded, "JPEG", comment=SIGNATURE)
    else:
        header.add_text("Comment", SIGNATURE)
        picture.save(encoded, "PNG", pnginfo=header)
    make_folder(path.parent)
    write_whole(path, encoded.getvalue())


def write_once(path: Path, content: bytes) -> None:
    """Write a file that is the same every time. Any other file of that name is the user's."""
    if not (path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content):
        refuse_to_replace(path.parent, [path.name])
        write_whole(path, content)
