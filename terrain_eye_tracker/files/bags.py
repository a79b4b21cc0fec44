"""Frames from a ROS 2 bag, with their calibration and depth."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import numpy as np

from ..geometry.topics import info_topic, is_camera_topic
from ..image.encodings import (
    depth_from_compressed,
    depth_from_image,
    frame_from_compressed,
    frame_from_image,
    is_depth,
    stamp_seconds,
)
from ..image.frame import Frame, ImageError
from .ffmpeg import VideoError
from .recordings import Recording
from .shots import Shot
from .video import USUAL_FPS

_RAW, _COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
_INFO = "sensor_msgs/msg/CameraInfo"
_DEPTH_APART_S = 0.05  # Older or newer depth may show a moving person somewhere else.


def _stamp(message: Any, recorded_ns: int) -> float:
    return stamp_seconds(message.header.stamp) or recorded_ns / 1e9


def _frame(message: Any) -> Frame | ImageError:
    try:
        raw = message.__msgtype__ == _RAW
        return frame_from_image(message) if raw else frame_from_compressed(message)
    except ImageError as error:
        return error


def _depth(message: Any) -> np.ndarray:
    raw = message.__msgtype__ == _RAW
    return depth_from_image(message) if raw else depth_from_compressed(message)


class _Depths:
    """Gives each frame the depth image whose stamp is nearest, whenever that was recorded."""

    def __init__(self, recording: Recording, topic: str) -> None:
        self._stream = ((_stamp(one, ns), one) for _, ns, one in recording.messages([topic]))
        self._last: tuple[float, Any] = -math.inf, None
        self._next = next(self._stream, None)
        self.matched, self.first_error = 0, ""

    def at(self, stamp: float) -> np.ndarray | None:
        while self._next and self._next[0] <= stamp:
            self._last, self._next = self._next, next(self._stream, None)
        around = self._last, self._next or self._last
        at, message = min(around, key=lambda one: abs(one[0] - stamp))
        if abs(at - stamp) > _DEPTH_APART_S:
            return None
        try:
            depth = _depth(message)
        except ImageError as error:
            self.first_error = self.first_error or str(error)
            return None
        self.matched += 1
        return depth


class BagReader:
    """Yields the shots of one image topic. Damage raises `VideoError` once they have all come."""

    def __init__(self, path: Path, topic: str | None, depth_topic: str | None = None) -> None:
        with ExitStack() as stack:
            self._recording = recording = stack.enter_context(closing(Recording(path)))
            images = sorted(n for n, kind in recording.kinds.items() if kind in (_RAW, _COMPRESSED))
            if not images:
                raise VideoError(f"{path} holds no images")
            depths = [name for name in images if self._holds_depth(name)]
            others = [name for name in images if name not in depths]
            if not others and not topic:
                raise VideoError(
                    f"{path} holds only depth; record the colour or infrared topic too"
                )
            cameras = [*filter(is_camera_topic, others)] or others
            self.topic = self._choose("--topic", topic, images if topic else cameras, cameras)
            self._depth_topic = depth_topic and self._choose(
                "--depth-topic", depth_topic, images, depths
            )
            if topic and is_depth(recording.first(self.topic)):
                raise VideoError(f"{path}: {self.topic} is depth; give it as --depth-topic")
            self._stack = stack.pop_all()
        frames, seconds = recording.counts[self.topic], recording.seconds
        self.fps = (frames - 1) / seconds if frames > 1 and seconds > 0.01 else USUAL_FPS

    def _holds_depth(self, topic: str) -> bool:
        first = self._recording.first(topic)
        deep_grey = getattr(first, "encoding", "") == "mono16"
        return is_depth(first) or (deep_grey and not is_camera_topic(topic))

    def _choose(self, flag: str, wanted: str | None, among: list[str], offered: list[str]) -> str:
        chosen = [name for name in among if not wanted or name.lstrip("/") == wanted.lstrip("/")]
        if len(chosen) == 1:
            return chosen[0]
        missing = f" has no images on {wanted}" if wanted else ""
        choices = (
            f"choose one with {flag}: {', '.join(offered)}" if offered else "nor others to fit"
        )
        raise VideoError(f"{self._recording.path}{missing}: {choices}")

    def __iter__(self) -> Iterator[Shot]:
        recording, beside, count, depths = self._recording, info_topic(self.topic), 0, None
        with self._stack as stack:
            if self._depth_topic:
                again = stack.enter_context(closing(Recording(recording.path)))
                depths = _Depths(again, self._depth_topic)
            has_info = recording.kinds.get(beside) == _INFO
            info = recording.first(beside) if has_info else None
            for topic, recorded_ns, message in recording.messages(
                [self.topic, beside][: 1 + has_info]
            ):
                if topic == beside:
                    info = message
                    continue
                stamp, count = _stamp(message, recorded_ns), count + 1
                depth = depths.at(stamp) if depths else None
                yield Shot(_frame(message), stamp, recorded_ns, message.header, info, depth)
        missing = recording.counts[self.topic] - count
        if cause := recording.damage or (f"{missing} frames are missing" if missing > 0 else ""):
            raise VideoError(
                f"{recording.path} is cut off or damaged ({cause}); {count} frames were read"
            )
        if depths and (depths.first_error or not depths.matched):
            cause = depths.first_error or f"no stamp is within {_DEPTH_APART_S:g} s of a frame's"
            raise VideoError(f"{recording.path}: depth on {self._depth_topic} is unusable: {cause}")
