"""Every solver, in every kind of number, against the definition."""

import math
import os
from fractions import Fraction

import mpmath
import numpy as np
import pytest
import sympy

import theory
from tests.brute_force import BruteForce
from tests.random_tasks import random_task
from theory.solvers.string_chain import StringChainSolver

SEEDS = range(int(os.environ.get("EARUNTIME_CASES", "400")))
STEPS = 6


def as_sympy(value):
    return sympy.oo if value == math.inf else sympy.Rational(Fraction(value))


def assert_all_kinds_give(expected, result, question, tolerance=1e-11):
    assert question(result.exact()) == as_sympy(expected)
    assert question(result) == pytest.approx(float(expected), rel=tolerance, abs=0)
    with mpmath.workdps(60):
        precise = mpmath.inf if expected == math.inf else mpmath.mpf(expected.numerator) / expected.denominator
        assert (got := question(result.digits(40))) == precise or abs(got / precise - 1) < 1e-40


@pytest.mark.parametrize("seed", SEEDS)
def test_moments_and_distribution(seed):
    algorithm, problem, options = random_task(seed)
    truth = BruteForce(algorithm, problem, **options)
    runtime = theory.runtime(algorithm, problem, **options)
    mean, variance = truth.moments()
    assert_all_kinds_give(mean, runtime, lambda T: T.mean())
    assert_all_kinds_give(variance, runtime, lambda T: T.var())

    referee = StringChainSolver(runtime.task)
    assert referee.exactly(referee.mean) == as_sympy(mean)

    survival = truth.survival(STEPS)
    t = np.arange(STEPS)
    expected = {"sf": survival, "cdf": [1 - s for s in survival], "pmf": -np.diff([1, *survival])}
    for kind, values in expected.items():
        assert list(getattr(runtime.exact(), kind)(t)) == list(map(as_sympy, values))
        assert getattr(runtime, kind)(t) == pytest.approx(list(map(float, values)), rel=1e-10, abs=1e-200)
    assert (runtime.sf(math.inf) > 0) == (mean == math.inf)


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 4])
def test_fitness_after_a_budget(seed):
    algorithm, problem, options = random_task(seed)
    options.pop("target", None)
    truth = BruteForce(algorithm, problem, **options)
    laws = [law for law, _ in zip(truth.states(), range(STEPS), strict=False)]
    means = [sum(chance * truth.fitness[x] for x, chance in law.items()) for law in laws]
    result = theory.fixed_budget(algorithm, problem, range(STEPS), **options)
    assert list(result.exact().mean()) == list(map(as_sympy, means))
    assert result.mean() == pytest.approx(list(map(float, means)), rel=1e-11, abs=0)
    last = [sum(chance for x, chance in laws[-1].items() if truth.fitness[x] == value) for value in result.values]
    assert list(result.exact().pmf()[-1]) == list(map(as_sympy, last))
    variance = sum(chance * (truth.fitness[x] - means[-1]) ** 2 for x, chance in laws[-1].items())
    assert result.var()[-1] == pytest.approx(float(variance), rel=1e-11, abs=0)


def test_the_random_tasks_reach_every_small_solver():
    methods = {type(theory.runtime(*random_task(seed)[:2])._solver).__name__ for seed in SEEDS}
    assert len(methods) >= 8
