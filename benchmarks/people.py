"""Score heads, gaze, blinks and tracks, and run the trials of whole scenes."""

from dataclasses import replace
from functools import partial

import cv2
import numpy as np

from benchmarks.data import clutter, parser_for
from terrain_eye_tracker import EyeDetector, EyePair, Settings
from terrain_eye_tracker.evaluation import blinks, eyes, heads, reports, tracks
from terrain_eye_tracker.evaluation.sets import labelled_clips, read_set
from terrain_eye_tracker.files.pictures import read_picture
from terrain_eye_tracker.parallel import in_parallel
from terrain_eye_tracker.simulation import trials
from terrain_eye_tracker.simulation.frames import with_noise

IN_GLASSES = {"12", "28", "36"}  # Of Columbia's seven evaluation subjects; model-labelled.
GAZE_SPACINGS = (44, 35, 24, 18)
TRIALS = [
    trials.covered_eye,
    trials.sunglasses,
    trials.far,
    trials.lying_down,
    trials.passer_by,
    trials.swapped,
    trials.board,
    trials.jolt,
]


def with_glasses_marked(case):
    group = "glasses" if case.truth.subject in IN_GLASSES else ""
    return case._replace(truth=replace(case.truth, group=group))


def gaze_from_afar(examples, spacing):
    """Shrink each strip to this eye spacing, and add noise of sigma 2."""
    detector, rng, cases = EyeDetector(), np.random.default_rng(0), []
    for example in examples:
        (truth,), grey = example.faces, read_picture(example.path).grey()
        scale = spacing / truth.eyes.spacing
        small = with_noise(cv2.resize(grey, None, None, scale, scale, cv2.INTER_AREA), 2, rng)
        pair = EyePair(
            *[tuple(scale * (np.add(eye, 0.5)) - 0.5) for eye in (truth.left, truth.right)]
        )
        cases.append(eyes.EyeCase(example.path, truth, detector.measure(small, pair)))
    return cases


def trial_row(data, trial):
    count = 200 if trial is trials.covered_eye else 40
    right = trials.percent_right(
        trial, Settings(), trials.held_out_cards(data), clutter(data, count)
    )
    return [trial.__doc__, count, right]


if __name__ == "__main__":
    data, settings = parser_for(__doc__).parse_args().data, Settings()
    aflw, masks, columbia = (
        read_set(data / "eval" / name) for name in ("aflw2000", "masks", "columbia")
    )
    gazes = {"Columbia": [*map(with_glasses_marked, eyes.score_eyes(columbia, settings).cases)]}
    smaller = in_parallel(partial(gaze_from_afar, columbia), GAZE_SPACINGS, 0)
    gazes |= {
        f"At {spacing} px": cases for spacing, cases in zip(GAZE_SPACINGS, smaller, strict=True)
    }
    counted = blinks.score_blinks(labelled_clips(data / "eval" / "blinks"), settings).cases
    print(
        reports.head_table({"AFLW2000": heads.score_heads(aflw, settings).cases}),
        reports.head_table(
            {"Masks": heads.score_heads(masks, settings, follow=True).cases}, "Followed"
        ),
        reports.gaze_table(gazes),
        reports.blink_table(counted),
        reports.track_table(
            tracks.score_tracks(labelled_clips(data / "eval" / "tracks"), settings).cases
        ),
        reports.table(
            ["Trial", "Runs", "Right, %"], in_parallel(partial(trial_row, data), TRIALS, 0)
        ),
        sep="\n\n",
    )
