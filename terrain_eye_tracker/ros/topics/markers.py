"""What rviz2 draws: each head's axes, the eyes at true size, the gaze, and the state."""

import math
from collections.abc import Iterator
from typing import Any

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Pose, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ...drawing.overlay import STATE_COLOURS
from ...drawing.people import CONTACT_COLOUR
from ...geometry.rotations import gaze_orientation, head_orientation
from ...messages.results import pose
from ...person import Person, TrackResult, Vector
from .conversion import make

_EYEBALL_M, _AXIS_M, _GAZE_M = 0.024, 0.1, 0.3
_LIFETIME = Duration(nanosec=500_000_000)  # They fade by themselves if the tracker dies.


def _colour(blue: int, green: int, red: int) -> ColorRGBA:
    return ColorRGBA(r=red / 255, g=green / 255, b=blue / 255, a=1.0)


_COLOURS = {state: _colour(*colour) for state, colour in STATE_COLOURS.items()}
_WHITE, _CONTACT = _colour(255, 255, 255), _colour(*CONTACT_COLOUR)
_AXES = {
    "points": [end for axis in "xyz" for end in (Point(), Point(**{axis: _AXIS_M}))],
    "colors": [ColorRGBA(a=1.0, **{part: 1.0}) for part in "rrggbb"],
}


def _point(place: Vector) -> Point:
    return Point(x=place[0], y=place[1], z=place[2])


def _above(place: Vector, up_m: float, camera_turn_deg: int = 0) -> Pose:
    turn = math.radians(camera_turn_deg)
    x, y = place[0] - up_m * math.sin(turn), place[1] - up_m * math.cos(turn)
    return Pose(position=_point((x, y, place[2])))


def _marker(header: Header, name: str, kind: int, size_m: Vector, **fields: Any) -> Marker:
    """Markers are frame-locked, using the latest transform, so an offset stamp cannot hide them."""
    scale = Vector3(x=size_m[0], y=size_m[1], z=size_m[2])
    return Marker(
        header=header,
        ns=name,
        type=kind,
        scale=scale,
        lifetime=_LIFETIME,
        frame_locked=True,
        **fields,
    )


def _text(header: Header, name: str, height_m: float, **fields: Any) -> Marker:
    space_m = 0.4 * height_m  # rviz2 reads a text's x as the width of a space.
    return _marker(header, name, Marker.TEXT_VIEW_FACING, (space_m, 0.0, height_m), **fields)


def _of_person(header: Header, person: Person) -> Iterator[Marker]:
    head, number, colour = person.head, person.track_id, _COLOURS[person.state]
    axes = pose(make, head.point, head_orientation(head))
    thickness = (0.006, 0.0, 0.0)
    yield _marker(
        header, "head", Marker.LINE_LIST, thickness, id=number, color=_WHITE, pose=axes, **_AXES
    )
    eyes = [
        _point(eye.point) for eye in (person.left_eye, person.right_eye) if eye and not eye.closed
    ]
    if eyes:
        size = (_EYEBALL_M, _EYEBALL_M, _EYEBALL_M)
        yield _marker(
            header, "eyes", Marker.SPHERE_LIST, size, id=number, color=colour, points=eyes
        )
    if person.gaze:
        along = pose(make, head.point, gaze_orientation(head, person.gaze))
        tint, size = _CONTACT if person.eye_contact else _WHITE, (_GAZE_M, 0.008, 0.008)
        yield _marker(header, "gaze", Marker.ARROW, size, id=number, color=tint, pose=along)
    text, tint = (
        (f"{number}: eye contact", _CONTACT) if person.eye_contact else (str(number), colour)
    )
    place = _above(head.point, 0.14, head.camera_turn_deg)
    yield _text(header, "id", 0.04, id=number, color=tint, text=text, pose=place)


def markers(header: Header, result: TrackResult) -> MarkerArray:
    """Return markers that replace all earlier ones. Each person's have their track id."""
    colour, place = _COLOURS[result.state], _above((0.0, 0.0, 0.0), 0.12)
    found = [
        Marker(header=header, action=Marker.DELETEALL),
        _text(header, "state", 0.04, color=colour, text=result.state.name, pose=place),
    ]
    for person in result.people:
        found += _of_person(header, person)
    if chosen := result.chosen:
        ends, thickness = [Point(), _point(chosen.head.point)], (0.002, 0.0, 0.0)
        found.append(
            _marker(header, "line_of_sight", Marker.LINE_LIST, thickness, color=colour, points=ends)
        )
    return MarkerArray(markers=found)
