"""Plots. They need matplotlib, so import this module only to draw one."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure


def plain(text: str) -> str:
    """Return a name that matplotlib shows as it is: not as a formula, nor left out of a legend."""
    shown = text.encode(errors="replace").decode().replace("$", r"\$")
    return f" {shown}" if shown.startswith("_") else shown


def error_curve(errors: Mapping[str, Sequence[float]], most: float) -> Figure:
    """Draw the percentage within e against e, up to `most`, for each named set."""
    figure = Figure((7.6, 5.2), dpi=100, constrained_layout=True)
    axes, steps = figure.subplots(), np.linspace(0, most, 200)
    for name, values in errors.items():
        within = 100 * np.searchsorted(np.sort(values), steps, side="right") / len(values)
        axes.plot(steps, within, label=plain(name))
    axes.set(xlim=(0, most), ylim=(0, 101))
    axes.set(xlabel="e: the worse eye's error, in eye spacings", ylabel="Within e, %")
    axes.grid(alpha=0.3)
    if errors:
        axes.legend(loc="lower right")
    return figure
