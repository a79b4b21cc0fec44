"""Results as messages, read back by `rosbags`, which shares no code with them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from terrain_eye_tracker.messages import cdr
from terrain_eye_tracker.messages.results import ALL_TOPICS, is_person_frame, result_messages
from terrain_eye_tracker.person import Eye, EyePair, Gaze, Head, Person, Reason, State, TrackResult

typesys = pytest.importorskip("rosbags.typesys", reason="needs rosbags")
TYPES = typesys.get_typestore(typesys.Stores.ROS2_HUMBLE)
OPEN = Eye((10.0, 20.0), (0.03, 0.0, 1.0), 0.9)
PERSON = Person(
    1,
    State.TRACKING,
    Reason.OK,
    EyePair((10.0, 20.0), (4.0, 20.0)),
    Head((7.0, 20.0), 6.0, 90.0, 0.0, 0.0, (0.0, 0.0, 1.0)),
    OPEN,
    OPEN,
    Gaze(0.0, 0.0),
    eye_contact=True,
    blinks=3,
)


def make(kind, **fields):
    return TYPES.types[kind](**fields)


def messages(*people, frame_id="lens", notes=None, build=make):
    stamp = make("builtin_interfaces/msg/Time", sec=5, nanosec=6)
    header = make("std_msgs/msg/Header", stamp=stamp, frame_id=frame_id)
    result = TrackResult(State.SEARCHING, Reason.NO_FACE)
    if people:
        first = people[0]
        result = TrackResult(first.state, first.reason, first.eyes, first.track_id, people)
    return dict(result_messages(build, ALL_TOPICS, header, result, notes or {}))


def axes(turn):
    return Rotation.from_quat([turn.x, turn.y, turn.z, turn.w]).as_matrix().T


@given(st.text(max_size=9), st.text(max_size=9), st.lists(st.integers(1, 10**6), max_size=3))
def test_the_bytes_written_directly_are_the_same_messages(frame_id, note, ids):
    people = [PERSON._replace(track_id=n, gaze=PERSON.gaze if n % 2 else None) for n in ids]
    given = {"frame_id": frame_id, "notes": {"detail": note}}
    read_back = {
        topic: TYPES.deserialize_cdr(cdr.LITTLE_ENDIAN + data, ALL_TOPICS[topic])
        for topic, data in messages(*people, **given, build=cdr.write).items()
    }
    assert read_back == messages(*people, **given)


def test_everyone_has_frames_turned_as_rep_155_has_them():
    made = messages(PERSON, PERSON._replace(track_id=12, gaze=None))
    face, gaze, other = made["/tf"].transforms
    assert [each.child_frame_id for each in (face, gaze, other)] == ["face_1", "gaze_1", "face_12"]
    assert face.header == made["eyes/head"].header and face.transform.translation.z == 1
    # The head is turned to its left, the picture's right; the eyes look back into the camera.
    assert np.allclose(axes(face.transform.rotation), [(1, 0, 0), (0, 0, 1), (0, -1, 0)])
    assert np.allclose(axes(gaze.transform.rotation), [(-1, 0, 0), (0, 1, 0), (0, 0, -1)])
    assert made["eyes/head"].pose.orientation == face.transform.rotation
    assert np.allclose(axes(made["eyes/gaze"].pose.orientation)[0], (0, 0, -1))
    assert len(made["eyes/status"].status) == 2 and made["eyes/contact"].data
    assert all(map(is_person_frame, ("face_1", "one/gaze_12", "face_kq001")))
    assert not any(map(is_person_frame, ("face_link", "surface_1", "gaze_camera")))


def test_only_what_was_measured_is_published():
    always = {"eyes/pixels", "eyes/people", "eyes/status", "eyes/tracking", "eyes/contact"}
    wink = PERSON._replace(state=State.COASTING, right_eye=OPEN._replace(closed=True), gaze=None)
    hidden = wink._replace(head=wink.head._replace(measured=False), left_eye=None, right_eye=None)
    assert messages(PERSON).keys() == ALL_TOPICS.keys()
    assert messages(wink).keys() - always == {"eyes/left", "eyes/head", "/tf"}
    assert messages(hidden).keys() - always == {"/tf"}
    assert messages().keys() == always
    assert "/tf" not in messages(PERSON, frame_id="")
