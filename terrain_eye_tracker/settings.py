"""Every setting of the detector and the tracker. Lengths in "spacings" are eye spacings."""

from dataclasses import dataclass

from .declare import SettingError, setting
from .geometry.settings import CameraSettings


@dataclass(frozen=True)
class DetectorSettings(CameraSettings):
    """What a search looks for, and which additions to the papers' method it uses."""

    model: str = setting("default", "A shipped model (default, paper) or the path of a model file")
    min_spacing: float = setting(
        0.04,
        "Smallest eye spacing searched; halving it doubles the reach and costs four times the CPU",
        "share of the picture's shorter side",
        (0.002, 1.0),
    )
    max_spacing: float = setting(
        0.7, "Largest eye spacing searched", "share of the picture's shorter side", (0.01, 2.0)
    )
    max_roll_deg: float = setting(
        40.0, "Steepest eye line searched; more costs more pairs to test", "degrees", (0.0, 75.0)
    )
    idle_reach: float = setting(
        1.7,
        "In video, searches take turns to reach this many times further than min_spacing; "
        "1 for no further",
        limits=(1.0, 4.0),
    )
    any_roll: bool = setting(
        True, "In video, searches take turns to look for faces on their side and upside down"
    )
    min_score: float = setting(
        0.5,
        "Least pair posterior reported; lower finds more faces and more false ones, and 0 never "
        "answers 'nobody here'",
        limits=(0.0, 1.0),
    )
    rotation: int = setting(
        0,
        "Clockwise turn that would bring the picture upright; results stay in its own pixels",
        "degrees",
        choices=(0, 90, 180, 270),
    )
    mirrored: bool = setting(False, "The picture is flipped left to right, as in a mirror")
    pyramid: bool = setting(True, "Search each face size at its own scale, not all at full size")
    smoothing_px: float = setting(
        0.6, "Gaussian smoothing before the surface fit", "pixels of the scale in use", (0.3, 8.0)
    )
    pit_filter: bool = setting(
        True,
        "Drop pits that look nothing like an eye before pairing them; without it, a picture with "
        "over two million pairs is refused, or 200,000 without pair_screen",
    )
    pair_screen: bool = setting(True, "Drop and align pairs with a cheap model before the mixture")
    soft_terrain: bool = setting(
        True, "Give the mixture an embedding of soft terrain in place of label numbers"
    )
    refine_pupils: bool = setting(True, "Move from the pit to the pupil, and recognise closed eyes")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_spacing >= self.max_spacing:
            raise SettingError(
                f"min_spacing ({self.min_spacing:g}) must be below max_spacing "
                f"({self.max_spacing:g})"
            )


@dataclass(frozen=True)
class Settings(DetectorSettings):
    """The detector's settings, and how a found pair is followed."""

    max_people: int = setting(1, "People followed at once; each costs the same", limits=(1, 16))
    attention: str = setting(
        "nearest",
        "Whom to choose: nearest yields to someone clearly nearer who has faced the camera for a "
        "second, engaged to whoever makes eye contact, and first to nobody",
        choices=("nearest", "engaged", "first"),
    )
    target_id: int = setting(
        0, "Choose this person whenever they are in view; 0 for nobody", limits=(0, 2**31 - 1)
    )
    nearest_first: bool = setting(True, "Lock on the nearest person, not the best-scoring one")
    coast_s: float = setting(
        0.4,
        "How long a person of whom nothing is measured stays usable before it is LOST",
        "seconds",
        (0.0, 10.0),
    )
    closed_s: float = setting(
        1.0, "How long closed eyes count as a blink, and then as closed", "seconds", (0.0, 60.0)
    )
    remember_s: float = setting(
        10.0, "How long a lost person's look is kept, to give their id back", "seconds", (0.0, 60.0)
    )
    search_period_s: float = setting(
        0.15,
        "Time between searches while nobody is tracked; longer saves CPU and delays the lock",
        "seconds",
        (0.0, 10.0),
    )
    lock_score: float = setting(
        0.995,
        "Least pair posterior that starts a lock at once; a weaker find needs several frames to "
        "agree, as video offers many chances of a false one",
        limits=(0.0, 1.0),
    )
    mi_threshold: float = setting(
        0.65, "Fit at the pits below which the whole search area is tried", "nats", (0.0, 5.0)
    )
    distance_weight: float = setting(
        0.4, "Weight of nearness in the fit, which keeps a match off the brow", "nats", (0.0, 5.0)
    )
    match_spacing_px: float = setting(
        20.0,
        "Eye spacing that the eyes are resampled to for matching; 0 keeps the picture's own",
        "pixels",
        (0.0, 200.0),
    )
    search_margin_px: float = setting(
        2.0,
        "Added to the eye patch's width and height to give the search area",
        "pixels of the scale in use",
        (0.0, 100.0),
    )
    search_step_px: int = setting(
        2, "Step of the full search", "pixels of the scale in use", limits=(1, 8)
    )
    match_terrain: bool = setting(
        True, "Carry eyes and heads, and tell people apart, by mutual information"
    )
    predict_motion: bool = setting(True, "Search where the eyes are heading, not where they were")
    still_change: float = setting(
        0.05,
        "Eyes that differ by less from when they were last measured keep that measurement; 0 "
        "measures every frame afresh",
        "share of the eyes' contrast",
        (0.0, 0.5),
    )
    verify_every: int = setting(
        30,
        "Most frames between looks at the whole head; doubt or a turn forces one, and 0 leaves "
        "it to those",
        "frames",
        (0, 100),
    )
    steadying_s: float = setting(
        0.15,
        "Time over which still eyes are averaged; moving eyes are not delayed. 0 turns it off",
        "seconds",
        (0.0, 5.0),
    )

    @property
    def as_published(self) -> bool:
        """Whether eyes are followed by mutual information alone, as in the tracking paper."""
        return not (self.refine_pupils or self.verify_every)
