"""A chain on the states 1, 2, ... that moves only downward, by a bounded step, until it falls below 1.

Its matrix is a band, so time and memory grow with the number of states and not with its square.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from theory.arithmetic import FLOATS, Arithmetic, Array, Scalar, pieces

_PIECE = 2048
_WIDEST_IN_BLOCKS = 48


@dataclass(frozen=True)
class Descent:
    arithmetic: Arithmetic
    width: int
    """The longest step."""
    steps: Callable[[slice], Array]
    """A new array, with a column for each of some states: row d - 1 holds the chance of moving down by d."""
    start: Array
    """The chance of starting in each state."""
    done: Scalar
    """The chance of starting at the goal."""

    def all_steps(self) -> Iterator[Array]:
        """The columns of `steps` for all states, a few at a time."""
        return map(self.steps, pieces(len(self.start), _PIECE))

    def moments(self, variance: bool) -> tuple[Scalar, Scalar, Array]:
        """E[T], Var[T] and E[T²] from each state; without `variance`, E[T] twice and E[T] from each state."""
        times, spreads = self._from_each_state(variance)
        mean = (self.start * times).sum()
        if not variance:
            return mean, mean, times
        spread = (self.start * (spreads + (times - mean) * (times - mean))).sum() + self.done * mean * mean
        return mean, spread, spreads + times * times

    def _from_each_state(self, variance: bool) -> tuple[Array, Array]:
        width, first = self.width, 0
        times, spreads = (self.arithmetic.full(width + len(self.start) * wanted, 0) for wanted in (True, variance))
        for shares in self.all_steps():
            waits = 1 / shares.sum(axis=0)
            shares *= waits
            span = slice(first, first + width + len(waits))
            times[span][width:] = self._totals(shares, waits, times[span][:width])
            if variance:
                # The wait is geometric, and independent of where the step lands.
                landings = sliding_window_view(times[span], len(waits))[width - 1 :: -1]
                deviations = landings - (shares * landings).sum(axis=0)
                costs = waits * (waits - 1) + (shares * deviations * deviations).sum(axis=0)
                spreads[span][width:] = self._totals(shares, costs, spreads[span][:width])
            first += len(waits)
        return times[width:], spreads[width:]

    def _totals(self, shares: Array, costs: Array, before: Array) -> Array:
        """x[s] = costs[s] + sum of shares[d - 1, s] x[s - d], after the earlier values `before`."""
        rows = shares[::-1].T
        if self.arithmetic is not FLOATS:
            return _one_by_one(rows, costs, before)
        # The shares sum to 1, so a constant can be taken out. That keeps rounding from adding up over 10^7 states.
        # Only the least value is safe to take, since a state that most runs skip may have a far greater one.
        solve = _in_blocks if len(costs) > 100 and self.width <= _WIDEST_IN_BLOCKS else _one_by_one
        return np.asarray(solve(rows, costs, before - before.min()) + before.min())


def _one_by_one(rows: Array, costs: Array, before: Array) -> Array:
    width, values = len(before), np.concatenate([before, costs])
    for s, row in enumerate(np.ascontiguousarray(rows)):
        values[width + s] += row.dot(values[s : s + width])
    return values[width:]


def _in_blocks(rows: Array, costs: Array, before: Array) -> Array:
    """The same in 2 sqrt(s) steps of Python. BLAS has this solve, but scipy takes longer to import than it saves.

    All blocks advance side by side, with each value as a linear form in the values before its block, and in 1.
    """
    count, width = rows.shape
    length = math.isqrt(count)
    blocks = -(-count // length)
    forms = np.zeros((blocks, width + length, width + 1))
    forms[:, :width] = np.eye(width, width + 1)
    for s in range(length):
        row, used = np.ascontiguousarray(rows[s::length]), forms[: -(-(count - s) // length)]
        np.matmul(row[:, None], used[:, s : s + width], out=used[:, width + s, None])
        used[:, width + s, width] += costs[s::length]
    entering = np.ones((blocks + 1, width + 1))
    entering[0, :width] = before
    for block in range(blocks):
        np.dot(forms[block, length:], entering[block], out=entering[block + 1, :width])
    return np.asarray(forms[:, width:] @ entering[:-1, :, None]).ravel()[:count]
