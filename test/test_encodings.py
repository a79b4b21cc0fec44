import array
import struct
import zlib
from contextlib import suppress
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from helpers import track
from hypothesis import given
from hypothesis import strategies as st
from images import ENCODINGS, encode

from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.image.encodings import (
    depth_from_compressed,
    depth_from_image,
    frame_from_compressed,
    frame_from_image,
)
from terrain_eye_tracker.image.frame import Frame, ImageError
from terrain_eye_tracker.simulation.frames import show, wall

FACE = show(160, 100, onto=wall((321, 241)))[0]


@pytest.mark.parametrize("padding", [0, 3, 64])
@pytest.mark.parametrize("spelling", ENCODINGS)
def test_every_encoding_gives_the_same_eyes(spelling, padding):
    frame = frame_from_image(encode(FACE, spelling, padding))
    difference = cv2.absdiff(frame.grey(), cv2.cvtColor(FACE, cv2.COLOR_BGR2GRAY))
    assert difference.mean() < (2 if "bayer" in spelling else 0.6)
    assert frame.bgr().shape == FACE.shape
    assert error(track([frame] * 3)[-1].eyes, track([FACE] * 3)[-1].eyes) < 0.015


@pytest.mark.parametrize("order", ["rggb", "bggr", "gbrg", "grbg"])
def test_bayer_orders_keep_red_and_blue_apart(order):
    red = np.full((8, 8, 3), (0, 0, 200), np.uint8)
    assert (frame_from_image(encode(red, f"bayer_{order}8")).bgr() == red).all()


def test_a_planar_step_that_counts_the_colour_planes():
    message = encode(FACE[:240, :320], "nv12")
    expected, message.step = frame_from_image(message).grey(), 480
    assert (frame_from_image(message).grey() == expected).all()


@given(
    st.sampled_from(ENCODINGS), *[st.integers(0, 12)] * 2, st.integers(0, 80), st.integers(0, 900)
)
def test_any_header_gives_a_frame_or_a_clear_error(spelling, width, height, step, size):
    fields = {"width": width, "height": height, "step": step, "data": bytes(size)}
    message = SimpleNamespace(encoding=spelling.split()[0], is_bigendian=0, **fields)
    with suppress(ImageError):
        frame = frame_from_image(message)
        assert frame.grey().shape == (height, width)
        assert frame.sample(np.array([[1.0, 0, -30], [0, 1, 40]]), (5, 4)).shape == (4, 5)


def compressed(data, kind="jpeg"):
    return frame_from_compressed(SimpleNamespace(format=kind, data=data))


@pytest.mark.parametrize("suffix", [".jpg", ".png"])
def test_compressed_images_are_read_whole_or_refused(suffix):
    data = cv2.imencode(suffix, FACE)[1].tobytes()
    assert error(track([compressed(data + bytes(9))])[0].eyes, track([FACE])[0].eyes) < 0.015
    for length in (12, 30, 200, len(data) // 2, len(data) - 40):
        with pytest.raises(ImageError, match="cut off"):
            compressed(data[:length])


def test_huge_depth_and_foreign_data_are_refused_before_decoding():
    jpeg, png = (bytearray(cv2.imencode(suffix, FACE)[1]) for suffix in (".jpg", ".png"))
    struct.pack_into(">HH", jpeg, jpeg.index(b"\xff\xc0") + 5, 30000, 30000)
    struct.pack_into(">II", png, 16, 30000, 30000)
    struct.pack_into(">I", png, 29, zlib.crc32(png[12:29]))
    webp = bytearray(cv2.imencode(".webp", FACE, [cv2.IMWRITE_WEBP_QUALITY, 101])[1])
    struct.pack_into("<I", webp, 21, 8999 | 8999 << 14)
    for data, kind, cause in [
        (webp, "webp", "9000x9000; the limit is 8K"),
        (jpeg, "jpeg", "8K"),
        (png, "png", "8K"),
        (png, "16UC1; compressedDepth", "depth"),
        (b"", "jpeg", "empty"),
        (b"text", "jpeg", "not a picture"),
    ]:
        with pytest.raises(ImageError, match=cause):
            compressed(data, kind)


def test_compressed_colour_is_there_for_an_overlay():
    frame = compressed(cv2.imencode(".png", FACE)[1].tobytes(), "png")
    assert frame.pixels.ndim == 2 and np.array_equal(frame.bgr(), FACE)


@given(st.integers(0, 240), st.integers(0, 320), st.sampled_from(["pixel", "row", "column"]))
def test_hot_pixels_do_not_darken_a_ten_bit_frame(y, x, kind):
    clean = FACE[..., 1].astype(np.uint16) * 4
    hot, y, x = clean.copy(), y - y % 5, x - x % 5  # Where the brightness is sampled.
    hot[{"pixel": np.s_[y, x], "row": np.s_[y], "column": np.s_[:, x]}[kind]] = 65535
    assert np.array_equal(Frame(hot).grey()[hot == clean], Frame(clean).grey()[hot == clean])


@pytest.mark.parametrize(("encoding", "kind"), [("16UC1", ">u2"), ("32FC1", "<f4")])
def test_depth_is_read_with_any_step_and_byte_order(encoding, kind):
    padded = np.arange(24).reshape(4, 6).astype(kind)
    fields = {"width": 5, "height": 4, "step": padded.strides[0], "data": padded.tobytes()}
    message = SimpleNamespace(encoding=encoding, is_bigendian=kind[0] == ">", **fields)
    depth = depth_from_image(message)
    assert depth.dtype == np.dtype(kind[1:]) and np.array_equal(depth, padded[:, :5])
    with pytest.raises(ImageError, match="not a depth image"):
        depth_from_image(encode(FACE, "mono8"))


def test_compressed_depth_is_read_in_its_own_unit():
    png = cv2.imencode(".png", np.array([[0, 1500]], np.uint16))[1].tobytes()
    data = struct.pack("<iff", 0, 3000, -500) + png
    for encoding, depth in (("16UC1", 1500), ("32FC1", 1.5)):
        message = SimpleNamespace(format=f"{encoding}; compressedDepth png", data=data)
        assert depth_from_compressed(message).tolist() == [[0, depth]]


def over_the_wire(fields):
    serialization = pytest.importorskip("rclpy.serialization")
    from sensor_msgs.msg import Image

    from terrain_eye_tracker.ros.topics.wire import read_image

    message = Image(**vars(fields) | {"data": array.array("B", fields.data)})
    message.header.frame_id, message.header.stamp.sec = "é" * (fields.step % 5), -3
    return message, read_image(serialization.serialize_message(message), False)


@pytest.mark.parametrize("padding", range(5))
def test_serialised_images_read_as_rclpy_wrote_them(padding):
    message, raw = over_the_wire(encode(FACE, "mono16 big", padding))
    assert raw[:-1] == tuple(getattr(message, name) for name in raw._fields[:-1])
    assert raw.data == message.data


@pytest.mark.parametrize("padding", [0, 3])
@pytest.mark.parametrize("spelling", ENCODINGS)
def test_cv_bridge_gives_the_same_pixels(spelling, padding):
    pytest.importorskip("cv_bridge", reason="cv_bridge is not installed here")
    from terrain_eye_tracker.ros.topics.conversion import _bridge, to_frame

    _, raw = over_the_wire(encode(FACE, spelling, padding))
    ours = frame_from_image(raw).pixels
    assert np.array_equal(to_frame(raw).pixels, ours)
    if spelling in ("mono8", "mono16", "rgb8", "bgra8", "yuv422", "bayer_rggb8") and not padding:
        assert np.array_equal(_bridge()(raw), ours)
