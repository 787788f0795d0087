"""Sums of a sequence over ranges that are far too long to add up, in balls."""

import bisect
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from flint import arb, arb_poly, ctx

from theory.arithmetic import working_precision
from theory.errors import OutOfReach
from theory.sequences.interpolation import Fit, check_precision, current_rule, per_precision, plus_or_minus, tolerance

Terms = Callable[[list[int]], Iterable[arb]]

MOST_EVALUATIONS = 2**18
_MOST_FITS = 2**13
_SHORT_BLOCK = 256


class _ShortBlock:
    def __init__(self, terms: list[arb]) -> None:
        self._terms = terms
        self._heads = list(itertools.accumulate(terms, initial=arb(0)))
        self._tails = list(itertools.accumulate(reversed(terms), initial=arb(0)))

    def between(self, start: int, stop: int) -> arb:
        if start == 0:
            return self._heads[stop]
        if stop == len(self._terms):
            return self._tails[stop - start]
        return sum(self._terms[start:stop], arb(0))


class BlockSums:
    """Sums over a binary tree of blocks, which is built as far as the questions need it.

    A long block on which a polynomial fits the terms is summed through that polynomial. Any other is halved,
    so kinks and fast decay are closed in on. A block that holds one of `breaks` is always halved, since samples
    may miss what happens there. With `breaks=None` no block is trusted, and every term is added.
    """

    def __init__(self, terms: Terms, breaks: Sequence[int] | None) -> None:
        self._terms, self._breaks = terms, breaks
        self._rule = current_rule()
        self._fits: dict[tuple[int, int], tuple[Fit, arb_poly]] = {}
        self._short: dict[int, _ShortBlock] = {}
        self._below_power = [arb(0)]
        self._evaluations = 0

    def between(self, start: int, stop: int, beside: arb | None = None) -> arb:
        """The sum over start <= k < stop, to the tolerance relative to itself plus `beside`."""
        self._evaluations = 0
        return self._between(start, stop, arb(0) if beside is None else beside)

    def before(self, stop: int) -> arb:
        """The sum over 1 <= k < stop."""
        self._evaluations = 0
        power = stop.bit_length() - 1
        if power > _MOST_FITS // 2 or (self._breaks is None and stop > MOST_EVALUATIONS):
            raise _too_long()
        while (known := len(self._below_power) - 1) < power:
            so_far = self._below_power[-1]
            self._below_power.append(so_far + self._between(1 << known, 2 << known, so_far))
        so_far = self._below_power[power]
        return so_far + self._between(1 << power, stop, so_far)

    def _between(self, start: int, stop: int, beside: arb) -> arb:
        total = arb(0)
        while start < stop:
            # Depth first and from the left, so that a block is judged against all that came before it.
            octave = 1 << (start.bit_length() - 1)
            pending = [(octave, octave)]
            while pending and start < stop:
                first, length = pending.pop()
                end = min(stop, first + length)
                if end <= start:
                    continue
                part = self._part(first, length, start, end, beside + total)
                if part is None:
                    pending += [(first + length // 2, length // 2), (first, length // 2)]
                else:
                    total, start = total + part, end
        return total

    def _part(self, first: int, length: int, start: int, stop: int, beside: arb) -> arb | None:
        if length <= _SHORT_BLOCK:
            if first not in self._short:
                self._short[first] = _ShortBlock(self._evaluated(list(range(first, first + length))))
            return self._short[first].between(start - first, stop - first)
        if not self._may_fit(first, length):
            return None
        fit, antidifference = self._fit(first, length)
        with working_precision(self._rule.precision):
            low, high = (arb(2 * (k - first) - length) / length for k in (start, stop))
            part = antidifference(high) - antidifference(low)
        if not fit.is_good(tolerance() * (abs(part) + abs(beside)) / (stop - start)):
            return None
        return part + fit.error * (stop - start)

    def _may_fit(self, first: int, length: int) -> bool:
        if self._breaks is None or length < self._rule.shortest:
            return False
        return bisect.bisect_left(self._breaks, first) == bisect.bisect_right(self._breaks, first + length)

    def _fit(self, first: int, length: int) -> tuple[Fit, arb_poly]:
        if (first, length) not in self._fits:
            if len(self._fits) == _MOST_FITS:
                self._fits.clear()
                raise _too_long()
            fit = self._rule.fit(self._evaluated(self._rule.positions(first, length)))
            self._fits[first, length] = fit, self._rule.antidifference(fit.polynomial, length)
        return self._fits[first, length]

    def _evaluated(self, positions: list[int]) -> list[arb]:
        self._evaluations += len(positions)
        if self._evaluations > MOST_EVALUATIONS:
            raise _too_long()
        return list(self._terms(positions))

    def quadrature(self, power: int, longest: int, negligible: arb) -> Iterator[tuple[int, arb]]:
        """Positions from 2^power to 2^(power + 1), with weights that stand for the terms of that octave.

        The sum of term(j) g(j) over the octave is that of weight times g(position), for any g that a polynomial
        fits on blocks of length `longest`. Terms keep their relative accuracy until a block sums to `negligible`.
        """
        self._evaluations = 0
        pending = [(1 << power, 1 << power)]
        while pending:
            first, length = pending.pop()
            if length <= _SHORT_BLOCK:
                every = list(range(first, first + length))
                yield from zip(every, self._evaluated(every), strict=True)
                continue
            if self._may_fit(first, length):
                positions = self._rule.positions(first, length)
                samples = self._evaluated(positions)
                fit, sizes = self._rule.fit(samples), [sample.abs_upper() for sample in samples]
                if max(sizes) * length <= negligible:
                    yield from ((end, plus_or_minus(max(sizes) * length)) for end in (first, first + length))
                    continue
                if length <= longest and fit.is_good(tolerance() * min(sizes)):
                    blur = 1 + plus_or_minus(self._rule.resolution)
                    weights = (
                        w * (x * blur + fit.error) for w, x in zip(self._rule.weights(length), samples, strict=True)
                    )
                    yield from zip(positions, weights, strict=True)
                    continue
            pending += [(first + length // 2, length // 2), (first, length // 2)]


def _too_long() -> OutOfReach:
    return OutOfReach(
        f"the sum needs more than {MOST_EVALUATIONS} terms evaluated, because the terms jump or fall very fast, "
        "or because the position or the number of digits is too large"
    )


def end_correction(term: Callable[[int], arb], start: int, allowed: arb) -> arb:
    """The sum of term(k) over k >= start, less the integral from `start`, by Gregory's formula.

    This is the sum of |G_(j+1)| (-1)^j times the j-th forward difference, with Gregory's coefficients G. For a
    completely monotone function the error is below the first difference left out, which goes into the radius.
    Differences are taken until one is below `allowed`, or no longer helps.
    """
    coefficients = _gregory_coefficients()
    total = arb(0)
    # Each difference costs a bit.
    with working_precision(ctx.prec + len(coefficients)):
        diagonal = [term(start)]
        for offset, coefficient in enumerate(coefficients, 1):
            if diagonal[-1].abs_upper() <= allowed or diagonal[-1].contains(0):
                break
            total += coefficient * diagonal[-1]
            diagonal = list(itertools.accumulate(diagonal, lambda new, old: old - new, initial=term(start + offset)))
    return total + plus_or_minus(diagonal[-1])


def geometric_sum(ratio: arb, factor: Callable[[int], arb]) -> arb | None:
    """The sum of ratio^k factor(k) over k >= 0 by Euler's transform, or None unless the factor is nearly flat."""
    step = ratio / (1 - ratio)
    diagonal = [factor(0)]
    total = previous = diagonal[0]
    for order in range(1, ctx.prec // 4):
        diagonal = list(itertools.accumulate(diagonal, lambda new, old: new - old, initial=factor(order)))
        term = diagonal[-1] * step**order
        if term.abs_upper() <= tolerance() * total:
            return (total + plus_or_minus(2 * term)) / (1 - ratio)
        if not 4 * abs(term) < abs(previous):
            break
        total, previous = total + term, term
    return None


def end_correction_start() -> int:
    """From here on, `end_correction` reaches the working precision on sequences that fall like a power."""
    return 4 * int(ctx.prec)


@per_precision
def _gregory_coefficients() -> list[arb]:
    """The series of -x/log(1 - x), negated and without its constant, by Newton's iteration."""
    check_precision()
    count = ctx.prec // 3
    with working_precision(2 * ctx.prec):
        series, inverse = arb_poly([1 / arb(k + 1) for k in range(count + 1)]), arb_poly([1])
        for _ in range(count.bit_length()):
            inverse = (inverse * (2 - (series * inverse).truncate(count + 1))).truncate(count + 1)
        return [-coefficient for coefficient in inverse.coeffs()[1:]]
