"""Score the defaults, the papers' method and MediaPipe side by side."""

from functools import partial

from benchmarks.data import ROOT, parser_for
from terrain_eye_tracker import Settings
from terrain_eye_tracker.cli.parameter_files import read_parameters
from terrain_eye_tracker.evaluation import reports
from terrain_eye_tracker.evaluation.runs import OurMethod, score_pictures, score_video
from terrain_eye_tracker.evaluation.scoring import percent_within
from terrain_eye_tracker.evaluation.sets import labelled_clips, read_set
from terrain_eye_tracker.parallel import in_parallel

CROWD_RANGE = {"min_spacing": 0.012}  # 16 px in the largest picture.


def slashed(percentages):
    return " / ".join(f"{value:.1f}" for value in percentages)


def column(data, method, crowd_method):
    """Return one method's results, by the name of each row."""

    def scored(name, method=method):
        return score_pictures(name, read_set(data / "eval" / name), method, 0)

    bioid, fairface = scored("bioid").cases, scored("fairface").cases
    clips = list(
        in_parallel(partial(score_video, method), labelled_clips(data / "eval" / "clips"), 0)
    )
    groups = {
        f"FairFace at 0.25: {group}": percent_within(
            [c.error for c in fairface if c.group == group], 0.25
        )
        for group in sorted({case.group for case in fairface})
    }
    long_clips = [reports.mean_within([clip])[3] for clip in clips if len(clip.cases) >= 50]
    return {
        "BioID": slashed(reports.within([case.error for case in bioid])),
        "FairFace": slashed(reports.within([case.error for case in fairface])),
        **groups,
        "Negatives": reports.remarks(scored("negatives")),
        "CMU+MIT": reports.remarks(scored("cmu_mit", crowd_method)),
        "Clips": slashed(reports.mean_within(clips)),
        "Worst clip at 0.25": min(long_clips),
        "Clips, other": reports.clip_remarks(clips),
    }


def side_by_side(data, model):
    def ours(settings):
        return column(data, OurMethod(settings), OurMethod(settings.replace(**CROWD_RANGE)))

    if model:
        columns = {model: ours(Settings(model=model))}
    else:
        from benchmarks.peer import MediaPipeMethod

        paper = OurMethod(Settings().adopt(read_parameters(ROOT / "config" / "paper.yaml")))
        columns = {
            "Defaults": ours(Settings()),
            "MediaPipe": column(data, MediaPipeMethod(), MediaPipeMethod()),
            "paper.yaml": column(data, paper, paper),
        }
    names = next(iter(columns.values()))
    return reports.table(
        ["", *columns], [[n, *(each[n] for each in columns.values())] for n in names]
    )


if __name__ == "__main__":
    parser = parser_for(__doc__)
    parser.add_argument("--model", help="score only this model file")
    given = parser.parse_args()
    print(side_by_side(given.data, given.model))
