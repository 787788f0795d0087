"""A test of the whole distribution, exact for discrete, heavy-tailed and cut-off times.

The number of runs longer than t is binomial. It is tested at a few dozen t, which are chosen from the exact
distribution before the runs are looked at, and the least p-value is multiplied by their number.
"""

import math
from typing import Any

import numpy as np

from theory.descriptions import LengthDistribution
from theory.errors import OutOfReach

_CANDIDATES = 160
_BAND = 0.2
# Without a variance to set the scale, the grid ends at the first of these that is within reach.
_HORIZONS = (1e12, 1e6, 1e4)
_ACCURACY = 1e-9


def _grids(mean: float, std: float, budget: float) -> list[Any]:
    if std < math.inf:
        top = min(mean + 12 * std + 1, budget, 1e308)
        bulk = np.linspace(min(max(0, mean - 8 * std), top / 2 if top == budget else top), top, _CANDIDATES)
        return [np.concatenate([bulk, np.geomspace(1, top + 1, _CANDIDATES // 2) - 1, [top]])]
    tops = [budget] if budget < math.inf else []
    tops += [top for top in _HORIZONS if top < budget]
    return [np.append(np.geomspace(1, top + 1, 2 * _CANDIDATES) - 1, top) for top in tops]


def survival_points(runtime: Any, mean: float, std: float, budget: float, runs: int) -> tuple[Any, Any, float] | None:
    """Times t <= budget, spread over the bulk and both tails, P(T > t) at each, and the absolute error of that."""
    # A mixture over lengths is slow to full accuracy, and a fraction of one run is accurate enough.
    is_mixture = hasattr(runtime, "task") and isinstance(runtime.task.n, LengthDistribution)
    error = 0.03 / max(runs, 1000) if is_mixture else 0.0
    for grid in _grids(mean, std, budget):
        t = np.unique(np.minimum(np.floor(grid), budget))
        try:
            survival = np.clip(runtime.sf(t, atol=error) if is_mixture else runtime.sf(t), 0, 1)
        except (OutOfReach, OverflowError):
            continue
        rare = 1e-3 / runs
        odds = np.clip(survival, rare, 1 - rare)
        # Bands widen in the tails, which hold few runs.
        band = np.floor(np.arcsinh(np.log(odds / (1 - odds)) / 2) / _BAND)
        changes = np.flatnonzero(np.diff(band))
        # The last time in the first band, the first in every other, and the last of all.
        kept = np.unique([*changes[:1], *(changes + 1), len(t) - 1])
        return t[kept], survival[kept], error
    return None


def binomial_test(times: Any, finished: Any, t: Any, survival: Any, error: float) -> tuple[float, float]:
    """The p-value, and the standard score of the count that gave it."""
    from scipy.special import bdtr

    runs = len(times)
    over = np.searchsorted(np.sort(times[finished]), t, side="right")
    longer = runs - over
    low, high = np.maximum(survival * (1 - _ACCURACY) - error, 0), np.minimum(survival * (1 + _ACCURACY) + error, 1)
    tails = np.minimum(bdtr(longer, runs, low), bdtr(over, runs, 1 - high))
    worst = int(tails.argmin())
    expected = runs * survival[worst]
    spread = math.sqrt(expected * (1 - survival[worst]))
    return min(1.0, 2 * len(t) * float(tails[worst])), standard_score(longer[worst] - expected, spread)


def standard_score(difference: float, spread: float) -> float:
    if not spread:
        return math.copysign(math.inf, difference) if difference else 0.0
    return float(difference) / spread
