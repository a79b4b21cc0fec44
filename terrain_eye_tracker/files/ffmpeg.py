"""The ffmpeg program: running it, and what its log says.

It reports what OpenCV does not: damage, pixel aspect, mirroring and a full disk. Unlike PyAV it
has a rosdep key.
"""

import re
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple

_LINE = re.compile(r"(?:\[(?P<by>[^\]]*) @ \w+\] )*\[(?P<level>\w+)\] (?P<text>.*)")
_FRAME = re.compile(r"n: *\d+ pts: *(?P<us>\S+) .* s:(?P<width>\d+)x(?P<height>\d+) ")
_RATE = re.compile(r" +Stream #.*: Video: .*?, ([\d.]+) (?:fps|tbr)")
_FORMAT = re.compile(r"Input #0, (\S+), from ")
_DISPLAY_MATRIX = re.compile(rb"displaymatrix=\n0+: +(\S+) +(\S+).*\n0+1: +(\S+) +(\S+)")
# Decoders also log errors about sound files, such as a webcam's odd JPEG headers. These are loss.
_LOSS = re.compile(
    r"corrupt (decoded|input)|Packet corrupt|[Ee]rror while decoding|Decoding error|concealing"
    r"|Error submitting packet to decoder|Error during demuxing|max pixel count"
    # A demuxer's errors are known by who logs them, but lose that name when they land in the
    # middle of another thread's line.
    r"|File ended prematurely|first byte of an EBML number|containing master element|: partial file"
)


class VideoError(ValueError):
    """A video, bag or camera cannot be read or written; the message names the cause."""


class Shown(NamedTuple):
    """A frame that is on its way through the pipe. Its time is None if the file gives none."""

    seconds: float | None
    width: int
    height: int


@cache
def program() -> str:
    """Return the ffmpeg that pip installed with this package, or else the system's."""
    try:
        from imageio_ffmpeg import get_ffmpeg_exe

        return get_ffmpeg_exe()
    except (ImportError, RuntimeError):  # The second, on a platform for which it has none.
        return "ffmpeg"


def _start(arguments: Sequence[str], stdin: int = subprocess.DEVNULL) -> "subprocess.Popen[bytes]":
    """Start ffmpeg out of the terminal's reach, so that Ctrl-C is ours to pass on in good order."""
    line = [program(), "-hide_banner", "-nostdin", "-nostats", *arguments]
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(line, 0, None, stdin, pipe, pipe, start_new_session=True)
    except FileNotFoundError as error:
        raise VideoError("video needs ffmpeg; run: sudo apt install ffmpeg") from error


@cache
def _is_old() -> bool:
    """Tell whether ffmpeg is from before 5.1, as Ubuntu 22.04's is."""
    return b"-fps_mode" not in _start(["-h", "long"]).communicate()[0]


def every_frame_once() -> list[str]:
    """Return the option that neither drops nor repeats frames."""
    return ["-vsync" if _is_old() else "-fps_mode", "passthrough"]


def missing_flip(path: Path) -> str:
    """Return the filter that a mirrored video still needs: an old ffmpeg only turns it."""
    if not _is_old():
        return "null"
    line = ["ffprobe", "-v", "quiet", "-protocol_whitelist", "file", "-select_streams", "V:0"]
    facts = subprocess.run([*line, "-show_streams", as_file(path)], capture_output=True).stdout
    matrix = _DISPLAY_MATRIX.search(facts)
    a, b, c, d = map(int, matrix.groups()) if matrix else (1, 0, 0, 1)
    return "null" if a * d >= b * c else "vflip" if a else "hflip"


def as_file(path: Path) -> str:
    """Return a path in the form that ffmpeg cannot take for an option or an address."""
    return f"file:{path.absolute()}"


class Ffmpeg:
    """A running ffmpeg, and what it has logged so far.

    `shown` gets each frame that a `showinfo` filter passes, with times in microseconds, then None.
    """

    def __init__(self, arguments: Sequence[str], fed: bool = False) -> None:
        stdin = subprocess.PIPE if fed else subprocess.DEVNULL
        self.process = _start(["-loglevel", "repeat+level+info", *arguments], stdin)
        self.shown: SimpleQueue[Shown | None] = SimpleQueue()
        self.format, self.fps = "", 0.0
        self.first_error, self.first_loss = "", ""
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()
        with suppress(ImportError, AttributeError, OSError):  # Linux: fewer wake-ups a frame.
            import fcntl

            pipe = self.process.stdin or self.process.stdout
            assert pipe is not None
            fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 1 << 20)

    def _listen(self) -> None:
        assert self.process.stderr is not None
        with open(self.process.stderr.fileno(), errors="replace", closefd=False) as log:
            for line in log:
                # Another thread's message can land in the middle of a frame's line.
                if frame := _FRAME.search(line):
                    seconds = None if frame["us"] == "NOPTS" else int(frame["us"]) / 1e6
                    self.shown.put(Shown(seconds, int(frame["width"]), int(frame["height"])))
                if said := _LINE.match(line):
                    self._note(said["by"] or "", said["level"], said["text"])
                else:
                    self._note("", "", line.rstrip())
        self.shown.put(None)

    def _note(self, by: str, level: str, text: str) -> None:
        if not self.format and (kind := _FORMAT.match(text)):
            self.format = kind[1]
        if not self.fps and (rate := _RATE.match(text)):
            self.fps = float(rate[1])
        failed = level in ("error", "fatal")
        if failed:
            self.first_error = self.first_error or text
        by_demuxer = bool(self.format) and by.endswith(self.format)
        is_metadata = text.startswith(" ") and not by
        if failed and by_demuxer:
            self.first_loss = self.first_loss or text
        elif not is_metadata and (loss := _LOSS.search(text)):
            self.first_loss = self.first_loss or (text if failed else text[loss.start() :])

    def finish(self, kill: bool = False) -> int:
        """Close its input, or kill it; then wait, and return its exit status."""
        if kill:
            self.process.kill()
        if self.process.stdin:
            self.process.stdin.close()
        self.process.wait()
        self._listener.join()
        for pipe in filter(None, (self.process.stdout, self.process.stderr)):
            pipe.close()
        return self.process.returncode
