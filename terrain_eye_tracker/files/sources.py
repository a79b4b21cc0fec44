"""Open whatever `track` is given: a video, a camera, a bag or a folder of numbered frames."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from .ffmpeg import VideoError
from .shots import BAG_SUFFIXES, Shot, bag_files, numbered_frames, shots_of
from .video import VideoReader

_UNREAD = {
    b"#ROSBAG": "a ROS 1 bag, which is not read; convert it with `rosbags-convert`",
    b"\x28\xb5\x2f\xfd": "compressed with zstd; name its bag's folder, or unpack it with `unzstd`",
    b"PK\x03\x04": "a zip archive; unpack it",
    b"\x1f\x8b": "compressed with gzip; unpack it",
}


class Source(NamedTuple):
    """Shots, their usual rate, and their topic in a bag. Damage is raised after the last one."""

    shots: Iterator[Shot]
    fps: float
    topic: str = ""


def is_bag(path: Path) -> bool:
    """Tell whether a path is a ROS 2 bag's folder, finished or not, or one of its files."""
    if path.is_dir():
        return (path / "metadata.yaml").is_file() or bool(bag_files(path))
    return path.suffix.lower() in BAG_SUFFIXES and path.is_file()


def _refuse_other_kinds(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(8)
    for magic, kind in _UNREAD.items():
        if start.startswith(magic):
            raise VideoError(f"{path} is {kind}")


def open_source(name: str, topic: str | None, depth_topic: str | None, fps: float) -> Source:
    """Open a source, or raise `VideoError`. The topics are for bags, and `fps` for folders."""
    path = Path(name)
    if is_bag(path):
        from .bags import BagReader

        bag = BagReader(path, topic, depth_topic)
        return Source(iter(bag), bag.fps, bag.topic)
    if path.is_file():
        _refuse_other_kinds(path)
    if depth_topic:
        raise VideoError(f"{name} is not a ROS 2 bag, so it has no {depth_topic}")
    if path.is_dir():
        return Source(shots_of(numbered_frames(path), fps), fps)
    video = VideoReader(name, grey=True)
    return Source((Shot(frame, at, round(1e9 * at)) for frame, at in video), video.fps)
