"""Noise, dynamic fitness and populations: chains that may also move to worse states."""

from theory.solvers.uncertain.choose import choose_uncertain

__all__ = ["choose_uncertain"]
