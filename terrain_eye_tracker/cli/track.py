"""The `track` command."""

import argparse
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

from ..drawing.overlay import draw_result
from ..files.tables import Row, TableWriter, tracking_rows
from ..files.video import VideoReader, VideoWriter, is_camera
from ..geometry.camera import camera_for
from ..image.frame import ImageError
from ..parallel import in_parallel
from ..person import Reason, State, TrackResult
from ..settings import Settings
from ..tracking.tracker import EyeTracker
from .options import add_settings, add_table, settings_from
from .outputs import destinations, guard


class _Job(NamedTuple):
    source: str
    topic: str | None
    annotated: Path | None
    bag: Path | None
    settings: Settings


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "inputs", nargs="+", metavar="SOURCE", help="a video, a ROS 2 bag, or a camera's number"
    )
    add_table(parser)
    parser.add_argument("--topic", help="a bag's image topic, if it has several")
    parser.add_argument(
        "--annotate", type=Path, metavar="PATH", help="draw the eyes here: a video, or a folder"
    )
    parser.add_argument(
        "--output-bag", type=Path, metavar="FOLDER", help="also write one source's results as a bag"
    )
    add_settings(parser, Settings)


def _open(job: _Job) -> Any:
    path = Path(job.source)
    if not (path.is_dir() or path.suffix.lower() in (".mcap", ".db3")):
        return VideoReader(job.source)
    from ..files.bags import BagReader

    return BagReader(path, job.topic, colour=bool(job.annotated))


def _rows(job: _Job) -> Iterator[list[Row]]:
    """Yield each frame's rows. Bad images are reported at the end, once the rest are done."""
    tracker, source, bad, camera_is_for = EyeTracker(job.settings), _open(job), [], None
    with ExitStack() as stack:
        video = bag = None
        if job.annotated:
            video = stack.enter_context(closing(VideoWriter(job.annotated, source.fps)))
        if job.bag:
            from ..files.bags import BagWriter

            bag = stack.enter_context(closing(BagWriter(job.bag)))
        for index, (frame, stamp) in enumerate(source):
            if isinstance(frame, ImageError):
                bad.append(f"frame {index}: {frame}")
                result = TrackResult(State.NO_IMAGE, Reason.BAD_IMAGE)
            else:
                size = frame.width, frame.height
                if camera_is_for != (size, id(source.info)):
                    camera_is_for = size, id(info := source.info)  # Held, so its id stays its own.
                    camera = camera_for(info, size, job.settings, source.topic)
                result = tracker.update(frame, stamp, camera)
                if video:
                    video.write(draw_result(frame, result))
            if bag:
                bag.write(source, stamp, result)
            yield list(tracking_rows(job.source, index, stamp, result))
    if bad:
        raise ImageError(f"{job.source}: {len(bad)} bad images; the first is {bad[0]}")


def _outcomes(job: _Job) -> Iterator[list[Row] | str]:
    try:
        yield from _rows(job)
    except (ValueError, OSError) as error:
        yield str(error)


def _all_outcomes(job: _Job) -> list[list[Row] | str]:
    return list(_outcomes(job))


def run(arguments: argparse.Namespace) -> int:
    """Write a row for each person in each frame."""
    settings = settings_from(arguments, Settings)
    EyeTracker(settings)
    sources = arguments.inputs
    if len(sources) > 1 and (arguments.output_bag or any(map(is_camera, sources))):
        raise ValueError("a camera, or --output-bag, takes one source at a time")
    paths = [Path(source) for source in sources]
    annotated = destinations(arguments.annotate, paths, ".mp4")
    in_bags = [part for path in paths if path.is_dir() for part in path.iterdir()]
    read = [*paths, *in_bags, arguments.params_file, Path(settings.model)]
    guard([arguments.output, arguments.output_bag, *annotated], read)
    jobs = [
        _Job(source, arguments.topic, video, arguments.output_bag, settings)
        for source, video in zip(sources, annotated, strict=True)
    ]
    failed = False
    with closing(TableWriter(arguments.output, arguments.format)) as table:
        if len(jobs) == 1 or arguments.jobs == 1:  # Rows then appear as the frames come.
            results: Iterator[Any] = map(_outcomes, jobs)
        else:
            results = in_parallel(_all_outcomes, jobs, arguments.jobs)
        for outcomes in results:
            for outcome in outcomes:
                failed |= not table.write_outcome(outcome)
    return int(failed)
