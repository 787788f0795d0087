"""Tests of the mean that do not rest on the central limit theorem.

Each multiplies one factor for each run. If the mean is right, the product has expectation at most 1, so by
Markov's inequality its reciprocal is a p-value, for any number of runs. A run that was cut off contributes
the smallest factor that its unknown time allows.
"""

import math
from typing import Any

import numpy as np

# The test with a known variance is sharpest for a mean that is this many standard errors off.
_TUNED_FOR = 4.0
_STAKES = 2.0 ** -np.arange(0, 14, 1.5)
_MOST = 1e100


def _two_sided(*log_products: float) -> float:
    return min(1.0, 2 * math.exp(-max(0.0, *log_products)))


def _ratio(values: Any, scale: float) -> Any:
    with np.errstate(over="ignore"):
        return np.clip(values / scale, -_MOST, _MOST)


def with_variance(times: Any, finished: Any, mean: float, std: float) -> float:
    """Catoni's factors 1 + x + x²/2, for x a multiple of T - E[T]. Their expectation needs only Var[T]."""
    if std <= 1e-10 * mean:
        possible = np.where(finished, abs(times - mean) <= 1e-6 * mean, times < mean * (1 + 1e-6))
        return float(possible.all())
    stake = _TUNED_FOR / math.sqrt(len(times))
    x = stake * _ratio(times - mean, std)
    # The factor is least at x = -1. Holding it there makes it monotone, and no larger.
    longer, shorter = np.maximum(x, -1), np.where(finished, np.maximum(-x, -1), -1)
    expected = len(times) * math.log1p(stake**2 / 2)
    return _two_sided(*(float(np.log1p(y + y * y / 2).sum()) - expected for y in (longer, shorter)))


def _log_wealth(gains: Any) -> float:
    """Bet each of several shares of one's wealth, run after run, on gains that are at least -1."""
    logs = [np.log1p(0.95 * stake * gains).sum() for stake in _STAKES]
    return float(np.logaddexp.reduce(logs)) - math.log(len(logs))


def without_variance(times: Any, finished: Any, mean: float, may_be_heavy: bool) -> float:
    """That runs are too long can be shown from T >= 0 alone.

    That they are too short cannot: a rare, huge time could make up the difference. So that side is tested
    only if the tail may be taken as light, and then allows for times beyond the longest one seen: the
    further, the larger the sample's squared coefficient of variation. The factor on it is not derived. It is
    set so that the false-alarm rate holds in simulation, up to the tails of random lengths.
    """
    if mean == 0:
        return float(finished.all() and not times.any())
    excess = _ratio(times - mean, mean)
    if may_be_heavy or not finished.all():
        return _two_sided(_log_wealth(excess))
    variation = float(times.any() and (times / times.max()).var() / (times / times.max()).mean() ** 2)
    largest_excess = (1 + 2 * variation) * max(1.0, excess.max())
    return _two_sided(_log_wealth(excess), _log_wealth(-excess / largest_excess))
