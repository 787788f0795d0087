"""A plot as an SVG image."""

import io

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure

from sim.verification.results import Plot

_MOST_MARKERS = 200


def as_svg(plot: Plot) -> bytes:
    with rc_context({"font.size": 9, "svg.hashsalt": ""}):
        figure = Figure(figsize=(5.2, 2.7))
        figure.subplots_adjust(left=0.14, right=0.98, bottom=0.17, top=0.94)
        axes = figure.subplots()
        for curve in plot.curves:
            x, y = np.array(curve.x), np.array(curve.y)
            kept = np.isfinite(y) & ((y > 0) | (not plot.log_y))
            is_line = not curve.is_simulated and bool((np.diff(x) > 0).all())
            style = "-" if is_line else "o" if len(x) <= _MOST_MARKERS else "."
            axes.plot(x[kept], y[kept], style, label=curve.label[:60], markersize=4, fillstyle="none")
        axes.set(xlabel=plot.x_label, ylabel=plot.y_label, yscale="log" if plot.log_y else "linear")
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False)
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None})
    return image.getvalue()
