"""The chain on the number of ones, for fitness that depends on it alone and mutation blind to position."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from theory.arithmetic import FLOATS, Arithmetic, Array
from theory.arithmetic.floats import TINY
from theory.chains import Chain, elitist_chain
from theory.descriptions import KBits, OneBit, OnesProblem, Task
from theory.errors import check_limit
from theory.solvers.base import ChainSolver
from theory.solvers.flips import (
    flip_counts,
    is_finite_mixture,
    one_flip_chance,
    rate_mixture,
    underflow,
    with_zero_rule,
    zero_rule,
)

_MOST_CONVOLUTIONS = 8
_LEAST_TILT = 1e-25


def ones_at_start(arithmetic: Arithmetic, task: Task) -> Array:
    """The chances of 0..n ones."""
    if task.start is None:
        half = arithmetic.number(1) / 2
        return arithmetic.binomial(task.n, half, half)
    return arithmetic.array(np.arange(task.n + 1) == sum(task.start))


def _by_convolution(arithmetic: Arithmetic, task: Task, f: Any) -> Callable[[int], Array]:
    n = task.n
    mixture = list(zip(*(column[:, 0] for column in rate_mixture(arithmetic, task, f)), strict=True))

    def row(ones: int) -> Array:
        laws = [(weight, arithmetic.ones_after_flips(n - ones, ones, p, q)) for weight, p, q in mixture]
        chances: Any = laws[0][1] if len(laws) == 1 else sum(law * weight for weight, law in laws)
        if zero_rule(task) == "keep":
            return np.asarray(chances)
        _, p, q = mixture[0]
        gained, lost = arithmetic.binomial(n - ones, p, q), arithmetic.binomial(ones, p, q)
        swaps = slice(1, min(ones, n - ones) + 1)
        chances[ones] = (gained[swaps] * lost[swaps]).sum() + arithmetic.number(0)
        single = np.zeros(n + 3, int)
        single[ones], single[ones + 2] = ones, n - ones
        share = arithmetic.array(single[1:-1]) / n
        return np.asarray(with_zero_rule(arithmetic, task, chances, gained[0] * lost[0], chances.sum(), share))

    return row


def _by_counts(arithmetic: Arithmetic, task: Task, f: Any) -> Callable[[int], Array]:
    """Given k flips, a zeros and b ones flip with chance B(zeros, a) B(ones, b)/B(n, k), for binomials B at any rate.

    Floats take several rates, each for the k at which it keeps B(n, k) in range.
    """
    n = task.n
    counts = flip_counts(arithmetic, task, f)
    left = np.flatnonzero(~arithmetic.is_zero(counts))
    bands = []
    while len(left):
        p = q = arithmetic.number(1) / 2
        if arithmetic is FLOATS:
            # A binomial is about equally wide everywhere in this angle.
            angle = math.asin(math.sqrt(left[0] / n)) + 2.5 / math.sqrt(n)
            p = min(math.sin(min(angle, math.pi / 2)) ** 2, (left[-1] + 0.5) / (n + 1))
            q = 1 - p
        reference = arithmetic.binomial(n, p, q)
        taken = len(left)
        if arithmetic is FLOATS:
            taken = max(1, int(np.argmin(np.append(reference[left] > _LEAST_TILT, False))))
        band = slice(left[0], left[taken - 1] + 1)
        bands.append((p, q, band.start, counts[band] / reference[band]))
        left = left[taken:]

    def row(ones: int) -> Array:
        chances = arithmetic.full(n + 1, 0)
        for p, q, fewest, ratios in bands:
            gained, lost = (np.concatenate([pad, arithmetic.binomial(size, p, q), pad]) for size in (n - ones, ones))
            for parity in range(min(2, len(ratios))):
                # k + 2u flips lead to `result` ones if a + u zeros and b + u ones flip.
                k, weights = fewest + parity, ratios[parity::2]
                most = k + 2 * (len(weights) - 1)
                result = np.arange(max(ones - most, (ones + k) % 2), min(ones + most, n) + 1, 2)
                if len(result):
                    a, b = n + 1 + (k + result[0] - ones) // 2, n + 1 + (k - result[-1] + ones) // 2
                    rising = sliding_window_view(gained, len(weights))[a : a + len(result)]
                    falling = sliding_window_view(lost, len(weights))[b : b + len(result)][::-1]
                    chances[result] += np.einsum("ru,ru,u->r", rising, falling, weights)
        return chances

    pad = arithmetic.full(n + 1, 0)
    return row


def ones_after_mutation(arithmetic: Arithmetic, task: Task) -> tuple[Callable[[int, Any], Array], float]:
    """A function from a parent's ones and fitness to the chances of 0..n ones, and what underflow may drop."""
    n, mutation = task.n, task.mutation
    check_limit("n for the chain over the number of ones", n, arithmetic.limit(20_000, 2000, 300))
    few = is_finite_mixture(task) and (
        "f" in mutation.variables or len(rate_mixture(arithmetic, task, None)[0]) <= _MOST_CONVOLUTIONS
    )
    if not few and not isinstance(mutation, KBits | OneBit):
        check_limit("n for a mutation with many rates", n, arithmetic.limit(3000, 300, 60))
    build = _by_convolution if few else _by_counts
    at_fitness = functools.lru_cache(maxsize=1)(functools.partial(build, arithmetic, task))
    by_fitness = "f" in mutation.variables
    return lambda ones, f: at_fitness(f if by_fitness else None)(ones), underflow(task) if few else TINY / _LEAST_TILT


def _never_underflows(task: Task, fitness: Array) -> bool:
    """Whether every move that is possible has a chance within the range of floats."""
    if task.algorithm.offspring > 1 or not len(fitness):
        return False
    if isinstance(task.mutation, OneBit):
        chances = np.ravel(one_flip_chance(FLOATS, task, fitness))
        return bool(((chances == 0) | (chances > 1e-200)).all())
    return isinstance(task.mutation, KBits) and bool(task.mutation.counts(n=task.n, f=fitness).max() <= 40)


class OnesChainSolver(ChainSolver):
    method = "chain over the number of ones"

    def chain(self, arithmetic: Arithmetic) -> Chain:
        task = self.task
        assert isinstance(task.problem, OnesProblem)
        row, dropped = ones_after_mutation(arithmetic, task)
        fitness = task.problem.by_ones()

        def mutate(parents: Array, children: Array) -> Array:
            return np.array([row(ones, fitness[ones])[children] for ones in parents.tolist()])

        return elitist_chain(
            arithmetic,
            fitness=fitness,
            goal=task.goal,
            start=ones_at_start(arithmetic, task),
            offspring=task.algorithm.offspring,
            mutate=mutate,
            starts_anywhere=task.start is None,
            underflow=dropped,
            zeros_are_exact=arithmetic is FLOATS and _never_underflows(task, fitness[fitness < task.goal]),
        )
