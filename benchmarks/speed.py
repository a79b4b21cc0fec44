"""Time the package through Python, the command line and ROS, beside MediaPipe, in one run."""

import os
import tempfile
from pathlib import Path

from benchmarks import speed_python, speed_ros
from benchmarks.data import parser_for
from terrain_eye_tracker.evaluation.reports import table

if __name__ == "__main__":
    data, cores = parser_for(__doc__).parse_args().data, os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    rows = [
        *speed_python.tracking(data),
        *speed_python.detection(data),
        *speed_python.head_only(data),
        *speed_python.empty_room(data),
        *speed_python.scaling(data),
    ]
    stages = speed_python.breakdown(data)
    os.sched_setaffinity(0, cores)
    with tempfile.TemporaryDirectory() as scratch:
        rows += speed_python.memory(data, Path(scratch))
        rows += speed_python.command_line(data, Path(scratch))
    for measure in speed_ros.MEASURES:
        rows += measure(data)
    print(table(["Job", "Ours", "MediaPipe", "Result"], rows), end="\n\n")
    print(table(["Stage of a locked frame", "Microseconds"], stages))
