"""The `evaluate` command."""

import argparse
import sys
from functools import partial
from pathlib import Path

from ..evaluation import reports
from ..evaluation.blinks import BLINK_COLUMNS, score_blinks
from ..evaluation.eyes import score_eyes
from ..evaluation.figures import worst_sheet
from ..evaluation.heads import score_heads
from ..evaluation.labels import EYE_COLUMNS
from ..evaluation.runs import ClipResult, OurMethod, SetScore, score_pictures, score_video
from ..evaluation.scoring import FOUND
from ..evaluation.sets import Example, is_picture_set, labelled_clips, read_set
from ..evaluation.sheets import LabelError, Sheet
from ..evaluation.tracks import BOX_COLUMNS, score_tracks
from ..files.pictures import check_figure_name, check_picture_name, write_figure, write_picture
from ..parallel import in_parallel
from ..settings import Settings
from ..tracking.tracker import EyeTracker
from .console import note, silence
from .options import add_overwrite, add_settings, settings_from
from .outputs import guard

_PUPIL_COLUMNS = ("frame", *EYE_COLUMNS)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "inputs",
        nargs="+",
        type=Path,
        metavar="PATH",
        help="a labelled folder, a clip with NAME.csv beside it, or a folder of either",
    )
    parser.add_argument("--curve", type=Path, metavar="PICTURE", help="draw the error curve")
    parser.add_argument("--worst", type=Path, metavar="PICTURE", help="draw the worst cases")
    parser.add_argument(
        "--follow",
        action="store_true",
        help="also show each labelled head to a new tracker for two seconds",
    )
    add_overwrite(parser)
    add_settings(parser, Settings)


def _contents(path: Path) -> tuple[list[Path], list[Path]]:
    """Return the picture sets and the clips at a path or one level below it."""
    if not path.exists():
        raise LabelError(f"{path}: no such file or folder")
    if path.is_file() or is_picture_set(path):
        return ([], [path]) if path.is_file() else ([path], [])
    below = sorted(folder for folder in path.iterdir() if folder.is_dir())
    sets = [folder for folder in below if is_picture_set(folder)]
    clips = [clip for folder in (path, *below) for clip in labelled_clips(folder)]
    if not sets and not clips:
        raise LabelError(f"{path} has no labels.csv, BioID .eye files, or video with a NAME.csv")
    return sets, clips


def _named(folders: list[Path]) -> dict[str, Path]:
    """Return each folder by its name, or by its path where two have one name."""
    names = [folder.resolve().name for folder in folders]
    return {
        name if names.count(name) == 1 else str(folder): folder
        for name, folder in zip(names, folders, strict=True)
    }


def _by_kind(clips: list[Path]) -> tuple[list[list[Path]], list[str]]:
    """Return the clips with pupils, boxes and blinks, and what is wrong with any other."""
    kinds: dict[tuple[str, ...], list[Path]] = {
        _PUPIL_COLUMNS: [],
        BOX_COLUMNS: [],
        BLINK_COLUMNS: [],
    }
    failures = []
    for clip in clips:
        try:
            for layout in Sheet(clip.with_suffix(".csv"), list(kinds)).layouts:
                kinds[layout].append(clip)
        except LabelError as error:
            failures.append(str(error))
    return list(kinds.values()), failures


def _show(table: str) -> None:
    try:
        print(table, end="\n\n" if table else "", flush=True)
    except BrokenPipeError:  # The pictures are still wanted.
        silence(sys.stdout)


def _show_faces(
    sets: dict[str, list[Example]], settings: Settings, jobs: int, follow: bool
) -> list[str]:
    """Print the tables of heads, gaze and lids, and return what could not be read."""
    unread = []
    for verb in ("Found", "Followed")[: 1 + follow]:
        heads = {
            name: score_heads(examples, settings, jobs, follow=verb == "Followed")
            for name, examples in sets.items()
        }
        _show(reports.head_table({name: one.cases for name, one in heads.items()}, verb))
        unread += [text for one in heads.values() for text in one.unread]
    eyes = {name: score_eyes(examples, settings, jobs) for name, examples in sets.items()}
    for table in (reports.gaze_table, reports.lid_table):
        _show(table({name: one.cases for name, one in eyes.items()}))
    return unread + [text for one in eyes.values() for text in one.unread]


def _draw(arguments: argparse.Namespace, scores: list[SetScore], clips: list[ClipResult]) -> None:
    cases = {score.name: score.cases for score in scores}
    cases["all clips"] = [case for clip in clips for case in clip.cases]
    if arguments.curve:
        from ..drawing.plots import error_curve

        errors = {name: [case.error for case in some] for name, some in cases.items() if some}
        write_figure(arguments.curve, error_curve(errors, FOUND), marked=True)
    if arguments.worst:
        every = [*cases.values(), *(score.false_cases for score in scores)]
        sheet = worst_sheet([case for some in every for case in some])
        write_picture(arguments.worst, sheet, marked=True)


def run(arguments: argparse.Namespace) -> int:
    """Print a table for each kind of label that the inputs have."""
    settings, jobs = settings_from(arguments, Settings), arguments.jobs
    EyeTracker(settings)
    contents = [_contents(path) for path in arguments.inputs]
    folders = _named([folder for some, _ in contents for folder in some])
    sets = {name: read_set(folder, settings) for name, folder in folders.items()}
    videos = [video for _, some in contents for video in some]
    pictures = [example.path for examples in sets.values() for example in examples]
    guard([arguments.curve, arguments.worst], [*pictures, *videos], arguments.overwrite)
    if arguments.curve:
        check_figure_name(arguments.curve)
    if arguments.worst:
        check_picture_name(arguments.worst)
    (with_pupils, with_boxes, with_blinks), failures = _by_kind(videos)

    method = OurMethod(settings)
    scores = [score_pictures(name, examples, method, jobs) for name, examples in sets.items()]
    _show(reports.picture_table(scores))
    failures += [text for score in scores for text in score.unread]
    failures += _show_faces(sets, settings, jobs, arguments.follow)

    outcomes = list(in_parallel(partial(score_video, method), with_pupils, jobs))
    clips = [outcome for outcome in outcomes if not isinstance(outcome, str)]
    _show(reports.clip_table(clips))
    tracks = score_tracks(with_boxes, settings, jobs)
    _show(reports.track_table(tracks.cases))
    blinks = score_blinks(with_blinks, settings, jobs)
    _show(reports.blink_table(blinks.cases))
    failures += [outcome for outcome in outcomes if isinstance(outcome, str)]

    _draw(arguments, scores, clips)
    for failure in dict.fromkeys(failures + tracks.unread + blinks.unread):
        note(f"error: {failure}")
    return int(bool(failures or tracks.unread or blinks.unread))
