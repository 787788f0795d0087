"""Populations over time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.results.fitness import FitnessSamples


@dataclass(frozen=True, eq=False, repr=False)
class Trace:
    """The true fitness of the population after t generations: that of its `best` member, and its `average`.

    If levels were asked for, `shares[k, ..., j]` is the share of run k's members whose fitness is `levels[j]`.
    The axes in between are those of t.
    """

    best: FitnessSamples
    average: FitnessSamples
    levels: NDArray[np.float64] | None = None
    shares: NDArray[np.float64] | None = None

    @property
    def t(self) -> Any:
        return self.best.t

    @property
    def seed(self) -> int:
        return self.best.seed

    def __repr__(self) -> str:
        last = int(np.argmax(self.t))
        t, best, average = (np.ravel(x)[last] for x in (self.t, self.best.mean(), self.average.mean()))
        return (
            f"<Trace: best {best:.6g} and average {average:.6g} after {t:.0f} iterations, "
            f"{len(self.best.samples)} runs; engine {self.best.engine}, seed {self.seed}>"
        )
