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


class Balls(Arithmetic):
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

    def matmul(self, left: Array, right: Array) -> Array:
        return flint_matmul(arb_mat, left, right)


BALLS = Balls()
