"""Recordings made with pyrealsense2's software camera, which its ordinary pipeline then plays."""

import importlib

import numpy as np
import pytest

DEPTH_UNIT_M = 0.00025
FRAMES = 4


def has_realsense():
    try:
        return bool(importlib.import_module("pyrealsense2"))
    except ImportError:
        return False


def record(path, color, depth_m, lens, *, baseline_m=0.0, coefficients=(0, 0, 0, 0, 0), bgr=False):
    rs = pytest.importorskip("pyrealsense2", exc_type=ImportError)
    device, intrinsics = rs.software_device(), rs.intrinsics()
    intrinsics.width, intrinsics.height, intrinsics.fx, intrinsics.fy = (
        lens.width,
        lens.height,
        lens.fx,
        lens.fy,
    )
    intrinsics.ppx, intrinsics.ppy, intrinsics.model = lens.cx, lens.cy, rs.distortion.brown_conrady
    layers = (
        (rs.stream.depth, rs.format.z16, 2, np.rint(depth_m / DEPTH_UNIT_M).astype(np.uint16)),
        (
            rs.stream.color,
            rs.format.bgr8 if bgr else rs.format.rgb8,
            3,
            np.ascontiguousarray(color[..., :: 1 - 2 * bgr]),
        ),
    )
    sensors, profiles = [device.add_sensor(name) for name in ("Depth", "Color")], []
    for index, (kind, encoding, size, _) in enumerate(layers):
        stream, intrinsics.coeffs = rs.video_stream(), [float(index * value) for value in coefficients]
        stream.type, stream.fmt, stream.bpp, stream.uid, stream.fps = kind, encoding, size, index + 1, 30
        stream.width, stream.height, stream.intrinsics = lens.width, lens.height, intrinsics
        profiles.append(sensors[index].add_video_stream(stream))
    sensors[0].add_read_only_option(rs.option.depth_units, DEPTH_UNIT_M)
    extrinsics = rs.extrinsics()
    extrinsics.rotation, extrinsics.translation = np.eye(3).ravel().tolist(), [baseline_m, 0.0, 0.0]
    profiles[0].register_extrinsics_to(profiles[1], extrinsics)
    device.create_matcher(rs.matchers.default)
    recorder, sink = rs.recorder(str(path), device), rs.syncer()
    for sensor, profile in zip(sensors, profiles, strict=True):
        sensor.open(profile)
        sensor.start(sink)
    for number in range(1, FRAMES + 1):
        for sensor, profile, (_, _, size, pixels) in zip(sensors, profiles, layers, strict=True):
            frame = rs.software_video_frame()
            frame.pixels, frame.bpp, frame.stride, frame.frame_number = (
                pixels,
                size,
                size * lens.width,
                number,
            )
            frame.timestamp, frame.domain = number * 1000 / 30, rs.timestamp_domain.hardware_clock
            frame.profile, frame.depth_units = profile.as_video_stream_profile(), DEPTH_UNIT_M
            sensor.on_video_frame(frame)
    for sensor in sensors:
        sensor.stop()
        sensor.close()
    del recorder
    return path
