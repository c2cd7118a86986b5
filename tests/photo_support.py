"""Pictures of coloured boxes with exact depth, and stand-ins for the models that go by colour."""

import json
from dataclasses import asdict

import numpy as np
from PIL import Image
from scipy import ndimage

from sofar_agent.spatial.camera import Intrinsics
from sofar_agent.spatial.directions import Direction
from sofar_agent.spatial.poses import UP, look_at

LENS = Intrinsics(320, 240, 300.0, 300.0, 159.5, 119.5)
EYE = look_at((0.7, 0, 1.3), (0, 0, 0.7))
"""The viewer's right is +y."""
COLOURS = {
    "can": (220, 30, 30),
    "box": (30, 30, 220),
    "sponge": (30, 200, 30),
    "card": (240, 240, 20),
    "handle": (10, 10, 10),
    "drawer": (200, 30, 200),
    "table": (150, 110, 70),
    "floor": (120, 130, 140),
    "wall": (235, 235, 235),
}


def block(name, x, y, size, z=0.7):
    half = np.array([size[0] / 2, size[1] / 2, 0])
    return name, np.array([x, y, z]) - half, np.array([x, y, z + size[2]]) + half


FLOOR, WALL = block("floor", 0, 0, (8, 8, 0.1), -0.1), block("wall", -1.5, 0, (0.1, 8, 3), 0)
TABLE = block("table", 0, 0, (0.6, 0.8, 0.04), 0.66)
DESK = [
    FLOOR,
    TABLE,
    block("can", 0.1, -0.25, (0.05, 0.05, 0.08)),
    block("can", -0.1, -0.05, (0.05, 0.05, 0.14)),
    block("can", 0.0, 0.28, (0.05, 0.05, 0.1)),
    block("box", 0.12, 0.1, (0.12, 0.1, 0.05)),
]


def shoot(blocks, eye=EYE, distortion=None):
    """Colour, and depth in metres with 0 where nothing is hit."""
    rays = LENS.rays(*np.indices((LENS.height, LENS.width))[::-1])
    if distortion:
        rays[..., :2] = distortion.undistort(rays[..., :2])
    rays = rays @ eye[:3, :3].T + 1e-12
    color, depth = np.zeros(rays.shape, np.uint8), np.full(rays.shape[:2], np.inf)
    for name, low, high in blocks:
        near, far = np.sort([(low - eye[:3, 3]) / rays, (high - eye[:3, 3]) / rays], axis=0)
        enter = near.max(axis=-1)
        hit = (enter < far.min(axis=-1)) & (enter > 0) & (enter < depth)
        color[hit], depth[hit] = COLOURS[name], enter[hit]
    return color, np.where(np.isfinite(depth), depth, 0).astype(np.float32)


def save(folder, blocks=DESK, eye=EYE, *, posed=True):
    color, depth = shoot(blocks, eye)
    files = folder / "color.png", folder / "depth.npy", folder / "camera.json"
    Image.fromarray(color).save(files[0])
    np.save(files[1], depth)
    files[2].write_text(json.dumps(asdict(LENS) | ({"camera_to_world": eye.tolist()} if posed else {})))
    return files


class ColourDetector:
    def score(self, phrases, proposals, marked):
        chances = np.full((len(phrases), len(proposals)), 1e-4)
        for column, proposal in enumerate(proposals):
            columns, rows = np.rint(proposal.frame.project(proposal.points)[0]).astype(int).T
            for row, phrase in enumerate(phrases):
                if (
                    np.mean(np.all(proposal.frame.color[rows, columns] == COLOURS.get(phrase, -1), axis=1))
                    > 0.6
                ):
                    chances[row, column] = 0.99
        return chances


class ColourSam:
    """Its mask is the patch of one colour under a point, or under the middle of a box."""

    def __init__(self):
        self.encoded = 0

    def encode(self, picture, size_px):
        self.encoded += 1
        scale, side = size_px / 4 / max(picture.size), size_px // 4
        small = picture.resize((round(picture.width * scale), round(picture.height * scale)), Image.NEAREST)
        pixels, labels = np.asarray(small), np.zeros((side, side), int)
        for index, colour in enumerate(COLOURS.values()):
            patches = ndimage.label(np.all(pixels == colour, axis=-1))[0]
            labels[: small.height, : small.width] += np.where(patches, patches + 1000 * index, 0)
        return labels

    def decode(self, labels, prompts):
        columns, rows = (prompts.reshape(len(prompts), -1, 2).mean(axis=1) / 4).astype(int).T
        masks = (labels == labels[rows, columns, None, None]) & (labels > 0)
        return np.where(masks, 5, -5).astype(np.float32)[:, None], np.ones((len(prompts), 1))


class Upwards:
    def predict(self, points, phrases, *, colors=None, name=None):
        return [Direction(UP, 0.9, phrase == "top") for phrase in phrases]
