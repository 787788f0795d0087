"""What the user asks of the data, and the runs that this picks."""

import re
from typing import Any, NamedTuple

from theory.descriptions import Task

# Runs that differ in one of these are not a sample of one runtime.
_LABELS = {
    **dict.fromkeys(("algorithm", "algo", "alg", "algorithm_name", "optimizer", "solver", "method"), "algorithm"),
    **dict.fromkeys(("problem", "function", "function_name", "benchmark", "objective"), "problem"),
    **dict.fromkeys(("n", "dimension", "dim", "size", "problem_size", "n_bits", "length"), "n"),
}
SETTINGS = {
    *_LABELS.values(),
    *("function_id", "fid", "folder", "info", "variant", "config", "configuration", "setting", "operator", "target"),
    *("rate", "mutation", "mutation_rate", "p", "c", "k", "beta", "noise", "q", "sigma"),
    *("mu", "lambda", "lam", "μ", "λ", "offspring", "parents", "population", "population_size", "pop_size"),
}


def name_of(heading: str) -> str:
    """In lower case with underscores, without a remark, and the usual one of several synonyms."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", "_", re.split(r"[(\[]", heading)[0]).lower()
    name = re.sub(r"[\W_]+", "_", words).strip("_")
    return _LABELS.get(name, name)


def _same(label: Any, wanted: Any) -> bool:
    try:
        return float(str(label).replace(",", ".")) == float(wanted)
    except (ValueError, TypeError):
        return str(label).strip().casefold() == str(wanted).strip().casefold()


def _some(values: Any) -> str:
    distinct = list(dict.fromkeys(map(str, values)))
    return ", ".join(map(repr, distinct[:6])) + ", ..." * (len(distinct) > 6)


class Request(NamedTuple):
    task: Task | None
    goal: float | None
    unit: str | None
    budget: int | None
    column: str | int | None
    where: dict[str, Any]

    def pick(self, labels: dict[str, list[Any]], count: int) -> list[int]:
        """Of `count` runs, with their labels by name, those that are asked for. They must be of one kind."""
        chosen = list(range(count))
        wanted = {name_of(name): value for name, value in self.where.items()}
        n = None if self.task is None else self.task.n
        if isinstance(n, int) and "n" in labels and not _same(wanted.setdefault("n", n), n):
            raise ValueError(f"the problem has n = {n}, not {wanted['n']}")
        for name, value in wanted.items():
            if name not in labels:
                raise ValueError(f"the runs have no label {name!r}" + f", only {_some(labels)}" * bool(labels))
            matches = {label for label in set(labels[name]) if _same(label, value)}
            if not (left := [k for k in chosen if labels[name][k] in matches]):
                raise ValueError(f"no run has {name} = {value}; there is {_some(labels[name][k] for k in chosen)}")
            chosen = left
        if self.task is not None and "problem" in labels and "problem" not in wanted:
            kind = type(self.task.problem).__name__
            chosen = [k for k in chosen if _same(labels["problem"][k], kind)] or chosen
        # A random length differs from run to run.
        fixed = SETTINGS - set(wanted) - (set() if n is None else {"n"})
        for name in (name for name in labels if name in fixed):
            if len(values := {labels[name][k]: None for k in chosen}) > 1:
                raise ValueError(
                    f"it mixes runs of different {name} ({_some(values)}); "
                    f"pick one with where={{{name!r}: ...}}, or --where {name}=..."
                )
        return chosen
