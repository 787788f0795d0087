"""Fast simulation of evolutionary algorithms, and its comparison with theory."""

from sim.comparison import Comparison, compare
from sim.results import FitnessSamples, Runs
from sim.simulation import fixed_budget, run

__all__ = ["Comparison", "FitnessSamples", "Runs", "compare", "fixed_budget", "run"]
