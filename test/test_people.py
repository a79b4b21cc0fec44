"""Staying with a person, telling people apart, and whom to choose."""

import cv2
import numpy as np
import pytest
from helpers import states, stranger, track
from hypothesis import given
from hypothesis import strategies as st

from terrain_eye_tracker import EyeTracker, Reason, State
from terrain_eye_tracker.evaluation.scoring import error
from terrain_eye_tracker.simulation.frames import show, wall, with_noise
from terrain_eye_tracker.tracking.identity import assign


def near(result, truth):
    return (
        result.eyes is not None
        and np.hypot(*np.subtract(result.eyes.center, truth.center)) < 0.3 * truth.spacing
    )


def blindfolded(x):
    image, truth = show(x, 200)
    return cv2.rectangle(image, (x - 60, 180), (x + 60, 218), (40, 40, 40), -1), truth


def test_the_head_is_followed_for_as_long_as_the_eyes_are_hidden():
    shots = [show(200, 200)] * 3 + [blindfolded(200 + 3 * step) for step in range(60)]
    results = track(image for image, _ in shots)
    for result, (_, truth) in zip(results[3:], shots[3:], strict=True):
        person = result.chosen
        assert (person.state, person.reason, person.track_id) == (
            State.COASTING,
            Reason.EYES_HIDDEN,
            1,
        )
        assert (person.left_eye, person.right_eye, person.gaze) == (None, None, None)
        assert person.head.measured and near(result, truth)


def test_one_covered_eye_leaves_the_other_measured():
    image, truth = show()
    cv2.ellipse(image, (truth.left, (44, 36), 0), (20, 20, 20), -1)
    person = track([image] * 30)[-1].chosen
    assert (person.state, person.reason, person.left_eye) == (State.COASTING, Reason.ONE_EYE, None)
    assert np.hypot(*np.subtract(person.right_eye.pixel, truth.right)) < 4


def test_a_board_that_slides_over_the_face_is_not_followed_and_the_score_falls():
    board = cv2.resize(
        np.random.default_rng(0).integers(60, 200, (24, 40, 3), np.uint8), (640, 480)
    )

    def behind_board(edge):
        image = show()[0]
        image[:, :edge] = board[:, 640 - edge :]
        return image

    results = track(behind_board(edge) for edge in range(200, 520, 8))
    all_hidden = (400 - 200) // 8
    assert results[all_hidden + 14].state is State.LOST
    assert results[0].score > 0.99
    assert track([show()[0], wall()])[-1].score < 0.1


@pytest.mark.parametrize("spacing", [45, 55])
@pytest.mark.parametrize("step", [8, 20])
def test_a_passer_by_never_has_the_users_id(spacing, step):
    tracker = EyeTracker()
    for index in range(900 // step + 15):
        image, user = show(320, 220, 45)
        other = show(-130 + step * index, 225, spacing, onto=image, card=stranger())[1]
        result = tracker.update(image, index / 30)
        assert result.track_id != 1 or near(result, user) or not near(result, other)
    assert (result.track_id, result.state) == (1, State.TRACKING)
    assert near(result, user)


@pytest.mark.parametrize("shift", [0, 30])
def test_another_face_in_the_same_place_gets_another_id(shift):
    results = track([show()[0]] * 5 + [show(320 + shift, card=stranger())[0]] * 25)
    assert {r.track_id for r in results[5:] if r.state is State.TRACKING} == {2}


@pytest.mark.parametrize(("away_s", "track_id"), [(9, 1), (11, 2)])
def test_an_id_comes_back_for_ten_seconds_and_then_nothing_is_kept(away_s, track_id):
    tracker, empty = EyeTracker(), wall((320, 240))
    track([show(100, 90, 40, onto=empty.copy())[0]] * 3 + [empty] * (5 * away_s), 5, tracker)
    assert tracker._roster.remembers(1) is (track_id == 1)
    back = show(220, 110, 50, onto=empty.copy())[0]
    assert tracker.update(back, 100.6 + away_s).track_id == track_id


def test_two_who_come_back_in_each_others_place_keep_their_own_ids():
    def both(first_x, second_x):
        return show(second_x, 200, 50, onto=show(first_x, 200, 55)[0], card=stranger())[0]

    results = track([both(170, 470)] * 3 + [wall()] * 30 + [both(470, 170)] * 8, max_people=2)
    places = {person.track_id: round(person.head.center[0], -1) for person in results[-1].people}
    assert places == {1: 470, 2: 170}


@given(st.lists(st.lists(st.sampled_from([0, 0.3, 0.31, 0.6]), min_size=3, max_size=3), max_size=3))
def test_assignment_gives_nobody_two_heads_and_no_head_without_a_claim(claims):
    owners = assign(claims)
    assert len({*owners.values()}) == len(owners)
    assert all(claims[head][person] for head, person in owners.items())


def test_assignment_is_joint_and_leaves_a_tie_open():
    assert assign([[0.6, 0.5], [0.55, 0]]) == {0: 1, 1: 0}
    assert assign([[0.4, 0.41]]) == assign([[0.4], [0.41]]) == {}


def far_then_near(frames):
    far = show(540, 90, 25, card=stranger())[0]
    return [far] * 5 + [show(250, 240, 70, onto=far.copy())[0]] * frames


def test_nearest_yields_to_someone_clearly_nearer_after_a_second():
    ids = [result.track_id for result in track(far_then_near(70))]
    assert set(ids[:35]) == {1} and set(ids[62:]) == {2}
    assert ids == sorted(ids)


def test_first_never_yields():
    assert {result.track_id for result in track(far_then_near(90), attention="first")} == {1}


def test_target_id_overrides_attention_live_and_keeps_the_locks():
    tracker, images = EyeTracker(max_people=2), far_then_near(70)
    assert track(images, tracker=tracker)[-1].track_id == 2
    tracker.configure(tracker.settings.replace(target_id=1))
    results = [tracker.update(images[-1], 102.5 + index / 30) for index in range(45)]
    assert {tuple(person.track_id for person in result.people) for result in results} == {(1, 2)}


def test_engaged_goes_to_eye_contact_and_stays():
    image = blindfolded(180)[0]
    show(470, 200, 45, onto=image)
    results = track([show(180, 200)[0]] * 3 + [image] * 120, attention="engaged")
    ids = [result.track_id for result in results]
    assert ids == sorted(ids) and ids.count(1) >= 60
    assert results[-1].chosen.eye_contact and len(results[-1].people) == 1


@pytest.mark.parametrize(
    ("spacing", "roll"), [(11.6, 0), (50, 90), (50, -90), (50, 180), (50, 135)]
)
def test_far_and_rolled_faces_are_found_in_two_seconds(spacing, roll):
    (image, truth), rng = show(330, 240, spacing, roll), np.random.default_rng(0)
    results = track([with_noise(image, 2, rng) for _ in range(30)], fps=15)
    assert error(results[-1].eyes, truth) < 0.15


@pytest.mark.parametrize("fps", [15, 25, 30])
@pytest.mark.parametrize("lit_one_in", [2, 3])
def test_pulsed_light_cannot_stay_in_step_with_the_searches(fps, lit_one_in):
    face = show()[0]
    images = [face if index % lit_one_in == 1 else face // 50 for index in range(2 * fps)]
    assert "TRACKING" in states(track(images, fps))
