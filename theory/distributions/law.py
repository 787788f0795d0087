"""What a law answers, and quantiles for any of them."""

import math
from abc import ABC, abstractmethod
from typing import Literal, TypeAlias

import numpy as np

from theory.arithmetic import Array, Scalar

Kind: TypeAlias = Literal["pmf", "cdf", "sf"]

# A quantile that lands on an atom exactly must not be moved by rounding.
_SLACK = 1e-13


class Law(ABC):
    """The law of a number of generations T, in one arithmetic."""

    @abstractmethod
    def chances(self, kind: Kind, times: Array) -> Array:
        """P(T = t), P(T <= t) or P(T > t), for increasing whole t >= 0: int64, or Python integers."""

    def rough_survival(self, times: Array, error: float) -> Array:
        """P(T > t) in floats, off by at most `error`. A law overrides this if that saves it work."""
        return self.chances("sf", times)

    @abstractmethod
    def never(self) -> Scalar:
        """P(T is infinite)."""

    def longest(self) -> float:
        """The largest value that T can take."""
        return math.inf


def whole_numbers(values: list[int]) -> Array:
    return np.array(values, np.int64 if max(values, default=0) < 2**62 else object)


def quantiles(law: Law, lower: Array, upper: Array) -> Array:
    """The least t with P(T <= t) >= lower, where upper = 1 - lower. The smaller of the two is trusted."""
    result = np.zeros(len(lower))
    result[upper == 0] = law.longest() if (upper == 0).any() else 0
    result[(upper > 0) & (upper * (1 + _SLACK) < law.never())] = math.inf
    searched = (lower > 0) & (upper > 0) & (result == 0)
    from_below = searched & (lower <= 0.5)
    result[from_below] = _first_at_least(law, "cdf", lower[from_below] * (1 - _SLACK))
    result[searched & ~from_below] = _first_at_least(law, "sf", -upper[searched & ~from_below] * (1 + _SLACK))
    return result


def _first_at_least(law: Law, kind: Kind, wanted: Array) -> Array:
    """A search in rounds on one growing table of cdf or -sf, since a law answers many times at once cheaply."""
    if not len(wanted):
        return wanted
    table: dict[int, float] = {-1: -math.inf}

    def look_up(times: list[int]) -> None:
        values = law.chances(kind, whole_numbers(times))
        table.update(zip(times, values if kind == "cdf" else -values, strict=True))

    highest = 0
    look_up([highest])
    while table[highest] < wanted.max():
        look_up([highest := max(1, highest << max(1, highest.bit_length() // 16))])
    while True:
        times = sorted(table)
        above = np.searchsorted(np.maximum.accumulate([table[t] for t in times]), wanted)
        gaps = [(times[k - 1], times[k]) for k in np.unique(above)]
        # Past 2^50 the rounding of the chances hides single steps.
        inner = {low + (high - low) * k // 16 for low, high in gaps if high - low > high >> 50 for k in range(1, 16)}
        if not (inner := inner - table.keys()):
            return np.array([float(times[k]) for k in above])
        look_up(sorted(inner))
