"""Algorithms."""

from typing import Any

from theory import symbols
from theory.descriptions.base import CONSTRUCTORS, Description, spell
from theory.descriptions.mutations import BitFlip, Mutation, OneBit
from theory.descriptions.rates import RateLike
from theory.formulas import as_integer

_STANDARD_RATE = 1 / symbols.n


class Algorithm(Description, abstract=True):
    pass


class EA(Algorithm):
    """The (1+λ) EA: mutate the parent λ = `offspring` times, and keep the best offspring if it is no worse.

    Ties among offspring break uniformly. A bare rate means `BitFlip(rate)`.

    >>> EA("1/(i + 1)", offspring=4)
    EA(1/(i + 1), offspring=4)
    """

    mutation: Any = _STANDARD_RATE
    offspring: int = 1

    def __post_init__(self) -> None:
        if not isinstance(self.mutation, Mutation):
            self._set(mutation=BitFlip(self.mutation))
        self._set(offspring=as_integer(self.offspring, "offspring", 1))

    def _arguments(self) -> tuple[object, ...]:
        mutation, *rest = self._values()
        return (
            mutation.rate if isinstance(mutation, BitFlip) and mutation.zero == "keep" else mutation,
            *rest,
        )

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
