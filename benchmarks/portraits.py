"""Score the papers' method on pictures like the papers' own: frontal portraits on a plain wall."""

import cv2
import numpy as np

from benchmarks.data import ROOT, parser_for
from terrain_eye_tracker import EyeDetector, EyePair, Settings
from terrain_eye_tracker.cli.parameter_files import read_parameters
from terrain_eye_tracker.evaluation.reports import table
from terrain_eye_tracker.evaluation.scoring import FOUND, error
from terrain_eye_tracker.evaluation.sets import read_set
from terrain_eye_tracker.files.pictures import read_picture

SIDE, SPACING = 256, 60  # As in JAFFE, on which the papers report 95.8%.


def portraits(data):
    """Yield MUCT's frontal camera without glasses, framed as JAFFE is, and the true eyes."""
    for example in read_set(data / "train" / "muct"):
        (face,) = example.faces
        if example.path.name[5] == "a" and face.group != "glasses":
            scale = SPACING / face.eyes.spacing
            shift = (128, 120) - scale * np.array(face.eyes.center)
            matrix, grey = (
                np.column_stack([scale * np.eye(2), shift]),
                read_picture(example.path).grey(),
            )
            framed = cv2.warpAffine(grey, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)
            yield (
                framed,
                EyePair(*[tuple(scale * np.array(eye) + shift) for eye in (face.left, face.right)]),
            )


def percent_found(settings, pictures):
    detector = EyeDetector(settings)
    best = [(next(iter(detector.detect(grey)), None), truth) for grey, truth in pictures]
    return 100 * float(np.mean([error(pair, truth) <= FOUND for pair, truth in best]))


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--model", default="paper", help="a model for paper.yaml")
    given = parser.parse_args()
    paper = Settings().adopt(read_parameters(ROOT / "config" / "paper.yaml"))
    pictures = list(portraits(given.data))
    methods = {"paper.yaml": paper.replace(model=given.model), "Defaults": Settings()}
    rows = [[name, len(pictures), percent_found(each, pictures)] for name, each in methods.items()]
    print(table(["Method", "Pictures", "Found, %"], rows))
