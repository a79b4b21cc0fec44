"""The `train` command."""

import argparse
from pathlib import Path

from ..evaluation.reports import picture_table
from ..evaluation.sets import labelled_folders, read_set
from ..settings import DetectorSettings
from .options import add_settings, count, settings_from
from .outputs import guard


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="FOLDER", help="labelled folders, or their parent"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL.npz")
    parser.add_argument("--seed", type=count, default=0, metavar="N", help="default: 0")
    parser.add_argument(
        "--effort", type=float, default=1.0, help="share of the shipped model's training time"
    )
    add_settings(parser, DetectorSettings)


def run(arguments: argparse.Namespace) -> int:
    """Fit and save a model, then score it on the pictures that were held out."""
    from ..evaluation.runs import OurMethod, score_pictures
    from ..training.corpus import is_held_out
    from ..training.train import train

    settings, output = settings_from(arguments, DetectorSettings), arguments.output
    if not 0.001 <= arguments.effort <= 10:
        raise ValueError(f"--effort must be from 0.001 to 10, not {arguments.effort:g}")
    if output.suffix != ".npz" or output.is_dir():
        raise ValueError(f"{output}: a model is a file whose name ends in .npz")
    folders = [folder for given in arguments.inputs for folder in labelled_folders(given)]
    held_out = {folder.name: [*filter(is_held_out, read_set(folder))] for folder in folders}
    guard([output], [arguments.params_file])
    output.parent.mkdir(parents=True, exist_ok=True)
    partial = output.with_name(f"{output.name}.partial")
    partial.touch()  # Fail now if it cannot be written, not after the training.
    try:
        train(folders, settings, arguments.effort, arguments.seed, arguments.jobs).save(partial)
        partial.replace(output)
    finally:
        partial.unlink(missing_ok=True)
    method = OurMethod.of(settings.replace(model=str(output)))
    scores = [score_pictures(name, some, method, 1) for name, some in held_out.items() if some]
    print(f"Saved {output}. On the held-out pictures:\n\n{picture_table(scores)}")
    return 0
