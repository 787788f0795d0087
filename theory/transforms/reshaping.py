"""Scaling, sorting and tail-fattening (Doerr, Doerr and Kötzing, Lemmas 29 and 31 to 33)."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy
from flint import arb

from theory import symbols
from theory.arithmetic import BALLS, EXPRESSIONS, FLOATS, Arithmetic, Array, to_digits, working_precision
from theory.descriptions import BitFlip, OneBit, Table
from theory.descriptions.base import brief
from theory.descriptions.mutations import Mutation
from theory.descriptions.rates import RateLike
from theory.errors import Imprecise, OutOfReach, check_limit
from theory.formulas import Formula
from theory.sequences import Sequence
from theory.sequences.base import as_exact
from theory.sequences.floats import floats_from_balls
from theory.sequences.interpolation import accuracy_bits, per_precision
from theory.sequences.scaling import positive_number
from theory.transforms.derived import Derived
from theory.transforms.equivalence import to_bitflip, to_rls
from theory.transforms.forms import as_sequence, keeping_form, tails, transformed_table

_MOST_SORTED = 10**7
_MOST_PASSED = 2**17


def _check_summable(sequence: Sequence, purpose: str) -> None:
    if not sequence.decided_summable():
        raise ValueError(f"{purpose} needs a summable sequence, and {brief(sequence)} is not")


def scale_rates(rates: Any, factor: Formula = 1, *, total: Formula = None) -> Any:
    """The rates times `factor`, or times whatever makes them sum to `total`. See `Scaled` for the effect.

    >>> scale_rates([3, 2, 1], total=1 / 2), scale_rates("1/i**2", 1 / 2)
    ([1/4, 1/6, 1/12], 1/(2*i**2))
    """
    if total is not None and factor != 1:
        raise ValueError("give a factor or a total, not both")
    wanted = positive_number(factor, "factor") if total is None else positive_number(total, "total")

    def of_list(arithmetic: Arithmetic, values: Array) -> Array:
        if total is not None and arithmetic.is_zero(values).all():
            raise ValueError("rates that are all 0 cannot be scaled to a total")
        scaled = values * (as_exact(arithmetic, wanted) if arithmetic.is_exact else float(wanted))
        return np.asarray(scaled if total is None else scaled / tails(arithmetic, values)[:1])

    def scaled(mutation: Mutation) -> BitFlip | OneBit:
        if not isinstance(mutation, BitFlip | OneBit):
            raise ValueError(f"{brief(mutation)} has no rates to scale; convert it with to_rls or to_bitflip")
        rate = mutation.rate
        if isinstance(rate, Table):
            rate = transformed_table(rate, of_list)
        elif total is None:
            rate = rate * wanted
        else:
            rate = as_sequence(rate, "scaling to a total").scaled(total=wanted)
        return BitFlip(rate, mutation.zero) if isinstance(mutation, BitFlip) else OneBit(rate)

    return keeping_form(rates, OneBit, scaled)


def _on_one_bit_rates(rates: Any, transform: Callable[[RateLike], RateLike]) -> Any:
    def apply(mutation: Mutation) -> BitFlip | OneBit:
        if isinstance(mutation, OneBit):
            return OneBit(transform(mutation.rate))
        result: BitFlip = to_bitflip(OneBit(transform(to_rls(mutation).rate)))
        return result

    return keeping_form(rates, OneBit, apply)


def sort_rates(rates: Any) -> Any:
    """One-bit rates in falling order, which is no slower on LeadingOnes at any length.

    Any other mutation goes through `to_rls` and comes back through `to_bitflip`.

    >>> sort_rates([1 / 8, 1 / 2, 1 / 4])
    [1/2, 1/4, 1/8]
    """

    def sort(rate: RateLike) -> RateLike:
        if isinstance(rate, Table):
            if rate.free_symbols != {symbols.i}:
                raise ValueError(f"only numbers by position can be sorted, not {brief(rate)}")
            is_array = isinstance(rate.entries, np.ndarray) and len(rate) > 1000
            return Table(np.sort(rate.entries)[::-1] if is_array else sorted(rate.exact(), reverse=True))
        sequence = as_sequence(rate, "sorting")
        return rate if sequence.decreasing_from == 1 else Sorted(sequence)

    return _on_one_bit_rates(rates, sort)


def fatten_tail(rates: Any) -> Any:
    """One-bit rates with the same total, each at most the sum of the later ones, and at most twice as slow.

    In one pass from the left, a rate above the sum of the later ones hands half of itself to the next. The last
    entry of a list keeps what it gets. Any other mutation goes through `to_rls` and comes back through
    `to_bitflip`: bit-flip rates with the total c < 1 then have a total of at most c/(1 - c).

    >>> fatten_tail("4**-i").exact_terms(4)
    [1/8, 3/32, 7/128, 15/512]
    """

    def of_list(arithmetic: Arithmetic, values: Array) -> Array:
        kept, carried = _pass(arithmetic, values[:-1], tails(arithmetic, values)[1:])
        return np.concatenate([kept, values[-1:] + carried[-1:]])

    def fatten(rate: RateLike) -> RateLike:
        if not isinstance(rate, Table):
            return Fattened(as_sequence(rate, "fattening the tail"))
        if rate.free_symbols != {symbols.i}:
            raise ValueError(f"only numbers by position can be compared with their tail, not {brief(rate)}")
        return transformed_table(rate, of_list)

    return _on_one_bit_rates(rates, fatten)


def _pass(arithmetic: Arithmetic, terms: Array, later: Array) -> tuple[Array, Array]:
    """The new terms, and what is carried into each position and past the last.

    Rounded numbers that cannot be told apart count as a tie, as they truly are for 2^-i.
    """
    if arithmetic is BALLS and min(ball.rel_accuracy_bits() for ball in (*terms, *later)) < accuracy_bits() - 24:
        raise Imprecise("a term cannot be compared with its tail")
    bounds = later * (1 + 1e-14) if arithmetic is FLOATS else later
    kept, carried = terms.copy(), arithmetic.full(len(terms) + 1, 0)
    for k in range(len(terms)):
        kept[k] += carried[k]
        if arithmetic.is_negative(bounds[k : k + 1] - kept[k])[0] if arithmetic.is_exact else kept[k] > bounds[k]:
            kept[k] = carried[k + 1] = kept[k] / 2
    return kept, carried


class Fattened(Derived):
    """What `fatten_tail` makes of a summable sequence."""

    def _check(self) -> None:
        _check_summable(self.sequence, "fattening the tail")

    def is_summable(self) -> bool:
        return True

    @functools.cached_property
    def _untouched_from(self) -> int | None:
        """A position from which nothing is handed on, or None if the terms fall too fast for that."""
        source = self.sequence
        if source.breaks is None:
            return None
        # Terms that never fall by more than half are at most their tails. Past the breaks that ratio changes
        # slowly, so samples in each octave speak for the rest.
        reach = max(256, 2 * max(source.breaks, default=0).bit_length())
        samples = {1 << power for power in (*range(24), *range(24, reach, 16))}
        positions = np.array(sorted(samples | {k + shift for k in source.breaks for shift in (0, 1)}), object)
        with working_precision(128):
            here, after = (source.terms_in(BALLS, positions + shift) for shift in (0, 1))
            steep = positions[BALLS.is_negative(2 * after - here) | BALLS.is_zero(after) & ~BALLS.is_zero(here)]
        if (length := 64 + 2 * int(steep.max(initial=0))) > _MOST_PASSED // 2:
            return None
        carried = to_digits(lambda: _passed(self, length)[1], 15)
        last = max((k for k, carry in enumerate(carried) if not carry.is_zero()), default=-1)
        return None if last == length else last + 2

    @property
    def breaks(self) -> tuple[int, ...] | None:
        start = self._untouched_from
        if start is None or self.sequence.breaks is None:
            return None
        return tuple(sorted({*range(1, start, 256), start, *self.sequence.breaks}))

    @property
    def decreasing_from(self) -> int | None:
        starts = self._untouched_from, self.sequence.decreasing_from
        return None if starts[0] is None or starts[1] is None else max(starts[0], starts[1])

    @property
    def formula(self) -> sympy.Expr:
        if (start := self._untouched_from) is None or start > 20:
            raise OutOfReach(f"{brief(self)} is defined by a recurrence and has no formula; use exact_terms(n)")
        changed = [(term, symbols.i <= k) for k, term in enumerate(self.exact_terms(start - 1), 1)]
        return sympy.Piecewise(*changed, (self.sequence.formula, True))

    def _closed_total(self) -> sympy.Expr:
        return self.sequence.exact_sum()

    def _changed(self, arithmetic: Arithmetic, positions: Array, column: int) -> Array:
        """The source's terms (column 0) or tails (column 1), with the pass worked in."""
        start = self._untouched_from
        early = np.ones(len(positions), bool) if start is None else np.asarray(positions < start, bool)
        last = int(positions[early].max(initial=0))
        check_limit(
            "positions in the pass that fattens a tail", last, arithmetic.limit(_MOST_PASSED, _MOST_PASSED, 1000)
        )
        values = (self.sequence.tails_in if column else self.sequence.terms_in)(arithmetic, positions)
        if not last:
            return values
        if arithmetic is FLOATS:
            changed = floats_from_balls(lambda at: self._picked(at, column), positions[early], None)
        elif arithmetic is BALLS:
            changed = self._picked(positions[early], column)
        else:
            passed = _pass_over(EXPRESSIONS, self.sequence, last)[column][positions[early].astype(np.int64) - 1]
            changed = np.fromiter(map(arithmetic.expression, passed), object)
        values = np.array(values)
        values[early] = changed + values[early] if column else changed
        return values

    def _picked(self, positions: Array, column: int) -> Array:
        passed = _passed(self, max(64, 1 << (int(positions.max()) - 1).bit_length()))
        return np.asarray(passed[column][positions.astype(np.int64) - 1])

    def terms_in(self, arithmetic: Arithmetic, positions: Array) -> Array:
        return self._changed(arithmetic, positions, 0)

    def tails_in(self, arithmetic: Arithmetic, positions: Array) -> Array:
        return self._changed(arithmetic, positions, 1)

    def _tail(self, start: int) -> arb:
        return self.tails_in(BALLS, np.array([start], object))[0]


def _pass_over(arithmetic: Arithmetic, source: Sequence, length: int) -> tuple[Array, Array]:
    positions = np.arange(1, length + 1)
    terms, later = source.terms_in(arithmetic, positions), source.tails_in(arithmetic, positions + 1)
    return _pass(arithmetic, terms, later)


@per_precision
def _passed(fattened: Fattened, length: int) -> tuple[Array, Array]:
    return _pass_over(BALLS, fattened.sequence, length)


class Sorted(Derived):
    """What `sort_rates` makes of a summable sequence: its terms, largest first."""

    def _check(self) -> None:
        _check_summable(self.sequence, "sorting")

    def is_summable(self) -> bool:
        return True

    @property
    def decreasing_from(self) -> int:
        return 1

    @functools.cached_property
    def _untouched_from(self) -> int | None:
        """A position from which the terms fall, and are at most all earlier ones."""
        source, start = self.sequence, self.sequence.decreasing_from
        if start is None or start > _MOST_SORTED:
            return None
        least = source.terms(start).min()
        while source.at([start])[0] > least:
            if (start := 2 * start) > _MOST_SORTED:
                return None
        return start + 1

    @property
    def breaks(self) -> tuple[int, ...] | None:
        start = self._untouched_from
        if start is None or self.sequence.breaks is None:
            return None
        return tuple(sorted({*range(1, start, 256), start, *self.sequence.breaks}))

    @property
    def formula(self) -> sympy.Expr:
        raise OutOfReach(f"{brief(self)} is a rearrangement and has no formula; use exact_terms(n)")

    def _closed_total(self) -> sympy.Expr:
        return self.sequence.exact_sum()

    def _origins(self, positions: Array) -> Array:
        """Where the terms at these positions stand in the source."""
        start = self._untouched_from
        early = np.ones(len(positions), bool) if start is None else np.asarray(positions < start, bool)
        origins = positions.copy()
        if early.any():
            count = int(positions[early].max()) if start is None else start - 1
            origins[early] = _order(self.sequence, count, start is not None)[positions[early].astype(np.int64) - 1]
        return origins

    def terms_in(self, arithmetic: Arithmetic, positions: Array) -> Array:
        return self.sequence.terms_in(arithmetic, self._origins(positions))

    def _tail(self, start: int) -> arb:
        untouched = self._untouched_from
        if untouched is None:
            return self.sequence.total_ball() - self._sum_before(start)
        return self.block_sums().between(start, untouched) + self.sequence._tail(max(start, untouched))


@functools.lru_cache(maxsize=8)
def _order(source: Sequence, count: int, is_closed: bool) -> Array:
    """The positions of the largest terms. Unless the first `count` are known to be those, look until they are."""
    searched = count
    while True:
        check_limit("terms that are searched for the largest", searched, _MOST_SORTED)
        terms = source.terms(searched)
        order = np.argsort(-terms, kind="stable")[:count]
        if 0 < terms[order[-1]] < 1e-300 and not is_closed:
            raise OutOfReach(f"{brief(source)} cannot be sorted below the range of floats; ask for fewer terms")
        falls = source.decreasing_from is not None and source.decreasing_from <= searched
        if is_closed or (terms[-1] if falls else float(source.tail(searched + 1, 15))) <= terms[order[-1]]:
            return order + 1
        searched *= 2
