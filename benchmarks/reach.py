"""Measure the edges: size, roll and yaw at which eyes are found and held, and range against yaw."""

import math
import re
from collections import defaultdict
from functools import partial

import numpy as np

from benchmarks.data import parser_for
from terrain_eye_tracker import EyeDetector, EyeTracker, State
from terrain_eye_tracker.evaluation.reports import table
from terrain_eye_tracker.evaluation.scoring import FOUND, error
from terrain_eye_tracker.evaluation.sets import read_set
from terrain_eye_tracker.files.pictures import read_picture
from terrain_eye_tracker.parallel import in_parallel
from terrain_eye_tracker.simulation.frames import show, with_noise
from terrain_eye_tracker.simulation.trials import held_out_cards

FOCAL_PX = 320 / math.tan(math.radians(30))
SPACINGS = (10, 14, 19.2, 100, 330)
ROLLS = (35, 50, 90)


def found_and_held(card, change):
    """Tell whether a face is found at a new size or roll, and held on the way there from 60 px.

    It is sought twice: by default, and with the search at its furthest.
    """
    tracker, rng, (spacing, roll) = EyeTracker(), np.random.default_rng(0), change
    for step, share in enumerate(np.linspace(0, 1, 30)):
        image, truth = show(320, 190, 60 * (spacing / 60) ** share, roll * share, card=card)
        around = slice(0, 480) if spacing > 60 else slice(90, 310)
        image[around] = with_noise(image[around], 2, rng)
        result = tracker.update(image, step / 30)
    held = result.state is State.TRACKING and result.track_id == 1
    answers = (EyeDetector(**reach).detect(image) for reach in ({}, {"min_spacing": 0.02}))
    found = [any(error(pair, truth) <= FOUND for pair in pairs) for pairs in answers]
    return *found, held and error(result.eyes, truth) <= FOUND


def rates(cards, change):
    return (100 * np.mean([found_and_held(card, change) for card in cards], axis=0)).tolist()


def yaw_rows(data):
    """Use Pointing'04, whose file names give the pose, against each sitting's frontal picture."""
    detector, found, sizes = EyeDetector(), defaultdict(list), defaultdict(dict)
    for example in read_set(data / "train" / "pointing04"):
        sitting, pitch, yaw = re.match(
            r"person(\d{3})\d\d([-+]\d+)([-+]\d+)", example.path.name
        ).groups()
        if abs(int(pitch)) <= 15:
            frame = read_picture(example.path)
            pair = next(iter(detector.detect(frame)), None)
            found[abs(int(yaw))].append(error(pair, example.faces[0].eyes) <= FOUND)
            if pair:
                sizes[int(yaw)][sitting, pitch] = (
                    detector.measure(frame, pair).head.size,
                    pair.spacing,
                )
    for yaw in (15, 30, 45, 60):
        ratios = [
            np.divide(sizes[0][key], both)
            for side in (yaw, -yaw)
            for key, both in sizes[side].items()
            if key in sizes[0]
        ]
        errors = 100 * np.median(np.abs(np.subtract(ratios, 1)), axis=0)
        yield [yaw, len(found[yaw]), 100 * float(np.mean(found[yaw])), *errors.tolist()]


if __name__ == "__main__":
    data = parser_for(__doc__).parse_args().data
    cards = held_out_cards(data)
    sizes = in_parallel(partial(rates, cards), [(spacing, 0) for spacing in SPACINGS], 0)
    rows = [
        [f"{s:g}", f"{FOCAL_PX * 0.063 / s:.2f}", *r] for s, r in zip(SPACINGS, sizes, strict=True)
    ]
    header = ["Spacing, px", "Distance, m", "Found, %", "Found with `min_spacing: 0.02`, %"]
    print(table([*header, "Held, %"], rows), end="\n\n")
    rolls = in_parallel(partial(rates, cards), [(60, roll) for roll in ROLLS], 0)
    rows = [[roll, found, held] for roll, (found, _, held) in zip(ROLLS, rolls, strict=True)]
    print(table(["Roll, degrees", "Found, %", "Held, %"], rows), end="\n\n")
    header = ["Yaw, degrees", "Pictures", "Found, %", "Range error, %", "From the pupils alone, %"]
    print(table(header, yaw_rows(data)))
