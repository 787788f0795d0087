"""Many random numbers at once, in loops that compile to vector instructions."""

import math
from typing import Any

from sim.native.jit import Floats, Indices, jitted, jitted_apart, signed, unsigned
from sim.native.streams import Stream, minus_log, reserve, word_at

_EIGHTH_TURN = math.pi / 4 * 2.0**-63


@jitted
def _fraction(random_word: Any) -> float:
    return float(signed(random_word >> unsigned(11))) * 2.0**-53


@jitted_apart
def fill_below(stream: Stream, out: Indices, count: int, bound: int) -> None:
    """Set `out[:count]` to uniform numbers in 0, ..., bound - 1."""
    place = reserve(stream, count)
    for k in range(count):
        out[k] = int(_fraction(word_at(place, k)) * bound)


@jitted_apart
def fill_uniform(stream: Stream, out: Floats, count: int) -> None:
    place = reserve(stream, count)
    for k in range(count):
        out[k] = _fraction(word_at(place, k))


@jitted_apart
def fill_normal(stream: Stream, out: Floats, pairs: int, sigma: float) -> None:
    """Set `out[:2 * pairs]` to normals of mean 0, by Box and Muller.

    libm's sine does not vectorise. Taylor series give a quarter of the angle, which is then doubled twice.
    """
    radii, angles = reserve(stream, pairs), reserve(stream, pairs)
    for k in range(unsigned(pairs)):
        x = float(signed(word_at(angles, k))) * _EIGHTH_TURN
        z = -x * x
        sin = 1 / 5040 + z * (1 / 362880 + z * (1 / 39916800 + z * (1 / 6227020800)))
        sin = x * (1 + z * (1 / 6 + z * (1 / 120 + z * sin)))
        cos = 1 / 720 + z * (1 / 40320 + z * (1 / 3628800 + z * (1 / 479001600)))
        cos = 1 + z * (1 / 2 + z * (1 / 24 + z * cos))
        sin, cos = 2 * sin * cos, 1 - 2 * sin * sin
        radius = sigma * math.sqrt(2 * minus_log(word_at(radii, k)))
        out[k] = radius * (2 * sin * cos)
        out[k + unsigned(pairs)] = radius * (1 - 2 * sin * sin)


@jitted
def coins(stream: Stream, chances: Floats, first: int, count: int) -> Any:
    """A word whose bit k is set with probability `chances[first + k]`, for k below `count`."""
    place, bits = reserve(stream, count), unsigned(0)
    for k in range(unsigned(count)):
        bits |= unsigned(_fraction(word_at(place, k)) < chances[unsigned(first) + k]) << k
    return bits
