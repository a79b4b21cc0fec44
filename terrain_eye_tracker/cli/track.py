"""The `track` command."""

import argparse
from collections.abc import Callable
from contextlib import ExitStack, closing
from pathlib import Path
from typing import NamedTuple

from ..drawing.overlay import draw_result
from ..evaluation.timeline import Timeline
from ..files.pictures import check_figure_name, write_figure
from ..files.shots import is_bag_part, is_frame
from ..files.sources import Source, open_source
from ..files.tables import TRACK_COLUMNS, Row, tracking_rows
from ..files.video import USUAL_FPS, VideoWriter, check_video_name, is_camera
from ..geometry.camera import Camera, camera_for
from ..image.frame import Frame, ImageError
from ..parallel import in_parallel
from ..person import Reason, State, TrackResult
from ..settings import Settings
from ..tracking.tracker import EyeTracker
from .console import Table, note
from .options import add_overwrite, add_settings, add_table, positive, settings_from
from .outputs import destinations, guard


class _Job(NamedTuple):
    source: str
    annotated: Path | None
    plot: Path | None
    settings: Settings
    arguments: argparse.Namespace


class _Outcome(NamedTuple):
    """A source's closing lines, what went wrong with it, and any rows that are still to write."""

    summary: str
    failures: list[str]
    rows: list[Row]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    sources = "a video, a ROS 2 bag, a folder of numbered frames, or a camera's number"
    parser.add_argument("inputs", nargs="+", metavar="SOURCE", help=sources)
    add_table(parser)
    several = "here, or in this folder for several sources"
    parser.add_argument("--annotate", type=Path, metavar="VIDEO", help=f"draw the people {several}")
    parser.add_argument(
        "--plot", type=Path, metavar="PICTURE", help=f"draw each person's timeline {several}"
    )
    parser.add_argument(
        "--output-bag", type=Path, metavar="FOLDER", help="also write one source's results as a bag"
    )
    parser.add_argument("--topic", help="a bag's image topic, if it has several")
    parser.add_argument(
        "--depth-topic", metavar="TOPIC", help="a bag's depth images, aligned to the colour ones"
    )
    parser.add_argument(
        "--fps",
        type=positive,
        default=USUAL_FPS,
        metavar="N",
        help="the rate of a folder's frames (default: %(default)g)",
    )
    add_overwrite(parser)
    add_settings(parser, Settings)


class _Cameras:
    """Gives each shot its camera, made anew only when the calibration or the size changes."""

    def __init__(self, job: _Job, topic: str) -> None:
        self._job, self._topic = job, topic
        self._last: tuple[object, tuple[int, int], Camera] | None = None

    def of(self, info: object, frame: Frame) -> Camera:
        size, last = (frame.width, frame.height), self._last
        if last and last[0] is info and last[1] == size:
            return last[2]
        camera = camera_for(info, size, self._job.settings, self._topic)
        refused = info is not None and not camera.source.startswith("camera_info")
        if refused and not (last and last[2].source == camera.source):
            note(f"warning: {self._job.source}: metres rest on {camera.source}")
        self._last = info, size, camera
        return camera


def _follow(
    job: _Job, source: Source, timeline: Timeline, emit: Callable[[list[Row]], None]
) -> None:
    """Track every shot and write the outputs. Bad images are raised once the rest are done."""
    tracker, cameras, bad = EyeTracker(job.settings), _Cameras(job, source.topic), []
    with ExitStack() as stack:
        video = bag = None
        if job.arguments.output_bag:
            from ..files.result_bags import BagWriter

            bag = BagWriter(job.arguments.output_bag, job.arguments.overwrite)
            stack.callback(bag.close)
        if job.annotated:
            video = stack.enter_context(
                closing(VideoWriter(job.annotated, source.fps, marked=True))
            )
        for index, shot in enumerate(source.shots):
            frame, arrival = shot.frame, shot.recorded_ns / 1e9
            if isinstance(frame, ImageError):
                bad.append(f"frame {index}: {frame}")
                result = TrackResult(State.NO_IMAGE, Reason.BAD_IMAGE)
            else:
                camera = cameras.of(shot.info, frame)
                result = tracker.update(frame, shot.stamp, camera, shot.depth, arrival=arrival)
            if bag:
                bag.write(shot, result)
            if video and isinstance(frame, Frame):
                video.write(draw_result(frame, result, job.settings.mirrored))
            timeline.add(result, shot.stamp, arrival)
            emit(list(tracking_rows(job.source, index, shot.stamp, result)))
    if bad:
        raise ImageError(f"{job.source}: {len(bad)} bad images; the first is {bad[0]}")


def _plot(job: _Job, timeline: Timeline | None) -> list[str]:
    """Draw the timeline if that is asked for, and return what went wrong."""
    if job.plot and timeline and timeline.frames:
        from ..drawing.timeline_plot import timeline_plot

        try:
            write_figure(job.plot, timeline_plot(timeline, job.source), marked=True)
        except OSError as error:
            return [str(error)]
    return []


def _track(job: _Job, emit: Callable[[list[Row]], None] | None = None) -> _Outcome:
    """Do one source. Its rows go to `emit` as they come, or else into the outcome."""
    arguments, timeline, failures, rows = job.arguments, None, [], list[Row]()
    try:
        source = open_source(job.source, arguments.topic, arguments.depth_topic, arguments.fps)
        timeline = Timeline(source.fps, moments=bool(job.plot))
        _follow(job, source, timeline, emit or rows.extend)
    except (ValueError, OSError) as error:
        failures.append(str(error))
    except SystemExit:
        if timeline and is_camera(job.source):  # A signal is how a camera's run ends.
            note("\n".join([timeline.summary(job.source), *_plot(job, timeline)]))
        raise
    summary = timeline.summary(job.source) if timeline and timeline.frames else ""
    return _Outcome(summary, failures + _plot(job, timeline), rows)


def _lost(job: _Job, cause: str) -> _Outcome:
    return _Outcome("", [f"{job.source}: {cause}"], [])


def _jobs(arguments: argparse.Namespace) -> list[_Job]:
    """Return a job for each source, once it is certain that no output destroys anything."""
    settings, sources = settings_from(arguments, Settings), arguments.inputs
    EyeTracker(settings)
    if len(sources) > 1 and (arguments.output_bag or any(map(is_camera, sources))):
        raise ValueError("a camera, or --output-bag, takes one source at a time")
    paths = [Path(source) for source in sources]
    annotated = destinations(arguments.annotate, paths, ".mp4")
    plots = destinations(arguments.plot, paths, ".png")
    for video in filter(None, annotated):
        check_video_name(video)
    for plot in filter(None, plots):
        check_figure_name(plot)
    inside = [part for path in paths if path.is_dir() for part in path.iterdir()]
    parts = [part for part in inside if is_bag_part(part) or is_frame(part)]
    bags = [path.parent for path in paths]  # A bag's file is lost with its folder.
    guard(
        [arguments.output_bag, *annotated, *plots],
        [*paths, *parts, *bags, arguments.params_file, Path(settings.model)],
        arguments.overwrite,
        table=(arguments.output, TRACK_COLUMNS),
    )
    each = zip(sources, annotated, plots, strict=True)
    return [_Job(source, video, plot, settings, arguments) for source, video, plot in each]


def run(arguments: argparse.Namespace) -> int:
    """Write a row for each person in each frame, and end with a few lines for each."""
    jobs, summaries = _jobs(arguments), []
    others = any((arguments.annotate, arguments.plot, arguments.output_bag))
    with closing(Table(arguments.output, arguments.format, others)) as table:
        if len(jobs) == 1 or arguments.jobs == 1:  # Rows then appear as the frames come.
            outcomes = (_track(job, table.write) for job in jobs)
        else:
            outcomes = in_parallel(_track, jobs, arguments.jobs, _lost)
        with closing(outcomes):
            for outcome in outcomes:
                table.write(outcome.rows)
                summaries.append(outcome.summary)
                for failure in outcome.failures:
                    table.fail(failure)
    for summary in filter(None, summaries):
        note(summary)
    return int(table.failed)
