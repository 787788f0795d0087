"""A smooth function on a block, replaced by a polynomial that can be summed and integrated exactly.

The nodes are Chebyshev's, ends included, moved to a grid so that they are whole numbers in every block whose
length is a large enough power of two. The error is estimated from the last two Chebyshev coefficients.
"""

import functools
import math
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple, TypeVar, cast

from flint import arb, arb_mat, arb_poly, ctx

from theory.arithmetic import working_precision
from theory.errors import check_limit

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_NODES = 128
_MOST_BITS = 8000
# A singularity at 0 leaves a block from x to 2x this many bits for each node.
_BITS_PER_NODE = 2.5
_LEBESGUE_BOUND = 8


def per_precision(function: Function) -> Function:
    """Cache a function of hashable arguments, apart for each working precision."""
    cached = functools.lru_cache(maxsize=256)(lambda _, *arguments: function(*arguments))
    return cast(Function, functools.wraps(function)(lambda *arguments: cached(ctx.prec, *arguments)))


# A working precision at which sums are good enough for floats, with few nodes.
FLOAT_PRECISION = 88


def accuracy_bits() -> int:
    """What truncated sums aim at. It leaves room for rounding within the working precision."""
    return int(max(ctx.prec - 32, 48))


def check_precision() -> None:
    """An answer that is 0 by cancellation asks for ever more bits, and a sum's cost grows with their cube."""
    check_limit("bits of precision in the sum of a sequence", ctx.prec, _MOST_BITS)


def tolerance() -> arb:
    return arb((1, -accuracy_bits()))


def plus_or_minus(size: arb) -> arb:
    return arb(0, size.abs_upper())


class Fit(NamedTuple):
    """A polynomial on [-1, 1]. `misfit` shrinks with the block; `noise` comes from the samples and does not."""

    polynomial: arb_poly
    misfit: arb
    noise: arb

    def is_good(self, allowed: arb) -> bool:
        return bool(self.misfit <= allowed.mid() + self.noise)

    @property
    def error(self) -> arb:
        return plus_or_minus(self.misfit + self.noise)


class Rule:
    def __init__(self) -> None:
        check_precision()
        self.size = size = min(int(accuracy_bits() / _BITS_PER_NODE) + 8, _MOST_NODES)
        # The relative error of a fit from x to 2x, for a function that is tame right of 0.
        self.resolution = arb((1, -int(_BITS_PER_NODE * (size - 6))))
        self.shortest = 1 << math.ceil(math.log2(size**2 / 2.4))
        self._offsets = [round(self.shortest * math.sin(math.pi * k / (2 * size - 2)) ** 2) for k in range(size)]
        # Powers of x are an ill-conditioned basis, which extra bits make up for.
        self.precision = ctx.prec + 2 * size
        with working_precision(self.precision + 4 * size):
            self.nodes = [arb(2 * offset) / self.shortest - 1 for offset in self._offsets]
            vanishing = arb_poly.from_roots(self.nodes)
            lagrange = [vanishing // arb_poly([-node, 1]) for node in self.nodes]
            rows = [(basis * (1 / basis(node))).coeffs() for basis, node in zip(lagrange, self.nodes, strict=True)]
            self._basis = arb_mat(rows).mid()
            self._bernoulli = [arb.bernoulli(k) / arb.fac_ui(k) for k in range(size + 2)]

    def positions(self, start: int, length: int) -> list[int]:
        stretch = length // self.shortest
        return [start + offset * stretch for offset in self._offsets]

    def fit(self, samples: Iterable[arb]) -> Fit:
        samples = list(samples)
        noise = _LEBESGUE_BOUND * max(sample.rad() for sample in samples)
        with working_precision(self.precision):
            coefficients = (arb_mat([[sample.mid() for sample in samples]]) * self._basis).entries()
        last_two = (coefficients[-1].abs_upper() + 2 * coefficients[-2].abs_upper()) * arb((1, 2 - self.size))
        return Fit(arb_poly(coefficients), (4 * last_two).upper(), noise)

    def antidifference(self, polynomial: arb_poly, length: int) -> arb_poly:
        """Q with Q(x + 2/length) - Q(x) = polynomial(x), by Euler-Maclaurin, which ends on a polynomial."""
        gain = length.bit_length() - 2 * self.size.bit_length()
        orders = self.size if gain < 1 else min(self.size, self.precision // gain + 1)
        with working_precision(self.precision):
            step = arb(2) / length
            result = polynomial.integral() * (1 / step) - polynomial * 0.5
            derivative = polynomial.derivative() * step
            for order in range(2, orders + 1, 2):
                result += derivative * self._bernoulli[order]
                derivative = derivative.derivative().derivative() * (step * step)
            return result

    def weights(self, length: int) -> list[arb]:
        """The sum over a block is the sum of these times the values at `positions`."""
        return [weight * length for weight in _unit_weights(self, min(length, 1 << ctx.prec))]


@functools.lru_cache(maxsize=1024)
def _unit_weights(rule: Rule, length: int) -> list[arb]:
    with working_precision(rule.precision):
        # The points -1, -1 + h, ..., 1 - h have the moments that Euler-Maclaurin gives in closed form.
        step = arb(2) / length
        factors = [rule._bernoulli[j] * step**j for j in range(rule.size + 1)]
        moments = [
            sum(factors[j] * math.perm(k + 1, j) for j in range(0, k + 1, 2)) / (k + 1) if k % 2 == 0 else -step / 2
            for k in range(rule.size)
        ]
        return list((rule._basis * arb_mat([[moment] for moment in moments])).entries())


@per_precision
def current_rule() -> Rule:
    return Rule()
