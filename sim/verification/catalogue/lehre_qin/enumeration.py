"""Tournaments on a few bits, by going through all strings. Nothing here uses the library's solvers."""

import functools
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy

from theory import LevelBound

Bits = tuple[int, ...]


def leading_ones(bits: Bits) -> int:
    return (*bits, 0).index(0)


def _win(first: Any, second: Any) -> Any:
    return sympy.Rational(int(first > second) + int(first >= second), 2)


def one_bit_duel(fitness: Callable[[Bits], int], x: Bits, y: Bits, q: Any) -> Any:
    """The chance that x wins a tournament against y under one-bit noise."""

    def readings(bits: Bits) -> list[tuple[int, Any]]:
        flipped = [(*bits[:k], 1 - bits[k], *bits[k + 1 :]) for k in range(len(bits))]
        return [(fitness(bits), 1 - q), *((fitness(other), q / len(bits)) for other in flipped)]

    return sum(a * b * _win(first, second) for (first, a), (second, b) in itertools.product(readings(x), readings(y)))


def dynamic_duels(x: Bits, y: Bits) -> list[Any]:
    """Whether x wins on BinVal, for each order of the bits."""
    orders = itertools.permutations(range(len(x)))
    return [_win([x[k] for k in order], [y[k] for k in order]) for order in orders]


def dynamic_bias(n: int) -> Any:
    # All orders are tried, so the ones of x may come first.
    better = [(1,) * ones + (0,) * (n - ones) for ones in range(n + 1)]
    pairs = itertools.product(better, itertools.product((0, 1), repeat=n))
    duels = (dynamic_duels(x, y) for x, y in pairs if sum(x) > sum(y))
    return min(sum(wins) / len(wins) for wins in duels) - sympy.S.Half


@functools.cache
def _duels(fitness: Callable[[Bits], int], n: int, q: Any) -> Any:
    strings = list(itertools.product((0, 1), repeat=n))
    return np.array([[float(one_bit_duel(fitness, x, y, q)) for y in strings] for x in strings])


def level_margins(
    bound: LevelBound, fitness: Callable[[Bits], int], n: int, q: Any, rate: float
) -> tuple[float, float]:
    """The least ratios of the true to the required chance of an upgrade, in conditions G1 and G2.

    It tries every population of three kinds of strings: a share γ above level j, γ0 - γ in level j or above, and any
    one string for the rest.
    """
    assert bound.h is not None
    assert bound.gamma0 is not None
    assert bound.delta is not None
    strings = np.array(list(itertools.product((0, 1), repeat=n)))
    level = np.array([fitness(tuple(bits)) for bits in strings])
    distance = (strings[:, None] != strings).sum(axis=2)
    mutants, single = rate**distance * (1 - rate) ** (n - distance), np.eye(2**n)
    first = second = np.inf
    for j, gamma in itertools.product(range(n), bound.gamma0 * np.array([0, 0.01, 0.5, 1])):
        above, inside = single[level > j][:, None, None], single[level >= j][:, None]
        shares = gamma * above + (bound.gamma0 - gamma) * inside + (1 - bound.gamma0) * single
        upgrade = (2 * shares * (shares @ _duels(fitness, n, q).T) @ mutants @ (level > j)).min()
        first = min(first, upgrade / (bound.gamma0 * bound.h[j]))
        if gamma:
            second = min(second, upgrade / ((1 + bound.delta) * gamma))
    return float(first), float(second)
