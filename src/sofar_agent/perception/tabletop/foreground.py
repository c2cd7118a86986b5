"""The points that stand above the table, from RGB-D frames."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import uniform_filter

from sofar_agent.spatial.camera import Frame
from sofar_agent.spatial.clouds import voxel_indices
from sofar_agent.spatial.poses import Array, unit
from sofar_agent.spatial.scene_graph import Workspace

VOXEL_M = 0.0025
TABLE_BAND_M = 0.015
"""The table is looked for this near to where the workspace says it is."""
MIN_HEIGHT_M = 0.0015
NOISY_M = 0.0003
SMOOTHING_PX = 5


@dataclass(frozen=True, eq=False)
class Cloud:
    """Three (N, 3) arrays."""

    points: Array
    colors: Array
    to_eye: Array
    """Unit vectors at the camera that saw each point, which tell a surface's outside from its inside."""

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, index: Array) -> "Cloud":
        return Cloud(self.points[index], self.colors[index], self.to_eye[index])

    @classmethod
    def joined(cls, clouds: Sequence["Cloud"]) -> "Cloud":
        """Thinned to voxels. Where clouds overlap, the earlier one is kept."""
        whole = cls(
            *(np.concatenate([getattr(c, name) for c in clouds]) for name in ("points", "colors", "to_eye"))
        )
        return whole[voxel_indices(whole.points, VOXEL_M)]


def cleaned(frame: Frame, workspace: Workspace) -> Frame:
    """The frame with its noise measured on the table, and smoothed if there is any."""
    _, noise_m = _table(frame, workspace)
    if noise_m < NOISY_M:
        return frame
    valid = (frame.depth > 0).astype(np.float32)
    depth = frame.depth.astype(float)
    weight = np.maximum(uniform_filter(valid, SMOOTHING_PX), 1e-6)
    mean = uniform_filter(depth, SMOOTHING_PX) / weight
    spread = np.sqrt(np.maximum(uniform_filter(depth**2, SMOOTHING_PX) / weight - mean**2, 0))
    # Across an outline the mean would hang in the air, and the raw value is too noisy to keep.
    frame = replace(frame, depth=np.where(spread < 3 * noise_m + 0.004, mean, 0) * valid)
    offset_m, noise_m = _table(frame, workspace)
    return replace(frame, noise_m=noise_m + abs(offset_m) / 2)


def foreground(frame: Frame, workspace: Workspace, is_robot: Callable[[Array], Array]) -> Cloud:
    offset_m, noise_m = _table(frame, workspace)
    heights = _heights(frame, 1) - workspace.table_z_m - offset_m
    raised = (frame.depth > 0) & (heights > max(MIN_HEIGHT_M, 5 * noise_m)) & (heights < workspace.height_m)
    rows, columns = np.nonzero(raised)
    points = frame.unproject(rows, columns)
    keep = np.flatnonzero(workspace.contains(points))
    keep = keep[voxel_indices(points[keep], VOXEL_M)]
    keep = keep[~is_robot(points[keep])]
    to_eye = unit(frame.camera_to_world[:3, 3] - points[keep])
    return Cloud(points[keep], frame.color[rows[keep], columns[keep]], to_eye)


def _heights(frame: Frame, stride: int) -> Array:
    lens, (x, y, z, eye) = frame.intrinsics, frame.camera_to_world[2]
    across = (x * (np.arange(0, lens.width, stride) - lens.cx) / lens.fx).astype(np.float32)
    down = (y * (np.arange(0, lens.height, stride) - lens.cy) / lens.fy + z).astype(np.float32)
    return frame.depth[::stride, ::stride] * (down[:, None] + across) + np.float32(eye)


def _table(frame: Frame, workspace: Workspace) -> tuple[float, float]:
    """How far the table seems from its stated height, and the standard deviation about that."""
    heights = (_heights(frame, 6) - workspace.table_z_m)[frame.depth[::6, ::6] > 0]
    heights = heights[np.abs(heights) < TABLE_BAND_M]
    if len(heights) < 50:
        return 0.0, 0.0
    offset = float(np.median(heights))
    return offset, 1.48 * float(np.median(np.abs(heights - offset)))
