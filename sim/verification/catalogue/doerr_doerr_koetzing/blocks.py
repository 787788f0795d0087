"""One falling, summable sequence against the paper's lower bounds as limits.

With n_0 = 0 and n_k = 2^(k³), it is p_i = 1/(2k(k + 1) n_k) for n_(k-1) < i <= n_k. Block k sums to at most
1/(2k(k + 1)), so the total is at most 1/2.
"""

from typing import Any

import sympy

from sim.verification.claims.evaluation import intervals

END = "2**(k**3)"
DEFINITION = (
    r"With $n_k = 2^{k^3}$, take $p_i = 1/(2k(k+1) n_k)$ for $n_{k-1} < i \le n_k$, which falls and has "
    r"$\Sigma \le 1/2$."
)


def end(k: int) -> int:
    return 2 ** (k**3) if k else 0


def rate(k: int) -> sympy.Rational:
    return sympy.Rational(1, 2 * k * (k + 1) * end(k))


def first_rates(k: int) -> list[Any]:
    """Those up to n_k."""
    return [rate(block) for block in range(1, k + 1) for _ in range(end(block) - end(block - 1))]


def mean(n: int) -> Any:
    """E(n) of the EA on LeadingOnes: equation (8), summed as a geometric series in each block."""
    mp = intervals(30).mp
    total, log_waiting, k = 0, 0, 1
    while end(k - 1) < n:
        p = mp.mpf(1) / rate(k).q
        growth = -(min(n, end(k)) - end(k - 1)) * mp.log1p(-p)
        total += mp.exp(log_waiting) * mp.expm1(growth) * (1 - p) / (2 * p * p)
        log_waiting, k = log_waiting + growth, k + 1
    return total
