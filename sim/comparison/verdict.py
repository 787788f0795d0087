"""Whether simulated times agree with an exact runtime."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from sim.comparison.distribution import binomial_test, standard_score, survival_points
from sim.comparison.mean import with_variance, without_variance
from sim.results import Runs, plots
from sim.results.estimates import sample_mean, sample_std
from theory.display import figures
from theory.display.notebook import html_table
from theory.errors import OutOfReach

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False)
class Comparison:
    """`agrees` is `p_value > alpha`. `p_values` holds each test that was made: "mean", "distribution".

    `z` is for reading, and does not decide: the number of standard errors by which the runs' mean exceeds
    `expected`. Where either mean is unknown or infinite, it is that of the share of long runs.
    """

    agrees: bool
    z: float
    p_value: float
    alpha: float
    p_values: dict[str, float]
    expected: float
    runs: Runs
    runtime: Any = None

    def __bool__(self) -> bool:
        return self.agrees

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the exact distribution over the histogram of the runs, or the exact mean if that is all there is."""
        ax = self.runs.plot(ax)
        if "distribution" in self.p_values:
            self.runtime.plot(ax, edges=plots.bins_for(self.runs, 200))
        elif self.expected < math.inf:
            ax.axvline(self.expected, color=figures.COLOURS[0], label="exact mean")
        return figures.finished(ax, ax.get_xlabel(), ax.get_ylabel())

    def _repr_html_(self) -> str:
        rows: dict[str, Any] = {"verdict": "agrees" if self.agrees else "DISAGREES", "exact mean": self.expected}
        rows |= {"simulated mean": self.runs.mean, "runs": len(self.runs), "unit": self.runs.unit}
        tested = f"the {' and the '.join(self.p_values)}, at false-alarm rate {self.alpha:g}"
        return html_table(self.runs.task or "runs", rows | {"tested": tested, "p": f"{self.p_value:.2g}"})

    def __repr__(self) -> str:
        return (
            f"<Comparison: {'agrees' if self.agrees else 'DISAGREES'} at false-alarm rate {self.alpha:g}; "
            f"p = {self.p_value:.3g}, z = {self.z:.2f}; tested the {' and the '.join(self.p_values)} "
            f"of {len(self.runs)} runs, in {self.runs.unit}>"
        )


def compare(runs: Any, runtime: Any, *, alpha: float = 0.001) -> Comparison:
    """Test `Runs`, or an array of finished times, against a `theory.Runtime` or a plain mean.

    Right theory is rejected with probability at most `alpha`, for any number of runs, any tail and any
    budget. Only where no variance is known, as with a plain number, must the runs show the tail: a mean
    carried by times far longer than any observed is rejected.

    >>> import sim
    >>> runs = sim.run("RLS()", "LeadingOnes(20)", runs=100_000, seed=1)
    >>> compare(runs, 200).agrees, compare(runs, 202).agrees
    (True, False)
    """
    if not 0 < alpha < 1:
        raise ValueError(f"alpha must lie strictly between 0 and 1, not {alpha}")
    is_runtime = hasattr(runtime, "sf")
    runtime = runtime.floats() if hasattr(runtime, "floats") else runtime
    runs = _as_runs(runs, getattr(runtime, "unit", None))
    mean, std = _moments(runtime) if is_runtime else (_as_mean(runtime), None)
    times, finished = runs.times, runs.finished

    p_values, z = {}, 0.0
    if runs.endless and (mean < math.inf or (is_runtime and _overflows(runtime))):
        p_values["mean"], z = 0.0, math.inf
    elif mean < math.inf:
        if std is not None and std < math.inf:
            p_values["mean"], spread = with_variance(times, finished, mean, std), std
        else:
            p_values["mean"], spread = without_variance(times, finished, mean, std is not None), sample_std(times)
        difference = sample_mean(times) - mean
        if abs(difference) > 1e-11 * mean and (difference > 0 or not runs.cut_off):
            z = standard_score(difference, spread / math.sqrt(len(runs)))

    budget = times[~finished].min(initial=math.inf) if runs.budget is None else runs.budget
    scale = math.inf if std is None else std
    if is_runtime and (points := survival_points(runtime, mean, scale, budget, len(runs))):
        p_values["distribution"], score = binomial_test(times, finished, *points)
        z = score if runs.cut_off or mean == math.inf else z

    if not p_values:
        if not runs.endless:
            raise OutOfReach(
                "finite times can neither confirm nor refute a mean that is infinite or past the range of "
                "floats; compare at a size where the whole distribution is within reach"
            )
        p_values["mean"] = 1.0
    p_value = min(1.0, len(p_values) * min(p_values.values()))
    return Comparison(p_value > alpha, z, p_value, alpha, p_values, mean, runs, runtime)


def _as_runs(runs: Any, unit: str | None) -> Runs:
    if isinstance(runs, Runs):
        if unit not in (None, runs.unit):
            raise ValueError(f"the runs count {runs.unit}, but the runtime counts {unit}")
        return runs
    try:
        times = np.array(runs, float)
    except (TypeError, ValueError):
        raise TypeError(f"runs must be Runs or an array of times, not {type(runs).__name__}") from None
    if times.ndim != 1 or not len(times) or not (times >= 0).all():
        raise ValueError("runs must be one list of times, each a number of at least 0")
    return Runs(times, np.isfinite(times), unit=unit or "iterations")


def _as_mean(value: Any) -> float:
    try:
        mean = float(value)
    except OverflowError:
        raise ValueError("the mean runtime is past the range of floats; pass the runtime itself") from None
    except (TypeError, ValueError):
        raise TypeError(f"compare needs a runtime at one length, or one number, not {value!r}") from None
    if not mean >= 0:
        raise ValueError(f"the mean runtime must be at least 0, not {mean}")
    return mean


def _overflows(runtime: Any) -> bool:
    try:
        runtime.mean()
    except OverflowError:
        return True
    return False


def _moments(runtime: Any) -> tuple[float, float | None]:
    """The mean and the standard deviation, which is None if unknown. Past the floats, both are infinite."""
    mean = math.inf
    try:
        mean = _as_mean(runtime.mean())
        try:
            return mean, float(runtime.std()) if mean < math.inf else math.inf
        except OutOfReach:
            return mean, None
    except OverflowError:
        return mean, math.inf
