"""A user's own picture or video, for the simulated rig to show."""

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

from ..detection.detector import EyeDetector
from ..files.pictures import PICTURE_SUFFIXES, read_picture
from ..files.video import VideoReader
from ..image.frame import Frame
from .scene import Card

_FRAMES_TO_SEARCH = 100


def _first_card(frames: Iterator[Frame], source: str) -> Card:
    detector = EyeDetector()
    for frame in islice(frames, _FRAMES_TO_SEARCH):
        for eyes in detector.detect(frame):
            return Card(frame.bgr(), eyes)
    raise ValueError(f"{source} shows no face, which the simulator needs to set its scale")


def card_source(source: str) -> Callable[[float], Card]:
    """Return the card by time. A video loops, and keeps the scale of the first face in it."""
    if Path(source).suffix.lower() in PICTURE_SUFFIXES:
        card = _first_card(iter([read_picture(Path(source))]), source)
        return lambda time: card
    card = _first_card((frame for frame, _ in VideoReader(source)), source)

    def looped() -> Iterator[tuple[Frame, float]]:
        start = 0.0
        while True:
            video, stamp = VideoReader(source), 0.0
            for frame, stamp in video:
                yield frame, start + stamp
            start += stamp + 1 / video.fps

    frames, shown = looped(), -1.0

    def at(time: float) -> Card:
        nonlocal card, shown
        while shown < time:
            frame, shown = next(frames)
            card = Card(frame.pixels, card.eyes)
        return card

    return at
