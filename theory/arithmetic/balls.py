"""flint's arb: a midpoint and a proved radius, with no limit on range. Use it inside `to_digits`."""

import math
from fractions import Fraction

import numpy as np
from flint import arb, arb_mat, arb_poly, ctx, fmpq, fmpz

from theory.arithmetic.base import Arithmetic, Array, flint_matmul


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

    def convolve(self, left: Array, right: Array) -> Array:
        coefficients = (arb_poly(left.tolist()) * arb_poly(right.tolist())).coeffs()
        result = self.full(len(left) + len(right) - 1, 0)
        result[: len(coefficients)] = np.fromiter(coefficients, object)
        return result

    def matmul(self, left: Array, right: Array) -> Array:
        return flint_matmul(arb_mat, left, right)


BALLS = Balls()
