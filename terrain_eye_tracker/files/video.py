"""Video files and cameras in, video files out."""

import math
import signal
import sys
import time
import weakref
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from ..image.frame import VIDEO, Frame, check_size
from .ffmpeg import Ffmpeg, Shown, VideoError, as_file, every_frame_once, missing_flip
from .marks import MARK

_H264 = ["-c:v", "libx264", "-preset", "ultrafast", "-crf", "20", "-g", "30"]
# In fragments, a video stays readable up to where a full disk or a power cut ended it.
_FRAGMENTS = ["-movflags", "frag_keyframe+empty_moov+default_base_moof"]
VIDEO_CODECS = {
    ".mp4": _H264 + _FRAGMENTS,
    ".mov": _H264 + _FRAGMENTS,
    ".mkv": _H264,
    ".avi": ["-c:v", "mjpeg", "-q:v", "3", "-color_range", "pc"],
}
VIDEO_SUFFIXES = {
    *VIDEO_CODECS,
    *(".3gp", ".flv", ".m2ts", ".m4v", ".mpeg", ".mpg", ".mts", ".ogv", ".ts", ".webm", ".wmv"),
}
USUAL_FPS = 30.0
# Square pixels, in the layout that most videos have already, so that nothing is converted.
_FILTERS = "scale=round(iw*sar):ih:out_range=tv,format=yuv420p,settb=AVTB,showinfo=checksum=0"
_FULL_RANGE = np.clip((np.arange(256) - 16) * 255 / 219 + 0.5, 0, 255).astype(np.uint8)


def is_camera(source: str) -> bool:
    """Tell whether `source` is a camera's number or device."""
    return (source.isdecimal() and not Path(source).exists()) or Path(source).is_char_device()


def _bgr(planes: np.ndarray, width: int, height: int) -> np.ndarray:
    """Return the colour picture in planar YUV 4:2:0, whose sides OpenCV needs to be even."""
    if width % 2 or height % 2:
        luma = planes[: width * height].reshape(height, width)
        even = np.pad(luma, ((0, height % 2), (0, width % 2)))
        planes = np.concatenate([even.ravel(), planes[luma.size :]])
    image = cv2.cvtColor(planes.reshape(-1, width + width % 2), cv2.COLOR_YUV2BGR_I420)
    return np.ascontiguousarray(image[:height, :width])


def _grey(luma: np.ndarray) -> np.ndarray:
    return cv2.LUT(luma, _FULL_RANGE)


class VideoReader:
    """Yields (frame, stamp in seconds) from a file or a camera, as a player would show it.

    Damage raises `VideoError` once every frame that exists has come. Frames hold BGR pixels; with
    `grey`, a file's frames get their colour only if `bgr` is called, which is faster.
    """

    def __init__(self, source: str, grey: bool = False) -> None:
        self._source, self._grey, self.live = source, grey, is_camera(source)
        fps = self._open_camera() if self.live else self._open_file(Path(source))
        self.fps = fps if 0 < fps <= 480 else USUAL_FPS  # Some containers give their clock's rate.

    def _open_camera(self) -> float:
        source = self._source
        self._capture = cv2.VideoCapture(int(source) if source.isdecimal() else source)
        if not self._capture.isOpened():
            raise VideoError(f"camera {source} cannot be opened; is it plugged in and free?")
        return self._capture.get(cv2.CAP_PROP_FPS)

    def _open_file(self, path: Path) -> float:
        if not path.is_file():
            address = "://" in self._source
            cause = (
                "addresses are not read; save the video as a file" if address else "no such file"
            )
            raise VideoError(f"{self._source}: {cause}")
        self._ffmpeg = ffmpeg = Ffmpeg(
            [
                *("-filter_threads", "1"),
                *("-max_pixels:v", str(VIDEO.pixels), "-protocol_whitelist", "file"),
                *("-fflags", "+sortdts"),  # Reads an AVI by its index; else holes pass in silence.
                *("-i", as_file(path), "-map", "0:V:0", "-vf", f"{missing_flip(path)},{_FILTERS}"),
                *(*every_frame_once(), "-noautoscale", "-f", "rawvideo", "pipe:1"),
                # The sound is read too, since a file may be cut in the middle of that.
                *("-map", "0:V:0", "-map", "0:a?", "-c", "copy", "-f", "null", "-"),
            ]
        )
        self._finish = weakref.finalize(self, ffmpeg.finish, kill=True)
        self._first = ffmpeg.shown.get()
        if self._first is None or ffmpeg.format == "tty":  # ffmpeg can draw any text as a video.
            self._finish()
            raise VideoError(f"{self._source} {self._why_unread(path)}")
        return ffmpeg.fps

    def _why_unread(self, path: Path) -> str:
        cause = self._ffmpeg.first_error
        if "max pixel count" in cause:
            return f"is too large; the limit is {VIDEO.words}"
        if "matches no streams" in cause or "Stream map" in cause:
            return "holds no video"
        if "not found for input" in cause or "no decoder found" in cause:
            return f"has a codec that this ffmpeg does not read ({cause})"
        if path.suffix.lower() in VIDEO_SUFFIXES:
            return f"is damaged or is not a video ({cause})"
        return "is not a video of a kind that is read"

    def __iter__(self) -> Iterator[tuple[Frame, float]]:
        return self._from_camera() if self.live else self._from_file()

    def _from_camera(self) -> Iterator[tuple[Frame, float]]:
        start, count = time.monotonic(), 0
        try:
            while (pixels := self._capture.read()[1]) is not None:
                count += 1
                yield Frame(pixels), time.monotonic() - start
        finally:
            self._capture.release()
        raise VideoError(f"camera {self._source} stopped after {count} frames")

    def _from_file(self) -> Iterator[tuple[Frame, float]]:
        ffmpeg, shown, count, stamp = self._ffmpeg, self._first, 0, -math.inf
        start = shown.seconds or 0.0 if shown else 0.0
        try:
            while shown and (frame := self._read(shown)):
                at = (shown.seconds or 0.0) - start
                stamp, count = at if at > stamp else stamp + 1 / self.fps, count + 1
                yield frame, stamp
                shown = ffmpeg.shown.get()
            failed = ffmpeg.finish() != 0
        finally:
            self._finish()
        if failed or ffmpeg.first_loss:
            cause = ffmpeg.first_loss or ffmpeg.first_error or "ffmpeg was stopped"
            raise VideoError(
                f"{self._source} is cut off or damaged ({cause}); {count} frames were read"
            )

    def _read(self, shown: Shown) -> Frame | None:
        """Return the next frame in the pipe, or None if the pipe ends first."""
        _, width, height = shown
        check_size(width, height)
        planes = np.empty(width * height + 2 * -(-width // 2) * -(-height // 2), np.uint8)
        pipe, rest = self._ffmpeg.process.stdout, planes.data
        while rest:
            if not (length := pipe.readinto(rest)):  # type: ignore[union-attr]
                return None
            rest = rest[length:]
        colour = partial(_bgr, planes, width, height)
        if self._grey:
            return Frame(planes[: width * height].reshape(height, width), _grey, to_bgr=colour)
        return Frame(colour())


def check_video_name(path: Path) -> None:
    """Raise `VideoError` unless `VideoWriter` knows the suffix."""
    if path.suffix.lower() not in VIDEO_CODECS:
        raise VideoError(f"{path}: a video's name must end in {', '.join(VIDEO_CODECS)}")


class VideoWriter:
    """Writes BGR frames; the file opens with the first, and later ones are scaled to its size.

    `write` or `close` raises `VideoError` if the file could not be written, as on a full disk.
    If it is `marked`, a later command may replace it.
    """

    def __init__(self, path: Path, fps: float, marked: bool = False) -> None:
        check_video_name(path)
        self._path, self._fps, self._size = path, fps, (0, 0)
        self._comment = ["-metadata", f"comment={MARK}"] if marked else []
        self._ffmpeg: Ffmpeg | None = None

    def _open(self, image: np.ndarray) -> Ffmpeg:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        height, width = (side + side % 2 for side in image.shape[:2])  # H.264 needs even sides.
        self._size = width, height
        return Ffmpeg(
            [
                *("-f", "rawvideo", "-pix_fmt", "yuv420p", "-s", f"{width}x{height}"),
                *("-r", f"{self._fps:g}", "-i", "pipe:0", *VIDEO_CODECS[self._path.suffix.lower()]),
                *(*self._comment, "-y", as_file(self._path)),
            ],
            fed=True,
        )

    def write(self, image: np.ndarray) -> None:
        """Add one frame."""
        self._ffmpeg = self._ffmpeg or self._open(image)
        if image.shape[1::-1] != self._size:
            image = cv2.resize(image, self._size)
        pipe, rest = self._ffmpeg.process.stdin, cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420).ravel()
        assert pipe is not None
        try:
            while rest.size:
                rest = rest[pipe.write(rest.data) :]
        except BrokenPipeError:
            raise self._failure() or VideoError(f"{self._path} cannot be written") from None

    def _failure(self) -> VideoError | None:
        """Finish the file, and return what went wrong, if anything did."""
        ffmpeg, self._ffmpeg = self._ffmpeg, None
        if not ffmpeg or not ((status := ffmpeg.finish()) or ffmpeg.first_error):
            return None
        cause = signal.strsignal(-status) if status < 0 else ffmpeg.first_error
        return VideoError(f"{self._path} cannot be written: {cause}")

    def close(self) -> None:
        """Finish the file. After a signal, half a frame in the pipe is no failure."""
        if (failure := self._failure()) and not isinstance(sys.exc_info()[1], SystemExit):
            raise failure
