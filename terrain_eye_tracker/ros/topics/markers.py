"""What rviz2 draws: the eyes at true size, the line of sight, and the state."""

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Pose, Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from ...drawing.overlay import STATE_COLOURS
from ...person import TrackResult, Vector

_EYEBALL_M = 0.024
_LIFETIME = Duration(nanosec=500_000_000)  # They fade by themselves if the tracker dies.


def _point(place: Vector, up_m: float = 0.0) -> Point:
    return Point(x=place[0], y=place[1] - up_m, z=place[2])


def markers(header: Header, result: TrackResult) -> MarkerArray:
    """Return markers that replace all earlier ones. Each person's have their track id."""
    blue, green, red = (part / 255 for part in STATE_COLOURS[result.state])
    found = [Marker(header=header, action=Marker.DELETEALL)]

    def add(name: str, number: int, kind: int, size_m: float, **fields: object) -> None:
        # rviz2 reads a text's x as the width of a space, and a line's as its thickness.
        # Frame-locked markers use the latest transform, so an offset stamp cannot hide them.
        found.append(
            Marker(
                header=header,
                ns=name,
                id=number,
                type=kind,
                scale=Vector3(x=size_m, y=size_m, z=size_m),
                color=ColorRGBA(r=red, g=green, b=blue, a=1.0),
                lifetime=_LIFETIME,
                frame_locked=True,
                **fields,
            )
        )

    text = Marker.TEXT_VIEW_FACING
    add("state", 0, text, 0.05, text=result.state.name, pose=Pose(position=Point(y=-0.12)))
    for person in result.people:
        if not (person.left_eye and person.right_eye):
            continue
        number, eyes = person.track_id, (person.left_eye.point, person.right_eye.point)
        add("eyes", number, Marker.SPHERE_LIST, _EYEBALL_M, points=[*map(_point, eyes)])
        add(
            "id",
            number,
            text,
            0.03,
            text=str(number),
            pose=Pose(position=_point(person.head.point, 0.05)),
        )
        if number == result.track_id:
            add(
                "line_of_sight",
                0,
                Marker.LINE_LIST,
                0.003,
                points=[Point(), _point(person.head.point)],
            )
    return MarkerArray(markers=found)
