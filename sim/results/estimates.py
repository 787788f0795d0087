"""Estimates from independent samples, which lie along the first axis."""

from typing import Any

import numpy as np


def _scaled(samples: Any) -> tuple[Any, Any]:
    """Divided by a power of two, which is exact, so that sums and squares cannot overflow."""
    scale = np.ldexp(1.0, np.frexp(np.abs(samples).max(axis=0))[1] - 1)
    return samples / scale, scale


def _plain(values: Any) -> Any:
    return values if np.ndim(values) else float(values)


def sample_mean(samples: Any) -> Any:
    values, scale = _scaled(samples)
    return _plain(values.mean(axis=0) * scale)


def sample_std(samples: Any) -> Any:
    """Infinite for one sample, which says nothing about the spread."""
    if len(samples) == 1:
        return _plain(np.full(samples.shape[1:], np.inf))
    values, scale = _scaled(samples)
    return _plain(values.std(axis=0, ddof=1) * scale)


def student_interval(samples: Any, confidence: float) -> tuple[Any, Any]:
    from scipy.special import stdtrit

    if not 0 < confidence < 1:
        raise ValueError(f"confidence must lie strictly between 0 and 1, not {confidence}")
    runs, mean = len(samples), sample_mean(samples)
    radius = float(stdtrit(max(runs - 1, 1), (1 + confidence) / 2) / runs**0.5) * sample_std(samples)
    return mean - radius, mean + radius
