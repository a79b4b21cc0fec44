"""The `evaluate` command."""

import argparse
import sys
from functools import partial
from pathlib import Path

from ..evaluation.figures import error_curve, worst_sheet
from ..evaluation.labels import LabelError
from ..evaluation.reports import clip_table, picture_table
from ..evaluation.runs import OurMethod, score_pictures, score_video
from ..evaluation.sets import is_picture_set, labelled_clips, read_set
from ..files.pictures import write_picture
from ..parallel import in_parallel
from ..settings import Settings
from ..tracking.tracker import EyeTracker
from .options import add_settings, settings_from
from .outputs import guard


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


def run(arguments: argparse.Namespace) -> int:
    """Print the percentage of answers within each error."""
    method, jobs = OurMethod(settings_from(arguments, Settings)), arguments.jobs
    EyeTracker(method.settings)
    contents = [_contents(path) for path in arguments.inputs]
    sets = [(folder.resolve().name, read_set(folder)) for some, _ in contents for folder in some]
    videos = [video for _, some in contents for video in some]
    pictures = [example.path for _, examples in sets for example in examples]
    guard([arguments.curve, arguments.worst], [*pictures, *videos])

    scores = [score_pictures(name, examples, method, jobs) for name, examples in sets]
    outcomes = list(in_parallel(partial(score_video, method), videos, jobs))
    clips = [outcome for outcome in outcomes if not isinstance(outcome, str)]
    tables = [picture_table(scores)] * bool(scores) + ([clip_table(clips)] if clips else [])
    print("\n\n".join(tables))

    cases = {score.name: score.cases for score in scores}
    cases["all clips"] = [case for clip in clips for case in clip.cases]
    if arguments.curve:
        errors = {name: [case.error for case in some] for name, some in cases.items() if some}
        write_picture(arguments.curve, error_curve(errors))
    if arguments.worst:
        every = [*cases.values(), *(score.false_cases for score in scores)]
        write_picture(arguments.worst, worst_sheet([case for some in every for case in some]))
    failures = [text for score in scores for text in score.unread]
    failures += [outcome for outcome in outcomes if isinstance(outcome, str)]
    for failure in failures:
        print(f"error: {failure}", file=sys.stderr)
    return int(bool(failures))
