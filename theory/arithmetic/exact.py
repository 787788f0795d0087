"""Exact numbers: flint's fractions, and sympy expressions left as they are built."""

from typing import Any

import numpy as np
import sympy
from flint import fmpq, fmpq_mat, fmpq_poly, fmpz

from theory.arithmetic.base import Arithmetic, Array, flint_matmul


class NotRational(Exception):
    """A value is irrational or holds a symbol. Callers retry in a symbolic arithmetic."""


class LongRational(sympy.Rational):
    """A fraction that prints although it is past Python's limit of 4300 digits for `str`."""

    __slots__ = ()

    def _sympystr(self, printer: object) -> str:
        return f"{fmpz(self.p)}/{fmpz(self.q)}" if self.q != 1 else str(fmpz(self.p))

    def _latex(self, printer: object) -> str:
        return rf"\frac{{{fmpz(self.p)}}}{{{fmpz(self.q)}}}"

    def __hash__(self) -> int:
        return hash(sympy.Rational(self.p, self.q))


def rational_to_sympy(value: int | fmpz | fmpq) -> sympy.Rational:
    top, bottom = int(value.numerator), int(value.denominator)
    if max(top.bit_length(), bottom.bit_length()) < 14_000:
        return sympy.Rational(top, bottom)
    long = sympy.Expr.__new__(LongRational)
    long.p, long.q = top, bottom
    return long


class Rationals(Arithmetic):
    is_exact = True

    def number(self, value: int | fmpz | fmpq) -> fmpq:
        return fmpq(value.numerator, value.denominator)

    def expression(self, value: sympy.Expr) -> fmpq:
        if not value.is_Rational:
            raise NotRational
        return fmpq(value.p, value.q)

    def to_sympy(self, value: fmpq) -> sympy.Rational:
        return rational_to_sympy(value)

    def total(self, values: Array) -> fmpq:
        # Fractions of like size add much faster.
        half = len(values) // 2
        return self.total(values[:half]) + self.total(values[half:]) if half else super().total(values)

    def row_sums(self, matrix: Array) -> Array:
        # A polynomial holds one denominator, which saves a gcd for each term.
        return np.fromiter((fmpq_poly(row)(1) for row in matrix.tolist()), object)

    def ones_after_flips(self, zeros: int, ones: int, p: fmpq, q: fmpq) -> Array:
        product = fmpq_poly([q, p]) ** zeros * fmpq_poly([p, q]) ** ones
        return np.fromiter((product[k] for k in range(zeros + ones + 1)), object)

    def matmul(self, left: Array, right: Array) -> Array:
        return flint_matmul(fmpq_mat, left, right) if left.size and right.size else super().matmul(left, right)


class Expressions(Arithmetic):
    """Nothing is expanded or cancelled, which suits sums of products and not elimination."""

    is_exact = True

    def number(self, value: int | fmpz | fmpq) -> sympy.Expr:
        return rational_to_sympy(value)

    def expression(self, value: sympy.Expr) -> sympy.Expr:
        return value

    to_sympy = expression

    def is_negative(self, values: Array) -> Array:
        return np.asarray(np.frompyfunc(lambda value: bool(value.is_negative), 1, 1)(values), bool)

    def total(self, values: Array) -> sympy.Expr:
        return sympy.Add(*values)

    def any_at_all(self, p: Array, q: Array) -> Any:
        return 1 - sympy.Mul(*q)


RATIONALS = Rationals()
EXPRESSIONS = Expressions()
