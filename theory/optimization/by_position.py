"""One rate for each position, where the best ones are known. docs/optimal-rates.md derives them.

On LeadingOnes the mean is the sum of w_i/(2 r_i) with w_i = P(n >= i), and the r_i sum to at most 1. By
Cauchy-Schwarz the best r_i are proportional to sqrt(w_i). Against an adversary, w_i = 1/(2i - 1)².
"""

from typing import Any

import numpy as np
import sympy

from theory.arithmetic import EXPRESSIONS, FLOATS, Array
from theory.descriptions import BitFlip, Geometric, LengthDistribution, OneBit, Table, TruncatedGeometric
from theory.descriptions.holes import UpTo
from theory.descriptions.root_tail import RootTail
from theory.errors import check_limit
from theory.optimization.request import LONGEST_TABLE, Request, Solution
from theory.solvers import coupons
from theory.symbols import i, n

CLOSED_FORM = "closed form"
_LONGEST_EXACT = 1000


def solve(request: Request) -> Solution | None:
    task = request.task
    is_unknown = isinstance(task.n, LengthDistribution | UpTo)
    if not request.is_sum:
        is_even = request.is_fixed and task.is_classic and task.start is None and request.hole.among is None
        return Solution(1 / n, CLOSED_FORM, 0.0) if is_even and coupons.applies(task) else None
    if is_unknown and (task.target is not None or task.mutation.needs_whole_string):
        return None
    if request.hole.among is not None:
        is_plain = isinstance(task.mutation, BitFlip) and task.mutation.zero == "keep"
        return _from_portfolio(request) if is_plain and not isinstance(task.n, UpTo) else None
    if isinstance(task.n, UpTo):
        return _against_adversary(request)
    if isinstance(task.n, Geometric | TruncatedGeometric) and task.n.q != 1:
        return for_geometric(request)
    return _for_distribution(request) if is_unknown else _for_known_length(request)


def _is_one_bit(request: Request) -> bool:
    return isinstance(request.task.mutation, OneBit)


def _for_known_length(request: Request) -> Solution:
    task = request.task
    if request.is_fixed:
        count = sympy.Integer(max(0, -(-task.goal // 1)))
    else:
        count = task.n if task.target is None else sympy.ceiling(task.target.xreplace({n: task.n}))
    if not count:
        return Solution(1 / n, CLOSED_FORM, 0.0, count)
    rate = 1 / count if _is_one_bit(request) else 1 / (count - i + 1)
    if count != task.n:
        rate = sympy.Piecewise((rate, i <= count), (0, True))
    return Solution(rate, CLOSED_FORM, 0.0, count**2 / 2)


def for_geometric(request: Request) -> Solution:
    lengths = request.task.n
    root = sympy.sqrt(1 - lengths.q)
    total, rate = 1 / (1 - root), 1 - root
    if isinstance(lengths, TruncatedGeometric):
        rate /= 1 - root ** (lengths.N - i + 1)
        if request.is_exact:
            if not lengths.free_symbols:
                check_limit("N for exact rates", lengths.N, _LONGEST_EXACT)
            total *= 1 - root**lengths.N
        elif lengths.sf(lengths.N - 1) > 1e-200:
            # Otherwise the cut changes no digit of the total, and a table's far entries would underflow.
            return _for_distribution(request)
    return Solution(root ** (i - 1) / total if _is_one_bit(request) else rate, CLOSED_FORM, 0.0, total**2 / 2)


def _for_distribution(request: Request) -> Solution:
    if request.longest is None:
        request.needs_numbers()
        rate = RootTail(request.task.n, bitflip=not _is_one_bit(request))
        return Solution(rate, CLOSED_FORM, 0.0, rate.total**2 / 2)
    if request.is_exact:
        check_limit("positions for exact rates", request.longest, _LONGEST_EXACT)
        reached = request.task.n.at_least(EXPRESSIONS, np.arange(1, request.longest + 1))
        roots = np.frompyfunc(sympy.sqrt, 1, 1)(reached)
    else:
        roots = np.maximum(np.sqrt(request.reach_chances(request.longest)), 1e-160)
    table, total = _in_proportion(request, roots)
    return Solution(table, CLOSED_FORM, 0.0, total**2 / 2)


def _against_adversary(request: Request) -> Solution:
    last = request.longest
    if not isinstance(last, int):
        total = _odd_harmonic(last)
        share = total if _is_one_bit(request) else total - _odd_harmonic(i - 1)
        note = "a description cannot hold harmonic numbers, so there is an algorithm only for a number N"
        return Solution(None, CLOSED_FORM, 0.0, total, 1 / ((2 * i - 1) * share), note)
    check_limit(
        "N for a table of rates (a symbol gives formulas)", last, _LONGEST_EXACT if request.is_exact else LONGEST_TABLE
    )
    odd = EXPRESSIONS.array(range(1, 2 * last, 2)) if request.is_exact else np.arange(1.0, 2 * last, 2)
    table, total = _in_proportion(request, 1 / odd)
    return Solution(table, CLOSED_FORM, 0.0, total)


def _odd_harmonic(count: sympy.Expr) -> sympy.Expr:
    """1 + 1/3 + ... + 1/(2 count - 1)."""
    return sympy.harmonic(2 * count) - sympy.harmonic(count) / 2


def _in_proportion(request: Request, weights: Array) -> tuple[Table, Any]:
    """The rates whose r_i are proportional to the weights and sum to 1, and the sum of the weights."""
    # This is `to_bitflip` with 1 - r_1 - ... - r_(i-1) summed from the far end, so the last rate is exactly 1.
    tails = (EXPRESSIONS if request.is_exact else FLOATS).running_sum(weights[::-1])[::-1]
    return Table(weights / (tails[0] if _is_one_bit(request) else tails)), tails[0]


def _from_portfolio(request: Request) -> Solution:
    """From the last position back: the bits from i on cost V_i = w_i/p_i + V_(i+1)/(1 - p_i)."""
    task, choices = request.task, request.choices()
    if task.problem.free_symbols:
        request.needs_numbers()
    count = request.size()
    check_limit("positions times values of among", count * len(choices), 10**7)
    weights = request.reach_chances(count)
    if request.is_fixed:
        weights[max(0, -(-task.goal // 1)) :] = 0
    rates, rests = (np.array([float(x) for x in values]) for values in (choices, [1 - p for p in choices]))
    picked, later = [], 0.0
    with np.errstate(divide="ignore", over="ignore"):
        for weight in weights[::-1]:
            costs = (weight / rates if weight else 0 * rates) + (later / rests if later else 0)
            picked.append(choices[best := int(costs.argmin())])
            later = costs[best]
    return Solution(Table(picked[::-1]), "dynamic programming over the positions", 0.0)
