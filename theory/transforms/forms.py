"""The forms in which rates come. A transformation hands back the form that it was given."""

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np
import sympy

from theory import symbols
from theory.arithmetic import EXPRESSIONS, FLOATS, RATIONALS, Arithmetic, Array, NotRational, RationalFunctions
from theory.descriptions import EA, Algorithm, BitFlip, OneBit, Table, parse
from theory.descriptions.algorithms import MutatingAlgorithm
from theory.descriptions.base import brief
from theory.descriptions.holes import refuse_holes
from theory.descriptions.mutations import Mutation
from theory.descriptions.rates import RateLike
from theory.descriptions.tables import as_rate
from theory.errors import OutOfReach
from theory.sequences import RateSequence, Sequence

LONGEST_EXACT_LIST = 1000


def keeping_form(given: Any, bare: type[BitFlip | OneBit], transform: Callable[[Any], BitFlip | OneBit]) -> Any:
    """Apply a map of mutations to an algorithm, a mutation or a rate. A rate stands for `bare(rate)`."""
    given = parse(given) if isinstance(given, str) else given
    refuse_holes(given)
    if isinstance(given, Algorithm):
        if not isinstance(given, EA) or given != EA(given.mutation):
            remedy = "; pass its mutation alone to convert that" if isinstance(given, MutatingAlgorithm) else ""
            raise ValueError(f"runtimes carry over only for the (1+1) EA and RLS, not for {brief(given)}{remedy}")
        return dataclasses.replace(given, mutation=transform(given.mutation))
    if isinstance(given, Mutation):
        return transform(given)
    rate = transform(bare(as_rate(given))).rate
    return listed(rate) if isinstance(rate, Table) and not isinstance(given, Table) else rate


def listed(table: Table) -> Any:
    """Floats as an array, and exact values as a list."""
    return np.array(table.entries) if isinstance(table.entries, np.ndarray) else list(table.entries)


def as_sequence(rate: RateLike, purpose: str) -> Sequence:
    if isinstance(rate, Sequence):
        return rate
    if not isinstance(rate, sympy.Expr) or rate.free_symbols - {symbols.i}:
        raise ValueError(f"{purpose} needs an infinite sequence or a formula in i alone, not {brief(rate)}")
    return RateSequence(rate)


def tabulated(compute: Callable[[Arithmetic], Array], exact: bool) -> Table:
    """The values in floats, or in the simplest exact arithmetic that holds them."""
    if not exact:
        with np.errstate(all="ignore"):
            return Table(np.array(compute(FLOATS), float))
    for arithmetic in (RATIONALS, RationalFunctions()):
        try:
            return Table([arithmetic.to_sympy(value) for value in compute(arithmetic)])
        except NotRational:
            continue
        except OutOfReach:
            if arithmetic is RATIONALS:
                raise
    return Table(list(compute(EXPRESSIONS)))


def transformed_table(table: Table, transform: Callable[[Arithmetic, Array], Array]) -> Table:
    """Apply a map of arrays to a table by position."""
    if table.by != symbols.i:
        raise ValueError(f"this takes rates by position, not by fitness: {brief(table)}")

    def compute(arithmetic: Arithmetic) -> Array:
        values = table.values(arithmetic, n=None, i=np.arange(1, len(table) + 1), f=None)
        if (negative := arithmetic.is_negative(values)).any():
            raise ValueError(f"rates must be at least 0, but entry {np.argmax(negative) + 1} is not")
        return transform(arithmetic, values)

    exact = len(table) <= LONGEST_EXACT_LIST or table.free_symbols != {symbols.i}
    return tabulated(compute, exact)


def tails(arithmetic: Arithmetic, values: Array) -> Array:
    return arithmetic.running_sum(values[::-1])[::-1]


def simplified(formula: sympy.Expr) -> sympy.Expr:
    """The shortest of a few cheap rewritings."""
    factored = sympy.factor(formula)
    merged = sympy.powsimp(sympy.powdenest(factored, force=True), force=True)
    return min((factored, merged, formula), key=sympy.count_ops)
