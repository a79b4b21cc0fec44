"""Measure what each addition to the papers buys, by turning off one at a time."""

import math
import time
from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

import numpy as np

from benchmarks.accuracy import slashed
from benchmarks.data import clutter, parser_for
from terrain_eye_tracker import EyeTracker, Settings, State
from terrain_eye_tracker.evaluation import reports
from terrain_eye_tracker.evaluation.runs import OurMethod, score_pictures, score_video
from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.evaluation.sets import labelled_clips, read_set
from terrain_eye_tracker.evaluation.tracks import score_tracks, summarise_tracks
from terrain_eye_tracker.models.mixture import Mixture
from terrain_eye_tracker.models.model import shipped
from terrain_eye_tracker.parallel import in_parallel
from terrain_eye_tracker.simulation import trials
from terrain_eye_tracker.simulation.frames import show, wall, with_noise
from terrain_eye_tracker.simulation.trials import held_out_cards

STILL_ADDITIONS = {
    "Nothing (the defaults)": {},
    "The pyramid": {"pyramid": False},
    "The pit filter": {"pit_filter": False},
    "The pair screen": {"pair_screen": False},
    "Soft terrain": {"soft_terrain": False},
    '"Nobody here"': {"min_score": 0},
    "Pupil refinement": {"refine_pupils": False},
}
SOFTMAX = "The mixtures (a softmax for each)"
CLIP_ADDITIONS = {
    "Nothing (the defaults)": {},
    "Mutual information": {"match_terrain": False},
    SOFTMAX: {},
    "Pupil refinement": {"refine_pupils": False},
    "Motion prediction": {"predict_motion": False},
    "Steadying": {"steadying_s": 0},
    "Keeping a still measurement": {"still_change": 0},
}
MOTION_ADDITIONS = [
    "Nothing (the defaults)",
    "Motion prediction",
    "Steadying",
    "Keeping a still measurement",
]
TRIALS = {
    "Covered eye": (trials.covered_eye, 200),
    "Passer-by": (trials.passer_by, 40),
    "Swap": (trials.swapped, 40),
    "Jolt": (trials.jolt, 40),
}


def with_softmaxes():
    """Return a context in which the default model's mixtures are linear classifiers.

    The pair's Gaussians share one covariance and refuse nothing, which is a softmax. Heads and
    eyes are judged by the logistic outputs that were trained beside their embeddings.
    """
    mixtures = shipped("default").mixtures
    pair = mixtures["soft"]
    shared = np.tensordot(pair.priors, pair.covariances, 1)
    linear = Mixture(pair.means, np.stack([shared] * 3), pair.priors)
    return patch.dict(mixtures, {"soft": linear, "head": None, "eye": None})


def still_row(data, addition):
    method, start = OurMethod(Settings(**STILL_ADDITIONS[addition])), time.process_time()
    bioid, negatives = (
        score_pictures(name, read_set(data / "eval" / name), method, 1)
        for name in ("bioid", "negatives")
    )
    cost_ms = 1e3 * (time.process_time() - start) / (bioid.pictures + negatives.pictures)
    within = slashed(reports.within([case.error for case in bioid.cases]))
    return [addition, within, 100 * len(negatives.false_cases) / negatives.pictures, cost_ms]


def clip_row(data, addition):
    settings, cards = Settings(**CLIP_ADDITIONS[addition]), held_out_cards(data)
    with with_softmaxes() if addition == SOFTMAX else nullcontext():
        clips = [
            score_video(OurMethod(settings), path)
            for path in labelled_clips(data / "eval" / "clips")
        ]
        tracks = summarise_tracks(
            score_tracks(labelled_clips(data / "eval" / "tracks"), settings, 1).cases
        )
        chosen = TRIALS.values() if addition in [*CLIP_ADDITIONS][:3] else ()
        right = [
            trials.percent_right(trial, settings, cards, clutter(data, n)) for trial, n in chosen
        ]
    on_tracks = f"{tracks.on:.1f} / {tracks.off:.1f} / {tracks.ids:.2f}"
    return [
        addition,
        slashed(reports.mean_within(clips)),
        on_tracks,
        *(right or [""] * len(TRIALS)),
    ]


def jitter_px(card, settings, exposure):
    """Return the worse eye's standard deviation on a still face with noise of sigma 3."""
    rng, tracker = np.random.default_rng(0), EyeTracker(settings)
    face, _ = show(110, 80, onto=wall((220, 220)), card=card)
    face = (face * exposure).astype(np.uint8)
    results = [tracker.update(with_noise(face, 3, rng), step / 30) for step in range(100)]
    places = [(*result.eyes.left, *result.eyes.right) for result in results[10:] if result.eyes]
    return max(math.hypot(*eye) for eye in np.std(places, axis=0).reshape(2, 2))


def fastest_pan(card, settings):
    """Return the speed held, in spacings a frame, as a pan gains a tenth of one each frame."""
    tracker, place = EyeTracker(settings), 60.0
    for step in range(16):
        place += 30 * step / 10
        image, truth = show(place, 200, 30, card=card)
        result = tracker.follow(image, step / 30) if step else tracker.update(image, 0)
        if result.state is not State.TRACKING or error(result.eyes, truth) > 0.1:
            return (step - 1) / 10
    return step / 10


def motion_row(data, addition):
    cards, settings = held_out_cards(data), Settings(**CLIP_ADDITIONS[addition])
    measures = partial(jitter_px, exposure=1), partial(jitter_px, exposure=0.4), fastest_pan
    figures = [np.median([measure(card, settings) for card in cards]) for measure in measures]
    return [addition, *(f"{figure:.2f}" for figure in figures)]


if __name__ == "__main__":
    data = parser_for(__doc__).parse_args().data
    for row, additions, header in (
        (still_row, STILL_ADDITIONS, ["BioID", "False detections, %", "CPU ms a picture"]),
        (clip_row, CLIP_ADDITIONS, ["Clips", "Tracks: on / off / ids", *TRIALS]),
        (motion_row, MOTION_ADDITIONS, ["Jitter, px", "In dim light", "Fastest pan held"]),
    ):
        rows = in_parallel(partial(row, data), list(additions), 0)
        print(reports.table(["Turned off", *header], rows), end="\n\n")
