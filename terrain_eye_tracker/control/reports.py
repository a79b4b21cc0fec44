"""Why the head has stopped, in words that say what to do about it."""

from collections.abc import Collection

from .experiment import DELAYS
from .follower import Activity, Follower
from .joints import SILENCE_S


def _missing_joints(follower: Follower, now: float, reported: Collection[str]) -> str:
    names = follower.settings.pan_joint, follower.settings.tilt_joint
    ages = zip(names, follower.joints.ages(now), strict=True)
    quiet = [name for name, age in ages if age >= SILENCE_S]
    if not reported:
        return (
            "nothing arrives on joint_states. Start the head's driver, or set joint_feedback to "
            "false if the servos report no position"
        )
    if unknown := [name for name in names if name not in reported]:
        return (
            f"joint_states has no {' or '.join(unknown)}, only {', '.join(sorted(reported))}. "
            "Set pan_joint and tilt_joint"
        )
    return f"joint_states has stopped reporting {' and '.join(quiet or names)}"


def explain(follower: Follower, now: float, reported: Collection[str], topic: str) -> str:
    """Return why the head has stopped, or nothing if all is well.

    `reported` are the joints that have had a position in joint_states; commands go to `topic`.
    """
    settings, activity = follower.settings, follower.activity
    if activity is Activity.NO_JOINTS:
        return _missing_joints(follower, now, reported)
    if activity in (Activity.WRONG_PAN_SIGN, Activity.WRONG_TILT_SIGN):
        name = "pan_sign" if activity is Activity.WRONG_PAN_SIGN else "tilt_sign"
        return (
            f"the picture moves the wrong way when the head turns. Restart with {name} set to "
            f"{-getattr(settings, name)}, or check camera_roll_deg and the tracker's mirrored"
        )
    return {
        Activity.NO_TRACKER: "nothing arrives from the tracker",
        Activity.STUCK: (
            f"the head does not follow the commands on {topic}. Is its controller active, and is "
            "it free to turn?"
        ),
        Activity.NO_ANSWER: (
            "the picture does not answer the head's motion. The camera is frozen, is more than "
            f"{DELAYS[-1]:g} s late, or is not on the head (then set camera_mount to body)"
        ),
    }.get(activity, "")
