"""Ask a question in the cheapest arithmetic that can vouch for its answer."""

import math
import sys
from collections.abc import Callable
from typing import Any, TypeAlias

import mpmath
import numpy as np
from flint import arb

from theory.arithmetic.balls import BALLS
from theory.arithmetic.base import Arithmetic
from theory.arithmetic.exact import RATIONALS, NotRational
from theory.arithmetic.floats import FLOATS
from theory.arithmetic.precision import to_digits, to_mpf
from theory.errors import Imprecise, OutOfReach

Question: TypeAlias = Callable[[Arithmetic], Any]

_FLOAT_DIGITS = 15


def in_balls(question: Question, digits: int, root: bool = False) -> Any:
    """Balls with the given digits. With `root`, of the square root of the answer."""
    as_balls = np.frompyfunc(lambda x: arb(x).sqrt() if root and x != math.inf else arb(x), 1, 1)
    try:
        return to_digits(lambda: as_balls(question(BALLS)), digits)
    except Imprecise as error:
        # No precision tells a variance of exactly 0 from a tiny one.
        try:
            fractions = question(RATIONALS)
        except (NotRational, OutOfReach):
            raise error from None
        return to_digits(lambda: as_balls(fractions), digits)


def in_floats(question: Question, root: bool = False, may_underflow: bool = True) -> Any:
    """Floats, by way of balls if need be. An answer past their range raises `OverflowError`."""
    try:
        with np.errstate(all="ignore"):
            answer = np.array(question(FLOATS), float)
            answer = np.sqrt(answer) if root else answer
        if np.isnan(answer).any():
            raise Imprecise("floats give no number")
    except Imprecise as reason:
        try:
            balls = np.array(in_balls(question, _FLOAT_DIGITS, root), object)
        except OutOfReach as error:
            raise OutOfReach(f"{reason}, and in high precision {error}") from None
        answer = balls.astype(float)
        for ball in balls[np.isinf(answer) | (abs(answer) < (0 if may_underflow else sys.float_info.min))]:
            if ball.is_finite() and not ball.is_zero():
                shown = mpmath.nstr(to_mpf(ball, 12), 12)
                raise OverflowError(f"the answer, {shown}, is past the range of floats; ask for digits(15)") from None
    return answer if answer.ndim else float(answer)
