"""Metric depth from colour alone, by Depth Anything through `transformers`."""

import numpy as np
from PIL import Image

from sofar_agent.errors import InputError
from sofar_agent.perception.models.sharing import inference, load_with_processor
from sofar_agent.spatial.poses import Array

SETTING = "SOFAR_DEPTH_MODEL"
CLASSES = ("DepthAnythingForDepthEstimation", "DPTImageProcessorPil")


def estimate_depth(source: str, device: str, color: Array) -> Array:
    """(H, W) metres."""
    model, processor = load_with_processor(source, device, CLASSES, SETTING)
    if model.config.depth_estimation_type != "metric":
        raise InputError(
            f"{source} gives relative depth, which has no lengths. Set {SETTING} to a metric model, such as "
            "depth-anything/Depth-Anything-V2-Metric-Indoor-Small-hf."
        )
    pixels = processor(Image.fromarray(color), return_tensors="pt")
    with inference():
        metres = model(**pixels.to(model.device)).predicted_depth[0].cpu().numpy()
    return np.array(Image.fromarray(metres).resize(color.shape[1::-1], Image.Resampling.BILINEAR))
