"""The accuracy targets, on the shared evaluation data at default settings."""

from collections import defaultdict
from functools import partial

import pytest
from helpers import states, track

from terrain_eye_tracker import EyeTracker, Reason, Settings
from terrain_eye_tracker.evaluation import blinks, eyes, heads, tracks
from terrain_eye_tracker.evaluation.labels import read_labels
from terrain_eye_tracker.evaluation.reports import mean_within, within
from terrain_eye_tracker.evaluation.runs import OurMethod, score_pictures, score_video
from terrain_eye_tracker.evaluation.scoring import error, percent_within
from terrain_eye_tracker.evaluation.sets import is_held_out, labelled_clips, read_set
from terrain_eye_tracker.files.pictures import read_picture
from terrain_eye_tracker.files.video import VideoReader
from terrain_eye_tracker.parallel import in_parallel
from terrain_eye_tracker.simulation import trials
from terrain_eye_tracker.simulation.frames import panned

pytestmark = pytest.mark.slow


def scored(data, name, **settings):
    return score_pictures(name, read_set(data / "eval" / name), OurMethod(Settings(**settings)), 0)


def test_bioid(data):
    found = within([case.error for case in scored(data, "bioid").cases])
    assert all(a >= b for a, b in zip(found, (76.3, 95.1, 99, 99.5), strict=True)), found


def test_fairface_in_every_group(data):
    cases, groups = scored(data, "fairface").cases, defaultdict(list)
    for case in cases:
        groups[case.group].append(case.error)
    assert percent_within([case.error for case in cases], 0.25) >= 96
    assert min(percent_within(errors, 0.25) for errors in groups.values()) >= 93


def test_negatives(data):
    score = scored(data, "negatives")
    assert len(score.false_cases) <= 0.01 * score.empty_pictures


def test_crowds(data):
    score = scored(data, "cmu_mit", min_spacing=0.012)
    assert score.crowd.found >= 0.9 * score.crowd.faces
    assert len(score.false_cases) <= score.pictures / 10
    assert score.crowd.mixed_pairs == 0


def test_clips(data):
    work = partial(score_video, OurMethod(Settings()))
    clips = list(in_parallel(work, labelled_clips(data / "eval" / "clips"), 0))
    assert mean_within(clips)[2] >= 97
    assert mean_within(clips)[3] >= 99
    assert min(mean_within([clip])[3] for clip in clips if len(clip.cases) >= 50) >= 90
    wrong = sum(len(clip.score.wrong_locks) for clip in clips)
    assert wrong <= 0.002 * sum(clip.score.locked for clip in clips)


def test_real_blinks_coast_and_stay_on_the_eyes(data):
    path = data / "eval" / "clips" / "close_blinks.mp4"
    labels = read_labels(path.with_suffix(".csv"), "frame")
    results = track(frame for frame, _ in VideoReader(str(path)))
    faces = [labels[str(index)][0] for index in range(len(results))]
    assert set(states(results)) == {"TRACKING", "COASTING"}
    assert (
        max(error(result.eyes, face.eyes) for result, face in zip(results, faces, strict=True))
        < 0.2
    )
    shut = [r.reason for r, face in zip(results, faces, strict=True) if face.openness < 0.06]
    assert set(shut) <= {Reason.OK, Reason.ONE_EYE, Reason.BLINK, Reason.EYES_CLOSED}
    assert shut.count(Reason.OK) < 0.2 * len(shut)


def test_real_closed_eyes_are_recognised(data):
    examples = filter(is_held_out, read_set(data / "train" / "closed"))
    reasons = [track([read_picture(example.path)] * 40)[-1].reason for example in examples]
    assert reasons.count(Reason.EYES_CLOSED) > 0.8 * len(reasons)


@pytest.mark.parametrize(
    ("trial", "count", "least"),
    [
        (trials.covered_eye, 200, 97),
        (trials.passer_by, 20, 95),
        (trials.swapped, 20, 90),
        (trials.board, 20, 95),
        (trials.far, 20, 90),
        (trials.lying_down, 20, 90),
        (trials.sunglasses, 20, 90),
    ],
)
def test_trials_with_real_faces(data, trial, count, least):
    clutter = [
        read_picture(one.path).bgr() for one in read_set(data / "eval" / "negatives")[:count]
    ]
    cards = trials.held_out_cards(data)
    assert trials.percent_right(trial, Settings(), cards[:: 1 + (count < 40)], clutter) >= least


def test_heads_in_every_band_of_yaw(data):
    cases = heads.score_heads(read_set(data / "eval" / "aflw2000"), Settings()).cases
    near, turned = (heads.summarise_heads(cases)[band] for band in ("under 45", "45 to 60"))
    assert near.found >= 98 and near.error_deg <= 5.5
    assert turned.found >= 90 and turned.error_deg <= 8


def test_masked_faces_are_followed(data):
    cases = heads.score_heads(read_set(data / "eval" / "masks"), Settings(), follow=True).cases
    assert heads.summarise_heads(cases)["all"].found >= 90


def test_gaze_and_contact(data):
    cases = eyes.score_eyes(read_set(data / "eval" / "columbia"), Settings()).cases
    gaze = eyes.summarise_gaze(cases)["all"]
    assert gaze.measured >= 99 and gaze.error_deg <= 5.5 and gaze.contact_auc >= 0.92


def test_blinks(data):
    scores = blinks.score_blinks(labelled_clips(data / "eval" / "blinks"), Settings()).cases
    assert blinks.summarise_blinks(scores).f1 >= 95


def test_tracks(data):
    scores = tracks.score_tracks(labelled_clips(data / "eval" / "tracks"), Settings()).cases
    mean = tracks.summarise_tracks(scores)
    assert mean.on >= 68 and mean.off <= 4 and mean.ids <= 1.5


def test_three_people_get_three_ids_and_a_smile_is_no_blink(data):
    video = VideoReader(str(data / "eval" / "clips" / "three_people.avi"))
    results = track((frame for frame, _ in video), max_people=3)
    counts = {one.track_id: one.blinks for result in results for one in result.people}
    assert len(counts) == 3 and max(counts.values()) <= 6


def locks_while_panning(path):
    tracker, frames = EyeTracker(), panned(read_picture(path).grey(), 61)
    return any(result.eyes for result in track(frames, tracker=tracker))


def test_ten_minutes_of_panned_clutter_give_no_lock(data):
    paths = [example.path for example in read_set(data / "eval" / "negatives")]
    assert len(paths) * 61 / 30 > 600
    locked = in_parallel(locks_while_panning, paths, 0)
    with_a_face = {"0007.jpg"}  # A real one of 12 px, which the set's screening missed.
    assert {path.name for path, lock in zip(paths, locked, strict=True) if lock} <= with_a_face
