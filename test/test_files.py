"""Pictures and videos as people really have them."""

import struct
import subprocess

import cv2
import numpy as np
import pytest
from helpers import write_clip
from PIL import Image, ImageOps

from terrain_eye_tracker import Settings
from terrain_eye_tracker.files.ffmpeg import VideoError, every_frame_once, program
from terrain_eye_tracker.files.pictures import picture_size, pictures_in, read_picture
from terrain_eye_tracker.files.sources import open_source
from terrain_eye_tracker.files.video import VideoReader
from terrain_eye_tracker.image.frame import ImageError
from terrain_eye_tracker.simulation.frames import show, wall

FACE = show(80, 50, 30, onto=wall((160, 120)))[0]
GREY = cv2.cvtColor(FACE, cv2.COLOR_BGR2GRAY)
PHOTO = Image.fromarray(np.ascontiguousarray(FACE[..., ::-1]))


def apart(one, other):
    return cv2.absdiff(one, other).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_photo_is_turned_as_its_tag_says(tmp_path, kind, orientation):
    exif, path = Image.Exif(), tmp_path / "photo"
    exif[274] = orientation
    PHOTO.save(path, "PNG", exif=exif)
    shown = np.asarray(ImageOps.exif_transpose(Image.open(path)))[..., ::-1]
    PHOTO.save(path, kind, **{"tiffinfo": {274: orientation}} if kind == "TIFF" else {"exif": exif})
    assert apart(read_picture(path).bgr(), shown) < 3
    assert kind == "TIFF" or picture_size(path) == shown.shape[1::-1]


def test_a_folder_gives_every_picture_and_names_those_that_are_not_read(tmp_path):
    folder, elsewhere = tmp_path / "in", tmp_path / "elsewhere"
    folder.mkdir(), elsewhere.mkdir()
    for path, kind in [("a.gif", "GIF"), ("b.jfif", "JPEG"), ("c.jpg_large", "JPEG")]:
        PHOTO.save(folder / path, kind)
    PHOTO.convert("CMYK").save(elsewhere / "d.jpg")
    (folder / "link").symlink_to(elsewhere)
    (elsewhere / "back").symlink_to(folder)
    (folder / "notes.txt").write_text("BM is how a bitmap starts")
    (folder / "x.dng").write_bytes(b"II*\0")
    (folder / "y.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    *read, raw, phone = pictures_in(folder)
    assert [apart(read_picture(path).grey(), GREY) < 3 for path in read] == [True] * 4
    for path, cause in [(raw, "export it as JPEG"), (phone, "install pillow-heif|damaged")]:
        with pytest.raises(ImageError, match=cause):
            read_picture(path)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".pgm"])
def test_ten_bits_in_sixteen_keep_their_contrast(tmp_path, suffix):
    for image in (GREY, FACE)[: 1 + (suffix != ".pgm")]:
        cv2.imwrite(str(tmp_path / f"a{suffix}"), image.astype(np.uint16) * 4)
        assert apart(read_picture(tmp_path / f"a{suffix}").grey(), GREY) < 1


def test_planar_and_inverted_tiffs_are_read_or_refused(tmp_path):
    tifffile, path = pytest.importorskip("tifffile"), tmp_path / "a.tif"
    planes = np.moveaxis(FACE[..., ::-1], 2, 0).astype(np.uint16) * 257
    for pixels, options in [
        (planes, {"photometric": "rgb", "planarconfig": "separate"}),
        (~(GREY.astype(np.uint16) * 257), {"photometric": "miniswhite"}),
    ]:
        tifffile.imwrite(path, pixels, **options)
        try:
            assert apart(read_picture(path).grey(), GREY) < 1
        except ImageError as error:
            assert "Pillow" in str(error) and int(Image.__version__.split(".")[0]) < 13


def test_large_photos_are_read_up_to_the_limit(tmp_path):
    Image.new("L", (20_000, 2000)).save(tmp_path / "a.jpg")
    assert read_picture(tmp_path / "a.jpg").width == 20_000
    data = bytearray((tmp_path / "a.jpg").read_bytes())
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 9024, 12032)
    (tmp_path / "a.jpg").write_bytes(data)
    assert picture_size(tmp_path / "a.jpg") == (12032, 9024)
    struct.pack_into(">HH", data, data.index(b"\xff\xc0") + 5, 12000, 12000)
    (tmp_path / "a.jpg").write_bytes(data)
    with pytest.raises(ImageError, match="the limit is 128 megapixels"):
        read_picture(tmp_path / "a.jpg")


@pytest.fixture
def encode(tmp_path):
    """Return a function that makes a video of the face: a second, with `options` for ffmpeg."""
    cv2.imwrite(str(tmp_path / "face.png"), FACE)

    def run(name, options, inputs="-loop 1 -r 30 -t 1 -i face.png"):
        line = [program(), "-v", "error", *inputs.split(), *options.split(), name]
        subprocess.run(line, cwd=tmp_path, check=True)
        return tmp_path / name

    return run


@pytest.mark.parametrize(
    ("stored", "matrix"),
    [
        ("transpose=cclock", (0, 1, -1, 0)),
        ("hflip", (-1, 0, 0, 1)),
        ("vflip", (1, 0, 0, -1)),
        ("transpose=cclock_flip", (0, 1, 1, 0)),
        ("transpose=clock_flip", (0, -1, -1, 0)),
        ("scale=120:120,setsar=4/3", (1, 0, 0, 1)),
    ],
)
def test_a_video_comes_as_a_player_shows_it(encode, stored, matrix):
    path = encode("a.mp4", f"-vf {stored} -frames 2 -crf 10 -pix_fmt yuv420p")
    data, (a, b, c, d) = bytearray(path.read_bytes()), (part << 16 for part in matrix)
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(data)
    frame, _ = next(iter(VideoReader(str(path), grey=True)))
    assert apart(frame.grey(), GREY) < 3 and apart(frame.bgr(), FACE) < 4


def test_a_variable_rate_and_odd_sides_are_kept(encode):
    options = (
        f"-vf scale=161:121,setsar=1,select=not(between(n\\,2\\,7)) {' '.join(every_frame_once())}"
    )
    frames, stamps = zip(*VideoReader(str(encode("a.mkv", f"{options} -c:v ffv1"))), strict=True)
    assert stamps[:4] == pytest.approx([0, 1 / 30, 8 / 30, 9 / 30], abs=1e-3)
    assert len(frames) == 24 and apart(frames[0].pixels, cv2.resize(FACE, (161, 121))) < 4


@pytest.mark.parametrize("name", ["a.avi", "a.mkv", "a.mp4"])
def test_longer_sound_is_no_damage_but_a_cut_or_a_hole_is(encode, name):
    sound = "-f lavfi -i sine=duration=1.8"
    path = encode(name, f"{sound} -c:v mjpeg -q:v 2 -pix_fmt yuvj420p -movflags faststart")
    whole = path.read_bytes()
    assert len(list(VideoReader(str(path)))) == 30
    middle = len(whole) // 2
    for data in (
        whole[: len(whole) * 3 // 4],
        whole[:middle] + bytes(9000) + whole[middle + 9000 :],
    ):
        path.write_bytes(data)
        frames = []
        with pytest.raises(VideoError, match="cut off or damaged"):
            frames.extend(VideoReader(str(path)))
        assert len(frames) >= 12


def test_sound_files_of_other_kinds_are_not_called_damaged(tmp_path, encode):
    (tmp_path / "old.bag").write_bytes(b"#ROSBAG V2.0\n")
    (tmp_path / "notes.txt").write_text("Some words.\n" * 300)
    for source, cause in [
        (tmp_path / "old.bag", "a ROS 1 bag"),
        (tmp_path / "notes.txt", "not a video of a kind"),
        (encode("song.mp4", "", "-f lavfi -i sine=duration=0.1"), "holds no video"),
        (f"file://{tmp_path}/song.mp4", "addresses are not read"),
        (tmp_path, "not one series of numbered frames"),
    ]:
        with pytest.raises(VideoError, match=cause):
            open_source(str(source), None, None, 30)


@pytest.mark.parametrize("name", ["-a:%d.mov", "a.mkv", "a.avi"])
def test_a_written_video_reads_back(tmp_path, name):
    write_clip(tmp_path / name, 3)
    frames = [frame for frame, _ in VideoReader(str(tmp_path / name))]
    assert len(frames) == 3 and apart(frames[0].pixels, show(250, 200)[0]) < 3
    assert [*tmp_path.iterdir()] == [tmp_path / name]


def test_a_model_may_be_a_path(tmp_path):
    assert Settings(model=tmp_path / "mine.npz").model == f"{tmp_path}/mine.npz"
