"""The closed loop with no ROS: the simulator, the real tracker and the follower on one clock."""

import math
from typing import NamedTuple

import numpy as np

from terrain_eye_tracker import EyeTracker, State
from terrain_eye_tracker.control.follower import Follower
from terrain_eye_tracker.control.settings import FollowerSettings
from terrain_eye_tracker.simulation.frames import head
from terrain_eye_tracker.simulation.settings import SimSettings
from terrain_eye_tracker.simulation.simulator import Simulator


class Run(NamedTuple):
    """By frame: capture time, true and measured centre (NaN if none). By tick: time, pan, tilt."""

    times: np.ndarray
    truths: np.ndarray
    points: np.ndarray
    angles: np.ndarray


def degrees_between(one, other):
    """Return the angles between rows of two arrays of directions."""
    across = np.linalg.norm(np.cross(one, other), axis=-1)
    return np.degrees(np.arctan2(across, np.sum(np.multiply(one, other), axis=-1)))


def closed_loop(motion, seconds, card=None, stamp_offset_s=0.0, move=True, **settings) -> Run:
    """Run at 30 Hz with 150 ms of camera delay and 100 ms servos, unless `settings` differ."""
    rig = Simulator(SimSettings().adopt(settings), card or (lambda time: head()), motion)
    tracker, follower = EyeTracker(), Follower(FollowerSettings().adopt(settings))
    frames, angles = [], []
    for tick in range(round(100 * seconds)):
        now = tick / 100
        shots = rig.advance(now)
        if follower.settings.joint_feedback:
            follower.hear_joints(now, *rig.angles)
        for shot in shots:
            result = tracker.update(shot.image, shot.time, rig.camera)
            follower.hear_status(now, str(result.track_id))
            found = result.chosen if result.state is State.TRACKING else None
            if found:
                follower.hear_eyes(now, now - shot.time + stamp_offset_s, found.head.point)
            nowhere = [math.nan] * 3
            centres = (
                shot.truth.center if shot.truth else nowhere,
                found.head.point if found else nowhere,
            )
            frames.append((shot.time, *centres))
        if move and tick % 2 == 0 and (command := follower.command(now)):
            rig.command(0, command.pan)
            rig.command(1, command.tilt)
        angles.append((now, *np.degrees(rig.angles[:2])))
    return Run(*map(np.array, zip(*frames, strict=True)), np.array(angles))
