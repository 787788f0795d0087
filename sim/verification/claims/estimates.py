"""Confidence intervals from simulated runs, for what no solver reaches."""

import math
from typing import Any

import numpy as np

from sim.comparison import compare
from sim.results import Runs

_HALVINGS = 14
_EVENTS = {"sf": np.greater, "cdf": np.less_equal, "pmf": np.equal}


def average(runs: Runs, kind: str, t: Any) -> float:
    return float(np.mean(runs.times if kind == "mean" else _EVENTS[kind](runs.times, float(t))))


def mean_interval(runs: Runs, alpha: float) -> tuple[float, float]:
    """The means that `sim.compare` does not reject. With few runs, or one that was cut off, it has no upper end."""
    if runs.endless:
        return math.inf, math.inf
    centre = float(runs.times.mean())
    if not centre:
        return 0.0, math.inf

    def nearest_rejected(direction: int) -> float:
        def is_rejected(distance: float) -> bool:
            return not compare(runs, centre * math.exp(direction * distance), alpha=alpha).agrees

        near, far = 1e-6, 40.0
        if not is_rejected(far):
            return math.inf if direction > 0 else 0.0
        for _ in range(_HALVINGS):
            middle = math.sqrt(near * far)
            near, far = (near, middle) if is_rejected(middle) else (middle, far)
        return centre * math.exp(direction * far)

    return nearest_rejected(-1), nearest_rejected(1)


def chance_interval(runs: Runs, kind: str, t: Any, alpha: float) -> tuple[float, float]:
    """Clopper and Pearson's interval for P(T > t), P(T <= t) or P(T = t). A cut-off run may count either way."""
    from scipy.special import betaincinv

    time = float(t)
    counted = _EVENTS[kind](runs.times, time)
    is_open = ~runs.finished & (runs.times <= time)
    least, most = int(np.sum(counted & ~is_open)), int(np.sum(counted | is_open))
    low = betaincinv(least, len(runs) - least + 1, alpha / 2) if least else 0
    high = 1 - betaincinv(len(runs) - most, most + 1, alpha / 2) if most < len(runs) else 1
    return float(low), float(high)
