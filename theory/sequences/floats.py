"""Floats at many positions from a function that gives balls at a few."""

from collections.abc import Callable, Sequence

import numpy as np
from flint import arb

from theory.arithmetic import Array, to_digits, to_float, working_precision
from theory.arithmetic.floats import TINY
from theory.sequences.interpolation import FLOAT_PRECISION, current_rule, tolerance

FLOAT_DIGITS = 15
_WORTH_A_FIT = 96
_FAR_BELOW_FLOATS = arb((1, -1100))
CHUNK = 2**15


def floats_from_balls(balls: Callable[[Array], Array], positions: Array, breaks: Sequence[int] | None) -> Array:
    """`balls(positions)` as floats. Where positions crowd a smooth block, a polynomial stands in."""

    def accurate(at: Array) -> Array:
        return to_digits(lambda: balls(at), FLOAT_DIGITS)

    ascending = bool(np.all(positions[1:] > positions[:-1]))
    ordered, places = (positions, slice(None)) if ascending else np.unique(positions, return_inverse=True)
    result = np.full(len(ordered), np.nan)
    largest = int(ordered[-1])
    pending = [(1 << power, 1 << power) for power in range(min(largest.bit_length(), 62))]
    while pending and breaks is not None:
        first, length = pending.pop()
        low, high = np.searchsorted(ordered, [first, first + length])
        if high - low < _WORTH_A_FIT:
            continue
        if not any(first <= point <= first + length for point in breaks):
            coefficients = _coefficients(accurate, first, length)
            if coefficients is not None:
                for start in range(low, high, CHUNK):
                    part = slice(start, min(start + CHUNK, high))
                    result[part] = _horner(coefficients, (ordered[part] - first).astype(float) * (2 / length) - 1)
                continue
        pending += [(first, length // 2), (first + length // 2, length // 2)]
    if (left := np.isnan(result)).any():
        result[left] = [to_float(ball) for ball in accurate(ordered[left])]
    return result[places]


def _coefficients(accurate: Callable[[Array], Array], first: int, length: int) -> list[float] | None:
    """Highest first, or None unless Horner's rule keeps the relative accuracy over the whole block."""
    with working_precision(FLOAT_PRECISION):
        rule = current_rule()
        if length < rule.shortest:
            return None
        samples = accurate(np.array(rule.positions(first, length), object))
        if all(0 < sample < _FAR_BELOW_FLOATS for sample in samples):
            return [TINY]
        least = min(sample.abs_lower() for sample in samples)
        fit = rule.fit(samples)
        coefficients = fit.polynomial.coeffs()
        spread = sum(map(abs, coefficients), arb(0))
        if not (fit.is_good(tolerance() * least) and spread < 32 * least and 1e-280 < least < 1e280):
            return None
        while abs(coefficients[-1]) < least * 1e-17:
            coefficients.pop()
        return [float(coefficient) for coefficient in reversed(coefficients)]


def _horner(coefficients: list[float], x: Array) -> Array:
    value = np.full(len(x), coefficients[0])
    for coefficient in coefficients[1:]:
        value *= x
        value += coefficient
    return value
