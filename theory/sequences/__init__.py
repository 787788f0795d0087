"""Infinite sequences of rates, with their sums. They are descriptions: nothing here knows of a solver."""

from theory.sequences.base import Sequence
from theory.sequences.logarithms import InfiniteLog, IteratedLog
from theory.sequences.rate_sequence import RateSequence
from theory.sequences.scaling import Scaled

__all__ = ["InfiniteLog", "IteratedLog", "RateSequence", "Scaled", "Sequence"]
