"""Algorithms."""

from abc import abstractmethod
from typing import Any

from theory import symbols
from theory.descriptions.base import CONSTRUCTORS, Description, spell
from theory.descriptions.mutations import BitFlip, Mutation, OneBit
from theory.descriptions.rates import RateLike
from theory.formulas import as_fraction, as_integer

_STANDARD_RATE = 1 / symbols.n


class Algorithm(Description, abstract=True):
    @property
    @abstractmethod
    def offspring(self) -> int:
        """How many strings a generation creates."""

    def evaluations(self, is_uncertain: bool) -> tuple[int, int]:
        """How many calls of the fitness function come before the first generation, and how many each one makes."""
        return 0, self.offspring


class MutatingAlgorithm(Algorithm, abstract=True):
    """A bare rate means `BitFlip(rate)`."""

    mutation: Any

    def __post_init__(self) -> None:
        if not isinstance(self.mutation, Mutation):
            self._set(mutation=BitFlip(self.mutation))

    def _arguments(self) -> tuple[object, ...]:
        mutation, *rest = self._values()
        return (
            mutation.rate if isinstance(mutation, BitFlip) and mutation.zero == "keep" else mutation,
            *rest,
        )


class EA(MutatingAlgorithm):
    """The (μ+λ) EA: mutate a uniform one of the μ = `parents`, λ = `offspring` times, and keep the best μ of all.

    An offspring wins a tie with a parent, and other ties break uniformly. A bare rate means `BitFlip(rate)`.
    An evaluation is the average of `samples` calls of the fitness function. Where fitness is noisy or dynamic,
    the parents are evaluated anew in every generation.

    >>> EA("1/(i + 1)", offspring=4)
    EA(1/(i + 1), offspring=4)
    """

    mutation: Any = _STANDARD_RATE
    offspring: int = 1
    parents: int = 1
    samples: int = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(**{name: as_integer(getattr(self, name), name, 1) for name in ("offspring", "parents", "samples")})

    def evaluations(self, is_uncertain: bool) -> tuple[int, int]:
        parents, offspring = self.parents * self.samples, self.offspring * self.samples
        return (0, parents + offspring) if is_uncertain else (parents, offspring)

    def __repr__(self) -> str:
        if isinstance(self.mutation, OneBit) and self._values()[1:] == EA()._values()[1:]:
            return f"RLS({'' if self.mutation.rate == _STANDARD_RATE else spell(self.mutation.rate)})"
        return super().__repr__()


def RLS(rate: RateLike = _STANDARD_RATE) -> EA:
    """Randomised local search: `EA(OneBit(rate))`.

    >>> RLS() == EA(OneBit("1/n"))
    True
    """
    return EA(OneBit(rate))


CONSTRUCTORS["RLS"] = RLS


class Tournament(MutatingAlgorithm):
    """The non-elitist EA: each of the next λ = `population` strings is a mutant of a tournament's winner.

    A tournament draws `size` contestants with replacement and evaluates each afresh. Ties break uniformly.

    >>> Tournament("0.2/n", population=200)
    Tournament(1/(5*n), 200)
    """

    population: int
    size: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        self._set(population=as_integer(self.population, "population", 1), size=as_integer(self.size, "size", 1))

    @property
    def offspring(self) -> int:
        return self.population

    def evaluations(self, is_uncertain: bool) -> tuple[int, int]:
        return 0, self.size * self.population


class UMDA(Algorithm):
    """Sample `population` strings bit by bit, and take each bit's frequency among the best `selected` as its chance.

    The chances start at 1/2 and are kept within [1/n, 1 - 1/n]. Ties break uniformly. The first sample is
    generation 1.

    >>> UMDA(100, selected=50)
    UMDA(100, 50)
    """

    population: int
    selected: int

    def __post_init__(self) -> None:
        self._set(**{name: as_integer(getattr(self, name), name, 1) for name in ("population", "selected")})
        if self.selected > self.population:
            raise ValueError(f"selected must lie in 1..population = 1..{self.population}, not {self.selected}")

    @property
    def offspring(self) -> int:
        return self.population


class CompactGA(Algorithm):
    """Sample two strings, and where they differ move the chance of a one by 1/K towards the better string.

    The chances start at 1/2 and are kept within [1/n, 1 - 1/n]. A tie goes to either string with equal
    chance. The first pair is generation 1.

    >>> CompactGA(50)
    CompactGA(50)
    """

    K: Any
    """Kept as a Fraction."""

    def __post_init__(self) -> None:
        self._set(K=as_fraction(self.K, "K"))
        if self.K < 1:
            raise ValueError(f"K must be at least 1, not {self.K}")

    @property
    def offspring(self) -> int:
        return 2
