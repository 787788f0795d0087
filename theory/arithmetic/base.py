"""What a recurrence may ask of its numbers, beyond + - * / on numpy arrays.

A probability travels with its complement, as (p, q = 1 - p), because in rounded arithmetic neither can be
recovered from the other at both ends of [0, 1].
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

import numpy as np
from flint import fmpq, fmpz
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Scalar: TypeAlias = Any


class Arithmetic(ABC):
    """The defaults suit numbers held in object arrays, with no rounding or with tracked rounding."""

    dtype: type = object
    is_exact = False

    def limit(self, floats: float, digits: float, exact: float, order: int = 0) -> float:
        """Which of three limits on a size applies. Many digits lower it, if work grows as size^order."""
        return exact if self.is_exact else digits if self.dtype is object else floats

    @property
    def log_epsilon(self) -> float:
        """The natural logarithm of the relative error that may be neglected."""
        return -math.inf

    def vouched(self, result: Any) -> Any:
        """The result, unless it has overflowed, which raises `Imprecise`."""
        return result

    def within(self, result: Scalar, error: Scalar) -> Scalar:
        """A result that is known to be off by at most `error`, beyond rounding."""
        return result

    @abstractmethod
    def number(self, value: int | fmpz | fmpq) -> Scalar:
        """An integer or a fraction as a number of this system."""

    def expression(self, value: Any) -> Scalar:
        """A sympy expression as a number of this system. Only exact systems have this."""
        raise NotImplementedError

    def to_sympy(self, value: Scalar) -> Any:
        """The way back from `expression`."""
        raise NotImplementedError

    def array(self, values: Iterable[int | fmpz | fmpq]) -> Array:
        listed = (values + 0).tolist() if isinstance(values, np.ndarray) else values
        return np.fromiter(map(self.number, listed), self.dtype)

    def full(self, shape: int | tuple[int, ...], value: int) -> Array:
        return np.full(shape, self.number(value), self.dtype)

    def is_zero(self, values: Array) -> Array:
        return np.asarray(values == self.number(0), bool)

    def is_negative(self, values: Array) -> Array:
        """True only where it is certain."""
        return np.asarray(values < 0, bool)

    def is_doubtful(self, difference: Array) -> Array:
        """Where a result of 1 - p has lost too much to cancellation."""
        return np.zeros(difference.shape, bool)

    def none_of(self, p: Any, q: Any, trials: Any) -> Any:
        """q^trials, with 0^0 = 1."""
        return np.power(q, np.asarray(trials).astype(object))

    def any_of(self, p: Any, q: Any, trials: Any) -> Any:
        """1 - q^trials."""
        return 1 - self.none_of(p, q, trials)

    def none_so_far(self, p: Array, q: Array) -> Array:
        """The products q[0]...q[k-1] for k = 0..len(q)."""
        return np.cumprod(np.concatenate([self.full(1, 1), q]))

    def any_at_all(self, p: Array, q: Array) -> Scalar:
        """1 - q[0]q[1]..., summed by the first success so that nothing cancels."""
        return (p * self.none_so_far(p, q)[:-1]).sum()

    def total(self, values: Array) -> Scalar:
        return values.sum() + self.number(0)

    def row_sums(self, matrix: Array) -> Array:
        return np.asarray(matrix.sum(axis=1) + self.number(0))

    def running_sum(self, values: Array) -> Array:
        return np.cumsum(values)

    def binomial(self, trials: int, p: Scalar, q: Scalar) -> Array:
        """The probabilities of 0..trials successes."""
        counts = np.arange(1, trials + 1).astype(object)
        rising = np.cumprod(np.concatenate([self.full(1, 1), np.full(trials, p) * counts[::-1] / counts]))
        falling = np.cumprod(np.concatenate([self.full(1, 1), np.full(trials, q)]))
        return np.asarray(rising * falling[::-1])

    def mixed_binomial(self, trials: int, weights: Array, p: Array, q: Array) -> Array:
        """The same if the chance of success is p[k] with probability weights[k]."""
        laws = (self.binomial(trials, p[k], q[k]) * weight for k, weight in enumerate(weights))
        return np.asarray(sum(laws, self.full(trials + 1, 0)))

    def convolve(self, left: Array, right: Array) -> Array:
        return np.convolve(left, right)

    def ones_after_flips(self, zeros: int, ones: int, p: Scalar, q: Scalar) -> Array:
        """The coefficients of (q + px)^zeros (p + qx)^ones."""
        return self.convolve(self.binomial(zeros, p, q), self.binomial(ones, q, p))

    def matmul(self, left: Array, right: Array) -> Array:
        """The product of two matrices."""
        return np.asarray(left @ right)


def pieces(count: int, size: int = 2**16) -> Iterator[slice]:
    """0..count - 1 in runs that fit the cache. Fresh memory for a long array costs more than the arithmetic on it."""
    return (slice(first, min(first + size, count)) for first in range(0, count, size))


def flint_matmul(matrix_type: Any, left: Array, right: Array) -> Array:
    product = matrix_type(left.tolist()) * matrix_type(right.tolist())
    return np.fromiter(product.entries(), object).reshape(len(left), -1)
