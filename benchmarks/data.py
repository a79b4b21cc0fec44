"""The evaluation data, which is not part of the repository."""

import argparse
from pathlib import Path

import cv2

from terrain_eye_tracker.files.pictures import pictures_in, read_picture
from terrain_eye_tracker.files.video import VideoReader

ROOT = Path(__file__).resolve().parents[1]


def parser_for(description: str) -> argparse.ArgumentParser:
    """Return a parser that has --data."""
    parser = argparse.ArgumentParser(description=description)
    default = ROOT.parent / "shared" / "data"
    parser.add_argument("--data", type=Path, default=default, help="holds train/ and eval/")
    return parser


def clutter(data, count):
    """Return pictures with no face, which the shipped model was not trained on."""
    return [read_picture(path).bgr() for path in pictures_in(data / "eval" / "negatives")[:count]]


def fitted(image, size):
    """Scale a picture to fit `size` (w, h), and pad the rest with black."""
    scale = min(size[0] / image.shape[1], size[1] / image.shape[0])
    image = cv2.resize(image, (int(image.shape[1] * scale), int(image.shape[0] * scale)))
    wide, tall = size[0] - image.shape[1], size[1] - image.shape[0]
    sides = tall // 2, tall - tall // 2, wide // 2, wide - wide // 2
    return cv2.copyMakeBorder(image, *sides, cv2.BORDER_CONSTANT)


def frames_of(path, size=(640, 480)):
    """Yield a clip's BGR frames at `size`, with their stamps.

    It is decoded first, so that the decoder's threads cannot run during a timed call.
    """
    for frame, stamp in list(VideoReader(str(path))):
        yield fitted(frame.pixels, size), stamp
