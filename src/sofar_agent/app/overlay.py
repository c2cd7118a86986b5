"""A camera's picture with the robot's model and its workspace drawn over it."""

from itertools import product

import numpy as np
from PIL import Image, ImageDraw
from scipy import ndimage

from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.poses import Array
from sofar_agent.spatial.scene_graph import Workspace

MODEL_COLOUR, WORKSPACE_COLOUR = (0, 255, 90), (255, 220, 0)
TINT_SHARE = 0.2
STEP_M = 0.02
"""Where the model's depth jumps by this much, one link passes in front of another."""
NEAREST_M = 0.02


def overlaid(frame: Frame, model_depth: Array, workspace: Workspace) -> Image.Image:
    """`model_depth` is what the camera would measure of the robot, and 0 beside it."""
    color, is_robot = frame.color.copy(), model_depth > 0
    color[is_robot] = (1 - TINT_SHARE) * color[is_robot] + TINT_SHARE * np.array(MODEL_COLOUR)
    color[ndimage.morphological_gradient(model_depth, size=3) > STEP_M] = MODEL_COLOUR
    picture = Image.fromarray(color)
    pen = ImageDraw.Draw(picture)
    corners = np.array([(*xy, workspace.table_z_m) for xy in product(workspace.x_m, workspace.y_m)])
    for start, end in corners[[(0, 1), (1, 3), (3, 2), (2, 0)]]:
        pixels, depths = frame.project(np.linspace(start, end, 50))
        pen.line(pixels[depths > NEAREST_M].ravel().tolist(), WORKSPACE_COLOUR, 2)
    return picture
