"""`detect` and `track`, as a user runs them."""

import json
import os
import resource
import signal
import struct
import subprocess
import time

import cv2
import numpy as np
import pytest
from helpers import COMMAND, pair_in, rows, write_clip

from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.evaluation.sets import read_set
from terrain_eye_tracker.files.pictures import write_picture
from terrain_eye_tracker.files.video import VideoReader
from terrain_eye_tracker.parallel import in_parallel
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
    cli("track", "missing.mp4", "-o", "old.csv", "--overwrite", status=1)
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


@pytest.fixture(scope="module")
def long_clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    write_clip(folder / "short.avi", 10)
    write_clip(folder / "a.avi", 400)
    os.link(folder / "a.avi", folder / "b.avi")
    return folder


def wait_for_video(process, path):
    while not (path.exists() and path.stat().st_size):  # Its worker may start late.
        assert process.poll() is None
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("signals", "sources"),
    [
        ([signal.SIGINT] * 2, ["a.avi"]),
        ([signal.SIGHUP], ["a.avi"]),
        ([signal.SIGINT] * 2, ["short.avi", "a.avi", "b.avi"]),
        ([signal.SIGTERM], ["short.avi", "a.avi", "b.avi"]),
    ],
)
def test_a_signal_ends_it_quietly_and_leaves_readable_files(tmp_path, long_clips, signals, sources):
    sources = [long_clips / source for source in sources]
    line = [*COMMAND, "track", *sources, "--annotate", "seen", "-j", "2"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, cwd=tmp_path, start_new_session=True, **pipes) as process:
        first = [process.stdout.readline() for _ in range(5)]
        wait_for_video(process, tmp_path / "seen" / "a.mp4")
        for number in signals:
            os.killpg(process.pid, number)
        assert process.wait(20) == 128 + signals[0]
        assert process.stderr.read() == ""
        assert rows("".join(first) + process.stdout.read())[-1]["center_z_m"]
    assert 0 < len(list(VideoReader(str(tmp_path / "seen" / "a.mp4")))) < 400


def test_a_closed_pipe_does_not_cut_the_other_outputs_short(tmp_path):
    write_clip(tmp_path / "a.mp4", 12)
    line = [*COMMAND, "track", "a.mp4", "--annotate", "seen.mp4"]
    gone, pipe = os.pipe()
    os.close(gone)
    assert subprocess.run(line, cwd=tmp_path, stdout=pipe, stderr=pipe).returncode == 0
    os.close(pipe)
    assert len(list(VideoReader(str(tmp_path / "seen.mp4")))) == 12


@pytest.mark.parametrize("output", ["-o=a.csv", "--annotate=seen.mp4", "--output-bag=eyes"])
def test_a_full_disk_is_named(tmp_path, output):
    if "bag" in output:
        pytest.importorskip("rosbags", reason="needs the bags extra")
    write_clip(tmp_path / "a.mp4", 12)

    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1500, 1500))

    line = [*COMMAND, "track", "a.mp4", *output.split("=")]
    done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, preexec_fn=limit)
    assert done.returncode and "Traceback" not in done.stderr
    assert f"{line[-1]} cannot be written" in done.stderr


def die_at_three(number):
    if number == 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return number


def test_a_killed_worker_loses_only_its_own_job():
    results = in_parallel(die_at_three, range(6), 2, lambda number, cause: cause)
    assert [one if isinstance(one, int) else "killed" in one for one in results] == [
        0,
        1,
        2,
        True,
        4,
        5,
    ]
    with pytest.raises(ChildProcessError, match="killed"):
        list(in_parallel(die_at_three, [3, 4], 2))


def test_only_its_own_earlier_outputs_are_replaced_without_the_flag(cli, tmp_path):
    for name in ("talk.mov", "talk.mp4"):
        write_clip(tmp_path / "v" / name, 3)
    for name in ("y.jpg", "y.png"):
        write_picture(tmp_path / "ph" / name, FACE)
    (tmp_path / "v" / "talk.csv").write_text("frame,right_x,right_y,left_x,left_y\n0,1,2,30,2\n")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    for line in (
        "track -o v/talk.mp4 v/talk.mov",
        "track v/talk.mov -o v/talk.csv",
        "track v/talk.mov --annotate v",
        "detect ph/y.jpg --annotate ph",
    ):
        assert "--overwrite" in cli(*line.split(), status=2).stderr
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before
    for line in ("track v/talk.mov -o v/talk.csv --annotate v", "detect ph/y.jpg --annotate ph"):
        cli(*line.split(), "--overwrite")
        cli(*line.split())
    assert len(rows(cli("detect", "ph", "--annotate", "ph").stdout)) == 1


def test_detects_table_is_its_folders_labels_and_corrections_are_kept(cli, tmp_path):
    write_picture(tmp_path / "my" / "set" / "sub" / "a\rb.png", FACE)
    write_picture(tmp_path / "my" / "set" / "wall.png", wall())
    line = "detect", "my/set", "-o", "my/set/labels.csv", "--annotate", "my/set/drawn"
    cli(*line)
    cli(*line)
    face, nobody = read_set(tmp_path / "my" / "set")
    assert face.path.name == "a\rb.png" and not nobody.faces
    assert error(face.faces[0].eyes, TRUTH) < 0.05 and face.faces[0].has_head
    table = tmp_path / "my" / "set" / "labels.csv"
    table.write_bytes(corrected := table.read_bytes().replace(b'",0,', b'",1,'))
    assert "corrections" in cli(*line, status=2).stderr
    assert table.read_bytes() == corrected


def test_track_follows_numbered_frames_and_ends_with_a_plot_and_each_persons_lines(cli, tmp_path):
    for number in range(7, 12):
        write_picture(tmp_path / "$1$" / f"frame{number}.png", show(240 + 4 * number)[0])
    done = cli("track", "$1$", "--fps", 10, "--plot", "$1$/plot.png")
    found = rows(done.stdout)
    assert [float(row["head_x"]) for row in found] == pytest.approx(range(268, 288, 4), abs=3)
    assert (found[4]["stamp"], found[4]["chosen"]) == ("0.4", "1")
    assert ",".join(found[0]).startswith(
        "file,frame,stamp,state,reason,track_id,left_x,left_y,right_x,right_y,score,"
        "center_x_m,center_y_m,center_z_m,"
    )
    assert "5 frames, 0.5 s, 1 person" in done.stderr and "in view      0.5 s" in done.stderr
    assert cv2.imread(str(tmp_path / "$1$" / "plot.png")).std() > 5
    assert cli("track", "$1$", "--fps", 10).stdout == done.stdout


def test_help_shows_the_tuning_flags_apart(cli):
    own, tuning = cli("track", "--help").stdout.split("tuning:")
    assert "--plot" in own and "--min-score" not in own and "--min-score" in tuning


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
