"""Raise arb's precision until a result has the digits asked for, and hand it over as a float or an mpf."""

import math
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import mpmath
import numpy as np
from flint import arb, ctx

from theory.arithmetic.floats import TINY
from theory.errors import Imprecise

Result = TypeVar("Result")

MOST_DIGITS = 100_000
_MOST_EXTRA_BITS = 2**14
# flint keeps one precision for the whole process.
_PRECISION_LOCK = threading.RLock()
if hasattr(os, "register_at_fork"):
    # A child must not inherit the lock, or the precision, from a thread that it does not have.
    os.register_at_fork(
        before=_PRECISION_LOCK.acquire, after_in_parent=_PRECISION_LOCK.release, after_in_child=_PRECISION_LOCK.release
    )


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    with _PRECISION_LOCK, ctx.workprec(bits):
        yield


def to_digits(compute: Callable[[], Result], digits: int) -> Result:
    """Call `compute`, which returns a ball or a sequence or array of them, until each has `digits` digits."""
    wanted = math.ceil((digits + 2) * math.log2(10))
    extra = 64
    reason = "the result cannot be told from zero"
    while extra <= _MOST_EXTRA_BITS:
        try:
            with working_precision(wanted + extra):
                result = compute()
            # inf - inf is a NaN that counts as exact, so `is_exact` will not do.
            if all(ball.rel_accuracy_bits() >= wanted for ball in np.array(result, object).flat):
                return result
        except Imprecise as error:
            reason = str(error)
        extra *= 4
    raise Imprecise(f"{digits} digits were not reached with {wanted + _MOST_EXTRA_BITS} bits: {reason}")


def to_float(ball: arb) -> float:
    """The nearest float. Zero only for zero, and infinite past the range."""
    return float(ball) or (TINY if ball > 0 else -TINY if ball < 0 else 0.0)


def chances_via_balls(compute: Callable[[], Any]) -> Any:
    """Floats for probabilities that cancel in floats. They are right down to the least float, and 0 below it."""
    with working_precision(1400):
        return np.maximum(np.array(compute(), object).astype(float), 0)


class Digits(mpmath.mpf):
    """An mpf that shows the digits it was computed to, whatever mpmath's own precision is."""

    digits: int

    def __str__(self) -> str:
        return str(mpmath.libmp.to_str(self._mpf_, self.digits))

    __repr__ = __str__

    def __reduce__(self) -> tuple[Any, ...]:
        return _make_digits, (tuple(map(int, self._mpf_)), self.digits)


def _make_digits(raw: tuple[int, ...], digits: int) -> Digits:
    number = Digits(0)
    number._mpf_, number.digits = raw, digits
    return number


def to_mpf(ball: Any, digits: int) -> Any:
    """An mpf for a ball, and an array of them for an array."""
    if isinstance(ball, np.ndarray):
        return np.frompyfunc(to_mpf, 2, 1)(ball, digits)
    if not ball.is_finite():
        return mpmath.mpf(float(ball))
    mantissa, exponent = ball.mid().man_exp()
    bits = mpmath.libmp.dps_to_prec(digits + 2)
    return _make_digits(mpmath.libmp.from_man_exp(int(mantissa), int(exponent), bits, "n"), digits)
