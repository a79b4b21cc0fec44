"""MediaPipe, the peer: `FaceMesh(refine_landmarks=True)`, landmarks 468 and 473."""

from functools import cache

import cv2
from mediapipe.python.solutions.face_mesh import FaceMesh

from terrain_eye_tracker.person import EyePair


@cache
def for_stills(most: int = 1) -> FaceMesh:
    return FaceMesh(static_image_mode=True, refine_landmarks=True, max_num_faces=most)


def for_video() -> FaceMesh:
    return FaceMesh(refine_landmarks=True)


def pairs(mesh: FaceMesh, rgb) -> list[EyePair]:
    """Return the pupils that MediaPipe finds, in our pixel convention."""
    height, width = rgb.shape[:2]
    return [
        EyePair(
            *[
                (face.landmark[i].x * width - 0.5, face.landmark[i].y * height - 0.5)
                for i in (473, 468)
            ]
        )
        for face in mesh.process(rgb).multi_face_landmarks or ()
    ]


class MediaPipeMethod:
    """MediaPipe as a `evaluation.runs.Method`."""

    def detect(self, frame, everyone):
        return pairs(
            for_stills(60 if everyone else 1), cv2.cvtColor(frame.bgr(), cv2.COLOR_BGR2RGB)
        )

    def start_clip(self):
        mesh = for_video()

        def step(frame, stamp):
            found = pairs(mesh, cv2.cvtColor(frame.bgr(), cv2.COLOR_BGR2RGB))
            return found[0] if found else None, None

        return step
