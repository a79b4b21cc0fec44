import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from terrain_eye_tracker import EyeTracker, State
from terrain_eye_tracker.simulation.frames import show, wall
from terrain_eye_tracker.tracking.clock import FrameClock


def steps_taken(stamps, arrivals=None):
    clock, times = FrameClock(), []
    for stamp, arrival in zip(stamps, arrivals or [None] * len(stamps), strict=True):
        clock.advance(stamp, arrival)
        times.append(clock.now)
    return np.diff(times)


@given(st.lists(st.sampled_from([0.0, 0.9]), max_size=30), st.booleans(), st.sampled_from([10, 30]))
def test_a_slip_either_way_is_not_elapsed_time(slips, arrivals_known, rate):
    true = [index / rate for index in range(len(slips) + 2)]
    stamps = [100 + time + slip for time, slip in zip(true, [0, 0, *slips], strict=True)]
    assert steps_taken(stamps, true if arrivals_known else None) == pytest.approx(1 / rate)


@pytest.mark.parametrize("period", [0.5, 1, 5])
def test_a_slow_camera_is_believed_also_after_a_fast_one(period):
    slow = [100 + period * index for index in range(8)]
    assert steps_taken(slow) == pytest.approx(period)
    assert steps_taken([99.94, 99.97, *slow])[3:] == pytest.approx(period)


def test_real_gaps_count_and_a_paused_bag_does_not():
    assert steps_taken([1, 1.04, 1.94], [0, 0.04, 0.94])[-1] == pytest.approx(0.9)
    assert steps_taken([1, 1.04, 61.04, 61.08]) == pytest.approx([0.04, 60, 0.04])
    assert steps_taken([1, 1.04, 1.08], [0, 0.04, 60])[-1] == pytest.approx(0.04)


@pytest.mark.parametrize("stamp", [0, 77])
def test_useless_stamps_run_on_by_arrival(stamp):
    assert steps_taken([stamp] * 3, [5, 5.5, 5.6]) == pytest.approx([0.5, 0.1])


@pytest.mark.parametrize(("start", "step"), [(0, 33.3), (1.8e12, 8), (1.8e18, 33e6)])
def test_smaller_units_are_refused_by_name(start, step):
    stamps, tracker = [start + step * index for index in range(4)], EyeTracker()
    with pytest.raises(ValueError, match="milliseconds"):
        for stamp in stamps:
            tracker.update(wall(), stamp)
    assert steps_taken(stamps, stamps) == pytest.approx(step, rel=1e-4)


def test_a_slip_while_the_face_is_covered_keeps_the_person():
    tracker, face = EyeTracker(), show()[0]
    for index in range(5):
        tracker.update(face, 10 + index / 30)
    assert tracker.update(wall(), 10.9 + 5 / 30).state is State.COASTING
