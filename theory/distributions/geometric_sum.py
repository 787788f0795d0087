"""The law of a sum of independent terms, each 0 or Geometric(r) with equal chance, by contour integration.

With v = 1 - 1/z, the generating function is M(v) = prod (r - v/2)/(r - v), and

    P(T = t) = 1/(2πi) ∫ M(v) (1 - v)^(t-1) dv,      P(T > t) = 1/(2πi) ∫ M(v) (1 - v)^t dv/v,

upward on a path that has the poles r on its right and, for P(T > t), 0 on its left. With 0 on its right
the second integral is -P(T <= t). A hyperbola through the saddle point meets no cancellation, so far tails
keep their relative accuracy, and the trapezoidal rule converges geometrically on it. The cost is free of t.
"""

import math
from collections.abc import Callable

import numpy as np

from theory.arithmetic import Array
from theory.distributions.law import Kind, Law
from theory.errors import OutOfReach

_LEAN = 0.5
# Beyond this distance from 0, (1 - v)^t need not fall along the arms.
_WIDEST = 0.15
_LOG_UNDERFLOW = -760.0


class GeometricSumLaw(Law):
    """In floats, for rates above 0. `fallback` serves the times at which the integral fails its checks."""

    def __init__(self, rates: Array, fallback: Callable[[], Law]) -> None:
        self._rates, self._fallback = rates, fallback
        self._mean = float((0.5 / rates).sum())
        self._contours: list[_Contour] = []

    def never(self) -> float:
        return 0.0

    def chances(self, kind: Kind, times: Array) -> Array:
        t = times.astype(float)
        if kind == "pmf":
            result = self._integrals("pmf", t)
        else:
            late = t >= self._mean
            result = np.empty(len(t))
            result[late], result[~late] = self._integrals("sf", t[late]), self._integrals("cdf", t[~late])
            result = np.where(late == (kind == "sf"), result, 1 - result)
        if (failed := np.isnan(result)).any():
            try:
                result[failed] = self._fallback().chances(kind, times[failed])
            except OutOfReach as error:
                raise OutOfReach(
                    f"the contour integral fails its checks at t = {times[failed][0]}, and {error}"
                ) from None
        return result

    def _integrals(self, kind: Kind, times: Array) -> Array:
        result = np.full(len(times), np.nan)
        for contour in self._contours:
            if contour.kind == kind:
                contour.fill(times, result)
        for k in np.flatnonzero(np.isnan(result)):
            if not np.isnan(result[k]):
                continue
            saddle, log_bound = self._saddle(kind, times[k])
            if log_bound < _LOG_UNDERFLOW:
                # Chernoff's bound only falls further out.
                result[times >= times[k] if saddle > 0 else times == times[k]] = 0.0
                continue
            for step in (1 / 12, 1 / 48):
                contour = _Contour(self._rates, kind, saddle, times[k], step)
                contour.fill(times, result)
                if not np.isnan(result[k]):
                    self._contours = [*self._contours[-99:], contour]
                    break
        return result

    def _saddle(self, kind: Kind, t: float) -> tuple[float, float]:
        """Where the integrand is least on the real axis, and the logarithm of Chernoff's bound there."""
        rates, least = self._rates, self._rates.min()

        def slope(v: float) -> float:
            pole = 0 if kind == "pmf" else 1 / v
            return float((1 / (rates - v) - 1 / (2 * rates - v)).sum() - t / (1 - v) - pole)

        # Bisect the logarithm of the distance to the singular point on the right.
        right = 0.0 if kind == "cdf" else least
        near, far = (
            math.log(least) - 33 if right else math.log(least) - 20,
            math.log(least) if kind == "sf" else 40.0,
        )
        for _ in range(22):
            middle = (near + far) / 2
            near, far = (middle, far) if slope(right - math.exp(middle)) > 0 else (near, middle)
        saddle = right - math.exp(near)
        return saddle, float(np.log1p(saddle / (2 * (rates - saddle))).sum() + t * math.log1p(-saddle))


def _log1p(v: Array) -> Array:
    """numpy's complex log1p loses the real part of small arguments."""
    return np.asarray(np.log1p(v.real * (2 + v.real) + v.imag**2) / 2 + 1j * np.arctan2(v.imag, 1 + v.real))


class _Contour:
    """The nodes on the upper half of one hyperbola. They serve the times near the one it was made for."""

    def __init__(self, rates: Array, kind: Kind, saddle: float, t: float, step: float) -> None:
        self.kind, self.first, self.last = kind, 0.0, -1.0
        if saddle < -_WIDEST:
            return
        # The second derivative of the integrand's logarithm at the saddle, scaled against overflow.
        gaps = rates - saddle
        scaled = (gaps.min() / gaps) ** 2 * (1 - (gaps / (rates + gaps)) ** 2)
        curvature = math.hypot(math.sqrt(scaled.sum()) / gaps.min(), 0 if kind == "pmf" else 1 / saddle)
        width = 1 / curvature
        self.first, self.last = max(t - 2 * curvature, t / 2), min(t + 2 * curvature, 2 * t)
        # On the arms |M| < e^(n/2), so the rest of the path is negligible once (1 - v)^t is below this.
        reach = (len(rates) / 2 - _LOG_UNDERFLOW) / max(self.first, 1) * 2
        if reach > _WIDEST:
            self.last = -1.0
            return
        angles = np.arange(0, math.acosh(1 + max(reach - saddle, 60 * width) / (_LEAN * width)) + step, step)
        v = saddle + width * (1j * np.sinh(angles) + _LEAN * (np.cosh(angles) - 1))
        weights = width * (np.cosh(angles) - 1j * _LEAN * np.sinh(angles)) * step / math.pi
        weights[0] /= 2
        weights /= {"pmf": 1 - v, "sf": v, "cdf": -v}[kind]
        blocks = np.arange(0, len(rates), 16)
        log_products = [np.log(np.multiply.reduceat((rates - x / 2) / (rates - x), blocks)).sum() for x in v]
        log_weights, log_decay = np.log(weights) + log_products, _log1p(-v)
        sizes = (log_weights + np.array([[self.first], [self.last]]) * log_decay).real
        used = slice(np.flatnonzero(~(sizes < sizes[:, :1] - 45).all(axis=0))[-1] + 2)
        self.log_weights, self.log_decay = log_weights[used], log_decay[used]

    def fill(self, times: Array, result: Array) -> None:
        """Write the integrals that are missing and that pass the checks."""
        wanted = np.flatnonzero(np.isnan(result) & (self.first <= times) & (times <= self.last))
        for first in range(0, len(wanted), 4096):
            part = wanted[first : first + 4096]
            logs = self.log_weights + times[part, None] * self.log_decay
            terms = np.exp(logs - logs[:, :1].real)
            total, coarse = terms.real.sum(axis=1), 2 * terms.real[:, ::2].sum(axis=1)
            converged = (abs(total - coarse) < 1e-7 * total) & (abs(terms[:, -1]) < 1e-15 * total)
            sound = converged & (abs(terms).sum(axis=1) < 50 * total)
            result[part[sound]] = np.exp(logs[sound, 0].real + np.log(total[sound]))
