"""The two names of the real package that the bridge uses."""

from pathlib import Path

ASSET_DIR = Path("data")


def format_path(path):
    return path.format(PACKAGE_ASSET_DIR=Path(__file__).parent)
