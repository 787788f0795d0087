"""Ours beside other packages and hand-tuned C, on the (1+1) EA and OneMax. Needs gcc, and the extra `peers`."""

import importlib.util
import random
import sys
import tempfile
import time
from collections.abc import Callable, Iterator

import numpy as np

import theory
from benchmarks.harness import Row
from benchmarks.simulation import ROUNDS, SECONDS, baseline_speed, check_mean, compile_baseline, our_speed

N = 100
SOLVED_N = 1000


def ioh_run(seed: int) -> int:
    """ioh has problems and no algorithms, so the loop is the usual one in NumPy."""
    import ioh

    problem, source = ioh.get_problem("OneMax", 1, N, ioh.ProblemClass.PBO), np.random.default_rng(seed)
    parent = source.integers(2, size=N)
    fitness = problem(parent)
    while fitness < N:
        offspring = parent ^ (source.random(N) < 1 / N)
        if (value := problem(offspring)) >= fitness:
            parent, fitness = offspring, value
    return problem.state.evaluations - 1


def deap_run(seed: int) -> int:
    """DEAP's mutation on a plain list. Its `clone` is a deep copy, which would only slow it down."""
    from deap import tools

    random.seed(seed)
    parent, iterations = [random.getrandbits(1) for _ in range(N)], 0
    fitness = sum(parent)
    while fitness < N:
        (offspring,) = tools.mutFlipBit(parent[:], 1 / N)
        iterations += 1
        if (value := sum(offspring)) >= fitness:
            parent, fitness = offspring, value
    return iterations


def storm_mean(n: int) -> tuple[float, float]:
    """The expected time from zeros, and the seconds to load and solve the chain. Its chances come free."""
    import stormpy
    from scipy.stats import binom
    from stormpy import models

    flips, rows = np.arange(20), []
    for ones in range(n):
        gains = np.convolve(binom.pmf(flips, n - ones, 1 / n), binom.pmf(flips, ones, 1 / n)[::-1])[len(flips) :]
        rows.append([1 - gains.sum(), *gains[: n - ones].tolist()])
    began = time.process_time()
    builder = stormpy.datastructures.SparseMatrixBuilder[float]()
    for ones, row in enumerate([*rows, [1.0]]):
        for gain, chance in enumerate(row):
            builder.add_next_value(ones, ones + gain, chance)
    labels = models.StateLabeling(n + 1)
    for label, state in (("init", 0), ("optimum", n)):
        labels.add_label(label)
        labels.add_label_to_state(label, state)
    rewards = {"iterations": models.SparseRewardModel[float](optional_state_reward_vector=[1.0] * (n + 1))}
    chain = models.SparseDtmc(models.SparseModelComponents(builder.build(), labels, rewards))
    mean = stormpy.model_checking(chain, stormpy.parse_properties('R=? [F "optimum"]')[0]).get_value(0)
    return mean, time.process_time() - began


def is_installed(package: str) -> bool:
    if importlib.util.find_spec(package) is None:
        print(f"skipped {package}, which is not installed: pip install -e '.[peers]'", file=sys.stderr)
        return False
    return True


def peer_speed(name: str, run: Callable[[int], int], round_number: int) -> float:
    """Iterations per CPU second."""
    run(0)
    times, began = [], time.process_time()
    while (seconds := time.process_time() - began) < SECONDS:
        times.append(run(10**6 * (round_number + 1) + len(times)))
    check_mean(name, float(np.mean(times)), len(times), theory.runtime(theory.EA(), theory.OneMax(N)))
    return sum(times) / seconds


def simulators() -> Iterator[Row]:
    peers = {name: run for name, run in (("ioh", ioh_run), ("deap", deap_run)) if is_installed(name)}
    problem, rounds = theory.OneMax(N), []
    with tempfile.TemporaryDirectory() as folder:
        program = compile_baseline(folder)
        for k in range(ROUNDS):
            ours = {engine: our_speed(theory.EA(), problem, k, engine=engine) for engine in ("step", "leap")}
            in_c = {f"`{name}`": baseline_speed(program, name, problem) for name in ("om_step", "om_jump")}
            rounds.append(ours | in_c | {name: peer_speed(name, run, k) for name, run in peers.items()})
    best = {name: max(speeds[name] for speeds in rounds) for name in rounds[0]}
    pairs = [*(("step", name, 2) for name in peers), ("step", "`om_step`", 1), ("leap", "`om_jump`", 1)]
    for engine, rival, target in pairs:
        work = f"{engine} on {problem} over {rival}: {best[engine]:.2g} and {best[rival]:.2g} iterations/s"
        yield Row(work, best[engine] / best[rival], target, "x", at_least=True)


def solvers() -> Iterator[Row]:
    ours, theirs = [], []
    for n in range(SOLVED_N, SOLVED_N + ROUNDS):  # a new n each time, so that no cache helps
        began = time.process_time()
        exact = theory.runtime(theory.EA(), theory.OneMax(n), start="zeros").mean()
        ours.append(time.process_time() - began)
        mean, seconds = storm_mean(n)
        theirs.append(seconds)
        if abs(mean / exact - 1) > 1e-5:
            raise AssertionError(f"stormpy has the mean {mean} at n = {n}, and we have {exact}")
    work = f"exact mean on OneMax({SOLVED_N}) over stormpy: {1000 * min(ours):.2g} and {1000 * min(theirs):.3g} ms"
    yield Row(work, min(theirs) / min(ours), 2, "x", at_least=True)


def measure() -> Iterator[Row]:
    yield from simulators()
    if is_installed("stormpy"):
        yield from solvers()
