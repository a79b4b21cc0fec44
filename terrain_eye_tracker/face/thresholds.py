"""What it takes to believe a head, an eye or a gaze, and what each figure trades.

Odds are log odds. Lengths are in head sizes, which are eye spacings on a face that is square on.
"""

# Heads.
HEAD_SEEN = 0.0  # Lower follows a head further behind a hand, and sooner holds the hand.
HOPELESS_HEAD = -5.0  # Below this, a second look from nearer is not worth its time.
EYES_ON_HEAD = 0.3  # How far from its head's estimate an eye may be. More lets in a neighbour's.
NO_EYES_BEYOND_DEG = 68.0  # Of yaw. No pupils were marked further round, so none are looked for.
TURNED_AWAY_DEG = 40.0  # Beyond this, missing eyes are put down to the turn and not to a cover.

# Eyes. Higher odds refuse more things that lie over an eye, and more eyes behind glare.
EYE_SEEN = -1.0
EYE_FAMILIAR = -4.0  # The same, by the mixture.
MIXTURE_SCALE = 5.0  # Its odds fall about this many times faster than the network's own.
EYE_CLOSED = 0.5  # Lower counts more smiles and looks down as closed.
WINK = 5.0  # Eyes whose odds of being closed differ by less are taken to close together.
WINK_CLOSED = 3.0  # So are eyes of which neither reaches this: glare can pass for a lid.
OPEN_GAP = 0.3  # The lid gap, in eye widths, of an openness of 1.

# Gaze. Looser gives a gaze for smaller and dimmer faces, and a worse one.
SMALLEST_FOR_GAZE_PX = 16.0
MOST_GAZE_SPREAD = 0.1  # The logarithm of its expected error over 11 degrees.
CONTACT_DEG = 8.0  # A gaze nearer to the camera is eye contact. More gives recall for precision.
