"""`detect` and `track`, as a user runs them."""

import json
import os
import signal
import struct
import subprocess
import time

import cv2
import numpy as np
import pytest
from helpers import COMMAND, pair_in, rows, write_clip

from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.files.pictures import write_picture
from terrain_eye_tracker.files.video import VideoReader
from terrain_eye_tracker.simulation.frames import show, wall

FACE, TRUTH = show()


def with_exif_turn(image):
    """Return a JPEG stored on its side, with the tag that says to turn it clockwise."""
    data = cv2.imencode(".jpg", np.rot90(image))[1].tobytes()
    exif = b"Exif\0\0MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 0x112, 3, 1, 6, 0, 0)
    return data[:2] + b"\xff\xe1" + struct.pack(">H", len(exif) + 2) + exif + data[2:]


def test_detect_reads_photos_as_users_save_them_and_names_the_bad_one(cli, tmp_path):
    folder = tmp_path / "été photos"
    write_picture(folder / "alpha.png", cv2.cvtColor(FACE, cv2.COLOR_BGR2BGRA))
    write_picture(folder / "more" / "deep.png", FACE.astype(np.uint16) * 257)
    write_picture(folder / "wall.JPG", wall())
    (folder / "turned.jpg").write_bytes(with_exif_turn(FACE))
    (folder / "broken.jpg").write_bytes(with_exif_turn(FACE)[:3000])
    done = cli("detect", folder, "--annotate", "drawn", "--terrain", "drawn", "-j", 2, status=1)
    assert "broken.jpg: the JPEG is cut off" in done.stderr
    *faces, nobody = rows(done.stdout)
    assert [error(pair_in(row), TRUTH) < 0.05 for row in faces] == [True] * 3
    assert (nobody["file"], nobody["left_x"]) == (str(folder / "wall.JPG"), "")
    drawn = cv2.imread(str(tmp_path / "drawn" / "alpha.png"))
    assert 0 < np.count_nonzero(cv2.absdiff(drawn, FACE)) < FACE.size / 50
    assert cv2.imread(str(tmp_path / "drawn" / "more" / "deep.terrain.png")).shape[0] == 480


def test_a_files_name_stays_text_in_a_table(cli, tmp_path):
    write_picture(tmp_path / '=1+1,"a".png', FACE)
    assert rows(cli("detect", ".").stdout)[0]["file"] == './=1+1,"a".png'
    assert json.loads(cli("detect", ".", "--format", "jsonl").stdout)["file"] == '=1+1,"a".png'


def test_no_output_overwrites_an_input_and_nothing_is_written_unasked(cli, tmp_path):
    write_picture(tmp_path / "in" / "a.png", FACE)
    write_clip(tmp_path / "in" / "a.mp4", 3)
    os.link(tmp_path / "in" / "a.mp4", tmp_path / "link.csv")
    (tmp_path / "old.csv").write_text("earlier results")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for line in (
        "detect in --annotate in",
        "detect in/a.png -o in/a.png",
        "track in/a.mp4 --annotate in/../in/a.mp4",
        "track in/a.mp4 -o link.csv",
        "demo --input in/a.mp4 -o in/a.mp4",
    ):
        assert "is an input" in cli(*line.split(), status=2).stderr
    cli("track", "missing.mp4", "-o", "old.csv", status=1)
    cli("track", "in/a.mp4")
    cli("detect", "in")
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_track_writes_tables_and_video_and_finishes_the_rest_after_a_bad_file(cli, tmp_path):
    truths = write_clip(tmp_path / "à b.mp4")
    write_clip(tmp_path / "long.avi", 90)
    whole = (tmp_path / "long.avi").read_bytes()
    (tmp_path / "cut.avi").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "text.mp4").write_text("not a video")
    sources = "text.mp4", "cut.avi", "à b.mp4"
    done = cli("track", *sources, "-o", "eyes.jsonl", "--annotate", "seen", status=1)
    assert "text.mp4 is damaged" in done.stderr and "cut.avi is cut off" in done.stderr
    lines = (tmp_path / "eyes.jsonl").read_text(encoding="utf-8").splitlines()
    found = [row for row in map(json.loads, lines) if row["file"] == "à b.mp4"]
    assert max(error(pair_in(row), truth) for row, truth in zip(found, truths, strict=True)) < 0.06
    assert (found[3]["stamp"], found[3]["state"]) == (pytest.approx(0.1), "TRACKING")
    assert found[-1]["center_z_m"] == pytest.approx(0.58, abs=0.02)
    assert len(list(VideoReader(str(tmp_path / "seen" / "à b.mp4")))) == 20
    assert (
        cli("track", *sources, "-j", 1, "--format", "jsonl", status=1).stdout.splitlines() == lines
    )


def test_a_phone_video_with_rotation_and_a_variable_rate(cli, tmp_path):
    for index in range(6):
        write_picture(tmp_path / f"{index}.png", np.rot90(FACE))
    lengths = [0.04, 0.2, 0.04, 0.4, 0.04, 0.04]
    listing = "".join(f"file {index}.png\nduration {s}\n" for index, s in enumerate(lengths))
    (tmp_path / "list.txt").write_text(listing)
    try:
        line = "ffmpeg -v error -f concat -i list.txt -vsync vfr -c:v mpeg4 -q:v 2 phone.mp4"
        subprocess.run(line.split(), cwd=tmp_path, check=True)
    except FileNotFoundError:
        pytest.skip("needs ffmpeg to make the video")
    data = bytearray((tmp_path / "phone.mp4").read_bytes())
    struct.pack_into(">5i", data, data.rindex(b"tkhd") + 44, 0, 1 << 16, 0, -1 << 16, 0)
    (tmp_path / "phone.mp4").write_bytes(data)
    found = rows(cli("track", "phone.mp4").stdout)
    assert [float(row["stamp"]) for row in found[:4]] == pytest.approx([0, 0.04, 0.24, 0.28])
    assert all(error(pair_in(row), TRUTH) < 0.05 for row in found)


@pytest.mark.parametrize("signals", [[signal.SIGINT] * 2, [signal.SIGTERM]])
@pytest.mark.parametrize("sources", [["a.avi"], ["short.avi", "a.avi", "b.avi"]])
def test_a_signal_ends_it_quietly_and_leaves_readable_files(tmp_path, signals, sources):
    write_clip(tmp_path / "short.avi", 60)
    write_clip(tmp_path / "a.avi", 400)
    os.link(tmp_path / "a.avi", tmp_path / "b.avi")
    line = [*COMMAND, "track", *sources, "--annotate", "seen", "-j", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, cwd=tmp_path, start_new_session=True, **pipes) as process:
        first = [process.stdout.readline() for _ in range(5)]
        while not (tmp_path / "seen" / "a.mp4").exists():  # Its worker may start late.
            assert process.poll() is None
            time.sleep(0.01)
        time.sleep(0.05)
        for number in signals:
            os.killpg(process.pid, number)
        assert process.wait(2) == 128 + signals[0]
        assert process.stderr.read() == ""
        assert rows("".join(first) + process.stdout.read())[-1]["center_z_m"]
    assert 0 < len(list(VideoReader(str(tmp_path / "seen" / "a.mp4")))) < 400


def test_settings_from_flags_and_files(cli, tmp_path):
    write_picture(tmp_path / "a.png", FACE)
    file = tmp_path / "p.yaml"
    file.write_text("/**:\n  ros__parameters:\n    min_spacing: 3e-1\n    pan_joint: neck\n")
    assert not rows(cli("detect", "a.png", "--params-file", file).stdout)[0]["score"]
    assert rows(cli("detect", "a.png", "--params-file", file, "--min-spacing", 0.1).stdout)[0][
        "score"
    ]
    assert "from 0 to 1" in cli("detect", "a.png", "--min-score", 60, status=2).stderr
    file.write_text("tracker_node:\n  ros__parameters:\n    min_scor: 0.5\n")
    assert "mean 'min_score'" in cli("detect", "a.png", "--params-file", file, status=2).stderr
    file.write_text("min_score: 0.5\n")
    assert "ros__parameters" in cli("detect", "a.png", "--params-file", file, status=2).stderr
