"""Label files, the scoring rules and `evaluate`."""

import math

import cv2
import numpy as np
import pytest
from helpers import write_clip

from terrain_eye_tracker import EyePair
from terrain_eye_tracker.evaluation.labels import LabelError, Labelled, read_eye_file, read_labels
from terrain_eye_tracker.evaluation.scoring import CrowdScore, picture_errors, score_clip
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
