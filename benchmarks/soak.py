"""Send many frames through the nodes, as people come and go: python -m benchmarks.soak [N]"""

import sys

from terrain_eye_tracker.evaluation.reports import table
from terrain_eye_tracker.ros.harness import Harness
from terrain_eye_tracker.ros.soak import soak

if __name__ == "__main__":
    with Harness() as harness:
        results = soak(harness, int(sys.argv[1]) if sys.argv[1:] else 200_000)
    header = ["Frames", "Tracker MB", "Detector MB", "Median ms", "99th percentile ms", "Ids"]
    print(table(header, [part[:-1] for part in results]))
