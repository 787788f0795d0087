"""The two ways to simulate: until a target is reached, or for a fixed number of iterations."""

import math
import secrets
from typing import Any

import numpy as np
import sympy

from sim.results import FitnessSamples, Runs
from theory import symbols
from theory.descriptions import LengthDistribution, Profile, Task
from theory.descriptions.base import brief
from theory.errors import OutOfReach
from theory.formulas import Formula, as_integer

ENGINES = ("auto", "step")
LONGEST_STRING = 10**7
MOST_SAMPLES = 10**8
MOST_OFFSPRING = 10**12
MOST_THREADS = 1024
LARGEST_BUDGET = 10**308


def run(
    algorithm: Any,
    problem: Any,
    *,
    runs: int = 1000,
    seed: int | None = None,
    budget: float | None = None,
    engine: str = "auto",
    threads: int | None = None,
    start: Any = None,
    target: Formula | None = None,
    unit: str = "iterations",
) -> Runs:
    """Simulate independent runs, each until it creates a string whose fitness is at least `target`.

    The time of run k depends on `seed` and k alone: not on `runs`, `budget` or `threads` (default: all
    cores). Without a seed, one is drawn and kept in the result. `budget`, in `unit`, cuts longer runs off.
    Without one, a run that can no longer reach the target is stopped, and its time is infinite.

    >>> from theory.descriptions import RLS, LeadingOnes
    >>> runs = run(RLS(), LeadingOnes(20), runs=10_000, seed=1)
    >>> low, high = runs.interval(0.999)
    >>> low < 20**2 / 2 < high
    True
    """
    task = Task.create(algorithm, problem, start=start, target=target, unit=unit, classic_only=False)
    if engine not in ENGINES:
        raise ValueError(f"engine must be one of {', '.join(map(repr, ENGINES))}, not {engine!r}")
    initial, per_generation = task.clock
    limit = generations = math.inf
    if budget is not None and budget != math.inf:
        whole = _bounded(budget, "budget", initial, LARGEST_BUDGET)
        limit, generations = float(whole), float((whole - initial) // per_generation)
    seed = _seed(seed)
    times, _, lengths = _simulate(task, runs, seed, generations, np.zeros(0), threads)
    finished = times < math.inf
    with np.errstate(over="ignore"):
        scaled = initial + per_generation * times
    if np.isnan(times).any() or np.isinf(scaled[finished]).any():
        raise OverflowError("a run takes longer than a float can count; give a budget, or a larger rate")
    times = np.where(finished, scaled, limit)
    return Runs(times, finished, seed, "step", unit, None if limit == math.inf else limit, task, lengths)


def fixed_budget(
    algorithm: Any,
    problem: Any,
    t: Any,
    *,
    runs: int = 1000,
    seed: int | None = None,
    start: Any = None,
    threads: int | None = None,
) -> FitnessSamples:
    """Simulate the parent's fitness after t iterations. With an array t, each run is observed at every entry.

    For one seed, these are the same runs as those of `run`.

    >>> from theory.descriptions import RLS, OneMax
    >>> fixed_budget(RLS(), OneMax(10), [0, 1], start="zeros").mean()
    array([0., 1.])
    """
    task = Task.create(algorithm, problem, start=start, classic_only=False)
    given = np.asarray(t, object)
    if not given.size:
        raise ValueError("t must hold at least one number of iterations")
    if as_integer(runs, "runs", 1) * given.size > MOST_SAMPLES:
        raise OutOfReach(f"runs times the entries of t may be at most {MOST_SAMPLES:,}; use fewer of either")
    wanted = np.array([float(_bounded(entry, "t", 0, LARGEST_BUDGET)) for entry in given.flat])
    checkpoints, columns = np.unique(wanted, return_inverse=True)
    seed = _seed(seed)
    _, fitness, _ = _simulate(task, runs, seed, float(checkpoints[-1]), checkpoints, threads)
    if not np.isfinite(fitness).all():
        raise OverflowError("the fitness is past the range of floats; scale the problem down")
    samples = fitness[:, columns].reshape(len(fitness), *given.shape)
    return FitnessSamples(samples, wanted.reshape(given.shape)[()], seed, "step", task)


def _bounded(value: Any, name: str, least: int, most: int) -> int:
    whole = as_integer(value, name, least)
    if whole > most:
        raise OutOfReach(f"a simulation takes {name} up to {most:.0e}, not {sympy.Float(whole, 3):.3g}")
    return whole


def _seed(seed: int | None) -> int:
    return secrets.randbits(48) if seed is None else as_integer(seed, "seed", 0)


def _lengths(task: Task, runs: int, seed: int) -> Any:
    """The length of each run, or None if it is fixed."""
    if isinstance(task.n, Profile):
        raise ValueError("a simulation takes one length at a time, not a list")
    if not isinstance(task.n, int | LengthDistribution):
        raise ValueError(f"a simulation needs a number for the length, not {brief(task.n)}")
    if isinstance(task.n, int):
        _bounded(task.n, "n", 1, LONGEST_STRING)
        return None
    source = np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(1,)))
    lengths = np.asarray(task.n.quantile(source.random(runs)))
    if lengths.max() > LONGEST_STRING:
        raise OutOfReach(
            f"{brief(task.n)} drew the length {lengths.max():.3g}, but a simulation takes n up to "
            f"{LONGEST_STRING:.0e}; truncate the distribution"
        )
    return lengths.astype(np.int64)


def _simulate(
    task: Task, runs: int, seed: int, budget: float, checkpoints: Any, threads: int | None
) -> tuple[Any, Any, Any]:
    runs = _bounded(runs, "runs", 1, MOST_SAMPLES)
    _bounded(task.algorithm.offspring, "offspring", 1, MOST_OFFSPRING)
    if threads is not None:
        threads = _bounded(threads, "threads", 1, MOST_THREADS)
    if unset := task.algorithm.free_symbols - {symbols.n, symbols.i, symbols.f}:
        raise ValueError(f"a simulation needs a number for the symbol {min(map(str, unset))}")
    lengths = _lengths(task, runs, seed)

    from sim.engines.pool import simulate  # numba is slow to import

    if task.is_classic:
        times, fitness = simulate(task, runs, lengths, seed, budget, checkpoints, threads)
    else:
        from sim.populations.plan import PopulationPlan

        times, fitness = simulate(task, runs, lengths, seed, budget, checkpoints, threads, PopulationPlan)
    return times, fitness, lengths
