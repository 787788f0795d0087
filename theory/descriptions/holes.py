"""What only `optimize` accepts: a rate that is left open, and a length that an adversary picks."""

import math
from typing import Any, NoReturn

import sympy

from theory import symbols
from theory.arithmetic import Arithmetic
from theory.descriptions.base import Description, as_list, brief, is_list
from theory.descriptions.rates import Rate
from theory.formulas import Formula, as_formula, as_integer


class Free(Rate):
    """A hole for `optimize` to fill: one value, one for each position (`Free(i)`) or fitness (`Free(f)`).

    `among` lists the values that it may take, as numbers or formulas in n.

    >>> Free(symbols.f, among=[1, 2, 4])
    Free(f, among=[1, 2, 4])
    """

    by: Formula = None
    among: Any = None

    def __post_init__(self) -> None:
        if is_list(self.by):
            raise TypeError("the values to choose from need their name: write Free(among=[...])")
        if self.by is not None:
            self._set(by=as_formula(self.by, "the variable of Free"))
            if self.by not in (symbols.i, symbols.f):
                raise ValueError(f"Free takes i (by position), f (by fitness) or nothing (one value), not {self.by}")
        if self.among is None:
            return
        if not is_list(self.among) or not len(as_list(self.among, "among")):
            raise ValueError(f"among must be a list with at least one value, not {brief(self.among)}")
        among = tuple(dict.fromkeys(as_formula(value, "a value of among") for value in self.among))
        for value in among:
            if value.free_symbols - {symbols.n}:
                raise ValueError(f"a value of among must be a number or a formula in n, not {value}")
        self._set(among=among)

    @property
    def variables(self) -> frozenset[str]:
        return frozenset(() if self.by is None else self.by.name)

    def values(self, arithmetic: Arithmetic, *, n: Any, i: Any, f: Any) -> NoReturn:
        refuse_holes(self)
        raise AssertionError


class UpTo(Description):
    """Any length from 1 to N, picked by an adversary. N is a whole number, a symbol or infinity.

    `optimize` then minimises the worst ratio, over n, of the runtime on LeadingOnes(n) to n²/2.

    >>> UpTo(1e6)
    UpTo(1000000)
    """

    N: Formula

    def __post_init__(self) -> None:
        if self.N is None or (not is_list(self.N) and self.N in ("inf", "oo", math.inf, sympy.oo)):
            self._set(N=math.inf)
            return
        last = as_formula(self.N, "N")
        if last.has(symbols.i, symbols.f):
            raise ValueError(f"N cannot hold i or f, as {last} does")
        own = self.N if isinstance(self.N, sympy.Symbol) else last
        self._set(N=as_integer(last, "N", 1) if last.is_number else own)


def holes_in(value: object) -> list[Free | UpTo]:
    if isinstance(value, Free | UpTo):
        return [value]
    parts = value._values() if isinstance(value, Description) else ()
    return [hole for part in parts for hole in holes_in(part)]


def refuse_holes(*descriptions: object) -> None:
    for hole in (hole for description in descriptions for hole in holes_in(description)):
        if isinstance(hole, Free):
            raise ValueError(
                f"{hole!r} has no value yet: give a rate, or let optimize fill it and take its `algorithm`"
            )
        raise ValueError(f"{hole!r} is for optimize alone: give one length, a list of lengths or a distribution")
