"""Where a formula in i may change course: the signs of its conditions and inner sums, and the peaks of its parts."""

import functools
import itertools
from collections.abc import Callable, Iterator

import sympy
from flint import fmpq

from theory.arithmetic import working_precision
from theory.errors import OutOfReach
from theory.formulas.pointwise import value_at
from theory.sequences.growth import Undecided, expansion
from theory.symbols import i

_MOST_BITS, _USUAL_BITS = 2**12, 2**9
_POSITIVE = sympy.Dummy(positive=True)


def constant_bits(formula: sympy.Expr) -> int:
    """The length of the longest number in the formula."""
    return max((int(max(abs(x.p), x.q)).bit_length() for x in formula.atoms(sympy.Rational)), default=1)


def is_stepped(formula: sympy.Expr) -> bool:
    """Whether it may jump without end, so that no sample speaks for its neighbours."""
    return any(node.has(i) for node in formula.atoms(sympy.floor, sympy.ceiling)) or any(
        power.exp.has(i) and power.base.is_negative for power in formula.atoms(sympy.Pow)
    )


def _switches(formula: sympy.Expr) -> Iterator[tuple[sympy.Expr, bool]]:
    """Expressions whose sign matters, and whether it picks a branch."""
    for node in sympy.preorder_traversal(formula):
        if not node.has(i):
            continue
        if node.is_Relational:
            yield node.lhs - node.rhs, True
        elif isinstance(node, sympy.Min | sympy.Max):
            yield from ((a - b, True) for a, b in itertools.combinations(node.args, 2))
        elif node.is_Add and any(term.could_extract_minus_sign() for term in node.args):
            yield node, False
        elif isinstance(node, sympy.log) and not node.args[0].subs(i, _POSITIVE + 1).is_Add:
            yield node.args[0] - 1, False


def _sign_at(expression: sympy.Expr, k: int) -> int:
    try:
        with working_precision(128 + 4 * k.bit_length()):
            value = value_at(expression, {i: fmpq(k)})
    except (OutOfReach, ValueError):
        return 0
    return int(value > 0) - int(value < 0)


def _changes(sign: Callable[[int], int], points: list[int]) -> Iterator[int]:
    """Each k such that the sign differs at k and k + 1, as far as `points` reveal it."""
    for low, end in itertools.pairwise(points):
        for _ in range(4):
            if sign(low) == sign(end):
                break
            high = end
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (middle, high) if sign(middle) == sign(low) else (low, middle)
            yield low
            low = high


def _final_sign(expression: sympy.Expr) -> int | None:
    try:
        return expansion(expression).sign
    except Undecided:
        return None


def _scan(expression: sympy.Expr, bits: int, extra: list[int], most_bits: int = _MOST_BITS) -> list[int] | None:
    """The changes of sign, or None if the sign has not reached its last value by 2^most_bits."""
    sign, final = functools.cache(functools.partial(_sign_at, expression)), _final_sign(expression)
    while final is not None and sign(1 << bits) != final:
        if (bits := 2 * bits) > most_bits:
            return None
    grid = {*range(1, 16), *(m << power for power in range(2, bits - 1) for m in (4, 6)), *extra}
    return list(_changes(sign, sorted(grid)))


def _step(expression: sympy.Expr) -> sympy.Expr:
    return expression.xreplace({i: i + 1}) - expression


def _reach(formula: sympy.Expr) -> int:
    return min(_MOST_BITS, 24 + 2 * constant_bits(formula))


def _sharp_turns(formula: sympy.Expr) -> list[int] | None:
    """The peaks and troughs of its parts that samples could miss, or None if one may lie too far out."""
    found: list[int] = []
    for part in set(sympy.preorder_traversal(formula)):
        if not (part.is_Add or part.is_Mul or part.is_Pow) or sum(argument.has(i) for argument in part.args) < 2:
            continue
        turns = _scan(_step(part), _reach(formula), [], _USUAL_BITS)
        # The integral to infinity follows a whole term over its peak.
        if turns is None and part not in (formula, *sympy.Add.make_args(formula)):
            return None
        change = (part.xreplace({i: 2 * i}) / part - 1) ** 2
        found += [k for k in turns or () if _sign_at(100 * change - 1, k) >= 0]
    return found


@functools.lru_cache(maxsize=256)
def breaks(formula: sympy.Expr) -> tuple[int, ...] | None:
    """The positions where a branch changes or a peak may hide, or None if they are not all found."""
    if is_stepped(formula) or formula.free_symbols - {i} or (peaks := _sharp_turns(formula)) is None:
        return None
    found = set(peaks)
    for switch, picks_branch in set(_switches(formula)):
        if picks_branch and _final_sign(switch) is None:
            return None
        # Two crossings between samples have a turning point between them.
        turns = _scan(_step(switch), _reach(formula), []) or []
        crossings = _scan(switch, _reach(formula), [k + shift for k in turns for shift in (0, 1, 2)])
        if crossings is None:
            return None
        found.update(crossings, turns)
    return tuple(sorted(found))


@functools.lru_cache(maxsize=256)
def decreasing_from(formula: sympy.Expr) -> int | None:
    """A position after the last rise of a formula that is smooth in the end."""
    if (points := breaks(formula)) is None or _final_sign(step := _step(formula)) not in (-1, 0):
        return None
    changes = _scan(step, _reach(formula), [k + shift for k in points for shift in (-1, 0, 1, 2) if k + shift])
    if changes is None:
        return None
    return max((k + 1 for k in changes if _sign_at(step, k) > 0), default=1)
