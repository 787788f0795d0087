"""The user's own sequence, given by a formula in i."""

import functools
from typing import Any

import numpy as np
import sympy
from flint import arb, ctx, fmpz

from theory import symbols
from theory.arithmetic import BALLS, FLOATS, Arithmetic, Array, working_precision
from theory.descriptions.base import brief
from theory.errors import Imprecise, OutOfReach
from theory.formulas import Formula, as_formula, evaluate
from theory.sequences import growth, landmarks
from theory.sequences.closed_forms import closed_total
from theory.sequences.far_integral import integral_to_infinity
from theory.sequences.floats import CHUNK
from theory.sequences.interpolation import accuracy_bits, plus_or_minus, tolerance
from theory.sequences.scaling import WithTotal
from theory.sequences.summation import MOST_EVALUATIONS, end_correction, end_correction_start

_CHECKED_AT_ONCE = 8
_MOST_DOUBLINGS = 64


class RateSequence(WithTotal):
    """The sequence p_i = formula(i) for i = 1, 2, ..., scaled to sum to `total` if that is given.

    `is_summable` expands the formula for large i and applies Bertrand's test. Sums are refused when it is
    undecided, and for formulas with floor or ceil unless they fall exponentially.

    >>> RateSequence("1/((i + 1)*log(i + 1)**2)").sum()
    2.109742801236892
    >>> RateSequence("1/(i*log(i + 1))").sum(), RateSequence("1/i**2", total=1).formula
    (inf, 6/(pi**2*i**2))
    """

    expression: Formula
    total: Formula = None

    def __init__(self, formula: Formula = None, total: Formula = None, *, expression: Formula = None) -> None:
        self._set(expression=as_formula(expression if formula is None else formula, "formula"), total=total)
        if self.expression.has(symbols.n, symbols.f):
            raise ValueError(f"the formula of a sequence may hold i, but neither n nor f: {self.expression}")
        if others := sorted(map(str, self.expression.free_symbols - {symbols.i})):
            raise ValueError(f"the formula of a sequence is written in i alone, but it holds {others[0]}")
        with working_precision(128):
            self._plain_terms(BALLS, np.arange(1, _CHECKED_AT_ONCE + 1))
        self._check_total()

    @functools.cached_property
    def _summable(self) -> bool | None:
        return growth.is_summable(self.expression)

    def is_summable(self) -> bool | None:
        return self._summable

    def decided_summable(self) -> bool:
        summable = super().decided_summable()
        if (found := growth.expansion(self.expression)).terms and found.sign < 0:
            raise ValueError(f"the terms of a sequence must be at least 0, but {brief(self)} ends up below")
        return summable

    @property
    def breaks(self) -> tuple[int, ...] | None:
        return landmarks.breaks(self.expression)

    @property
    def decreasing_from(self) -> int | None:
        return landmarks.decreasing_from(self.expression)

    def complements(self, arithmetic: Arithmetic, *, n: Any, i: Any, f: Any) -> Array:
        if self.total is None:
            return evaluate(1 - self.expression, arithmetic, i=i)
        return super().complements(arithmetic, n=n, i=i, f=f)

    def _plain_formula(self) -> sympy.Expr:
        return self.expression

    def _plain_terms(self, arithmetic: Arithmetic, positions: Array) -> Array:
        if arithmetic is BALLS:
            terms = self._balls(positions)
        elif arithmetic is FLOATS:
            chunks = (positions[start : start + 8 * CHUNK] for start in range(0, len(positions), 8 * CHUNK))
            terms = np.concatenate([evaluate(self.expression, FLOATS, i=chunk) for chunk in chunks])
        else:
            terms = evaluate(self.expression, arithmetic, i=positions)
        if (negative := arithmetic.is_negative(terms)).any():
            raise ValueError(
                f"the terms of a sequence must be at least 0, but {brief(self.expression)} is negative at "
                f"i = {fmpz(int(positions[negative][0]))}"
            )
        return terms

    def _balls(self, positions: Array) -> Array:
        """With enough extra bits for what cancels in a formula such as log(1 + 1/i**2)."""
        wanted, extra = accuracy_bits() + 16, 16 + int(positions.max()).bit_length()
        for growth_factor in (1, 4, 16):
            try:
                with working_precision(ctx.prec + growth_factor * extra):
                    terms = evaluate(self.expression, BALLS, i=positions)
            except Imprecise:
                continue
            if all(term.rel_accuracy_bits() >= wanted for term in terms):
                return terms
        return evaluate(self.expression, BALLS, i=positions)

    def _plain_closed_total(self) -> sympy.Expr | None:
        return closed_total(self.expression, self.sum)

    def _plain_tail(self, start: int) -> arb:
        if (breaks := self.breaks) is None:
            return self._stepped_tail(start)
        try:
            smooth = growth.eventual_form(self.expression)
        except growth.Undecided:
            raise self._untrusted() from None

        def term(k: int) -> arb:
            return self._balls(np.array([k], object))[0]

        far = max(start, end_correction_start(), 2 * max(breaks, default=0) + 2)
        head = self.block_sums().between(start, far)
        for _ in range(_MOST_DOUBLINGS):
            size = head + term(far)
            correction = end_correction(term, far, tolerance() * size)
            if correction.rad() <= (4 * tolerance() * size).upper():
                return head + correction + integral_to_infinity(smooth, far, size)
            head += self.block_sums().between(far, 2 * far, head)
            far *= 2
        raise self._untrusted()

    def _stepped_tail(self, start: int) -> arb:
        """Term by term, which ends only if the terms fall exponentially."""
        bound = growth.expansion(self.expression).size
        switches = self.expression.has(sympy.Piecewise, sympy.Min, sympy.Max)
        if switches and not landmarks.is_stepped(self.expression):
            raise self._untrusted()
        # A long number in a condition may hold back a late change of course.
        settled = 4 << landmarks.constant_bits(self.expression) if switches else 0
        if bound is not None and not growth.margin(bound)[0][0]:
            raise self._untrusted()
        total, length = arb(0), end_correction_start()
        while length <= MOST_EVALUATIONS // 4:
            part = self.block_sums().between(start, start + length)
            total, start, length = total + part, start + length, 2 * length
            if start > settled and total > 0 and part < total * tolerance() ** 2:
                return total + plus_or_minus(total * tolerance())
        raise self._untrusted()

    def _untrusted(self) -> OutOfReach:
        return OutOfReach(
            f"{brief(self)} is summable, but it jumps too often or too late for its sum to be trusted; "
            "write it without floor, ceil or %, or use partial_sum(k)"
        )
