"""Label files, the scoring rules and `evaluate`."""

import math

import cv2
import numpy as np
import pytest
from helpers import write_clip

from terrain_eye_tracker import (
    Eye,
    EyePair,
    Face,
    Gaze,
    Head,
    Person,
    Reason,
    Settings,
    State,
    TrackResult,
)
from terrain_eye_tracker.evaluation.blinks import counted_at, score_counts
from terrain_eye_tracker.evaluation.eyes import EyeCase, summarise_gaze, summarise_lids
from terrain_eye_tracker.evaluation.heads import HeadCase, summarise_heads
from terrain_eye_tracker.evaluation.labels import LabelError, Labelled, read_eye_file, read_labels
from terrain_eye_tracker.evaluation.scoring import CrowdScore, picture_errors, score_clip
from terrain_eye_tracker.evaluation.sets import read_set
from terrain_eye_tracker.evaluation.tracks import Box, score_track
from terrain_eye_tracker.files.pictures import write_picture
from terrain_eye_tracker.simulation.frames import show, wall

HEADER = "file,right_x,right_y,left_x,left_y"


def face(eyes, **more):
    return Labelled(eyes.left, eyes.right, **more)


def pair(x, y=0.0, spacing=40):
    return EyePair((x + spacing, y), (x, y))


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER}\né.png,1.5,2,41.5,2\n",
        f"\ufeff{HEADER}\r\né.png,1.5,2,41.5,2\r\n,,,,\r\n",
        "My labels;;;;\n\nFile;Right X;right_y;left_x;left_y\né.png;1,5;2;41,5;2",
        'left_x\tleft_y\tright_x\tright_y\tfile\t\n 41.5 \t2\t1.5\t2\t"é.png"\t\n',
        f"{HEADER}\né.png,1.5,2,41.5,2\nnobody.png,,,,\n",
        f"{HEADER},yaw,pitch\né.png,1.5,2,41.5,2,\u22125,NA\nnobody.png,NA,NA,nan,nan,,\n",
    ],
)
def test_spreadsheet_labels_read_like_clean_ones(tmp_path, text):
    (tmp_path / "labels.csv").write_bytes(text.encode())
    faces = read_labels(tmp_path / "labels.csv", "file")
    assert {name: [face.eyes for face in some] for name, some in faces.items() if some} == {
        "é.png": [pair(1.5, 2)]
    }


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (f"{HEADER}\na.png,1,2,x,4".encode(), "line 2: left_x must be a number"),
        (f"{HEADER}\na.png,1,5,2,41,5,2".encode(), "line 2: more cells"),
        (f"{HEADER}\né.png,1,2,3,4".encode("cp1252"), "UTF-8"),
        (f'{HEADER}\na.png,"1,202",2,3,4'.encode(), "thousands or decimals"),
        (b"file,x,y\n", "no header"),
    ],
)
def test_unusable_labels_name_the_cause(tmp_path, data, cause):
    (tmp_path / "labels.csv").write_bytes(data)
    with pytest.raises(LabelError, match=cause):
        read_labels(tmp_path / "labels.csv", "file")


def test_eye_files_are_read_by_their_header(tmp_path):
    path = tmp_path / "a.eye"
    for text in ("#LX\tLY\tRX\tRY\r\n41\t2\t1\t2\r\n\r\n", "#RX RY LX LY\n1 2 41 2"):
        path.write_text(text)
        assert read_eye_file(path).eyes == pair(1, 2)
    for text, cause in [("41 2 1 2", "#LX LY"), ("#LX LY RX RY\nnan 2 1 2", "left_x must be")]:
        path.write_text(text)
        with pytest.raises(LabelError, match=cause):
            read_eye_file(path)


def test_the_median_offset_is_removed_up_to_a_pixel_and_no_answer_is_a_miss():
    assert picture_errors([pair(0.7), pair(0.7), None], [pair(0)] * 3) == pytest.approx(
        [0, 0, math.inf]
    )
    assert picture_errors([pair(3)], [pair(0)]) == pytest.approx([2 / 40])


def test_a_crowd_counts_found_false_and_mixed_pairs():
    score, faces = CrowdScore(), [face(pair(0)), face(pair(80)), face(pair(300, spacing=10))]
    assert score.add([pair(1), pair(40), pair(300, spacing=10)], faces) == [pair(40)]
    assert score == CrowdScore(faces=2, found=1, mixed_pairs=1)


def test_clip_frames_count_by_the_rules():
    labels = {str(frame): [face(pair(0)), face(pair(200, spacing=30))] for frame in range(12)}
    labels["4"][0] = face(pair(0), openness=0.1)
    tracked = [pair(0)] * 8 + [None, pair(200, spacing=30), None, pair(500)]
    score = score_clip(tracked, labels, fps=15)
    assert list(score.errors) == [3, 7, 8, 9, 10, 11]
    assert [score.errors[frame] for frame in (7, 8, 9)] == [0, math.inf, 0]
    assert (score.wrong_locks, score.locked) == ([11], 10)


def head(yaw=0.0, pitch=0.0, roll=0.0):
    return Head((0, 0), 40, yaw, pitch, roll, (0, 0, 1))


def seen(x, track_id=1, blinks=0):
    person = Person(track_id, State.COASTING, Reason.BLINK, pair(x, 50), head(), blinks=blinks)
    return TrackResult(person.state, person.reason, person.eyes, track_id, (person,))


def test_heads_and_single_eyes_are_read(tmp_path):
    (tmp_path / "labels.csv").write_text(
        f"{HEADER},head_x,head_y,head_size,yaw,pitch,roll,gaze_yaw,gaze_pitch,left_openness\n"
        "a.png,,,50,20,30,20,40,-70,1,2,,,\nb.png,10,20,50,20,,,,,,,0,-5,0.3\n"
    )
    (profile,), (strip,) = read_labels(tmp_path / "labels.csv", "file").values()
    assert (profile.left, profile.right, profile.head_center) == ((50, 20), None, (30, 20))
    assert (profile.has_head, profile.has_eyes, profile.yaw) == (True, False, -70)
    assert (strip.has_head, strip.gaze, strip.left_openness) == (False, (0, -5), 0.3)


def test_a_heads_error_is_the_rotation_between_label_and_answer():
    def case(yaw, found):
        return HeadCase(None, Labelled(yaw=yaw, pitch=0, roll=0), found)

    cases = [
        case(10, head(14)),
        case(-44, head(-44, 0, 2)),
        case(50, None),
        case(-80, head(-80, 6)),
    ]
    bands = summarise_heads(cases)
    assert bands["under 45"] == pytest.approx((2, 100, 3))
    assert bands["45 to 60"][:2] == (1, 0)
    assert bands["all"] == pytest.approx((4, 75, 4))


def test_gaze_and_contact_are_scored_with_and_without_glasses():
    def case(truth, found, group=""):
        answer = Face(head(), None, None, found and Gaze(*found))
        return EyeCase(None, Labelled(gaze=Gaze(*truth), group=group), answer)

    looking = [case((0, 0), (2, 0)), case((0, 0), None, "glasses")]
    others = [case((10, 0), (4, 0)), case((0, -10), (0, -20)), case((5, 0), (3, 0))]
    groups = summarise_gaze(looking + others, contact_deg=8)
    assert groups["all"] == pytest.approx((5, 80, 5, 0.5, 50, 50))
    assert groups["no glasses"] == pytest.approx((4, 100, 5, 1, 50, 100))


def test_a_lid_out_of_sight_counts_as_wrong():
    eyes = Eye((0, 0), (0, 0, 1), 0.9), Eye((0, 0), (0, 0, 1), 0.0, closed=True)
    truth = Labelled(left_openness=0.3, right_openness=0.02)
    cases = [EyeCase(None, truth, Face(head(), *two, None)) for two in (eyes, (None, eyes[1]))]
    assert summarise_lids(cases) == pytest.approx((4, 50, 100, 1))


def test_a_track_is_on_off_or_neither():
    results = [seen(0), seen(94, 2), seen(96, 3), TrackResult(State.LOST, Reason.NO_FACE)]
    assert score_track("a", results, dict.fromkeys(range(4), Box(0, 0, 100, 100)))[2:] == (
        50,
        25,
        2,
    )


def test_each_blink_is_right_once_and_only_in_its_window():
    assert counted_at([seen(0), seen(0, 1, 1), seen(0, 2), seen(0, 1, 1), seen(0, 2, 1)]) == [1, 4]
    numbers = {9: 0, 10: 1, 11: 1, 40: 2, 41: 2, 70: 3}
    score = score_counts("a", [8, 12, 51, 67, 81], numbers)
    assert (score[1:], score.f1) == ((3, 5, 2), 50)


def cells(truth):
    return ",".join(map(str, (*truth.right, *truth.left)))


def labelled_folder(folder, count):
    rng, lines = np.random.default_rng(0), [HEADER]
    for index in range(count):
        image, truth = show(100, 80, 45 + index, onto=wall((200, 200)))
        write_picture(folder / f"{index}.png", image)
        clutter = cv2.resize(rng.integers(0, 255, (30, 30), np.uint8), (200, 200))
        write_picture(folder / f"none{index}.png", clutter)
        lines.append(f"{index}.png,{cells(truth)}")
    (folder / "labels.csv").write_text("\n".join(lines))


def test_evaluate_scores_folders_bioid_and_clips(cli, tmp_path):
    labelled_folder(tmp_path / "sets" / "a|b", 4)
    image = show()[0]
    write_picture(tmp_path / "sets" / "bioid" / "BioID_0000.pgm", image[..., 1])
    (tmp_path / "sets" / "bioid" / "BioID_0000.eye").write_text(
        "#LX\tLY\tRX\tRY\n350\t200\t290\t200\n"
    )
    lines = [
        f"{i},{cells(truth)}" for i, truth in enumerate(write_clip(tmp_path / "sets" / "c.mp4"))
    ]
    (tmp_path / "sets" / "c.csv").write_text("\n".join([HEADER.replace("file", "frame"), *lines]))
    printed = cli("evaluate", "sets", "--curve", "curve.png", "--worst", "worst.jpg").stdout
    table = {line.split(" | ")[0].strip("| "): line.split(" | ") for line in printed.splitlines()}
    assert [float(table[name][4]) for name in (r"a\|b", "bioid", "Mean over clips")] == [100] * 3
    assert "false detections 0.0% (0 of 4)" in printed and "wrong locks 0.00% (0 of 20)" in printed
    assert all(cv2.imread(str(tmp_path / name)).std() > 5 for name in ("curve.png", "worst.jpg"))


def test_evaluate_tells_boxes_and_blinks_by_their_columns(cli, tmp_path):
    write_clip(tmp_path / "a.mp4", 6)
    (tmp_path / "a.csv").write_text("frame,x,y,w,h,blink\n0,200,150,100,100,0\n5,0,0,99,99,1\n")
    printed = " ".join(cli("evaluate", "a.mp4").stdout.split())
    assert "| a | 2 | 50.0 | 50.0 | 1.00 |" in printed and "| a | 1 | 0 | 0 | 0.0 |" in printed
    (tmp_path / "a.csv").write_text("frame,blink\n6,1\n")
    assert "labels frame 6, but the last frame" in cli("evaluate", "a.mp4", status=1).stderr


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        ("a.png,120,80,80,80", "line 2: left and right are swapped"),
        ("a.png,0.4,0.4,0.6,0.4", "not fractions"),
        ("a.png,400,160,480,160", "outside the picture, which is 200x100"),
        ("a.png,80,80,120,80\n./a.png,81,80,120,80", "line 3: a duplicate of the face on line 2"),
        ("b.png,80,80,120,80", "'b.png', which is not a picture"),
    ],
)
def test_labels_that_cannot_be_meant_are_refused(tmp_path, lines, cause):
    write_picture(tmp_path / "a.png", wall((200, 100)))
    (tmp_path / "labels.csv").write_text(f"{HEADER}\n{lines}")
    with pytest.raises(LabelError, match=cause):
        read_set(tmp_path)


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
@pytest.mark.parametrize("mirrored", [False, True])
def test_a_turned_or_mirrored_cameras_labels_are_not_swapped(tmp_path, rotation, mirrored):
    image, eyes = show(100, 100, 40, -rotation, onto=wall((200, 200)))
    write_picture(tmp_path / "a.png", image)
    eyes = EyePair(eyes.right, eyes.left) if mirrored else eyes
    (tmp_path / "labels.csv").write_text(f"{HEADER}\na.png,{cells(eyes)}")
    assert read_set(tmp_path, Settings(rotation=rotation, mirrored=mirrored))[0].faces
    with pytest.raises(LabelError, match="swapped"):
        read_set(tmp_path, Settings(rotation=rotation, mirrored=not mirrored))


def test_evaluate_scores_heads_gaze_and_lids(cli, tmp_path):
    image, truth = show(100, 80, 45, onto=wall((200, 200)))
    write_picture(tmp_path / "s" / "a.png", image)
    write_picture(tmp_path / "s" / "b.png", wall((200, 200)))
    (tmp_path / "s" / "labels.csv").write_text(
        f"{HEADER},head_x,head_y,head_size,yaw,pitch,roll,gaze_yaw,gaze_pitch,left_openness\n"
        f"a.png,{cells(truth)},100,80,45,0,0,0,0,0,0.3\nb.png,,,,,100,80,45,70,0,0,,,\n"
    )
    printed = " ".join(cli("evaluate", "s", "--follow").stdout.split())
    for row in ("| s: under 45 | 1 | 100.0 |", "| s: beyond 60 | 1 | 0.0 | |"):
        assert printed.count(row) == 2  # Found, and followed.
    assert printed.count("| s | 1 | 100.0 |") >= 2  # Gaze measured, and the lid called open.
