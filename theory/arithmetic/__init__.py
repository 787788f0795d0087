"""Number systems. A recurrence takes one as its first argument, and so is written once for all of them."""

from theory.arithmetic.balls import BALLS
from theory.arithmetic.base import Arithmetic, Array, Scalar, pieces
from theory.arithmetic.exact import EXPRESSIONS, RATIONALS, NotRational
from theory.arithmetic.floats import FLOATS
from theory.arithmetic.precision import to_digits, to_float, to_mpf, working_precision
from theory.arithmetic.rational_functions import RationalFunctions

__all__ = [
    "BALLS",
    "EXPRESSIONS",
    "FLOATS",
    "RATIONALS",
    "Arithmetic",
    "Array",
    "NotRational",
    "RationalFunctions",
    "Scalar",
    "pieces",
    "to_digits",
    "to_float",
    "to_mpf",
    "working_precision",
]
