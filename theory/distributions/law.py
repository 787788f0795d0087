"""What a law answers."""

import math
from abc import ABC, abstractmethod
from typing import Literal, TypeAlias

import numpy as np

from theory.arithmetic import Array, Scalar

Kind: TypeAlias = Literal["pmf", "cdf", "sf"]


class Law(ABC):
    """The law of a number of generations T, in one arithmetic."""

    centre, spread = 0, 1
    """Where a search for a quantile should begin, and its first step."""

    @abstractmethod
    def chances(self, kind: Kind, times: Array) -> Array:
        """P(T = t), P(T <= t) or P(T > t), for increasing whole t >= 0: int64, or Python integers."""

    def faint_chances(self, kind: Kind, times: Array) -> Array:
        """The same, right down to 1e-250 for a far quantile. A law overrides this if `chances` stops at 1e-100."""
        return self.chances(kind, times)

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
