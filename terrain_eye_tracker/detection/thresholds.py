"""What a search asks of its candidates, and what each figure trades. Odds are log odds."""

# Pits. Lower odds find eyes behind glare and in shade, and give more pairs to screen.
PIT_DEPTH = 0.75  # Of the relief's local strength: an eye is darker than what is around it.
STRONG_PIT = -1.0  # Every pair needs one pit this likely to be an eye.
WEAK_PIT = -5.0  # The other pit needs only this,
WEAKEST_SUM = -4.0  # as long as the two add up to this.

# Pairs, by the screen. Lower odds find more turned faces, and cost the mixture 0.1 ms a pair.
LIKELY_PAIR = 0.0  # Judged at once.
POSSIBLE_PAIR = -3.5  # Judged last, and only the best few:
LONG_SHOTS = 5

# Pairs, by the mixture.
WORTH_A_SECOND_LOOK = -4.0  # Lower rescues badly aligned pairs, at another 0.1 ms each.
CERTAIN_PAIR = 7.0  # Ends a search for so many faces. Lower is faster, and may miss a better one.

# Heads that show no pair of eyes.
POSSIBLE_HEAD = -1.0  # By their screen. Lower finds more profiles, at 0.1 ms a look.
HEAD_WORTH_A_SECOND_LOOK = -1.0
HEAD_DISCOUNT = (
    4.0  # Taken off a head's odds, as clutter passes for one more often than for a pair.
)
HEAD_TOO_SMALL = 0.75  # Of the smallest size sought, which is about as far as pairs reach.
WEAK_FIND = -3.0  # Finds above this go to the tracker, which waits for later frames to agree.

# How many candidates each stage takes: a fixed few, and one more for so many pixels. Fewer bound
# the time that a repeating pattern can cost, and lose faces in a crowd.
PIXELS_PER_PAIR = 400
PIXELS_PER_JUDGED_PAIR = 4000
PIXELS_PER_HEAD_PIT = 1500
PIXELS_PER_HEAD = 40_000
