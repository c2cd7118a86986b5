"""Bags of each format, written with rosbags from messages given as dictionaries."""

import io

import numpy as np
import pytest
from PIL import Image

from sofar_agent.spatial.poses import quat_xyzw

FORMATS = ("ros1.bag", "sqlite", "mcap")
START_S = 1000


def header(time_s, frame):
    sec, nanosec = divmod(round(1e9 * time_s), 10**9)
    return {"stamp": {"sec": sec, "nanosec": nanosec}, "frame_id": frame}


def image(pixels, encoding, frame="eye", time_s=START_S, *, padding=0):
    """`pixels` are RGB or depth, in the byte order that the message is to have."""
    rows = np.ascontiguousarray(pixels[..., ::-1] if encoding == "bgr8" else pixels).reshape(len(pixels), -1)
    data = np.pad(rows.view(np.uint8), ((0, 0), (0, padding)))
    return "sensor_msgs/msg/Image", {
        "header": header(time_s, frame),
        "height": pixels.shape[0],
        "width": pixels.shape[1],
        "encoding": encoding,
        "is_bigendian": int(pixels.dtype.byteorder == ">"),
        "step": data.shape[1],
        "data": data.ravel(),
    }


def compressed(pixels, form, frame="eye", time_s=START_S, *, prefix=b""):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG" if "jpeg" in form else "PNG", quality=95)
    data = np.frombuffer(prefix + file.getvalue(), np.uint8)
    return "sensor_msgs/msg/CompressedImage", {"header": header(time_s, frame), "format": form, "data": data}


def info(lens, frame="eye", time_s=START_S, *, distortion=(0, 0, 0, 0, 0)):
    matrix = np.array([[lens.fx, 0, lens.cx], [0, lens.fy, lens.cy], [0, 0, 1]])
    return "sensor_msgs/msg/CameraInfo", {
        "header": header(time_s, frame),
        "height": lens.height,
        "width": lens.width,
        "distortion_model": "plumb_bob",
        "d": np.array(distortion, float),
        "k": matrix.ravel(),
        "r": np.eye(3).ravel(),
        "p": np.pad(matrix, ((0, 0), (0, 1))).ravel(),
        "binning_x": 0,
        "binning_y": 0,
        "roi": {"x_offset": 0, "y_offset": 0, "height": 0, "width": 0, "do_rectify": False},
    }


def transforms(*edges, time_s=START_S):
    """Each edge is a parent, a child, and the child's pose in the parent."""
    return "tf2_msgs/msg/TFMessage", {
        "transforms": [
            {
                "header": header(time_s, parent),
                "child_frame_id": child,
                "transform": {
                    "translation": dict(zip("xyz", pose[:3, 3].tolist(), strict=True)),
                    "rotation": dict(zip("xyzw", quat_xyzw(pose).tolist(), strict=True)),
                },
            }
            for parent, child, pose in edges
        ]
    }


def write_bag(path, messages):
    """`messages` are pairs of a topic and what a function above gives. The path's name chooses the format."""
    pytest.importorskip("rosbags")
    from rosbags import rosbag1, rosbag2, typesys

    is_ros1 = path.suffix == ".bag"
    store = typesys.get_typestore(typesys.Stores.ROS1_NOETIC if is_ros1 else typesys.Stores.LATEST)
    storage = rosbag2.StoragePlugin.MCAP if "mcap" in path.name else rosbag2.StoragePlugin.SQLITE3
    serialize, lines = store.serialize_ros1 if is_ros1 else store.serialize_cdr, {}
    with (
        rosbag1.Writer(path) if is_ros1 else rosbag2.Writer(path, version=9, storage_plugin=storage) as writer
    ):
        for topic, (kind, values) in messages:
            if topic not in lines:
                lines[topic] = writer.add_connection(topic, kind, typestore=store)
            stamp = values.get("transforms", [values])[0]["header"]["stamp"]
            raw = serialize(_typed(store, kind, values), kind)
            writer.write(lines[topic], stamp["sec"] * 10**9 + stamp["nanosec"], raw)
    return path


def _typed(store, kind, values):
    fields = {}
    for name, (_, detail) in store.fielddefs[kind][1]:
        value = values.get(name.lower(), 0)
        if isinstance(value, dict):
            value = _typed(store, detail, value)
        elif isinstance(value, list):
            value = [_typed(store, detail[0][1], member) for member in value]
        fields[name] = value
    return store.types[kind](**fields)
