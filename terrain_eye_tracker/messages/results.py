"""A frame's result as standard messages, for the tracker node and for bags alike."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..geometry.rotations import Quaternion, as_optical, gaze_orientation, head_orientation
from ..person import Eye, EyePair, Person, State, TrackResult, Vector

# Builds a message from its type's name and its fields, in whichever library is in use.
Make = Callable[..., Any]
POINT, POLYGON = "geometry_msgs/msg/PointStamped", "geometry_msgs/msg/PolygonStamped"
POSE, DIAGNOSTICS = "geometry_msgs/msg/PoseStamped", "diagnostic_msgs/msg/DiagnosticArray"
BOOL, TRANSFORMS = "std_msgs/msg/Bool", "tf2_msgs/msg/TFMessage"
RESULT_TOPICS = {
    "eyes/left": POINT,
    "eyes/right": POINT,
    "eyes/center": POINT,
    "eyes/head": POSE,
    "eyes/gaze": POSE,
    "eyes/pixels": POLYGON,
    "eyes/people": POLYGON,
    "eyes/status": DIAGNOSTICS,
}
LATCHED_TOPICS = {"eyes/tracking": BOOL, "eyes/contact": BOOL}
ALL_TOPICS = RESULT_TOPICS | LATCHED_TOPICS | {"/tf": TRANSFORMS}
OK, WARN, ERROR = range(3)
LEVELS = {
    State.TRACKING: OK,
    State.COASTING: OK,
    State.SEARCHING: WARN,
    State.LOST: WARN,
    State.NO_IMAGE: ERROR,
}


def polygon(make: Make, header: Any, pairs: Iterable[tuple[EyePair, float]]) -> Any:
    """Return [left, right, left, right, ...] in pixels, with each pair's number as z."""
    points = [
        make("geometry_msgs/msg/Point32", x=x, y=y, z=float(z))
        for pair, z in pairs
        for x, y in (pair.left, pair.right)
    ]
    return make(POLYGON, header=header, polygon=make("geometry_msgs/msg/Polygon", points=points))


def status(make: Make, header: Any, name: str, state: State, values: dict[str, object]) -> Any:
    """Return a `DiagnosticStatus` whose message and level are those of `state`."""
    return make(
        "diagnostic_msgs/msg/DiagnosticStatus",
        level=LEVELS[state],
        name=name,
        message=state.name,
        hardware_id=header.frame_id,
        values=[
            make("diagnostic_msgs/msg/KeyValue", key=k, value=str(v)) for k, v in values.items()
        ],
    )


def flags(result: TrackResult) -> dict[str, bool]:
    """Return the value of each of `LATCHED_TOPICS`."""
    chosen = result.chosen
    return {
        "eyes/tracking": result.state in (State.TRACKING, State.COASTING),
        "eyes/contact": bool(chosen and chosen.eye_contact),
    }


def plain_frame(part: str, track_id: int) -> str:
    """Return the name of the frame of a person's "face" or "gaze"."""
    return f"{part}_{track_id}"


def is_person_frame(name: str) -> bool:
    """Tell whether the tracker could have named a frame, in any namespace and with any id."""
    return bool(re.fullmatch(r"(.*/)?(face|gaze)_([a-z]{2})?\d+", name))


def _vector(make: Make, kind: str, place: Vector) -> Any:
    return make(f"geometry_msgs/msg/{kind}", x=place[0], y=place[1], z=place[2])


def _quaternion(make: Make, turn: Quaternion) -> Any:
    return make("geometry_msgs/msg/Quaternion", x=turn[0], y=turn[1], z=turn[2], w=turn[3])


def pose(make: Make, place: Vector, turn: Quaternion) -> Any:
    """Return a `geometry_msgs/Pose`."""
    position, orientation = _vector(make, "Point", place), _quaternion(make, turn)
    return make("geometry_msgs/msg/Pose", position=position, orientation=orientation)


def _transforms(
    make: Make, header: Any, people: Iterable[Person], frame_name: Callable[[str, int], str]
) -> Iterator[Any]:
    for person in people:
        turns = {"face": head_orientation(person.head)}
        if person.gaze:
            turns["gaze"] = as_optical(gaze_orientation(person.head, person.gaze))
        for part, turn in turns.items():
            yield make(
                "geometry_msgs/msg/TransformStamped",
                header=header,
                child_frame_id=frame_name(part, person.track_id),
                transform=make(
                    "geometry_msgs/msg/Transform",
                    translation=_vector(make, "Vector3", person.head.point),
                    rotation=_quaternion(make, turn),
                ),
            )


def _openness(eye: Eye | None) -> str:
    return f"{eye.openness:.2f}" if eye else ""


def _values(of: TrackResult | Person, person: Person | None) -> dict[str, object]:
    """Return a status's values. Every status has the same keys, empty where nothing is known."""
    return {
        "reason": of.reason.value,
        "score": f"{of.eyes.score if of.eyes else 0:.4f}",
        "track_id": of.track_id,
        "left_openness": _openness(person.left_eye) if person else "",
        "right_openness": _openness(person.right_eye) if person else "",
        "blinks": person.blinks if person else 0,
        "eye_contact": "true" if person and person.eye_contact else "false",
        "range_source": person.head.range_source.value if person else "",
    }


def _statuses(make: Make, header: Any, result: TrackResult, notes: dict[str, object]) -> Any:
    statuses = [status(make, header, "eyes", result.state, _values(result, result.chosen) | notes)]
    statuses += [
        status(make, header, f"eyes: person {other.track_id}", other.state, _values(other, other))
        for other in result.people
        if other.track_id != result.track_id
    ]
    return make(DIAGNOSTICS, header=header, status=statuses)


def _of_the_chosen(make: Make, topic: str, header: Any, person: Person) -> Any:
    """Return a topic's point or pose, or None if this frame did not measure it."""
    head, eyes = person.head, {"eyes/left": person.left_eye, "eyes/right": person.right_eye}
    if (eye := eyes.get(topic)) and not eye.closed:
        return make(POINT, header=header, point=_vector(make, "Point", eye.point))
    if topic == "eyes/center" and person.state is State.TRACKING:
        return make(POINT, header=header, point=_vector(make, "Point", head.point))
    if topic == "eyes/head" and head.measured:
        return make(POSE, header=header, pose=pose(make, head.point, head_orientation(head)))
    if topic == "eyes/gaze" and person.gaze:
        turn = gaze_orientation(head, person.gaze)
        return make(POSE, header=header, pose=pose(make, head.point, turn))
    return None


def result_messages(
    make: Make,
    topics: Iterable[str],
    header: Any,
    result: TrackResult,
    notes: dict[str, object],
    frame_name: Callable[[str, int], str] = plain_frame,
) -> Iterator[tuple[str, Any]]:
    """Yield the message for each of `topics` that has one. `notes` are added to the status."""
    chosen = result.chosen
    measured = [person for person in result.people if person.state is State.TRACKING]
    for topic in topics:
        if topic == "eyes/status":
            yield topic, _statuses(make, header, result, notes)
        elif topic == "eyes/pixels":
            yield topic, polygon(make, header, [(one.eyes, 0) for one in measured if one is chosen])
        elif topic == "eyes/people":
            yield topic, polygon(make, header, [(one.eyes, one.track_id) for one in measured])
        elif topic in LATCHED_TOPICS:
            yield topic, make(BOOL, data=flags(result)[topic])
        elif topic == "/tf":
            if result.people and header.frame_id:  # tf2 refuses a transform with no parent.
                transforms = list(_transforms(make, header, result.people, frame_name))
                yield topic, make(TRANSFORMS, transforms=transforms)
        elif chosen and (message := _of_the_chosen(make, topic, header, chosen)):
            yield topic, message
