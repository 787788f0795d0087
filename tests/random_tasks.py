"""Small random algorithms and problems, from a seed."""

import random
from fractions import Fraction

import numpy as np

import theory
from tests.brute_force import fitness_of
from theory.symbols import Min, f, i, n


def _bits(draw, length):
    return "".join(draw.choice("01") for _ in range(length))


def _problem(draw, size):
    table = np.array([draw.randrange(4) for _ in range(2**size)])
    return draw.choice(
        [
            *[theory.OneMax(size), theory.LeadingOnes(size)] * 3,
            theory.Jump(size, draw.randint(1, size)),
            theory.Needle(size),
            theory.Unitation(size, [draw.randrange(4) for _ in range(size + 1)]),
            theory.Linear([draw.randint(1, 3) for _ in range(size)]),
            theory.Function(size, lambda x: table[np.sum(np.asarray(x) << np.arange(size))]),
        ]
    )


def _mutation(draw, size, edges):
    def chance():
        return draw.choice(edges) if draw.random() < 0.25 else Fraction(draw.randint(1, 6), 7)

    def rate(scale):
        by_fitness = theory.Table([chance() * scale for _ in range(3 * size + 1)], by=f)
        by_position = [chance() * scale for _ in range(size)]
        return draw.choice([chance() * scale, 1 / n, by_fitness, by_position, scale / (i + f + 1)])

    kind = draw.randrange(9)
    if kind < 3:
        return theory.BitFlip(rate(Fraction(1)), draw.choice(["keep", "keep", "shift"]))
    if kind == 3:
        return theory.BitFlip(draw.choice([Fraction(2, 7), 1 / (i + 1), 1 / (f + 1), 1 / (i + f)]), "resample")
    if kind < 6:
        return theory.OneBit(rate(Fraction(1, size)))
    if kind == 6:
        table = theory.Table([draw.randint(0, size) for _ in range(3 * size + 1)], by=f)
        return theory.KBits(draw.choice([1, draw.randint(1, size), Min(n, f + 1), table]))
    if kind == 7:
        weights = [draw.randint(1, 3) for _ in range(draw.choice([2, 3, 10]))]
        return draw.choice(
            [theory.HeavyTailed(2), theory.RandomRate(weights), theory.RandomRate({chance(): 1, 1 / n: 2})]
        )
    return theory.Masks({_bits(draw, size): draw.randint(1, 3) for _ in range(2 * size)})


def random_task(seed, edges=(0, 1, Fraction(1, 10**18), 1 - Fraction(1, 10**15))):
    """An algorithm, a problem and options. A quarter of the rates are taken from `edges`."""
    draw = random.Random(seed)
    offspring = draw.choice([1, 1, 1, 2, 3])
    size = draw.randint(1, {1: 5, 2: 4, 3: 3}[offspring])
    problem = _problem(draw, size)
    options = {}
    if draw.random() < 0.3:
        options["start"] = draw.choice(["zeros", _bits(draw, size)])
    if draw.random() < 0.25:
        options["target"] = fitness_of(problem, tuple(map(int, _bits(draw, size))))
    return theory.EA(_mutation(draw, size, edges), offspring=offspring), problem, options
