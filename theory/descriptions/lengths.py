"""What may stand for n: a whole number, a symbol, a profile of lengths, or a distribution."""

from collections.abc import Hashable
from typing import Any, TypeAlias

import numpy as np
import sympy

from theory import symbols
from theory.descriptions.base import Description
from theory.formulas import as_formula, as_integer

Length: TypeAlias = Any

LONGEST_PROFILE = 10**8


class LengthDistribution(Description, abstract=True):
    """A length that is drawn before the run."""


class Profile(Description, abstract=True):
    """Several lengths at once. Users pass a list, a range or an array, and get an array of answers."""

    lengths: Any

    def __post_init__(self) -> None:
        given = self.lengths
        if isinstance(given, range):
            if given[LONGEST_PROFILE:] or max(given.start, given.stop) >= 2**63:
                raise ValueError(f"a range of lengths may have at most {LONGEST_PROFILE} entries, each below 2**63")
            given = np.arange(given.start, given.stop, given.step)
        if np.ndim(given) != 1 or not len(given):
            raise ValueError("a profile takes one list of lengths, with at least one entry")
        if not (isinstance(given, np.ndarray) and given.dtype.kind == "i" and given.min() >= 1):
            given = [as_integer(length, "n", 1) for length in given]
        lengths = np.array(given, np.int64 if np.max(given) < 2**62 else object)
        lengths.flags.writeable = False
        self._set(lengths=lengths)

    def _key(self) -> Hashable:
        return repr(self)

    def __repr__(self) -> str:
        steps = np.diff(self.lengths)
        if len(steps) < 5 or steps[0] <= 0 or (steps != steps[0]).any():
            return repr(self.lengths.tolist())
        return repr(range(self.lengths[0], self.lengths[-1] + 1, steps[0]))


def as_length(length: Length) -> Length:
    if isinstance(length, LengthDistribution | Profile):
        return length
    if isinstance(length, list | tuple | range) or (hasattr(length, "__array__") and np.ndim(length)):
        return Profile(length)
    formula = as_formula(length, "n")
    if formula.is_number:
        return as_integer(formula, "n", 1)
    if formula.has(symbols.i, symbols.f):
        raise ValueError(f"n cannot hold i or f, as {formula} does")
    # The user's own symbol is kept, assumptions and all, so that answers are in terms of it.
    return length if isinstance(length, sympy.Symbol) else formula
