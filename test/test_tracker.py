"""Behaviour over time, on the portrait."""

import math

import cv2
import numpy as np
import pytest
from helpers import closed_eyes, glancing, states, track
from hypothesis import given
from hypothesis import strategies as st

from terrain_eye_tracker import EyeTracker, Reason, State
from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.image.frame import Frame
from terrain_eye_tracker.simulation.frames import show, wall, with_noise


def assert_holds(shots, within=0.1, fps=30):
    results = track([image for image, _ in shots], fps)
    assert set(states(results)) == {"TRACKING"}
    assert {result.track_id for result in results} == {1}
    errors = [error(result.eyes, truth) for result, (_, truth) in zip(results, shots, strict=True)]
    assert max(errors) < within


@pytest.mark.parametrize("wait", range(5))
def test_enters_within_a_fifth_of_a_second_and_is_lost_within_half(wait):
    face, _ = show()
    results = track([wall()] * (10 + wait) + [face] * 15 + [wall()] * 15 + [face] * 6)[wait:]
    assert set(states(results[:10])) == {"SEARCHING"}
    assert set(states(results[15:25])) == {"TRACKING"}
    assert results[25].state is State.COASTING
    assert error(results[25].eyes, results[24].eyes) < 0.01
    assert (results[39].state, results[39].eyes, results[39].track_id) == (State.LOST, None, 0)
    assert (results[-1].state, results[-1].track_id) == (State.TRACKING, 1)


def test_walking_out_of_the_picture_is_lost_and_never_wrong():
    shots = [show(500 + 10 * step, 200) for step in range(30)]
    results = track([image for image, _ in shots])
    for result, (_, truth) in zip(results, shots, strict=True):
        assert result.state is not State.TRACKING or error(result.eyes, truth) < 0.15
    assert (results[26].state, results[26].reason) == (State.LOST, Reason.LEFT_VIEW)


@given(st.integers(0, 10_000))
def test_a_cut_to_clutter_or_a_blank_is_never_tracked(seed):
    cells = np.random.default_rng(seed).integers(0, 256, (48, 64), np.uint8)
    for after in (
        cv2.resize(cells, (640, 480), interpolation=cv2.INTER_CUBIC),
        wall() * (seed % 2),
    ):
        assert states(track([show()[0], after, after])) == ["TRACKING", "COASTING", "COASTING"]


def test_a_blink_and_closed_eyes_coast_and_count_once_each():
    (face, truth), (closed, _) = show(), show(card=closed_eyes())
    results = track([face] * 5 + [closed] * 9 + [face] * 5 + [closed] * 45 + [face] * 2)
    for result in results[5:14] + results[19:48]:
        assert (result.state, result.reason) == (State.COASTING, Reason.BLINK)
        assert error(result.eyes, truth) < 0.15
    assert set(states(results[14:19])) == {"TRACKING"}
    assert {(r.state, r.reason) for r in results[50:64]} == {(State.COASTING, Reason.EYES_CLOSED)}
    assert results[64].chosen.blinks == 2
    assert (results[64].state, results[64].track_id) == (State.TRACKING, 1)


@pytest.mark.parametrize("hand", [(255, 385), (325, 400)])
def test_a_hand_over_one_or_both_eyes_coasts(hand):
    face, _ = show()
    covered = cv2.rectangle(face.copy(), (hand[0], 170), (hand[1], 230), (130, 150, 200), -1)
    results = track([face] * 5 + [covered] * 8 + [face] * 3)
    assert states(results) == ["TRACKING"] * 5 + ["COASTING"] * 8 + ["TRACKING"] * 3
    assert results[-1].track_id == 1


@pytest.mark.slow
@pytest.mark.parametrize("settings", [{}, {"still_change": 0}])
def test_a_still_noisy_face_neither_jitters_nor_drifts(settings):
    rng, (face, _) = np.random.default_rng(0), show(110, 80, onto=wall((220, 220)))
    results = track((with_noise(face, 3, rng) for _ in range(10_000)), **settings)
    assert set(states(results)) == {"TRACKING"}
    places = np.array([(*result.eyes.left, *result.eyes.right) for result in results])
    assert max(math.hypot(*eye) for eye in places.std(0).reshape(2, 2)) < 0.3
    assert np.abs(places[:500].mean(0) - places[-500:].mean(0)).max() < 0.1


@pytest.mark.parametrize("exposure", [1, 0.2])
def test_a_kept_measurement_hides_no_creep_and_no_glance(exposure):
    creep = [show(300 + 0.05 * step, 200)[0] for step in range(80)]
    glance = [show(304, 200, card=glancing(0.003 * step))[0] for step in range(20)]
    images = [(image * exposure).astype(np.uint8) for image in creep + glance]
    for image in images:
        image[:, 360:] = 255  # A window behind the head must not dull the comparison.
    kept, fresh = (track(images, steadying_s=0, **each) for each in ({}, {"still_change": 0}))
    assert len({result.eyes for result in kept}) < len(images) / 2
    assert max(error(a.eyes, b.eyes) for a, b in zip(kept, fresh, strict=True)) < 0.025


@pytest.mark.parametrize("speed", [3, 10, 25])
def test_smoothing_lags_a_move_by_under_a_frame(speed):
    images = [show(150 + speed * max(step - 5, 0), 200)[0] for step in range(18)]
    for smooth, raw in zip(track(images), track(images, steadying_s=0), strict=True):
        assert abs(smooth.eyes.center[0] - raw.eyes.center[0]) < 0.5 * speed


@pytest.mark.parametrize("heading", [0, 45, 90, 180, 270])
def test_holds_a_sudden_pan_of_half_a_spacing_a_frame_and_its_reversal(heading):
    step = 20 * np.exp(1j * math.radians(heading))
    counts = [0, 0, 0, 1, 2, 3, 4, 5, 5, 4, 3, 2, 3, 4, 4]
    assert_holds([show(320 + n * step.real, 220 + n * step.imag, 40) for n in counts])


def test_holds_through_motion_blur():
    shots = [show(150 + 24 * max(step - 2, 0), 200) for step in range(15)]
    assert_holds(shots[:3] + [(cv2.blur(image, (13, 1)), truth) for image, truth in shots[3:]])


def test_holds_through_dropped_frames():
    tracker = EyeTracker()
    for index in [0, 1, 2, 3, 4, 8, 9, 15, 16, 17, 25, 26, 27]:
        image, truth = show(150 + 10 * index, 200)
        result = tracker.update(image, index / 30)
        assert (result.state, result.track_id) == (State.TRACKING, 1)
        assert error(result.eyes, truth) < 0.1


def test_holds_through_exposure_steps_and_side_light():
    (face, truth), rng = show(), np.random.default_rng(0)
    side = np.interp(np.arange(640), (280, 360), (0.15, 1.2))[:, None]
    gains = [1, 1, 0.25, 0.25, 1, 0.4, 1.6, 1.6, 0.4, side, side, side[::-1], 1]
    lit = [np.clip(face * gain, 0, 255).astype(np.uint8) for gain in gains]
    assert_holds([(with_noise(image, 2, rng), truth) for image in lit])


def test_holds_a_roll_of_sixty_degrees_and_a_zoom():
    assert_holds([show(roll_deg=60 * math.sin(step / 12)) for step in range(70)])
    assert_holds([show(spacing=70 * 3.4 ** math.sin(step / 20)) for step in range(110)])


def test_takes_the_nearest_and_a_nearer_passer_by_does_not_steal_the_lock():
    tracker = EyeTracker()
    for step in range(50):
        image, _ = show(90, 120, 28)
        _, chosen = show(330, 120, 42, onto=image)
        if step > 3:
            show(760 - 18 * step, 370, 70, onto=image)
        result = tracker.update(image, step / 30)
        assert result.track_id == 1
        assert error(result.eyes, chosen) < 0.1


def test_without_nearest_first_the_detectors_best_is_taken():
    image, far = show(120, 120, 30)
    near = show(400, 200, 60, onto=image)[1]
    for nearest_first, chosen in ((True, near), (False, far)):
        tracker = EyeTracker(nearest_first=nearest_first)
        tracker.follow(image, 0)
        assert error(tracker.adopt(image, [far, near]).eyes, chosen) < 0.1


def test_a_neighbour_is_not_taken_for_a_briefly_hidden_person():
    both, chosen = show(250, 200, 50, onto=show(420, 200, 46)[0])
    hidden = cv2.rectangle(both.copy(), (180, 120), (320, 300), (90, 90, 90), -1)
    results = track([both] * 3 + [hidden] * 9 + [both] * 3)
    assert states(results) == ["TRACKING"] * 3 + ["COASTING"] * 9 + ["TRACKING"] * 3
    assert max(error(result.eyes, chosen) for result in results) < 0.1


def test_several_people_keep_their_ids_and_a_newcomer_gets_the_next():
    tracker = EyeTracker(max_people=3)
    for step in range(45):
        image, second = show(100 + step, 110, 34)
        truths = {1: show(500 - step, 110, 44, onto=image)[1], 2: second}
        if step >= 10:
            truths[3] = show(310, 380, 60, onto=image)[1]
        result = tracker.update(image, step / 30)
        assert result.track_id == result.people[0].track_id == 1
        assert all(error(one.eyes, truths[one.track_id]) < 0.1 for one in result.people)
    assert [person.track_id for person in result.people] == [1, 2, 3]


@given(st.lists(st.sampled_from([0.0, 1 / 30, -0.02, 0.9, -0.9, None]), max_size=12))
def test_zero_repeated_reordered_and_offset_stamps_keep_the_lock(steps):
    tracker, stamp, (face, _) = EyeTracker(), 1000.0, show()
    tracker.update(face, stamp)
    for step in steps:
        stamp += step or 0
        result = tracker.update(face, 0.0 if step is None else stamp)
        assert (result.state, result.track_id) == (State.TRACKING, 1)


def test_time_still_passes_when_every_stamp_is_zero():
    tracker = EyeTracker()
    results = [tracker.update(image, 0) for image in [show()[0]] + [wall()] * 15]
    assert results[-1].state is State.LOST


def test_a_jump_back_a_new_size_and_reset_start_afresh():
    tracker, (face, _) = EyeTracker(), show()
    tracker.update(face, 50)
    assert tracker.update(wall(), 10).state is State.SEARCHING
    tracker.update(face, 11)
    small, truth = show(100, 80, 30, onto=wall((320, 240)))
    assert error(tracker.update(small, 11.03).eyes, truth) < 0.1
    tracker.reset()
    assert tracker.follow(small, 11.06).state is State.SEARCHING
    with pytest.raises(ValueError, match="stamp"):
        tracker.update(face, math.nan)


def test_a_locked_frame_reads_only_the_face_whatever_the_frames_size():
    def pixels_read(scale):
        image = show(320 * scale, 200 * scale, 60 * scale, onto=wall((640 * scale, 480 * scale)))[0]
        sizes, tracker = [], EyeTracker(attention="first")
        tracker.update(image, 1)

        def to_grey(part):
            sizes.append(part.size)
            return cv2.cvtColor(part, cv2.COLOR_BGR2GRAY)

        assert set(states(track([Frame(image, to_grey)] * 12, tracker=tracker))) == {"TRACKING"}
        return max(sizes)

    assert max(pixels_read(scale) for scale in (1, 4, 5)) < 640 * 480 / 2


def test_mutual_information_alone_carries_the_eyes_at_pits():
    tracker = EyeTracker(refine_pupils=False, verify_every=0, predict_motion=False)
    for step in range(12):
        image, truth = show(200 + 10 * step, 200 + 5 * step)
        result = tracker.update(image, step / 30)
        assert error(result.eyes, truth) < 0.15
    assert (result.track_id, tracker.matched_at_pits) == (1, True)
