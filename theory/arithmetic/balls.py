"""flint's arb: a midpoint and a proved radius, with no limit on range. Use it inside `to_digits`."""

import math
from fractions import Fraction
from typing import Any

import numpy as np
from flint import arb, arb_mat, arb_poly, ctx, fmpq, fmpz

from theory.arithmetic.base import Arithmetic, Array, flint_matmul


def _power(base: arb, exponent: int) -> arb:
    """arb's own power of a ball that contains 0 is NaN."""
    result = base**exponent
    return arb(0, base.abs_upper() ** exponent) if result.is_nan() else result


_POWER = np.frompyfunc(_power, 2, 1)


def _first_terms(zeros: int, ones: int, p: arb, q: arb, count: int) -> list[arb]:
    """The first coefficients c_j of (q + px)^zeros (p + qx)^ones. Its differential equation gives

        (j + 1) c_(j+1) = ((zeros - j) p/q + (ones - j) q/p) c_j + (zeros + ones - j + 1) c_(j-1),

    in which nothing cancels as long as the first factor is positive.
    """
    factor, step = zeros * p / q + ones * q / p, p / q + q / p
    terms, before, current = [], arb(0), q**zeros * p**ones
    for j in range(count):
        terms.append(current)
        before, current = current, (factor * current + before * (zeros + ones - j + 1)) / (j + 1)
        factor -= step
    return terms


class Balls(Arithmetic):
    def limit(self, floats: float, digits: float, exact: float, order: int = 0) -> float:
        # Up to 1500 bits an operation costs little more than its call from Python.
        return math.floor(digits / max(1, ctx.prec / 1500) ** (1.6 / order)) if order else digits

    @property
    def log_epsilon(self) -> float:
        return float(-ctx.prec * math.log(2))

    def within(self, result: arb, error: arb) -> arb:
        return result + arb(0, arb(error).abs_upper())

    def number(self, value: int | fmpz | fmpq) -> arb:
        return arb(fmpq(value.numerator, value.denominator) if isinstance(value, Fraction) else value)

    def is_doubtful(self, difference: Array) -> Array:
        return np.asarray(~(difference > 0) & ~self.is_zero(difference))

    def none_of(self, p: Any, q: Any, trials: Any) -> Any:
        return _POWER(q, np.asarray(trials).astype(object))

    def convolve(self, left: Array, right: Array) -> Array:
        coefficients = (arb_poly(left.tolist()) * arb_poly(right.tolist())).coeffs()
        result = self.full(len(left) + len(right) - 1, 0)
        result[: len(coefficients)] = np.fromiter(coefficients, object)
        return result

    def ones_after_flips(self, zeros: int, ones: int, p: arb, q: arb) -> Array:
        """From both ends towards the middle, since flint multiplies slowly where sizes differ so much."""
        if not (p > 0 and q > 0):
            return super().ones_after_flips(zeros, ones, p, q)
        share = float(p * p / (p * p + q * q))
        middle = round(share * zeros + (1 - share) * ones)
        rising, falling = (
            _first_terms(zeros, ones, p, q, middle + 1),
            _first_terms(ones, zeros, p, q, zeros + ones - middle),
        )
        return np.fromiter(rising + falling[::-1], object)

    def matmul(self, left: Array, right: Array) -> Array:
        # Converting a thin matrix costs more than flint saves.
        is_thin = min(*left.shape, right.shape[1]) < 4
        return super().matmul(left, right) if is_thin else flint_matmul(arb_mat, left, right)


BALLS = Balls()
