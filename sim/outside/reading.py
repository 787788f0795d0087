"""From a file or a folder to `Runs`."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from sim.outside.iohprofiler import is_log, read_log
from sim.outside.request import Request
from sim.outside.tables import read_table
from sim.results import Runs
from theory.descriptions import Task
from theory.descriptions.task import UNITS
from theory.files import PathLike, reading
from theory.formulas import as_fraction, as_integer


def read_runs(
    path: PathLike,
    problem: Any = None,
    *,
    target: Any = None,
    unit: str | None = None,
    budget: int | None = None,
    column: str | int | None = None,
    where: Mapping[str, Any] | None = None,
) -> Runs:
    """The runtimes in a file with one number a line, in a CSV file, or in an IOHprofiler folder.

    `problem` picks its length from data that hold several, and gives the default `target`. `unit` is by default
    what the data say, or else iterations. A time of `budget` or more counts as cut off. `column` is a name, or a
    number from 1. `where` picks runs by their labels, as in `{"algorithm": "RLS"}`. What could mean two things
    raises a ValueError that names the cause.
    """
    if unit not in (None, *UNITS):
        raise ValueError(f"unit must be 'iterations' or 'evaluations', not {unit!r}")
    task = None if problem is None else Task.create("EA()", problem, target=target, classic_only=False)
    if task is not None and isinstance(task.n, int):
        goal: Any = task.goal
    else:
        goal = None if target is None or task is not None else as_fraction(target, "target")
    budget = None if budget is None else as_integer(budget, "budget", 1)
    if max(abs(goal or 0), budget or 0) > 1e308:
        raise ValueError("the target and the budget must be below 1e308")
    request = Request(task, None if goal is None else float(goal), unit, budget, column, dict(where or {}))
    path = Path(path).expanduser()
    with reading(f"runs from {path}"):
        runs = read_log(path, request) if is_log(path) else read_table(path, request)
        if unit not in (None, runs.unit):
            raise ValueError(f"it counts {runs.unit}, not {unit}")
    return runs if budget is None else _within(runs, budget)


def _within(runs: Runs, budget: int) -> Runs:
    """A time equal to the budget may be a success or not, so the data are complete only up to one less."""
    finished = runs.finished & (runs.times < budget)
    known_to = min(budget - 1.0, runs.times[~finished].min(initial=np.inf))
    return dataclasses.replace(runs, times=np.minimum(runs.times, budget), finished=finished, budget=known_to)
