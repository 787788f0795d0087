"""The law of a long chain at many times, where a run soon leaves most states for good, as on OneMax."""

import dataclasses
import itertools

import numpy as np

from theory.arithmetic import Array
from theory.chains import Chain
from theory.distributions import ChainLaw, Kind

_STEPS = 256
# Even 10^6 such masses together cannot show in a chance above 1e-100.
_NO_MASS = 1e-117


def chances(chain: Chain, kind: Kind, times: Array) -> Array:
    """In floats. The first steps are taken one by one, and only the states that then hold mass enter the squares."""
    matrix, states = chain.matrix(), np.zeros((_STEPS + 1, len(chain)))
    states[0], bounds = chain.start, np.array(chain.bounds)
    for before, after in itertools.pairwise(states):
        # No move leads to a later level.
        size = int(bounds[np.searchsorted(bounds, np.flatnonzero(before > _NO_MASS)[-1] + 1)])
        after[:size] = before[:size] @ matrix[:size, :size]
        after[after < _NO_MASS] = 0
    arrivals = np.append(states[0, 0], states[:-1, 1:] @ matrix[1:, 0])
    early = {"pmf": arrivals, "cdf": states[:, 0], "sf": states[:, 1:].sum(axis=1)}[kind]
    rest = dataclasses.replace(
        chain,
        start=states[-1, :size],
        bounds=bounds[bounds <= size].tolist(),
        moves=lambda level: matrix[level, : level.stop],
    )
    late = ChainLaw(rest).chances(kind, times[times > _STEPS] - _STEPS) if times[-1] > _STEPS else np.zeros(0)
    return np.append(early[times[times <= _STEPS].astype(np.int64)], late)
