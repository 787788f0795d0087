"""OneMax at any size, for blind mutations that rarely flip many bits.

Offspring with more than K flips are treated as failures. That changes a run only if it meets one, and K is
chosen so that the chance of this, times the longest expected time, is negligible beside the result.

With z zeros and m ones, a given set of k flips has chance W_k/n^k, so the chance to gain d is the sum over b
of C(z, d + b) C(m, b) W_(d+2b)/n^(d+2b). The states are then solved in the order z = 1, 2, ...
"""

import math
from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from theory import symbols
from theory.arithmetic import FLOATS, RATIONALS, Arithmetic, Array, Scalar
from theory.arithmetic.floats import TINY
from theory.chains.selection import level_factors
from theory.descriptions import KBits, OneBit, Task
from theory.errors import Imprecise, check_limit
from theory.solvers.flips import (
    fewest_flips,
    is_finite_mixture,
    one_flip_chance,
    rate_mixture,
    with_zero_rule,
)
from theory.solvers.ones_chain import OnesChainSolver, ones_at_start

_CHUNK = 2048
_WIDEST = 130
# The chance of meeting a dropped move is this far below the arithmetic's precision, as a logarithm.
_MARGIN = 8


class OneMaxSolver(OnesChainSolver):
    def moment(self, arithmetic: Arithmetic, variance: bool) -> Scalar:
        task = self.task
        if task.goal <= 0 or (arithmetic.is_exact and not _is_short_in_fractions(arithmetic, task)):
            return super().moment(arithmetic, variance)
        check_limit("n for the chain over the number of ones", task.n, 3e7)
        zeros = np.arange(task.n - math.ceil(task.goal) + 1, task.n + 1 - sum(task.start or ()))
        if not len(zeros):
            return arithmetic.number(0)
        check_limit("states of the chain over the number of ones", len(zeros), arithmetic.limit(3e7, 2e5, 2000))
        if task.start is None:
            check_limit("n for the chain over the number of ones", task.n, arithmetic.limit(3e7, 2e5, 2000))
        stuck = any((fewest_flips(task, task.n - part) >= 2 * part).any() for part in _chunks(zeros, 2**16))
        if stuck and task.start is None:
            return math.inf
        # The chance of meeting what is left out. A variance may be n times smaller than the squared mean.
        log_cut = arithmetic.log_epsilon - _MARGIN - variance * math.log(task.n)
        zeros = _likely_states(task, zeros, log_cut)
        width = None if stuck else _width(arithmetic, task, zeros, log_cut)
        if width is not None and (arithmetic is FLOATS or width**2 < 40 * task.n):
            try:
                return _Band(arithmetic, task, zeros, width).moment(variance, log_cut)
            except Imprecise:
                if arithmetic is not FLOATS or task.n > 20_000:
                    raise
        return super().moment(arithmetic, variance)


def _has_hard_band(task: Task) -> bool:
    """Whether the number of flips is bounded, so that nothing is cut."""
    return isinstance(task.mutation, OneBit | KBits)


def _is_short_in_fractions(arithmetic: Arithmetic, task: Task) -> bool:
    plain = not task.mutation.free_symbols - {symbols.n} and task.algorithm.offspring == 1
    return arithmetic is RATIONALS and _has_hard_band(task) and plain


def _likely_states(task: Task, zeros: Array, log_cut: float) -> Array:
    """Leave out the starts with far more zeros than ones, where rates by fitness are often large.

    There a flip of any number of bits gains with chance at least 1/6, which bounds the time spent, and
    Chernoff's bound compares the chance of such a start with that of the first state.
    """
    if task.start is not None or _has_hard_band(task) or not is_finite_mixture(task):
        return zeros
    mixtures = (rate_mixture(FLOATS, task, task.n - part) for part in _chunks(zeros, 2**16))
    least_flip = min((weights * p).sum(axis=0).min() for weights, p, _ in mixtures)
    if least_flip < 1e-300:
        return zeros
    log_chance = log_cut - 3 * math.log(12 * task.n) + 2 * math.log(least_flip)
    return zeros[: np.searchsorted(zeros, max(task.n / 2, zeros[0]) + math.sqrt(-log_chance * task.n / 2) + 1)]


def _chunks(values: Array, size: int) -> Iterator[Array]:
    return (values[first : first + size] for first in range(0, len(values), size))


def _width(arithmetic: Arithmetic, task: Task, zeros: Array, log_cut: float) -> int | None:
    """The least K that will do, or None if the mutation has no narrow band."""
    mutation, n = task.mutation, task.n
    widest = _WIDEST if arithmetic is FLOATS else 4 * _WIDEST
    if isinstance(mutation, OneBit):
        return 1
    if isinstance(mutation, KBits):
        most = int(mutation.counts(n=n, f=n - zeros).max())
        return most if most <= widest else None
    if not is_finite_mixture(task):
        return None
    if n <= 12:
        return int(n)
    allowed = log_cut - math.log(n * task.algorithm.offspring)
    width = 1
    for part in _chunks(zeros, 2**16) if "f" in mutation.variables else [zeros[:1]]:
        weights, p, q = rate_mixture(FLOATS, task, n - part)
        # More than K flips have chance at most (np)^(K+1)/(K+1)!, and progress at least p q^(n-1).
        with np.errstate(divide="ignore"):
            progress = np.log((weights * p * FLOATS.none_of(p, q, n - 1)).sum(axis=0))
            flips = np.log(n * p.max(axis=0))
        while width < n and ((width + 1) * flips - math.lgamma(width + 2) > allowed + progress).any():
            if (width := width + 1) > widest:
                return None
    return width


class _Band:
    def __init__(self, arithmetic: Arithmetic, task: Task, zeros: Array, width: int) -> None:
        self.arithmetic, self.task, self.zeros, self.width = arithmetic, task, zeros, width
        self.largest_weight = 1.0
        self.common_weights = None if "f" in task.mutation.variables else self._mask_weights(zeros[:1])

    def _mask_weights(self, zeros: Array) -> Array:
        """W_k for k = 1..K, in one column or one for each state."""
        arithmetic, task, n = self.arithmetic, self.task, self.task.n
        k = np.arange(1, self.width + 1)[:, None]
        if isinstance(task.mutation, OneBit):
            return one_flip_chance(arithmetic, task, n - zeros)[0].reshape(1, -1)
        if isinstance(task.mutation, KBits):
            chosen = task.mutation.counts(n=n, f=n - zeros) == k
            return np.where(chosen, 1 / self._scaled_choices(np.array([n]), self.width)[1:], arithmetic.full(1, 0))
        weights, p, q = rate_mixture(arithmetic, task, n - zeros)
        flips = np.cumprod(np.broadcast_to((n * p)[:, None], (len(p), self.width, p.shape[1])), axis=1)
        chances = (weights[:, None] * flips * arithmetic.none_of(p[:, None], q[:, None], n - k)).sum(axis=0)
        none, some = arithmetic.none_of(p[0], q[0], n), arithmetic.any_of(p[0], q[0], n)
        return np.asarray(
            with_zero_rule(arithmetic, task, chances, none, some, arithmetic.array(k[:, 0] == 1)[:, None])
        )

    def _scaled_choices(self, sizes: Array, most: int) -> Array:
        """C(size, a)/n^a for a = 0..most."""
        choices = self.arithmetic.full((most + 1, len(sizes)), 1)
        size = self.arithmetic.array(sizes)
        for a in range(most):
            choices[a + 1] = choices[a] * (size - a) / (self.task.n * (a + 1))
        return choices

    def _gains(self, zeros: Array) -> Array:
        """Row d - 1 holds the chance of gaining d, for each state."""
        arithmetic, width, offspring = self.arithmetic, self.width, self.task.algorithm.offspring
        weights = self._mask_weights(zeros) if self.common_weights is None else self.common_weights
        if arithmetic is FLOATS:
            self.largest_weight = max(self.largest_weight, weights.max())
        gained, lost = (
            self._scaled_choices(zeros, width),
            self._scaled_choices(self.task.n - zeros, (width - 1) // 2),
        )
        gains = gained[1:] * weights
        for b in range(1, len(lost)):
            part = gained[b + 1 : width - b + 1] * weights[2 * b :]
            part *= lost[b]
            gains[: len(part)] += part
        if offspring > 1:
            failure = 1 - gains.sum(axis=0)
            failure = np.maximum(failure, 0) if arithmetic is FLOATS else failure
            gains *= level_factors(arithmetic, offspring, np.vstack([gains[::-1], failure]).T)[0].T[::-1]
        return np.asarray(gains)

    def _solve(self, shares: Array, costs: Array, before: Array) -> Array:
        """x[s] = costs[s] + sum of shares[d - 1, s] x[s - d], after the K earlier values `before`."""
        width, count = shares.shape
        values = np.concatenate([before, costs])
        if self.arithmetic is not FLOATS or len(self.zeros) <= _CHUNK:
            for s, row in enumerate(np.ascontiguousarray(shares[::-1].T)):
                values[width + s] += row.dot(values[s : s + width])
            return values
        from scipy.linalg.blas import dtbsv

        # The shares sum to 1, so a constant can be taken out. That keeps rounding from adding up over 10^7 states.
        base = before[-1]
        values[:width] -= base
        band = np.zeros((width + count, width + 1))
        np.negative(shares[::-1].T, out=band[width:, :width])
        return np.asarray(dtbsv(width, band.T, values, trans=1, diag=1) + base)

    def moment(self, variance: bool, log_cut: float) -> Scalar:
        arithmetic, width, zeros = self.arithmetic, self.width, self.zeros
        times, spreads = (arithmetic.full(width + len(zeros) * wanted, 0) for wanted in (True, variance))
        for first in range(0, len(zeros), _CHUNK):
            gains = self._gains(zeros[first : first + _CHUNK])
            waits = 1 / gains.sum(axis=0)
            shares, span = gains * waits, slice(first, first + width + len(waits))
            times[span][width:] = self._solve(shares, waits, times[span][:width])[width:]
            if variance:
                # The wait is geometric, and independent of where the jump lands.
                landings = sliding_window_view(times[span], len(waits))[width - 1 :: -1]
                deviations = landings - (shares * landings).sum(axis=0)
                costs = waits * (waits - 1) + (shares * deviations * deviations).sum(axis=0)
                spreads[span][width:] = self._solve(shares, costs, spreads[span][:width])[width:]
        chances, done = self._start()
        times = times[width:]
        result = mean = (chances * times).sum()
        if variance:
            result = (chances * (spreads[width:] + (times - mean) * (times - mean))).sum() + done * mean**2
        if arithmetic.is_exact:
            return result
        if arithmetic is FLOATS and not times.max() * self.largest_weight < 1e280:
            raise Imprecise("the times are so long that moves below the range of floats matter")
        # A run that meets a dropped move goes on from an earlier state.
        worst = np.maximum.accumulate(spreads[width:] + times * times if variance else times)
        at_stake = 8 * (chances * worst).sum() + chances.sum() * (2 + worst[-1] / self.task.n**3)
        error = 0 if _has_hard_band(self.task) else at_stake * np.exp(arithmetic.number(math.ceil(log_cut)))
        if arithmetic is FLOATS:
            error += TINY * len(zeros) * worst[-1] + variance * 1e-15 * mean
        return arithmetic.within(result, error)

    def _start(self) -> tuple[Array, Scalar]:
        """The chance of starting in each state, and at the target."""
        arithmetic, zeros = self.arithmetic, self.zeros
        if self.task.start is None:
            start = ones_at_start(arithmetic, self.task)
            return start[zeros[0] : zeros[-1] + 1], start[: zeros[0]].sum()
        return arithmetic.array(zeros == zeros[-1]), arithmetic.number(0)
