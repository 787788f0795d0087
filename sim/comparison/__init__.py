"""Tests of simulated times against theory. No other part of `sim` sees an exact result."""

from sim.comparison.verdict import Comparison, compare

__all__ = ["Comparison", "compare"]
