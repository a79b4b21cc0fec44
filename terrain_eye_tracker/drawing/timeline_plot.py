"""Each person's timeline. It needs matplotlib, so import this module only to draw one."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..evaluation.timeline import Moment, Timeline
from ..person import State
from .plots import plain

_STATES = {State.TRACKING: "#3cb45a", State.COASTING: "#f2be22"}
_CONTACT = "#c2379a"
_CURVES = {
    "range_m": "Range, m",
    "gaze_yaw": "Gaze yaw, degrees\n(+ to their left)",
    "gaze_pitch": "Gaze pitch, degrees\n(+ down)",
}
_MOST_IN_LEGEND = 10  # As many as there are colours.


def _spans(moments: Sequence[Moment], holds: Callable[[Moment], bool]) -> list[tuple[float, float]]:
    """Return the start and length of each unbroken run of moments for which something holds."""
    spans: list[list[float]] = []
    for moment in filter(holds, moments):
        if spans and spans[-1][1] == moment.start:
            spans[-1][1] = moment.end
        else:
            spans.append([moment.start, moment.end])
    return [(start, end - start) for start, end in spans]


def _draw_lane(axes: Axes, lane: int, moments: Sequence[Moment]) -> None:
    for state, colour in _STATES.items():
        spans = _spans(moments, lambda moment, state=state: moment.state is state)  # type: ignore[misc]
        axes.broken_barh(spans, (lane - 0.25, 0.4), facecolors=colour)
    contact = _spans(moments, lambda moment: moment.eye_contact)
    axes.broken_barh(contact, (lane + 0.18, 0.2), facecolors=_CONTACT)
    blinks = [now.start for before, now in pairwise(moments) if now.blinks > before.blinks]
    axes.plot(blinks, [lane - 0.35] * len(blinks), "kv", markersize=5)


def _curve(moments: Sequence[Moment], name: str) -> tuple[list[float], list[float]]:
    """Return times and values, with a break wherever the person was away."""
    times, values, reached = [], [], math.nan
    for moment in moments:
        if moment.start != reached:
            times.append(moment.start)
            values.append(math.nan)
        times.append(reached := moment.end)
        values.append(getattr(moment, name))
    return times, values


def timeline_plot(timeline: Timeline, title: str) -> Figure:
    """Draw a lane for each person's state, contact and blinks, over their range and gaze."""
    visits = sorted(timeline.visits.items())
    lanes_inches = min(0.5 * max(len(visits), 1) + 0.3, 12)
    figure = Figure((11, lanes_inches + 6), dpi=110, constrained_layout=True)
    heights = {"height_ratios": [lanes_inches, 1.6, 1.6, 1.6]}
    lanes, *panels = figure.subplots(4, sharex=True, gridspec_kw=heights)
    for lane, (track_id, visit) in enumerate(visits):
        _draw_lane(lanes, lane, visit.moments)
        for axes, name in zip(panels, _CURVES, strict=True):
            axes.plot(*_curve(visit.moments, name), linewidth=1.2, label=f"id {track_id}")
    lanes.set_yticks(range(len(visits)), [f"id {track_id}" for track_id, _ in visits])
    lanes.set(xlim=(0, timeline.seconds), ylim=(max(len(visits), 1) - 0.5, -0.5))
    lanes.set_title(plain(title) + ("" if visits else ": nobody was found"), loc="left")
    key = [Patch(color=colour, label=state.name) for state, colour in _STATES.items()]
    key.append(Patch(color=_CONTACT, label="eye contact"))
    blink = Line2D([], [], color="k", marker="v", linestyle="", markersize=5, label="blink")
    beside = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False, "fontsize": 8}
    lanes.legend(handles=[*key, blink], **beside)
    for axes, label in zip(panels, _CURVES.values(), strict=True):
        axes.set_ylabel(label)
        axes.grid(alpha=0.3)
    if 0 < len(visits) <= _MOST_IN_LEGEND:
        panels[0].legend(**beside)
    panels[0].set_ylim(0, 1.1 * panels[0].get_ylim()[1])
    for axes in panels[1:]:
        reach = max(20, *map(abs, axes.get_ylim()))
        axes.set_ylim(-reach, reach)
    panels[-1].set_xlabel("Seconds from the first frame")
    return figure
