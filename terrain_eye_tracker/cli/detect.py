"""The `detect` command."""

import argparse
import sys
from contextlib import closing
from functools import cache, partial
from pathlib import Path

from ..detection.candidates import pits_of
from ..detection.detector import EyeDetector
from ..drawing.overlay import draw_pairs, draw_terrain
from ..files.pictures import pictures_in, read_picture, write_picture
from ..files.tables import Row, TableWriter, detection_rows
from ..image.frame import Frame
from ..image.pyramid import Atlas
from ..parallel import in_parallel
from ..settings import DetectorSettings
from ..terrain.labels import terrain_map
from .options import add_settings, add_table, count, settings_from
from .outputs import destinations, guard

_PICTURES_A_PROCESS = 20  # Starting a process costs as much as about this many pictures.
# The papers' own terrain, which shows an eye as one pit at webcam sizes.
_TERRAIN = DetectorSettings(pyramid=False, pit_filter=False, smoothing_px=2.5)
_detector = cache(EyeDetector)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("inputs", nargs="+", type=Path, metavar="PICTURE_OR_FOLDER")
    add_table(parser)
    parser.add_argument(
        "--max-pairs",
        type=count,
        default=0,
        metavar="N",
        help="most pairs a picture (default: all)",
    )
    where = "here: a picture, or a folder for several"
    parser.add_argument("--annotate", type=Path, metavar="PATH", help=f"draw the eyes {where}")
    parser.add_argument(
        "--terrain", type=Path, metavar="PATH", help=f"draw terrain and pits {where}"
    )
    add_settings(parser, DetectorSettings)


def _write_terrain(path: Path, frame: Frame) -> None:
    grey, size = frame.grey(), (frame.width, frame.height)
    atlas = Atlas([grey], size, (0, 0))
    pits = pits_of(atlas, _TERRAIN)
    places = atlas.to_picture(pits.points, pits.levels)
    write_picture(path, draw_terrain(terrain_map(grey, _TERRAIN.smoothing_px), places))


def _detect(
    settings: DetectorSettings, most: int | None, job: tuple[Path, Path | None, Path | None]
) -> list[Row] | str:
    """Return a picture's rows, or what went wrong."""
    path, annotated, terrain = job
    try:
        frame = read_picture(path)
        pairs = _detector(settings).detect(frame, most)
        if annotated:
            write_picture(annotated, draw_pairs(frame, pairs))
        if terrain:
            _write_terrain(terrain, frame)
    except (ValueError, OSError) as error:
        return str(error)
    return detection_rows(str(path), pairs)


def run(arguments: argparse.Namespace) -> int:
    """Write a row for each pair in each picture."""
    settings, failed = settings_from(arguments, DetectorSettings), False
    _detector(settings)
    paths: list[Path] = []
    for given in arguments.inputs:
        found = pictures_in(given) if given.is_dir() else [given]
        if not found:
            print(f"error: {given} holds no pictures", file=sys.stderr)
        paths, failed = paths + found, failed or not found
    if not paths:
        return 1
    annotated = destinations(arguments.annotate, paths, ".png")
    terrains = destinations(arguments.terrain, paths, ".terrain.png")
    labels = [given / "labels.csv" for given in arguments.inputs if (given / "labels.csv").exists()]
    sources = [*paths, *labels, arguments.params_file, Path(settings.model)]
    guard([arguments.output, *annotated, *terrains], sources)
    jobs = list(zip(paths, annotated, terrains, strict=True))
    processes = arguments.jobs or int(len(jobs) < 2 * _PICTURES_A_PROCESS)
    work = partial(_detect, settings, arguments.max_pairs or None)
    with closing(TableWriter(arguments.output, arguments.format)) as table:
        for outcome in in_parallel(work, jobs, processes):
            failed |= not table.write_outcome(outcome)
    return int(failed)
