"""One look for every figure: the size of a journal column, and colours that survive colour blindness."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
import sympy

from theory.arithmetic import FLOATS, Array
from theory.formulas import Formula, as_formula, evaluate, formula_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

FIGURE: dict[str, Any] = {"figsize": (5.2, 3.4), "layout": "constrained"}
# From Okabe and Ito's palette.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^Dv<>"
GREY = "#666666"


def given_or_new(ax: "Axes | None") -> "Axes":
    import matplotlib.pyplot as plt

    return plt.subplots(**FIGURE)[1] if ax is None else ax


def as_text(label: object) -> str:
    """matplotlib would read what lies between dollar signs as mathematics."""
    return str(label).replace("$", r"\$")


def next_colour(ax: "Axes") -> str:
    """A colour for each further call on the same axes."""
    return COLOURS[len({line.get_color() for line in ax.get_lines()} & set(COLOURS)) % len(COLOURS)]


def finished(ax: "Axes", xlabel: str, ylabel: str, title: object = None) -> "Axes":
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if title is not None:
        ax.set_title(as_text(title), size="medium", wrap=True)
    ax.spines[["top", "right"]].set_visible(False)
    if ax.get_legend_handles_labels()[0]:
        ax.legend(frameon=False, fontsize="small")
    return ax


def spans_decades(values: Any, decades: float = 2) -> bool:
    values = np.asarray(values, float)
    values = values[np.isfinite(values)]
    return bool(len(values) and values.min() > 0 and math.log10(values.max() / values.min()) >= decades)


def scaled_mean(scale: Formula | None, lengths: Array, unit: str) -> tuple[Array, str]:
    """What to divide the means at these lengths by, and the label of their axis."""
    if scale is None:
        return np.ones(len(lengths)), f"mean runtime ({unit})"
    formula = as_formula(scale, "scale")
    divisors = np.array(evaluate(formula, FLOATS, n=lengths))
    if not (divisors > 0).all():
        raise ValueError(f"scale must be above 0, but {formula} is not at n = {lengths[~(divisors > 0)][0]}")
    written = formula_text(formula) if formula.has(sympy.Piecewise) else f"${sympy.latex(formula, ln_notation=True)}$"
    return divisors, f"mean runtime ({unit}) over {written}"


def time_bins(low: float, high: float, clock: tuple[int, int], most: int) -> Array:
    """Edges halfway between possible times, with equally many of those in each bin."""
    offset, step = clock
    first, last = math.floor((low - offset) / step), math.ceil((high - offset) / step)
    width = max(1, math.ceil((last - first + 1) / most))
    return np.asarray(offset + step * (float(first) - 0.5 + float(width) * np.arange((last - first) // width + 2)))


def rate_curve(ax: "Axes | None", keys: Array, rates: Array, label: str, by: str = "i") -> "Axes":
    ax = given_or_new(ax)
    ax.plot(keys, rates, marker="o" * (len(keys) <= 40), markersize=3, color=next_colour(ax), label=as_text(label))
    if by == "i" and spans_decades(keys):
        ax.set_xscale("log")
    if spans_decades(rates):
        ax.set_yscale("log")
    return finished(ax, "position $i$" if by == "i" else "fitness of the parent $f$", "rate")
