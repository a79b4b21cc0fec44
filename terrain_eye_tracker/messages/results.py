"""A frame's result as standard messages, for the tracker node and for bags alike."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from ..person import EyePair, Person, State, TrackResult, Vector

# Builds a message from its type's name and its fields, in whichever library is in use.
Make = Callable[..., Any]
POINT, POLYGON = "geometry_msgs/msg/PointStamped", "geometry_msgs/msg/PolygonStamped"
DIAGNOSTICS = "diagnostic_msgs/msg/DiagnosticArray"
RESULT_TOPICS = {
    "eyes/left": POINT,
    "eyes/right": POINT,
    "eyes/center": POINT,
    "eyes/pixels": POLYGON,
    "eyes/people": POLYGON,
    "eyes/status": DIAGNOSTICS,
}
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


def diagnostics(make: Make, header: Any, name: str, state: State, values: dict[str, object]) -> Any:
    """Return one status whose message and level are those of `state`."""
    status = make(
        "diagnostic_msgs/msg/DiagnosticStatus",
        level=LEVELS[state],
        name=name,
        message=state.name,
        hardware_id=header.frame_id,
        values=[
            make("diagnostic_msgs/msg/KeyValue", key=k, value=str(v)) for k, v in values.items()
        ],
    )
    return make(DIAGNOSTICS, header=header, status=[status])


def _point_for(topic: str, person: Person) -> Vector | None:
    """Return the point that a topic carries, if it was measured."""
    if topic == "eyes/center":
        return person.head.point if person.state is State.TRACKING else None
    eye = person.left_eye if topic == "eyes/left" else person.right_eye
    return eye.point if eye and not eye.closed else None


def result_messages(
    make: Make,
    topics: Iterable[str],
    header: Any,
    result: TrackResult,
    notes: dict[str, object],
) -> Iterator[tuple[str, Any]]:
    """Yield the message for each of `topics` that has one. `notes` are added to the status."""
    measured = [person for person in result.people if person.state is State.TRACKING]
    for topic in topics:
        if topic == "eyes/status":
            values = {
                "reason": result.reason.value,
                "score": f"{result.score:.4f}",
                "track_id": result.track_id,
            }
            yield topic, diagnostics(make, header, "eyes", result.state, values | notes)
        elif topic == "eyes/pixels":
            chosen = [(one.eyes, 0) for one in measured if one.track_id == result.track_id]
            yield topic, polygon(make, header, chosen)
        elif topic == "eyes/people":
            yield topic, polygon(make, header, [(one.eyes, one.track_id) for one in measured])
        elif result.chosen and (place := _point_for(topic, result.chosen)):
            x, y, z = place
            point = make("geometry_msgs/msg/Point", x=x, y=y, z=z)
            yield topic, make(POINT, header=header, point=point)
