"""Closed forms for the few kinds of sums and products on which sympy is quick."""

import functools
from collections.abc import Callable
from typing import Any

import sympy
from flint import fmpq

from theory.formulas.pointwise import expression_at
from theory.sequences.growth import Undecided, eventual_form
from theory.sequences.landmarks import breaks
from theory.symbols import i

_MOST_DEGREE = 6
_LARGEST_NUMBER = 200


def is_small_rational_function(formula: sympy.Expr) -> bool:
    """A quotient of polynomials in i of low degree and with short numbers, so that sympy's work is bounded."""
    if sympy.count_ops(formula) > 30 or not formula.is_rational_function(i):
        return False
    powers = [power for power in formula.atoms(sympy.Pow) if power.has(i)]
    shifts = [number for term in formula.atoms(sympy.Add) for number in term.atoms(sympy.Rational)]
    return sum(abs(power.exp) for power in powers) <= _MOST_DEGREE and all(
        max(abs(number.p), number.q) <= _LARGEST_NUMBER for number in shifts
    )


@functools.lru_cache(maxsize=256)
def geometric_split(formula: sympy.Expr) -> tuple[sympy.Expr, sympy.Expr]:
    """x and g, such that the formula is x^i g."""
    ratio, rest = sympy.S.One, sympy.S.One
    for part in sympy.Mul.make_args(formula):
        base, power = part.as_base_exp()
        slope = power.diff(i) if power.is_polynomial(i) else i
        if base.is_number and slope.is_number and power.has(i):
            ratio, rest = ratio * base**slope, rest * base ** power.subs(i, 0)
        else:
            rest *= part
    return ratio, rest


@functools.lru_cache(maxsize=256)
def _candidate(formula: sympy.Expr) -> sympy.Expr | None:
    if not formula.has(i):
        return formula if formula == 0 else None
    if formula.has(sympy.Piecewise, sympy.Min, sympy.Max):
        return _with_early_exceptions(formula)
    if formula.is_Add and None not in (parts := [_candidate(term) for term in formula.args]):
        return sympy.Add(*parts)
    factor, varying = formula.as_independent(i, as_Add=False)
    base, power = varying.as_base_exp()
    if base == i and power.is_number:
        # Nearer to the pole, sympy's evalf loses digits.
        return factor * sympy.zeta(-power) if -100 < power <= sympy.Rational(-101, 100) else None
    ratio, rational = geometric_split(varying)
    if not is_small_rational_function(rational):
        return None
    if ratio == 1:
        total = sympy.summation(rational, (i, 1, sympy.oo)) if _has_rational_poles(rational) else None
        return None if total is None or total.has(sympy.Sum, sympy.oo, sympy.nan) else factor * total
    if not (rational.is_polynomial(i) and abs(ratio) < 1):
        return None
    # The sum of i^k x^i comes from that of i^(k - 1) x^i by x d/dx.
    x = sympy.Dummy()
    total, moment = sympy.S.Zero, x / (1 - x)
    for coefficient in reversed(sympy.Poly(rational, i).all_coeffs()):
        total, moment = total + coefficient * moment.subs(x, ratio), sympy.cancel(x * moment.diff(x))
    return factor * total


def _with_early_exceptions(formula: sympy.Expr) -> sympy.Expr | None:
    if (points := breaks(formula)) is None or (last := max(points, default=0) + 1) > _LARGEST_NUMBER:
        return None
    try:
        smooth = eventual_form(formula)
        early = [expression_at(formula - smooth, {i: fmpq(k)}) for k in range(1, last + 1)]
    except (Undecided, ValueError):
        return None
    return None if (total := _candidate(smooth)) is None else total + sum(early)


def _has_rational_poles(formula: sympy.Expr) -> bool:
    top, bottom = (sympy.Poly(part, i) for part in formula.together().as_numer_denom())
    return bottom.degree() >= top.degree() + 2 and all(part.degree() == 1 for part, _ in bottom.factor_list()[1])


def closed_total(formula: sympy.Expr, numerical_total: Callable[[], Any]) -> sympy.Expr | None:
    """The sum over i >= 1 of powers, rational functions and geometric series, if it matches the numerical one."""
    total = _candidate(formula)
    if total is None or not total.is_finite:
        return None
    return total if abs(complex(total.evalf(20)) - numerical_total()) <= 1e-12 * numerical_total() else None
