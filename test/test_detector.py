import subprocess
import sys

import cv2
import numpy as np
import pytest
from helpers import ROOT, closed_eyes, track
from hypothesis import given
from hypothesis import strategies as st

from terrain_eye_tracker import EyeDetector, EyePair, EyeTracker, Settings
from terrain_eye_tracker.cli.parameter_files import read_parameters
from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.simulation.frames import show, wall


@given(st.floats(19.2, 300), st.floats(-35, 35), st.floats(270, 370))
def test_finds_the_default_range_of_size_and_roll(spacing, roll, x):
    image, truth = show(x, 190, spacing, roll)
    (pair,) = EyeDetector().detect(image, None)
    assert error(pair, truth) < 0.08
    assert pair.left[0] > pair.right[0]
    assert 0.5 < pair.score <= 1


@given(st.integers(1, 70), st.integers(1, 70), st.integers(0, 99))
def test_noise_of_any_size_is_nobody(width, height, seed):
    noise = np.random.default_rng(seed).integers(0, 256, (height, width), np.uint8)
    assert EyeDetector().detect(noise, None) == []


def test_everyone_is_found_best_first_and_no_pair_joins_two_people():
    image = wall((900, 400))
    truths = [show(x, 150, 40, onto=image)[1] for x in (150, 290, 430, 570, 710)]
    pairs = EyeDetector().detect(image, max_pairs=None)
    assert [sum(error(pair, truth) < 0.1 for pair in pairs) for truth in truths] == [1] * 5
    assert [pair.score for pair in pairs] == sorted((pair.score for pair in pairs), reverse=True)
    assert (len(pairs), len(EyeDetector().detect(image, 2))) == (5, 2)


def test_answers_on_closed_eyes():
    image, truth = show(card=closed_eyes())
    assert error(EyeDetector().detect(image)[0], truth) < 0.15


def test_grey_alpha_deep_and_strided_arrays_agree():
    image, _ = show()
    (expected,) = EyeDetector().detect(image)
    grey, deep = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), image.astype(np.uint16) * 257
    strided = image[..., ::-1].copy()[..., ::-1]
    for form in (grey, grey[..., None], cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), deep, strided):
        assert error(EyeDetector().detect(form)[0], expected) < 0.01
        assert error(track([form] * 3)[-1].eyes, expected) < 0.02


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_left_stays_the_persons_left_on_a_turned_or_mirrored_camera(rotation, mirrored):
    image, truth = show(250, 200)
    marks = np.zeros(image.shape[:2])
    marks[200, 280], marks[200, 220] = 1, 2
    assert truth.left == (280, 200)
    image, marks = (np.rot90(a[:, ::-1] if mirrored else a, rotation // 90) for a in (image, marks))
    truth = EyePair(*[tuple(np.argwhere(marks == mark)[0, ::-1]) for mark in (1, 2)])
    settings = {"rotation": rotation, "mirrored": mirrored}
    assert error(EyeDetector(**settings).detect(image)[0], truth) < 0.05
    assert error(track([image] * 4, **settings)[-1].eyes, truth) < 0.05


@pytest.mark.parametrize(
    ("image", "cause"),
    [
        (None, "cv2.imread"),
        (np.zeros((0, 0), np.uint8), "empty"),
        (np.zeros((9, 9), np.float32), "uint8"),
        (np.zeros((9, 9, 2), np.uint8), "channels"),
        (np.zeros(9, np.uint8), "H, W"),
        (np.broadcast_to(np.uint8(0), (12000, 12000)), "128 megapixels"),
    ],
)
def test_bad_images_are_refused_by_cause(image, cause):
    with pytest.raises(ValueError, match=cause):
        EyeDetector().detect(image)


def test_the_papers_method_runs_through_the_same_pipeline():
    settings = Settings().replace(**read_parameters(ROOT / "config" / "paper.yaml"))
    detector, tracker = EyeDetector(settings), EyeTracker(settings)
    stills = [show(320, 200, spacing) for spacing in range(50, 90, 5)]
    # As published it is right only part of the time, and then on the eye, not on the pupil.
    assert sum(error(detector.detect(image)[0], truth) < 0.25 for image, truth in stills) >= 2
    image, truth = show(320, 200, 70)
    tracker.follow(image, 0)
    tracker.adopt(image, [truth])
    for step in range(1, 10):
        image, truth = show(320 + 4 * step, 200, 70)
        result = tracker.follow(image, step / 30)
        assert (result.state.name, result.track_id) == ("TRACKING", 1)
        assert error(result.eyes, truth) < 0.1


def test_the_core_imports_without_ros_or_any_extra():
    code = (
        "import sys, terrain_eye_tracker as t; t.EyeTracker();"
        "print({'rclpy', 'scipy', 'tqdm', 'yaml', 'rosbags', 'skimage'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
