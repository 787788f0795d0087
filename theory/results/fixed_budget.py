"""The parent's fitness after a given number of iterations."""

from typing import TYPE_CHECKING, Any

import numpy as np

from theory.arithmetic import FLOATS, Arithmetic, Array, RationalFunctions
from theory.descriptions import Task
from theory.display.notebook import html_table
from theory.distributions import ChainLaw
from theory.distributions.law import whole_numbers
from theory.errors import Imprecise, check_limit
from theory.formulas import as_integer
from theory.results import plots
from theory.results.result import RandomResult
from theory.solvers.choose import choose

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_LARGEST_POWER = 1e100


def fixed_budget(algorithm: Any, problem: Any, t: Any, *, start: Any = None) -> "FitnessDistribution":
    """The law of the parent's fitness after t iterations, for a whole number t or an array of them.

    >>> from theory import RLS, OneMax
    >>> fixed_budget(RLS(), OneMax(4), [0, 1, 2]).exact().mean()
    array([2, 5/2, 23/8], dtype=object)
    """
    task = Task.create(algorithm, problem, start=start, classic_only=False)
    if not isinstance(task.n, int):
        raise ValueError(f"a fixed budget needs one whole number for n, not {task.n}")
    return FitnessDistribution(task, t)


class FitnessDistribution(RandomResult):
    """Each answer has the shape of t. `pmf` has one more axis, which runs over `values`.

    As floats, answers below 1e-100 may have underflowed.
    """

    def __init__(self, task: Task, t: Any) -> None:
        super().__init__(choose(task, keep_fitness=True))
        self.task = task
        times = np.ravel(np.array(t, object)).tolist()
        whole = [time if type(time) is int and time >= 0 else as_integer(time, "t", 0) for time in times]
        self.t = whole_numbers(whole).reshape(np.shape(t))

    @property
    def values(self) -> Array:
        """The fitness values, in increasing order."""
        return np.unique(self._solver.chain(RationalFunctions() if self.is_exact else FLOATS).fitness)

    def pmf(self) -> Any:
        """The chance of each of `values`."""
        return self._ask(self._pmf)

    def mean(self) -> Any:
        """The expected fitness."""

        def question(arithmetic: Arithmetic) -> Any:
            law = self._law(arithmetic)
            values = arithmetic.array(law.chain.fitness)
            columns = np.column_stack([values, abs(values)] if arithmetic is FLOATS else [values])
            total, *size = (column.reshape(self.t.shape) for column in law.expectations(self.t.ravel(), columns).T)
            if arithmetic is FLOATS and (abs(total) < 1e-3 * size[0]).any():
                raise Imprecise("fitness values of both signs cancel")
            return self._vouched(arithmetic, total, 1)

        return self._ask(question)

    def _variance(self, arithmetic: Arithmetic) -> Any:
        # Half the expected squared difference of two independent draws: nothing cancels.
        chances, values = self._pmf(arithmetic), self.values
        gaps = arithmetic.array(np.subtract.outer(values, values).ravel()).reshape(len(values), -1)
        return self._vouched(arithmetic, ((chances @ (gaps * gaps)) * chances).sum(axis=-1) / 2, 2)

    def _vouched(self, arithmetic: Arithmetic, moment: Any, power: int) -> Any:
        if arithmetic is FLOATS and FLOATS.array(abs(self.values)).max() ** power > _LARGEST_POWER:
            raise Imprecise("the fitness is so large that chances below the range of floats matter")
        return arithmetic.vouched(moment)

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the mean against t, or for one t the distribution."""
        return plots.fitness(self.floats(), ax, label)

    def _repr_html_(self) -> str:
        return html_table(self.task, {"iterations": self.t, "mean fitness": self.mean, "method": self.method})

    def __repr__(self) -> str:
        return f"<fitness of {self.task} after a fixed number of iterations, by {self.method}>"

    def _law(self, arithmetic: Arithmetic) -> ChainLaw:
        law: ChainLaw = self._kept("law", arithmetic, lambda arithmetic: ChainLaw(self._solver.chain(arithmetic)))
        return law

    def _pmf(self, arithmetic: Arithmetic) -> Array:
        def compute(arithmetic: Arithmetic) -> Array:
            law = self._law(arithmetic)
            check_limit("times by states", self.t.size * len(law.chain), arithmetic.limit(5e7, 1e6, 1e5))
            has_value = law.chain.fitness[:, None] == np.unique(law.chain.fitness)
            columns = arithmetic.array(has_value.ravel()).reshape(has_value.shape)
            return law.expectations(self.t.ravel(), columns).reshape(*self.t.shape, columns.shape[1])

        return np.asarray(self._kept("pmf", arithmetic, compute))

    def _simulation(self) -> str:
        return f"sim.fixed_budget({self.task}, t)" if self._can_simulate() else ""
