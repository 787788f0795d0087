"""The points at which a claim is tested, and descriptions with a point's values put in."""

import inspect
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

import mpmath
import sympy

import theory
from sim.verification.claims.evaluation import exactly
from sim.verification.claims.language import MOMENTS, read_formula
from theory.formulas import as_formula, formula_text

Point: TypeAlias = dict[sympy.Symbol, sympy.Expr]

MOST_POINTS = 100_000
_RESERVED = {"i", "f", "e", "pi", "inf", *MOMENTS}
OF_RATES = set(sympy.symbols("n i f"))
_NEXT_PARAMETER = re.compile(r"[;,\s]+(?=\w+\s*=(?!=))")
_RANGE = re.compile(r"(.+?)\.\.(.+?)(?::\s*([x*]?)(.+))?")
# A quoted string is matched too, to be skipped. A name before = or ( is a keyword or a function.
_NAME = re.compile(r"""'[^']*'|"[^"]*"|\b[^\W\d]\w*\b(?!\s*(?:=(?!=)|\())""")


def points(over: Any) -> list[Point]:
    """Every combination, the first parameter changing slowest. Values may use the parameters before them.

    >>> [point_text(point) for point in points("n=2..8:x2; k=1..n/4")]
    ['n = 4, k = 1', 'n = 8, k = 1', 'n = 8, k = 2']
    """
    found: list[Point] = [{}]
    for name, values in _parameters(over):
        symbol = sympy.Symbol(name)
        if not name.isidentifier() or name in _RESERVED:
            raise ValueError(f"{name!r} cannot name a parameter; {', '.join(sorted(_RESERVED))} are taken")
        if symbol in found[0]:
            raise ValueError(f"the parameter {name} is given twice")
        longer = ({**point, symbol: value} for point in found for value in _values(name, values, point))
        found = list(itertools.islice(longer, MOST_POINTS + 1))
        if not found:
            raise ValueError(f"the parameter {name} has no values")
        if len(found) > MOST_POINTS:
            raise theory.OutOfReach(f"a grid may have {MOST_POINTS} points; take steps, as in n=1..10**6:x2")
    return found


def _parameters(over: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(over, Mapping):
        yield from ((str(name), values) for name, values in over.items())
        return
    for text in [over] if isinstance(over, str) else over or ():
        for part in filter(None, _NEXT_PARAMETER.split(str(text).strip())):
            name, sign, values = part.partition("=")
            if not sign:
                raise ValueError(f"cannot read {part!r}; write a parameter's values as n=1..100 or p=0.1,0.2")
            yield name.strip(), values


def _items(text: str) -> Iterator[str]:
    """The parts between the commas that are outside parentheses."""
    depth = start = 0
    for place, character in enumerate(text + ","):
        depth += (character == "(") - (character == ")")
        if character == "," and (depth <= 0 or place == len(text)):
            yield text[start:place].strip()
            start = place + 1


def _values(name: str, values: Any, point: Point) -> Iterator[sympy.Expr]:
    def number(value: Any) -> sympy.Expr:
        result = exactly(read_formula(value) if isinstance(value, str) else as_formula(value, name), point)
        if not result.is_number or not result.is_real:
            raise ValueError(f"{name} = {value} is no finite number; a value may use only the parameters before it")
        return result

    listed = _items(values) if isinstance(values, str) else values if isinstance(values, Iterable) else [values]
    for item in listed:
        if not (match := isinstance(item, str) and _RANGE.fullmatch(item)):
            yield number(item)
            continue
        value, last, is_factor, step = number(match[1]), number(match[2]), match[3], number(match[4] or 1)
        if step <= (1 if is_factor else 0) or (is_factor and value <= 0):
            raise ValueError(f"the steps of {name}={item} must go upward")
        if not (match[4] or value.is_Integer):
            raise ValueError(f"{name}={item} needs a step, as in 0.1..0.5:0.1")
        while value <= last:
            yield value
            value = value * step if is_factor else value + step


def _short(value: sympy.Expr) -> str:
    is_long = max(abs(value.p), value.q) >= 10**15 if value.is_Rational else len(formula_text(value)) > 30
    return str(mpmath.nstr(mpmath.mpf(value.evalf(15)), 9)) if is_long else formula_text(value)


def point_text(point: Point) -> str:
    return ", ".join(f"{name} = {_short(value)}" for name, value in point.items())


def call(function: Callable[..., Any], point: Point) -> Any:
    """Call a function with the parameters that it names. Whole numbers arrive as `int`."""
    given = {name.name: int(value) if value.is_Integer else value for name, value in point.items()}
    wanted = inspect.signature(function).parameters
    if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in wanted.values()):
        given = {name: value for name, value in given.items() if name in wanted}
    return function(**given)


def filled(description: Any, point: Point) -> Any:
    """The description at a point. It is given as text, as a description, or as a function of the parameters."""
    if callable(description):
        description = call(description, point)
    if not isinstance(description, str):
        if not {symbol.name for symbol in getattr(description, "free_symbols", ())} & {name.name for name in point}:
            return description
        if not isinstance(getattr(description, "n", None), sympy.Expr) and description.free_symbols <= OF_RATES:
            return description
        description = repr(description)
    # Filling in the text lets a parameter stand where a description takes no symbol, as in offspring=k.
    spelt = {name.name: f"({formula_text(value)})" for name, value in point.items()}
    return theory.parse(_NAME.sub(lambda match: spelt.get(match[0], match[0]), description))
