"""IOHprofiler's logs: json files, or the older info files, which point to dat files with a block for each run."""

import json
import math
import operator
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sim.outside.request import Request
from sim.results import Runs
from theory.files import read_text

# raw_y is the value before an instance shifts and scales it.
_FITNESS_NAMES = ("raw_y", "best-so-far f(x)")
# The functions whose optimum is n, by their number in the PBO suite.
_PBO_NAMES = {"1": "OneMax", "2": "LeadingOnes"}
# The logger rounds to ten decimals.
_ROUNDING = 5e-11


class _Logged(NamedTuple):
    """A run as the json or info file lists it."""

    labels: dict[str, Any]
    maximised: bool
    data: Path
    block: int
    blocks: int
    evaluations: float = 0
    best_at: float | None = None


def is_log(path: Path) -> bool:
    if path.suffix.lower() == ".dat" and path.name.startswith("IOHprofiler"):
        raise ValueError(f"{path} is one part of an IOHprofiler log; give the folder that holds its json or info file")
    return path.is_dir() or path.suffix.lower() in (".json", ".info")


def _data_file(index: Path, name: str) -> Path:
    path = index.parent / name.strip().replace("\\", "/")
    if not path.is_file():
        raise ValueError(f"{index.name} names the file {name}, which is missing")
    return path


def _from_json(index: Path) -> Iterator[_Logged]:
    meta = json.loads(read_text(index))
    common = {"algorithm": meta["algorithm"]["name"], "problem": meta["function_name"], "fid": meta["function_id"]}
    for scenario in meta["scenarios"]:
        data, runs = _data_file(index, scenario["path"]), scenario["runs"]
        for k, run in enumerate(runs):
            labels = common | {"n": operator.index(scenario["dimension"]), "instance": run["instance"]}
            spent, best_at = float(run["evals"]), float(run["best"]["evals"])
            yield _Logged(labels, meta["maximization"] is True, data, k, len(runs), spent, best_at)


def _from_info(index: Path) -> Iterator[_Logged]:
    """For each dimension a line of settings, a comment, and the dat file with `instance:evaluations|y` for each run.

    Only funcId, DIM and algId must be among the settings.
    """
    text = "\n".join(line for line in read_text(index).split("\n") if not line.startswith("%"))
    before, *parts = re.split(r"^(?=.*\bfuncId *=)(.*)", text, flags=re.MULTILINE)
    if before.strip():
        raise KeyError("funcId")
    for settings, listing in zip(parts[::2], parts[1::2], strict=True):
        pairs = re.findall(r"""(\w+) *= *("[^"]*"|'[^']*'|[^,]*)""", settings)
        meta = {key: value.strip("\"' ") for key, value in pairs}
        name, *runs = listing.strip().rstrip(",").split(",")
        data, in_pbo = _data_file(index, name), meta.get("suite") == "PBO"
        problem = meta.get("funcName", _PBO_NAMES.get(meta["funcId"], meta["funcId"]) if in_pbo else meta["funcId"])
        common = {"algorithm": meta["algId"], "problem": problem, "fid": meta["funcId"], "n": int(meta["DIM"])}
        if "maximization" in meta:
            maximised = meta["maximization"].upper()[:1] == "T"
        else:
            maximised = in_pbo or any(rows[-1][1] > rows[0][1] for rows in _blocks(data))
        for k, run in enumerate(runs):
            yield _Logged(common | {"instance": int(run.split(":")[0])}, maximised, data, k, len(runs))


def _listed_runs(path: Path) -> list[_Logged]:
    found = path.rglob("IOHprofiler_*") if path.is_dir() else [path]
    indices = sorted(file for file in found if file.suffix.lower() in (".json", ".info"))
    runs = []
    for index in indices:
        folder = index.parent.relative_to(path).as_posix() if path.is_dir() else "."
        try:
            listed = list(_from_json(index) if index.suffix.lower() == ".json" else _from_info(index))
        except (KeyError, TypeError, AttributeError, OverflowError, json.JSONDecodeError) as error:
            raise ValueError(
                f"{index.name} is not as IOHprofiler writes it ({type(error).__name__}: {error})"
            ) from None
        runs += [run._replace(labels={"folder": folder} | run.labels) for run in listed]
    if not runs:
        raise ValueError("it has no IOHprofiler_*.json or .info file that lists a run; was the logger closed?")
    return runs


def _blocks(path: Path) -> list[list[tuple[float, float]]]:
    """(evaluations, fitness) for each row of each run."""
    blocks: list[list[tuple[float, float]]] = []
    column = None
    for k, line in enumerate(read_text(path).splitlines(), 1):
        if not (cells := line.split()):
            continue
        if not cells[0][0].isdigit():
            names = [name.strip('"') for name in re.findall(r'"[^"]*"|\S+', line)]
            column = next((names.index(name) for name in _FITNESS_NAMES if name in names), None)
            if column is None or names[0] not in ("evaluations", "function evaluation"):
                raise ValueError(f"{path.name}, line {k}: expected a header with evaluations and raw_y")
            blocks.append([])
            continue
        try:
            row = float(cells[0]), float(cells[column]) if column else math.nan
        except (ValueError, IndexError):
            row = math.nan, math.nan
        if math.isnan(row[1]) or row[0] % 1 != 0 or (blocks[-1] and row[0] < blocks[-1][-1][0]):
            raise ValueError(f"{path.name}, line {k}: expected a later evaluation and its fitness, not {line[:40]!r}")
        blocks[-1].append(row)
    return [block for block in blocks if block]


def _goal(run: _Logged, request: Request) -> float:
    name = run.labels["problem"]
    if not run.maximised and (request.task is not None or request.goal is None):
        raise ValueError(
            f"its {name} is minimised; read it in Python with read_runs(path, target=the value that ends a run), "
            "and pass the result to check_runs"
        )
    if request.goal is None and name not in _PBO_NAMES.values():
        raise ValueError(f"the log does not hold the optimum of {name}; give the problem, or a target")
    return float(run.labels["n"]) if request.goal is None else request.goal


def read_log(path: Path, request: Request) -> Runs:
    if request.column is not None:
        raise ValueError("an IOHprofiler log has no column to choose")
    listed = _listed_runs(path)
    labels = {name: [str(run.labels[name]) for run in listed] for name in ("algorithm", "problem", "fid", "n")}
    labels |= {name: [str(run.labels[name]) for run in listed] for name in ("folder", "instance")}
    runs = [listed[k] for k in request.pick(labels, len(listed))]
    files = {file: _blocks(file) for file in {run.data for run in runs}}
    times, finished = np.empty(len(runs)), np.empty(len(runs), bool)
    for k, run in enumerate(runs):
        if len(blocks := files[run.data]) != run.blocks:
            raise ValueError(
                f"{run.data.name} holds {len(blocks)} runs, but {run.blocks} are listed; "
                "log with the default trigger, and close the logger"
            )
        rows, goal, sign = blocks[run.block], _goal(run, request), 1 if run.maximised else -1
        if rows[0][0] != 1 or run.best_at not in (None, *(spent for spent, _ in rows)):
            raise ValueError(f"run {run.block + 1} in {run.data.name} lacks improvements; log with the default trigger")
        hit = next((spent for spent, y in rows if sign * (y - goal) >= -_ROUNDING), None)
        times[k], finished[k] = max(run.evaluations, rows[-1][0]) if hit is None else hit, hit is not None
    return Runs(times, finished, unit="evaluations")
