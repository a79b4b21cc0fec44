"""What REP-155 (ROS4HRI) asks of a face tracker, under `/humans/faces`."""

import math
import random
import string
from typing import Any

import cv2
import numpy as np
from hri_msgs.msg import FacialLandmarks, IdsList, NormalizedRegionOfInterest2D
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

from ...image.frame import Frame
from ...person import Person, TrackResult
from .conversion import to_image

_PARTS = {
    "roi": NormalizedRegionOfInterest2D,
    "landmarks": FacialLandmarks,
    "cropped": Image,
    "aligned": Image,
}
_CROP_PX = 128
# In eye spacings: the side of the square around a face, and its centre below and behind the eyes.
_SIDE, _BELOW, _BEHIND = 2.6, 0.5, 0.4
_LETTERS = [first + second for first in string.ascii_lowercase for second in string.ascii_lowercase]


class Humans:
    """Publishes the list of faces, and topics for each that last as long as it is followed."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._tracked = node.create_publisher(IdsList, "/humans/faces/tracked", 1)
        self._faces: dict[int, dict[str, Any]] = {}
        # Other nodes remember face ids, so another camera or run must not use the same ones.
        self._first_letters = random.SystemRandom().randrange(len(_LETTERS))

    def face_id(self, track_id: int) -> str:
        """Return two letters and the last three digits of the track id, as hri_rviz needs."""
        thousands, rest = divmod(track_id, 1000)
        return f"{_LETTERS[(self._first_letters + thousands) % len(_LETTERS)]}{rest:03d}"

    def publish(
        self, header: Header, result: TrackResult, frame: Frame | None, mirrored: bool
    ) -> None:
        """Publish everyone in a result. A picture is cut out only for a subscriber."""
        ids = [person.track_id for person in result.people]
        for gone in self._faces.keys() - ids:
            for publisher in self._faces.pop(gone).values():
                self._node.destroy_publisher(publisher)
        for new in ids - self._faces.keys():
            self._faces[new] = {
                part: self._node.create_publisher(
                    kind, f"/humans/faces/{self.face_id(new)}/{part}", 1
                )
                for part, kind in _PARTS.items()
            }
        if self._tracked.get_subscription_count():
            self._tracked.publish(IdsList(header=header, ids=[*map(self.face_id, ids)]))
        if frame is None:
            return
        view = _View(header, frame, mirrored)
        for person in result.people:
            for part, publisher in self._faces[person.track_id].items():
                if person.head.measured and publisher.get_subscription_count():
                    publisher.publish(getattr(view, part)(person))


class _View:
    """Makes each of `_PARTS` for the people in one frame. Places are complex pixels."""

    def __init__(self, header: Header, frame: Frame, mirrored: bool) -> None:
        self._header, self._frame, self._handedness = header, frame, -1 if mirrored else 1
        self._picture: np.ndarray | None = None

    def roi(self, person: Person) -> Any:
        centre, half = self._centre(person), _SIDE / 2 * person.head.size * (1 + 1j)
        (xmin, ymin), (xmax, ymax) = self._share(centre - half), self._share(centre + half)
        return NormalizedRegionOfInterest2D(
            header=self._header, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, c=person.eyes.score
        )

    def landmarks(self, person: Person) -> Any:
        """Only measured pupils are given; every other landmark has a confidence of zero."""
        message = FacialLandmarks(
            header=self._header, width=self._frame.width, height=self._frame.height
        )
        pupils = (message.RIGHT_PUPIL, person.right_eye), (message.LEFT_PUPIL, person.left_eye)
        for index, eye in pupils:
            if eye and not eye.closed:
                point = message.landmarks[index]
                (point.x, point.y), point.c = self._share(complex(*eye.pixel)), person.eyes.score
        return message

    def cropped(self, person: Person) -> Image:
        return self._cut(person, 1)

    def aligned(self, person: Person) -> Image:
        return self._cut(person, self._handedness * _to_their_left(person))

    def _centre(self, person: Person) -> complex:
        head = person.head
        offset = self._handedness * _BELOW * 1j - _BEHIND * math.sin(math.radians(head.yaw))
        return complex(*head.center) + offset * _to_their_left(person) * head.size

    def _share(self, place: complex) -> tuple[float, float]:
        x, y = place.real / self._frame.width, place.imag / self._frame.height
        return min(max(x, 0.0), 1.0), min(max(y, 0.0), 1.0)

    def _cut(self, person: Person, across: complex) -> Image:
        """Return the square around a face, with x along `across`, and black outside the frame."""
        if self._picture is None:
            self._picture = self._frame.bgr()
        side = max(1, round(_SIDE * person.head.size))
        corner = self._centre(person) - across * (side - 1) / 2 * (1 + 1j)
        matrix = np.array(
            [[across.real, -across.imag, corner.real], [across.imag, across.real, corner.imag]]
        )
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        square = cv2.warpAffine(self._picture, matrix, (side, side), flags=flags)
        face = cv2.resize(square, (_CROP_PX, _CROP_PX), interpolation=cv2.INTER_AREA)
        return to_image(face, self._header)


def _to_their_left(person: Person) -> complex:
    axis = complex(*person.eyes.left) - complex(*person.eyes.right)
    return axis / abs(axis) if axis else 1
