"""Files as people have them give the same picture, or a message that names the cause."""

import json

import numpy as np
import pytest
from photo_support import LENS, save
from PIL import ExifTags, Image

from sofar_agent.errors import InputError
from sofar_agent.perception.photo import reading
from sofar_agent.perception.photo.reading import read_photo

MATRIX = [[300, 0, 159.5], [0, 300, 119.5], [0, 0, 1]]
FLAT = [value for row in MATRIX for value in row]
OURS = {"fx": 300, "fy": 300, "cx": 159.5, "cy": 119.5}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    image, depth, camera = save(tmp_path_factory.mktemp("clean"), posed=False)
    metres = np.load(depth)
    metres[100:110, 50:90] = 0
    np.save(depth, metres)
    return image, depth, camera


def stored(path, values):
    np.save(path, values) if path.suffix == ".npy" else Image.fromarray(values).save(path)
    return path


def millimetres(metres):
    return np.rint(1000 * metres).astype(np.uint16)


@pytest.mark.parametrize(
    ("name", "convert"),
    [
        ("d.png", millimetres),
        ("d.png", lambda d: np.where(d > 0, millimetres(d), 65535).astype(np.uint16)),
        ("d.npy", millimetres),
        ("d.npy", lambda d: np.where(d > 0, d, np.nan).astype(">f8")),
        ("d.npy", lambda d: np.where(d > 0, d, np.inf)[..., None]),
        ("d.tiff", lambda d: d),
    ],
)
def test_depth_in_any_usual_form_is_the_same(files, tmp_path, name, convert):
    metres = np.load(files[1])
    photo = read_photo(files[0], stored(tmp_path / name, convert(metres)), files[2])
    np.testing.assert_allclose(photo.depth, metres, atol=0.0006)


@pytest.mark.parametrize(
    ("name", "convert", "cause"),
    [
        ("d.png", lambda d: (d * 50).astype(np.uint8), "8-bit"),
        ("d.png", lambda d: np.dstack([(d * 50).astype(np.uint8)] * 3), "8-bit"),
        ("d.npy", lambda d: d[::2, ::2], "sizes differ.*160x120.*320x240"),
        ("d.npy", lambda d: d.T, "turned"),
        ("d.npy", lambda d: 1000 * d, "units.*ambiguous"),
        ("d.npy", lambda d: (50 * d).astype(np.int32), "units.*ambiguous"),
        ("d.npy", lambda d: -d, "no positive depth"),
        ("d.npy", lambda d: np.dstack([d] * 3), "one number for each pixel"),
        ("d.npy", lambda d: np.array([{"a": 1}]), "array of numbers"),
    ],
)
def test_unusable_depth_names_its_fault(files, tmp_path, name, convert, cause):
    with pytest.raises(InputError, match=cause):
        read_photo(files[0], stored(tmp_path / name, convert(np.load(files[1]))), files[2])


def test_a_stated_unit_settles_ambiguous_depth(files, tmp_path):
    (camera := tmp_path / "c.json").write_text(json.dumps(OURS | {"depth_unit_m": 0.001}))
    photo = read_photo(files[0], stored(tmp_path / "d.npy", 1000 * np.load(files[1])), camera)
    np.testing.assert_allclose(photo.depth, np.load(files[1]), atol=1e-5)
    with pytest.raises(InputError, match="depth_unit_m"):
        read_photo(files[0], files[1], camera)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.json", "\ufeff" + json.dumps(OURS)),
        ("c.yaml", "fx: 3e2\r\nfy: 300\r\ncx: 159.5\r\ncy: 119.5\r\n"),
        ("c.json", json.dumps(MATRIX)),
        ("c.json", json.dumps(np.transpose(MATRIX).tolist())),
        ("c.txt", "# K\n300 0 159.5\n0 300 119.5\n0 0 1\n"),
        ("c.csv", "300,0,159.5\r\n0,300,119.5\r\n0,0,1"),
        ("c.yaml", f"image_width: 320\nimage_height: 240\ncamera_matrix:\n  rows: 3\n  data: {FLAT}\n"),
        ("c.yaml", f"header:\n  seq: 4\nheight: 240\nwidth: 320\nD: [0, 0]\nK: {FLAT}\n---\n"),
    ],
)
def test_intrinsics_in_any_usual_form_are_the_same(files, tmp_path, name, text):
    (tmp_path / name).write_bytes(text.encode())
    assert read_photo(*files[:2], tmp_path / name).intrinsics == LENS


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (OURS | {"width": 640, "height": 480}, "size 640x480, not 320x240"),
        (OURS | {"cx": 319.5, "cy": 239.5}, "do not fit a picture of size 320x240"),
        (OURS | {"fx": 4.2, "fy": 4.2}, "in pixels"),
        (OURS | {"camera_to_wrld": []}, "camera_to_world"),
        (OURS | {"camera_to_world": (2 * np.eye(4)).tolist()}, "rigid"),
        ([[1, 2], [3]], "3x3"),
    ],
)
def test_an_unusable_camera_file_names_its_fault(files, tmp_path, content, cause):
    (tmp_path / "c.json").write_text(json.dumps(content))
    with pytest.raises(InputError, match=cause):
        read_photo(*files[:2], tmp_path / "c.json")


def test_a_jpeg_is_turned_by_exif_and_gives_its_focal_length(files, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.FocalLengthIn35mmFilm] = 50
    with Image.open(files[0]) as picture:
        picture.transpose(Image.ROTATE_90).save(tmp_path / "p.jpg", exif=exif, quality=95)
    photo, plain = read_photo(tmp_path / "p.jpg", files[1]), read_photo(*files[:2])
    assert np.abs(photo.color.astype(int) - plain.color).mean() < 3
    assert (photo.intrinsics.fx, plain.intrinsics.fx) == pytest.approx((462.2, 258.8), abs=0.1)
    assert "EXIF" in photo.notes[0] and "28 mm" in plain.notes[0]


@pytest.mark.parametrize("mode", ["RGBA", "L", "LA", "P"])
def test_other_colour_modes_are_read(files, tmp_path, mode):
    with Image.open(files[0]) as picture:
        (other := picture.convert(mode)).save(tmp_path / "p.png")
    np.testing.assert_array_equal(read_photo(tmp_path / "p.png").color, other.convert("RGB"))


def test_a_large_picture_is_scaled_with_its_depth_and_lens(files, monkeypatch):
    monkeypatch.setattr(reading, "WORKING_PX", 160)
    photo = read_photo(*files)
    assert (photo.depth.shape, photo.intrinsics.fx, photo.file_scale) == ((120, 160), 150, 2)
    assert np.isin(photo.depth, np.load(files[1])).all()


def test_a_picture_that_is_too_large_or_damaged_is_refused(files, tmp_path):
    Image.new("1", (9000, 8000)).save(tmp_path / "huge.png")
    (tmp_path / "cut.png").write_bytes(files[0].read_bytes()[:300])
    for name, cause in (("huge.png", "64 million pixels"), ("cut.png", "damaged"), ("no.png", "not exist")):
        with pytest.raises(InputError, match=cause):
            read_photo(tmp_path / name)
