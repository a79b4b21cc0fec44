"""Video files and cameras in, video files out."""

import math
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from ..image.frame import Frame, check_size

VIDEO_CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG"}
VIDEO_SUFFIXES = {*VIDEO_CODECS, ".m4v", ".mpeg", ".mpg", ".webm", ".wmv"}
_MISSING_SHARE = 0.1  # Containers often overstate their length by a few frames.


class VideoError(ValueError):
    """A video or camera cannot be read or written; the message names the cause."""


def is_camera(source: str) -> bool:
    """Tell whether `source` is a camera's number or device."""
    return (source.isdecimal() and not Path(source).exists()) or Path(source).is_char_device()


class VideoReader:
    """Yields (frame, stamp in seconds) from a file or a camera. Phone videos come upright."""

    info, topic = None, ""  # Unlike a bag, a video says nothing about its camera.

    def __init__(self, source: str) -> None:
        self._source, self.live = source, is_camera(source)
        if not self.live and not Path(source).is_file():
            raise VideoError(f"{source}: no such file")
        # An absolute path can never be taken for a network address.
        self._capture = (
            cv2.VideoCapture(int(source))
            if self.live and source.isdecimal()
            else cv2.VideoCapture(str(Path(source).resolve()), 0 if self.live else cv2.CAP_FFMPEG)
        )
        if not self._capture.isOpened():
            if self.live:
                raise VideoError(f"camera {source} cannot be opened; is it plugged in and free?")
            raise VideoError(f"{source} is damaged or is not a video")
        self._capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        # OpenCV 4.6, which Ubuntu 24.04 ships, makes quarter turns the wrong way.
        quarter_turn = self._capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
        self._upside_down = quarter_turn and cv2.__version__.startswith("4.6.")
        sides = cv2.CAP_PROP_FRAME_WIDTH, cv2.CAP_PROP_FRAME_HEIGHT
        check_size(*[int(self._capture.get(side)) for side in sides])
        fps = self._capture.get(cv2.CAP_PROP_FPS)
        self.fps = fps if 0 < fps <= 480 else 30.0  # Some containers give their clock's rate.
        self._length_s = self._capture.get(cv2.CAP_PROP_FRAME_COUNT) / fps if fps > 0 else 0.0

    def __iter__(self) -> Iterator[tuple[Frame, float]]:
        capture, start, count, stamp = self._capture, time.monotonic(), 0, -math.inf
        try:
            while (pixels := capture.read()[1]) is not None:
                at = (
                    time.monotonic() - start
                    if self.live
                    else capture.get(cv2.CAP_PROP_POS_MSEC) / 1e3
                )
                stamp = at if at > stamp else stamp + 1 / self.fps
                count += 1
                yield Frame(cv2.flip(pixels, -1) if self._upside_down else pixels), stamp
        finally:
            capture.release()
        if self.live:
            raise VideoError(f"camera {self._source} stopped after {count} frames")
        if not count or stamp + 0.5 < (1 - _MISSING_SHARE) * self._length_s:
            raise VideoError(f"{self._source} is cut off or damaged after {count} frames")


class VideoWriter:
    """Writes BGR frames; the file opens with the first, and later ones are scaled to its size."""

    def __init__(self, path: Path, fps: float) -> None:
        if path.suffix.lower() not in VIDEO_CODECS:
            raise VideoError(f"{path}: a video's name must end in {', '.join(VIDEO_CODECS)}")
        self._path, self._fps, self._size = path, fps, (0, 0)
        self._writer = cv2.VideoWriter()

    def write(self, image: np.ndarray) -> None:
        """Add one frame."""
        if not self._writer.isOpened():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._size = image.shape[1], image.shape[0]
            codec = int.from_bytes(VIDEO_CODECS[self._path.suffix.lower()].encode(), "little")
            if not self._writer.open(str(self._path.resolve()), codec, self._fps, self._size):
                raise VideoError(f"{self._path} cannot be written")
        self._writer.write(cv2.resize(image, self._size))

    def close(self) -> None:
        """Finish the file."""
        self._writer.release()
