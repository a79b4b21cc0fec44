"""CPU time through the Python API and the command line. Each function yields table rows."""

import os
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import ExitStack
from itertools import islice, pairwise
from unittest.mock import patch

import cv2
import numpy as np

from benchmarks import peer
from benchmarks.data import fitted, frames_of
from terrain_eye_tracker import EyeDetector, EyeTracker, State
from terrain_eye_tracker.evaluation.sets import labelled_clips
from terrain_eye_tracker.files.pictures import pictures_in, read_picture
from terrain_eye_tracker.files.video import VideoReader
from terrain_eye_tracker.simulation.frames import panned, show, wall, with_noise
from terrain_eye_tracker.tracking import matching
from terrain_eye_tracker.tracking.head_finder import HeadFinder
from terrain_eye_tracker.tracking.pursuit import Pursuit
from terrain_eye_tracker.tracking.track import Track


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return result, 1e3 * (time.process_time() - start)


def versus(job, ours, theirs, unit="ms"):
    return [job, f"{ours:.3g} {unit}", f"{theirs:.3g} {unit}", f"{theirs / ours:.1f} times less"]


def locked_costs(outcomes):
    """Return the costs of frames that had the eyes, as had the frame before."""
    return [cost for (was, _), (has, cost) in pairwise(outcomes) if was and has]


def our_costs(frames, **settings):
    tracker = EyeTracker(**settings)
    outcomes = [timed(tracker.update, image, stamp) for image, stamp in frames]
    return [(result.state is State.TRACKING, cost) for result, cost in outcomes]


def tracking(data):
    """Each frame is made between calls, which cools the caches. MediaPipe gets RGB for free."""
    locked, every = ([], [], []), ([], [], [])
    for path in labelled_clips(data / "eval" / "clips"):
        with peer.for_video() as mesh:
            theirs = [
                timed(mesh.process, cv2.cvtColor(i, cv2.COLOR_BGR2RGB)) for i, _ in frames_of(path)
            ]
        theirs = [(result.multi_face_landmarks, cost) for result, cost in theirs]
        ours = our_costs(frames_of(path)), our_costs(frames_of(path), still_change=0)
        for side, outcomes in enumerate((*ours, theirs)):
            locked[side].extend(locked_costs(outcomes))
            every[side].extend(cost for _, cost in outcomes)
    usual, restless, theirs = map(np.mean, locked)
    yield versus("`update`, locked frames", usual, theirs)
    yield versus("The same with `still_change: 0`", restless, theirs)
    yield versus("`update`, all frames", np.mean(every[0]), np.mean(every[2]))


def detection(data):
    def costs(images):
        images, detector, mesh = list(images), EyeDetector(), peer.for_stills()
        theirs = [
            timed(mesh.process, cv2.cvtColor(image, cv2.COLOR_BGR2RGB))[1] for image in images
        ]
        return np.mean([timed(detector.detect, image)[1] for image in images]), np.mean(theirs)

    clips = labelled_clips(data / "eval" / "clips")
    ours, theirs = costs(image for path in clips for image, _ in islice(frames_of(path), 10, 50, 4))
    yield versus("`detect`, a person in view", ours, theirs)
    pictures = (read_picture(path).bgr() for path in pictures_in(data / "eval" / "negatives"))
    ours, theirs = costs(cv2.resize(picture, (640, 480)) for picture in pictures)
    ratio = f"{ours / theirs:.1f} times more"
    yield ["`detect`, clutter and nobody", f"{ours:.3g} ms", f"{theirs:.3g} ms", ratio]


def head_only(data):
    """Time the tracking sequences' frames by what they measured."""
    locked, coasting = [], []
    for path in labelled_clips(data / "eval" / "tracks"):
        tracker = EyeTracker()
        for image, stamp in frames_of(path):
            result, cost = timed(tracker.update, image, stamp)
            if (person := result.chosen) and person.head.measured:
                if not (person.left_eye or person.right_eye):
                    coasting.append(cost)
                elif person.state is State.TRACKING:
                    locked.append(cost)
    ratio = f"{np.mean(coasting) / np.mean(locked):.1f} times those clips' locked frames"
    yield ["`update`, a head without its eyes", f"{np.mean(coasting):.3g} ms", "", ratio]


def empty_room(data):
    """Three seconds of each cluttered picture, still under sensor noise, and panned."""
    rng, pictures = (
        np.random.default_rng(0),
        [read_picture(path).bgr() for path in pictures_in(data / "eval" / "negatives")[::15]],
    )

    def still(picture):
        shots = [with_noise(cv2.resize(picture, (640, 480)), 2, rng) for _ in range(3)]
        return shots * 30

    for name, frames in (
        ("still", still),
        ("panned", lambda picture: map(np.copy, panned(picture, 90))),
    ):
        costs = [
            cost
            for picture in pictures
            for _, cost in our_costs((image, at / 30) for at, image in enumerate(frames(picture)))
        ]
        yield [
            f"`update`, an empty room, {name}",
            f"{np.mean(costs):.3g} ms",
            "",
            f"{3 * np.mean(costs):.1f}% of a core at 30 Hz",
        ]


def scaling(data):
    path = data / "eval" / "clips" / "office_turns.wmv"
    frames = list(islice(frames_of(path), 120))

    def in_turn(size):
        """Alternate frame by frame, so that both sizes meet equally cold caches."""
        trackers, costs = (EyeTracker(), EyeTracker()), ([], [])
        for image, stamp in frames:
            for side in (0, 1):
                both = fitted(image, size), image.copy()
                costs[side].append(timed(trackers[side].update, both[side], stamp)[1])
        return np.mean(costs[0][1:]), np.mean(costs[1][1:])

    for name, size in (("320x240", (320, 240)), ("1080p", (1920, 1080)), ("4K", (3840, 2160))):
        large, small = in_turn(size)
        yield [f"`update` at {name}", f"{large:.3g} ms", "", f"{large / small:.2f} times 640x480"]

    def crowd(count):
        for step in range(150):
            image = wall()
            for place in range(count):
                show(
                    80 + 150 * (place % 4) + 10 * np.sin(step / 9),
                    110 + 230 * (place // 4),
                    34,
                    onto=image,
                )
            yield image, step / 30

    one, eight = (np.mean(locked_costs(our_costs(crowd(n), max_people=n))) for n in (1, 8))
    yield [
        "`update` with eight people",
        f"{eight:.3g} ms",
        "",
        f"{eight / one:.1f} times one person",
    ]


_TRACKING_PROCESS = """
import sys, cv2, numpy
{start}
image = cv2.imread(sys.argv[1])
for index in range(200): {step}
print(int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) / 1024)
"""


def memory(data, scratch):
    path = scratch / "frame.png"
    cv2.imwrite(str(path), next(frames_of(data / "eval" / "clips" / "office_turns.wmv"))[0])

    def peak(start, step):
        code = _TRACKING_PROCESS.format(start=start, step=step)
        return float(
            subprocess.check_output([sys.executable, "-c", code, path], stderr=subprocess.DEVNULL)
        )

    ours = peak(
        "import terrain_eye_tracker as t; it = t.EyeTracker()", "it.update(image, index / 30)"
    )
    theirs = peak(
        "from benchmarks import peer; it = peer.for_video()", "it.process(image[..., ::-1].copy())"
    )
    yield versus("Peak memory of a process that tracks", ours, theirs, "MB")


def command_line(data, scratch):
    def seconds(*words):
        start = time.monotonic()
        line = [
            sys.executable,
            "-m",
            "terrain_eye_tracker",
            *map(str, words),
            "--overwrite",
            "-o",
            scratch / "out.csv",
        ]
        subprocess.run(line, check=True, stderr=subprocess.DEVNULL)
        return time.monotonic() - start

    clips, cores = labelled_clips(data / "eval" / "clips"), len(os.sched_getaffinity(0))
    for name, words in (("detect", [data / "eval" / "bioid"]), ("track", clips)):
        one, many = (seconds(name, *words, "--jobs", jobs) for jobs in (1, cores))
        yield [
            f"`{name}` on many files, {cores} jobs",
            f"{many:.3g} s",
            "",
            f"{one / many:.1f} times one job's speed",
        ]
    for name, size in (("480p", (640, 480)), ("1080p", (1920, 1080))):
        path = scratch / f"{name}.mp4"
        line = f"-v error -vf scale={size[0]}:{size[1]},setsar=1 -preset veryfast -an".split()
        subprocess.run(
            ["ffmpeg", "-i", data / "eval" / "clips" / "webcam_a.mp4", *line, path], check=True
        )
        start = time.monotonic()
        sum(1 for _ in VideoReader(str(path)))
        decoding, whole = time.monotonic() - start, seconds("track", path)
        yield [
            f"`track` on a {name} H.264 file",
            f"{whole:.3g} s",
            "",
            f"{whole / decoding:.1f} times decoding alone",
        ]


def breakdown(data):
    """Return the mean microseconds that a locked frame spends in each stage."""
    spent, frame = defaultdict(float), defaultdict(float)
    stages = {
        "Cut the eyes": (matching.EyeMatcher, "glimpse"),
        "Compare them with the last measured": (matching.EyeMatcher, "unchanged"),
        "Label their terrain, and match it": (matching.EyeMatcher, "match"),
        "The eye network": (Pursuit, "_read_eyes"),
        "The head, spread over frames": (HeadFinder, "find"),
        "New templates": (matching.EyeMatcher, "renew"),
        "Steadying, metres, angles, blinks and contact": (Track, "note"),
        "Searches for someone nearer": (EyeDetector, "search"),
    }

    def clocked(name, work):
        def run(*arguments):
            start = time.perf_counter()
            result = work(*arguments)
            frame[name] += time.perf_counter() - start
            return result

        return run

    count, rest = 0, "The rest"
    with ExitStack() as stack:
        for name, (owner, attribute) in stages.items():
            stack.enter_context(
                patch.object(owner, attribute, clocked(name, getattr(owner, attribute)))
            )
        for path in labelled_clips(data / "eval" / "clips"):
            update, last = clocked(rest, EyeTracker().update), None
            for image, stamp in frames_of(path):
                frame.clear()
                state = update(image, stamp).state
                if state is last is State.TRACKING:
                    count += 1
                    frame[rest] -= sum(frame[name] for name in stages)
                    for name in (*stages, rest):
                        spent[name] += frame[name]
                last = state
    return [[name, round(1e6 * seconds / count)] for name, seconds in spent.items()]
