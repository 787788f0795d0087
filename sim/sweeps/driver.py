"""Run a sweep, or read a stored one."""

import math
import os
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sim.cost import evaluations_per_run, takes_days
from sim.sweeps.frame import frame, row
from sim.sweeps.grid import Point, digest, points
from sim.sweeps.jobs import Job, failure, package_version
from sim.sweeps.schedule import Work, complete
from sim.sweeps.settings import Settings, read_toml
from sim.sweeps.store import Store, opened
from sim.sweeps.workers import workers
from theory.descriptions import Task
from theory.errors import OutOfReach
from theory.files import PathLike

if TYPE_CHECKING:
    from pandas import DataFrame

Questions = dict[Point, str]
_FIRST_BATCH_EVALUATIONS = 1e7


def sweep(
    algorithms: Any,
    problems: Any = None,
    parameters: Any = None,
    *,
    runs: int | None = None,
    simulate: str | None = None,
    exact: bool | None = None,
    seed: int | None = None,
    budget: Any = None,
    engine: str | None = None,
    threads: int | None = None,
    start: Any = None,
    target: Any = None,
    unit: str | None = None,
    store: PathLike | None = None,
    scheduler: Any = None,
    samples: bool = False,
) -> "DataFrame":
    """The runtime of each algorithm on each problem, at each combination of the parameters, as a pandas frame.

    Every point gets an exact row, unless `exact` is False. With `runs`, it also gets a simulated one: always, or
    with `simulate="rest"` only where the exact one is out of reach. A point that fails has its reason in `note`.
    `store` names a SQLite file that keeps each result as it arrives, and from which a later call goes on.
    `scheduler` is a Dask client or an address. `samples` adds a column with the `Runs` of each simulated row.

    `sweep("grid.toml")` takes the arguments from that file, and keywords override them.

    >>> table = sweep(["RLS()", "EA(c/n)"], "LeadingOnes(n)", {"n": [10, 100], "c": [1.6]})
    >>> table[["algorithm", "n", "c", "mean"]].round(1)
      algorithm    n     c    mean
    0     RLS()   10  <NA>    50.0
    1     RLS()  100  <NA>  5000.0
    2   EA(c/n)   10   1.6    77.4
    3   EA(c/n)  100   1.6  7721.2
    """
    given = {"problems": problems, "parameters": parameters, "runs": runs, "simulate": simulate, "exact": exact}
    given |= {"seed": seed, "budget": budget, "engine": engine, "threads": threads, "store": store}
    given |= {"start": start, "target": target, "unit": unit}
    base, folder = {"algorithms": algorithms}, Path()
    if isinstance(algorithms, os.PathLike) or (isinstance(algorithms, str) and algorithms.lower().endswith(".toml")):
        file = Path(algorithms).expanduser()
        base, folder = read_toml(file), file.parent
    settings = Settings(**base | {name: value for name, value in given.items() if value is not None})
    clock = {name: getattr(settings, name) for name in ("start", "target", "budget", "unit")}
    grid = points(settings.algorithms, settings.problems, settings.parameters, folder=folder, **clock)
    path = None if settings.store is None else Path(settings.store).expanduser()
    if path is not None and not all(point.is_known_by_text for point in grid):
        warnings.warn("a Python function may have changed unseen, so its points are computed anew", stacklevel=2)

    with opened(path, create=True) as kept, workers(scheduler, settings.threads) as pool:
        solved, works = _exact_work(grid if settings.exact else [], kept)
        complete(works, pool, kept, "exact answers")
        means = {point: kept.answer(key)["mean"] for point, key in solved.items()}
        wanted = [point for point in grid if settings.runs and (settings.simulate == "all" or means.get(point) is None)]
        simulated, works = _simulation_work(wanted, settings, kept, means)
        complete(works, pool, kept, "simulations")
        keys = ((point, asked[point]) for point in grid for asked in (solved, simulated) if point in asked)
        return frame((row(kept, key, point.labels, settings.runs, point.task) for point, key in keys), samples)


def read_sweep(store: PathLike, *, samples: bool = False) -> "DataFrame":
    """All that a sweep's file holds, with unfinished rows and those of earlier grids. Nothing is computed."""
    with opened(Path(store).expanduser(), create=False) as kept:
        return frame((row(kept, key, labels) for key, labels in kept.labelled()), samples)


def _ask(store: Store, source: str, options: dict[Point, dict[str, Any]], runs: int | None = None) -> Questions:
    """The key of a question covers all that its answer depends on."""
    keys = {point: digest(package_version(), source, point.identity, chosen) for point, chosen in options.items()}
    common = {"source": source, "version": package_version(), "runs": runs}
    store.ask((common | point.spelling | options[point] | {"key": key}, point.labels) for point, key in keys.items())
    for point, key in keys.items():
        if point.fault is not None:
            store.record(key, failure(point.fault))
    store.commit()
    return keys


def _exact_work(grid: list[Point], store: Store) -> tuple[Questions, list[Work]]:
    keys = _ask(store, "exact", {point: {} for point in grid})
    tasks = {key: point.task for point, key in keys.items() if point.task is not None}
    # A failure may have been the machine's, so it is tried again.
    gaps = {key: [range(1)] * (store.answer(key)["status"] != "ok") for key in tasks}
    return keys, [Work(Job(key, task), gaps[key]) for key, task in tasks.items()]


def _known_mean(task: Task, mean: float | None) -> float | None:
    """At a fixed length an infinite mean says nothing, since the simulator stops the runs that can never finish."""
    return None if mean == math.inf and isinstance(task.n, int) else mean


def _takes_days(job: Job, mean: float) -> bool:
    try:
        return takes_days(job.task, mean, job.count, job.engine)
    except OutOfReach:  # The engine does not apply, and the job itself says so.
        return False


def _simulation_work(
    grid: list[Point], settings: Settings, store: Store, means: dict[Point, float | None]
) -> tuple[Questions, list[Work]]:
    seed = store.seed if settings.seed is None else settings.seed
    options = {
        point: {
            "seed": point.seed(seed),
            "budget": None if point.budget is None else str(point.budget),
            "engine": settings.engine,
        }
        for point in grid
    }
    keys, works = _ask(store, "simulation", options, settings.runs), {}
    # The quickest first, so that a hopeless point holds up no other.
    for point in sorted(grid, key=lambda point: min(means.get(point) or 1e9, point.budget or math.inf)):
        if point.task is not None:
            key = keys[point]
            mean = _known_mean(point.task, means.get(point))
            job = Job(key, point.task, 0, settings.runs, point.seed(seed), point.budget, settings.engine)
            if mean and point.budget is None and _takes_days(job, mean):
                note = f"the exact mean is {mean:.3g} {settings.unit}, so {job.count} runs may take days"
                if store.missing(key, job.count):
                    store.record(key, failure(OutOfReach(f"{note}; give a budget, even a huge one")))
                continue
            cost = mean and evaluations_per_run(point.task, mean)
            answer, missing = store.answer(key), store.missing(key, settings.runs)
            if missing and answer["status"]:
                store.record(key, {})
            works[key] = Work(
                job, missing, answer["engine"], max(1, math.ceil(_FIRST_BATCH_EVALUATIONS / cost)) if cost else 1
            )
    return keys, list(works.values())
