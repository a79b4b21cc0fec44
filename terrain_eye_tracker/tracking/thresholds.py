"""What it takes to start, keep and hand over a lock, and what each figure trades.

Odds are log odds, mutual information (MI) is in nats, and lengths are in head sizes.
"""

# Starting a lock. Lower odds lock on more hidden faces, and on more clutter.
HEAD_ON_TRIAL = 2.0  # What a weak find needs to be followed, unannounced, for a few frames.
TRIAL_PASSED = 9.0  # The mean odds of its head over those frames,
MOST_FROM_THE_PAIR = 0.5  # plus up to this much of its pair's.
TRIAL_FRAMES = 3  # More are steadier against noise, and delay the lock.
JUST_HERE_S = 0.6  # For this long after somebody vanishes, any new head waits to be recognised.
RECOGNITION_WAIT_S = 0.6  # For a turned head to show whose it is. Longer saves ids, and is late.

# Both eyes, from frame to frame.
PLAINLY_SEEN = 2.0  # Eyes this sure need no look at the head. Lower is faster, and lets covers in.
PLAINLY_SEEN_IF_CHANGED = 6.0  # The same, when their terrain has changed at once, as under a hand.
SUDDEN_DROP = 0.25  # In an eye's fit. Less notices more covers and cuts, and costs more looks.
CHANGED_FIT = 0.3  # An eye has changed if it drops to less than this above `mi_threshold`.
ANYONES_FIT = 0.43  # A stranger's eyes can fit this far above it; a drop to that checks the face.
RIGID = 0.1  # The most that a frame may stretch or turn the eye line without a look at the head.
BETTER_START = 0.12  # A match nearer than this to the prediction is the worse start of the two.
SMALL_STEP = 0.1  # After a larger step to the pupils, look again. Less is exacter, and dearer.
RESTING = 0.05  # Eyes expected this near the last glimpse are sought there again.
PREDICTION_S = 0.12  # Longer bridges more dropped frames, and overshoots a sudden stop.
SAME_PAIR = 0.2  # An eye that comes back must leave the size this near what it was.
# Added to the odds that an eye needs. A hand changes an eye at once; a reflection creeps over it.
IF_UNCHANGED, IF_CHANGED, IF_JUST_HIDDEN = -2.0, 0.7, 0.6
LATELY_S = 1.0  # For which an eye counts as just hidden.
AT_FIRST_SIGHT = 1.8  # For an eye not seen lately. More refuses more sunglasses, and dim eyes.

# Looking at the head again while both eyes are plain. Less follows a turn closer, and costs more.
TURNED = 0.12  # In the eye network's rough direction of the head; about radians.
ZOOMED = 0.06  # As a share of the size.
LEAST_FRAMES_APART = 2

# The head alone.
SURE_HEAD = 3.0  # Below this, MI looks for a better place. Higher mends more jolts, and costs more.
FAINT_HEAD = -6.0  # With odds down to this, MI alone may carry it,
CARRIED_FIT = 0.45  # if it fits the last frame this well
CARRIED_LIKENESS = 0.3  # and the last clear sight of it this well. Lower would follow a hand,
CARRIED_S = 1.5  # as would longer.
CLEAR_WITHIN = 1.5  # A sight is clear if its odds are this near that person's best.

# One person or another, by the MI of their faces. Lower keeps more ids, and gives more to others.
SAME_AS_A_MOMENT_AGO = 0.2
SAME_PERSON = 0.28
RECOGNITION_MARGIN = 0.03  # By which one person must fit better than any other.
COMPARABLE_DEG = 25.0  # Faces turned further apart than this tell nothing.
SMALL_JUMP = 0.25  # A head that lands this near its place has not been swapped,
CALM = 0.05  # unless it was moving less than this a frame, and yet looks different.
LARGE_JUMP = 1.5  # A passer-by's face is further than this while both eyes still show.
SAME_SIZE = 0.2  # Either way it must keep its size to this share.
# A small face that darts about is smeared past recognition, and is known by its size and turn for
# a moment. Larger or longer keeps more ids, and lets somebody who crosses then take one.
DART, SMEARED_BELOW_PX, SMEARED_S = 0.3, 22.0, 0.45
RETURN_REACH, RETURN_ZOOM = 2.5, 1.4  # Within which a find can be a coasting person.
WATCH_S = 3.0  # How long the place where somebody vanished is watched. Longer costs CPU.
NEW_FOR_S = 3.0  # How long a new id may still turn out to be somebody who has come back.
