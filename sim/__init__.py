"""Fast simulation of evolutionary algorithms, and its comparison with theory."""

from sim.comparison import Comparison, compare
from sim.results import FitnessSamples, Runs, Trace
from sim.simulation import fixed_budget, run, trace

__all__ = ["Comparison", "FitnessSamples", "Runs", "Trace", "compare", "fixed_budget", "run", "trace"]
