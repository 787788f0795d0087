"""Tests of simulated times against theory. The exact result is handed in: no solver is imported."""

from sim.comparison.verdict import Comparison, compare

__all__ = ["Comparison", "compare"]
