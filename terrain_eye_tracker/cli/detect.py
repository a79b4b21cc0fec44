"""The `detect` command."""

import argparse
from contextlib import closing
from functools import cache, partial
from itertools import filterfalse
from pathlib import Path

from ..detection.detector import EyeDetector
from ..detection.pits import pits_of
from ..drawing.overlay import draw_faces, draw_terrain
from ..files.marks import is_marked
from ..files.pictures import check_picture_name, pictures_in, read_picture, write_picture
from ..files.tables import DETECT_COLUMNS, Row, detection_rows
from ..image.frame import Frame
from ..image.pyramid import Atlas
from ..parallel import in_parallel
from ..settings import DetectorSettings
from ..terrain.labels import terrain_map
from .console import Table
from .options import add_overwrite, add_settings, add_table, count, settings_from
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
    parser.add_argument("--annotate", type=Path, metavar="PATH", help=f"draw the faces {where}")
    parser.add_argument(
        "--terrain", type=Path, metavar="PATH", help=f"draw terrain and pits {where}"
    )
    add_overwrite(parser)
    add_settings(parser, DetectorSettings)


def _write_terrain(path: Path, frame: Frame) -> None:
    grey, size = frame.grey(), (frame.width, frame.height)
    atlas = Atlas([grey], size, (0, 0))
    pits = pits_of(atlas, _TERRAIN)
    places = atlas.to_picture(pits.points, pits.levels)
    write_picture(path, draw_terrain(terrain_map(grey, _TERRAIN.smoothing_px), places), marked=True)


def _detect(
    settings: DetectorSettings, most: int | None, job: tuple[Path, Path | None, Path | None]
) -> list[Row] | str:
    """Return a picture's rows, or what went wrong."""
    path, annotated, terrain = job
    try:
        frame = read_picture(path)
        detector = _detector(settings)
        found = [(pair, detector.measure(frame, pair)) for pair in detector.detect(frame, most)]
        if annotated:
            write_picture(annotated, draw_faces(frame, found, settings.mirrored), marked=True)
        if terrain:
            _write_terrain(terrain, frame)
    except (ValueError, OSError) as error:
        return str(error)
    return detection_rows(str(path), found)


def _lost(job: tuple[Path, Path | None, Path | None], cause: str) -> str:
    return f"{job[0]}: {cause}"


def _pictures(arguments: argparse.Namespace, table: Table) -> list[Path]:
    """Return the pictures that are named or in the folders, but not earlier drawings of them."""
    drawn = {path.resolve() for path in (arguments.annotate, arguments.terrain) if path}

    def is_drawing(path: Path) -> bool:
        return bool(drawn & {path.resolve(), *path.resolve().parents}) and is_marked(path)

    paths: list[Path] = []
    for given in arguments.inputs:
        found = [*filterfalse(is_drawing, pictures_in(given))] if given.is_dir() else [given]
        if not found:
            table.fail(f"{given} holds no pictures")
        paths += found
    return paths


def _write_over_labels(path: Path, table: Table, rows: list[Row]) -> None:
    """Replace earlier first labels only if every line comes again, since people correct them."""
    again = set(table.encoded(rows, header=True).splitlines()) if rows else set()
    if not again.issuperset(path.read_bytes().splitlines()):
        raise ValueError(
            f"{path} has rows that this run does not give, and they may be corrections; "
            "choose another name, or add --overwrite"
        )
    table.write(rows)


def run(arguments: argparse.Namespace) -> int:
    """Write a row for each face in each picture."""
    settings, output = settings_from(arguments, DetectorSettings), arguments.output
    _detector(settings)
    table = Table(output, arguments.format, bool(arguments.annotate or arguments.terrain))
    if not (paths := _pictures(arguments, table)):
        return 1
    annotated = destinations(arguments.annotate, paths, ".png")
    terrains = destinations(arguments.terrain, paths, ".terrain.png")
    for path in filter(None, annotated[:1] + terrains[:1]):
        check_picture_name(path)
    sources = [*paths, arguments.params_file, Path(settings.model)]
    guard([*annotated, *terrains], sources, arguments.overwrite, table=(output, DETECT_COLUMNS))
    over_labels = output and output.name == "labels.csv" and output.is_file()
    held: list[Row] | None = [] if over_labels and not arguments.overwrite else None
    jobs = list(zip(paths, annotated, terrains, strict=True))
    processes = arguments.jobs or int(len(jobs) < 2 * _PICTURES_A_PROCESS)
    work = partial(_detect, settings, arguments.max_pairs or None)
    with closing(table), closing(in_parallel(work, jobs, processes, _lost)) as outcomes:
        for outcome in outcomes:
            if isinstance(outcome, str):
                table.fail(outcome)
            elif held is None:
                table.write(outcome)
            else:
                held += outcome
        if held is not None:
            _write_over_labels(output, table, held)
    return int(table.failed)
