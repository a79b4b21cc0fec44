"""The `train` command."""

import argparse
from pathlib import Path

from ..evaluation.reports import table, within
from ..evaluation.scoring import THRESHOLDS
from ..evaluation.sets import Example, is_held_out, labelled_folders, read_set
from ..settings import DetectorSettings
from .options import add_overwrite, add_settings, count, settings_from
from .outputs import guard

_ENOUGH_TO_TELL = 100  # Held-out faces. With fewer, one picture is more than a point.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument(
        "inputs", nargs="+", type=Path, metavar="FOLDER", help="labelled folders, or their parent"
    )
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="MODEL.npz")
    add_overwrite(parser)
    parser.add_argument(
        "--rough",
        nargs="+",
        type=Path,
        default=[],
        metavar="FOLDER",
        help="more folders, whose eyes are marked too roughly to learn pupils from",
    )
    parser.add_argument(
        "--from-scratch",
        action="store_true",
        help="do not start from --model; this needs thousands of faces and of backgrounds",
    )
    parser.add_argument("--seed", type=count, default=0, metavar="N", help="default: 0")
    parser.add_argument(
        "--effort", type=float, default=1.0, help="share of the usual training time (default: 1)"
    )
    add_settings(parser, DetectorSettings)


def _comparison(held_out: dict[str, list[Example]], before: DetectorSettings, output: Path) -> str:
    """Return both models' pupil scores on the held-out pictures, and what they can tell."""
    from ..evaluation.runs import OurMethod, score_pictures

    rows, faces = [], 0
    for name, examples in held_out.items():
        for settings in (before, before.replace(model=str(output))) if examples else ():
            score = score_pictures(name, examples, OurMethod.of(settings), 1)
            errors = [case.error for case in score.cases]
            rows.append(
                [name, settings.model, len(examples), *within(errors), len(score.false_cases)]
            )
        faces += sum(len(example.faces) for example in examples)
    header = [
        "Held out of",
        "Model",
        "Pictures",
        *(f"e <= {e:g}" for e in THRESHOLDS),
        "False pairs",
    ]
    parts = [table(header, rows)] if rows else []
    if faces < _ENOUGH_TO_TELL:
        parts.append(
            f"Only {faces} faces were held out, too few to tell which model is better. Label "
            f"{_ENOUGH_TO_TELL} more from another sitting, and run `evaluate` on them with each."
        )
    return "\n\n".join(parts)


def run(arguments: argparse.Namespace) -> int:
    """Fit and save a model, then compare it with the one before on pictures that were held out."""
    from ..training.train import Recipe, train

    settings, output = settings_from(arguments, DetectorSettings), arguments.output
    if not 0.001 <= arguments.effort <= 10:
        raise ValueError(f"--effort must be from 0.001 to 10, not {arguments.effort:g}")
    if output.suffix != ".npz" or output.is_dir():
        raise ValueError(f"{output}: a model is a file whose name ends in .npz")
    folders, rough = (
        [folder for path in given for folder in labelled_folders(path)]
        for given in (arguments.inputs, arguments.rough)
    )
    held_out = {
        folder.resolve().name: [
            example
            for example in read_set(folder, settings)
            if is_held_out(example) and all(face.has_eyes for face in example.faces)
        ]
        for folder in folders
    }
    guard([output], [arguments.params_file, Path(settings.model)], arguments.overwrite)
    # The papers' model is one mixture, fitted in one go; there is nothing of it to keep.
    from_scratch = arguments.from_scratch or not (settings.soft_terrain or settings.refine_pupils)
    recipe = Recipe(folders, rough, settings, arguments.effort, arguments.seed, from_scratch)
    output.parent.mkdir(parents=True, exist_ok=True)
    partial = output.with_name(f"{output.name}.partial")
    partial.touch()  # Fail now if it cannot be written, not after the training.
    try:
        train(recipe, arguments.jobs).save(partial)
        partial.replace(output)
    finally:
        partial.unlink(missing_ok=True)
    print(f"Saved {output}.\n\n{_comparison(held_out, settings, output)}")
    return 0
